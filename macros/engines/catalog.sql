{# The relations that `lock_store` looks for. macros/store/migrations.sql makes them. #}
{% macro _store_names() %}
    {% set names = "format notes outcomes measurements run_measures states runs run_features metric_history clocks" %}
    {% do return(("tidegauge_" ~ names | replace(" ", " tidegauge_")).split()) %}
{% endmacro %}


{# Rows that begin with a relation's name and one of its columns, as a mapping. #}
{% macro _columns_by_relation(rows) %}
    {% set columns = {} %}
    {% for row in rows if row[0] %}
        {% do columns.setdefault(row[0] | lower, []).append(row[1] | lower) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# The family of a type, whichever engine named it. #}
{% macro _type_family(type) %}
    {% set name = type | lower %}
    {% for family, pattern in [
        ["instant", "timestamp(tz|_tz|_ltz|.* with time zone)$"],
        ["timestamp", "timestamp|datetime"],
        ["date", "date$"],
        ["integer", "(u?(tiny|small)?int(eger)?|bigint|int[248]|int64|long)$"],
        ["decimal", "decimal|numeric|number|u?hugeint|ubigint|bignum"],
        ["float", "double|float|real"],
        ["text", "n?(var)?char|text|string|enum"],
        ["boolean", "bool"],
    ] if modules.re.match(pattern, name) and not name.endswith("]") %}
        {% do return(family) %}
    {% endfor %}
    {% do return("other") %}
{% endmacro %}
