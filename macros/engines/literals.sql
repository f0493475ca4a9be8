{# `value` as a SQL string, whatever it holds. #}
{% macro _text(value) %} {% do return(tidegauge._tuples([[value]])[0][0]) %} {% endmacro %}


{# `values` as SQL strings with commas between them. #}
{% macro _texts(values) %}
    {% do return(tidegauge._tuples([values])[0] | join(", ")) %}
{% endmacro %}


{# Each row as a list of SQL strings; none becomes NULL. Few engines can hold the character NUL, so its picture, U+2400,
   stands for it. #}
{% macro _tuples(rows) %}
    {% set dialect = tidegauge._dialect() %}
    {% set escapes = [["\u0000", "\u2400"]] + dialect.escapes %}
    {% set tuples = [] %}
    {% set cell = namespace(text="") %}
    {% for row in rows %}
        {% set cells = [] %}
        {% for value in row %}
            {% if value is none %} {% do cells.append("null") %}
            {% elif value is boolean %} {% do cells.append("'true'" if value else "'false'") %}
            {% elif value is number %} {% do cells.append("'" ~ value ~ "'") %}
            {% else %}
                {% set cell.text = value | string %}
                {% for plain, escaped in escapes if plain in cell.text %}
                    {% set cell.text = cell.text | replace(plain, escaped) %}
                {% endfor %}
                {% do cells.append((dialect.escape_prefix if "\\" in cell.text else "") ~ "'" ~ cell.text ~ "'") %}
            {% endif %}
        {% endfor %}
        {% do tuples.append(cells) %}
    {% endfor %}
    {% do return(tuples) %}
{% endmacro %}


{% macro _identifier(name) %}
    {% set dialect = tidegauge._dialect() %}
    {% do return(
        dialect.quote ~ name | replace(dialect.quote, dialect.get("quote_in_name", dialect.quote ~ dialect.quote))
            ~ dialect.quote
    ) %}
{% endmacro %}


{# Where an engine `folds_up` plain names, the one that people write for one of its own. #}
{% macro _as_written(dialect, name) %}
    {% do return(name | lower if dialect.folds_up and modules.re.search("^[A-Z_][A-Z0-9_$]*$", name) else name) %}
{% endmacro %}


{# And the engine's own for one that people write, so that they can select it without quotes. #}
{% macro _as_folded(dialect, name) %}
    {% do return(name | upper if dialect.folds_up and modules.re.search("^[A-Za-z_][A-Za-z0-9_$]*$", name) else name) %}
{% endmacro %}
