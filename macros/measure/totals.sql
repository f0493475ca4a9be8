{# What `reconcile` and `diff` share: how two tables' columns are summed, and how much of a difference is only
   rounding. #}


{# The relative error that a column's type allows in one value: 0 where it is exact. #}
{% macro _rounding_of(columns) %}
    {% set errors = [0] %}
    {% for column in columns if column.family == "float" %}
        {% do errors.append(1e-13 if tidegauge._type_sizes(column.type, "float")[0] == 64 else 1.2e-7) %}
    {% endfor %}
    {% do return(errors | max) %}
{% endmacro %}


{# SQL for what a row adds to a column's sum: its value if that is finite; with `of_sizes`, without its sign. #}
{% macro _summand(sql, column, of_sizes=false) %}
    {% set value = "cast(" ~ column.sql ~ " as " ~ sql.float ~ ")" if column.family == "float" else column.sql %}
    {% set term = "abs(" ~ value ~ ")" if of_sizes else value %}
    {% set has_nans = column.family == "float" or column.family == "decimal" and sql.decimal_nan %}
    {% do return("case when " ~ sql.finite.format(value) ~ " then " ~ term ~ " end" if has_nans else term) %}
{% endmacro %}


{# SQL for that sum, as a float. #}
{% macro _sum_sql(sql, column, of_sizes=false) %}
    {% set adder = sql.exact_sum if column.family == "integer" else "sum({0})" %}
    {% do return("cast(" ~ adder.format(tidegauge._summand(sql, column, of_sizes)) ~ " as " ~ sql.float ~ ")") %}
{% endmacro %}


{# What some `columns` all hold, whatever their types: "number", "time", their one family, or else "mixed". #}
{% macro _common_kind(columns) %}
    {% set families = columns | map(attribute="family") | unique | list %}
    {% if not families | reject("in", ["integer", "decimal", "float"]) | list %} {% do return("number") %} {% endif %}
    {% if not families | reject("in", ["date", "timestamp", "instant"]) | list %} {% do return("time") %} {% endif %}
    {% do return("mixed" if families[1:] else families[0]) %}
{% endmacro %}


{# SQL for some `columns` as one text, in which NULL is a value. #}
{% macro _key_text(sql, columns) %}
    {% do return(tidegauge._series_sql(sql, columns, columns | map(attribute="sql") | list)) %}
{% endmacro %}
