{# What every test does first. Returns `t`, the open test that the other macros read,
   or none when there is nothing to do. `t.live` is true where queries may run. #}
{% macro _open_test(kind, relation, unknown, timezone=none) %}
    {% if not execute %}
        {% do config(
            warn_if="> 0",
            error_if="> 0 and count(case when level = 'fail' then 1 end) > 0",
        ) %}
        {% do return(none) %}
    {% endif %}
    {% set task = tidegauge._task() %}
    {% if task and not tidegauge._task_wants(task, kind) %} {% do return(none) %} {% endif %}

    {% set node_id = model.attached_node or model.depends_on.nodes[-1] %}
    {% set node = graph.nodes.get(node_id) or graph.sources[node_id] %}
    {% set live = true if task else flags.WHICH in ["test", "build", "show"] %}
    {% set t = dict(
        tidegauge._tested_table(node, relation, live),
        kind=kind,
        node_id=node_id,
        task=task,
        live=live,
        sql=tidegauge._dialect(),
        now=tidegauge._now(),
        groups=[],
        notices=[],
        records={},
        memo=none,
    ) %}
    {% for argument in unknown %}
        {% set known = tidegauge["test_" ~ kind].get_macro().arguments[1:] %}
        {% do tidegauge._refuse(t, "each argument", tidegauge._either(known), argument) %}
    {% endfor %}
    {% do t.update(zone=tidegauge._zone(t, timezone)) %}
    {% if task and t.relation and not load_relation(t.relation) %}
        {% do tidegauge._answer(t, {"unbuilt": true}) %} {% do return(none) %}
    {% endif %}
    {% do return(t) %}
{% endmacro %}


{# Learn the table's columns and, for a test with `history`, what the store holds under
   its key. `measures` is whatever, beside the table and its `where`, sets this test's
   history apart; limits must stay out of it. #}
{% macro _look(t, measures, group_by=none, history_key=none, history=false, also=none) %}
    {% if history_key is not none and (history_key is not string or not history_key) %}
        {% do tidegauge._refuse(t, "history_key", "text", history_key) %}
    {% endif %}
    {% set where = (model.config.get("where") or "").split() | join(" ") %}
    {% set digest = local_md5(tojson([measures, tidegauge._key_names(group_by), where])) %}
    {% do t.update(
        key=history_key or t.node_id ~ "/" ~ t.kind ~ "/" ~ digest[:10],
        notes={"snooze": [], "accept": [], "partition": []},
    ) %}
    {% if t.live %}
        {% set notes_sql = history and tidegauge._notes_sql(t, also) %}
        {% set found = tidegauge._inspect(t.source, notes_sql) %}
        {% do t.update(columns=found.columns) %}
        {% do tidegauge._take_notes(t, found.rows) %}
        {% if t.task and t.task.history %}
            {% do t.update(outcome=tidegauge._last_outcome(t)) %}
        {% endif %}
    {% endif %}
    {% do t.update(groups=tidegauge._columns(t, "group_by", group_by)) %}
{% endmacro %}


{# Something the user should know that is not a finding. The hook prints it. #}
{% macro _notice(t, text) %} {% do t.notices.append(t.name ~ ": " ~ text) %} {% endmacro %}
