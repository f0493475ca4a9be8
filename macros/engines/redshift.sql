{# Dispatch would find PostgreSQL's macros, and Redshift has little of what they use, so each is given here. It cannot
   generate rows beside a table, has no list of values and no covariance, casts no boolean to text, and ignores trailing
   spaces in `=`. A backslash is an escape in a string; it is written in octal, since before a quote it would mislead
   dbt-redshift about where a statement ends. #}
{% macro redshift__dialect() %}
    {% set naive = "(timestamp '1970-01-01' + cast({0} as bigint) * interval '1 second')" %}
    {% set epoch = "(cast(datediff('microsecond', timestamp '1970-01-01', {0}) as double precision) / 1000000)" %}
    {% set variance = "var_pop(cast({0} as double precision))" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text="varchar(65535)", knows_rights=true, timestamp="timestamp",
        as_text={
            "boolean": "case when {0} then 'true' when not {0} then 'false' end", "super": "json_serialize({0})",
            "geometry": "st_asewkt({0})", "geography": "st_asewkt({0})", "varbyte": "to_hex({0})"
        },
        escapes=[["'", "''"], ["\\", "\\134"]], values=none, epoch=epoch.format("cast({0} as timestamp)"),
        epoch_of_instant=epoch.format("({0} at time zone 'UTC')"), epoch_of_any="extract(epoch from {0})",
        timestamp_at=naive, date_at="(date '1970-01-01' + cast({0} as integer))",
        to_local=epoch.format("convert_timezone('UTC', {1}, " ~ naive ~ ")"),
        to_utc=epoch.format("convert_timezone({1}, 'UTC', " ~ naive ~ ")"),
        month_start="cast(dateadd('month', cast(12 * ({0} - 1970) + {1} - 1 as integer), timestamp '1970-01-01') as date)",
        exact_sum="sum(cast({0} as double precision))", matches="({0} ~ {1})",
        first_match="nullif(regexp_substr({0}, {1}), '')", variance=variance,
        covariance="(" ~ variance.format("cast({0} as double precision) + {1}") ~ " - " ~ variance ~ " - "
            ~ variance.format("{1}") ~ ") / 2",
        hash="mod(farmfingerprint64(cast({0} as varchar(65535))), 16777216)", exact_equality="({0} || '.')",
        approx_count_distinct="approximate count(distinct {0})",
        approx_quantile="approximate percentile_disc({1}) within group (order by {0})", longest_statement=200000,
        longest_query=15000000, longest_text=65535, transactions=false, after_write="COMMIT"
    )) %}
{% endmacro %}


{# The driver names a type by its id, and the adapter as the catalog does; both become the names that `schema_changes`
   has on record, which have no sizes. Values of a type that has no family here, and no text of its own, are cast to
   text. #}
{% macro redshift__inspect(source, rows_sql) %}
    {% set found = tidegauge._inspect_by_cursor(source, rows_sql) or tidegauge._inspect_by_adapter(source, rows_sql) %}
    {% set declared = tidegauge._renamed_types(found.get("columns", []), {
        "character varying": "varchar", "character": "char", "decimal": "numeric", "time without time zone": "time",
        "timestamp without time zone": "timestamp", "timestamp with time zone": "timestamptz",
        "time with time zone": "type 1266", "geometry": "type 3000", "geography": "type 3001",
        "binary varying": "type 6551", "varbyte": "type 6551", "hllsketch": "type 2935"
    }, []) %}
    {% for column in found.get("description", []) %}
        {% do declared.append([column[0], tidegauge._postgres_type(column[1] | int, "")]) %}
    {% endfor %}
    {% set opaque = {
        "super": "super", "type 3000": "geometry", "type 3999": "geometry", "type 3001": "geography",
        "type 6551": "varbyte", "type 2935": "hllsketch"
    } %}
    {% set columns = [] %}
    {% for name, type in declared %}
        {% set family = tidegauge._type_family(type) %}
        {% set plain = "decimal(38, 10)" if family == "decimal" else "varchar(65535)" if family in ["text", "other"]
            else type %}
        {% do columns.append([name, opaque.get(type, plain)]) %}
    {% endfor %}
    {% do return({"columns": columns, "declared": declared, "rows": found.rows}) %}
{% endmacro %}


{# No lock is taken, and no transaction is left open: one that read a table and wrote it could be aborted by another
   hook. The adapter's own look-ups begin one, which dbt would roll back. The catalog shows the rights in the
   connection's own database alone. #}
{% macro redshift__lock_store(schema) %}
    {% set found = tidegauge.default__lock_store(schema) %}
    {% do tidegauge._execute("COMMIT") %}
    {% set rights = tidegauge._redshift_rights(schema) %}
    {% if not rights %} {% do return(found) %} {% endif %}
    {% do return(dict(
        found, columns=tidegauge._columns_by_relation(rights),
        denied=rights | selectattr("0") | rejectattr("3") | map("first") | list, may_create=rights[0][4],
        obstacle=none if rights[0][5] else "this role may not write to schema " ~ schema
    )) %}
{% endmacro %}


{% macro redshift__unreadable_store_tables(schema) %}
    {% do return(tidegauge._redshift_rights(schema) | selectattr("0") | rejectattr("2") | map("first") | list) %}
{% endmacro %}


{# Each column of the store's tables, and whether this role may read the table, write it, create beside it and use its
   schema. The adapter's own look-up of columns is far slower. There is one row even without tables, and none without
   the schema. #}
{% macro _redshift_rights(schema) %}
    {% set query %}
        select
            c.relname as unreadable_store_table,
            a.attname,
            has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select') as may_read,
            has_table_privilege(c.oid, 'select') and has_table_privilege(c.oid, 'insert') as may_write,
            has_schema_privilege(n.oid, 'create') as may_create,
            has_schema_privilege(n.oid, 'usage') as may_use
        from pg_namespace n
        left join pg_class c on c.relnamespace = n.oid and c.relkind = 'r'
            and c.relname in ({{ tidegauge._texts(tidegauge._store_names()) }})
        left join pg_attribute a on a.attrelid = c.oid and a.attnum > 0
        where n.nspname = {{ tidegauge._text(schema | lower) }}
            and current_database() = {{ tidegauge._text(tidegauge._store_database() | lower) }}
    {% endset %}
    {% do return(tidegauge._query(query).rows) %}
{% endmacro %}
