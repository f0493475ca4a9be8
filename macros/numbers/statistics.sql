{# The natural logarithm, good to about nine digits. Jinja has powers, and no other function. #}
{% macro _ln(number) %}
    {% set root = number ** 1e-6 %}
    {% do return((root - 1 / root) * 5e5) %}
{% endmacro %}


{# Its inverse. A power that would overflow is cut. #}
{% macro _exp(power) %}
    {% do return(2.718281828459045 ** (700 if power > 700 else -700 if power < -700 else power)) %}
{% endmacro %}


{# The value that a `share` of the numbers lie under, by default the median; none if there are none. #}
{% macro _quantile(numbers, share=0.5) %}
    {% if not numbers %} {% do return(none) %} {% endif %}
    {% set ordered, place = numbers | sort, share * (numbers | length - 1) %}
    {% set lower = ordered[place | int] %}
    {% do return(lower + place % 1 * (ordered[place | int + 1] - lower) if place % 1 else lower) %}
{% endmacro %}


{# The mean and the sample deviation, which is exactly 0 for equal numbers. #}
{% macro _mean_and_deviation(numbers) %}
    {% if numbers | min == numbers | max %} {% do return([numbers[0], 0]) %} {% endif %}
    {% set mean, squares = numbers | sum / numbers | length, [] %}
    {% for number in numbers %} {% do squares.append((number - mean) * (number - mean)) %} {% endfor %}
    {% do return([mean, (squares | sum / (numbers | length - 1)) ** 0.5]) %}
{% endmacro %}


{# A number rounded to so many significant `digits`. #}
{% macro _significant(number, digits) %}
    {% if not number %} {% do return(number) %} {% endif %}
    {% set power = ((tidegauge._ln(number | abs) / 2.302585093 + 1e-7) // 1) | int %}
    {% do return(number | float | round(digits - 1 - power)) %}
{% endmacro %}


{# The `items` by a number that each has, the largest first. Equal ones keep their order, which dbt 2's reversed sort
   does not. #}
{% macro _largest_first(items, name) %}
    {% set items, ranked, found = items | list, [], [] %}
    {% for number in items | map(attribute=name) %}
        {% do ranked.append((0.0 - number | float, loop.index0)) %}
    {% endfor %}
    {% for _, place in ranked | sort %} {% do found.append(items[place]) %} {% endfor %}
    {% do return(found) %}
{% endmacro %}
