{% macro _check_schema_changes(test, given) %}
    {% set levels = {} %}
    {% for change in ["dropped", "retyped", "added"] %}
        {% do levels.update({change: tidegauge._choice(test.who, change, given[change], ["pass", "warn", "fail"])}) %}
    {% endfor %}
    {% set test = tidegauge._inspected(dict(test, where=""), given, [], [], {"carryover": true}) %}
    {% set present = [] %}
    {% for name, type in test.declared_columns or [] %}
        {% do present.append([
            tidegauge._as_written(test.dialect, name),
            type if "<" in type or '"' in type or "'" in type else type | lower
        ]) %}
    {% endfor %}
    {% if test.task %} {% do return(tidegauge._answer(test)) %} {% endif %}
    {% do return(tidegauge._compare_columns(
        test, levels, present, tidegauge._key_names(given.exclude_columns), test.history.notes.get("carryover", {})
    )) %}
{% endmacro %}


{# The `carryover` holds what has been known since the acceptance whose `id` it names, and what was known `before` that
   one, in case it is undone. Its `new_types`, none for a column that is gone, are for the next acceptance. #}
{% macro _compare_columns(test, levels, present, excluded, carryover) %}
    {% set accepted = (test.history.notes.accept | sort(attribute="made"))[-1:] %}
    {% set id = accepted[0].id if accepted else "" %}
    {% set earlier = [carryover, carryover.get("before")] | select | selectattr("id", "eq", id) | list %}
    {% set start = (earlier + accepted + [{"columns": present}])[0] %}
    {% set watched = {"known": [], "present": [], "ignored": []} %}
    {% for name, columns in [["known", start.columns], ["present", present]] %}
        {% for column in columns %}
            {% if column[0] | lower not in excluded %} {% do watched[name].append(column) %}
            {% elif name == "present" %} {% do watched.ignored.append(column) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% set found = tidegauge._schema_changes(
        watched.known, start.get("seen", {}), start.get("missing", []), watched.present, levels, test.now
    ) %}

    {% set before = carryover.get("before") if carryover.get("id") == id
        else dict(carryover, before=none) if carryover
        else none %}
    {% set notices, new_types = [], [] %}
    {% for one in found.changes if one.change != "added" %}
        {% do new_types.append([one.column_name, one.new_type]) %}
    {% endfor %}
    {% if test.history.is_snoozed %}
        {% do notices.append("snoozed, so its columns were not judged.") %}
    {% elif not (earlier or accepted or test.store_problem) %}
        {% do notices.append(
            {
                "learning": "recorded its " ~ tidegauge._counted(present | length, "column")
                    ~ "; changes are judged from the next run."
            } if tidegauge._settings().recording
                else "no columns are on record to compare with, and tidegauge_record is false."
        ) %}
    {% endif %}
    {% set text = test.dialect.text %}
    {% set own = [["column_name", text], ["change", text], ["old_type", text], ["new_type", text]] %}
    {% do return(tidegauge._conclude(test, tidegauge._finding_columns(test.dialect, own, [], none), none, {
        "findings": [] if test.history.is_snoozed else tidegauge._schema_findings(found.changes, levels),
        "notices": notices, "needs_history": true,
        "carryover": none if test.store_problem else {
            "id": id, "columns": found.known + watched.ignored, "seen": found.seen, "missing": found.missing,
            "new_types": new_types,
            "before": before if before and before.columns | length <= 500 else none
        }
    })) %}
{% endmacro %}
