{# TIMESTAMP is an instant and DATETIME a wall time, and neither compares with the other or with a DATE. No entry but
   `epoch`, which takes any of them, depends on the project's default zone. Each statement is a job of its own, with no
   session. #}
{% macro bigquery__dialect() %}
    {% set instant = "timestamp_seconds(cast({0} as int64))" %}
    {% set with_seconds = "regexp_replace({0}, r'([T ]\\d\\d:\\d\\d)($|[^:])', r'\\1:00\\2')" %}
    {% set in_micros = "regexp_replace(" ~ with_seconds ~ ", r'([.]\\d\\d\\d\\d\\d\\d)\\d+', r'\\1')" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text="string", float="float64", tiny="int64", wide="bignumeric",
        decimal="bignumeric", timestamp="datetime", families={"timestamp": "instant"},
        as_text={"other": "nullif(to_json_string({0}), 'null')"}, decimal_text="format('%.{1}f', {0})", quote="`",
        quote_in_name="\\`", escapes=[["\\", "\\\\"], ["'", "\\'"], ["\n", "\\n"], ["\r", "\\r"]], nul="'\\x00'",
        values="unnest(array<struct<{2}>>[\nstruct({0})\n]) as listed", between_values="),\nstruct(",
        instant="timestamp '{0}+00'", parse_naive="cast(" ~ in_micros ~ " as datetime)",
        parse_instant="cast(regexp_replace(" ~ in_micros ~ ", r'([-+]\\d\\d)(\\d\\d)$', r'\\1:\\2') as timestamp)",
        epoch="(unix_micros(cast({0} as timestamp)) / 1e6)",
        epoch_of_timestamp="(unix_micros(timestamp({0}, 'UTC')) / 1e6)", epoch_of_date="(86400 * unix_date({0}))",
        timestamp_at="datetime(" ~ instant ~ ", 'UTC')", date_at="date_from_unix_date(cast({0} as int64))",
        to_local="unix_seconds(timestamp(datetime(" ~ instant ~ ", {1}), 'UTC'))",
        to_utc="unix_seconds(timestamp(datetime(" ~ instant ~ ", 'UTC'), {1}))",
        timestamp_text="format_datetime('%E4Y-%m-%d %H:%M:%S', {0})",
        month_start="date(cast({0} as int64), cast({1} as int64), 1)",
        thousands="format('%\\'.0f', cast({0} as float64))",
        exact_text={"other": "case when {0} is not null then to_json_string({0}) end"},
        quotient="div({0}, {1})", hash="mod(farm_fingerprint(cast({0} as string)), 16777216)",
        exact_sum="sum(cast({0} as float64))", finite="(not (is_nan({0}) or is_inf({0})))",
        matches="regexp_contains({0}, {1})", first_match="regexp_extract({0}, {1})",
        part="split({0}, {1})[safe_ordinal({2})]", raise="error({0})",
        approx_count_distinct="approx_count_distinct({0})",
        approx_quantile="approx_quantiles({0}, 1000)[safe_offset(cast(1000 * {1} as int64))]", sessions=false,
        transactions=false, schema_in_database=true, cluster="cluster by {0}", longest_statement=250000,
        ingestion_times={"_PARTITIONTIME": "timestamp", "_PARTITIONDATE": "date"}
    )) %}
{% endmacro %}


{# The adapter lists a struct's fields in its place. They become part of its declared type. #}
{% macro bigquery__inspect(source, rows_sql) %}
    {% set found, columns, fields, declared = tidegauge._inspect_by_adapter(source, rows_sql), {}, {}, [] %}
    {% for name, type in found.columns %}
        {% set column, _, field = name.partition(".") %}
        {% do columns.setdefault(column, "struct" if field else type) %}
        {% do fields.setdefault(column, []).extend([field ~ " " ~ type] if field else []) %}
    {% endfor %}
    {% for name, type in columns.items() %}
        {% do declared.append([name, "struct<" ~ fields[name] | join(", ") ~ ">" if fields[name] else type]) %}
    {% endfor %}
    {% do return({"columns": columns.items() | map("list") | list, "declared": declared, "rows": found.rows}) %}
{% endmacro %}
