{# The tidegauge command works by running `dbt compile` on the project's own tests with a task in the environment. Each
   test then compiles to a line of JSON, so the command sees its arguments as dbt renders them and runs the very same
   SQL. The log would not serve: dbt blanks out of it whatever looks like a secret. #}
{% macro _answer(test, details={}) %}
    {% set history = test.get("history") %}
    {% set answer = dict(
        id=test.id, test=test.test_name, kind=test.kind, table=test.name, node_id=test.node_id,
        key=history and history.key, schema=test.place, zone=test.zone, now=test.now,
        groups=test.get("groups", []) | map(attribute="name") | list,
        notes=history and dict(history.notes, bucket=[], partition=[], stale=[], observation=[]),
        store_problem=test.get("store_problem"), about=history and tidegauge._about(test)
    ) %}
    {% if test.task.get("progress") and "needs_calendar" not in details and tidegauge._selected_count() > 1 %}
        {% set answered = tidegauge._memory().setdefault("answered", []) %}
        {% do answered.append(test.id) %}
        {% set count = answered | length + test.task.done | length %}
        {% do log(
            "tidegauge progress [" ~ count ~ "/" ~ tidegauge._selected_count() ~ "] " ~ tidegauge._one_line(test.name),
            info=true
        ) %}
    {% endif %}
    {% do return(tidegauge._reply(dict(answer, **details))) %}
{% endmacro %}


{% macro _reply(answer) %}
    {% do return("\n-- tidegauge answer " ~ tojson(answer) ~ "\nselect 1") %}
{% endmacro %}


{# Under a task, the answer of a test whose table has not been built; otherwise none. #}
{% macro _unbuilt(test) %}
    {% set is_absent = test.task and test.identifier
        and not tidegauge._existing(test.database, test.schema, [test.identifier]) %}
    {% do return(tidegauge._answer(test, {"unbuilt": true}) if is_absent else none) %}
{% endmacro %}
