{# The `sides` of `reconcile` are the tested table and then each table of `to`. Each has its `source`, `columns` and
   `partition` column, its time `column` or none, and its `groups`, `keys`, `sums` and `segments`. #}


{# The `sides` with their groups, keys and segments made alike, and with whether a scan `reads_timeless`: all the rows
   that have no time. #}
{% macro _aligned_sides(dialect, sides) %}
    {% set aligned = [] %}
    {% for side in sides %}
        {% set reads_timeless = not (side.column and side.partition) or side.partition.sql == side.column.sql %}
        {% do aligned.append(dict(side, groups=[], keys=[], segments=[], reads_timeless=reads_timeless)) %}
    {% endfor %}
    {% for name in ["groups", "keys", "segments"] %}
        {% for place in range(sides[0][name] | length) %}
            {% set columns = [] %}
            {% for side in sides %} {% do columns.append(side[name][place]) %} {% endfor %}
            {% for side, column in zip(aligned, tidegauge._alike(dialect, columns)) %}
                {% do side[name].append(column) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(aligned) %}
{% endmacro %}


{# What to select a side's rows from, each with its `tidegauge_slot`: its date if they go `by_date`, and else its
   bucket. They are those of a run of `buckets`, and those without a time. #}
{% macro _side_rows(dialect, side, grid, buckets, by_date) %}
    {% set column = side.column %}
    {% if not column %} {% do return(tidegauge._whole_source(dialect, side.source, side.partition)) %} {% endif %}
    {% set first, end = tidegauge._bucket_begins(grid, buckets[0]), tidegauge._bucket_begins(grid, buckets[-1] + 1) %}
    {% set rows = tidegauge._timed_rows(dialect, side.source, column, grid.zone, [[first, end]]) %}
    {% set slot = "cast(" ~ column.sql ~ " as date)" if by_date
        else "case when not " ~ rows.placeholder ~ " then "
            ~ tidegauge._bucket_of_row(dialect, column, grid, rows.seconds, first, end) ~ " end" %}
    (
        select *, {{ slot }} as tidegauge_slot
        {{ rows["from"] }}
        {% if side.reads_timeless %} or ({{ tidegauge._time_reading(dialect, column,
            grid.zone).value }}) is null {% endif %}
    ) table_rows
{% endmacro %}


{# SQL for a side's count of rows and each of its sums; a sum of floats is followed by that of its sizes. With
   `of_a_row`, for what one row adds to each. #}
{% macro _side_amounts(dialect, side, roundings, of_a_row=false) %}
    {% set amounts = ["1" if of_a_row else "count(*)"] %}
    {% for column, rounding in zip(side.sums, roundings) %}
        {% for of_sizes in ([false, true] if rounding else [false]) %}
            {% if not of_a_row %} {% do amounts.append(tidegauge._sum_sql(dialect, column, of_sizes)) %}
            {% else %} {% do amounts.append(tidegauge._summand(dialect, column, of_sizes)) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% do return(amounts) %}
{% endmacro %}


{# SQL for the bucket of `slot`, the date of a time `column`; NULL for a placeholder. #}
{% macro _bucket_of_date(dialect, column, grid) %}
    {% set date = dict(column, sql="slot", family="date", stored_as="date") %}
    {% do return(
        "case when not " ~ tidegauge._time_reading(dialect, date, grid.zone).placeholder ~ " then "
            ~ tidegauge._bucket_sql(dialect, grid, tidegauge._epoch(dialect, date.sql, "date")) ~ " end"
    ) %}
{% endmacro %}


{# Whether each side's bucket is a row's own date. Grouping by that is far quicker than by its number. #}
{% macro _goes_by_date(sides, grid) %}
    {% if not grid or grid.name != "day" %} {% do return(false) %} {% endif %}
    {% for column in sides | map(attribute="column") %}
        {% set is_local = column.stored_as == "timestamp" and column.zone == grid.zone and not grid.shift %}
        {% if not (column.stored_as == "date" or is_local) %} {% do return(false) %} {% endif %}
    {% endfor %}
    {% do return(true) %}
{% endmacro %}


{# The query for all sides: a row for each series and bucket that any has, with each amount of the tested table beside
   that of `to`. With keys there follow: each side's keys; those that match, and how many could; and those that are
   repeated. Then the rows of all sides are grouped together by key, so that the counts are exact. #}
{% macro _reconcile_sql(dialect, plan, buckets) %}
    {% set sides, grid = plan.sides, plan.grid %}
    {% set by_date, has_keys = tidegauge._goes_by_date(sides, grid), sides[0]["keys"] | length > 0 %}
    {% set count = tidegauge._side_amounts(dialect, sides[0], plan.roundings) | length %}
    {% set cell = (["series"] if sides[0].groups else []) + (["slot"] if grid else []) %}
    {% set keys, adders = [], [] %}
    {% for _ in sides[0]["keys"] %} {% do keys.append("key_" ~ loop.index) %} {% endfor %}
    {% for column, rounding in zip(sides[0].sums, plan.roundings) %}
        {% set is_whole = has_keys and not sides | map(attribute="sums." ~ loop.index0 ~ ".family")
            | reject("eq", "integer") | list %}
        {% do adders.extend([dialect.exact_sum if is_whole else "sum({0})"] * (2 if rounding else 1)) %}
    {% endfor %}
    with sides as (
        {% for side in sides %}
            {% set places = ([tidegauge._key_text(dialect, side.groups)] if side.groups else [])
                + (["tidegauge_slot"] if grid else []) %}
            {{ "union all" if not loop.first }}
            select
                {{ 1 if loop.first else 2 }} as side
                {%- for value, name in zip(places + side["keys"] | map(attribute="value") | list, cell + keys) %},
                    {{ value }} as {{ name }}
                {%- endfor %}
                {%- for amount in tidegauge._side_amounts(dialect, side, plan.roundings, has_keys) %},
                    {{ amount }} as amount_{{ loop.index }}
                {%- endfor %}
            from {{ tidegauge._side_rows(dialect, side, grid, buckets, by_date) }}
            {{ "group by " ~ range(2, 2 + cell | length) | join(", ") if cell and not has_keys }}
        {% endfor %}
    ),
    totals as (
        select
            {% for name in cell %} {{ name }}, {% endfor %}
            {% for adder in ["count({0})" if has_keys else "sum({0})"] + adders %}
                {{ adder.format("case when side = 1 then amount_" ~ loop.index ~ " end") }} as own_{{ loop.index }},
                {{ adder.format("case when side = 2 then amount_" ~ loop.index ~ " end") }} as other_{{ loop.index }}
                {{- "," if not loop.last }}
            {% endfor %}
        from sides
        {{ "group by " ~ (cell + keys) | join(", ") if cell + keys }}
    ),
    paired as (
        select
            {{ "series" if sides[0].groups else "cast('' as " ~ dialect.text ~ ")" }} as series,
            {{ tidegauge._bucket_of_date(dialect, sides[0].column, grid) if by_date else "slot" if grid else 0 }} as bucket
            {%- for number in range(1, count + 1) %},
                cast(sum(own_{{ number }}) as {{ dialect.float }}) as own_{{ number }},
                cast(sum(other_{{ number }}) as {{ dialect.float }}) as other_{{ number }}
            {%- endfor %}
            {%- if has_keys %},
                {{ dialect.count_if.format("totals.own_1 > 0") }} as own_keys,
                {{ dialect.count_if.format("totals.other_1 > 0") }} as other_keys,
                {{ dialect.count_if.format("totals.own_1 > 0 and totals.other_1 > 0") }} as matching_keys,
                {{ dialect.count_if.format("totals.own_1 > totals.other_1 and totals.other_1 > 0") }} as repeated_keys
            {%- endif %}
        from totals
        {{ "group by " ~ cell | join(", ") if cell }}
    ),
    counts as (
        select
            series,
            bucket
            {%- for number in range(1, count + 1) %},
                sum(own_{{ number }}) as own_{{ number }},
                sum(other_{{ number }}) as other_{{ number }}
            {%- endfor %}
            {%- for name, amount in ([
                ["own_keys", "sum(own_keys)"], ["other_keys", "sum(other_keys)"],
                    ["matching_keys", "sum(matching_keys)"],
                ["could_match", "least(sum(paired.own_keys), sum(paired.other_keys))"],
                ["repeated_keys", "sum(repeated_keys)"]
            ] if has_keys else []) %},
                cast({{ amount }} as {{ dialect.float }}) as {{ name }}
            {%- endfor %}
        from paired
        group by series, bucket
    )
    {{ tidegauge._few_groups("counts", plan.most_groups) }}
{% endmacro %}


{# The `plan` with each side's keys replaced by a last sum, of their hashes. That is far cheaper than grouping by
   them. #}
{% macro _with_hashed_keys(dialect, plan) %}
    {% set sides, firsts = [], [] %}
    {% for side in plan.sides %} {% do firsts.append(side["keys"][0]) %} {% endfor %}
    {% for side in plan.sides %}
        {% set keys = side["keys"] %}
        {% set is_one_integer = not keys[1:] and not firsts | rejectattr("family", "eq", "integer") | list %}
        {% set value = "cast(" ~ keys[0].sql ~ " as bigint)" if is_one_integer
            else tidegauge._key_text(dialect, keys) %}
        {% do sides.append(dict(
            side, keys=[], sums=(side.sums + [{"sql": dialect.hash.format(value), "family": "integer"}]) | list
        )) %}
    {% endfor %}
    {% do return(dict(
        plan, sides=sides, roundings=(plan.roundings + [0]) | list,
        measures=plan.measures | rejectattr("kind", "in", ["keys", "matching_keys"]) | list
    )) %}
{% endmacro %}


{# How many keys are `missing`, `extra` and `repeated`, by one bucket's `amounts`. None are if a checksum spared the
   counting. #}
{% macro _odd_keys(plan, amounts) %}
    {% for measure in plan.measures if measure.kind == "keys" and amounts | length >= 2 * measure["index"] + 5 %}
        {% set own, other, matching, _, repeated = amounts[2 * measure["index"]:2 * measure["index"] + 5] | list %}
        {% do return({"missing": other - matching, "extra": own - matching, "repeated": repeated}) %}
    {% endfor %}
    {% do return({}) %}
{% endmacro %}


{# The `from` and `where` of a side's rows in one `bucket` and `series`. #}
{% macro _side_cell(dialect, side, grid, bucket, series) %}
    {% set column, conditions = side.column, [] %}
    {% set reading = column and tidegauge._time_reading(dialect, column, grid.zone) %}
    {% set ends = [none, none] if not column or bucket is none
        else [tidegauge._bucket_begins(grid, bucket), tidegauge._bucket_begins(grid, bucket + 1)] %}
    {% if column and bucket is none %}
        {% do conditions.append("((" ~ reading.value ~ ") is null or " ~ reading.placeholder ~ ")") %}
    {% elif column %}
        {% do conditions.append(tidegauge._time_between(dialect, column, reading.value, grid.zone, ends[0], ends[1])) %}
    {% endif %}
    {% if side.partition %}
        {% do conditions.append(tidegauge._partitions_between(dialect, side.partition, ends[0], ends[1])) %}
    {% endif %}
    {% for group, value in zip(side.groups, tidegauge._series_values(series)) %}
        {% do conditions.append(
            tidegauge._label_sql(dialect, group.sql, group)
                ~ (" is null" if value is none else " = " ~ tidegauge._text(value))
        ) %}
    {% endfor %}
    {% do return("from " ~ side.source ~ ("\nwhere " ~ conditions | join("\nand ") if conditions else "")) %}
{% endmacro %}


{# A query for the three values of each segment column that differ most where a `verdict` is: the column's number, the
   value, its difference, the sum of all their sizes, and its share of the rows. #}
{% macro _differing_values_sql(dialect, plan, verdict) %}
    with differences as (
        select segment, slice, sum((3 - 2 * side) * amount) as difference,
            cast(sum(row_count) as {{ dialect.float }}) as row_count
        from (
            {% for side in plan.sides %}
                {% set sets = [] %}
                {% set amount = "count(distinct " ~ tidegauge._key_text(dialect, side["keys"]) ~ ")"
                    if verdict.kind == "keys"
                    else tidegauge._side_amounts(dialect, side, plan.roundings)[verdict.index_of_amount] %}
                {{ "union all" if not loop.first }}
                select
                    {{ 1 if loop.first else 2 }} as side,
                    {{ tidegauge._segment_columns(dialect, side.segments) }},
                    cast({{ amount }} as {{ dialect.float }}) as amount,
                    count(*) as row_count
                from (
                    select *
                        {%- for segment in side.segments %},
                            {{ tidegauge._groupable(dialect, segment) }} as segment_{{ loop.index }}
                            {%- do sets.append("(segment_" ~ loop.index ~ ")") %}
                        {%- endfor %}
                    {{ tidegauge._side_cell(dialect, side, plan.grid, verdict.bucket, verdict.group) }}
                ) placed
                group by grouping sets ({{ sets | join(", ") }})
            {% endfor %}
        ) sides
        group by segment, slice
    )
    select segment, slice, difference, all_differences, row_share
    from (
        select
            *,
            sum(abs(difference)) over (partition by segment) as all_differences,
            row_count / sum(row_count) over (partition by segment) as row_share,
            row_number() over (partition by segment order by abs(difference) desc, slice) as place
        from (select segment, slice, coalesce(difference, 0) as difference, row_count from differences) known
    ) ranked
    where place <= 3
{% endmacro %}
