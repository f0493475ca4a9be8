{# The step `counts`: series, bucket, `amount` and `placeholders`, several rows to a bucket.
   This is the one scan, of the rows between two instants or of all. Placeholders and NULLs are
   in the bucket NULL. Time zones and months are slow to work out, so rows are first counted in
   slots that no bucket boundary cuts, and only the slots are converted.

   `summed` is a column to add up in place of counting. #}
{% macro _bucket_counts(sql, source, groups, column, grid, first=none, end=none, summed=none) %}
    {% set grouping = tidegauge._grouping(groups) %}
    {% set reading = tidegauge._time_reading(sql, column, grid.zone) %}
    {% set seconds = tidegauge._held_seconds(sql, column, reading.value) %}
    {% set held_zone = column.zone if column.held == "timestamp" else "UTC" %}
    {% set shifted = not column.is_date and held_zone != ("UTC" if grid.real else grid.zone) %}
    {% if shifted or grid.months %}
        {% set size = grid.seconds or 86400 %}
        {% set slot = (
            900
            if size % 900 == 0 and grid.shift % 900 == 0
            else 60 if size % 60 == 0 else 1
        ) %}
        {% set slot_sql = tidegauge._whole_times(sql, seconds, slot) %}
        {% set instant = tidegauge._convert(
            sql, held_zone if shifted else "UTC", "to_utc", "(slot * " ~ slot ~ ")"
        ) %}
        {% set time = (
            tidegauge._convert(sql, grid.zone, "to_local", instant)
            if shifted and not grid.real
            else instant
        ) %}
        {% set bucket = tidegauge._bucket_sql(sql, grid, time) %}
    {% else %} {% set slot_sql, bucket = tidegauge._bucket_sql(sql, grid, seconds), "slot" %}
    {% endif %}
    {% set keys = (grouping.names + ["is_placeholder", "slot"]) | join(", ") %}
    scanned as (
        select
            {{ keys }},
            count(*) as rows_read,
            {{ tidegauge._amount_sql(sql, summed, "summed") }} as amount
        from
            (
                select
                    {% for item in grouping.select %} {{ item }}, {% endfor %}
                    {% if summed %} {{ summed.sql }} as summed, {% endif %}
                    {{ reading.placeholder }} as is_placeholder,
                    case when not {{ reading.placeholder }} then {{ slot_sql }} end as slot
                from {{ source }}
                where
                    {{ tidegauge._partitions_between(sql, column.partition, first, end) }}
                    {% if first is not none %}
                        and (
                            {{
                                tidegauge._time_between(
                                    sql, column, reading.value, grid.zone, first, end
                                )
                            }} or {{ reading.placeholder }}
                        )
                    {% endif %}
            ) table_rows
        group by {{ keys }}
    ),
    counts as (
        select
            {{ tidegauge._series_sql(sql, groups) }} as series,
            {{ bucket }} as bucket,
            cast(coalesce(amount, 0) as {{ sql.float }}) as amount,
            case when is_placeholder then rows_read else 0 end as placeholders
        from scanned
    ),
{% endmacro %}


{# The aggregate that gives a volume: rows, or the sum of the column `summed`, read as `value`. #}
{% macro _amount_sql(sql, summed, value) %}
    {% if not summed %} {% do return("count(*)") %} {% endif %}
    {% do return(
        "sum(cast(" ~ value ~ " as " ~ sql.float ~ "))"
        if summed.family == "float"
        else sql.exact_sum.format(value)
    ) %}
{% endmacro %}
