{# The tested table's column of this name: its `name`, `sql`, `type` and `family`.
   An exact match wins, then one that ignores case. Under `dbt compile` the table is
   not looked at, and the column is taken to be of the first family allowed. #}
{% macro _column(t, argument, value, families=none) %}
    {% if value is not string and value is not number or value is boolean %}
        {% do tidegauge._refuse(t, argument, "a column name", value) %}
    {% endif %}
    {% set wanted = modules.re.sub('^(["`])(.*)\\1$', "\\2", value | string | trim) %}
    {% set assumed = {"integer": "bigint", "timestamp": t.sql.timestamp}.get(
        families and families[0], t.sql.text
    ) %}
    {% set known = t.columns if t.live else [[wanted, assumed]] %}
    {% set found = known | selectattr("0", "in", [value, wanted]) | list %}
    {% for column in known if not found and column[0].lower() == wanted.lower() %}
        {% do found.append(column) %}
    {% endfor %}
    {% if not found %}
        {% set names = known | map(attribute=0) | join(", ") | truncate(300) %}
        {% do tidegauge._refuse(t, argument, "one of its columns (" ~ names ~ ")", value) %}
    {% endif %}
    {% set name, type = found[0] %}
    {% set family = tidegauge._type_family(type) %}
    {% if families and family not in families %}
        {% set kinds = "numbers" if "integer" in families else "dates or timestamps" %}
        {% do tidegauge._stop(
            t,
            "{0} must be a column of {1}; {2} is {3}".format(
                argument, kinds ~ (", or text" if "text" in families else ""), name, type
            ),
        ) %}
    {% endif %}
    {% do return(
        {"name": name, "sql": tidegauge._identifier(name), "type": type, "family": family}
    ) %}
{% endmacro %}


{% macro _time_column(t, argument, value) %}
    {% do return(
        tidegauge._column(t, argument, value, ["timestamp", "instant", "date", "text"])
    ) %}
{% endmacro %}


{# One column or a list of them, without repeats. #}
{% macro _columns(t, argument, value) %}
    {% set columns = [] %}
    {% for name in tidegauge._listed(value) %}
        {% set column = tidegauge._column(t, argument, name) %}
        {% if column not in columns %} {% do columns.append(column) %} {% endif %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# Column names as a history key holds them, so that case and quotes make no difference. #}
{% macro _key_names(value) %}
    {% do return(
        tidegauge._listed(value) | map("string") | map("trim", ' "`') | map("lower") | list
    ) %}
{% endmacro %}
