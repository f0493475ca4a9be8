{# A sum, mean, deviation or correlation. Where the check `is_merged` over partitions, it also asks for `offsets`:
   values of each partition that its merge reads. #}
{% macro _moment_metric(dialect, check) %}
    {% set read = tidegauge._numbers(dialect, check) %}
    {% set x, y = read.numbers[0], read.numbers[-1] %}
    {% if check.metric in ["sum", "mean"] %}
        {% set found = tidegauge._mean(dialect, x) %}
        {% do return(
            dict(found, spoilt=read.spoilt) if check.metric == "mean"
                else {"value": found.states[1].name, "states": found.states[1:], "spoilt": read.spoilt}
        ) %}
    {% endif %}

    {% set is_deviation = check.metric == "standard_deviation" %}
    {% set found = {"states": [], "offsets": {}, "spoilt": read.spoilt} %}
    {% set names = [] %}
    {% if not is_deviation and dialect.correlation and not check.is_merged %}
        {% do found.states.append(tidegauge._state(dialect.correlation.format(x, y))) %}
        {% set r = found.states[0].name %}
    {% else %}
        {% for one, other in ([[x, x]] if is_deviation else [[x, y], [x, x], [y, y]]) %}
            {% set covariance = tidegauge._covariance(dialect, one, other, check.is_merged) %}
            {% do names.append(covariance.value) %} {% do found.states.extend(covariance.states) %}
            {% do found.offsets.update(covariance.offsets) %}
        {% endfor %}
        {% if is_deviation %} {% do return(dict(found, value="sqrt(abs(" ~ names[0] ~ "))")) %}
        {% endif %}
        {% set r = names[0] ~ " / nullif(sqrt(abs(" ~ names[1] ~ ")) * sqrt(abs(" ~ names[2] ~ ")), 0)" %}
    {% endif %}
    {% do return(dict(found, value="case when abs(" ~ r ~ ") > 1 then sign(" ~ r ~ ") else " ~ r ~ " end")) %}
{% endmacro %}


{% macro _mean(dialect, x) %}
    {% set count, total = tidegauge._state("count(" ~ x ~ ")"), tidegauge._state(dialect.exact_sum.format(x)) %}
    {% do return({"value": total.name ~ " / nullif(" ~ count.name ~ ", 0)", "states": [count, total]}) %}
{% endmacro %}


{# Partitions merge as their own covariance plus that of their means about the overall mean. Sums of squares would be
   simpler, and would cancel to nothing on large values. #}
{% macro _covariance(dialect, x, y, is_merged) %}
    {% set aggregate = dialect.get("variance", "var_pop({0})").format(x) if x == y
        else dialect.covariance.format(x, y) %}
    {% set states, offsets, factors = [], {}, [] %}
    {% for value in [x, y] if is_merged %}
        {% set mean = tidegauge._mean(dialect, value) %}
        {% set count, total = mean.states %}
        {% do states.extend(mean.states) %} {% do factors.append(total.name ~ "_offset") %}
        {% do offsets.update({factors[-1]: mean.value ~ " - " ~ total.merge ~ " / nullif(" ~ count.merge ~ ", 0)"}) %}
    {% endfor %}
    {% set merge = "sum(" ~ states[0].name ~ " * ({0} + " ~ factors | join(" * ") ~ ")) over () / nullif("
            ~ states[0].merge ~ ", 0)"
        if is_merged
        else "" %}
    {% set state = tidegauge._state(aggregate, merge) %}
    {% do return({"value": state.name, "states": states + [state], "offsets": offsets}) %}
{% endmacro %}
