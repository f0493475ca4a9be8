{# The query that counts a table's rows, or adds up `what.summed`, in each bucket of a span and on to the bucket `end`.
   `what` also says whether to count `hours`, and lists any `groups` and `segments`. Rows whose time is a placeholder
   are counted in no bucket.

   One series has a row for each bucket. Many have a row for each 14, since dbt is slow to take a row. #}
{% macro _volume_sql(dialect, source, column, span, end, what) %}
    {% set grid, closes = span.grid, tidegauge._bucket_begins(span.grid, end + 1) %}
    {% set rows = tidegauge._timed_rows(dialect, source, column, grid.zone, [[span.opens, closes]]) %}
    {% set slot = tidegauge._bucket_of_row(
        dialect, column, dict(grid, seconds=3600) if what.hours else grid, rows.seconds, span.opens, closes
    ) %}
    {% set bucket = tidegauge._whole_times(dialect, "slot", 24) if what.hours else "slot" %}
    {% set amount = "cast(coalesce(" ~ tidegauge._amount_sql(dialect, what.summed, "summed") ~ ", 0) as "
        ~ dialect.float ~ ")" %}
    {% set type = dialect.float if what.summed else "bigint" %}
    with table_rows as (
        select
            {% for group in what.groups %} {{ group.sql }} as group_{{ loop.index }},
            {% endfor %}
            {% for segment in what.segments %} {{ tidegauge._groupable(dialect, segment) }} as segment_{{ loop.index }},
            {% endfor %}
            {% if what.summed %} case when {{ rows.placeholder }} then 1 else {{ what.summed.sql }} end as summed,
            {% endif %}
            case
                when not {{ rows.placeholder }}
                then {{ slot }}
            end as slot
        {{ rows["from"] }}
    ),
    {% if what.groups or what.segments %}
        {{ tidegauge._volume_of_many(dialect, span, bucket, amount, type, what) }}
    {% else %}
        counted as (
            select {{ bucket }} as bucket, slot, {{ amount }} as amount
            from table_rows
            group by slot
        )
        select
            bucket,
            {{ tidegauge._wall_column(
                dialect, "", tidegauge._begins_sql(dialect, grid, "bucket"), grid.whole_days
            )[2] }} as bucket_start,
            cast(sum(amount) as {{ type }}) as total
            {%- for hour in range(24) if what.hours %},
                cast(sum(case when slot = 24 * bucket + {{ hour }} then amount else 0 end) as {{ type }}) as hour_{{ hour }}
            {%- endfor %}
        from counted
        group by bucket
        order by bucket
    {% endif %}
{% endmacro %}


{# The rest of that query for groups or segments. A row is one series' `segment` column (0 for none), `slice` (its
   value) or `hour_of_day`, for the 14 buckets from `first_bucket`.

   The long tail is cut by `what.floors`: the hours of a small group are added up, and a segment value goes if it never
   mattered. Before the judged buckets, so do its counts of under the `fewest` rows, unless it is listed as `exact`. #}
{% macro _volume_of_many(dialect, span, bucket, amount, type, what) %}
    {% set names, floors = tidegauge._grouping(what.groups).names, what.floors %}
    {% set series, sets = ["series"] if what.groups else [], ["(" ~ (names + ["bucket", "slot"]) | join(", ") ~ ")"] %}
    {% for _ in what.segments %}
        {% do sets.append("(" ~ (names + ["bucket", "segment_" ~ loop.index]) | join(", ") ~ ")") %}
    {% endfor %}
    {% set total = "sum(case when segment = 0 then amount end) over " %}
    counted as (
        select
            {{ tidegauge._series_sql(dialect, what.groups) }} as series,
            {{ tidegauge._segment_columns(dialect, what.segments) }},
            bucket,
            cast({{ "coalesce(slot - 24 * bucket, -1)" if what.hours else -1 }} as integer) as hour_of_day,
            {{ amount }} as amount
        from (select *, {{ bucket }} as bucket from table_rows) placed
        group by {{ "grouping sets (" ~ sets | join(", ") ~ ")" if what.segments else sets[0][1:-1] }}
    ),
    {% if what.segments or what.hours %}
        sized as (
            select
                *,
                {{ total }} {{ tidegauge._window(series + ["bucket"]) }} as total,
                {{ total }} (partition by bucket) as table_total
            from counted
            where segment = 0 or bucket >= {{ span.first }} or amount >= {{ floors.fewest }} and bucket is not null
                {{ "or slice in (" ~ tidegauge._texts(what.exact) ~ ")" if what.exact }}
        ),
        kept as (
            select series, segment, slice, bucket, case when matters = 1 then hour_of_day else -1 end as hour_of_day,
                amount
            from (
                select
                    *,
                    max(case
                        when segment > 0 and amount >= {{ floors.rows }}
                            and amount >= {{ floors.segment_share }} * total then 1
                        when segment = 0 and bucket >= {{ span.first }}
                            and total >= {{ floors.group_share }} * table_total then 1
                        else 0
                    end) over {{ tidegauge._window(series + (["segment", "slice"] if what.segments else [])) }}
                        as matters
                from sized
            ) marked
            where segment = 0 or matters = 1
        ),
    {% endif %}
    pages as (
        select
            series, segment, slice, hour_of_day, first_bucket
            {%- for place in range(14) %},
                cast(sum(case when coalesce(bucket - first_bucket, 0) = {{ place }} then amount else 0 end) as {{ type }})
                    as bucket_{{ place }}
            {%- endfor %}
        from (
            select *, 14 * {{ tidegauge._whole_times(dialect, "bucket", 14) }} as first_bucket
            from {{ "kept" if what.segments or what.hours else "counted" }}
        ) paged
        group by series, segment, slice, hour_of_day, first_bucket
    )
    {{ tidegauge._few_groups("pages", what.most_groups) }}
{% endmacro %}


{# That query's `rows` as lists from the bucket `oldest` to `end`. It gives the `placeholders`, and for each of the
   `series` its `total`, its 24 `hours` if it has them, and for each of its `segments` a list by value. #}
{% macro _volume_lists(rows, oldest, end, what) %}
    {% set number, size = "float" if what.summed else "int", end - oldest + 1 %}
    {# Converting each number is slow, and most drivers give whole numbers as they are. #}
    {% set has_many = what.groups or what.segments %}
    {% set is_whole = rows and rows[0][5 if has_many else 2] is integer and not what.summed %}
    {% if has_many %}
        {% do return(tidegauge._lists_of_many(rows, oldest, size, number, is_whole, what.segments | length)) %}
    {% endif %}
    {% set by_bucket = dict(zip(rows | map("first") | list, rows)) %}
    {% set empty = [0] * (27 if what.hours else 3) %}
    {% set listed = [] %}
    {% for _ in [0] * size %} {% do listed.append(by_bucket.get(oldest + loop.index0, empty)) %} {% endfor %}
    {% set lists = [] %}
    {% for column in (zip(*listed) | list)[2:] %}
        {% do lists.append((column if is_whole else column | map(number)) | list) %}
    {% endfor %}
    {% do return({
        "series": {"": tidegauge._one_series(lists[0], lists[1:] | list, [], number)},
        "placeholders": by_bucket.get(none, empty)[2] | int
    }) %}
{% endmacro %}


{% macro _lists_of_many(rows, oldest, size, number, is_whole, segment_count) %}
    {% set pages, placeholders, lists, found = {}, [], {}, {} %}
    {% for row in rows %}
        {% if row[4] is not none %}
            {% do pages.setdefault(
                (row[0], row[1] | int, row[2], row[3] | int), {}
            ).update({row[4] | int: row[5:19]}) %}
        {% elif not row[1] %}
            {% do placeholders.append(row[5] | int) %}
        {% endif %}
    {% endfor %}
    {% set firsts, empty, zeros = range(oldest // 14 * 14, oldest + size, 14) | list, [0] * 14, ([0] * size) | list %}
    {% for key, own in pages.items() %}
        {% set amounts = [] %}
        {% for first in firsts %} {% do amounts.extend(own[first] if first in own else empty) %} {% endfor %}
        {% set amounts = amounts[oldest % 14:oldest % 14 + size] %}
        {% do lists.setdefault(key[0], {}).setdefault(key[1], {}).update({
            key[2] if key[1] else key[3]: (amounts if is_whole else amounts | map(number)) | list
        }) %}
    {% endfor %}
    {% for series, own in lists.items() %}
        {% set parts, hours, segments = own[0].values() | list, [], [] %}
        {% for hour in range(24) if -1 not in own[0] %} {% do hours.append(own[0].get(hour, zeros)) %} {% endfor %}
        {% for segment in range(1, segment_count + 1) %} {% do segments.append(own.get(segment, {})) %} {% endfor %}
        {% set total = zip(*parts) | map("sum") | list if parts[1:] else parts[0] %}
        {% do found.update({series: tidegauge._one_series(total, hours, segments, number)}) %}
    {% endfor %}
    {% do return({"series": found, "placeholders": placeholders | sum}) %}
{% endmacro %}


{% macro _one_series(total, hours, segments, number) %}
    {% set is_finite = number == "int" or total | map("abs") | sum < 1e308 %}
    {% do return(
        {"total": total, "hours": hours, "segments": segments} if is_finite
            else tidegauge._without_unknown_sums(total, hours, segments)
    ) %}
{% endmacro %}


{# A sum that is NaN or infinite makes its bucket's total none, and counts as 0 among its slices. #}
{% macro _without_unknown_sums(total, hours, segments) %}
    {% set known, lists = [], [] %}
    {% for amount in total %} {% do known.append(amount if amount | abs < 1e308 else none) %} {% endfor %}
    {% for amounts in hours %} {% do lists.append([]) %}
        {% for amount, sum in zip(amounts, known) %}
            {% do lists[-1].append(0 if sum is none else amount) %}
        {% endfor %}
    {% endfor %}
    {% for values in segments %}
        {% for value in values | list %}
            {% set amounts = [] %}
            {% for amount, sum in zip(values[value], known) %}
                {% do amounts.append(0 if sum is none else amount) %}
            {% endfor %}
            {% do values.update({value: amounts}) %}
        {% endfor %}
    {% endfor %}
    {% do return({"total": known, "hours": lists, "segments": segments}) %}
{% endmacro %}


{# The step `totals`, for a table that is counted whole: each group's `series` and `amount`. #}
{% macro _totals_step(dialect, source, groups, summed) %}
    {% set grouping = tidegauge._grouping(groups) %}
    totals as (
        select
            {{ tidegauge._series_sql(dialect, groups) }} as series,
            cast(coalesce({{ tidegauge._amount_sql(dialect, summed, "summed") }}, 0) as {{ dialect.float }}) as amount
        from (select {{ (grouping.select + [summed.sql if summed else 1])
            | join(", ") }} as summed from {{ source }}) table_rows
        {{ "group by " ~ grouping.names | join(", ") if groups }}
    )
{% endmacro %}


{# The aggregate that gives a volume: rows, or the sum of the column `summed`, read as `value`. #}
{% macro _amount_sql(dialect, summed, value) %}
    {% do return(
        "count(*)" if not summed else "sum(cast(" ~ value ~ " as " ~ dialect.float ~ "))" if summed.family == "float"
            else dialect.exact_sum.format(value)
    ) %}
{% endmacro %}
