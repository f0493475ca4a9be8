{# What can be watched in a column beside its NULLs: a `number`'s zeros and magnitude, a `text`'s variety, or `nothing`.
   The size of a time or a key says nothing of its health. #}
{% macro _watch_of(column) %}
    {% set is_whole = column.family == "integer"
        or column.family == "decimal" and modules.re.search(", ?0\\)$|\\(\\d+\\)$|int$", column.type | lower) %}
    {% set is_key = modules.re.search(
        "(?i:(^|[_ .])(id|key|no|nr|number|seq|sk|pk|fk))$|[a-z](Id|ID|Key)$", column.name
    ) %}
    {% do return(
        "text" if column.family in ["text", "boolean"]
            else (
                "number" if column.family in ["integer", "decimal", "float"] and not (is_whole and is_key)
                    else "nothing"
            )
    ) %}
{% endmacro %}


{# Every measure of `column_anomaly`, in the order in which one fault is told. A new one is an entry here. Each has:

   of         the columns that it is for: a `watch`, a family, "nans" for those that can hold one, or "any"
   condition  for a share, SQL for the rows that count toward it; `word` is what a sentence calls those
   sql        for any other, its aggregate
   less       the shares of the rows that it does not rest on
   scale, spreads, least, counting, both_ways   how judge/values/columns.sql judges it. `in_a_segment` is the same
                                                within a segment's value, where it is measured if that is there at all,
                                                and judged unless it is none

   In SQL, {0} is the column, {1} the same as text, {2} as a float, and {3} the logarithm of its size. #}
{% macro _column_measures(dialect) %}
    {% set share = {
        "scale": "share", "spreads": 5.5, "least": 0.05, "counting": 0.25, "both_ways": false, "less": []
    } %}
    {% set size = {
        "of": "number", "scale": "logarithm", "spreads": 9, "least": 0.405, "counting": 0, "both_ways": true,
        "less": ["null_share", "zero_share"]
    } %}
    {% set variance = "avg(" ~ dialect.square.format("{3}") ~ ") - " ~ dialect.square.format("avg({3})") %}
    {% do return({
        "nan_share": dict(share, of="nans", condition="not " ~ dialect.finite.format("{2}"), word="NaN or infinite"),
        "null_share": dict(share, of="any", condition="{0} is null", word="NULL", in_a_segment=dict(share, spreads=8)),
        "blank_share": dict(share, of="string", condition=dialect.is_blank.format("{1}"), word="blank"),
        "zero_share": dict(share, of="number", condition="{0} = 0", word="0", in_a_segment=none),
        "negative_share": dict(share, of="number", condition="{0} < 0", word="negative", both_ways=true),
        "true_share": dict(share, of="boolean", condition="{0}", word="true", both_ways=true),
        "magnitude": dict(size, sql="exp(avg({3}))", in_a_segment=dict(size, spreads=11, least=0.223)),
        "spread": dict(
            size, scale="spread", spreads=6.5, least=0.223,
            sql="case when count({3}) < 20 then null when " ~ variance ~ " > 1e-10 then sqrt(" ~ variance
                ~ ") else 0 end"
        ),
        "variety": dict(
            size, of="text", scale="variety", spreads=6, least=0.693, counting=0.1, less=["null_share"],
            sql="nullif(" ~ dialect.rough_count_distinct.format("{1}") ~ ", 0)"
        )
    }) %}
{% endmacro %}


{# For each of the `measures` of each of the `columns`: the `column`, the `metric`, its `rule`, the `name` of its
   series, and SQL for its `value` and for a share's `condition`. #}
{% macro _column_items(dialect, columns, measures) %}
    {% set items = [] %}
    {% for column in columns %}
        {% set value, watch = column.sql, tidegauge._watch_of(column) %}
        {% set float = "cast(" ~ value ~ " as " ~ dialect.float ~ ")" %}
        {% set has_nans = column.family == "float" or column.family == "decimal" and dialect.decimal_nan %}
        {% set is_sized = value ~ " <> 0" ~ (" and " ~ dialect.finite.format(float) if has_nans else "") %}
        {% set forms = [
            value, tidegauge._as_text(dialect, value, column), float,
            "ln(case when " ~ is_sized ~ " then abs(" ~ float ~ ") end)"
        ] %}
        {% set kinds = [
            "any", watch, "nans" if has_nans and watch == "number" else none,
            "boolean" if column.family == "boolean" else "string" if watch == "text" else none
        ] %}
        {% for metric, rule in measures.items() if rule["of"] in kinds %}
            {% set condition = rule.condition.format(*forms) if "condition" in rule else none %}
            {% do items.append({
                "column": column, "metric": metric, "rule": rule, "name": column.name ~ "\u001e" ~ metric,
                "condition": condition,
                "value": "cast(" ~ dialect.count_if.format(condition) ~ " as " ~ dialect.float ~ ") / count(*)"
                    if condition
                    else "cast(" ~ rule.sql.format(*forms) ~ " as " ~ dialect.float ~ ")"
            }) %}
        {% endfor %}
    {% endfor %}
    {% do return(items) %}
{% endmacro %}


{# The query for some of those `items`, from bucketed `rows`. With `segments`, each value that holds the `least` share
   of a bucket has a row too, whose series is the column's number and the value; there are at most `most_rows`. #}
{% macro _columns_sql(dialect, rows, items, segments, least, most_rows) %}
    {% set measures, sets = ["count(*) as rows_read"], ["(tidegauge_bucket)"] %}
    {% for item in items %} {% do measures.append(item.value ~ " as number_" ~ loop.index) %} {% endfor %}
    {% if not segments %}
        select tidegauge_bucket as bucket, cast('' as {{ dialect.text }}) as series,
            {{ measures | join(",\n") }}
        from {{ rows }}
        group by tidegauge_bucket
    {% else %}
        with counted as (
            select tidegauge_bucket as bucket, {{ tidegauge._segment_columns(dialect, segments) }},
                {{ measures | join(",\n") }}
            from (
                select *
                    {%- for segment in segments %},
                        {{ tidegauge._groupable(dialect, segment) }} as segment_{{ loop.index }}
                        {%- do sets.append("(tidegauge_bucket, segment_" ~ loop.index ~ ")") %}
                    {%- endfor %}
                from {{ rows }}
            ) placed
            group by grouping sets ({{ sets | join(", ") }})
        )
        select
            bucket,
            case when segment = 0 then '' else cast(segment as {{ dialect.text }}) || chr(31) || slice end as series,
            rows_read
            {%- for _ in measures[1:] %}, number_{{ loop.index }} {%- endfor %}
        from (select *, max(rows_read) over (partition by bucket) as total from counted) sized
        where segment = 0 or bucket is not null and rows_read >= {{ least.rows }}
            and rows_read >= {{ least.share }} * total
        limit {{ most_rows }}
    {% endif %}
{% endmacro %}


{# The same for a whole table. Its row has the bucket 0, and is missing if the table is empty. A second row, with the
   bucket 1, has the newest good value of each item's `series` in the step `history`. #}
{% macro _whole_columns_sql(dialect, source, items, history) %}
    with {{ history }}
    {{ tidegauge._columns_sql(
        dialect, "(select *, 0 as tidegauge_bucket from " ~ source ~ ") whole_table", items, [], none, 0
    ) }}
    union all
    select 1, cast('' as {{ dialect.text }}), count(*)
        {%- for item in items %},
            max(case when series = {{ tidegauge._text(item.series) }} then observed end)
        {%- endfor %}
    from (
        select series, observed, {{ tidegauge._position(["series"], "measured desc, recorded desc") }} as age
        from history
        where accepted or level in ('pass', 'learning')
    ) good_values
    where age = 1
{% endmacro %}
