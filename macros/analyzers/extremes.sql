{% macro _extreme(plan, check) %}
    {% set pick = check.metric[:3] ~ "({0})" %}
    {% do return(tidegauge._state(plan, pick.format(tidegauge._numbers(plan, check)[0]), pick)) %}
{% endmacro %}


{% macro _extreme_length(plan, check) %}
    {% set pick = check.metric[:3] ~ "({0})" %}
    {% set length = "length(cast(" ~ check.columns[0].sql ~ " as " ~ plan.sql.text ~ "))" %}
    {% do return(tidegauge._state(plan, pick.format(tidegauge._where(check, length)), pick)) %}
{% endmacro %}
