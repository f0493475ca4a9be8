{# The tidegauge command works by running `dbt compile` on the project's own tests with a
   task in the environment. Each test then answers with one line of JSON in the log, so
   the command sees its arguments as dbt renders them and runs the very same SQL. #}
{% macro _task() %}
    {% do return(flags.WHICH == "compile" and fromjson(env_var("TIDEGAUGE_TASK", "null"))) %}
{% endmacro %}


{% macro _task_wants(task, kind) %}
    {% do return(kind in task.kinds and (not task.only or model.unique_id in task.only)) %}
{% endmacro %}


{% macro _answer(t, details) %}
    {% set about = {
        "id": model.unique_id,
        "test": model.name,
        "kind": t.kind,
        "table": t.name,
        "node_id": t.node_id,
        "key": t.get("key"),
        "schema": t.schema,
        "zone": t.zone,
        "now": t.now,
        "groups": t.groups | map(attribute="name") | list,
        "notes": t.get("notes", {}),
        "notices": t.notices,
        "selected": selected_resources | length,
    } %}
    {% do tidegauge._reply(dict(about, outcome=t.get("outcome"), **details)) %}
    {% do return("") %}
{% endmacro %}


{% macro _reply(answer) %}
    {% do log("tidegauge answer " ~ tojson(answer), info=true) %}
{% endmacro %}


{# What this test's latest run left in the store, or none. #}
{% macro _last_outcome(t) %}
    {% set query %}
        select *
        from {{ tidegauge._stored("outcomes") }} outcomes
        where
            ({{ tidegauge._own_records(t) }} or history_key is null and test_id = {{ tidegauge._text(model.unique_id) }})
            and kind = {{ tidegauge._text(t.kind) }}
        order by case when test_id = {{ tidegauge._text(model.unique_id) }} then 0 else 1 end, recorded_at desc
        limit 1
    {% endset %}
    {% set found = tidegauge._as_text_rows(
        query, ["status", "failures", "findings", "notices"], ["measured_at"]
    ) %}
    {% for status, failures, findings, notices, measured in found.rows %}
        {% do return(
            {
                "status": status,
                "failures": failures | int,
                "findings": fromjson(findings),
                "notices": fromjson(notices),
                "measured": measured | float,
            }
        ) %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}


{# A query's `columns` as text, then its `times` as seconds since 1970. #}
{% macro _as_text_rows(query, columns, times) %}
    {% set sql = tidegauge._dialect() %}
    {% set texts = [] %}
    {% for name in columns + times %}
        {% set value = sql.epoch.format(name) if name in times else name %}
        {% do texts.append("cast({0} as {1}) as c{2}".format(value, sql.text, loop.index)) %}
    {% endfor %}
    {% set rows = tidegauge._fetch(
        "select " ~ texts | join(", ") ~ " from (" ~ query ~ ") wanted"
    ) %}
    {% do return({"columns": columns + times, "rows": rows}) %}
{% endmacro %}
