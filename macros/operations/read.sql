{# Each model's newest `newest` runs, oldest first, of those started `before` a time. #}
{% macro _read_runs() %}
    {% set given = tidegauge._payload() %}
    {% set query %}
        select *
        from
            (
                select
                    *,
                    {{ "true" if tidegauge._setting("tidegauge_read_schema") else "false" }} as any_schema,
                    row_number() over (
                        partition by pipeline_name, source_schema, coalesce(full_refresh, false)
                        order by start_time desc, run_id desc
                    ) as age
                from ({{ tidegauge._measured_runs_sql(tidegauge._stored("runs"), tidegauge._stored("run_measures")) }}) runs
                where status <> 'skipped' {{ "and start_time < " ~ tidegauge._timestamp(given.before) if given.before }}
            ) ranked
        where age <= {{ given.newest | int }}
    {% endset %}
    {% do tidegauge._reply_rows(
        query,
        [
            "pipeline_name",
            "source_schema",
            "invocation_id",
            "status",
            "full_refresh",
            "duration_seconds",
            "rows_processed",
            "message",
            "any_schema",
        ],
        ["start_time", "measured_at", "recorded_at"],
    ) %}
{% endmacro %}


{% macro _read_metric_history() %}
    {% set given = tidegauge._payload() %}
    {% set query %}
        select *
        from {{ tidegauge._stored("measurements") }} measurements
        where
            kind = 'metrics'
            {% for column in ["metric", "node_id"] if given[column] %}
                and {{ column }} in ({{ tidegauge._texts(given[column]) }})
            {% endfor %}
            {{ "and measured_at >= " ~ tidegauge._timestamp(given.since) if given.since is not none }}
            {{ "and measured_at <= " ~ tidegauge._timestamp(given.until) if given.until is not none }}
    {% endset %}
    {% do tidegauge._reply_rows(
        query,
        ["tags", "node_id", "metric", "entity", "instance", "value"],
        ["measured_at", "recorded_at"],
    ) %}
{% endmacro %}


{% macro _reply_rows(query, columns, times) %}
    {% set format = tidegauge._find_stored("format") %}
    {% set version = (
        format and tidegauge._fetch("select max(format_version) from " ~ format)[0][0]
    ) %}
    {% set problem = tidegauge._format_problem(tidegauge._read_schema(), version) %}
    {% if problem %} {% do tidegauge._stop(none, problem) %} {% endif %}
    {% do tidegauge._reply(tidegauge._as_text_rows(query, columns, times)) %}
{% endmacro %}
