{# The planner guesses that our small steps are huge, and would spend many seconds compiling them to machine code; hence
   `jit = off`. dbt 2 begins no transaction that would end that setting. What a backslash means in a plain string
   depends on a setting, and in an E string it does not. #}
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
        decimal_nan=true, before_query="set jit = off;" if tidegauge._is_dbt_2() else "set local jit = off;",
        after_query="reset jit" if tidegauge._is_dbt_2() else "", after_write="commit", longest_query=50000000,
        word={
            "size": 32, "number": "({0} >> 5)", "bit": "(cast(1 as bigint) << cast({0} & 31 as integer))",
            "full": "4294967295"
        },
        index="create index on {0} ({1})", hash="(hashtext(cast({0} as text)) >> 8)", knows_rights=true
    )) %}
{% endmacro %}


{# The name of the type with this `id`, and its `size` if it has one, such as (10,2). The id of a type that a user made
   changes whenever it is made again, so it goes by its `own_name`. #}
{% macro _postgres_type(id, size, own_name="") %}
    {% set name = {
        16: "boolean", 17: "bytea", 20: "bigint", 21: "smallint", 23: "integer", 25: "text", 114: "json", 700: "real",
        701: "double precision", 1007: "integer[]", 1009: "text[]", 1016: "bigint[]", 1042: "char", 1043: "varchar",
        1082: "date", 1083: "time", 1114: "timestamp", 1184: "timestamptz", 1186: "interval", 1700: "numeric",
        2950: "uuid", 3802: "jsonb", 4000: "super"
    }.get(id, "type " ~ id if id < 16384 else "user-defined " ~ own_name) %}
    {% do return(name ~ size if name in ["char", "varchar", "numeric"] else name) %}
{% endmacro %}


{# A table's or a view's types are in the catalog. A query has no entry there, so a first statement gets its columns'
   names, and their types have no sizes. A domain counts as its base type, and unusual types are handled as text. #}
{% macro postgres__inspect(source, rows_sql) %}
    {% set relation = tidegauge._relation_in(source) %}
    {% set listed %}
        select attname, attnum, atttypid, atttypmod
        from pg_attribute
        where attrelid = cast({{ tidegauge._text(relation) }} as regclass) and attnum > 0 and not attisdropped
    {% endset %}
    {% set query %}
        with recursive typed (name, place, id, size) as (
            {{ listed if relation else tidegauge._postgres_query_columns(source) }}
            union all
            select name, place, typbasetype, typtypmod from typed join pg_type on oid = id and typtype = 'd'
        )
        select 'column' as kind, cast(name as text) as id,
            concat(place, ' ', id, ' ', substring(format_type(id, size) from '[(].*[)]'), ' ', typname) as body
        from typed join pg_type on oid = id and typtype <> 'd'
        {% if rows_sql %} union all select * from ({{ rows_sql }}) stored {% endif %}
    {% endset %}
    {% set found, by_place, columns, declared = tidegauge._columns_and_rows(query), {}, [], [] %}
    {% for name, body in found.columns %}
        {% set place, id, size, own_name = body.split(" ", 3) %}
        {% do by_place.update({place | int: [name, tidegauge._postgres_type(id | int, size, own_name)]}) %}
    {% endfor %}
    {% for place in by_place | sort %}
        {% set name, type = by_place[place] %}
        {% set is_known = type in ["time", "uuid"] or tidegauge._type_family(type) not in ["text", "other"] %}
        {% do declared.append([name, type]) %}
        {% do columns.append([name, type.partition("(")[0] if is_known else "text"]) %}
    {% endfor %}
    {% do return({"columns": columns, "declared": declared, "rows": found.rows}) %}
{% endmacro %}


{# For a query, the rows that pg_attribute has for a table. #}
{% macro _postgres_query_columns(source) %}
    {% set nulls = "(select tested.* from (select 1) one left join (select * from " ~ source
        ~ " where false) tested on true) tidegauge_row" %}
    {% set columns = [] %}
    {% for row in tidegauge._fetch("select json_object_keys(to_json(tidegauge_row)) from " ~ nulls) %}
        {% do columns.append(
            "(" ~ tidegauge._text(row[0]) ~ ", " ~ loop.index ~ ", cast(pg_typeof(tidegauge_row."
                ~ tidegauge._identifier(row[0]) ~ ") as oid), -1)"
        ) %}
    {% endfor %}
    {% do return("select listed.* from " ~ nulls ~ ", lateral (values " ~ columns | join(",\n") ~ ") listed") %}
{% endmacro %}


{# Writers queue on one advisory lock, which ends with the transaction, and so also when a writer is killed. Jinja
   cannot catch an error, so the wait is made in a block that can: for a minute at most, or the session's own shorter
   timeout. Rights are asked about first, too.

   dbt-postgres sends no BEGIN, and its driver sends none after dbt's own COMMIT, so the transaction is begun here.
   Under a stricter isolation level it would not see what the writer before it committed. The block is a string, since
   dbt 2 cuts a dollar-quoted one at its semicolons. #}
{% macro postgres__lock_store(schema) %}
    {% set database = tidegauge._store_database() %}
    {% set relations = tidegauge._postgres_store(schema) %}
    {% set waiting %}
        declare t regclass;
        begin
            perform pg_advisory_xact_lock(hashtext('tidegauge'), hashtext({{ tidegauge._text(schema) }}));
            for t in
                select c.oid {{ relations }}
                where c.relkind = 'r' and has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'insert')
            loop
                execute format('lock table %s in row exclusive mode', t);
            end loop;
            perform set_config('tidegauge.locked', 'yes', true);
        exception when lock_not_available or deadlock_detected then null;
        end
    {% endset %}
    {% set opening = [
        "commit", "begin isolation level read committed",
        "select set_config('lock_timeout', cast(least(min(nullif(cast(setting as integer), 0)), 60000) as text), true)"
            ~ " from pg_settings where name in ('statement_timeout', 'lock_timeout')",
        "set local statement_timeout = 0", "do " ~ tidegauge._text(waiting)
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


{# A `from` for the store's schema `n` and its relations `c`, with one row even if there is neither. The server folds
   the schema's name if the project does not quote it. #}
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
