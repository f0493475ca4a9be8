{# The options that are `given` to a snooze or an acceptance, by `kind`, once they have been checked:

   id             of the notes that it will write
   first, last    days as 2024-03-12, or none
   group          [column, value]s
   reason, by     why and who
   is_selected    whether tests were picked, and not just all taken
   is_list, undo  true to show those in force, or the id of one to take back, instead #}
{% macro _request(kind, given) %}
    {% set days = {} %}
    {% for end in ["from", "to"] if given.get(end) is not none %}
        {% set moment = tidegauge._moment("tidegauge", end, given[end]) %}
        {% if not moment.is_date %}
            {% do tidegauge._refuse("tidegauge", end, "a date without a time", given[end]) %}
        {% endif %}
        {% do days.update({end: tidegauge._stamp(moment.wall)[:10]}) %}
    {% endfor %}
    {% set is_list = tidegauge._flag("tidegauge", "list", given.get("list") or false) %}
    {% set undo = none if given.get("undo") is none else given.undo | string | trim | lower %}
    {% if is_list and undo is not none %} {% do tidegauge._stop("tidegauge", "give list or undo, not both") %}
    {% elif kind == "snooze" and days | length < 2 and not is_list and undo is none %}
        {% do tidegauge._stop("tidegauge", "a snooze needs both from and to; both days are included") %}
    {% elif days | length == 2 and days["from"] > days["to"] %}
        {% do tidegauge._stop("tidegauge", "from " ~ days["from"] ~ " is after to " ~ days["to"]) %}
    {% endif %}
    {% do return({
        "id": local_md5(tidegauge._invocation().id ~ tidegauge._real_time())[:8], "first": days.get("from"),
        "last": days.get("to"), "group": tidegauge._group_pairs(given.get("group")),
        "reason": none if given.get("reason") is none else given.reason | string,
        "by": (given.get("by") or "") | string | trim or tidegauge._login_name(),
        "is_selected": given.get("select") is not none or given.get("is_selected", false),
        "is_list": is_list, "undo": undo
    }) %}
{% endmacro %}
