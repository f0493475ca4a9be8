{# dbt adds an ephemeral model's SQL only after the test has compiled, which is too late for our own statements. So add
   it to `steps` here, after the ephemeral models that it selects from. #}
{% macro _render_ephemeral(who, node, steps) %}
    {% for id in node.depends_on.nodes if id in graph.nodes and id not in steps %}
        {% if graph.nodes[id].config.materialized == "ephemeral" %}
            {% do tidegauge._render_ephemeral(who, graph.nodes[id], steps) %}
        {% endif %}
    {% endfor %}
    {% if modules.re.search("\\{[{%][^}]*\\bconfig\\.", node.raw_code) %}
        {% do tidegauge._stop(
            who,
            "the ephemeral model " ~ node.name
                ~ " reads its own config, which a test cannot see as the model does; make it a view, or read model.config instead"
        ) %}
    {% endif %}
    {% set can_borrow = tidegauge._private(builtins, "ref.manifest.nodes") and tidegauge._private(builtins, "ref.model")
        and tidegauge._private(adapter, "config") %}
    {% set query = tidegauge._render_in_dbt_core(node) if can_borrow else tidegauge._render_with_own_names(node) %}
    {% do steps.update({node.unique_id: tidegauge._ephemeral_name(node) ~ " as (\n" ~ query ~ "\n)"}) %}
{% endmacro %}


{% macro _ephemeral_name(node) %}
    {% do return(
        "__dbt__cte__" ~ node.name if tidegauge._is_dbt_2() else api.Relation.add_ephemeral_prefix(node.alias)
    ) %}
{% endmacro %}


{# For the while, the test borrows the model's `this`, `model` and `config`, which the macros that it calls read too,
   and its dependencies, without which ref() would not answer. #}
{% macro _render_in_dbt_core(node) %}
    {% set real = builtins.ref.manifest.nodes[node.unique_id] %}
    {% set own = {"this": this, "model": model, "config": config} %}
    {% set dependencies = builtins.ref.model.depends_on.nodes %}
    {% do dependencies.extend(node.depends_on.nodes) %}
    {% do context.update(
        this=api.Relation.create_from(tidegauge._private(adapter, "config"), real), model=node,
        config=namespace(
            get=real.config.get, require=real.config.get, meta_get=real.config.meta.get,
            meta_require=real.config.meta.get
        ),
        tidegauge_config=config
    ) %}
    {% set query = render("{" ~ "% set config = tidegauge_config %" ~ "}" ~ node.raw_code) %}
    {% do context.update(own) %}
    {% for _ in node.depends_on.nodes %} {% do dependencies.pop() %} {% endfor %}
    {% do return(query) %}
{% endmacro %}


{# Where nothing can be borrowed, as on dbt 2, the model's text is given names of its own. dbt-core renames a macro as
   it reads it, and lets one that is defined here give only text. #}
{% macro _render_with_own_names(node) %}
    {% set given, tag = "graph.nodes[" ~ tojson(node.unique_id) ~ "]", "{" ~ "% STATEMENT %" ~ "}" %}
    {% set parent, preamble = "tidegauge._named_parent(" ~ given ~ ", varargs, kwargs)", [] %}
    {% set answer, renaming = ["do return(" ~ parent ~ ")", []] if tidegauge._is_dbt_2()
        else ["print " ~ parent, ["set ref, source = dbt_macro__ref, dbt_macro__source"]] %}
    {% for statement in [
        "set model= " ~ given,
        "set this= api.Relation.create(database=model.database, schema=model.schema, identifier=model.alias)",
        "macro ref()", answer, "endmacro", "macro source()", answer, "endmacro"
    ] + renaming %}
        {% do preamble.append(tag | replace("STATEMENT", statement)) %}
    {% endfor %}
    {% do return(render(preamble | join ~ node.raw_code)) %}
{% endmacro %}


{% macro _named_parent(node, names, options) %}
    {% set version = options.get("v", options.get("version")) %}
    {% for id in node.depends_on.nodes %}
        {% set parent = graph.nodes.get(id) or graph.sources[id] %}
        {% set is_named = parent.name == names[-1]
            and (
                names | length == 1 and id in graph.nodes or names[0] == parent.get("source_name", parent.package_name)
            ) %}
        {% if is_named and (version is none or version | string == parent.version | string) %}
            {% do return(
                tidegauge._ephemeral_name(parent) if parent.config.get("materialized") == "ephemeral"
                    else api.Relation.create(
                        database=parent.database, schema=parent.schema,
                        identifier=parent.get("identifier") or parent.alias
                    )
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
