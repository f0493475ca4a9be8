{# The step `next_values`: each row of `source` with the next `value` among its keys. #}
{% macro _next_values(source, keys, value, carried) %}
    {% do return(adapter.dispatch("next_values", "tidegauge")(source, keys, value, carried)) %}
{% endmacro %}


{% macro default__next_values(source, keys, value, carried) %}
    next_values as (
        select
            {{ (keys + [value] + carried) | join(", ") }},
            lead({{ value }}) over (
                {{ "partition by " ~ keys | join(", ") if keys }} order by {{ value }}
            ) as next_value
        from {{ source }}
    ),
{% endmacro %}
