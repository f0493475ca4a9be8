{# The tested node's `table` name as messages give it, the `database` and `schema` that it is read from (with --defer,
   not the target's), a `source` to select from, and the `identifier` under which dbt builds it, if it does. #}
{% macro _tested_table(who, node_id, relation, live) %}
    {% set node = graph.nodes.get(node_id) or graph.sources[node_id] %}
    {% set found = {
        "database": node.database, "schema": node.schema, "source": relation | string, "identifier": none
    } %}
    {% if node.resource_type == "source" %}
        {% do return(dict(found, table=node.source_name ~ "." ~ node.name)) %}
    {% endif %}

    {% set version = node.get("version") %}
    {% do found.update(table=node.name ~ ("" if version is none else ".v" ~ version)) %}
    {% if node.config.materialized != "ephemeral" %}
        {% set built = builtins.ref(node.package_name, node.name, v=version) %}
        {% do found.update(database=built.database, schema=built.schema, identifier=built.identifier) %}
    {% elif live %}
        {% set steps = {} %}
        {% do tidegauge._render_ephemeral(who ~ found.table, node, steps) %}
        {% do found.update(
            source="(with " ~ steps.values() | join(",\n") ~ "\nselect * from " ~ relation ~ ") inlined"
        ) %}
    {% endif %}
    {% do return(found) %}
{% endmacro %}


{# Whether this invocation has built the node. #}
{% macro _built_now(node_id) %}
    {% if flags.WHICH != "build" or node_id not in selected_resources %} {% do return(false) %} {% endif %}
    {% set nodes = tidegauge._private(builtins, "ref.manifest.nodes") %}
    {% if not nodes or "retry" not in invocation_args_dict.get("invocation_command", "").split() %}
        {% do return(true) %}
    {% endif %}
    {# `dbt retry` selects what it will not run again. A microbatch model is built through copies of its node, and only
       its list of batches shows it. #}
    {% set node = nodes[node_id] %}
    {% do return(true if node.build_path or node.previous_batch_results else false) %}
{% endmacro %}


{# Whether this invocation rebuilds an incremental model from nothing. #}
{% macro _is_full_refresh(node_id) %}
    {% set settings = graph.nodes[node_id].config %}
    {% set wanted = flags.FULL_REFRESH if settings.get("full_refresh") is none else settings.full_refresh %}
    {% do return(true if settings.materialized == "incremental" and wanted else false) %}
{% endmacro %}


{# Whether this invocation may have replaced all that the node held. #}
{% macro _is_rebuilt_now(node_id) %}
    {% for id, every_build in tidegauge._rebuilders(node_id).items()
        if tidegauge._built_now(id) and (every_build or tidegauge._is_full_refresh(id)) %}
        {% do return(true) %}
    {% endfor %}
    {% do return(true if flags.FULL_REFRESH else false) %}
{% endmacro %}


{# The nodes whose build can replace all that this one holds: itself and, through views and ephemeral models, the tables
   that it reads. Each maps to whether `every` build does, or only a full refresh. #}
{% macro _rebuilders(node_id) %}
    {% set node = graph.nodes.get(node_id) %}
    {% if not node or node.resource_type == "snapshot" %} {% do return({}) %} {% endif %}
    {% set found = {node_id: node.config.materialized != "incremental"} %}
    {% for parent in node.get("depends_on", {}).get("nodes", []) if node.config.materialized in ["view", "ephemeral"] %}
        {% do found.update(tidegauge._rebuilders(parent)) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Whether the node keeps its rows until its next build. #}
{% macro _is_table_model(node_id) %}
    {% do return(node_id in graph.nodes and graph.nodes[node_id].config.materialized == "table") %}
{% endmacro %}
