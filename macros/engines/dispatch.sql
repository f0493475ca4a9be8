{# How this engine spells types and functions: a table of templates, built once an invocation. docs/new-adapter.md says
   what each entry must do. None where the adapter has no dialect of its own, or one with an unknown entry: a parent's,
   or the default, might run and give wrong verdicts. #}
{% macro _dialect() %}
    {% set memory = tidegauge._memory() %}
    {% if "dialect" not in memory %}
        {% set found = adapter.dispatch("dialect", "tidegauge") %}
        {% set given = found() if tidegauge._is_adapters_own(found, "dialect") else {} %}
        {% set known = tidegauge._standard_dialect() | list + tidegauge._other_dialect_entries() %}
        {% do memory.update(unknown_entries=given | reject("in", known) | list) %}
        {% do memory.update(dialect=tidegauge._completed(given) if given and not memory.unknown_entries else none) %}
    {% endif %}
    {% do return(memory.dialect) %}
{% endmacro %}


{# Why there is none. #}
{% macro _unsupported(adapter_name) %}
    {% set unknown = tidegauge._memory().unknown_entries %}
    {% do return(
        "there is no dialect for the " ~ adapter_name ~ " adapter" ~ (
            " that can be used: yours has " ~ unknown | join(" and ") ~ ", which docs/new-adapter.md does not list"
                if unknown
                else "; docs/adapters.md lists the engines, and docs/new-adapter.md how to add one"
        )
    ) %}
{% endmacro %}


{# The `columns` of `source` as [name, type], and the `rows` of `rows_sql` (three text columns, or none). Most engines
   answer both in one statement, which keeps a test at three: this, its scan, and dbt's own. Where those types are only
   the ones that values are handled as, the columns come `declared` too. #}
{% macro _inspect(source, rows_sql) %}
    {% do return(adapter.dispatch("inspect", "tidegauge")(source, rows_sql)) %}
{% endmacro %}


{# Begin the store's write transaction, and wait for other writers. Says which of the store's relations are `present`,
   whether it `has_schema`, and any `obstacle` to writing. It may add each table's `columns`, the tables `denied` to
   this role, and whether it `may_create`. #}
{% macro _lock_store(schema) %}
    {% do return(adapter.dispatch("lock_store", "tidegauge")(schema)) %}
{% endmacro %}


{# The store's tables that are there, and that this role may not read. #}
{% macro _unreadable(schema) %}
    {% do return(adapter.dispatch("unreadable_store_tables", "tidegauge")(schema)) %}
{% endmacro %}


{# The step `next_values`: each row of `source` with the next `value` among its keys. #}
{% macro _next_values(source, keys, value, carried) %}
    {% do return(adapter.dispatch("next_values", "tidegauge")(source, keys, value, carried)) %}
{% endmacro %}


{# Delete the rows that meet `condition`. #}
{% macro _delete(relation, condition) %}
    {% do adapter.dispatch("delete", "tidegauge")(relation, condition) %}
{% endmacro %}


{# A query's rows, as lists. #}
{% macro _fetch(query) %}
    {% set dialect = tidegauge._dialect() %}
    {% set header = "" if dialect.sessions else tidegauge._sql_header() %}
    {% set rows = tidegauge._query(header ~ dialect.before_query ~ query).rows %}
    {% if dialect.after_query %} {% do tidegauge._execute(dialect.after_query) %} {% endif %}
    {% do return(rows) %}
{% endmacro %}
