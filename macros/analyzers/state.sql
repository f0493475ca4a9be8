{# Ask for one number of state, and get the name it will have. `aggregate` computes it
   from rows. `merge` computes it from the states of several partitions, with {0} for
   its own name; without one it needs the whole table. Equal requests share one. #}
{% macro _state(plan, aggregate, merge=none) %}
    {% set state = plan.states.setdefault(
        aggregate, {"name": "state_" ~ (plan.states | length + 1), "aggregate": aggregate}
    ) %}
    {% do state.update(merge=merge and merge.format(state.name)) %}
    {% do return(state.name) %}
{% endmacro %}


{# SQL for `value` in the rows that meet `condition` and the check's `where`. A filter
   inside the aggregate is what lets checks with different `where`s share a scan. #}
{% macro _where(check, value, condition=none) %}
    {% set conditions = [check.where, condition] | select | join(" and ") %}
    {% do return("case when " ~ conditions ~ " then " ~ value ~ " end" if conditions else value) %}
{% endmacro %}


{% macro _count_where(plan, check, condition=none) %}
    {% set counted = tidegauge._where(check, 1, condition) if condition or check.where else "*" %}
    {% do return(tidegauge._state(plan, "count(" ~ counted ~ ")", "coalesce(sum({0}), 0)")) %}
{% endmacro %}


{# SQL for the check's columns as numbers, in the rows where all have a finite one. A NaN
   or an infinity would poison the state, so those are counted apart, as `check.spoilt`,
   and any one of them makes the value unknown. #}
{% macro _numbers(plan, check) %}
    {% set usable, spoilt = [], [] %}
    {% for column in check.columns %}
        {% if column.family == "float" or column.family == "decimal" and plan.sql.decimal_nan %}
            {% do usable.append(plan.sql.finite.format(column.sql)) %}
            {% do spoilt.append("not " ~ usable[-1]) %}
        {% elif loop.length > 1 %} {% do usable.append(column.sql ~ " is not null") %}
        {% endif %}
    {% endfor %}
    {% if spoilt %}
        {% do check.update(
            spoilt=tidegauge._count_where(plan, check, "(" ~ spoilt | join(" or ") ~ ")")
        ) %}
    {% endif %}
    {% set numbers = [] %}
    {% for column in check.columns %}
        {% set number = (
            "cast(" ~ column.sql ~ " as " ~ plan.sql.float ~ ")"
            if column.family == "float"
            else column.sql
        ) %}
        {% do numbers.append(tidegauge._where(check, number, usable | join(" and "))) %}
    {% endfor %}
    {% do return(numbers) %}
{% endmacro %}
