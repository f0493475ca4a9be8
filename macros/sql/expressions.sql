{# SQL for a number as a sentence gives it: 12,345 or 0.8125. #}
{% macro _number_text(value) %}
    {% set sql = tidegauge._dialect() %}
    case
        when abs({{ value }}) >= 1e18 or abs({{ value }}) between 1e-300 and 1e-30
        then cast({{ value }} as {{ sql.text }})
        when abs({{ value }}) >= 1e5 or {{ value }} = round({{ value }})
        then {{ sql.thousands.format(value) }}
        else cast(cast({{ value }} as real) as {{ sql.text }})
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
