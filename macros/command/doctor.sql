{# For `tidegauge doctor`: what can be known of the store without changing it. An insert of no rows shows the right to
   write where the engine cannot be asked. #}
{% macro _examine_store(dialect, given) %}
    {% set settings, contents = tidegauge._settings(), tidegauge._store_contents() %}
    {% set store = {"problem": settings.problem} if settings.problem
        else tidegauge._open_store(dialect, settings.schema, tidegauge._store_columns(dialect) | list) %}
    {% if not store.problem and "outcomes" in store.present %}
        {% do tidegauge._execute(
            "insert into " ~ tidegauge._store_relation(settings.schema, "outcomes") ~ " (kind)\n"
                ~ tidegauge._literal_rows(dialect, [["kind", dialect.text]], [])
        ) %}
    {% endif %}
    {% if not settings.problem %} {% do tidegauge._close_store(dialect) %} {% endif %}
    {% do return({
        "adapter": tidegauge._invocation().adapter, "read_schema": settings.read_schema,
        "read_problem": contents.problem,
        "outcomes": tidegauge._count(contents.tables.outcomes) if "outcomes" in contents.tables else none,
        "schema": settings.schema, "recording": settings.recording, "write_problem": store.problem,
        "exists": "outcomes" in store.get("present", [])
    }) %}
{% endmacro %}


{# Something to select a trial's literal `rows` from, each so many `times`. `columns` name the dialect's types, and an
   instant is given as text. #}
{% macro _trial_rows(columns, rows, times) %}
    {% if not execute %} {% do return("") %} {% endif %}
    {% set dialect, typed, selected = tidegauge._supported_dialect(), [], [] %}
    {% for name, type in columns %}
        {% do typed.append([name, dialect.text if type == "instant" else dialect.get(type, type)]) %}
        {% do selected.append(dialect.parse_instant.format(name) ~ " as " ~ name if type == "instant" else name) %}
    {% endfor %}
    {% set copies = tidegauge._literal_rows(dialect, [["trial_copy", "integer"]], [[1]] * times) %}
    {% do return(
        "(select " ~ selected | join(", ") ~ " from (" ~ tidegauge._literal_rows(dialect, typed, rows) ~ ") listed_rows"
            ~ " cross join (" ~ copies ~ ") copies) trial_rows"
    ) %}
{% endmacro %}


{# `schema_changes` on such rows, as if the store knew them with one more column. #}
{% macro _trial_schema(rows) %}
    {% set test = tidegauge._open("schema_changes", rows, {}, {}) %}
    {% if not test %} {% do return("") %} {% endif %}
    {% set test = tidegauge._inspected(test, {}, [], []) %}
    {% set carryover = {"id": "", "columns": test.declared_columns + [["day", "date"]]} %}
    {% do return(tidegauge._compare_columns(
        test, {"dropped": "fail", "retyped": "fail", "added": "warn"}, test.declared_columns, [], carryover
    )) %}
{% endmacro %}
