{# How to name the tested node, which schema it is read from (with --defer, another
   than the target's), and a `source` to select from. #}
{% macro _tested_table(node, relation, live) %}
    {% if node.resource_type == "source" %}
        {% do return(
            {
                "name": node.source_name ~ "." ~ node.name,
                "schema": node.schema,
                "source": relation | string,
                "relation": none,
            }
        ) %}
    {% endif %}
    {% set version = node.get("version") %}
    {% set name = node.name ~ ("" if version is none else ".v" ~ version) %}
    {% if node.config.materialized == "ephemeral" %}
        {% set source = tidegauge._inlined(node, relation) if live else relation | string %}
        {% do return({"name": name, "schema": node.schema, "source": source, "relation": none}) %}
    {% endif %}
    {% set table = builtins.ref(node.package_name, node.name, v=version) %}
    {% do return(
        {
            "name": name,
            "schema": table.schema,
            "source": relation | string,
            "relation": table,
        }
    ) %}
{% endmacro %}


{# dbt adds an ephemeral model's SQL only after the test has compiled, which is too late
   for our own statements. So render it here, with the ephemeral models it selects from.
   ref() answers only for a node's own dependencies, so theirs are lent to the test. #}
{% macro _inlined(node, relation) %}
    {% set own = builtins.ref.model.depends_on.nodes %}
    {% set count = own | length %}
    {% set steps = {} %}
    {% do tidegauge._render_ephemeral(node, own, steps) %}
    {% for _ in own[count:] %} {% do own.pop() %} {% endfor %}
    {% do return(
        "(with {0}\nselect * from {1}) inlined".format(
            steps.values() | join(",\n"), relation
        )
    ) %}
{% endmacro %}


{% macro _render_ephemeral(node, dependencies, steps) %}
    {% do dependencies.extend(node.depends_on.nodes) %}
    {% for id in node.depends_on.nodes if id in graph.nodes and id not in steps %}
        {% if graph.nodes[id].config.materialized == "ephemeral" %}
            {% do tidegauge._render_ephemeral(graph.nodes[id], dependencies, steps) %}
        {% endif %}
    {% endfor %}
    {% set name = api.Relation.add_ephemeral_prefix(node.alias) %}
    {% do steps.update({node.unique_id: name ~ " as (\n" ~ render(node.raw_code) ~ "\n)"}) %}
{% endmacro %}


{# Whether this invocation has built the node. Being selected does not tell: `dbt retry`
   selects what it will not run again. #}
{% macro _built_now(node_id) %}
    {% set node = builtins.ref.manifest.nodes.get(node_id) %}
    {% do return(flags.WHICH == "build" and node and node.build_path is not none) %}
{% endmacro %}
