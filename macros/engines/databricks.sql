{# Spark's SQL, whose `inspect` and `next_values` dispatch finds too. The store's tables have the workspace's default
   format, Delta, since Unity Catalog takes no other for a managed table. #}
{% macro databricks__dialect() %}
    {% set format = tidegauge._setting("tidegauge_file_format") %}
    {% do return(dict(
        tidegauge.spark__dialect(), table_suffix="using " ~ format if format else "", schema_in_database=true,
        longest_query=15000000
    )) %}
{% endmacro %}


{% macro databricks__delete(relation, condition) %}
    {% do tidegauge.default__delete(relation, condition) %}
{% endmacro %}
