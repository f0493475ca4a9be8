{# The store's format. docs/store.md describes each table; a change here needs a new
   version and a migration. Times are UTC. #}
{% macro _format_version() %} {% do return(1) %} {% endmacro %}


{% macro _store_tables() %}
    {% set keyed = "recorded_at:timestamp history_key source_schema node_id " %}
    {% set measured = keyed ~ "measured_at:timestamp invocation_id tags " %}
    {% do return(
        {
            "format": "format_version:integer",
            "notes": keyed ~ "note_id kind body",
            "outcomes": measured
            ~ "kind test_id test_name status failures:bigint findings notices memo",
            "measurements": measured
            ~ "kind series metric entity instance value:float level expected:float"
            ~ " warn_low:float warn_high:float fail_low:float fail_high:float",
            "run_measures": measured
            ~ "run_id rows_processed:bigint rows_rejected:bigint null_rate_max:float level",
            "states": keyed ~ "layout partition_value state",
            "runs": "recorded_at:timestamp source_schema invocation_id tags run_id pipeline_name"
            ~ " start_time:timestamp duration_seconds:float status rows_processed:bigint"
            ~ " rows_rejected:bigint null_rate_max:float rows_affected:bigint"
            ~ " full_refresh:boolean message",
        }
    ) %}
{% endmacro %}


{# A table's columns, as [name, type]. #}
{% macro _store_columns(table) %}
    {% set sql = tidegauge._dialect() %}
    {% set columns = [] %}
    {% for column in tidegauge._store_tables()[table].split() %}
        {% set name, _, type = column.partition(":") %}
        {% do columns.append([name, sql.get(type or "text", type)]) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{% macro _store_names() %}
    {% set names = [] %}
    {% for name in tidegauge._store_tables() | list + ["run_features", "metric_history"] %}
        {% do names.append("tidegauge_" ~ name) %}
    {% endfor %}
    {% do return(names) %}
{% endmacro %}


{% macro _store_relation(schema, name) %}
    {% do return(
        api.Relation.create(
            database=target.get("database"),
            schema=schema,
            identifier="tidegauge_" ~ name,
            quote_policy=adapter.config.quoting,
        )
    ) %}
{% endmacro %}


{# Why a store of this version cannot be used, if it cannot. #}
{% macro _format_problem(schema, version) %}
    {% do return(
        "the store in schema {0} has format {1}, and this release reads up to {2}; upgrade tidegauge".format(
            schema, version, tidegauge._format_version()
        )
        if version | int > tidegauge._format_version()
        else none
    ) %}
{% endmacro %}
