{% macro _execute(statement) %} {% do adapter.execute(statement) %} {% endmacro %}


{# The same, but any error becomes our own `problem`. #}
{% macro _execute_or_stop(statement, who, problem) %}
    {% do try_or_compiler_error(who ~ ": " ~ problem ~ ".", tidegauge._execute, statement) %}
{% endmacro %}


{# A query's `rows` as lists, and its column `names`. `begin` opens dbt's transaction. #}
{% macro _query(query, begin=false) %}
    {% set table = adapter.execute(query, auto_begin=begin, fetch=true)[1] %}
    {% do return({"names": table.column_names | list, "rows": table.rows | map("list") | list}) %}
{% endmacro %}


{# The same with the driver's `description` of the columns. None on dbt 2, which gives a macro no cursor. #}
{% macro _query_by_cursor(query) %}
    {% if not tidegauge._is_dbt_2() %}
        {% set cursor = adapter.add_query(query, false)[1] %}
        {% do return({"description": cursor.description, "rows": cursor.fetchall() | map("list") | list}) %}
    {% endif %}
    {% do return(none) %}
{% endmacro %}


{% macro _has_schema(database, schema) %}
    {% do return(adapter.check_schema_exists(database, schema)) %}
{% endmacro %}


{% macro _commit() %} {% do adapter.commit() %} {% endmacro %}


{# A table, or without `name` its schema, quoted as the project quotes. #}
{% macro _relation(database, schema, name=none) %}
    {% set quoting = tidegauge._private(adapter, "config.quoting") %}
    {% set relation = api.Relation.create(database=database, schema=schema, identifier=name or "x") if not quoting
        else api.Relation.create(
            database=database, schema=schema, identifier=name or "x", quote_policy=quoting
        ) %}
    {% do return(relation if name else relation.without_identifier()) %}
{% endmacro %}


{# Which of the `names` a schema holds. dbt answers from its cache. #}
{% macro _existing(database, schema, names) %}
    {% set present = [] %}
    {% for name in names if adapter.get_relation(database, schema, name) %}
        {% do present.append(name) %}
    {% endfor %}
    {% do return(present) %}
{% endmacro %}


{% macro _column_names(relation) %}
    {% do return(adapter.get_columns_in_relation(relation) | map(attribute="name") | map("lower") | list) %}
{% endmacro %}


{# A query's columns as [name, type], as the adapter reads them. #}
{% macro _described(query) %}
    {% set columns = [] %}
    {% for column in adapter.get_column_schema_from_query(query) %}
        {% do columns.append([column.name, column.data_type]) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# The same for a table or a view, from the catalog; empty if it is not found. BigQuery's adapter lists a struct's
   fields in its place. #}
{% macro _catalog_columns(database, schema, name) %}
    {% set relation, columns = adapter.get_relation(database, schema, name), [] %}
    {% for column in (adapter.get_columns_in_relation(relation) if relation else []) %}
        {% for field in (column.flatten() if column.fields else [column]) %}
            {% do columns.append([field.name, field.data_type]) %}
        {% endfor %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}
