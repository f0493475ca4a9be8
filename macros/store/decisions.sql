{# The Decisions that are in force at `now`, of a test's `notes`. #}
{% macro _decisions(notes, zone, now) %}
    {% set found = [] %}
    {% for note in notes.snooze + notes.group_snooze %}
        {% do found.append(tidegauge._decision(
            note, tidegauge._time_ranges("tidegauge", "a snooze", {"from": note["from"], "to": note["to"]}, zone)
        )) %}
    {% endfor %}
    {% for note in (notes.accept + notes.group_accept) | sort(attribute="made") if note.due <= now %}
        {% do found.append(tidegauge._decision(note, [])) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Those of the `decisions` that hold for a `series` of some `groups`, and for `more` [column, value]s. #}
{% macro _decisions_for(decisions, groups, series, more=[]) %}
    {% set pairs, found = [], [] %}
    {% for name, value in zip(groups | map(attribute="name") | list, tidegauge._series_values(series)) | list + more %}
        {% do pairs.append([name | lower, "NULL" if value is none else value]) %}
    {% endfor %}
    {% for one in decisions if not one.group | reject("in", pairs) | list %} {% do found.append(one) %} {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# SQL that is true where a stored series is of the group that one of them names; none if the `groups` lack a column of
   it. #}
{% macro _is_of_group(dialect, decision, groups) %}
    {% set names, conditions = groups | map(attribute="name") | map("lower") | list, [] %}
    {% for column, value in decision.group %}
        {% if column not in names %} {% do return(none) %} {% endif %}
        {% do conditions.append(
            "coalesce(" ~ tidegauge._group_value(dialect, names.index(column) + 1) ~ ", 'NULL') = "
                ~ tidegauge._text(value)
        ) %}
    {% endfor %}
    {% do return("(series <> '' and " ~ conditions | join(" and ") ~ ")") %}
{% endmacro %}


{# The acceptances that have come into force since a run that knew those `ids`. #}
{% macro _accepted_since(history, ids) %}
    {% do return(history.decisions | selectattr("kind", "eq", "accept") | rejectattr("id", "in", ids) | list) %}
{% endmacro %}
