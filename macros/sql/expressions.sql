{# SQL for a number as a sentence gives it: 12,345 or 0.812533. It has six digits, or
   all of them where six would show 0.9999999 as 1. #}
{% macro _number_text(value) %}
    {% set sql = tidegauge._dialect() %}
    {% set scale = "power(cast(10 as {0}), 5 - floor(log10(abs({1}))))".format(sql.float, value) %}
    {% set rounded = "round({0} * {1}) / {1}".format(value, scale) %}
    case
        when abs({{ value }}) >= 1e18 or abs({{ value }}) < 1e-15 and {{ value }} <> 0
        then cast({{ value }} as {{ sql.text }})
        when
            abs({{ value }}) >= 1e5
            or abs({{ value }} - round({{ value }})) <= 1e-13 * abs({{ value }})
        then {{ sql.thousands.format(value) }}
        else
            cast(coalesce(nullif({{ rounded }}, round({{ value }})), {{ value }}) as {{ sql.text }})
    end
{% endmacro %}


{# SQL for a span of seconds as a sentence gives it: 45 minutes or 2.5 days. #}
{% macro _duration_text(seconds) %}
    {% set text = tidegauge._dialect().text %}
    replace(
        case
            {% for unit, size, start in [
                ["day", 86400, 172800],
                ["hour", 3600, 7200],
                ["minute", 60, 120],
                ["second", 1, 0],
            ] %}
                when {{ seconds }} >= {{ start }}
                then
                    cast(cast({{ seconds }} / {{ size }}.0 as decimal(18, 1)) as {{ text }})
                    || {{ "' " ~ unit ~ "s'" }}
            {% endfor %}
        end,
        '.0 ',
        ' '
    )
{% endmacro %}


{# SQL for the remainder of a whole number that is never negative. #}
{% macro _modulo(value, divisor) %}
    {% do return("((({0}) % {1} + {1}) % {1})".format(value, divisor)) %}
{% endmacro %}
