{% test freshness(
    model,
    timestamp_column=none,
    warn_after=none,
    fail_after=none,
    group_by=none,
    timezone=none,
    column_name=none
) %}
    {% set t = tidegauge._open_test("freshness", model, kwargs, timezone) %}
    {% if not t %} {% do return("") %} {% endif %}
    {% set timestamp_column = timestamp_column or column_name %}
    {% set warn = tidegauge._duration(t, "warn_after", warn_after) %}
    {% set fail = tidegauge._duration(t, "fail_after", fail_after) %}
    {% if warn is none and fail is none %}
        {% do tidegauge._stop(
            t, "warn_after or fail_after is needed, as a duration such as 6 hours"
        ) %}
    {% elif warn and fail is not none and warn > fail %}
        {% do tidegauge._refuse(
            t, "warn_after", "at most fail_after (" ~ fail_after ~ ")", warn_after
        ) %}
    {% endif %}

    {% do tidegauge._look(t, [tidegauge._key_names(timestamp_column), t.zone], group_by) %}
    {% set column = tidegauge._time_column(t, "timestamp_column", timestamp_column) %}
    {% if t.task %} {% do return(tidegauge._answer(t, {})) %} {% endif %}
    {% do return(tidegauge._freshness(t, column, warn, fail)) %}
{% endtest %}
