{% macro _check_metrics(test, given) %}
    {% set who = test.who %}
    {% set own_tags = tidegauge._parse_tags(given.metric_tags) %}
    {% if own_tags is none %}
        {% do tidegauge._refuse(who, "metric_tags", "a mapping such as {env: prod}", given.metric_tags) %}
    {% endif %}
    {% for argument in ["timestamp_column", "group_by"] if given[argument] and given.partition_by %}
        {% do tidegauge._stop(who, argument ~ " and partition_by cannot be used together") %}
    {% endfor %}
    {% set timing = tidegauge._timing(who, given, test.zone, test.now, ["day", "week", "month"], ["exclude"]) %}
    {% set is_partitioned = given.partition_by or tidegauge._invocation().full_refresh %}
    {% set wanted = tidegauge._bucket_wants(test, timing) if given.timestamp_column
        else {"partitions": is_partitioned and test.node_id} %}
    {% set has_sql = tidegauge._listed(given.checks) | select("mapping") | selectattr("sql") | list != [] %}
    {% set looked = tidegauge._inspected(
        test, given,
        [tidegauge._key_names(given.timestamp_column), timing.grid.name, test.zone, timing.grid.shift]
            if given.timestamp_column else [],
        tidegauge._checked_columns(given.checks) + [given.partition_by, given.timestamp_column],
        dict(wanted, tried=has_sql)
    ) %}
    {% set declared = tidegauge._metric_checks(
        looked, given.checks, tidegauge._analyzers(), tojson(own_tags, sort_keys=true), given.history_key is not none
    ) %}
    {% set checks = declared.checks %}
    {% set test = dict(
        looked,
        history=tidegauge._history(
            looked.history, looked.history.all_notes, test.id, test.zone, checks | map(attribute="series") | list
        )
    ) %}
    {% set plan = tidegauge._bucketed_metrics(test, given, timing, checks) if given.timestamp_column else none %}
    {% set column = given.partition_by and tidegauge._column(test, "partition_by", given.partition_by) %}
    {% set rescan_last = tidegauge._number(who, "rescan_last", given.rescan_last, "whole") %}
    {% set carryover = tidegauge._try_expressions(test, tidegauge._all_rows(test, given), checks) %}
    {% if test.task %}
        {% do return(tidegauge._run_backtest(test, plan) if plan and checks else tidegauge._answer(test)) %}
    {% endif %}

    {% set outcome = {"query": none, "judged": {}} if not checks else tidegauge._run_pipeline(test, plan) if plan
        else tidegauge._metrics_by_run(
            test, tidegauge._all_rows(test, given), checks, column, 1 if rescan_last is none else rescan_last
        ) %}
    {% do return(tidegauge._conclude_metrics(
        test, plan, declared, dict(outcome, carryover=dict(outcome.get("carryover") or {}, **carryover)),
        dict(tidegauge._settings().tags, **own_tags)
    )) %}
{% endmacro %}


{# Each value is recorded with its check; that of a group has a series and an instance of its own. #}
{% macro _conclude_metrics(test, plan, declared, outcome, tags) %}
    {% set dialect, judged = test.dialect, [] %}
    {% for check, verdict in outcome.judged.get("newest", []) %}
        {% set label = " (" ~ tidegauge._group_label(verdict.series, test.groups) ~ ")" if test.groups else "" %}
        {% do judged.append([
            dict(check, series=check.series ~ verdict.series, instance=check.instance ~ label), verdict
        ]) %}
    {% endfor %}
    {% set no_groups = [{"level": "warn", "reason": "empty_table", "sentence": "has no rows, so no group was judged."}]
        if declared.checks and not (judged or plan) else [] %}
    {% set own = [
        ["metric", dialect.text], ["entity", dialect.text], ["instance", dialect.text], ["value", dialect.float]
    ] %}
    {% set columns = tidegauge._finding_columns(
        dialect, own + ([["bucket_start", "date"]] if plan else []), test.groups, test.columns
    ) %}
    {% set records = tidegauge._metric_records(judged, outcome.get("bins", {}), tojson(tags, sort_keys=true)) %}
    {% do return(tidegauge._conclude(test, columns, outcome.query, dict(
        outcome,
        findings=outcome.get("findings", []) + tidegauge._broken_check_findings(declared.broken) + no_groups
            if test.scans else [],
        notices=outcome.get("notices", []) + tidegauge._metric_notices(judged, plan is none),
        records=dict(outcome.get("records", {}), measurements=records),
        needs_history=not plan and declared.checks | selectattr("anomaly") | list != []
    ))) %}
{% endmacro %}
