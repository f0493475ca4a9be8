{# The planner guesses that our small steps are huge, and would spend many seconds compiling
   them to machine code; hence `jit = off`. What a backslash means in a plain string depends on
   a setting, and in an E string it does not. #}
{% macro postgres__dialect() %}
    {% set naive = "(timestamp '1970-01-01' + {0} * interval '1 second')" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text="text", timestamp="timestamp", casts_anything=true,
        escapes=[["'", "''"], ["\\", "\\\\"]], escape_prefix="E", epoch="date_part('epoch', {0})", timestamp_at=naive,
        date_at="(date '1970-01-01' + cast({0} as integer))",
        to_local="date_part('epoch', timezone({1}, to_timestamp({0})))",
        to_utc="date_part('epoch', timezone({1}, " ~ naive ~ "))", series="generate_series({0}, {1})",
        quotient="div({0}, {1})", matches="({0} ~ {1})", first_match="substring({0} from {1})",
        bytewise="case when pg_typeof({0}) in ('text', 'varchar')" ~ ' then cast({0} as text) end collate "C", {0}',
        decimal_nan=true, before_query="set local jit = off;", after_write="commit", longest_query=50000000,
        word={
            "size": 32, "number": "({0} >> 5)", "bit": "(cast(1 as bigint) << cast({0} & 31 as integer))",
            "full": "4294967295"
        },
        index="create index on {0} ({1})", hash="(hashtext(cast({0} as text)) >> 8)", knows_rights=true
    )) %}
{% endmacro %}


{# The driver names a type by its id. Any other type is handled as text. #}
{% macro _postgres_types() %}
    {% do return({
        16: "boolean", 20: "bigint", 21: "smallint", 23: "integer", 700: "real", 701: "double precision", 1082: "date",
        1083: "time", 1114: "timestamp", 1184: "timestamptz", 1700: "numeric", 2950: "uuid"
    }) %}
{% endmacro %}


{% macro postgres__inspect(source, rows_sql) %}
    {% set found, types = tidegauge._inspect_by_cursor(source, rows_sql), tidegauge._postgres_types() %}
    {% set columns = [] %}
    {% for column in found.description %}
        {% do columns.append([column[0], types.get(column[1], "text")]) %}
    {% endfor %}
    {% do return({
        "columns": columns, "declared": tidegauge._postgres_declared(found.description), "rows": found.rows
    }) %}
{% endmacro %}


{# The id of a type that a user made changes whenever it is made again, so those are not told apart. #}
{% macro _postgres_declared(description) %}
    {% set names, columns = tidegauge._postgres_types(), [] %}
    {% do names.update({
        17: "bytea", 25: "text", 114: "json", 1007: "integer[]", 1009: "text[]", 1016: "bigint[]", 1042: "char",
        1043: "varchar", 1186: "interval", 3802: "jsonb", 4000: "super"
    }) %}
    {% for column in description %}
        {% set id = column[1] | int %}
        {% set sizes = [column[3]] if id in [1042, 1043] else [column[4], column[5]] if id == 1700 else [none] %}
        {% set size = "(" ~ sizes | join(",") ~ ")" if sizes[0] and sizes[0] > 0 and (id != 1700 or sizes[0] <= 1000)
            else "" %}
        {% do columns.append([column[0], names.get(id, "type " ~ id if id < 16384 else "user-defined") ~ size]) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# Writers queue on one advisory lock, which ends with the transaction, and so also when a
   writer is killed. Jinja cannot catch an error, so the wait is made in a block that can: for
   a minute at most, or the session's own shorter timeout. Rights are asked about first, too.

   dbt-postgres sends no BEGIN, and its driver sends none after dbt's own COMMIT, so the
   transaction is begun here. Under a stricter isolation level it would not see what the
   writer before it committed. #}
{% macro postgres__lock_store(schema) %}
    {% set database = tidegauge._store_database() %}
    {% set relations = tidegauge._postgres_store(schema) %}
    {% set quote = "$q" ~ local_md5(schema) ~ "$" %}
    {% set opening = [
        "commit", "begin isolation level read committed",
        "select set_config('lock_timeout', cast(least(min(nullif(cast(setting as integer), 0)), 60000) as text), true)"
            ~ " from pg_settings where name in ('statement_timeout', 'lock_timeout')",
        "set local statement_timeout = 0",
        "do " ~ quote ~ " declare t regclass; begin" ~ " perform pg_advisory_xact_lock(hashtext('tidegauge'), hashtext("
            ~ tidegauge._text(schema) ~ "));" ~ " for t in select c.oid " ~ relations
            ~ " where c.relkind = 'r' and has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'insert')"
            ~ " loop execute format('lock table %s in row exclusive mode', t); end loop;"
            ~ " perform set_config('tidegauge.locked', 'yes', true);"
            ~ " exception when lock_not_available or deadlock_detected then null; end " ~ quote
    ] %}
    {% set query %}
        select
            c.relname,
            a.attname,
            c.relkind = 'v' or has_table_privilege(c.oid, 'insert')
                and has_table_privilege(c.oid, 'select') as may_write,
            n.oid is not null as has_schema,
            coalesce(has_schema_privilege(n.oid, 'create'), has_database_privilege(current_database(), 'create'))
                as may_create,
            case
                when lower(current_database()) <> lower({{ tidegauge._text(database | trim('"')) }}) then 1
                when current_setting('transaction_read_only') = 'on' then 2
                when not has_schema_privilege(n.oid, 'usage') then 3
                when current_setting('tidegauge.locked', true) = 'yes' then 0
                else 4
            end as obstacle
        {{ relations }}
        left join pg_attribute a on a.attrelid = c.oid and a.attnum > 0
    {% endset %}
    {% set rows = tidegauge._query((opening + [query]) | join(";\n"), begin=true).rows %}
    {% set columns = tidegauge._columns_by_relation(rows) %}
    {% do return({
        "present": columns | list, "columns": columns, "denied": rows | rejectattr("2") | map("first") | select | list,
        "has_schema": rows[0][3], "may_create": rows[0][4],
        "obstacle": [
            none,
            "tidegauge_database is " ~ database
                ~ ", and PostgreSQL can write only to the database that it is connected to",
            "the connection is read-only", "this role may not write to schema " ~ schema,
            "another job held the lock on the store in schema " ~ schema ~ " for too long"
        ][rows[0][5] | int]
    }) %}
{% endmacro %}


{% macro postgres__unreadable_store_tables(schema) %}
    {% set query %}
        select c.relname as unreadable_store_table
        {{ tidegauge._postgres_store(schema) }}
        where c.oid is not null and not (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select'))
    {% endset %}
    {% do return(tidegauge._query(query).rows | map("first") | list) %}
{% endmacro %}


{# A `from` for the store's schema `n` and its relations `c`, with one row even if there is
   neither. The server folds the schema's name if the project does not quote it. #}
{% macro _postgres_store(schema) %}
    {% set spelt = tidegauge._relation(none, schema) | string %}
    from (select 1) one
    left join
        pg_namespace n
        on n.nspname
        = cast({{ tidegauge._text(schema if spelt.endswith('"') else schema | lower) }} as name)
    left join
        pg_class c
        on c.relnamespace = n.oid
        and c.relname in ({{ tidegauge._texts(tidegauge._store_names()) }})
{% endmacro %}
