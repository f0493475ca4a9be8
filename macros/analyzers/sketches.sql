{# Engines do not agree on a sketch that can be stored, so these two have no merge. #}
{% macro _approx_count_distinct(plan, check) %}
    {% set value = tidegauge._where(check, check.columns[0].sql) %}
    {% do return(tidegauge._state(plan, plan.sql.approx_count_distinct.format(value))) %}
{% endmacro %}


{% macro _approx_quantile(plan, check) %}
    {% set value = "cast(" ~ tidegauge._numbers(plan, check)[0] ~ " as " ~ plan.sql.float ~ ")" %}
    {% do return(
        tidegauge._state(
            plan, plan.sql.approx_quantile.format(value, check.quantile | float)
        )
    ) %}
{% endmacro %}
