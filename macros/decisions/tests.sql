{# Which tests a snooze or an acceptance is for, and what is known of each. #}

{# A table's name as messages give it, such as orders, raw.orders or orders.v2. #}
{% macro _table_name(node_id) %} {% do return(node_id.split(".")[2:] | join(".")) %} {% endmacro %}


{# Whether `name` is a table's: with or without its source or its version. #}
{% macro _names_table(name, node_id) %}
    {% set parts = node_id.split(".") %}
    {% set plain = parts[3] if parts[0] == "source" else parts[2] %}
    {% do return(name in [plain, tidegauge._table_name(node_id), parts[0] ~ ":" ~ tidegauge._table_name(node_id)]) %}
{% endmacro %}


{# The names in `select`, or none if it is unset. An empty one must not come to mean all. #}
{% macro _selected_names(select) %}
    {% if select is none %} {% do return(none) %} {% endif %}
    {% set names = tidegauge._listed(select) | join(" ") | replace(",", " ") %}
    {% if select is mapping or not names.split() %}
        {% do tidegauge._refuse("tidegauge", "select", "the name of a test or a table, or a list of them", select) %}
    {% endif %}
    {% do return(names.split()) %}
{% endmacro %}


{# Those of the `declared` tests that take decisions and that `select` names, or all. One `is_named` if the name was its
   own. #}
{% macro _selected_tests(declared, select) %}
    {% set names, found = tidegauge._selected_names(select), {} %}
    {% set kinds = "volume column_anomaly freshness metrics reconcile run_anomaly schema_changes".split() %}
    {% set able = declared | selectattr("kind", "in", kinds) | list %}
    {% for name in names or [] %}
        {% for test in able if name == test.name or tidegauge._names_table(name, test.node_id) %}
            {% do found.update({test.id: dict(test, is_named=test.name in names)}) %}
        {% else %}
            {% do tidegauge._stop(
                "tidegauge", name ~ " is a gap test, which takes no snooze or acceptance; give it `accepted_gaps`"
                    if name in declared | map(attribute="name") | list
                    else 'select: "' ~ name ~ '" is neither one of our tests nor a table with one that has a history'
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return(found.values() | list if names else able) %}
{% endmacro %}


{# Each of the `tests` with what the store knows of it, in order of table and name. Where the command has `asked` a
   test, its answer comes first, since the test may have been edited, or may never have run.

   table, label  its table, and how messages name the test
   place         where its records belong; they may be in any of its `places`, or with none anywhere
   key, about    its history key, and as checks/about.sql gives it; none if that is not known
   outcome       the `findings`, `carryover` and clock (`measured`) of its last run, or none #}
{% macro _known_tests(dialect, tests, asked) %}
    {% set by_id, by_key, found = {}, {}, [] %}
    {% for row in tidegauge._latest_outcomes(dialect) %}
        {% do by_id.setdefault(row.test_id, []).append(row) %}
        {% do by_key.setdefault(row.history_key ~ " " ~ row.kind, []).append(row) %}
    {% endfor %}
    {% for test in tests %}
        {% set answer, own = asked.get(test.id, {}), tidegauge._place(test.database, test.schema) %}
        {% set is_source = test.node_id.startswith("source.") %}
        {% set place = answer.get("place") or (tidegauge._target_place() if is_source else own) %}
        {% set places = none if tidegauge._settings().reads_any_schema else [place, own, none] %}
        {% set of_key = by_key.get(answer.key ~ " " ~ test.kind, []) if answer else by_id.get(test.id, []) %}
        {% set rows = of_key if places is none else of_key | selectattr("source_schema", "in", places) | list %}
        {% set last = (rows | selectattr("test_id", "eq", test.id) | list + rows | list + [none])[0] %}
        {% set table = tidegauge._table_name(test.node_id) %}
        {% do found.append(dict(
            test, table=table, label=test.kind ~ " on " ~ table, place=place, places=places,
            key=answer.get("key") or last and last.history_key,
            about=answer.get("about") or last and fromjson(last.tags or "{}").get("tidegauge_test"),
            outcome=last
                and {
                    "findings": fromjson(last.findings), "carryover": fromjson(last.memo or "{}"),
                    "measured": last.measured_at
                }
        )) %}
    {% endfor %}
    {% do return(found | sort(attribute="name") | sort(attribute="table") | list) %}
{% endmacro %}


{# The `tests` that are `ready` for a decision, which `needs` each one's "about" or its "outcome" too, and a notice on
   the others. It stops if none is ready, or if one of the others was asked for by name. #}
{% macro _ready_tests(tests, needs) %}
    {% set ready, others = [], [] %}
    {% for test in tests %} {% do (ready if test.about and test[needs] else others).append(test) %} {% endfor %}
    {% set missed = others | selectattr("is_named") | list or (others if not ready else []) %}
    {% if missed or not ready %}
        {% do tidegauge._stop(
            "tidegauge", "no test that has a history is declared" if not tests
                else "this target has no run of " ~ tidegauge._some_names(missed | map(attribute="name") | list)
                    ~ " on record; run `dbt test` first"
        ) %}
    {% endif %}
    {% do return({
        "ready": ready,
        "notices": [
            "left out, since no run is on record: " ~ tidegauge._some_names(others | map(attribute="name") | list)
        ] if others else []
    }) %}
{% endmacro %}


{# A notice on those of the `tests` that are not `able` to take a decision. #}
{% macro _fixed_limit_notices(tests, able) %}
    {% set names = tests | rejectattr("id", "in", able | map(attribute="id") | list) | map(attribute="name") | list %}
    {% do return(["left out, since its limit is fixed in YAML: " ~ tidegauge._some_names(names)] if names else []) %}
{% endmacro %}


{# Those of the `notes` that are under a test's key and in its place. #}
{% macro _notes_of(test, notes) %}
    {% set own = notes | selectattr("history_key", "eq", test.key) | list %}
    {% do return(own if test.places is none else own | selectattr("source_schema", "in", test.places) | list) %}
{% endmacro %}


{# A row of tidegauge_notes under a test's key. #}
{% macro _note_row(test, id, kind, body) %}
    {% do return({
        "history_key": test.key, "source_schema": test.place, "node_id": test.node_id, "note_id": id, "kind": kind,
        "body": tojson(body)
    }) %}
{% endmacro %}


{# The same for a snooze or an acceptance, which is for this test alone of those that share its key. #}
{% macro _decision_row(test, kind, request, body) %}
    {% do return(tidegauge._note_row(
        test, request.id, ("group_" if test.group else "") ~ kind,
        dict(body, reason=request.reason, by=request.by, group=test.group, test=test.id, series=test.about.series)
    )) %}
{% endmacro %}


{# "shop = a in 2 tests: volume on orders, freshness on orders". #}
{% macro _tests_in_words(tests) %}
    {% set group = tests[0].get("group") %}
    {% do return(
        (group | map("join", " = ") | join(", ") ~ " in " if group else "") ~ tidegauge._counted(tests | length, "test")
            ~ ": " ~ tidegauge._some_names(tests | map(attribute="label") | list)
    ) %}
{% endmacro %}
