{# A row of tidegauge_runs for each of dbt's results. `rows_affected` is kept, but never
   taken for a table's size: adapters report nothing, -1, text or a wrong number. #}
{% macro _run_records(results) %}
    {% set tags = tidegauge._tags() %}
    {% set runs = [] %}
    {% for result in results %}
        {% set node = result.node %}
        {% set starts = result.timing | map(attribute="started_at") | select | list %}
        {% set affected = (result.adapter_response or {}).get("rows_affected") | int(-1) %}
        {% do runs.append(
            {
                "source_schema": node.schema,
                "invocation_id": invocation_id,
                "tags": tags,
                "run_id": invocation_id ~ ":" ~ node.unique_id,
                "pipeline_name": node.unique_id,
                "start_time": (starts | min if starts else run_started_at).replace(
                    tzinfo=none
                ),
                "duration_seconds": result.execution_time,
                "status": "success" if result.status | string == "success" else "failed",
                "rows_affected": affected if affected >= 0 else none,
                "full_refresh": tidegauge._is_full_refresh(node.config),
                "message": (
                    result.message | string | truncate(4000, true, leeway=0)
                    if result.message
                    else none
                ),
            }
        ) %}
    {% endfor %}
    {% do return(runs) %}
{% endmacro %}


{# Whether this invocation rebuilds an incremental model from nothing. #}
{% macro _is_full_refresh(config) %}
    {% set wanted = flags.FULL_REFRESH if config.full_refresh is none else config.full_refresh %}
    {% do return(config.materialized == "incremental" and wanted is true) %}
{% endmacro %}
