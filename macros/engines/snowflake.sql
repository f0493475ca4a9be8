{# No entry depends on the session's time zone or output formats. A FLOAT cast to text keeps only about ten digits, so a
   longer one is given a format. DDL commits any open transaction, so none is begun. Regular expressions refuse collated
   text, and a collation can hide a change from `=`. #}
{% macro snowflake__dialect() %}
    {% set naive = "dateadd(second, cast({0} as bigint), cast('1970-01-01' as timestamp_ntz))" %}
    {% set time, digits = "YYYY-MM-DD HH24:MI:SS", "cast(cast(abs({0}) as decimal(38, 0)) as varchar)" %}
    {% set bare = "collate({0}, '')" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text="varchar", float="double", timestamp="timestamp_ntz",
        as_text={
            "float": "case when cast(cast({0} as varchar) as double) = {0} then cast({0} as varchar)"
                ~ " else trim(to_char({0}, '0.0000000000000000EEEEE')) end",
            "date": "to_char({0}, 'YYYY-MM-DD')",
            "timestamp": "replace(to_char({0}, '" ~ time ~ ".FF6'), '.000000', '')",
            "instant": "to_char({0}, '" ~ time ~ ".FF6 TZH:TZM')"
        },
        exact_text={"time": "to_char({0}, 'HH24:MI:SS.FF9')", "variant": "to_json(cast({0} as variant))"},
        folds_up=true, escapes=[["\\", "\\\\"], ["'", "''"]], nul="chr(0)", naive="cast('{0}' as timestamp_ntz)",
        instant="cast('{0}+00:00' as timestamp_tz)", parse_instant="cast({0} as timestamp_tz)",
        epoch="(cast(date_part(epoch_microsecond, {0}) as double) / 1000000)",
        epoch_of_date="(86400 * datediff(day, cast('1970-01-01' as date), {0}))", timestamp_at=naive,
        date_at="dateadd(day, cast({0} as bigint), cast('1970-01-01' as date))",
        to_local="date_part(epoch_second, convert_timezone('UTC', {1}, " ~ naive ~ "))",
        to_utc="date_part(epoch_second, convert_timezone({1}, 'UTC', " ~ naive ~ "))",
        thousands="(case when round({0}) < 0 then '-' else '' end || regexp_replace(reverse(regexp_replace(reverse("
            ~ digits ~ "), '([0-9][0-9][0-9])', '\\\\1,')), '^,', ''))",
        month_start="date_from_parts({0}, {1}, 1)", finite="abs({0}) < cast('inf' as double)",
        matches="(regexp_instr(" ~ bare ~ ", {1}) > 0)", first_match="regexp_substr(" ~ bare ~ ", {1})",
        exact_equality=bare, approx_count_distinct="approx_count_distinct({0})",
        approx_quantile="approx_percentile({0}, {1})", hash="mod(hash({0}), 16777216)", transactions=false,
        schema_in_database=true
    )) %}
{% endmacro %}


{# The driver names a type by a code, and the adapter by a word; both become the names that `schema_changes` has on
   record. Every whole number is a NUMBER with no scale. #}
{% macro snowflake__inspect(source, rows_sql) %}
    {% set found = tidegauge._inspect_by_cursor(source, rows_sql) or tidegauge._inspect_by_adapter(source, rows_sql) %}
    {% set declared = tidegauge._renamed_types(found.get("columns", []), {
        "character varying": "varchar", "text": "varchar", "float": "double", "numeric": "number", "decimal": "number",
        "geography": "variant", "geometry": "variant", "vector": "variant", "map": "variant"
    }, ["varchar", "number"]) %}
    {% for column in found.get("description", []) %}
        {% do declared.append([column[0], {
            0: "number(" ~ column[4] ~ "," ~ column[5] ~ ")", 1: "double", 2: "varchar(" ~ column[3] ~ ")", 3: "date",
            4: "timestamp_ntz", 6: "timestamp_ltz", 7: "timestamp_tz", 8: "timestamp_ntz", 9: "object", 10: "array",
            11: "binary", 12: "time", 13: "boolean"
        }.get(column[1], "variant")]) %}
    {% endfor %}
    {% set columns = [] %}
    {% for name, type in declared %}
        {% set family, base = tidegauge._type_family(type), type.partition("(")[0] %}
        {% set scale = type.partition(",")[2][:-1] %}
        {% set number = "bigint" if scale in ["", "0"] else "number(38, " ~ scale ~ ")" %}
        {% do columns.append([
            name, number if family == "decimal" else "variant" if family == "other" and base != "time" else base
        ]) %}
    {% endfor %}
    {% do return({"columns": columns, "declared": declared, "rows": found.rows}) %}
{% endmacro %}
