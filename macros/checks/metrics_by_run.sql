{# `metrics` without a timestamp column: the whole table or each of its groups, against earlier runs. `column` is that
   of `partition_by`. It gives what `_run_pipeline` does, and the `bins` of each histogram. #}
{% macro _metrics_by_run(test, source, checks, column, rescan_last) %}
    {% set dialect, notes, most = test.dialect, test.history.notes, tidegauge._most_groups() if test.groups else none %}
    {% set passes = tidegauge._metric_passes(dialect, checks, true if column else false) %}
    {% set is_rebuilt = test.live and tidegauge._is_rebuilt_now(test.node_id) %}
    {% set partitions = passes.get("merged")
        and tidegauge._partitions(
            test.history, column, passes.merged, [] if is_rebuilt else notes.partition, rescan_last
        ) %}
    {% set series, aliases, watched = checks | map(attribute="series") | list, {}, [] %}
    {% for check in checks %}
        {% do aliases.update({check.definition: check.series} if check.definition not in series else {}) %}
        {% set needed = 1 if check.anomaly in ["relative", "absolute"] else tidegauge._metric_tuning().values_read %}
        {% do watched.extend([[check.position, check.series, needed]] if check.anomaly else []) %}
    {% endfor %}
    {% set decisions = test.history.of_groups %}
    {% set query %}
        with
        {% if watched %} {{ tidegauge._history_step(
            test.history, "metrics", test.groups, [], aliases
        ) }}, {% endif %}
        {{ tidegauge._metric_steps(dialect, source, passes, partitions, test.groups) }}
        {{ tidegauge._few_groups("measured", most) }}
        {% if watched %} union all {{ tidegauge._good_values_sql(dialect, watched, most) }} {% endif %}
    {% endset %}
    {% if not test.scans %} {% do return({"query": query, "judged": {}}) %} {% endif %}

    {% set rows, bins, scanned = {}, {}, {} %}
    {% for row in tidegauge._count_rows(test, query, most) %}
        {% do rows.setdefault(row[1], []).append(row) %}
    {% endfor %}
    {% for row in rows.get("partitions", []) if row[3] > partitions.most %}
        {% do tidegauge._stop(
            test.who, "partition_by must give at most " ~ tidegauge._thousands(partitions.most) ~ " partitions; got "
                ~ row[3] | int
        ) %}
    {% endfor %}
    {% for row in rows.get("bin", []) + rows.get("rest", []) %}
        {% set label = " (other values)" if row[1] == "rest" else " is null" if row[6] is none else " = " ~ row[6] %}
        {% do bins.setdefault(row[2] | int, []).append([row[3] | float, label]) %}
    {% endfor %}
    {% for row in rows.get("state", []) | sort(attribute="2") %}
        {% do scanned.setdefault(row[6], []).append(none if row[3] is none else row[3] | float) %}
    {% endfor %}
    {% set judged = tidegauge._run_metric_verdicts(
        test, checks, rows.get("value", []), rows.get("past", []), decisions
    ) %}
    {% set verdicts, stale = [], notes.stale + (notes.partition if is_rebuilt else []) %}
    {% for check, one in judged %}
        {% do verdicts.append(tidegauge._verdict(
            tidegauge._series(check.position ~ one.series, "value", [], one.series, measure=check.label), 0,
            dict(one, **tidegauge._bounds_at(check.level, one.low, one.high)),
            [tidegauge._metric_finding(check, one, none)] if one.level in ["warn", "fail"] else []
        )) %}
    {% endfor %}
    {% do return({
        "query": query, "judged": {"newest": judged}, "bins": bins, "rows": {},
        "findings": verdicts | map(attribute="findings") | select | map("first") | list,
        "verdict_rows": tidegauge._whole_table_rows(test, verdicts),
        "records": {"states": tidegauge._state_records(partitions, scanned, stale)}
    }) %}
{% endmacro %}


{# [the check, its verdict] for each of the `values` that were measured, against the `past` ones of its check and
   group. #}
{% macro _run_metric_verdicts(test, checks, values, past, decisions) %}
    {% set by_position, earlier, verdicts, now = {}, {}, [], (test.now // 1) | int %}
    {% for check in checks %} {% do by_position.update({check.position: check}) %} {% endfor %}
    {% set past = past | sort(attribute="5", reverse=true) | sort(attribute="4") | list %}
    {% set walls = tidegauge._walls(test.zone, past | map(attribute="4") | map("float") | list) %}
    {% for row, wall in zip(past, walls) %}
        {% do earlier.setdefault((row[0], row[2] | int), []).append((row[3] | float, (wall // 86400) | int % 7)) %}
    {% endfor %}
    {% set today = (tidegauge._wall(test.zone, now) // 86400) | int % 7 %}
    {% for row in values | sort(attribute="0", case_sensitive=true) | sort(attribute="2") %}
        {% set series, check, amount = row[0], by_position[row[2] | int], none if row[3] is none else row[3] | float %}
        {% set own = earlier.get((series, row[2] | int), []) %}
        {% set forecast = tidegauge._metric_forecasts(
            check, own | map("first") | list + [none], own | map("last") | list + [today],
            [""] * (own | length + 1), [],
            own | length, false
        )[0] if own else none %}
        {% set is_snoozed = test.history.is_snoozed or decisions and tidegauge._is_within(
            now, tidegauge._decisions_for(decisions, test.groups, series) | map(attribute="snoozed") | sum(start=[])
        ) %}
        {% do verdicts.append([check, dict(
            tidegauge._metric_verdict(check, tidegauge._known_value(amount, row[4]), forecast, is_snoozed),
            series=series, amount=amount, spoilt=row[4], left_out=row[5]
        )]) %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}
