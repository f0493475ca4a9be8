{% test has_no_time_gaps(
    model,
    column_name=none,
    bucket="day",
    group_by=none,
    accepted_gaps=none,
    timezone=none,
    weekdays=none,
    trailing=false,
    delay=none
) %}
    {% set t = tidegauge._open_test("has_no_time_gaps", model, kwargs, timezone) %}
    {% if not t %} {% do return("") %} {% endif %}
    {% set grid = tidegauge._grid(t, bucket) %}
    {% set accepted = tidegauge._bucket_ranges(
        grid, tidegauge._periods(t, "accepted_gaps", accepted_gaps)
    ) %}
    {% set weekdays = tidegauge._weekdays(t, weekdays) %}
    {% if weekdays and (grid.months or 86400 % grid.seconds) %}
        {% do tidegauge._refuse(
            t, "with weekdays, bucket", "a day or an even part of one", bucket
        ) %}
    {% endif %}
    {% set trailing = tidegauge._flag(t, "trailing", trailing) %}
    {% set delay = tidegauge._duration(t, "delay", delay) %}
    {% set last = tidegauge._last_finished(t, grid, delay) if trailing or delay else none %}

    {% do tidegauge._look(
        t, [tidegauge._key_names(column_name), grid.months, grid.seconds, t.zone], group_by
    ) %}
    {% set column = tidegauge._time_column(t, "column_name", column_name) %}
    {% if t.task %} {% do return(tidegauge._answer(t, {})) %} {% endif %}
    {% do return(tidegauge._time_gaps(t, column, grid, accepted, weekdays, last, trailing)) %}
{% endtest %}
