{# The hook's `results` as plain values: the `builds` of models, seeds and snapshots, and our
   `tests`. What was skipped is left out. #}
{% macro _plain_results(results) %}
    {% set found = {"builds": [], "tests": []} %}
    {% for result in results if result.status | string | lower not in ["skipped", "no-op", "reused"] %}
        {% set node, status = result.node, result.status | string | lower %}
        {% set message = (
            result.message | string | truncate(4000, true, leeway=0)
            if result.message
            else none
        ) %}
        {% if node.resource_type in ["model", "seed", "snapshot"] %}
            {% if node.config.materialized != "ephemeral" and node.package_name != "tidegauge" %}
                {% set starts = result.timing | map(attribute="started_at") | select | list %}
                {% do found.builds.append(
                    {
                        "node_id": node.unique_id,
                        "database": node.database,
                        "schema": node.schema,
                        "status": status,
                        "started": (
                            (starts | min if starts else run_started_at)
                            | string
                            | replace("T", " ")
                            | replace("Z", "")
                        ).split("+")[0][:26],
                        "seconds": result.execution_time,
                        "rows_affected": (result.adapter_response or {}).get(
                            "rows_affected"
                        )
                        | string
                        | int(-1),
                        "full_refresh": node.config.materialized == "incremental"
                        and tidegauge._is_full_refresh(node.unique_id),
                        "message": message,
                    }
                ) %}
            {% endif %}
        {% elif node.test_metadata and node.test_metadata.namespace == "tidegauge" %}
            {% do found.tests.append(
                {
                    "id": node.unique_id,
                    "name": node.name,
                    "kind": node.test_metadata.name,
                    "node_id": tidegauge._tested_node_id(node),
                    "status": status,
                    "failures": (
                        result.failures | round | int
                        if result.failures is number and result.failures >= 0
                        else none
                    ),
                    "message": message,
                }
            ) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
