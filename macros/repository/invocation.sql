{# What this invocation's threads share. Tests must not write to the warehouse (their
   creates would collide, and PostgreSQL rolls their inserts back), so each leaves its
   outcome in `tests` for the hook. `partial_data` is true under --empty and --sample. #}
{% macro _invocation() %}
    {% set key = "tidegauge " ~ invocation_id %}
    {% if key not in graph %}
        {% set partial = invocation_args_dict.get("empty") or invocation_args_dict.get("sample") %}
        {% do graph.setdefault(key, {"tests": {}, "partial_data": true if partial else false}) %}
    {% endif %}
    {% do return(graph[key]) %}
{% endmacro %}


{# The tags of what is being recorded, as JSON: the var's, then a test's own. #}
{% macro _tags(t=none, own=none, own_only=false) %}
    {% set tags = {} %}
    {% set everywhere = none if own_only else tidegauge._setting("tidegauge_tags") %}
    {% for argument, given in [["tidegauge_tags", everywhere], ["metric_tags", own]] if given %}
        {% set parsed = fromjson(given) if given is string else given %}
        {% if parsed is not mapping %}
            {% do tidegauge._refuse(t, argument, "a mapping such as {env: prod}", given) %}
        {% endif %}
        {% for name, value in parsed.items() %}
            {% do tags.update(
                {name | string: value | lower if value is boolean else value | string}
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return(tojson(tags, sort_keys=true)) %}
{% endmacro %}
