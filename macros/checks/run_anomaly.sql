{% macro _check_run_anomaly(test, given) %}
    {% set dialect, who, named = test.dialect, test.who, given.null_columns %}
    {% if not test.identifier %}
        {% do tidegauge._stop(who, "a source or an ephemeral model has no runs; use volume or metrics on it") %}
    {% endif %}
    {% set window = tidegauge._number(who, "window", given.window, "count") or 30 %}
    {% if window < 3 %} {% do tidegauge._refuse(who, "window", "3 or more", window) %} {% endif %}
    {% set limits = tidegauge._run_limits(who, given.limits) %}
    {% set rejected = tidegauge._condition(who, "rejected", given.rejected) %}
    {% set test = tidegauge._inspected(
        test, given, [none if named is none else tidegauge._key_names(named) | sort, rejected], [named],
        {"carryover": true}
    ) %}
    {% set every = named is none or named | lower == "all" %}
    {% set watched = tidegauge._columns(
        test, "null_columns", (test.columns or []) | map("first") | list if every else named
    ) %}
    {% if test.task %}
        {% do return(tidegauge._answer(test, {"rule": {"window": window, "limits": limits}})) %}
    {% endif %}

    {% set columns = tidegauge._finding_columns(
        dialect, [["run_id", dialect.text], ["feature", dialect.text], ["value", dialect.float]], [], test.columns
    ) %}
    {% set query = tidegauge._run_sql(
        dialect, tidegauge._run_step(dialect, tidegauge._all_rows(test, given), watched, rejected),
        tidegauge._runs_step(
            test.history, test.node_id, given.history_key is not none,
            window + tidegauge._run_tuning().runs_beyond_window
        )
    ) %}
    {% if not test.scans %} {% do return(tidegauge._conclude(test, columns, query)) %} {% endif %}
    {% set is_built, is_snoozed = tidegauge._built_now(test.node_id), test.history.is_snoozed %}
    {% set judged, earlier = tidegauge._judged_run(test, tidegauge._fetch(query), watched, is_built) %}
    {% set run = tidegauge._compared_run(judged, earlier) %}
    {% set timed = earlier | selectattr("is_refresh", "eq", run.is_refresh) | rejectattr("seconds", "none")
        | selectattr("seconds", "ge", 0) | list %}
    {% set slow = dict(
        tidegauge._slow_bounds(tidegauge._ordinary_durations(timed, window, limits.duration_z), limits.duration_z),
        limits=limits.duration_seconds
    ) %}
    {% set verdicts = [] if is_snoozed else [{"feature": "status_is_success", "level": "fail", "value": 0}]
        if run.status == "failed"
        else tidegauge._run_verdicts(run, limits) + (
            [] if run.seconds is none else tidegauge._slow_verdicts(run.seconds, slow, slow.limits)
        ) %}
    {% set findings = [] %}
    {% for verdict in verdicts %}
        {% do findings.append(dict(
            verdict, run_id=run.run_id, reason=verdict.feature, sentence=tidegauge._run_sentence(verdict, run)
        )) %}
    {% endfor %}
    {% set record = {
        "level": (verdicts | map(attribute="level") | sort + ["excluded" if is_snoozed else "pass"])[0],
        "run_id": run.run_id,
        "rows_processed": run.rows, "rows_rejected": run.rejected, "null_rate_max": run.null_rate
    } %}
    {% do return(
        tidegauge._conclude(
            test, columns, query,
            {
                "findings": findings,
                "notices": [] if test.store_problem else tidegauge._run_notices(run, slow.timed_runs, is_snoozed),
                "records": {"run_measures": {"run": record}}, "slow": slow if is_built and not is_snoozed else none,
                "needs_history": true, "carryover": tidegauge._run_carryover(run)
            }
        )
    ) %}
{% endmacro %}


{# From the `rows` of measure/run.sql: the run that is judged, with what the table holds now, and the earlier ones that
   count, newest first. That is this invocation's if the table `is_built`, and else the newest recorded. An accepted run
   is its own baseline when it is tested again. #}
{% macro _judged_run(test, rows, columns, is_built) %}
    {% set runs, earlier, recorded = [], [], rows | selectattr("3") | sort(attribute="3", reverse=true) | list %}
    {% set times = recorded | map(attribute="4") | map("float") | list + [test.now] %}
    {% set walls = dict(zip(times | sort, tidegauge._walls(test.zone, times | sort))) %}
    {% set nulls_by_run, set_aside = dict(test.history.notes.get("carryover", {}).get("nulls", [])), [] %}
    {% for row in recorded | reverse %}
        {% set measured, seconds, size, rejected, null_rate = tidegauge._floats(row[4:9]) %}
        {% set run_id, status, level, is_refresh, is_kept, is_accepted = row[9:] %}
        {% do runs.append({
            "run_id": run_id, "status": status, "measured": measured, "weekday": walls[measured] // 86400 % 7,
            "seconds": seconds, "rows": size, "rejected": rejected, "null_rate": null_rate,
            "nulls": nulls_by_run.get(run_id, []), "is_refresh": is_refresh == 1, "accepted": is_accepted == 1,
            "verdict": "unknown" if size is none else "pass" if is_accepted else level
        }) %}
        {% set is_earlier = is_built or is_accepted or not loop.first %}
        {% if status == "success" and is_kept and is_earlier %} {% do earlier.append(runs[-1]) %} {% endif %}
        {% if runs[-1].nulls and not is_kept and level in ["pass", "warn"] %} {% do set_aside.append(runs[-1]) %}
        {% endif %}
    {% endfor %}
    {% set run = runs[0] if runs and not is_built else {
        "run_id": tidegauge._invocation().id ~ ":" ~ test.node_id if is_built else none, "seconds": none,
        "status": "success" if is_built else none, "measured": test.now, "weekday": walls[test.now] // 86400 % 7,
        "is_refresh": is_built and tidegauge._is_full_refresh(test.node_id)
    } %}

    {% set size, rejected, nulls = rows[0][0] | int, rows[0][1], {} %}
    {% for column, filled in zip(columns, (rows | map(attribute="2") | select | join).split(",")[1:]) if size %}
        {% do nulls.update({column.name: (size - filled | int) / size}) %}
    {% endfor %}
    {% set emptiest, most = tidegauge._emptiest(nulls) if nulls else [none, none] %}
    {% do return([dict(
        run, rows=size, rejected=none if rejected is none else rejected | int, nulls=nulls, null_rate=most,
        emptiest=emptiest, listed_nulls=tidegauge._as_many_as_fit(nulls.items() | map("list") | list, 3),
        set_aside=set_aside
    ), earlier]) %}
{% endmacro %}


{# What the next run needs, to compare each column's NULLs. That is their shares in this `run`; in the previous one, in
   case this one fails; and in the last that an acceptance has set aside, in case that is undone. #}
{% macro _run_carryover(run) %}
    {% set kept = [] %}
    {% for one in run.set_aside[:1] + [run.previous] if one %}
        {% do kept.append([one.run_id, one.nulls]) %}
    {% endfor %}
    {% do kept.append([run.run_id, run.listed_nulls]) %}
    {% do return({"nulls": kept}) %}
{% endmacro %}
