{# The queries of `tidegauge diff`. Whatever comes in twos is for the table before, `a`, and then after, `b`. values.sql
   compares one column's values. #}


{# A way to pair the rows of two `sources`: by their `keys`, and then compare them in the `columns`. Keys that may be
   NULL are joined `as_text`. If rows are compared whole, keys may repeat, and the nth of one side goes with the nth of
   the other. If it `is_one_to_one`, every row is known to have a partner. #}
{% macro _matching(sources, keys, columns, is_one_to_one=false, as_text=false, is_whole=false) %}
    {% do return({
        "sources": sources, "keys": keys, "columns": columns, "is_one_to_one": is_one_to_one, "as_text": as_text,
        "is_whole": is_whole, "tolerance": none
    }) %}
{% endmacro %}


{# The values of some `amounts`, which are listed for each of the two `sources`. #}
{% macro _on_each_side(sources, amounts) %}
    {% set selects, sides = [], [] %}
    {% for source, own in zip(sources, amounts) %}
        {% set items = [loop.index ~ " as tidegauge_side"] %}
        {% for amount in own %} {% do items.append(amount ~ " as amount_" ~ loop.index) %} {% endfor %}
        {% do selects.append("select " ~ items | join(",\n") ~ "\nfrom " ~ source) %}
    {% endfor %}
    {% for row in tidegauge._fetch(selects | join("\nunion all\n")) | sort(attribute="0") %}
        {% do sides.append(row[1:] | list) %}
    {% endfor %}
    {% do return(sides) %}
{% endmacro %}


{# What to select all of a table from, where BigQuery wants a filter on the `partition` of its `place`. One that is none
   of its `columns` is the time of ingestion. #}
{% macro _every_partition(dialect, place, columns) %}
    {% if not place.partition %} {% do return(place.relation) %} {% endif %}
    {% set named = [] %}
    {% for column in columns if column.name | lower == place.partition | lower %}
        {% do named.append(column) %}
    {% endfor %}
    {% set column = named[0] if named else {"sql": "_PARTITIONTIME", "family": "instant"} %}
    {% set lowest = "-9223372036854775808" if column.family == "integer"
        else tidegauge._time_literal(dialect, {"stored_as": column.family}, -62135596800) %}
    {% do return(
        "(select * from " ~ place.relation ~ " where " ~ column.sql ~ " >= " ~ lowest ~ " or " ~ column.sql
            ~ " is null) all_partitions"
    ) %}
{% endmacro %}


{# What to select the rows of the `sides` from that meet their `conditions`. #}
{% macro _rows_meeting(sides, conditions) %}
    {% set sources = [] %}
    {% for side, own in zip(sides, conditions) %}
        {% do sources.append(
            "(select * from " ~ side.source ~ " where " ~ own | join(" and ") ~ ") chosen_rows" if own else side.source
        ) %}
    {% endfor %}
    {% do return(sources) %}
{% endmacro %}


{# A query for the newest `time` before the instant `end`, in seconds as the column holds them. #}
{% macro _newest_time_sql(dialect, source, time, zone, end) %}
    select {{ tidegauge._stored_seconds(dialect, time, "max(" ~ time.sql ~ ")") }} as tidegauge_newest
    from {{ source }}
    where {{ tidegauge._time_between(dialect, time, time.sql, zone, none, end) }}
        and not {{ tidegauge._time_reading(dialect, time, zone).placeholder }}
{% endmacro %}


{# SQL, never NULL, for whether a `time` is from such `seconds` up to the instant `end`. A literal has whole seconds. #}
{% macro _is_since_sql(dialect, time, zone, seconds, end) %}
    {% set exactly = tidegauge._stored_seconds(dialect, time, time.sql) ~ " > " ~ "%.7f" | format(seconds - 0.0000005)
        if seconds != seconds // 1 else "true" %}
    {% do return(
        "(case when " ~ time.sql ~ " >= " ~ tidegauge._time_literal(dialect, time, seconds // 1) ~ " and "
            ~ tidegauge._time_between(dialect, time, time.sql, zone, none, end) ~ " then " ~ exactly
            ~ " else false end)"
    ) %}
{% endmacro %}


{# A query on the values of some `keys`: how many repeat that have no NULL, and how many that have one; the rows with a
   NULL, on the side that has more; and the values that only one side has, before and after. #}
{% macro _key_counts_sql(dialect, sources, keys) %}
    {% set names = [] %}
    {% for _ in keys %} {% do names.append("key_" ~ loop.index) %} {% endfor %}
    select
        {{ dialect.count_if.format("greatest(rows_before, rows_after) > 1 and not has_null") }} as tidegauge_repeats,
        {{ dialect.count_if.format("greatest(rows_before, rows_after) > 1 and has_null") }} as null_repeats,
        cast(greatest(
            coalesce(sum(case when has_null then rows_before end), 0),
            coalesce(sum(case when has_null then rows_after end), 0)
        ) as bigint) as null_rows,
        {{ dialect.count_if.format("rows_after = 0") }} as only_before,
        {{ dialect.count_if.format("rows_before = 0") }} as only_after
    from (
        select
            count(case when side = 0 then 1 end) as rows_before,
            count(case when side = 1 then 1 end) as rows_after,
            ({{ names | join(" is null or ") }} is null) as has_null
        from (
            {% for source in sources %}
                {% set side = loop.index0 %}
                {{ "union all" if side }}
                select {{ side }} as side
                    {%- for key in keys %}, {{ tidegauge._comparable(dialect, key)[side].sql }} as key_{{ loop.index }}
                    {%- endfor %}
                from {{ source }}
            {% endfor %}
        ) sides
        group by {{ names | join(", ") }}
    ) counted
{% endmacro %}


{# A query for the rows of a `matching`'s join: all, those that each side has, and those with a NULL in their key. #}
{% macro _key_join_sql(dialect, matching) %}
    {% set nulls = [] %}
    {% for key in matching["keys"] %}
        {% do nulls.append("a." ~ key.before.sql ~ " is null and b." ~ key.after.sql ~ " is null") %}
    {% endfor %}
    select
        count(*) as pairs,
        count(a.tidegauge_row) as rows_before,
        count(b.tidegauge_row) as rows_after,
        {{ dialect.count_if.format(nulls | join(" or ")) }} as null_rows
    {{ tidegauge._joined_sides(dialect, matching, "full") }}
{% endmacro %}


{# The `from` that joins the sides of a `matching`, by a `kind` of join. A row that is there has a `tidegauge_row`. #}
{% macro _joined_sides(dialect, matching, kind) %}
    {% set sides, matches = [], [] %}
    {% for source in matching.sources %}
        {% set side, order = loop.index0, [] %}
        {% for column in matching.columns if matching.is_whole and column not in matching["keys"] %}
            {% do order.append(tidegauge._comparable(dialect, column)[side].sql) %}
        {% endfor %}
        {% set keyed = "(select *, " ~ tidegauge._row_text(dialect, matching["keys"], side) ~ " as tidegauge_key from "
            ~ source
            ~ ") with_keys" if matching.as_text and matching["keys"] else source %}
        {% set number = "row_number() over (" ~ ("partition by tidegauge_key " if matching["keys"] else "")
            ~ "order by "
            ~ (order | join(", ") or "tidegauge_key") ~ ")" if matching.is_whole else "1" %}
        {% do sides.append("(select *, " ~ number ~ " as tidegauge_row from " ~ keyed ~ ")") %}
    {% endfor %}
    {% for key in matching["keys"] if not matching.as_text %}
        {% do matches.append(tidegauge._comparable(dialect, key, ["a.", "b."]) | map(attribute="sql") | join(" = ")) %}
    {% endfor %}
    {% do matches.extend(["a.tidegauge_key = b.tidegauge_key"] if matching.as_text and matching["keys"] else []) %}
    {% do matches.extend(["a.tidegauge_row = b.tidegauge_row"] if matching.is_whole else []) %}
    {% do return("from " ~ sides[0] ~ " a\n" ~ kind ~ " join " ~ sides[1] ~ " b on " ~ matches | join(" and ")) %}
{% endmacro %}


{# The values of some `amounts` of `a` and of `b`, over the rows that have a partner. #}
{% macro _on_matched_rows(dialect, matching, amounts) %}
    {% set items, count = [], amounts[0] | length %}
    {% for amount in amounts[0] + amounts[1] %} {% do items.append(amount ~ " as amount_" ~ loop.index) %} {% endfor %}
    {% set row = tidegauge._fetch(
        "select " ~ items | join(",\n") ~ "\n" ~ tidegauge._joined_sides(dialect, matching, "inner")
    )[0] %}
    {% do return([row[:count] | list, row[count:] | list]) %}
{% endmacro %}


{# The `from` and `where` of the rows that have no partner, or differ from it. #}
{% macro _differing_rows(dialect, matching) %}
    {% set differences = ["a.tidegauge_row is null", "b.tidegauge_row is null"] %}
    {% for column in matching.columns %}
        {% do differences.append(tidegauge._differs_sql(dialect, column, matching.tolerance)) %}
    {% endfor %}
    {{ tidegauge._joined_sides(dialect, matching, "full") }}
    where ({{ differences | batch(50) | map("join", "\nor ") | join(")\nor (") }})
{% endmacro %}


{# A query for the rows added, removed and changed; those changed in each column; and for each of the `segments`, its
   least and greatest value among the changed, and how many have one. #}
{% macro _changes_sql(dialect, matching, segments) %}
    {% set both = "a.tidegauge_row = b.tidegauge_row" %}
    select
        count(*) - count(a.tidegauge_row) as added,
        count(*) - count(b.tidegauge_row) as removed,
        count(case when {{ both }} then 1 end) as changed
        {%- for column in matching.columns %},
            count(case when {{ both }} and {{ tidegauge._differs_sql(dialect, column, matching.tolerance) }} then 1 end)
                as changed_{{ loop.index }}
        {%- endfor %}
        {%- for column in segments %}
            {%- set label = "case when " ~ both ~ " then "
                ~ tidegauge._as_text(dialect, "b." ~ column.after.sql, column.after) ~ " end" %},
            min({{ label }}) as least_{{ loop.index }},
            max({{ label }}) as greatest_{{ loop.index }},
            count({{ label }}) as filled_{{ loop.index }}
        {%- endfor %}
    {{ tidegauge._differing_rows(dialect, matching) }}
{% endmacro %}


{# A query for at `most` so many of those rows: what happened to each, and then each of the `columns` before and after.
   Fetching a cell is slow, so ten columns share one, as the values of a series do. #}
{% macro _differing_rows_sql(dialect, matching, columns, most) %}
    {% set cells, order = [], ["2"] %}
    {% for column in columns %}
        {% for side, prefix in [[column.before, "a."], [column.after, "b."]] %}
            {# A whole family's exact text is made to be compared, not read. #}
            {% set shown = side
                and {
                    "sql": tidegauge._as_text(
                        dialect, prefix ~ side.sql, side, exact=side.family not in dialect.exact_text
                    ),
                    "family": "text"
                } %}
            {% do cells.append(tidegauge._key_text(dialect, [shown]) if side else "chr(31)") %}
        {% endfor %}
    {% endfor %}
    {% for key in matching["keys"][:3] | reverse %}
        {% set values = tidegauge._comparable(dialect, key, ["a.", "b."]) | map(attribute="sql") | list %}
        {% do order.insert(0, "coalesce(" ~ values | join(", ") ~ ")") %}
    {% endfor %}
    select
        case when a.tidegauge_row is null then 'added' when b.tidegauge_row is null then 'removed' else 'changed' end
            as tidegauge_change
        {%- for batch in cells | batch(20) %},
            {{ batch | join(" || ") }} as tidegauge_cells_{{ loop.index }}
        {%- endfor %}
    {{ tidegauge._differing_rows(dialect, matching) }}
    order by {{ order | join(", ") }}
    limit {{ most }}
{% endmacro %}
