{# Store the payload's `records`, and answer how many runs were new. #}
{% macro _store_records() %}
    {% set records, schema = tidegauge._payload().records, tidegauge._write_schema() %}
    {% set runs = tidegauge._store_relation(schema, "runs") %}
    {% set before = tidegauge._count(runs) if records.get("runs") and load_relation(runs) else 0 %}
    {% set tags = tidegauge._tags() %}
    {% for run in records.get("runs", []) %} {% do run.update(tags=tags) %} {% endfor %}
    {% do tidegauge._write_or_stop(records) %}
    {% do tidegauge._reply(
        {"new_runs": tidegauge._count(runs) - before if records.get("runs") else 0}
    ) %}
{% endmacro %}
