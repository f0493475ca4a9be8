{# A partition's state is stored as one text: its numbers with commas between them. The
   `layout` is a digest of what they are, so that changed checks never misread it. A
   NULL state marks a partition that has gone. #}
{% macro _latest_states_sql(t) %}
    select layout, partition_value, state
    from
        (
            select
                layout,
                partition_value,
                state,
                row_number() over (
                    partition by layout, partition_value order by recorded_at desc
                ) as age
            from {{ tidegauge._stored("states", t.live) }} states
            where {{ tidegauge._own_records(t) }}
        ) ranked
    where age = 1 and state is not null
{% endmacro %}


{% macro _known_partitions_sql(t) %}
    select 'partition' as kind, layout, partition_value
    from ({{ tidegauge._latest_states_sql(t) }}) known
{% endmacro %}


{# Which stored partitions are `kept`, and which are scanned `again`. #}
{% macro _partitions(t, column, states, rescan_last) %}
    {% set layout = local_md5(
        tojson([column.name, column.type, states | map(attribute="aggregate") | list])
    )[:16] %}
    {% set known = [] %}
    {% for value in t.notes.partition | selectattr("0", "eq", layout) | map("last") %}
        {% set rank = {
            "integer": value | int,
            "decimal": value | float,
            "float": value | float,
        }.get(column.family, value) %}
        {% do known.append([rank, value]) %}
    {% endfor %}
    {% set known = known | sort | map("last") | list %}
    {% set count = 0 if flags.FULL_REFRESH else [known | length - rescan_last, 0] | max %}
    {% do return(
        {
            "column": column,
            "states": states,
            "layout": layout,
            "kept": known[:count],
            "again": set(known[count:]),
        }
    ) %}
{% endmacro %}


{# The step `merged`: the states of the partitions scanned now and of those kept. Rows
   whose partition is NULL are scanned every time. #}
{% macro _merged_states(t, plan, partitions) %}
    {% set column, states, kept = partitions.column, partitions.states, partitions.kept %}
    {% set names = states | map(attribute="name") | list %}
    {% set problem = tidegauge._text(
        "tidegauge.metrics on "
        ~ t.name
        ~ ": partition_by must give at most 10,000 partitions; got "
    ) %}
    fresh as {{ t.sql.once }} (
        select
            cast({{ column.sql }} as {{ t.sql.text }}) as partition_value,
            {{ tidegauge._select_states(t, states) }}
        from {{ t.source }}
        {% if kept %} where {{ tidegauge._outside(t, column, kept) }} {% endif %}
        group by {{ column.sql }}
    ),
    partitions as (
        select {{ names | join(", ") }}
        from fresh
        {% if kept %}
            union all
            select
                {% for name in names %}
                    cast(
                        {{ t.sql.nth_number.format("state", loop.index) }} as {{ t.sql.float }}
                    ){{ "," if not loop.last }}
                {% endfor %}
            from ({{ tidegauge._latest_states_sql(t) }}) stored
            where
                layout = {{ tidegauge._text(partitions.layout) }}
                and partition_value in ({{ tidegauge._texts(kept) }})
        {% endif %}
    ),
    merged as (
        select
            {% for state in states %} {{ state.merge }} as {{ state.name }}, {% endfor %}
            count(*) as partition_count
        from
            (
                select
                    *
                    {% for name, offset in plan.offsets.items() %}
                        , {{ offset }} as {{ name }}
                    {% endfor %}
                from partitions
            ) centred
        having
            case
                when count(*) > 10000
                then {{ t.sql.raise.format(problem ~ " || cast(count(*) as " ~ t.sql.text ~ ")") }}
                else 1
            end
            = 1
    ),
    {% set numbers = [] %}
    {% for name in names %}
        {% do numbers.append("coalesce(cast(" ~ name ~ " as " ~ t.sql.text ~ "), '')") %}
    {% endfor %}
    {% do plan.facts.update(
        states=[
            ["partition_value", numbers | join(" || ',' || ")],
            "from fresh where partition_value is not null",
        ]
    ) %}
{% endmacro %}


{# SQL for the rows in none of the `kept` partitions. Dates and whole numbers are given
   as the ranges between them, which lets an engine skip the rest unread. #}
{% macro _outside(t, column, kept) %}
    {% set is_date = column.family == "date" %}
    {% set numbers = [] %}
    {% for value in kept if column.family == "integer" or is_date and modules.re.fullmatch("\\d{4}-\\d\\d-\\d\\d", value) %}
        {% set number = (
            modules.datetime.date.fromisoformat(value).toordinal()
            if is_date
            else value | int
        ) %}
        {% do numbers.append([number, number]) %}
    {% endfor %}
    {% set ranges = tidegauge._merged(numbers) %}
    {% set literals = [] %}
    {% set by_range = numbers | length == kept | length and ranges | length <= 200 %}
    {% for value in ranges | sum(start=[]) if by_range %}
        {% do literals.append(modules.datetime.date.fromordinal(value) if is_date else value) %}
    {% endfor %}
    {% set values = [] %}
    {% for text in tidegauge._tuples((literals or kept) | batch(1)) %}
        {% do values.append("cast(" ~ text ~ " as " ~ column.type ~ ")") %}
    {% endfor %}

    {% set value = (
        column.sql
        if column.family != "text"
        else "cast(" ~ column.sql ~ " as " ~ t.sql.text ~ ")"
    ) %}
    {{ column.sql }} is null
    {% if by_range %}
        or {{ value }} < {{ values[0] }}
        {% for last, next in values[1:-1] | batch(2) %}
            or {{ value }} > {{ last }} and {{ value }} < {{ next }}
        {% endfor %}
        or {{ value }} > {{ values[-1] }}
    {% else %}
        or {{ value }}
        not in ({{ tidegauge._texts(kept) if column.family == "text" else values | join(", ") }})
    {% endif %}
{% endmacro %}


{# Store what was scanned, and mark as gone what was due and not found. A full refresh
   covers every layout, lest a return to earlier checks merge states from before it. #}
{% macro _keep_states(t, partitions, scanned) %}
    {% set states, rows = {}, {} %}
    {% for layout, value in t.notes.partition if flags.FULL_REFRESH or layout == partitions.layout and value in partitions.again %}
        {% do states.update({(layout, value): none}) %}
    {% endfor %}
    {% for value, state in scanned if partitions %}
        {% do states.update({(partitions.layout, value): state}) %}
    {% endfor %}
    {% for id, state in states.items() %}
        {% do rows.update({id: {"layout": id[0], "partition_value": id[1], "state": state}}) %}
    {% endfor %}
    {% do t.records.update(states=rows) %}
{% endmacro %}
