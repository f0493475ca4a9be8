{# The columns of `source` as [name, type], and the rows of `rows_sql` (three text
   columns, or none). The supported engines answer both in one statement, which keeps
   a test at three: this, its scan, and dbt's own. #}
{% macro _inspect(source, rows_sql) %}
    {% do return(adapter.dispatch("inspect", "tidegauge")(source, rows_sql)) %}
{% endmacro %}


{% macro default__inspect(source, rows_sql) %}
    {% set columns = [] %}
    {% set no_rows = "select * from " ~ source ~ " where 1 = 0" %}
    {% for column in adapter.get_column_schema_from_query(no_rows) %}
        {% do columns.append([column.name, column.data_type]) %}
    {% endfor %}
    {% do return({"columns": columns, "rows": tidegauge._fetch(rows_sql) if rows_sql else []}) %}
{% endmacro %}


{% macro _fetch(query) %}
    {% set sql = tidegauge._dialect() %}
    {% set rows = (
        adapter.add_query(query, false)[1].fetchall()
        if sql.bare_cursor
        else adapter.execute(sql.before_query ~ query, fetch=true)[1].rows
    ) %}
    {% do return(rows | map("list") | list) %}
{% endmacro %}


{# The family of a type, whichever engine named it. #}
{% macro _type_family(type) %}
    {% for family, pattern in [
        ["instant", "timestamp(tz|_tz|_ltz|.* with time zone)$"],
        ["timestamp", "timestamp|datetime"],
        ["date", "date$"],
        ["integer", "(u?(tiny|small)?int(eger)?|bigint|int[248]|int64|long)$"],
        ["decimal", "decimal|numeric|number|u?hugeint|ubigint|bignum"],
        ["float", "double|float|real"],
        ["text", "n?(var)?char|text|string|enum"],
    ] if modules.re.match(pattern, type | lower) and not type.endswith("]") %}
        {% do return(family) %}
    {% endfor %}
    {% do return("other") %}
{% endmacro %}
