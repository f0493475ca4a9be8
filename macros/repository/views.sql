{# The queries of the two public views, over the given store `tables`. #}
{% macro _store_views(tables) %}
    {% set runs = "(" ~ tidegauge._measured_runs_sql(tables.runs, tables.run_measures) ~ ") runs" %}
    {% set history %}
        select measured_at, tags, node_id, metric, entity, instance, value
        from {{ tables.measurements }} measurements
        where kind = 'metrics'
    {% endset %}
    {% do return(
        {
            "run_features": tidegauge._run_features_sql(
                runs, 30, "pipeline_name, source_schema"
            ),
            "metric_history": history,
        }
    ) %}
{% endmacro %}


{# A query for the runs, with what run_anomaly measured of them. A run that was ingested
   without a schema joins its pipeline's other runs. #}
{% macro _measured_runs_sql(runs, run_measures) %}
    select
        runs.run_id,
        runs.pipeline_name,
        runs.start_time,
        runs.duration_seconds,
        runs.status,
        runs.full_refresh,
        runs.invocation_id,
        runs.recorded_at,
        coalesce(measures.measured_at, runs.start_time) as measured_at,
        runs.message,
        coalesce(measures.rows_processed, runs.rows_processed) as rows_processed,
        coalesce(measures.rows_rejected, runs.rows_rejected) as rows_rejected,
        coalesce(measures.null_rate_max, runs.null_rate_max) as null_rate_max,
        coalesce(
            runs.source_schema, max(runs.source_schema) over (partition by runs.pipeline_name)
        ) as source_schema
    from {{ runs }} runs
    left join
        ({{ tidegauge._latest_measures_sql(run_measures) }}) measures
        on measures.run_id = runs.run_id
{% endmacro %}


{# A query for what run_anomaly measured of each run. A retest supersedes. #}
{% macro _latest_measures_sql(run_measures, condition="true") %}
    select *
    from
        (
            select *, row_number() over (partition by run_id order by recorded_at desc) as age
            from {{ run_measures }} run_measures
            where {{ condition }}
        ) ranked
    where age = 1
{% endmacro %}


{# What the ephemeral model of a view selects: the view, or no rows while it is absent. #}
{% macro _view_model(name) %}
    {% if not execute %} {% do return("select 1") %} {% endif %}
    {% set view = tidegauge._find_stored(name) %}
    {% if view %} {% do return("select * from " ~ view) %} {% endif %}
    {% set tables = {} %}
    {% for table in tidegauge._store_tables() %}
        {% do tables.update({table: tidegauge._stored(table, live=false)}) %}
    {% endfor %}
    {% do return(tidegauge._store_views(tables)[name]) %}
{% endmacro %}
