{# The planner guesses that our small steps are huge, and would spend many seconds compiling
   them to machine code; hence `jit = off`. #}
{% macro postgres__dialect() %}
    {% set naive = "(timestamp '1970-01-01' + {0} * interval '1 second')" %}
    {% do return(
        dict(
            tidegauge._standard_dialect(),
            text="text",
            timestamp="timestamp",
            epoch="date_part('epoch', {0})",
            timestamp_at=naive,
            date_at="(date '1970-01-01' + cast({0} as integer))",
            to_local="date_part('epoch', timezone({1}, to_timestamp({0})))",
            to_utc="date_part('epoch', timezone({1}, " ~ naive ~ "))",
            quotient="div({0}, {1})",
            matches="({0} ~ {1})",
            first_match="substring({0} from {1})",
            bytewise="case when pg_typeof({0}) in ('text', 'varchar')"
            ~ ' then cast({0} as text) end collate "C", {0}',
            decimal_nan=true,
            before_query="set local jit = off;",
            after_write="commit",
            once="materialized",
            word={
                "size": 32,
                "number": "({0} >> 5)",
                "bit": "(cast(1 as bigint) << cast({0} & 31 as integer))",
                "full": "4294967295",
            },
            index="create index on {0} ({1})",
        )
    ) %}
{% endmacro %}


{# The driver names a type by its id. Any other type is handled as text. #}
{% macro postgres__inspect(source, rows_sql) %}
    {% set types = {
        16: "boolean",
        20: "bigint",
        21: "smallint",
        23: "integer",
        700: "real",
        701: "double precision",
        1082: "date",
        1083: "time",
        1114: "timestamp",
        1184: "timestamptz",
        1700: "numeric",
        2950: "uuid",
    } %}
    {% set query %}
        select stored.*, tested.*
        from ({{ rows_sql or "select 1, 2, 3 where false" }}) stored
        left join (select * from {{ source }} where false) tested on true
    {% endset %}
    {% set cursor = adapter.add_query(query, false)[1] %}
    {% set found = {"columns": [], "rows": []} %}
    {% for column in cursor.description[3:] %}
        {% do found.columns.append([column[0], types.get(column[1], "text")]) %}
    {% endfor %}
    {% for row in cursor.fetchall() %} {% do found.rows.append(row[:3]) %} {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Writers queue on one advisory lock, which ends with the transaction, and so also
   when a writer is killed. Rights are asked about first: Jinja cannot catch an error.

   dbt-postgres sends no BEGIN, and its driver sends none after dbt's own COMMIT, so the
   transaction is begun here. Under a stricter isolation level it would not see what the
   writer before it committed. #}
{% macro postgres__lock_store(schema) %}
    {% set name = tidegauge._text(schema) %}
    {% set query %}
        commit
        ;
        begin isolation level read committed
        ;
        select pg_advisory_xact_lock(hashtext('tidegauge'), hashtext({{ name }}))
        ;
        select
            c.relname,
            n.oid is not null,
            current_setting('transaction_read_only') = 'on',
            case
                when n.oid is null
                then has_database_privilege(current_database(), 'create')
                when not has_schema_privilege(n.oid, 'usage')
                then false
                when c.oid is null
                then has_schema_privilege(n.oid, 'create')
                else
                    c.relkind = 'v'
                    or has_table_privilege(c.oid, 'insert')
                    and has_table_privilege(c.oid, 'select')
            end,
            coalesce(has_schema_privilege(n.oid, 'create'), true)
        from (select 1) one
        left join pg_namespace n on n.nspname = {{ name }}
        left join
            pg_class c
            on c.relnamespace = n.oid
            and c.relname in ({{ tidegauge._texts(tidegauge._store_names()) }})
    {% endset %}
    {% set rows = adapter.execute(query, auto_begin=true, fetch=true)[1].rows %}
    {% set present = rows | map(attribute=0) | select | list %}
    {% set incomplete = present | length < tidegauge._store_names() | length %}
    {% set denied = rows | rejectattr("3") | list or incomplete and not rows[0][4] %}
    {% set obstacle = (
        "the connection is read-only"
        if rows[0][2]
        else "this role may not write to schema " ~ schema if denied
    ) %}
    {% do return({"present": present, "has_schema": rows[0][1], "obstacle": obstacle}) %}
{% endmacro %}
