{# The query of a public view, over the given store `tables`. #}
{% macro _view_sql(dialect, view, tables) %}
    {% if view == "metric_history" %}
        select measured_at, tags, node_id, metric, entity, instance, value
        from {{ tables.measurements }} measurements
        where kind = 'metrics'
    {% elif view == "verdicts" %}
        {# The bounds of a look-back never take the place of what a test said. #}
        select
            measured_at as judged_at, test_name, node_id, series, bucket_start, observed, expected, warn_low, warn_high,
            level, reason, test_id, history_key, source_schema
        from (
            select *, {{ tidegauge._position(
                ["source_schema", "history_key", "test_name", "series", "bucket_start"],
                "case when reason = 'look_back' then 1 else 0 end, measured_at desc, recorded_at desc"
            ) }} as age
            from {{ tables.judgements }} judgements
        ) ranked
        where age = 1
    {% else %}
        {% set runs = "(" ~ tidegauge._placed_runs_sql(tidegauge._measured_runs_sql(tables.runs, tables.run_measures))
            ~ ") placed_runs" %}
        {{ tidegauge._run_features_sql(dialect, runs, 30, "pipeline_name, place") }}
    {% endif %}
{% endmacro %}


{# A query for the runs, with what run_anomaly measured of them; a retest supersedes. A run is dated by the clock of its
   test, else of its invocation, else by its start. #}
{% macro _measured_runs_sql(runs, run_measures, clocks=none, condition="true") %}
    select
        runs.run_id,
        runs.pipeline_name,
        runs.source_schema,
        runs.start_time,
        runs.duration_seconds,
        runs.status,
        runs.full_refresh,
        runs.invocation_id,
        runs.recorded_at,
        runs.tags,
        coalesce(measures.measured_at, {{ "clocks.measured_at," if clocks }} runs.start_time) as measured_at,
        coalesce(measures.rows_processed, runs.rows_processed) as rows_processed,
        coalesce(measures.rows_rejected, runs.rows_rejected) as rows_rejected,
        coalesce(measures.null_rate_max, runs.null_rate_max) as null_rate_max,
        measures.level
    from {{ runs }} runs
    left join (
        select *, {{ tidegauge._position(["run_id"], "recorded_at desc") }} as age
        from {{ run_measures }} run_measures
        where {{ condition }}
    ) measures
    on measures.run_id = runs.run_id
    and measures.age = 1
    {% if clocks %}
        left join {{ clocks }} clocks on clocks.invocation_id = runs.invocation_id
    {% endif %}
{% endmacro %}


{# Those runs with a `place`: one that was ingested without a schema joins its pipeline's others. #}
{% macro _placed_runs_sql(measured_runs) %}
    select *, coalesce(source_schema, max(source_schema) over (partition by pipeline_name)) as place
    from ({{ measured_runs }}) measured_runs
{% endmacro %}


{# A query for run_id, pipeline_name and the 11 features of each run in `relation`. A run's history is the earlier ones
   with the same columns `pipeline`. #}
{% macro _run_features_sql(dialect, relation, window, pipeline, start_family="timestamp") %}
    {% set order = "partition by " ~ pipeline ~ " order by start_time, " ~ dialect.bytewise.format("run_id") %}
    {% set earlier = "(" ~ order ~ " rows between " ~ window ~ " preceding and 1 preceding)" %}
    {% set weekday = tidegauge._weekday_sql(dialect, "started") %}
    with
        given_runs as (
            select
                {{ pipeline }},
                run_id,
                start_time,
                {{ tidegauge._epoch(dialect, "start_time", start_family) }} as started,
                lower(trim(cast(status as {{ dialect.text }}))) as status,
                cast(duration_seconds as {{ dialect.float }}) as duration,
                -- The same, less the pipeline's shortest: long, even runs lose no digits.
                cast(duration_seconds as {{ dialect.float }}) - min(cast(duration_seconds as {{ dialect.float }})) over (
                    partition by {{ pipeline }}
                ) as excess,
                cast(rows_processed as {{ dialect.float }}) as processed,
                cast(rows_rejected as {{ dialect.float }}) as rejected,
                cast(null_rate_max as {{ dialect.float }}) as null_rate
            from (select * from {{ relation }}) given
        ),
        -- Each run beside what came before it in its own pipeline.
        compared_runs as (
            select
                *,
                row_number() over ({{ order }}) = 1 as is_first,
                lag(processed) over ({{ order }}) as previous_processed,
                lag(null_rate) over ({{ order }}) as previous_null_rate,
                avg(excess) over {{ earlier }} as mean_excess,
                stddev_samp(excess) over {{ earlier }} as deviation,
                max(duration) over {{ earlier }} > min(duration) over {{ earlier }} as varies
            from given_runs
        )
    select
        run_id,
        pipeline_name,
        duration as duration_seconds,
        case
            when duration is null then null
            when varies and deviation > 0 then (excess - mean_excess) / nullif(deviation, 0)
            else 0
        end as duration_z,
        ln(case when processed >= 0 then 1 + processed end) as rows_processed_log1p,
        case
            when processed is null then null
            when is_first or previous_processed = 0 then 0
            else 100 * (processed - previous_processed) / nullif(previous_processed, 0)
        end as row_count_delta_pct,
        null_rate as null_rate_max,
        null_rate
        - case when is_first then null_rate else previous_null_rate end as null_rate_delta,
        cast(
            {{ tidegauge._modulo(tidegauge._whole_times(dialect, "started", 3600), 24) }}
            as {{ dialect.tiny }}
        ) as hour_of_day,
        cast({{ weekday }} as {{ dialect.tiny }}) as day_of_week,
        cast(case when {{ weekday }} >= 5 then 1 when started is not null then 0 end as {{ dialect.tiny }}) as is_weekend,
        cast(
            case when status = 'success' then 1 when status is not null then 0 end as {{ dialect.tiny }}
        ) as status_is_success,
        case when processed = 0 then rejected * 0 else rejected / nullif(processed, 0) end as rejection_rate
    from compared_runs
{% endmacro %}
