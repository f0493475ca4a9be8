{# A group travels through a query, and into the store, as one text: its `series`.
   Each value follows a unit separator and an equals sign; NULL has no sign. The
   series of an ungrouped table is empty. #}
{% macro _series_sql(t, values=none) %}
    {% set parts = [] %}
    {% for value in values or t.groups | map(attribute="sql") %}
        {% do parts.append(
            "chr(31) || coalesce('=' || cast(" ~ value ~ " as " ~ t.sql.text ~ "), '')"
        ) %}
    {% endfor %}
    {% do return(parts | join(" || ") or "cast('' as " ~ t.sql.text ~ ")") %}
{% endmacro %}


{# SQL for the text of a series' nth value, counted from 1. #}
{% macro _group_value(n) %}
    {% do return("substr(nullif(split_part(series, chr(31), " ~ (n + 1) ~ "), ''), 2)") %}
{% endmacro %}


{# SQL for how a message begins: "orders (shop = a): ". #}
{% macro _subject(t, column=none) %}
    {% set name = t.name ~ ("." ~ column.name if column else "") %}
    {% if not t.groups %} {% do return(tidegauge._text(name ~ ": ")) %} {% endif %}
    {{ tidegauge._text(name) }} || case
        when series = ''
        then ': '
        else
            {% for group in t.groups %}
                {{ tidegauge._text((" (" if loop.first else ", ") ~ group.name ~ " = ") }}
                || coalesce({{ tidegauge._group_value(loop.index) }}, 'NULL')
                ||
            {% endfor %}
            '): '
    end
{% endmacro %}


{# The group columns, for a `select` (as group_1, group_2, ...) and its `group by`. #}
{% macro _grouping(t) %}
    {% set grouping = {"names": [], "select": [], "by": t.groups | map(attribute="sql") | list} %}
    {% for group in t.groups %}
        {% do grouping.names.append("group_" ~ loop.index) %}
        {% do grouping.select.append(group.sql ~ " as group_" ~ loop.index) %}
    {% endfor %}
    {% do return(grouping) %}
{% endmacro %}


{# SQL that is true, or stops the query if the step `counts` has too many groups. #}
{% macro _few_enough_groups(t) %}
    {% set limit = tidegauge._number(
        none,
        "tidegauge_max_groups",
        tidegauge._setting("tidegauge_max_groups", 10000),
        "count",
    ) %}
    {% set problem = tidegauge._text(
        "tidegauge.{0} on {1}: group_by must give at most {2:,} groups (the var tidegauge_max_groups); got ".format(
            t.kind, t.name, limit
        )
    ) %}
    (
        select
            case
                when count(*) > {{ limit }}
                then {{ t.sql.raise.format(problem ~ " || cast(count(*) as " ~ t.sql.text ~ ")") }}
                else 1
            end
        from (select distinct series from counts) distinct_groups
    )
    = 1
{% endmacro %}
