{# A query that gives run_id, pipeline_name and the 11 features of each run in `relation`. #}
{% macro run_features(relation, window=30) %}
    {% if not execute %} {% do return("select * from " ~ relation) %} {% endif %}
    {% set window = tidegauge._number(none, "the window of run_features", window, "count") %}
    {% do return(tidegauge._run_features_sql(relation, window, "pipeline_name")) %}
{% endmacro %}


{% macro _run_features_sql(relation, window, pipeline) %}
    {% set sql = tidegauge._dialect() %}
    {% set order = (
        "partition by "
        ~ pipeline
        ~ " order by start_time, "
        ~ sql.bytewise.format("run_id")
    ) %}
    {% set weekday = tidegauge._modulo(tidegauge._day_sql("started") ~ " + 3", 7) %}
    with
        given_runs as (
            select
                {{ pipeline }},
                run_id,
                start_time,
                {{ sql.epoch.format("start_time") }} as started,
                lower(trim(cast(status as {{ sql.text }}))) as status,
                cast(duration_seconds as {{ sql.float }}) as duration,
                -- The same, less the pipeline's shortest: long, even runs lose no digits.
                cast(
                    duration_seconds as {{ sql.float }}
                ) - min(cast(duration_seconds as {{ sql.float }})) over (
                    partition by {{ pipeline }}
                ) as excess,
                cast(rows_processed as {{ sql.float }}) as processed,
                cast(rows_rejected as {{ sql.float }}) as rejected,
                cast(null_rate_max as {{ sql.float }}) as null_rate
            from (select * from {{ relation }}) given
        ),
        -- Each run beside what came before it in its own pipeline.
        compared_runs as (
            select
                *,
                row_number() over in_order = 1 as is_first,
                lag(processed) over in_order as previous_processed,
                lag(null_rate) over in_order as previous_null_rate,
                avg(excess) over earlier as mean_excess,
                stddev_samp(excess) over earlier as deviation,
                max(duration) over earlier > min(duration) over earlier as varies
            from given_runs
            window
                in_order as ({{ order }}),
                earlier as ({{ order }} rows between {{ window }} preceding and 1 preceding)
        )
    select
        run_id,
        pipeline_name,
        duration as duration_seconds,
        case
            when duration is null
            then null
            when varies and deviation > 0
            then (excess - mean_excess) / deviation
            else 0
        end as duration_z,
        case when processed >= 0 then ln(1 + processed) end as rows_processed_log1p,
        case
            when processed is null
            then null
            when is_first or previous_processed = 0
            then 0
            else 100 * (processed - previous_processed) / previous_processed
        end as row_count_delta_pct,
        null_rate as null_rate_max,
        null_rate
        - case when is_first then null_rate else previous_null_rate end as null_rate_delta,
        cast(
            {{ tidegauge._modulo("cast(floor(started / 3600.0) as bigint)", 24) }} as {{ sql.tiny }}
        ) as hour_of_day,
        cast({{ weekday }} as {{ sql.tiny }}) as day_of_week,
        cast(
            case
                when {{ weekday }} >= 5 then 1 when started is not null then 0
            end as {{ sql.tiny }}
        ) as is_weekend,
        cast(
            case when status = 'success' then 1 when status is not null then 0 end as {{ sql.tiny }}
        ) as status_is_success,
        case when processed = 0 then rejected * 0 else rejected / processed end as rejection_rate
    from compared_runs
{% endmacro %}
