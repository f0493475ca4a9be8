{# The least or greatest of a number, a length or a time. A time is in seconds since 1970 as its column shows it, and
   the state `left_out` counts its placeholders. #}
{% macro _extreme(dialect, check) %}
    {% set column, pick = check.columns[0], check.metric[:3] %}
    {% set found = {"spoilt": none, "left_out": none} %}
    {% if check.metric.endswith("length") %}
        {% set aggregate = pick ~ "("
            ~ tidegauge._where(check, "length(" ~ tidegauge._as_text(dialect, column.sql, column) ~ ")") ~ ")" %}
    {% elif column.family in ["date", "timestamp", "instant"] %}
        {% set placeholder = tidegauge._time_reading(
            dialect, dict(column, stored_as=column.family), "UTC"
        ).placeholder %}
        {% set aggregate = tidegauge._epoch(
            dialect, pick ~ "(" ~ tidegauge._where(check, column.sql, "not " ~ placeholder) ~ ")", column.family
        ) %}
        {% do found.update(left_out=tidegauge._rows_where(check, placeholder)) %}
    {% else %}
        {% set read = tidegauge._numbers(dialect, check) %}
        {% set aggregate = pick ~ "(" ~ read.numbers[0] ~ ")" %}
        {% do found.update(spoilt=read.spoilt) %}
    {% endif %}
    {% set state = tidegauge._state(aggregate, pick ~ "({0}) over ()") %}
    {% do return(dict(found, value=state.name, states=[state])) %}
{% endmacro %}
