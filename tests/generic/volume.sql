{% test volume(
    model,
    timestamp_column=none,
    bucket="day",
    baseline="auto",
    warn=none,
    fail=none,
    min_rows=none,
    max_rows=none,
    direction="both",
    judge_last=none,
    delay=none,
    count_column=none,
    group_by=none,
    timezone=none,
    holidays=none,
    exclude=none,
    history_key=none,
    column_name=none
) %}
    {% if execute and timestamp_column %} {% do tidegauge._compile_together() %} {% endif %}
    {% set t = tidegauge._open_test("volume", model, kwargs, timezone) %}
    {% if not t %} {% do return("") %} {% endif %}
    {% set timestamp_column = timestamp_column or column_name %}
    {% set rule = tidegauge._volume_rule(t, baseline, warn, fail, min_rows, max_rows, direction) %}
    {% set timing = tidegauge._volume_timing(
        t, timestamp_column, bucket, judge_last, delay, holidays
    ) %}
    {% set excluded = tidegauge._periods(t, "exclude", exclude) %}

    {% set measures = [
        tidegauge._key_names([timestamp_column or "", count_column or ""]),
        timing.grid.name,
        t.zone,
    ] %}
    {% do tidegauge._look(
        t,
        measures,
        group_by,
        history_key,
        history=true,
        also=timestamp_column and tidegauge._memo_sql,
    ) %}
    {% do rule.update(tidegauge._volume_amount(t, count_column)) %}
    {% if timestamp_column %}
        {% set column = tidegauge._time_column(t, "timestamp_column", timestamp_column) %}
        {% do return(tidegauge._volume_by_bucket(t, rule, column, timing, excluded)) %}
    {% else %} {% do return(tidegauge._volume_by_run(t, rule, excluded)) %}
    {% endif %}
{% endtest %}
