{# How this engine spells types and functions: a table of str.format templates, built
   once per invocation. docs/adapters.md says what each entry must do. #}
{% macro _dialect() %}
    {% set shared = tidegauge._invocation() %}
    {% if "dialect" not in shared %}
        {% do shared.update(dialect=adapter.dispatch("dialect", "tidegauge")()) %}
    {% endif %}
    {% do return(shared.dialect) %}
{% endmacro %}


{% macro default__dialect() %}
    {% set origin = "cast('1970-01-01' as " ~ dbt.type_timestamp() ~ ")" %}
    {% do return(
        dict(
            tidegauge._standard_dialect(),
            text=dbt.type_string(),
            timestamp=dbt.type_timestamp(),
            epoch=dbt.datediff(origin, "{0}", "second"),
            timestamp_at=dbt.dateadd("second", "{0}", origin),
            date_at="cast(" ~ dbt.dateadd("day", "{0}", origin) ~ " as date)",
        )
    ) %}
{% endmacro %}


{# The entries that standard SQL, or its commonest extension, can supply. #}
{% macro _standard_dialect() %}
    {% do return(
        {
            "float": "double precision",
            "tiny": "smallint",
            "wide": "decimal(38, 0)",
            "escapes": [["'", "''"], ["\x00", ""]],
            "quote": '"',
            "instant": "timestamp with time zone '{0}+00:00'",
            "parse_instant": "cast({0} as timestamp with time zone)",
            "to_local": none,
            "to_utc": none,
            "timestamp_text": "to_char({0}, 'YYYY-MM-DD HH24:MI:SS')",
            "month_start": "make_date(cast({0} as integer), cast({1} as integer), 1)",
            "thousands": "to_char({0}, 'FM999,999,999,999,999,999,999,990')",
            "series": "generate_series({0}, {1})",
            "quotient": "trunc({0} / {1})",
            "exact_sum": "sum({0})",
            "finite": "abs({0}) < cast('Infinity' as double precision)",
            "matches": "regexp_like({0}, {1})",
            "first_match": "regexp_substr({0}, {1})",
            "nth_number": "nullif(split_part({0}, ',', {1}), '')",
            "raise": "cast({0} as integer)",
            "bytewise": "{0}",
            "approx_count_distinct": "count(distinct {0})",
            "approx_quantile": "percentile_disc({1}) within group (order by {0})",
            "correlation": none,
            "decimal_nan": false,
            "once": "",
            "word": none,
            "probe_sparse": false,
            "transactions": true,
            "bare_cursor": false,
            "before_query": "",
            "allow_deep_query": none,
            "after_write": "",
            "table_suffix": "",
            "index": none,
        }
    ) %}
{% endmacro %}
