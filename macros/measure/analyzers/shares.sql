{% macro _size(dialect, check) %}
    {% set rows = tidegauge._rows_where(check) %}
    {% do return({"value": rows.name, "states": [rows]}) %}
{% endmacro %}


{% macro _share(dialect, check) %}
    {% if check.metric == "completeness" %}
        {% set part = tidegauge._state("count(" ~ tidegauge._where(check, check.columns[0].sql) ~ ")") %}
    {% elif check.metric == "compliance" %}
        {% set part = tidegauge._rows_where(check, check.condition) %}
    {% else %}
        {% set text = tidegauge._as_text(dialect, check.columns[0].sql, check.columns[0]) %}
        {% set part = tidegauge._rows_where(check, dialect.matches.format(text, tidegauge._text(check.pattern))) %}
    {% endif %}
    {% set rows = tidegauge._rows_where(check) %}
    {% do return({"value": part.name ~ " / nullif(" ~ rows.name ~ ", 0)", "states": [part, rows]}) %}
{% endmacro %}
