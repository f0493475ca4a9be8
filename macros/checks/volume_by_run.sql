{# `volume` without a timestamp column: the whole table, against its earlier runs. #}
{% macro _volume_by_run(test, given, rule, columns) %}
    {% set dialect, most = test.dialect, tidegauge._most_groups() if test.groups else none %}
    {% set excluded = tidegauge._time_ranges(test.who, "exclude", given.exclude, test.zone) %}
    {% set decisions = test.history.of_groups %}
    {% set query %}
        with {{ tidegauge._totals_step(dialect, tidegauge._all_rows(test, given), test.groups, rule.summed) }},
        {{ tidegauge._history_step(test.history, "volume", test.groups, excluded) }},
        now_and_before as (
            select series, amount, 0 as age, cast(0 as {{ dialect.float }}) as arrived, cast(0 as {{ dialect.float }}) as idle,
                0 as good
            from totals
            union all
            {{ tidegauge._loads_sql(tidegauge._growth_tuning().loads_read + 1) }}
        )
        {{ tidegauge._few_groups("now_and_before", most) }}
    {% endset %}
    {% if not test.scans %} {% do return(tidegauge._conclude(test, columns, query)) %} {% endif %}
    {% set judged = tidegauge._run_totals_verdicts(
        test, rule, tidegauge._count_rows(test, query, most), excluded, decisions
    ) if not test.task or test.task.buckets.get(rule.kind) else [] %}
    {% set verdicts, measurements = [], {} %}
    {% for one in judged %}
        {% do verdicts.append(tidegauge._volume_verdict(
            tidegauge._series(one.series, "count", [], one.series), one, {"rule": rule, "span": none}
        )) %}
    {% endfor %}
    {% if test.task %} {% do return(tidegauge._recorded_runs(test, rule, verdicts, excluded)) %} {% endif %}

    {% for verdict in judged %}
        {% set record = {
            "kind": "volume", "metric": "volume", "entity": "dataset", "instance": "*", "value": verdict.observed
        } %}
        {% for name in ["series", "level"] + tidegauge._bound_names() %}
            {% do record.update({name: verdict[name]}) %}
        {% endfor %}
        {% do measurements.update({verdict.series: record}) %}
    {% endfor %}
    {% do return(tidegauge._conclude(test, columns, query, {
        "findings": tidegauge._largest_findings_first(test, none, verdicts),
        "verdict_rows": tidegauge._whole_table_rows(test, verdicts),
        "notices": tidegauge._volume_notices(judged, rule, "run", "one run", test.groups),
        "records": {"measurements": measurements}, "needs_history": rule.kind != "fixed", "rows": {}
    })) %}
{% endmacro %}


{# The verdict on each series that has rows now, has had them, or has a fitted baseline. The empty one stands in if
   there is none. #}
{% macro _run_totals_verdicts(test, rule, rows, excluded, decisions) %}
    {% set baselines, totals, loads, estimates = tidegauge._fitted_baselines(test, rule), {}, {}, [] %}
    {% set earlier = rows | selectattr("2") | sort(attribute="3") %}
    {% for row, wall in zip(earlier, tidegauge._walls(test.zone, earlier | map(attribute="3") | map("float") | list)) %}
        {% do loads.setdefault(row[0], []).append({
            "age": row[2], "count": row[1] | float, "arrived": row[3] | float, "idle": row[4] | float,
            "good": row[5] == 1, "weekday": wall // 86400 % 7
        }) %}
        {% if row[1] > 0 and rule.kind != "fitted" %} {% do totals.update({row[0]: 0}) %} {% endif %}
    {% endfor %}
    {% do totals.update(dict.fromkeys(baselines | list, 0)) %}
    {% for row in rows | rejectattr("2") %}
        {% do totals.update({row[0]: row[1] | float if row[1] | float | abs < 1e308 else none}) %}
    {% endfor %}

    {% set now, wall = (test.now // 1) | int, tidegauge._wall(test.zone, test.now // 1) %}
    {% set is_excluded = test.history.is_snoozed or tidegauge._is_within(now, excluded) %}
    {% for series in totals | select | sort(case_sensitive=true) or [""] %}
        {% set observed = totals[series] if series in totals else 0 %}
        {% set present = {
            "count": observed, "arrived": test.now + 0.001, "good": false, "weekday": wall // 86400 % 7
        } %}
        {% set estimate = tidegauge._growth_estimate(
            loads.get(series, []) | sort(attribute="age", reverse=true), present
        ) if rule.kind == "auto"
            else tidegauge._fixed_estimate(
                baselines.get(series) if rule.kind == "fitted" else rule.baseline, true, true
            ) %}
        {% set snoozed = tidegauge._decisions_for(decisions, test.groups, series) | map(attribute="snoozed")
            | sum(start=[]) if decisions else [] %}
        {% do estimates.append(dict(
            estimate, series=series, bucket=now, wall=wall, observed=observed, no_rows=not series and observed == 0,
            is_excluded=is_excluded or snoozed != [] and tidegauge._is_within(now, snoozed)
        )) %}
    {% endfor %}
    {% do return(tidegauge._count_verdicts(estimates, rule, tidegauge._calibration(test, rule))) %}
{% endmacro %}
