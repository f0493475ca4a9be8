{# For `tidegauge suggest`: answer with a profile of each of the payload's `tables`. #}
{% macro _profile() %}
    {% set sql = tidegauge._dialect() %}
    {% for table in tidegauge._payload().tables %}
        {% set built = table.is_source or adapter.get_relation(
            table.database, table.schema, table.identifier
        ) %}
        {% set columns = tidegauge._inspect(table.relation, none).columns if built else [] %}
        {% set profiles, values = [], ["count(*)"] %}
        {% for name, type in columns %}
            {% set family = tidegauge._type_family(type) %}
            {% set measures = tidegauge._profile_measures(
                sql, tidegauge._identifier(name), family
            ) %}
            {% do profiles.append({"name": name, "family": family, "measures": measures | list}) %}
            {% do values.extend(measures.values()) %}
        {% endfor %}
        {% set texts = [] %}
        {% for value in values %}
            {% do texts.append("cast({0} as {1}) as c{2}".format(value, sql.text, loop.index)) %}
        {% endfor %}
        {% set row = (
            tidegauge._fetch("select " ~ texts | join(", ") ~ " from " ~ table.relation)[
                0
            ]
            if built
            else none
        ) %}
        {% do tidegauge._reply(
            {"id": table.id, "columns": profiles, "values": row, "now": tidegauge._now()}
        ) %}
    {% endfor %}
{% endmacro %}


{% macro _profile_measures(sql, column, family) %}
    {% set measures = {"filled": "count(" ~ column ~ ")"} %}
    {% set text = "cast(" ~ column ~ " as " ~ sql.text ~ ")" %}
    {% if family in ["integer", "text"] %}
        {% do measures.update(
            distinct="count(distinct " ~ (text if family == "text" else column) ~ ")"
        ) %}
    {% endif %}
    {% if family == "text" %}
        {% set id = sql.matches.format(
            text, tidegauge._text("^[^0-9 ]{0,12}([0-9]{1,4}[-/])?[0-9]+$")
        ) %}
        {% do measures.update(ids="count(case when " ~ id ~ " then 1 end)") %}
    {% elif family != "other" %}
        {% set shown = "{0}" if family in ["integer", "decimal", "float"] else sql.epoch %}
        {% do measures.update(
            low=shown.format("min(" ~ column ~ ")"),
            high=shown.format("max(" ~ column ~ ")"),
        ) %}
    {% endif %}
    {% do return(measures) %}
{% endmacro %}
