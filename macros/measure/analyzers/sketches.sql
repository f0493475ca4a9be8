{# Engines do not agree on a sketch that can be stored, so these have no merge. #}
{% macro _sketch(dialect, check) %}
    {% if check.metric == "approx_count_distinct" %}
        {% set state = tidegauge._state(dialect.approx_count_distinct.format(tidegauge._where(
            check, check.columns[0].sql
        ))) %}
        {% do return({"value": state.name, "states": [state]}) %}
    {% endif %}
    {% set read = tidegauge._numbers(dialect, check) %}
    {% set state = tidegauge._state(dialect.approx_quantile.format(
        "cast(" ~ read.numbers[0] ~ " as " ~ dialect.float ~ ")", check.quantile | float
    )) %}
    {% do return({"value": state.name, "states": [state], "spoilt": read.spoilt}) %}
{% endmacro %}
