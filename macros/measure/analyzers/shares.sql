{% macro _size(sql, check) %}
    {% set rows = tidegauge._rows_where(check) %}
    {% do return({"value": rows.name, "states": [rows]}) %}
{% endmacro %}


{% macro _share(sql, check) %}
    {% if check.metric == "completeness" %}
        {% set part = tidegauge._state("count(" ~ tidegauge._where(check, check.columns[0].sql) ~ ")") %}
    {% elif check.metric == "compliance" %}
        {% set part = tidegauge._rows_where(check, check.condition) %}
    {% else %}
        {% set text = tidegauge._as_text(sql, check.columns[0].sql, check.columns[0]) %}
        {% set part = tidegauge._rows_where(check, sql.matches.format(text, tidegauge._text(check.pattern))) %}
    {% endif %}
    {% set rows = tidegauge._rows_where(check) %}
    {% do return({"value": part.name ~ " / nullif(" ~ rows.name ~ ", 0)", "states": [part, rows]}) %}
{% endmacro %}
