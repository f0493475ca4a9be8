{# From `counts` to `observations`: every finished bucket of the span for each series, empty
   ones as 0 and a NaN as NULL, with its place in the `calendar` (holidays, excluded buckets and
   the buckets that begin an era). The empty series is always there: it is the ungrouped table,
   and it stands in for a grouped one that has no rows. `expected_series` is a query for more
   series that must be there.

   With `tell`, these facts ride along, each as a series of its own:

   busy      a period that has rows
   later     the same, after the last bucket
   left out  how many placeholders there are
   groups    how many groups there are. Past `most_groups`, nothing else is given.

   `charted` narrows the groups to some `series` and the `largest` few. #}
{% macro _bucket_series(
    sql,
    span,
    calendar,
    summed,
    most_groups=none,
    expected_series=none,
    tell=true,
    charted=none
) %}
    {% set period = (
        tidegauge._whole_times(
            sql, tidegauge._begins_sql(sql, span.grid, "bucket"), 86400
        )
        if span.hourly
        else "bucket"
    ) %}
    tallies as (
        select is_fact, series, bucket, sum(amount) as amount
        from
            (
                select
                    is_fact,
                    case
                        when is_fact = 0
                        then series
                        when bucket is null
                        then 'left out'
                        when bucket > {{ span.last }}
                        then 'later'
                        else 'busy'
                    end as series,
                    {{
                        (
                            "case when is_fact = 0 then bucket else " ~ period ~ " end"
                            if span.hourly
                            else "bucket"
                        )
                    }} as bucket,
                    case when bucket is null then placeholders else amount end as amount
                from counts
                cross join ({{ tidegauge._listing("is_fact", [0, 1] if tell else [0]) }}) purposes
                where
                    case
                        when is_fact = 0
                        then bucket between {{ span.oldest }} and {{ span.last }}
                        else placeholders > 0 or bucket is not null and amount <> 0
                    end
                union all
                select 0, '', {{ span.oldest }}, 0
                {% if most_groups %}
                    union all
                    select 1, 'groups', 0, 0
                {% endif %}
                {% if expected_series %}
                    union all
                    select 0, series, {{ span.oldest }}, 0
                    from ({{ expected_series }}) expected_series
                {% endif %}
            ) known
        group by is_fact, series, bucket
    ),
    successors as (
        select
            *,
            {% if charted %} sum(amount) over (partition by series) as series_amount, {% endif %}
            lead(bucket) over (partition by series order by bucket) as next_bucket
        from tallies
    ),
    present as (
        select
            series,
            amount,
            case when is_fact = 0 then bucket else {{ span.last }} end as first_bucket,
            case
                when is_fact = 0
                then coalesce(next_bucket - 1, {{ span.last }})
                else {{ span.last }}
            end as last_bucket,
            cast(
                case
                    {% if most_groups %} when series = 'groups' then group_count {% endif %}
                    when is_fact = 1
                    then coalesce(bucket, cast(amount as bigint))
                end as {{ sql.text }}
            ) as fact
        from
        {% if most_groups %}
                (
                    select
                        *,
                        {% if charted %}
                            dense_rank() over (order by series_amount desc, series) as standing,
                        {% endif %}
                        count(
                            case
                                when is_fact = 0 and series <> '' and next_bucket is null then 1
                            end
                        ) over () as group_count
                    from successors
                ) counted
            where
                series = 'groups' or group_count <= {{ most_groups }}
                {% if charted %}
                    and (
                        standing <= {{ charted.largest }}
                        or series in ({{ tidegauge._texts(charted.series + [""]) }})
                    )
                {% endif %}
            {% else %} successors
            {% endif %}
    ),
    filled as (
        {{
            tidegauge._repeated(
                sql,
                "present",
                "first_bucket",
                "last_bucket",
                "bucket",
                span.last - span.oldest + 1,
            )
        }}
    ),
    observations as (
        select
            *,
            {{ calendar.on }} as holiday,
            {{ calendar.beside }} as beside,
            {{ tidegauge._within("bucket", calendar.excluded) }} as excluded,
            0
            {% for bucket in calendar.eras %}
                + case when bucket >= {{ bucket }} then 1 else 0 end
            {% endfor %} as era
        from
            (
                select
                    series,
                    bucket,
                    case
                        when bucket > first_bucket
                        then 0
                        when fact is null {{ "and " ~ sql.finite.format("amount") if summed }}
                        then amount
                    end as observed,
                    {{ tidegauge._begins_sql(sql, span.grid, "bucket") }} as wall,
                    {{ period }} as period,
                    fact
                from filled
            ) timed
    ),
{% endmacro %}


{# The first and last bucket that has rows, up to `last`; or none. This reads the whole column. #}
{% macro _bucket_extent(sql, source, column, grid, last) %}
    {% set steps = (
        tidegauge._bucket_counts(sql, source, [], column, grid)
        ~ " extent as (select min(bucket) as low, max(bucket) as high from counts where bucket <= "
        ~ last
        ~ ")"
    ) %}
    {% set low, high = tidegauge._fetch("with " ~ steps ~ " select * from extent")[0] %}
    {% do return(none if low is none else [low | int, high | int]) %}
{% endmacro %}
