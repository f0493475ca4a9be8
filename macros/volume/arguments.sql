{# What a count is held to. `kind` is auto, fitted or fixed. #}
{% macro _volume_rule(t, baseline, warn, fail, min_rows, max_rows, direction) %}
    {% set word = baseline | string | trim | lower %}
    {% set kind = word if word in ["auto", "fitted"] else "fixed" %}
    {% if kind == "fixed" and (
        not tidegauge._exact(baseline) or word.startswith("-") or "%" in word
    ) %}
        {% do tidegauge._refuse(t, "baseline", "auto, fitted or a number, 0 or more", baseline) %}
    {% endif %}
    {% set rule = dict(
        tidegauge._limits(t, warn, fail),
        kind=kind,
        baseline=tidegauge._number(t, "baseline", baseline) if kind == "fixed" else none,
        min_rows=tidegauge._number(t, "min_rows", min_rows, "not negative"),
        max_rows=tidegauge._number(t, "max_rows", max_rows, "not negative"),
        direction=tidegauge._choice(t, "direction", direction, ["both", "drop", "spike"]),
    ) %}
    {% if rule.min_rows and rule.max_rows is not none and rule.min_rows > rule.max_rows %}
        {% do tidegauge._refuse(
            t, "min_rows", "at most max_rows (" ~ rule.max_rows ~ ")", rule.min_rows
        ) %}
    {% endif %}
    {% do rule.update(
        may_be_empty=0 in [rule.baseline, rule.min_rows, rule.max_rows]
        or rule.direction == "spike"
    ) %}
    {% do return(rule) %}
{% endmacro %}


{# Which buckets are judged, and which days are holidays. #}
{% macro _volume_timing(t, timestamp_column, bucket, judge_last, delay, holidays) %}
    {% set bucket = tidegauge._choice(t, "bucket", bucket, ["hour", "day", "week", "month"]) %}
    {% for argument, given in [
        ["bucket", bucket != "day"],
        ["judge_last", judge_last],
        ["delay", delay],
        ["holidays", holidays],
    ] if given and not timestamp_column %}
        {% do tidegauge._stop(
            t,
            argument
            ~ " needs a timestamp_column; without one the whole table is counted at each run",
        ) %}
    {% endfor %}
    {% set judged = tidegauge._number(t, "judge_last", judge_last, "count") or (
        24 if bucket == "hour" else 1
    ) %}
    {% if judged > 1000 %}
        {% do tidegauge._refuse(
            t, "judge_last", "at most 1000 (`tidegauge backtest` judges more)", judged
        ) %}
    {% endif %}
    {% set grid = tidegauge._grid(t, bucket) %}
    {% do return(
        {
            "grid": grid,
            "judged": judged,
            "last": tidegauge._last_finished(
                t, grid, tidegauge._duration(t, "delay", delay)
            ),
            "holidays": (
                [] if holidays is none else tidegauge._holidays_argument(t, holidays)
            ),
        }
    ) %}
{% endmacro %}


{# What is added up, and what a message calls it. #}
{% macro _volume_amount(t, count_column) %}
    {% if count_column is none %}
        {% do return({"amount": "count(*)", "noun": "rows", "type": "bigint"}) %}
    {% endif %}
    {% set column = tidegauge._column(
        t, "count_column", count_column, ["integer", "decimal", "float"]
    ) %}
    {% set sum = (
        "sum(cast({0} as " ~ t.sql.float ~ "))"
        if column.family == "float"
        else t.sql.exact_sum
    ) %}
    {% do return({"amount": sum.format(column.sql), "noun": column.name, "type": t.sql.float}) %}
{% endmacro %}
