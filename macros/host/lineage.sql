{# For some nodes and all that is upstream of them, the longest path from a node with no parent. #}
{% macro _depths(ids) %}
    {% set parents, children, waiting, depths = tidegauge._ancestors(ids), {}, {}, {} %}
    {% set ready = [[]] %}
    {% for id, own in parents.items() %}
        {% do waiting.update({id: own | length}) %}
        {% if not own %} {% do ready[0].append(id) %} {% endif %}
        {% for parent in own %} {% do children.setdefault(parent, []).append(id) %} {% endfor %}
    {% endfor %}
    {% for depth in range(parents | length) %}
        {% if not ready[depth] %} {% break %} {% endif %}
        {% do ready.append([]) %}
        {% for id in ready[depth] %}
            {% do depths.update({id: depth}) %}
            {% for child in children.get(id, []) %}
                {% do waiting.update({child: waiting[child] - 1}) %}
                {% if not waiting[child] %} {% do ready[depth + 1].append(child) %} {% endif %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(depths) %}
{% endmacro %}


{# The parents of those nodes and of all upstream. A chain may be longer than a macro can recurse. #}
{% macro _ancestors(ids) %}
    {% set nodes, parents, at = graph.nodes, {}, namespace(ids=ids) %}
    {% for _ in range(nodes | length + 2) %}
        {% if not at.ids %} {% do return(parents) %} {% endif %}
        {% set following = [] %}
        {% for id in at.ids %}
            {% if id not in parents %}
                {% set own = nodes[id].depends_on.get("nodes") if id in nodes else none %}
                {% do parents.update({id: (own or []) | unique(case_sensitive=true) | list}) %}
                {% do following.extend(parents[id]) %}
            {% endif %}
        {% endfor %}
        {% set at.ids = following %}
    {% endfor %}
    {% do return(parents) %}
{% endmacro %}
