{# Which of the `known` partitions, each [layout, value], are `kept`, and which are scanned `again`. `states` are in the
   order in which they are stored. #}
{% macro _partitions(scope, column, pass, known, rescan_last) %}
    {% set states = pass.states.values() | sort(reverse=true, case_sensitive=true, attribute="aggregate") | list %}
    {% set layout = tidegauge._digest([column.name, column.type, states | map(attribute="aggregate") | list], 16) %}
    {% set ranked = [] %}
    {% for stored_layout, value in known if stored_layout == layout %}
        {% set is_number = column.family in ["integer", "decimal", "float"] and modules.re.search("^-?[0-9]", value) %}
        {% set rank = (value | int if column.family == "integer" else value | float) if is_number else 0 %}
        {% do ranked.append([rank, value]) %}
    {% endfor %}
    {% set values = ranked | sort(case_sensitive=true) | map("last") | list %}
    {% set count = [values | length - rescan_last, 0] | max %}
    {% do return({
        "column": column, "states": states, "layout": layout, "kept": values[:count], "again": values[count:],
        "stored": tidegauge._latest_states_sql(scope), "most": 10000
    }) %}
{% endmacro %}


{# The step `merged`: a row for each partition, scanned now or kept, each with the merged states of all. One that was
   scanned also has its `label` and its own states. Rows whose partition is NULL are scanned every time. #}
{% macro _merged_states(dialect, source, pass, partitions) %}
    {% set column, states, kept = partitions.column, partitions.states, partitions.kept %}
    {% set names, offsets, no_text = states | map(attribute="name") | list, {}, "cast(null as " ~ dialect.text ~ ")" %}
    {% for check in pass.checks %} {% do offsets.update(check.get("offsets", {})) %} {% endfor %}
    fresh as (
        select {{ column.sql }} as partition_key, {{ tidegauge._select_states(dialect, states) }}
        from {{ source }}
        {% if kept %} where {{ tidegauge._outside(dialect, column, kept) }} {% endif %}
        group by {{ column.sql }}
    ),
    partition_states as (
        select false as is_first, {{ tidegauge._label_sql(dialect, "partition_key", column) }} as label, {{ names
            | join(", ") }}
        from fresh
        union all
        select true, {{ no_text }} {{ (", cast(null as " ~ dialect.float ~ ")") * names | length }}
        {% if kept %}
            union all
            select
                false,
                {{ no_text }}
                {%- for name in names %},
                    cast({{ dialect.nth_number.format("state", loop.index) }} as {{ dialect.float }})
                {%- endfor %}
            from ({{ partitions.stored }}) stored
            where layout = {{ tidegauge._text(partitions.layout) }}
                and partition_value in ({{ tidegauge._texts(kept) }})
        {% endif %}
    ),
    merged as (
        select
            is_first,
            label,
            partition_count
            {%- for state in states %},
                centred.{{ state.name }} as own_{{ state.name }},
                {{ state.merge }} as {{ state.name }}
            {%- endfor %}
        from (
            select
                *,
                count(*) over () - 1 as partition_count
                {%- for name, offset in offsets.items() %},
                    {{ offset }} as {{ name }}
                {%- endfor %}
            from partition_states
        ) centred
    ),
{% endmacro %}


{# SQL for the rows in none of the `kept` partitions. Dates and whole numbers are given as the ranges between them,
   which lets an engine skip the rest unread. #}
{% macro _outside(dialect, column, kept) %}
    {% set is_date = column.family == "date" %}
    {% set numbers = [] %}
    {% for value in kept
        if column.family == "integer" or is_date and modules.re.search("^[1-8]\\d{3}-\\d\\d-\\d\\d$", value) %}
        {% set number = tidegauge._first_day(value[:4] | int * 12 + value[5:7] | int - 1) + value[8:] | int - 1
            if is_date
            else value | int %}
        {% do numbers.append([number, number]) %}
    {% endfor %}
    {% set ranges = tidegauge._merged(numbers) %}
    {% set by_range = numbers | length == kept | length and ranges | length <= 200 %}
    {% set ends, values = [], [] %}
    {% for pair in ranges if by_range %}
        {% for number in pair %}
            {% do ends.append(tidegauge._stamp(number * 86400)[:10] if is_date else number) %}
        {% endfor %}
    {% endfor %}
    {% for cells in tidegauge._tuples((ends or kept) | batch(1) | list) %}
        {% do values.append("cast(" ~ cells[0] ~ " as " ~ column.type ~ ")") %}
    {% endfor %}

    {{ column.sql }} is null
    {% if by_range %}
        or {{ column.sql }} < {{ values[0] }}
        {% for last, next in values[1:-1] | batch(2) %}
            or {{ column.sql }} > {{ last }} and {{ column.sql }} < {{ next }}
        {% endfor %}
        or {{ column.sql }} > {{ values[-1] }}
    {% elif column.family in ["text", "other", "boolean"] %}
        or {{ tidegauge._label_sql(dialect, column.sql, column) }}
        not in ({{ tidegauge._texts(kept) }})
    {% else %} or {{ column.sql }} not in ({{ values | join(", ") }})
    {% endif %}
{% endmacro %}
