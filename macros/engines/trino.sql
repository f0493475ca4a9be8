{# Types are those that Iceberg and Delta tables can hold. dbt-trino cuts a statement at each semicolon that it takes to
   lie outside a string, and a backslash before a quote misleads it, so a backslash is written as a Unicode escape. A
   frame's offset of another type than BIGINT adds a node to a plan that is already deep. `date_add` takes only 32 bits,
   which as seconds end in 2038. #}
{% macro trino__dialect() %}
    {% set naive = "cast(from_unixtime(cast({0} as bigint), 'UTC') as timestamp(6))" %}
    {% set of_naive = "to_unixtime(with_timezone(cast({0} as timestamp(6)), 'UTC'))" %}
    {% set trimmed = "regexp_replace(cast({0} as varchar), '[.]0+$')" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text="varchar", float="double", tiny="integer", timestamp="timestamp(6)",
        as_text={
            "float": "nullif(format('%s', {0}), 'null')", "timestamp": trimmed,
            "other": "json_format(cast({0} as json))", "varbinary": "to_hex({0})"
        },
        escapes=[["'", "''"], ["\\", "\\005C"]], escape_prefix="U&", nul="chr(0)", naive="timestamp '{0}'",
        instant="timestamp '{0} UTC'", parse_naive="cast(replace({0}, 'T', ' ') as timestamp(6))",
        parse_instant="from_iso8601_timestamp_nanos(regexp_replace(replace({0}, ' ', 'T'), '([-+][0-9][0-9])([0-9][0-9])$', '$1:$2'))",
        epoch="case when typeof({0}) like '%zone' then to_unixtime(cast({0} as timestamp(6) with time zone)) else "
            ~ of_naive ~ " end",
        epoch_of_timestamp=of_naive, epoch_of_instant="to_unixtime({0})",
        epoch_of_date="(86400 * date_diff('day', date '1970-01-01', {0}))", timestamp_at=naive,
        date_at="date_add('day', cast({0} as bigint), date '1970-01-01')",
        to_local=of_naive.format("from_unixtime({0}, {1})"), to_utc="to_unixtime(with_timezone(" ~ naive ~ ", {1}))",
        timestamp_text="date_format({0}, '%Y-%m-%d %H:%i:%s')",
        month_start="date_add('month', cast(12 * ({0} - 1970) + {1} - 1 as bigint), date '1970-01-01')",
        thousands="case when {0} is not null then format('%,.0f', cast({0} as double)) end",
        exact_sum="sum(cast({0} as double))", finite="is_finite({0})", first_match="regexp_extract({0}, {1})",
        raise="cast(fail({0}) as integer)", approx_count_distinct="approx_distinct({0}, 0.01)",
        approx_quantile="approx_percentile({0}, {1})",
        hash="mod(from_big_endian_64(xxhash64(to_utf8(cast({0} as varchar)))), 16777216)", transactions=false,
        schema_in_database=true
    )) %}
{% endmacro %}


{# These few have no JSON, and cast to text. #}
{% macro trino__inspect(source, rows_sql) %}
    {% set found = tidegauge._inspect_by_cursor(source, rows_sql) %}
    {% set columns = [] %}
    {% for column in found.description %}
        {% set is_like_text = modules.re.search("^(uuid|ipaddress|time\\b|interval)", column[1]) %}
        {% do columns.append([column[0], "varchar" if is_like_text else column[1]]) %}
    {% endfor %}
    {% do return({"columns": columns, "rows": found.rows}) %}
{% endmacro %}
