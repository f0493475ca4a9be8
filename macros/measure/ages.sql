{# The step `observations`: the age of each group's newest row at the instant `now`, its `wall`
   time, and how many rows were left out as `future` or `placeholders`.

   A date's age counts from the end of its day. One row dated in the future would make a dead
   table look fresh, so rows from `horizon` on are left out. `oldest` bounds the partitions. #}
{% macro _ages(sql, source, groups, column, zone, now, horizon, oldest) %}
    {% set grouping = tidegauge._grouping(groups) %}
    {% set reading = tidegauge._time_reading(sql, column, zone, day_end=true) %}
    {% set is_past = tidegauge._time_between(sql, column, reading.value, zone, none, horizon) %}
    {% set seconds = tidegauge._held_seconds(sql, column, "latest") %}
    {% set instant = (
        tidegauge._convert(sql, zone, "to_utc", "(held_at + 86400)")
        if column.is_date
        else tidegauge._convert(
            sql, column.zone if column.held == "timestamp" else "UTC", "to_utc", "held_at"
        )
    ) %}
    scanned as (
        select
            {% for name in grouping.names %} {{ name }}, {% endfor %}
            max(case when is_past and not is_placeholder then moment end) as latest,
            count(case when not (is_past or is_placeholder) then 1 end) as future,
            count(case when is_placeholder then 1 end) as placeholders
        from
            (
                select
                    {% for item in grouping.select %} {{ item }}, {% endfor %}
                    {{ reading.value }} as moment,
                    {{ is_past }} as is_past,
                    {{ reading.placeholder }} as is_placeholder
                from {{ source }}
                {% if column.partition %}
                    where
                        {{ tidegauge._partitions_between(sql, column.partition, oldest, horizon) }}
                {% endif %}
            ) table_rows
            {{ "group by " ~ grouping.names | join(", ") if groups }}
    ),
    observations as (
        select
            {{ tidegauge._series_sql(sql, groups) }} as series,
            0 as bucket,
            case
                when {{ instant }} > {{ now }} then 0 else {{ now }} - {{ instant }}
            end as observed,
            {{
                (
                    "held_at"
                    if column.is_date
                    else tidegauge._convert(sql, zone, "to_local", "floor(" ~ instant ~ ")")
                )
            }} as wall,
            future,
            placeholders
        from (select *, {{ seconds }} as held_at from scanned) newest_rows
    ),
{% endmacro %}
