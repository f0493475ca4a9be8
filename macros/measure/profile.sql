{# What `tidegauge suggest` wants to know of a table: its `columns`, each with the names of its
   measures, and the `values` of them all after the count of rows. #}
{% macro _table_profile(sql, source) %}
    {% set profiles, values = [], {"rows": tidegauge._as_text(sql, "count(*)", "integer")} %}
    {% for name, type in tidegauge._inspect(source, none).columns %}
        {% set family, number = tidegauge._type_family(type), loop.index %}
        {% set measures = tidegauge._profile_measures(sql, tidegauge._identifier(name), family) %}
        {% do profiles.append(
            {"name": name, "family": family, "measures": measures | map("first") | list}
        ) %}
        {% for measure, value in measures %}
            {% do values.update(
                {
                    measure
                    ~ number: tidegauge._as_text(
                        sql, "cast(" ~ value ~ " as " ~ sql.float ~ ")", "float"
                    )
                }
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return(
        {
            "columns": profiles,
            "values": tidegauge._fetch_named(none, values, "from " ~ source)[0].values()
            | list,
        }
    ) %}
{% endmacro %}


{% macro _profile_measures(sql, column, family) %}
    {% set measures = [["filled", "count(" ~ column ~ ")"]] %}
    {% set text = "cast(" ~ column ~ " as " ~ sql.text ~ ")" %}
    {% if family in ["integer", "text"] %}
        {% do measures.append(
            ["distinct", "count(distinct " ~ (text if family == "text" else column) ~ ")"]
        ) %}
    {% endif %}
    {% if family == "text" %}
        {% set id = sql.matches.format(
            text, tidegauge._text("^[^0-9 ]{0,12}([0-9]{1,4}[-/])?[0-9]+$")
        ) %}
        {% do measures.append(["ids", "count(case when " ~ id ~ " then 1 end)"]) %}
    {% elif family not in ["other", "boolean"] %}
        {% for name, pick in [["low", "min("], ["high", "max("]] %}
            {% set value = pick ~ column ~ ")" %}
            {% do measures.append(
                [
                    name,
                    (
                        value
                        if family in ["integer", "decimal", "float"]
                        else tidegauge._epoch(sql, value, family)
                    ),
                ]
            ) %}
        {% endfor %}
    {% endif %}
    {% do return(measures) %}
{% endmacro %}
