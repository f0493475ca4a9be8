{# [first, last] ranges of whole numbers, sorted, with those that touch joined. #}
{% macro _merged(ranges) %}
    {% set merged = [] %}
    {% for first, last in ranges | map("list") | sort %}
        {% if merged and first <= merged[-1][1] + 1 %}
            {% set before = merged.pop() %}
            {% do merged.append([before[0], [before[1], last] | max]) %}
        {% else %} {% do merged.append([first, last]) %}
        {% endif %}
    {% endfor %}
    {% do return(merged) %}
{% endmacro %}


{# SQL that is true when `value` lies in one of the [first, last] ranges. #}
{% macro _within(value, ranges) %}
    {% set tests = [] %}
    {% for first, last in ranges %}
        {% do tests.append(value ~ " between " ~ first ~ " and " ~ last) %}
    {% endfor %}
    {% do return("(" ~ tests | join(" or ") ~ ")" if tests else "false") %}
{% endmacro %}
