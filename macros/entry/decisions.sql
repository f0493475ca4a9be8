{# For `dbt run-operation`, so that a job which runs only dbt can do these. macros.yml describes them. #}
{% macro snooze(select=none, from=none, to=none, group=none, reason=none, by=none, list=false, undo=none) %}
    {% do tidegauge._run_decision("snooze", kwargs, {
        "select": select, "from": from, "to": to, "group": group, "reason": reason, "by": by, "list": list, "undo": undo
    }) %}
{% endmacro %}


{% macro accept(select=none, from=none, group=none, reason=none, by=none, list=false, undo=none) %}
    {% do tidegauge._run_decision("accept", kwargs, {
        "select": select, "from": from, "group": group, "reason": reason, "by": by, "list": list, "undo": undo
    }) %}
{% endmacro %}


{% macro prune(keep=none, select=none) %}
    {% if not execute %} {% do return("") %} {% endif %}
    {% set dialect, nodes = tidegauge._open_operation(kwargs, ["keep", "select"]), [] %}
    {% for name in tidegauge._selected_names(select) or [] %}
        {% for id in tidegauge._table_ids() if tidegauge._names_table(name, id) %} {% do nodes.append(id) %}
        {% else %}
            {% do tidegauge._stop("tidegauge", 'select: "' ~ name ~ '" is no table, and history is pruned by table') %}
        {% endfor %}
    {% endfor %}
    {% do log("tidegauge: " ~ tidegauge._prune(dialect, {"keep": keep, "nodes": nodes}).said, info=true) %}
{% endmacro %}


{% macro _run_decision(kind, unknown, given) %}
    {% if not execute %} {% do return("") %} {% endif %}
    {% set dialect = tidegauge._open_operation(unknown, given | list) %}
    {% set done = tidegauge._decide(
        dialect, dict(given, kind=kind, declared=tidegauge._declared_tests(), asked=none)
    ) %}
    {% set lines = (done.said + done.rows | map("join", " | ") | list) | list %}
    {% for notice in done.notices %} {% do lines.append("NOTE " ~ notice ~ ".") %} {% endfor %}
    {% if done.id %}
        {% do lines.append(
            "To undo it: dbt run-operation tidegauge." ~ kind ~ " --args '{undo: \"" ~ done.id ~ "\"}'"
        ) %}
    {% endif %}
    {% for line in lines %} {% do log("tidegauge: " ~ tidegauge._one_line(line), info=true) %} {% endfor %}
{% endmacro %}


{# Snooze or accept, by the `kind` that is `given` beside the options, and store all of the notes or none. The project's
   tests are `declared`, as host/declared_test.sql lists them. If the command has `asked` the selected ones, it gives
   their answers by id, in place of `select`. The answer has what is to be `said`, `notices`, any `rows` of a list, and
   the `id` of a new decision. #}
{% macro _decide(dialect, given) %}
    {% set kind, request = given.kind, tidegauge._request(given.kind, given) %}
    {% set selected = tidegauge._selected_tests(given.declared, given.get("select")) if given.asked is none
        else given.declared | selectattr("id", "in", given.asked) | list %}
    {% do tidegauge._require_readable_store() %}
    {% set tests = tidegauge._known_tests(dialect, selected, given.asked or {}) %}
    {% set is_new = not request.is_list and request.undo is none %}
    {% set in_force = none if is_new
        else tidegauge._decisions_in_force(dialect, kind, tests, given.declared | map(attribute="id") | list) %}
    {% set done = tidegauge._list_decisions(kind, in_force) if request.is_list
        else tidegauge._undo_decision(kind, in_force, request.undo) if not is_new
        else tidegauge._snooze(dialect, tests, request) if kind == "snooze"
        else tidegauge._accept(dialect, tests, request) %}
    {% if done.get("notes") %} {% do tidegauge._write_or_stop({"notes": done.notes}) %} {% endif %}
    {% do return({
        "said": done.get("said", []), "notices": done.get("notices", []), "rows": done.get("rows", []),
        "id": request.id if is_new and done.notes else none
    }) %}
{% endmacro %}


{# Delete history older than `keep`, of some `nodes` or all, and say how many rows went from each table. #}
{% macro _prune(dialect, given) %}
    {% set settings = tidegauge._settings() %}
    {% set keep = tidegauge._duration("tidegauge", "keep", "" if given.keep is none else given.keep) %}
    {% set before = tidegauge._before("UTC", settings.now, keep) %}
    {% set has_store = tidegauge._existing(settings.database, settings.schema, ["tidegauge_format"]) %}
    {% set removed = tidegauge._write_or_stop(
        {}, tidegauge._expired(dialect, settings.schema, before, given.nodes)
    ).deleted if has_store else {} %}
    {% set parts = [] %}
    {% for table, count in removed.items() if count %}
        {% do parts.append(tidegauge._thousands(count) ~ " from tidegauge_" ~ table) %}
    {% endfor %}
    {% do return({
        "said": "Removed " ~ tidegauge._counted(removed.values() | sum, "row") ~ " older than "
            ~ tidegauge._stamp(before)[:16] ~ " UTC" ~ (": " ~ parts | join(", ") if parts else "") ~ "."
    }) %}
{% endmacro %}


{# The dialect, unless the clock is wrong or an `unknown` argument was given beside those `allowed`. #}
{% macro _open_operation(unknown={}, allowed=[]) %}
    {% set dialect, settings = tidegauge._supported_dialect(), tidegauge._settings() %}
    {% if settings.clock_problem %} {% do tidegauge._stop("tidegauge", settings.clock_problem) %} {% endif %}
    {% for name in unknown %}
        {% do tidegauge._refuse("tidegauge", "each argument", tidegauge._either(allowed), name) %}
    {% endfor %}
    {% do return(dialect) %}
{% endmacro %}


{# Write for the command, which, unlike the hook, must fail if it cannot. #}
{% macro _write_or_stop(records, deletions={}, opened=none) %}
    {% set settings = tidegauge._settings() %}
    {% set obstacle = settings.problem or tidegauge._storable(records).problem if settings.recording
        else "the var tidegauge_record is false" %}
    {% set written = {"problem": obstacle} if obstacle
        else tidegauge._write(records, deletions, only_new_runs=true, opened=opened) %}
    {% if written.problem %} {% do tidegauge._stop("tidegauge", "nothing was stored: " ~ written.problem) %} {% endif %}
    {% do return(written) %}
{% endmacro %}
