{# Which rows of a `model`'s two `tables` are compared:

   sources      what to select them from, before and after
   counts       how many there are on each side
   is_filtered  whether --where applies, or none without it
   left_out     the rows of each side that are too new, and the day `since` which they are; or none
   problem      why there are none to compare, or none #}
{% macro _diff_scope(dialect, model, tables) %}
    {% set sides, conditions = [tables.before, tables.after], [[], []] %}
    {% set is_filtered = tidegauge._have_columns(sides, model.where.columns) if model.where else none %}
    {% for own in conditions if is_filtered %} {% do own.append("(" ~ model.where.sql ~ "\n)") %} {% endfor %}

    {% set too_new, counting = tidegauge._too_new(dialect, model.time, sides), [] %}
    {% for condition in too_new.conditions %}
        {% do counting.append(["count(*)", dialect.count_if.format(condition)]) %}
    {% endfor %}
    {% set counts, new = [], [] %}
    {% for all, recent in tidegauge._on_each_side(tidegauge._rows_meeting(sides, conditions), counting) %}
        {% do counts.append(all | int - recent | int) %}
        {% do new.append(recent | int) %}
    {% endfor %}
    {% for own, condition in zip(conditions, too_new.conditions) if new | sum %}
        {% do own.append("not " ~ condition) %}
    {% endfor %}

    {% set problem = none if counts | sum else "all its rows are from production's newest time on" if new | sum
        else "none of its rows meets --where" if is_filtered else none %}
    {% do return({
        "sources": tidegauge._rows_meeting(sides, conditions), "counts": counts, "is_filtered": is_filtered,
        "left_out": {"before": new[0], "after": new[1], "since": too_new.day} if new | sum else none, "problem": problem
    }) %}
{% endmacro %}


{% macro _have_columns(sides, names) %}
    {% for side in sides %}
        {% set own = side.columns | map(attribute="name") | map("lower") | list %}
        {% if names | reject("in", own) | list %} {% do return(false) %} {% endif %}
    {% endfor %}
    {% do return(true) %}
{% endmacro %}


{# For each side, a condition for the rows that production could not have had in full: those from its newest time up to
   the clock. With them comes that time's `day`. #}
{% macro _too_new(dialect, name, sides) %}
    {% set named, times = tidegauge._key_names(name), [] %}
    {% set stored_zone = tidegauge._zone("tidegauge", "stored_timezone", none) %}
    {% for side in sides %}
        {% for column in side.columns if column.name | lower in named and tidegauge._common_kind([column]) == "time" %}
            {% do times.append(dict(
                column, stored_as=column.family, is_date=column.family == "date", zone=stored_zone, per_second=none
            )) %}
        {% endfor %}
    {% endfor %}
    {% set zone, end = tidegauge._zone("tidegauge", "timezone", none), tidegauge._settings().now // 1 + 1 %}
    {% set newest = tidegauge._fetch(tidegauge._newest_time_sql(dialect, sides[0].source, times[0], zone, end))[0][0]
        if times | length == 2 else none %}
    {% if newest is none %} {% do return({"conditions": ["(1 = 0)", "(1 = 0)"], "day": none}) %} {% endif %}
    {% set conditions = [] %}
    {% for time in times %}
        {% do conditions.append(tidegauge._is_since_sql(dialect, time, zone, newest | float, end)) %}
    {% endfor %}
    {% do return({"conditions": conditions, "day": tidegauge._stamp(newest | float)[:10]}) %}
{% endmacro %}
