{# `column_anomaly` without a timestamp column: each of the table's columns, against the last run that passed it. A
   stored series is named as a group is, by its column and its metric, so that a decision can be for one column. #}
{% macro _columns_by_run(test, given, plan) %}
    {% set items, keys = [], [{"name": "column_name"}] %}
    {% set counts = [] %}
    {% for column in plan.columns %}
        {% do counts.append({
            "column": column, "metric": "rows", "value": "cast(count(*) as " ~ test.dialect.float ~ ")"
        }) %}
    {% endfor %}
    {% for item in counts + plan.measured %}
        {% do items.append(dict(item, series="\u001f=" ~ item.column.name ~ "\u001f=" ~ item.metric)) %}
    {% endfor %}
    {% set excluded = tidegauge._time_ranges(test.who, "exclude", given.exclude, test.zone) %}
    {% set history = tidegauge._history_step(test.history, "column_anomaly", keys, excluded) %}
    {% set queries, by_column = [], {} %}
    {% for some in items | batch(test.dialect.widest_select - 40) %}
        {% do queries.append(tidegauge._whole_columns_sql(
            test.dialect, tidegauge._all_rows(test, given), some, history
        )) %}
        {% for row in (tidegauge._fetch(queries[-1]) if test.scans else []) %}
            {% for item, amount in zip(some, tidegauge._floats(row[3:])) %}
                {% set own = by_column.setdefault(item.column.name, {"now": {}, "then": {}}) %}
                {% do own["then" if row[0] else "now"].update({item.metric: amount}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% if not test.scans %} {% do return({"query": queries[0]}) %} {% endif %}
    {% if not by_column[plan.columns[0].name].now %}
        {% do return({
            "query": queries[0], "is_unjudged": true, "notices": ["has no rows, so its columns were not judged."]
        }) %}
    {% endif %}

    {% set judged, verdicts, levels, records = {}, [], {}, {} %}
    {% for item in plan.measured if item.metric in plan.metrics %}
        {% do judged.setdefault(item.column.name, []).append(item) %}
    {% endfor %}
    {% for name, own in by_column.items() %}
        {% set snoozed = excluded + test.history.snoozed + tidegauge._column_decisions(
            test.history.of_groups, name, none, none
        ) | map(attribute="snoozed") | sum(start=[]) %}
        {% set level = "excluded" if tidegauge._is_within(test.now // 1, snoozed)
            else "pass" if own.then.rows else "learning" %}
        {% set found = tidegauge._whole_column_verdicts(plan, judged.get(name, []), own, level) %}
        {% do verdicts.extend(found) %}
        {% do levels.update({name: plan.level if found | selectattr("findings") | list else level}) %}
    {% endfor %}
    {% for item in items %}
        {% do records.update({item.series: {
            "kind": "column_anomaly", "series": item.series, "metric": item.metric, "entity": "column",
            "instance": item.column.name, "value": by_column[item.column.name].now[item.metric],
            "level": levels[item.column.name]
        }}) %}
    {% endfor %}
    {% set learning = levels.items() | selectattr("1", "eq", "learning") | map("first") | list %}
    {% set is_excluded = test.history.is_snoozed or tidegauge._is_within(test.now // 1, excluded) %}
    {% do return({
        "query": queries[0], "findings": verdicts | map(attribute="findings") | sum(start=[]) | list,
        "notices": ["snoozed or excluded, so its columns were not judged."] if is_excluded
            else tidegauge._column_notices(plan.columns, learning, "one run"),
        "verdict_rows": tidegauge._whole_table_rows(test, verdicts), "records": {"measurements": records},
        "needs_history": true, "is_unjudged": is_excluded, "rows": {}
    }) %}
{% endmacro %}


{# The Verdicts on the `items` of one column, from its `amounts` now and then. `level` is theirs unless flagged. #}
{% macro _whole_column_verdicts(plan, items, amounts, level) %}
    {% set judged = [] %}
    {% for item in items if amounts.now[item.metric] is not none %}
        {% set verdict = tidegauge._whole_column_verdict(item.metric, item.rule, amounts.now, amounts.then) %}
        {% set series = tidegauge._series(
            item.name, "value", [], field=item.column.name, measure=item.metric, about=item
        ) %}
        {% do judged.append(dict(
            verdict, series=series, column=item.column.name, metric=item.metric, word=item.rule.get("word"), bucket=0,
            level=level, is_flagged=verdict.is_flagged and level == "pass"
        )) %}
    {% endfor %}
    {% do return(tidegauge._one_fault_once(plan, judged)) %}
{% endmacro %}
