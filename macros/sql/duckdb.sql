{% macro duckdb__dialect() %}
    {% do return(
        dict(
            tidegauge._standard_dialect(),
            text="varchar",
            float="double",
            tiny="tinyint",
            wide="hugeint",
            timestamp="timestamp",
            epoch="(epoch_us({0}) / 1e6)",
            timestamp_at="make_timestamp(cast({0} as bigint) * 1000000)",
            date_at="(date '1970-01-01' + cast({0} as integer))",
            to_local="epoch(timezone({1}, to_timestamp({0})))",
            to_utc="epoch(timezone({1}, make_timestamp(cast({0} as bigint) * 1000000)))",
            timestamp_text="strftime({0}, '%Y-%m-%d %H:%M:%S')",
            thousands="format('{{:,.0f}}', cast({0} as double))",
            series="unnest(generate_series({0}, {1}))",
            quotient="({0} // {1})",
            finite="isfinite({0})",
            matches="regexp_matches({0}, {1})",
            first_match="nullif(regexp_extract({0}, {1}), '')",
            nth_number="try_cast(string_split({0}, ',')[{1}] as double)",
            raise="error({0})",
            approx_quantile="approx_quantile({0}, {1})",
            correlation="nullif(corr({0}, {1}), 'NaN')",
            once="materialized",
            word={
                "size": 64,
                "number": "({0} >> 6)",
                "bit": "(cast(1 as ubigint) << cast({0} & 63 as ubigint))",
                "full": "cast(18446744073709551615 as ubigint)",
            },
            probe_sparse=true,
            bare_cursor=true,
        )
    ) %}
{% endmacro %}


{% macro duckdb__inspect(source, rows_sql) %}
    {% set query %}
        select 'column', column_name, column_type
        from (describe select * from {{ source }})
        {% if rows_sql %}
            union all
            select *
            from ({{ rows_sql }}) stored
        {% endif %}
    {% endset %}
    {% set found = {"columns": [], "rows": []} %}
    {% for row in tidegauge._fetch(query) %}
        {% if row[0] == "column" %} {% do found.columns.append(row[1:]) %}
        {% else %} {% do found.rows.append(row) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{% macro duckdb__lock_store(schema) %}
    {% set query %}
        select d.readonly, t.table_name
        from duckdb_databases() d
        left join
            (
                select database_name, schema_name, table_name
                from duckdb_tables()
                union all
                select database_name, schema_name, view_name
                from duckdb_views()
                where not internal
            ) t
            on t.database_name = d.database_name
            and lower(t.schema_name) = lower({{ tidegauge._text(schema) }})
            and t.table_name like 'tidegauge%'
        where lower(d.database_name) = lower({{ tidegauge._text(target.get("database")) }})
    {% endset %}
    {% set rows = adapter.execute(query, auto_begin=true, fetch=true)[1].rows %}
    {% do return(
        {
            "present": rows | map(attribute=1) | select | list,
            "has_schema": false,
            "obstacle": "the database is open read-only" if rows[0][0],
        }
    ) %}
{% endmacro %}
