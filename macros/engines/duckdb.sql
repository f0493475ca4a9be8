{% macro duckdb__dialect() %}
    {# Hundreds of `count(distinct)`s take minutes to plan, and its own estimate is a tenth off. So up to some 40,000
       values are counted by the bits that their hashes leave unset. #}
    {% set unset = "(1 - bit_count(bitstring_agg(case when {0} is not null then cast(hash({0}) & 16383 as integer) end, 0, 16383)) / 16384)" %}
    {# A text is hashed in words of eight bytes, whose last bytes can cancel out; in a shifted copy they cannot. #}
    {% set shifted = "case when typeof({0}) = 'VARCHAR' then '....' || {0} end" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text="varchar", float="double", tiny="tinyint", wide="hugeint",
        timestamp="timestamp", casts_anything=true, nul="chr(0)", epoch="(epoch_us({0}) / 1e6)",
        timestamp_at="make_timestamp(cast({0} as bigint) * 1000000)",
        date_at="(date '1970-01-01' + cast({0} as integer))", to_local="epoch(timezone({1}, to_timestamp({0})))",
        to_utc="epoch(timezone({1}, make_timestamp(cast({0} as bigint) * 1000000)))",
        timestamp_text="strftime({0}, '%Y-%m-%d %H:%M:%S')", thousands="printf('%,.0f', cast({0} as double))",
        series="unnest(generate_series({0}, {1}))", quotient="({0} // {1})", count_if="coalesce(count_if({0}), 0)",
        finite="isfinite({0})", matches="regexp_matches({0}, {1})", first_match="nullif(regexp_extract({0}, {1}), '')",
        nth_number="try_cast(string_split({0}, ',')[{1}] as double)", raise="error({0})",
        rough_count_distinct="case when " ~ unset ~ " > 0.1 then round(-16384 * ln(greatest(" ~ unset
            ~ ", 0.1))) else approx_count_distinct({0}) end",
        approx_quantile="approx_quantile({0}, {1})", correlation="nullif(corr({0}, {1}), 'NaN')",
        longest_query=50000000,
        word={
            "size": 64, "number": "({0} >> 6)", "bit": "(cast(1 as ubigint) << cast({0} & 63 as ubigint))",
            "full": "cast(18446744073709551615 as ubigint)"
        },
        probe_sparse=true, widest_select=100000, checksum="sum(hash(hash({0})))", square="({0} * {0})",
        hash="cast(hash({0}, " ~ shifted ~ ") >> 40 as integer)",
        checksum_of_distinct="bit_xor(hash(hash({0})))", is_sampled="random() < 0.01",
        exact_text={"union": "(union_tag({0}) || ' ' || cast({0} as varchar))"}, knows_rights=true,
        schema_in_database=true, transactions=not tidegauge._is_dbt_2()
    )) %}
{% endmacro %}


{% macro duckdb__inspect(source, rows_sql) %}
    {% set query %}
        select 'column' as kind, column_name, column_type
        from (describe select * from {{ source }})
        {% if rows_sql %}
            union all
            select *
            from ({{ rows_sql }}) stored
        {% endif %}
    {% endset %}
    {% do return(tidegauge._columns_and_rows(query)) %}
{% endmacro %}


{# One process holds the file, so there is nobody to wait for. #}
{% macro duckdb__lock_store(schema) %}
    {% set database = tidegauge._store_database() %}
    {% set query %}
        select c.table_name, c.column_name, d.readonly
        from duckdb_databases() d
        left join
            duckdb_columns() c
            on c.database_name = d.database_name
            and lower(c.schema_name) = lower({{ tidegauge._text(schema) }})
            and lower(c.table_name) in ({{ tidegauge._texts(tidegauge._store_names()) }})
        where lower(d.database_name) = lower({{ tidegauge._text(database) }})
    {% endset %}
    {% set rows = tidegauge._query(query, begin=true).rows %}
    {% set columns = tidegauge._columns_by_relation(rows) %}
    {% do return({
        "present": columns | list, "columns": columns, "has_schema": columns != {},
        "obstacle": "no database called " ~ database ~ " is attached" if not rows
            else "the database is open read-only" if rows[0][2] else none
    }) %}
{% endmacro %}
