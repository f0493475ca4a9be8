{# What `reconcile` asks of dbt. #}


{# Each table that a test's argument `to` names, as tested_table.sql describes one, with its `id`. It may be the tested
   one. #}
{% macro _other_tables(who, node_id, given, live) %}
    {% set written = model.test_metadata.kwargs.get("to", "") %}
    {% set is_list = written is iterable and written is not string and written is not mapping %}
    {% set tables = [] %}
    {% for relation, text in (zip(given, written) if is_list else []) %}
        {% do tables.append(tidegauge._other_table(who, node_id, relation, text, tables, live)) %}
    {% endfor %}
    {% do return(tables or [tidegauge._other_table(who, node_id, none if is_list else given, written, [], live)]) %}
{% endmacro %}


{# One of those, which was `written` as a ref() or source() and follows the `earlier` ones. #}
{% macro _other_table(who, node_id, relation, written, earlier, live) %}
    {% set is_trial = relation is string and relation.endswith("trial_rows") %}
    {% set is_plain_value = relation is none or relation is string or relation is number %}
    {% if not is_trial and (is_plain_value or not relation.identifier) %}
        {% do tidegauge._stop(
            who, "to must be a ref() or source(), such as ref('stg_orders'), or a list of them; got "
                ~ (relation or "nothing")
        ) %}
    {% endif %}
    {% set taken = [node_id] + earlier | map(attribute="id") | list %}
    {% set ids = model.depends_on.nodes | reject("in", taken) | list + taken %}
    {% set words, named = modules.re.findall("\\w+", written | string), [] %}
    {% for id in ids %}
        {% set node = graph.nodes.get(id) or graph.sources[id] %}
        {% set is_its_kind = "ref" in words if id in graph.nodes else node.source_name in words %}
        {% do named.extend([id] if is_its_kind and node.name in words else []) %}
    {% endfor %}
    {% set id = (named + ids)[0] %}
    {% do return(dict(tidegauge._tested_table(who, id, relation, live), id=id)) %}
{% endmacro %}


{# Whether dbt runs this test only because it selected one of the `others`. The tested model may then be built next, by
   a task of its own. #}
{% macro _is_left_behind(node_id, others) %}
    {% set node = graph.nodes.get(node_id) %}
    {% if not node or node.config.materialized == "ephemeral" or tidegauge._built_now(node_id) %}
        {% do return(false) %}
    {% endif %}
    {% for id in others if id in graph.nodes and tidegauge._built_now(id) %} {% do return(true) %} {% endfor %}

    {# Of its selection, `dbt test` shows a macro only the tests, and `dbt build` no source. #}
    {% set selection = invocation_args_dict.get("select") or [] %}
    {% set selectors = (selection if selection is string else selection | join(" ")).split() %}
    {% for selector in selectors if tidegauge._may_select(selector, node) or tidegauge._may_select(selector, model) %}
        {% do return(false) %}
    {% endfor %}
    {% do return(selectors | length > 0) %}
{% endmacro %}


{# False only if one of dbt's selectors is sure to leave a `node` out: it asks for a source, or for a plain name, tag or
   path that is not the node's. #}
{% macro _may_select(selector, node) %}
    {% for part in selector.split(",") %}
        {% set method, _, value = part.rpartition(":") %}
        {% set is_plain = modules.re.search("^\\w[\\w./-]*$", value) %}
        {% set is_path = method == "path" or not method and modules.re.search("/|[.](sql|py|csv)$", value) %}
        {% set parent = part[1:] | replace("fqn:", "") if part.startswith("+") else none %}
        {% if method == "source" and not value.endswith("+") %} {% do return(false) %}
        {% elif parent %}
            {% for id in node.depends_on.nodes if id in graph.nodes and graph.nodes[id].name == parent %}
                {% do return(false) %}
            {% endfor %}
        {% elif not is_plain %}
        {% elif is_path %}
            {% set files = (node.original_file_path ~ " " ~ node.get("patch_path")) | replace("\\", "/") %}
            {% if value.strip("/") not in files %} {% do return(false) %} {% endif %}
        {% elif method == "tag" and value not in (node.get("tags") or []) %} {% do return(false) %}
        {% elif method in ["", "fqn"] %}
            {% set names = (node.fqn | list + [node.name]) | join(".") %}
            {% if value.split(".")[-1] not in names.split(".") %} {% do return(false) %} {% endif %}
        {% endif %}
    {% endfor %}
    {% do return(true) %}
{% endmacro %}
