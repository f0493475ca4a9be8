{# `tidegauge_results` holds what neither the runs nor the outcomes do: a row whenever any other result is flagged,
   whenever anything is skipped, and when such a result next passes. #}
{% macro _result_records(others, shared) %}
    {% set rows = [] %}
    {% for other in others %}
        {% do rows.append(dict(
            shared, source_schema=tidegauge._target_schema(), result_id=other.id, node_id=other.get("node_id"),
            status=other.status, message=other.message if other.status != "pass" else none
        )) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# Those of the `passes`, which are such rows, whose result did not pass when it was last recorded. #}
{% macro _recoveries(schema, passes) %}
    {% set query %}
        select result_id
        from {{ tidegauge._store_relation(schema, "results") }}
        where source_schema = {{ tidegauge._text(passes[0].source_schema) }}
        group by result_id
        having max(recorded_at) = max(case when status <> 'pass' then recorded_at end)
    {% endset %}
    {% set open = dict.fromkeys(tidegauge._fetch(query) | map("first") | list) %}
    {% do return(passes | selectattr("result_id", "in", open) | list) %}
{% endmacro %}


{# Whether the store that is written has that table yet. #}
{% macro _has_results() %}
    {% set settings = tidegauge._settings() %}
    {% do return(tidegauge._existing(settings.database, settings.schema, ["tidegauge_results"])) %}
{% endmacro %}
