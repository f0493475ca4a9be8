{# For `tidegauge doctor`: what can be known of the store without changing it. An insert of no rows shows the right to
   write where the engine cannot be asked. #}
{% macro _examine_store(sql, given) %}
    {% set settings, survey = tidegauge._settings(), tidegauge._survey() %}
    {% set store = {"problem": settings.problem} if settings.problem
        else tidegauge._open_store(sql, settings.schema, tidegauge._store_columns(sql) | list) %}
    {% if not store.problem and "outcomes" in store.present %}
        {% do tidegauge._execute(
            "insert into " ~ tidegauge._store_relation(settings.schema, "outcomes") ~ " (kind)\n"
                ~ tidegauge._literal_rows(sql, [["kind", sql.text]], [])
        ) %}
    {% endif %}
    {% if not settings.problem %} {% do tidegauge._close_store(sql) %} {% endif %}
    {% do return({
        "adapter": tidegauge._invocation().adapter, "read_schema": settings.read_schema, "read_problem": survey.problem,
        "outcomes": tidegauge._count(survey.tables.outcomes) if "outcomes" in survey.tables else none,
        "schema": settings.schema, "recording": settings.recording, "write_problem": store.problem,
        "exists": "outcomes" in store.get("present", [])
    }) %}
{% endmacro %}


{# Something to select a trial's literal `rows` from, each so many `times`. `columns` name the dialect's types, and an
   instant is given as text. #}
{% macro _trial_rows(columns, rows, times) %}
    {% if not execute %} {% do return("") %} {% endif %}
    {% set sql, typed, selected = tidegauge._supported_dialect(), [], [] %}
    {% for name, type in columns %}
        {% do typed.append([name, sql.text if type == "instant" else sql.get(type, type)]) %}
        {% do selected.append(sql.parse_instant.format(name) ~ " as " ~ name if type == "instant" else name) %}
    {% endfor %}
    {% set copies = tidegauge._literal_rows(sql, [["trial_copy", "integer"]], [[1]] * times) %}
    {% do return(
        "(select " ~ selected | join(", ") ~ " from (" ~ tidegauge._literal_rows(sql, typed, rows) ~ ") listed_rows"
            ~ " cross join (" ~ copies ~ ") copies) trial_rows"
    ) %}
{% endmacro %}


{# `schema_changes` on such rows, as if the store knew them with one more column. #}
{% macro _trial_schema(rows) %}
    {% set test = tidegauge._open("schema_changes", rows, {}, {}) %}
    {% if not test %} {% do return("") %} {% endif %}
    {% set test = tidegauge._look(test, {}, [], []) %}
    {% set memo = {"id": "", "columns": test.declared_columns + [["day", "date"]]} %}
    {% do return(tidegauge._compare_columns(
        test, {"dropped": "fail", "retyped": "fail", "added": "warn"}, test.declared_columns, [], memo
    )) %}
{% endmacro %}
