{# The store's format. A new table or kind of note does not raise it, so that a job on an earlier release can go on
   sharing the store. #}
{% macro _format_version() %} {% do return(1) %} {% endmacro %}


{# What makes the store, in order; docs/store.md describes each table. A column is text unless it says otherwise, and
   times are UTC. A migration that has been released is never changed: add another, and its relations to
   engines/catalog.sql. #}
{% macro _migrations() %}
    {% set keyed = "recorded_at:timestamp history_key source_schema node_id " %}
    {% set measured = keyed ~ "measured_at:timestamp invocation_id tags " %}
    {% do return([
        {
            "tables": {
                "format": "format_version:integer", "notes": keyed ~ "note_id kind body",
                "outcomes": measured ~ "kind test_id test_name status failures:bigint findings notices memo",
                "measurements": measured ~ "kind series metric entity instance value:float level expected:float"
                    ~ " warn_low:float warn_high:float fail_low:float fail_high:float",
                "run_measures": measured
                    ~ "run_id rows_processed:bigint rows_rejected:bigint null_rate_max:float level",
                "states": keyed ~ "layout partition_value state",
                "runs": "recorded_at:timestamp source_schema invocation_id tags run_id pipeline_name"
                    ~ " start_time:timestamp duration_seconds:float status rows_processed:bigint"
                    ~ " rows_rejected:bigint null_rate_max:float rows_affected:bigint full_refresh:boolean message"
            },
            "indexes": {
                "notes": ["history_key"], "outcomes": ["history_key, measured_at"],
                "measurements": ["history_key, measured_at"], "run_measures": ["history_key"],
                "states": ["history_key"], "runs": ["pipeline_name, start_time", "run_id"]
            },
            "views": ["run_features", "metric_history"]
        },
        {"tables": {"clocks": "recorded_at:timestamp invocation_id measured_at:timestamp"}, "indexes": {}, "views": []},
        {
            "tables": {"buckets": keyed ~ "layout bucket:bigint part:integer series state expires_at:timestamp"},
            "indexes": {"buckets": ["history_key"]}, "views": []
        },
        {
            "tables": {
                "results": "recorded_at:timestamp measured_at:timestamp invocation_id source_schema result_id node_id status message"
            },
            "indexes": {}, "views": []
        },
        {
            "tables": {
                "observations": keyed ~ "measured_at:timestamp invocation_id test_id bucket:bigint part:integer body"
                    ~ " expires_at:timestamp",
                "judgements": keyed ~ "measured_at:timestamp test_id test_name series bucket_start:timestamp"
                    ~ " observed:float expected:float warn_low:float warn_high:float level reason"
            },
            "indexes": {"observations": ["history_key, bucket"], "judgements": ["history_key"]}, "views": ["verdicts"]
        }
    ]) %}
{% endmacro %}


{# Each table's columns, as [name, type]. #}
{% macro _store_columns(dialect) %}
    {% set memory = tidegauge._memory() %}
    {% if "store_columns" not in memory %}
        {% set tables = {} %}
        {% for migration in tidegauge._migrations() %}
            {% for table, columns in migration.tables.items() %}
                {% for column in columns.split() %}
                    {% set name, _, type = column.partition(":") %}
                    {% do tables.setdefault(table, []).append([name, dialect.get(type or "text", type)]) %}
                {% endfor %}
            {% endfor %}
        {% endfor %}
        {% do memory.update(store_columns=tables) %}
    {% endif %}
    {% do return(memory.store_columns) %}
{% endmacro %}


{% macro _store_relation(schema, name) %}
    {% do return(tidegauge._relation(tidegauge._settings().database, schema, "tidegauge_" ~ name)) %}
{% endmacro %}


{# Make what the migrations name and is not `present`. A migration counts as applied when its relations are there, so
   one that was cut short is finished by the next writer, and two jobs that meet on an engine without locks do no
   harm. #}
{% macro _migrate(dialect, schema, present, has_schema) %}
    {% if not has_schema %}
        {% set place = tidegauge._relation(tidegauge._settings().database, schema) %}
        {% do tidegauge._execute(
            "create schema if not exists " ~ (place if dialect.schema_in_database else place.include(database=false))
        ) %}
    {% endif %}
    {% set relations = {} %}
    {% for migration in tidegauge._migrations() %}
        {% for table in migration.tables %}
            {% do relations.update({table: tidegauge._store_relation(schema, table) | string}) %}
            {% if table not in present %}
                {% set columns = tidegauge._store_columns(dialect)[table] | map("join", " ") | join(", ") %}
                {% set keys = migration.indexes.get(table, []) %}
                {% set suffix = dialect.cluster.format(keys[0]) if keys and dialect.cluster else dialect.table_suffix %}
                {% do tidegauge._execute(
                    "create table if not exists " ~ relations[table] ~ " (" ~ columns ~ ") " ~ suffix
                ) %}
                {% for key in keys if dialect.index %}
                    {% do tidegauge._execute(dialect.index.format(relations[table], key)) %}
                {% endfor %}
            {% endif %}
        {% endfor %}
        {% for view in migration.views if view not in present %}
            {% do tidegauge._execute(
                "create or replace view " ~ tidegauge._store_relation(schema, view) ~ " as "
                    ~ tidegauge._view_sql(dialect, view, relations)
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Why a store of this version cannot be used, if it cannot. #}
{% macro _format_problem(schema, version) %}
    {% set known = tidegauge._format_version() %}
    {% do return(
        "the store in schema " ~ schema ~ " has format " ~ version ~ ", and this release reads up to " ~ known
                    ~ "; upgrade tidegauge"
                if version | int > known
            else none
    ) %}
{% endmacro %}
