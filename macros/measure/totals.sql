{# What `reconcile` and `diff` share: how two tables' columns are summed and made alike, and how much of a difference is
   only rounding. #}


{# The relative error that a column's type allows in one value: 0 where it is exact. #}
{% macro _rounding_of(columns) %}
    {% set errors = [0] %}
    {% for column in columns if column.family == "float" %}
        {% do errors.append(1e-13 if tidegauge._type_sizes(column.type, "float")[0] == 64 else 1.2e-7) %}
    {% endfor %}
    {% do return(errors | max) %}
{% endmacro %}


{# SQL for what a row adds to a column's sum: its value if that is finite; with `of_sizes`, without its sign. #}
{% macro _summand(dialect, column, of_sizes=false) %}
    {% set value = "cast(" ~ column.sql ~ " as " ~ dialect.float ~ ")" if column.family == "float" else column.sql %}
    {% set term = "abs(" ~ value ~ ")" if of_sizes else value %}
    {% set has_nans = column.family == "float" or column.family == "decimal" and dialect.decimal_nan %}
    {% do return("case when " ~ dialect.finite.format(value) ~ " then " ~ term ~ " end" if has_nans else term) %}
{% endmacro %}


{# SQL for that sum, as a float. #}
{% macro _sum_sql(dialect, column, of_sizes=false) %}
    {% set adder = dialect.exact_sum if column.family == "integer" else "sum({0})" %}
    {% do return(
        "cast(" ~ adder.format(tidegauge._summand(dialect, column, of_sizes)) ~ " as " ~ dialect.float ~ ")"
    ) %}
{% endmacro %}


{# What some `columns` all hold, whatever their types: "number", "time", their one family, or else "mixed". #}
{% macro _common_kind(columns) %}
    {% set families = columns | map(attribute="family") | unique | list %}
    {% if not families | reject("in", ["integer", "decimal", "float"]) | list %} {% do return("number") %} {% endif %}
    {% if not families | reject("in", ["date", "timestamp", "instant"]) | list %} {% do return("time") %} {% endif %}
    {% do return("mixed" if families[1:] else families[0]) %}
{% endmacro %}


{# SQL for some `columns` as one text, in which NULL is a value. #}
{% macro _key_text(dialect, columns) %}
    {% do return(tidegauge._series_sql(dialect, columns, columns | map(attribute="sql") | list)) %}
{% endmacro %}


{# Each side's version of one column, so that equal values are equal whatever their types: 1 and 1.00, or a date and a
   time on that day. `sql` gives the same text on every side, and `value`, which is cheaper, can be in a union. #}
{% macro _alike(dialect, columns) %}
    {% set kind, alike = tidegauge._common_kind(columns), [] %}
    {% set families = columns | map(attribute="family") | unique | list %}
    {% for column in columns %}
        {% if kind == "time" and families[1:] and "date" in families %}
            {% set own = dict(column, sql="cast(" ~ column.sql ~ " as date)", family="date", type="date") %}
        {% elif kind == "time" and families[1:] %}
            {% set wall = dialect.timestamp_at.format(tidegauge._epoch(dialect, column.sql, column.family)) %}
            {% set own = dict(column, sql=wall, family="timestamp", type=dialect.timestamp) %}
        {% elif kind == "number" and families[1:] and "float" in families %}
            {% set own = dict(column, sql="cast(" ~ column.sql ~ " as " ~ dialect.float ~ ")", family="float") %}
        {% else %} {% set own = column %}
        {% endif %}
        {% set text = tidegauge._as_text(dialect, own.sql, own) %}
        {% set has_zeros = own.family == "decimal" or own.family == "float" and families[1:] %}
        {% set label = tidegauge._without_trailing_zeros(dialect, text) if has_zeros else text %}
        {% set is_text = kind == "mixed" or kind == "number" and (families[1:] or has_zeros) %}
        {% do alike.append(dict(
            own, sql=label if is_text else own.sql, family="text" if is_text else own.family,
            type=dialect.text if is_text and families[1:] else own.type,
            value=label if kind == "mixed" else tidegauge._groupable(dialect, own)
        )) %}
    {% endfor %}
    {% do return(alike) %}
{% endmacro %}


{# SQL for a number's `text` without the zeros that end its fraction. #}
{% macro _without_trailing_zeros(dialect, text) %}
    {% do return(
        "case when " ~ dialect.matches.format(text, "'^-?[0-9]*[.][0-9]*0$'") ~ " then "
            ~ dialect.first_match.format(text, "'^-?[0-9]*[.][0-9]*[1-9]|^-?[0-9]+'") ~ " else " ~ text ~ " end"
    ) %}
{% endmacro %}
