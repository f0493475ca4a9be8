{# Delete the rows that meet `condition`, in which the table is called `old`. #}
{% macro _delete(relation, condition) %}
    {% do adapter.dispatch("delete", "tidegauge")(relation, condition) %}
{% endmacro %}


{% macro default__delete(relation, condition) %}
    {% do adapter.execute("delete from " ~ relation ~ " old where " ~ condition) %}
{% endmacro %}
