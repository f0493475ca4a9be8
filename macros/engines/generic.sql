{# What an engine does unless its own file says otherwise. #}
{% macro default__dialect() %}
    {% set origin = "cast('1970-01-01' as " ~ dbt.type_timestamp() ~ ")" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text=dbt.type_string(), timestamp=dbt.type_timestamp(),
        epoch=dbt.datediff(origin, "{0}", "second"), timestamp_at=dbt.dateadd("second", "{0}", origin),
        date_at="cast(" ~ dbt.dateadd("day", "{0}", origin) ~ " as date)"
    )) %}
{% endmacro %}


{# The entries that standard SQL, or its commonest extension, can supply. #}
{% macro _standard_dialect() %}
    {% do return({
        "float": "double precision", "tiny": "smallint", "wide": "decimal(38, 0)", "decimal": "decimal({0}, {1})",
        "families": {}, "as_text": {}, "decimal_text": none, "folds_up": false, "casts_anything": false, "quote": '"',
        "escapes": [["'", "''"]], "escape_prefix": "", "nul": none, "values": "(values\n({0})\n) as listed ({1})",
        "between_values": "),\n(", "instant": "timestamp with time zone '{0}+00:00'",
        "parse_instant": "cast({0} as timestamp with time zone)", "to_local": none, "to_utc": none,
        "timestamp_text": "to_char({0}, 'YYYY-MM-DD HH24:MI:SS')",
        "month_start": "make_date(cast({0} as integer), cast({1} as integer), 1)",
        "thousands": "to_char({0}, 'FM999,999,999,999,999,999,999,990')", "series": none,
        "quotient": "(({0} - mod({0}, {1})) / {1})", "exact_sum": "sum({0})",
        "count_if": "count(case when {0} then 1 end)", "finite": "abs({0}) < cast('Infinity' as double precision)",
        "matches": "regexp_like({0}, {1})", "first_match": "regexp_substr({0}, {1})",
        "part": "split_part({0}, {1}, {2})", "raise": "cast({0} as integer)", "bytewise": "{0}",
        "approx_count_distinct": "count(distinct {0})",
        "approx_quantile": "percentile_disc({1}) within group (order by {0})", "covariance": "covar_pop({0}, {1})",
        "correlation": none, "decimal_nan": false, "word": none, "probe_sparse": false,
        "knows_rights": false, "sessions": true, "transactions": true,
        "before_query": "", "after_query": "", "schema_in_database": false, "cluster": none,
        "after_write": "", "table_suffix": "", "index": none, "longest_statement": 500000, "longest_text": none,
        "checksum": none, "longest_query": 900000, "widest_select": 1600, "square": "power({0}, 2)",
        "is_blank": "trim({0}) = ''", "hash": none, "exact_text": {}, "exact_equality": "{0}", "is_sampled": none,
        "ingestion_times": {}
    }) %}
{% endmacro %}


{# The names of the others, which an engine gives itself or does without. #}
{% macro _other_dialect_entries() %}
    {% set names = "text timestamp quote_in_name epoch timestamp_at date_at epoch_of_date epoch_of_timestamp"
        ~ " epoch_of_instant epoch_of_any naive parse_naive nth_number checksum_of_distinct rough_count_distinct variance" %}
    {% do return(names.split()) %}
{% endmacro %}


{# A dialect with the entries that follow from its others, unless it has them itself. #}
{% macro _completed(given) %}
    {% set dialect = dict(tidegauge._standard_dialect(), **given) %}
    {% do return(dict(
        {
            "naive": dialect.timestamp ~ " '{0}'", "rough_count_distinct": dialect.approx_count_distinct,
            "epoch_of_date": dialect.get("epoch"), "epoch_of_instant": dialect.get("epoch"),
            "nth_number": "nullif(" ~ dialect.part.format("{0}", "','", "NTH") | replace("NTH", "{1}") ~ ", '')"
        },
        **dialect
    )) %}
{% endmacro %}


{% macro default__inspect(source, rows_sql) %}
    {% do return({
        "columns": tidegauge._described("select * from " ~ source ~ " where 1 = 0"),
        "rows": tidegauge._fetch(rows_sql) if rows_sql else []
    }) %}
{% endmacro %}


{% macro default__lock_store(schema) %}
    {% set database = tidegauge._store_database() %}
    {% set present = tidegauge._existing(database, schema, tidegauge._store_names()) %}
    {% if tidegauge._dialect().transactions %} {% do tidegauge._query("select 1", begin=true) %} {% endif %}
    {% do return({
        "present": present, "has_schema": present != [] or tidegauge._has_schema(database, schema), "obstacle": none
    }) %}
{% endmacro %}


{% macro default__unreadable_store_tables(schema) %} {% do return([]) %} {% endmacro %}


{% macro default__next_values(source, keys, value, carried) %}
    next_values as (
        select
            {{ (keys + [value] + carried) | join(", ") }},
            lead({{ value }}) over (
                {{ "partition by " ~ keys | join(", ") if keys }} order by {{ value }}
            ) as next_value
        from {{ source }}
    ),
{% endmacro %}


{% macro default__delete(relation, condition) %}
    {% do tidegauge._execute("delete from " ~ relation ~ " where " ~ condition) %}
{% endmacro %}
