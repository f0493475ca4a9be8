{# One number of state. `aggregate` computes it from rows. `merge` computes it from the states of several partitions as
   a window over them all, with {0} for its own name. It is named by what it is, so that equal requests share one. #}
{% macro _state(aggregate, merge="sum({0}) over ()") %}
    {% set name = "state_" ~ local_md5(aggregate)[:8] %}
    {% do return({"name": name, "aggregate": aggregate, "merge": merge.format(name)}) %}
{% endmacro %}


{# SQL for `value` in the rows that meet `condition` and the check's `where`. A filter inside the aggregate is what lets
   checks with different `where`s share a scan. #}
{% macro _where(check, value, condition=none) %}
    {% set conditions = [check.where, condition] | select | join(" and ") %}
    {% do return("case when " ~ conditions ~ " then " ~ value ~ " end" if conditions else value) %}
{% endmacro %}


{% macro _rows_where(check, condition=none) %}
    {% set counted = tidegauge._where(check, 1, condition) if condition or check.where else "*" %}
    {% do return(tidegauge._state("count(" ~ counted ~ ")", "coalesce(sum({0}) over (), 0)")) %}
{% endmacro %}


{# The check's columns as `numbers`, in the rows where all have a finite one. A NaN or an infinity would poison the
   state, so the state `spoilt` counts those apart, and any one of them makes the value unknown. #}
{% macro _numbers(dialect, check) %}
    {% set usable, spoilt, numbers = [], [], [] %}
    {% for column in check.columns %}
        {% if column.family == "float" or column.family == "decimal" and dialect.decimal_nan %}
            {% do usable.append(dialect.finite.format(column.sql)) %}
            {% do spoilt.append("not " ~ usable[-1]) %}
        {% elif check.columns[1:] %} {% do usable.append(column.sql ~ " is not null") %}
        {% endif %}
    {% endfor %}
    {% for column in check.columns %}
        {% set number = "cast(" ~ column.sql ~ " as " ~ dialect.float ~ ")" if column.family == "float"
            else column.sql %}
        {% do numbers.append(tidegauge._where(check, number, usable | join(" and "))) %}
    {% endfor %}
    {% do return({
        "numbers": numbers,
        "spoilt": tidegauge._rows_where(check, "(" ~ spoilt | join(" or ") ~ ")") if spoilt else none
    }) %}
{% endmacro %}
