{% macro _size(plan, check) %} {% do return(tidegauge._count_where(plan, check)) %} {% endmacro %}


{% macro _completeness(plan, check) %}
    {% set aggregate = "count(" ~ tidegauge._where(check, check.columns[0].sql) ~ ")" %}
    {% do return(tidegauge._share(plan, check, tidegauge._state(plan, aggregate, "sum({0})"))) %}
{% endmacro %}


{% macro _compliance(plan, check) %}
    {% do return(
        tidegauge._share(plan, check, tidegauge._count_where(plan, check, check.condition))
    ) %}
{% endmacro %}


{% macro _pattern_match(plan, check) %}
    {% set text = "cast(" ~ check.columns[0].sql ~ " as " ~ plan.sql.text ~ ")" %}
    {% set matches = plan.sql.matches.format(text, tidegauge._text(check.pattern)) %}
    {% do return(tidegauge._share(plan, check, tidegauge._count_where(plan, check, matches))) %}
{% endmacro %}


{% macro _share(plan, check, count) %}
    {% do return(count ~ " / nullif(" ~ tidegauge._count_where(plan, check) ~ ", 0)") %}
{% endmacro %}
