{% macro _sum(plan, check) %}
    {% do return(tidegauge._total(plan, tidegauge._numbers(plan, check)[0])) %}
{% endmacro %}


{% macro _mean(plan, check) %}
    {% do return(tidegauge._moments(plan, tidegauge._numbers(plan, check)[0]).mean) %}
{% endmacro %}


{% macro _standard_deviation(plan, check) %}
    {% set x = tidegauge._numbers(plan, check)[0] %}
    {% do return("sqrt(" ~ tidegauge._covariance(plan, x, x) ~ ")") %}
{% endmacro %}


{% macro _correlation(plan, check) %}
    {% set x, y = tidegauge._numbers(plan, check) %}
    {% if plan.sql.correlation and not plan.partitioned %}
        {% set r = tidegauge._state(plan, plan.sql.correlation.format(x, y)) %}
    {% else %}
        {% set r = "{0} / nullif(sqrt({1}) * sqrt({2}), 0)".format(
            tidegauge._covariance(plan, x, y),
            tidegauge._covariance(plan, x, x),
            tidegauge._covariance(plan, y, y),
        ) %}
    {% endif %}
    {% do return("case when abs({0}) > 1 then sign({0}) else {0} end".format(r)) %}
{% endmacro %}


{% macro _total(plan, x) %}
    {% do return(tidegauge._state(plan, plan.sql.exact_sum.format(x), "sum({0})")) %}
{% endmacro %}


{% macro _moments(plan, x) %}
    {% set count = tidegauge._state(plan, "count(" ~ x ~ ")", "sum({0})") %}
    {% set total = tidegauge._total(plan, x) %}
    {% do return({"n": count, "total": total, "mean": total ~ " / nullif(" ~ count ~ ", 0)"}) %}
{% endmacro %}


{# Partitions merge as their own covariance plus that of their means about the overall
   mean. Sums of squares would be simpler, and would cancel to nothing on large values. #}
{% macro _covariance(plan, x, y) %}
    {% set aggregate = "var_pop(" ~ x ~ ")" if x == y else "covar_pop(" ~ x ~ ", " ~ y ~ ")" %}
    {% if not plan.partitioned %} {% do return(tidegauge._state(plan, aggregate)) %} {% endif %}
    {% set offsets = [] %}
    {% for moments in [tidegauge._moments(plan, x), tidegauge._moments(plan, y)] %}
        {% set name = moments.total ~ "_offset" %}
        {% do plan.offsets.update(
            {
                name: "{mean} - sum({total}) over () / nullif(sum({n}) over (), 0)".format(
                    **moments
                )
            }
        ) %}
        {% do offsets.append(name) %}
    {% endfor %}
    {% set count = tidegauge._moments(plan, x).n %}
    {% do return(
        tidegauge._state(
            plan,
            aggregate,
            "sum(" ~ count ~ " * ({0} + " ~ offsets
            | join(" * ") ~ ")) / nullif(sum(" ~ count ~ "), 0)",
        )
    ) %}
{% endmacro %}
