{# The `checks` that are expressions share one query, whose error would not say which is at fault. So each is first
   tried alone, on no rows of the `source`. That is done again only when they or the table's columns change, and it
   gives the carryover by which the next run knows. #}
{% macro _try_expressions(test, source, checks) %}
    {% set expressions = checks | selectattr("sql") | list %}
    {% if not (expressions and test.scans) %} {% do return({}) %} {% endif %}
    {% set digest = tidegauge._digest([expressions | map(attribute="sql") | list, test.columns], 16) %}
    {% for check in expressions if test.history.notes.get("tried", {}).get("tried") != digest %}
        {% set query = "select count(*) as n, abs" ~ tidegauge._expression(test.dialect, check).states[0].aggregate
            ~ " as amount from " ~ source ~ " where false" %}
        {% do tidegauge._execute_or_stop(
            query, test.who,
            "check " ~ check.position ~ " (" ~ check.instance ~ "): the warehouse refused its sql, which must be an"
                ~ " aggregate of the table's columns that gives a number. To see why, run: select count(*), "
                ~ check.sql[1:-1] ~ " from " ~ test.source
        ) %}
    {% endfor %}
    {% do return({"tried": digest}) %}
{% endmacro %}
