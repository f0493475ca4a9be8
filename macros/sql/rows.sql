{# A query that gives `rows`, which may be none at all. `columns` are [name, type]. #}
{% macro _literal_rows(dialect, columns, rows) %}
    {% do return(tidegauge._select_tuples(dialect, columns, tidegauge._tuples(rows) if rows else [])) %}
{% endmacro %}


{% macro _select_tuples(dialect, columns, tuples) %}
    {% set casts, names, lines = [], [], [] %}
    {% for name, type in columns %}
        {% set value = "c" ~ loop.index if tuples else "null" %}
        {% do names.append(value) %}
        {% set is_flag = tuples and type | lower in ["boolean", "bool"] %}
        {% do casts.append(
            (
                "cast(" ~ value ~ " as " ~ dialect.text ~ ") = 'true'" if is_flag
                    else "cast(" ~ value ~ " as " ~ type ~ ")"
            ) ~ " as " ~ name
        ) %}
    {% endfor %}
    {% set head = "select " ~ casts | join(", ") ~ "\nfrom " %}
    {% if not tuples %}
        {# Redshift refuses a constant in a window, even from a subquery, but not one from a union. #}
        {% do return(
            ([head ~ "(select 1 as one) no_rows where 1 = 0"] * (1 if dialect["values"] else 2)) | join("\nunion all\n")
        ) %}
    {% endif %}
    {% if not dialect["values"] %}
        {% for cells in tuples %}
            {% set named = [] %}
            {% for cell in cells %}
                {% do named.append("cast(" ~ cell ~ " as " ~ dialect.text ~ ") as c" ~ loop.index) %}
            {% endfor %}
            {% do lines.append("select " ~ named | join(", ")) %}
        {% endfor %}
        {# One chain of thousands of unions would be too deep for a parser. #}
        {% set chains = lines | batch(100) | map("join", "\nunion all ") | list %}
        {% set chained = "select * from (" ~ chains | join(") chain\nunion all select * from (") ~ ") chain"
            if chains[1:] else chains[0] %}
        {% do return(head ~ "(\n" ~ chained ~ "\n) listed") %}
    {% endif %}
    {% for cells in tuples %} {% do lines.append(cells | join(", ")) %} {% endfor %}
    {% set opening, closing = dialect["values"].format(
        "{0}", names | join(", "), (names | join(" " ~ dialect.text ~ ", ")) ~ " " ~ dialect.text
    ).split("{0}") %}
    {% do return(head ~ opening ~ lines | join(dialect.between_values) ~ closing) %}
{% endmacro %}


{# SQL for a `value` as text, by the `family` of its `column`; or by its `type`, if that is of no family. An `exact`
   text keeps all of it. #}
{% macro _as_text(dialect, value, column, exact=false) %}
    {% set type = column.type.partition("(")[0] | lower if column.family == "other" else "" %}
    {% for templates in ([dialect.exact_text] if exact else []) + [dialect.as_text] %}
        {% for name in [type, column.family] if name in templates %}
            {% do return(templates[name].format(value)) %}
        {% endfor %}
    {% endfor %}
    {% do return("cast(" ~ value ~ " as " ~ dialect.text ~ ")") %}
{% endmacro %}


{# A query's rows as mappings of its `columns`, which come as text: drivers agree on no other type. `columns` maps each
   name to the SQL for its text. #}
{% macro _fetch_named(steps, columns, rest) %}
    {% set selected, rows = [], [] %}
    {% for value in columns.values() %}
        {% do selected.append(value ~ " as c" ~ loop.index) %}
    {% endfor %}
    {% set names = columns | list %}
    {% for row in tidegauge._fetch(
        ("with " ~ steps ~ "\n" if steps else "") ~ "select\n" ~ selected | join(",\n") ~ "\n" ~ rest
    ) %}
        {% do rows.append(dict(zip(names, row))) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# Something to select so many rows from, without listing them. #}
{% macro _many_rows(count) %}
    {% set digits, joins, terms = "(select " ~ range(10) | join(" as digit union all select ") ~ " as digit)", [], [] %}
    {% for _ in count | string %}
        {% do joins.append(digits ~ " digits_" ~ loop.index) %}
        {% do terms.append(10 ** loop.index0 ~ " * digits_" ~ loop.index ~ ".digit") %}
    {% endfor %}
    {% do return(
        "(select 1 as one from " ~ joins | join("\ncross join ") ~ "\nwhere " ~ terms | join(" + ") ~ " < " ~ count
            ~ ") many_rows"
    ) %}
{% endmacro %}


{# A column of a query's numbers as floats, with none for NULL. Drivers give decimals, floats or whole numbers. #}
{% macro _floats(column) %}
    {% if none not in column %} {% do return(column | map("float") | list) %} {% endif %}
    {% set floats = [] %}
    {% for number in column %} {% do floats.append(none if number is none else number | float) %} {% endfor %}
    {% do return(floats) %}
{% endmacro %}
