{# What each public test calls: `check` is its macro in macros/checks. One that has nothing to do is still a query,
   since dbt cannot add an ephemeral model to none. #}
{% macro _run_test(kind, check, relation, given, unknown) %}
    {% set test = tidegauge._open(kind, relation, given, unknown) %}
    {% do return(tidegauge._unbuilt(test) or check(test, given) if test else "select 1") %}
{% endmacro %}
