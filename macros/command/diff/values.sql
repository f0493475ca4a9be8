{# How `tidegauge diff` compares the values of a `column`, which model.sql describes. #}


{# Its two sides, each with its `sql` after a prefix, in a form that can be compared. Numbers, booleans and times of one
   family stay as they are, other times become seconds, and anything else a text that keeps all of it. #}
{% macro _comparable(dialect, column, prefixes=["", ""]) %}
    {% set sides, found = [column.before, column.after], [] %}
    {% set kind, families = tidegauge._common_kind(sides), [column.before.family, column.after.family] %}
    {% for side, prefix in zip(sides, prefixes) %}
        {% set value = prefix ~ side.sql %}
        {% if kind == "number" and "float" in families %}
            {% do found.append(dict(side, sql="cast(" ~ value ~ " as " ~ dialect.float ~ ")", family="float")) %}
        {% elif kind == "time" and families[0] != families[1] %}
            {% do found.append(dict(side, sql=tidegauge._epoch(dialect, value, side.family), family="float")) %}
        {% elif kind in ["number", "time", "boolean"] %} {% do found.append(dict(side, sql=value)) %}
        {% else %}
            {% set text = tidegauge._as_text(dialect, value, side, exact=true) %}
            {% do found.append(dict(side, sql=dialect.exact_equality.format(text), family="text")) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# SQL for how far a number may be from the `old` one and still be the same, or none if it must be equal. That is the
   `tolerance`, and a float's rounding, which never excuses a whole 1. #}
{% macro _allowance_sql(dialect, column, old, tolerance) %}
    {% if not column.is_number %} {% do return(none) %} {% endif %}
    {% set rounding, size = tidegauge._rounding_of([column.before, column.after]), "abs(cast(" ~ old ~ " as "
        ~ dialect.float ~ "))" %}
    {% set terms = ["least(" ~ rounding ~ " * " ~ size ~ ", 0.5)"] if rounding else [] %}
    {% if tolerance %}
        {% set amount = "cast('" ~ (tolerance.amount * 1.000000000001) ~ "' as " ~ dialect.float ~ ")" %}
        {% do terms.append(amount ~ " * " ~ size if tolerance.is_relative else amount) %}
    {% endif %}
    {% do return(terms | join(" + ") or none) %}
{% endmacro %}


{# SQL that is true where it differs between the rows `a` and `b`. NULL equals NULL, and NaN equals NaN. #}
{% macro _differs_sql(dialect, column, tolerance) %}
    {% set sides = tidegauge._comparable(dialect, column, ["a.", "b."]) %}
    {% set a, b = sides[0].sql, sides[1].sql %}
    {% set one_is_null = "(" ~ a ~ " is null) <> (" ~ b ~ " is null)" %}
    {% set allowance = tidegauge._allowance_sql(dialect, column, a, tolerance) %}
    {% if not allowance %} {% do return("coalesce(" ~ a ~ " <> " ~ b ~ ", " ~ one_is_null ~ ")") %} {% endif %}

    {# Whole numbers and decimals are subtracted as they are, since floats would lose their last digits. #}
    {% set family = sides[0].family %}
    {% set gap = "abs(" ~ a ~ " - " ~ b ~ ")" if family == "float"
        else "abs(cast(" ~ a ~ " as " ~ dialect.wide ~ ") - " ~ b ~ ")" if family == "integer"
        else "greatest(" ~ a ~ ", " ~ b ~ ") - least(" ~ a ~ ", " ~ b ~ ")" %}
    {% set may_be_nan = family == "float" or dialect.decimal_nan %}
    {% set cases = [[a ~ " = " ~ b, "false"], [a ~ " is null or " ~ b ~ " is null", one_is_null]] %}
    {% do cases.extend(
        [[
            "not (" ~ dialect.finite.format(a) ~ " and " ~ dialect.finite.format(b) ~ ")",
            a ~ " = " ~ a ~ " or " ~ b ~ " = " ~ b
        ]] if may_be_nan else []
    ) %}
    {% do return(
        "case when " ~ cases | map("join", " then ") | join("\nwhen ") ~ "\nelse cast(" ~ gap ~ " as " ~ dialect.float
            ~ ") > "
            ~ allowance ~ " end"
    ) %}
{% endmacro %}


{# SQL for some `columns` of one `side` as one text, in which NULL is a value. #}
{% macro _row_text(dialect, columns, side) %}
    {% set texts = [] %}
    {% for column in columns %}
        {% do texts.append(
            tidegauge._key_text(dialect, [tidegauge._alike(dialect, tidegauge._comparable(dialect, column))[side]])
        ) %}
    {% endfor %}
    {% do return("(" ~ texts | batch(25) | map("join", " || ") | join(") || (") ~ ")") %}
{% endmacro %}


{# SQL for a checksum of some `columns` of one `side`. An engine's own hash may confuse values that are wider than 64
   bits, such as 0 and -1. So those go in as text; and a long text twice, shifted, since DuckDB hashes it in words of
   eight bytes whose last bytes can cancel out. #}
{% macro _checksum_sql(dialect, columns, side, are_distinct) %}
    {% set values = [] %}
    {% for column in columns %}
        {% set own = tidegauge._comparable(dialect, column)[side] %}
        {% set is_wide = own.family == "decimal" and tidegauge._type_sizes(own.type, "decimal") | sum > 18 %}
        {% set is_retyped = column.before.declared != column.after.declared %}
        {% set text = own.sql if own.family == "text" else tidegauge._as_text(dialect, own.sql, own) %}
        {% do values.extend(
            [text, "case when bit_length(" ~ text ~ ") > 64 then '....' || " ~ text ~ " end"]
                if own.family == "text" or is_wide or is_retyped else [own.sql]
        ) %}
    {% endfor %}
    {% set checksum = dialect.get("checksum_of_distinct", dialect.checksum) if are_distinct else dialect.checksum %}
    {% do return("cast(" ~ checksum.format(values | join(", ")) ~ " as " ~ dialect.text ~ ")") %}
{% endmacro %}
