{# `step` as an exact number. #}
{% macro _step(who, value) %}
    {% set step = tidegauge._exact(value if tidegauge._number(who, "step", value, "positive") else 1) %}
    {% if step.places > 10 or step.units >= 2**63 %}
        {% do tidegauge._stop(who, "step must fit a BIGINT and have at most 10 decimal places") %}
    {% endif %}
    {% do return(step) %}
{% endmacro %}


{# `accepted_gaps` as ranges of grid numbers, by the shape of their sequence. Only the table can tell whether 0003/2024
   is number 3 or number 2024, so it is accepted as both. #}
{% macro _accepted_numbers(who, value, step, is_id) %}
    {% set accepted = {} %}
    {% for pair in tidegauge._ranges(who, "accepted_gaps", value) %}
        {% set readings = [
            tidegauge._readings(who, pair[0], step, is_id), tidegauge._readings(who, pair[1], step, is_id)
        ] %}
        {% for shape, first in readings[0].items() if shape in readings[1] and first <= readings[1][shape] %}
            {% do accepted.setdefault(shape, []).append([first, readings[1][shape]]) %}
        {% else %}
            {% do tidegauge._refuse(
                who, "accepted_gaps", "ranges that run forwards within one sequence", pair | join(" to ")
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return(accepted) %}
{% endmacro %}


{% macro _readings(who, item, step, is_id) %}
    {% set numbers = {} if is_id else {"": tidegauge._exact(item)} %}
    {% for suffix in ["", "[-/.][0-9]{4}"] if is_id %}
        {% set id = tidegauge._captures("(.*?)([0-9]{1,30})(" ~ suffix ~ ")", item | string | trim, 3) %}
        {% if id %} {% do numbers.update({id[0] ~ "#" ~ id[2]: tidegauge._exact(id[1])}) %} {% endif %}
    {% endfor %}
    {% set readings = {} %}
    {% for shape, exact in numbers.items() if exact %}
        {% do readings.update({shape: (exact.units * 10**step.places) // (step.units * 10**exact.places)}) %}
    {% else %}
        {% do tidegauge._refuse(who, "accepted_gaps", "whole ids such as INV-000123" if is_id else "numbers", item) %}
    {% endfor %}
    {% do return(readings) %}
{% endmacro %}
