{# Create whichever of the store's tables and views are not `present`. #}
{% macro _create_store(schema, store) %}
    {% set sql = tidegauge._dialect() %}
    {% set indexes = {
        "notes": ["history_key"],
        "outcomes": ["history_key, measured_at"],
        "measurements": ["history_key, measured_at"],
        "run_measures": ["history_key"],
        "states": ["history_key"],
        "runs": ["pipeline_name, start_time", "run_id"],
    } %}
    {% if not store.has_schema %}
        {% set place = tidegauge._store_relation(schema, "format").without_identifier() %}
        {% do adapter.execute("create schema if not exists " ~ place.include(database=false)) %}
    {% endif %}
    {% for table in tidegauge._store_tables() if "tidegauge_" ~ table not in store.present %}
        {% set relation = tidegauge._store_relation(schema, table) %}
        {% set columns = tidegauge._store_columns(table) | map("join", " ") | join(", ") %}
        {% do adapter.execute(
            "create table if not exists {0} ({1}) {2}".format(
                relation, columns, sql.table_suffix
            )
        ) %}
        {% for key in indexes.get(table, []) if sql.index %}
            {% do adapter.execute(sql.index.format(relation, key)) %}
        {% endfor %}
    {% endfor %}

    {% set tables = {} %}
    {% for table in tidegauge._store_tables() %}
        {% do tables.update({table: tidegauge._store_relation(schema, table)}) %}
    {% endfor %}
    {% for view, query in tidegauge._store_views(tables).items() if "tidegauge_" ~ view not in store.present %}
        {% do adapter.execute(
            "create or replace view "
            ~ tidegauge._store_relation(schema, view)
            ~ " as "
            ~ query
        ) %}
    {% endfor %}
{% endmacro %}
