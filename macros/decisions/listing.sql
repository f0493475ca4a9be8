{# Each snooze or acceptance, by `kind`, that one of the `tests` heeds, as [that test, the note's body with its id]. A
   test that has never run has no known key, and is found by its id. #}
{% macro _decisions_in_force(dialect, kind, tests, declared_ids) %}
    {% set notes, found = tidegauge._standing_notes(dialect, [kind, "group_" ~ kind]), [] %}
    {% for given in tests if notes %}
        {% set own = notes | selectattr("body.test", "eq", given.id) | map(attribute="history_key") | list %}
        {% set test, bodies = dict(given, key=given.key or (own + [none])[0]), [] %}
        {% for note in tidegauge._notes_of(test, notes) %}
            {% do bodies.append(dict(note.body, id=note.note_id)) %}
        {% endfor %}
        {% for body in tidegauge._meant_for(bodies, test.id, test.about.series if test.about else [], declared_ids) %}
            {% do found.append([test, body]) %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Those as `rows` of a table, with its headings first. #}
{% macro _list_decisions(kind, in_force) %}
    {% set rows = [["id", "table", "test", "group", "from", "to", "reason", "by", "history key"]] %}
    {% for test, note in in_force %}
        {% do rows.append([
            note.id, test.table, test.kind, (note.get("group") or []) | map("join", " = ") | join(", "), note["from"],
            note.get("to", ""), note.get("reason") or "", note.get("by", ""), test.key
        ]) %}
    {% endfor %}
    {% set noun = "snooze" if kind == "snooze" else "acceptance" %}
    {% do return({"rows": rows} if in_force else {"said": ["No " ~ noun ~ " is in force."]}) %}
{% endmacro %}


{% macro _undo_decision(kind, in_force, id) %}
    {% set tests, notes = [], {} %}
    {% for test, note in in_force if note.id == id %}
        {% do tests.append(test) %}
        {% do notes.update({test.key ~ " " ~ test.place: tidegauge._note_row(test, id, "undo", {})}) %}
    {% else %}
        {% do tidegauge._stop("tidegauge", "no selected test has the id " ~ id ~ "; see `" ~ kind ~ "` with `list`") %}
    {% endfor %}
    {% do return({
        "notes": notes.values() | list, "said": ["Undid " ~ id ~ " for " ~ tidegauge._tests_in_words(tests) ~ "."]
    }) %}
{% endmacro %}
