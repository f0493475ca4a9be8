{# The `grid`, one of the `buckets`; the `last` finished one, how many are `judged`, how many a run may `reach` back to
   catch up, the `holidays`, and the worst level of `rewrites`. `timed` are the test's own arguments that need a
   timestamp column. #}
{% macro _timing(who, given, zone, now, buckets, timed=[]) %}
    {% set bucket = tidegauge._choice(who, "bucket", given.bucket, buckets) %}
    {% for argument in ["bucket", "judge_last", "delay", "holidays", "timestamp_format", "stored_timezone", "day_ends"]
        + timed
        if not given.timestamp_column %}
        {% if (bucket != "day" if argument == "bucket" else given[argument]) %}
            {% do tidegauge._stop(
                who, argument ~ " needs a timestamp_column; without one the whole table is read at each run"
            ) %}
        {% endif %}
    {% endfor %}
    {% set judged = tidegauge._number(who, "judge_last", given.judge_last, "count")
        or (24 if bucket == "hour" else 1) %}
    {% if judged > 1000 %}
        {% do tidegauge._refuse(who, "judge_last", "at most 1000 (`tidegauge backtest` judges more)", judged) %}
    {% endif %}
    {% set grid = tidegauge._bucket(who, bucket, zone, now) %}
    {% set day_ends = 0 if given.day_ends is none else tidegauge._time_of_day(who, "day_ends", given.day_ends) %}
    {% if day_ends and bucket != "day" %}
        {% do tidegauge._refuse(who, "with day_ends, bucket", "day", given.bucket) %}
    {% endif %}
    {% set grid = dict(grid, shift=0 - day_ends, day_ends=day_ends) if day_ends else grid %}
    {% set delay = none if given.delay is none else tidegauge._duration(who, "delay", given.delay) %}
    {% do return({
        "grid": grid, "judged": judged, "reach": {"hour": 168, "day": 7}.get(bucket, 2),
        "last": tidegauge._last_finished(grid, now, delay),
        "holidays": tidegauge._holidays(who, given.holidays, zone),
        "rewrites": tidegauge._choice(who, "rewrites", given.rewrites, ["fail", "warn", "pass"])
    }) %}
{% endmacro %}
