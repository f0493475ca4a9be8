{# A group travels through a query, and into the store, as one text: its `series`. Each value follows a unit separator
   and an equals sign; NULL has no sign. The series of an ungrouped table is empty. `values` stand for the groups'
   columns; by default group_1, group_2, ... #}
{% macro _series_sql(dialect, groups, values=none) %}
    {% set parts = [] %}
    {% for group in groups %}
        {% set text = tidegauge._label_sql(
            dialect, values[loop.index0] if values else "group_" ~ loop.index, group
        ) %}
        {% do parts.append("chr(31) || coalesce('=' || " ~ text ~ ", '')") %}
    {% endfor %}
    {% do return(parts | join(" || ") or "cast('' as " ~ dialect.text ~ ")") %}
{% endmacro %}


{# SQL for a value as text that can be stored and written back as a literal. The unit separator and NUL give way to
   their pictures, U+241F and U+2400. #}
{% macro _label_sql(dialect, value, column) %}
    {% set text = tidegauge._as_text(dialect, value, column) %}
    {% if column.family not in ["text", "other"] %} {% do return(text) %} {% endif %}
    {% set text = "replace(" ~ text ~ ", chr(31), '\u241f')" %}
    {% do return("replace(" ~ text ~ ", " ~ dialect.nul ~ ", '\u2400')" if dialect.nul else text) %}
{% endmacro %}


{# SQL for the text of a series' nth value, counted from 1. #}
{% macro _group_value(dialect, n) %}
    {% do return("substring(nullif(" ~ dialect.part.format("series", "chr(31)", n + 1) ~ ", ''), 2)") %}
{% endmacro %}


{# The group columns: their `names` in our steps, and what a `select` needs to give them. #}
{% macro _grouping(groups) %}
    {% set grouping = {"names": [], "select": []} %}
    {% for group in groups %}
        {% do grouping.names.append("group_" ~ loop.index) %}
        {% do grouping.select.append(group.sql ~ " as group_" ~ loop.index) %}
    {% endfor %}
    {% do return(grouping) %}
{% endmacro %}


{# A query for the rows of `source`. If there is a limit on groups they end with the count of its series, and past the
   `most` only the first one's are given. #}
{% macro _few_groups(source, most) %}
    {% if not most %} {% do return("select * from " ~ source) %} {% endif %}
    select *
    from (
        select *, max(group_number) over () as group_count
        from (select *, dense_rank() over (order by series) as group_number from {{ source }}) numbered
    ) ranked
    where group_count <= {{ most }} or group_number = 1
{% endmacro %}


{# A series' values, with none for NULL. #}
{% macro _series_values(series) %}
    {% set values = [] %}
    {% for part in series.split("\u001f")[1:] %} {% do values.append(part[1:] if part else none) %} {% endfor %}
    {% do return(values) %}
{% endmacro %}
