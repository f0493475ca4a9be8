{# How a table's `present` columns differ from those that are `known`, each [name, type]. `levels` says how severe each
   kind of change is. It gives the `changes`, and what the next run must be given as `known`, `seen` and `missing`:

   seen     when each recently added column first came. It is reported for a day, and may go again within that day
   missing  the names of the known columns that are gone

   While a column is missing, the added ones stay in `seen`. One of them may be the missing one under a new name, and if
   the rename is undone, its going is no finding. #}
{% macro _schema_changes(known, seen, missing, present, levels, now) %}
    {% set types, old, changes, kept, arrivals = {}, {}, [], [], {} %}
    {% for name, type in present %} {% do types.update({name | lower: type}) %} {% endfor %}
    {% for name, recorded in known %}
        {% set new = types.get(name | lower) %}
        {# The store may hold a type without its details, from before 0.4.0. #}
        {% set type = new if recorded in ["struct", "user-defined"] and (new or "").startswith(recorded)
            else recorded %}
        {% set change = "dropped" if new is none else none if tidegauge._is_as_wide(type, new) else "retyped" %}
        {% set is_news = now - seen.get(name, 0) < 86400
            or name in seen and new is none and missing | select("in", types) | list %}
        {% do old.update({name | lower: true}) %}
        {% if change and levels[change] != "pass" and not is_news %}
            {% do changes.append({"column_name": name, "change": change, "old_type": type, "new_type": new}) %}
            {% do kept.append([name, type]) %}
        {% elif new is not none %}
            {% do kept.append([name, new if change else type]) %}
            {% do arrivals.update({name: seen[name]} if name in seen else {}) %}
        {% endif %}
    {% endfor %}
    {% for name, type in present if name | lower not in old %}
        {% do kept.append([name, type]) %} {% do arrivals.update({name: now}) %}
    {% endfor %}

    {% set gone, remembered = changes | selectattr("change", "eq", "dropped") | list, {} %}
    {% set come = [] %}
    {% for name, instant in arrivals.items() if gone or now - instant < 86400 %}
        {% do remembered.update({name: instant}) %}
        {% do come.append({
            "column_name": name, "change": "added", "old_type": none, "new_type": types[name | lower],
            "is_news": now - instant < 86400
        }) %}
    {% endfor %}
    {% for one in gone %}
        {% set alike = come | selectattr("new_type", "eq", one.old_type) | list %}
        {% if alike | length == 1 and gone | selectattr("old_type", "eq", one.old_type) | list | length == 1 %}
            {% do one.update(other=alike[0].column_name) %}
            {% do alike[0].update(other=one.column_name) %}
        {% endif %}
    {% endfor %}
    {% do return({
        "changes": changes + ([] if levels.added == "pass" else come | selectattr("is_news") | list), "known": kept,
        "seen": remembered, "missing": gone | map(attribute="column_name") | map("lower") | list
    }) %}
{% endmacro %}


{# Whether the type `new` is of the same family as `old`, and holds all that it does. #}
{% macro _is_as_wide(old, new) %}
    {% if old | lower == new | lower %} {% do return(true) %} {% endif %}
    {% set family = tidegauge._type_family(old) %}
    {% if family == "other" or family != tidegauge._type_family(new) %} {% do return(false) %} {% endif %}
    {% for was, is_now in zip(tidegauge._type_sizes(old, family), tidegauge._type_sizes(new, family)) if is_now < was %}
        {% do return(false) %}
    {% endfor %}
    {% do return(true) %}
{% endmacro %}
