{# What a count is held to. `kind` is auto, fitted or fixed. #}
{% macro _volume_rule(who, given) %}
    {% set word = given.baseline | string | trim | lower %}
    {% set kind = word if word in ["auto", "fitted"] else "fixed" %}
    {% if kind == "fixed" and (
        not tidegauge._exact(given.baseline) or word.startswith("-") or "%" in word
    ) %}
        {% do tidegauge._refuse(
            who, "baseline", "auto, fitted or a number, 0 or more", given.baseline
        ) %}
    {% endif %}
    {% set rule = dict(
        tidegauge._limits(who, given.warn, given.fail),
        kind=kind,
        baseline=(
            tidegauge._number(who, "baseline", given.baseline)
            if kind == "fixed"
            else none
        ),
        min_rows=tidegauge._number(who, "min_rows", given.min_rows, "not negative"),
        max_rows=tidegauge._number(who, "max_rows", given.max_rows, "not negative"),
        rewrites=tidegauge._choice(
            who, "rewrites", given.rewrites, ["fail", "warn", "pass"]
        ),
        judge_hours=tidegauge._flag(who, "judge_hours", given.judge_hours),
        direction=tidegauge._choice(
            who, "direction", given.direction, ["both", "drop", "spike"]
        ),
    ) %}
    {% if rule.min_rows and rule.max_rows is not none and rule.min_rows > rule.max_rows %}
        {% do tidegauge._refuse(
            who, "min_rows", "at most max_rows (" ~ rule.max_rows ~ ")", rule.min_rows
        ) %}
    {% endif %}
    {% set first = "warn" if rule.warn else "fail" %}
    {% if rule.direction == "drop" and rule[first] and rule[first] > 1 %}
        {% do tidegauge._refuse(
            who,
            first,
            'at most 1 with `direction: drop`, as in 0.1 or "10%"',
            given[first],
        ) %}
    {% endif %}
    {% do return(
        dict(
            rule,
            may_be_empty=0 in [rule.baseline, rule.min_rows, rule.max_rows]
            or rule.direction == "spike",
        )
    ) %}
{% endmacro %}


{# The `grid`, the `last` finished bucket, how many are `judged`, and the `holidays`. #}
{% macro _volume_timing(who, given, zone, now) %}
    {% set bucket = tidegauge._choice(
        who, "bucket", given.bucket, ["hour", "day", "week", "month"]
    ) %}
    {% for argument in ["bucket", "judge_last", "delay", "holidays", "timestamp_format", "stored_timezone", "segments", "day_ends"] if not given.timestamp_column %}
        {% if (bucket != "day" if argument == "bucket" else given[argument]) %}
            {% do tidegauge._stop(
                who,
                argument
                ~ " needs a timestamp_column; without one the whole table is counted at each run",
            ) %}
        {% endif %}
    {% endfor %}
    {% set judged = tidegauge._number(who, "judge_last", given.judge_last, "count") or (
        24 if bucket == "hour" else 1
    ) %}
    {% if judged > 1000 %}
        {% do tidegauge._refuse(
            who, "judge_last", "at most 1000 (`tidegauge backtest` judges more)", judged
        ) %}
    {% endif %}
    {% set grid = tidegauge._bucket(who, bucket, zone, now) %}
    {% set day_ends = tidegauge._time_of_day(who, "day_ends", given.day_ends) %}
    {% if day_ends and bucket != "day" %}
        {% do tidegauge._refuse(who, "with day_ends, bucket", "day", given.bucket) %}
    {% endif %}
    {% set grid = dict(grid, shift=0 - day_ends, day_ends=day_ends) if day_ends else grid %}
    {% do return(
        {
            "grid": grid,
            "judged": judged,
            "last": tidegauge._last_finished(
                grid, now, tidegauge._duration(who, "delay", given.delay)
            ),
            "holidays": tidegauge._holidays(who, given.holidays, zone),
        }
    ) %}
{% endmacro %}


{# The `segments`, and whether `hours` are judged; or none if a bucket is not to be sliced. #}
{% macro _volume_slicing(table, given, rule, grid, column) %}
    {% set segments = tidegauge._groups(table, "segments", given.segments) %}
    {% if segments | length > 20 %}
        {% do tidegauge._refuse(table.who, "segments", "at most 20 columns", segments | length) %}
    {% endif %}
    {% set hours = (
        rule.judge_hours
        and rule.kind == "auto"
        and grid.name == "day"
        and not column.is_date
    ) %}
    {% do return({"hours": hours, "segments": segments} if hours or segments else none) %}
{% endmacro %}

{# The column that is `summed`, if any, the `noun` that a message calls it, and the sum's `type`. #}
{% macro _volume_amount(table, count_column) %}
    {% if count_column is none %}
        {% do return({"summed": none, "noun": "rows", "type": "bigint"}) %}
    {% endif %}
    {% set column = tidegauge._column(
        table, "count_column", count_column, ["integer", "decimal", "float"]
    ) %}
    {% do return({"summed": column, "noun": column.name, "type": table.sql.float}) %}
{% endmacro %}
