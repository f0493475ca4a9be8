{# `value` as a SQL string, whatever it holds. #}
{% macro _text(value) %} {% do return(tidegauge._tuples([[value]])[0]) %} {% endmacro %}


{# `values` as SQL strings with commas between them. #}
{% macro _texts(values) %} {% do return(tidegauge._tuples([values])[0]) %} {% endmacro %}


{# Each row as SQL strings with commas between them; none becomes NULL. #}
{% macro _tuples(rows) %}
    {% set escapes = tidegauge._dialect().escapes %}
    {% set tuples = [] %}
    {% set cell = namespace(text="") %}
    {% for row in rows %}
        {% set cells = [] %}
        {% for value in row %}
            {% set cell.text = value | string %}
            {% for plain, escaped in escapes if plain in cell.text %}
                {% set cell.text = cell.text | replace(plain, escaped) %}
            {% endfor %}
            {% do cells.append("null" if value is none else "'" ~ cell.text ~ "'") %}
        {% endfor %}
        {% do tuples.append(cells | join(", ")) %}
    {% endfor %}
    {% do return(tuples) %}
{% endmacro %}


{# A query that gives `rows`, which may be none at all. `columns` are [name, type]. #}
{% macro _literal_rows(columns, rows) %}
    {% do return(tidegauge._select_tuples(columns, tidegauge._tuples(rows))) %}
{% endmacro %}


{% macro _select_tuples(columns, tuples) %}
    {% set casts, names = [], [] %}
    {% for name, type in columns %}
        {% set value = "c" ~ loop.index if tuples else "null" %}
        {% do names.append(value) %}
        {% do casts.append("cast(" ~ value ~ " as " ~ type ~ ") as " ~ name) %}
    {% endfor %}
    {% set head = "select " ~ casts | join(", ") %}
    {% if not tuples %} {% do return(head ~ " where 1 = 0") %} {% endif %}
    {% set body = "(values\n(" ~ tuples | join("),\n(") ~ ")\n)" %}
    {% do return(head ~ "\nfrom " ~ body ~ " as listed (" ~ names | join(", ") ~ ")") %}
{% endmacro %}


{% macro _identifier(name) %}
    {% set quote = tidegauge._dialect().quote %}
    {% do return(quote ~ name | replace(quote, quote ~ quote) ~ quote) %}
{% endmacro %}
