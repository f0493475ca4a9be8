{# The test that is being compiled, as its YAML declares it. #}
{% macro _declared_test() %}
    {% do return({
        "id": model.unique_id, "name": model.name, "node_id": tidegauge._tested_node_id(model),
        "where": (model.config.get("where") or "").split() | join(" "), "limit": model.config.get("limit")
    }) %}
{% endmacro %}


{# A source's test is attached to nothing, and its arguments may name other nodes too. #}
{% macro _tested_node_id(test) %}
    {% if test.attached_node %} {% do return(test.attached_node) %} {% endif %}
    {% for id in test.depends_on.nodes if id in graph.sources and test.test_metadata %}
        {% set source = graph.sources[id] %}
        {% if "'" ~ source.source_name ~ "', '" ~ source.name ~ "'" in test.test_metadata.kwargs.model %}
            {% do return(id) %}
        {% endif %}
    {% endfor %}
    {% do return(test.depends_on.nodes[-1]) %}
{% endmacro %}


{% macro _declared_ids() %} {% do return(graph.nodes) %} {% endmacro %}


{# All of our tests in the project, each with the `database` and `schema` of its table. #}
{% macro _declared_tests() %}
    {% set tests = [] %}
    {% for node in graph.nodes.values() if (node.get("test_metadata") or {}).get("namespace") == "tidegauge" %}
        {% set node_id = tidegauge._tested_node_id(node) %}
        {% set table = graph.nodes.get(node_id) or graph.sources.get(node_id) or {} %}
        {% do tests.append({
            "id": node.unique_id, "name": node.name, "kind": node.test_metadata.name, "node_id": node_id,
            "database": table.get("database"), "schema": table.get("schema")
        }) %}
    {% endfor %}
    {% do return(tests) %}
{% endmacro %}


{# The ids of its models, seeds, snapshots and sources. #}
{% macro _table_ids() %}
    {% set built = graph.nodes.values() | selectattr("resource_type", "in", ["model", "seed", "snapshot"]) %}
    {% do return(built | map(attribute="unique_id") | list + graph.sources.keys() | list) %}
{% endmacro %}


{# Have dbt fail on a `fail` finding, and only warn on the others. #}
{% macro _level_limits() %}
    {% do return({"warn_if": "> 0", "error_if": "> 0 and count(case when level = 'fail' then 1 end) > 0"}) %}
{% endmacro %}


{% macro _tell_levels_apart() %} {% do config(**tidegauge._level_limits()) %} {% endmacro %}


{# Put right what a test cannot set for itself, before dbt-core runs it:

   - It loses the config() of a test that shares its name with one of the project's.
   - It cannot read the NULL that a `fail_calc` such as sum(missing) gives without findings.
   - It sends a `sql_header` after our statements. With `takes_headers`, we send it instead.

   It gives the kind of each such test. #}
{% macro _amend_tests(takes_headers) %}
    {% set nodes, kinds = tidegauge._private(builtins, "ref.manifest.nodes"), [] %}
    {% if not nodes %} {% do return(kinds) %} {% endif %}
    {% for id in selected_resources
        if id.startswith("test.") and nodes[id].test_metadata and nodes[id].test_metadata.namespace == "tidegauge" %}
        {% set given, changes = nodes[id].config, {} %}
        {% do kinds.append(nodes[id].test_metadata.name) %}
        {% for name, limit in tidegauge._level_limits().items()
            if given[name] == "!= 0" and name not in nodes[id].unrendered_config %}
            {% do changes.update({name: limit}) %}
        {% endfor %}
        {% if given.fail_calc != "count(*)" %}
            {% do changes.update(fail_calc="coalesce(" ~ given.fail_calc ~ ", 0)") %}
        {% endif %}
        {% if takes_headers and flags.REQUIRE_SQL_HEADER_IN_TEST_CONFIGS and given.get("sql_header") %}
            {% do changes.update(sql_header=none) %}
            {% do tidegauge._memory().setdefault("headers", {}).update({id: given.sql_header}) %}
        {% endif %}
        {% if changes %}
            {% set node = nodes[id].to_dict() %} {% do node.config.update(changes) %}
            {% do nodes.update({id: nodes[id].from_dict(node)}) %}
        {% endif %}
    {% endfor %}
    {% do return(kinds) %}
{% endmacro %}


{# The test's `sql_header`, where dbt would send one. #}
{% macro _sql_header() %}
    {% set taken = tidegauge._memory().get("headers", {}).get(model.unique_id) %}
    {% do return(taken or flags.REQUIRE_SQL_HEADER_IN_TEST_CONFIGS and config.get("sql_header") or "") %}
{% endmacro %}
