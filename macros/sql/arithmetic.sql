{# SQL for the remainder of a whole number, never negative. #}
{% macro _modulo(value, divisor) %}
    {% do return("mod(mod(" ~ value ~ ", " ~ divisor ~ ") + " ~ divisor ~ ", " ~ divisor ~ ")") %}
{% endmacro %}


{# SQL for how many whole times `divisor` goes into `value`, rounded down. Engines divide whole numbers and decimals
   each in their own way, and floats alike. #}
{% macro _whole_times(dialect, value, divisor) %}
    {% do return("cast(floor(cast(" ~ value ~ " as " ~ dialect.float ~ ") / " ~ divisor ~ ") as bigint)") %}
{% endmacro %}


{# SQL that is true when `value` lies in one of the [first, last] ranges. #}
{% macro _within(value, ranges) %}
    {% set tests = [] %}
    {% for first, last in ranges %}
        {% do tests.append(value ~ " between " ~ first ~ " and " ~ last) %}
    {% endfor %}
    {% do return("(" ~ tests | join(" or ") ~ ")" if tests else "false") %}
{% endmacro %}
