{# Begin the store's write transaction, wait for other writers, and say which of its
   relations are `present`, whether it `has_schema`, and any `obstacle` to writing. #}
{% macro _lock_store(schema) %}
    {% do return(adapter.dispatch("lock_store", "tidegauge")(schema)) %}
{% endmacro %}


{% macro default__lock_store(schema) %}
    {% set present = [] %}
    {% for name in tidegauge._store_names() if adapter.get_relation(
        target.get("database"), schema, name
    ) %}
        {% do present.append(name) %}
    {% endfor %}
    {% if tidegauge._dialect().transactions %}
        {% do adapter.execute("select 1", auto_begin=true) %}
    {% endif %}
    {% do return({"present": present, "has_schema": present != [], "obstacle": none}) %}
{% endmacro %}
