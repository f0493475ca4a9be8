{% macro _check_freshness(test, given) %}
    {% set dialect, who, named = test.dialect, test.who, given.timestamp_column or given.column_name %}
    {% set limits = tidegauge._age_limits(who, given, test.zone, test.now) %}
    {% set holidays = tidegauge._holidays(who, given.holidays, test.zone) %}
    {% set days = tidegauge._bucket(who, "day", test.zone, test.now) %}
    {% set schedule = tidegauge._schedule(days, test.now) %}
    {% set wanted = {
        "carryover": given.group_by, "country": holidays.country,
        "observations": not (limits or test.task)
            and {"oldest": schedule.finished - schedule.times | length, "times": schedule.times, "kind": test.kind}
    } if given.group_by or not limits or holidays.country else none %}
    {% set test = tidegauge._inspected(test, given, [tidegauge._key_names(named), test.zone], [named], wanted) %}
    {% set plan = {
        "limits": limits, "column": tidegauge._time_column(test, "timestamp_column", named, given),
        "holidays": holidays, "weekdays": tidegauge._weekdays(who, given.weekdays),
        "most_groups": tidegauge._most_groups(not limits) if test.groups else none
    } %}
    {% if test.task %}
        {% do return(
            tidegauge._answer(test, {"country": holidays.country}) if limits else tidegauge._backtest_pauses(test, plan)
        ) %}
    {% endif %}

    {# Five minutes are allowed for clocks that differ, counted from this moment, since the build may itself have
       stamped rows. #}
    {% set horizon = (test.now if tidegauge._settings().is_backfill else tidegauge._real_time()) // 1 + 300 %}
    {% set calendar = tidegauge._holiday_days(test, holidays, tidegauge._wall(test.zone, test.now) // 86400) %}
    {% set read = tidegauge._fixed_freshness(test, plan, calendar.days, horizon) if limits
        else tidegauge._learnt_freshness(test, plan, calendar.days, (test.now // 1) | int, 1, horizon) %}
    {% set own = [["newest", "date" if plan.column.is_date else dialect.timestamp], ["age_seconds", "bigint"]] %}
    {% set columns = tidegauge._finding_columns(dialect, own, test.groups, test.columns) %}
    {% if not test.scans %} {% do return(tidegauge._conclude(test, columns, read.query)) %} {% endif %}

    {% set allowed = {"verdicts": read.verdicts} if limits else tidegauge._allowing_lateness(test, read, schedule) %}
    {% set vanished = tidegauge._vanished_groups(test, allowed.verdicts) %}
    {% set is_snoozed = not limits and test.history.is_snoozed %}
    {% set verdicts = tidegauge._without_closed_groups(test, allowed.verdicts) %}
    {% set flagged, findings = verdicts | selectattr("level", "in", ["warn", "fail"]) | list, [] %}
    {% for one in flagged | selectattr("newest", "none") | list
        + flagged | rejectattr("newest", "none") | sort(attribute="newest") | list %}
        {% do findings.append(tidegauge._freshness_finding(one, plan.column, test.zone, limits, read.where)) %}
    {% endfor %}
    {% if not is_snoozed %}
        {% do findings.extend(
            tidegauge._vanished_findings(vanished.groups, limits and limits.ages.fail, test.now) if read.verdicts
                else [
                    tidegauge._freshness_finding(
                        {"level": "fail", "series": "", "newest": none}, plan.column, test.zone, limits, read.where
                    )
                ]
        ) %}
    {% endif %}
    {% set ages = [] %}
    {% for one in verdicts if not limits and one["newest"] is not none %}
        {% do ages.append(tidegauge._age_verdict(test, plan, one, 0, read.where)) %}
    {% endfor %}
    {% set counts = {
        "future": read.rows | map(attribute="1") | map("int") | sum,
        "placeholders": read.rows | map(attribute="2") | map("int") | sum,
        "learning": verdicts | selectattr("level", "eq", "learning") | list | length
    } %}
    {% do return(
        tidegauge._conclude(
            test, columns, read.query,
            {
                "findings": findings, "carryover": vanished.carryover if test.groups else none,
                "observed": allowed.get("observed"),
                "verdict_rows": tidegauge._whole_table_rows(test, ages),
                "notices": calendar.notices + vanished.notices
                    + tidegauge._freshness_notices(plan.column.name, counts, test.groups != [], is_snoozed)
            }
        )
    ) %}
{% endmacro %}


{# For limits that the user set: the `query`, its `rows`, the `verdicts` on each series, and `where` it looked. #}
{% macro _fixed_freshness(test, plan, holidays, horizon) %}
    {% set ages, verdicts = plan.limits.ages, [] %}
    {% set days = [91, 2 * (ages.fail or ages.warn or 0) // 86400 + 1] | max %}
    {% set query = tidegauge._ages_sql(
        test.dialect, test.source, test.groups, plan.column, test.zone, horizon, horizon - days * 86400,
        plan.most_groups
    ) %}
    {% set rows = tidegauge._count_rows(test, query, plan.most_groups) if test.scans else [] %}
    {% set instants = (rows | map(attribute="3") | reject("none") | map("float") | list + [test.now]) | sort %}
    {% set times = dict(zip(instants, tidegauge._open_times(test.zone, instants, plan.weekdays, holidays))) %}
    {% for row in rows | sort(attribute="0", case_sensitive=true) %}
        {% set newest = none if row[3] is none else row[3] | float %}
        {% set waited = none if newest is none else [times[test.now] - times[newest], 0] | max %}
        {% do verdicts.append({
            "series": row[0], "newest": newest, "future": row[1], "waited": waited,
            "age": none if newest is none else [test.now - newest, 0] | max,
            "level": "fail" if newest is none or ages.fail is not none and waited >= ages.fail
                else "warn" if ages.warn is not none and waited >= ages.warn else "pass"
        }) %}
    {% endfor %}
    {% do return({
        "query": query, "rows": rows, "verdicts": verdicts,
        "where": " in the partitions of the last " ~ days ~ " days" if plan.column.partition else ""
    }) %}
{% endmacro %}


{# The `groups` that the last run's carryover names and that have no verdict now, each as [series, the instant of its
   newest row], and this run's `carryover`. A group is missed until it is back or accepted. #}
{% macro _vanished_groups(test, verdicts) %}
    {% set before, newest, vanished = test.history.notes.get("carryover", {}), {}, [] %}
    {% set accepted = tidegauge._accepted_since(
        test.history, before.get("accepted", []) + before.get("forgiven", [])
    ) %}
    {% for one in verdicts %}
        {% do newest.update({one["series"]: one["newest"] and one["newest"] | int}) %}
    {% endfor %}
    {% for item in before.get("groups", [])
        if item[0] not in newest and not tidegauge._decisions_for(accepted, test.groups, item[0]) %}
        {% do vanished.append(item) %}
    {% endfor %}
    {% set groups = tidegauge._as_many_as_fit(vanished + newest | dictsort | map("list") | list) %}
    {% set ids = test.history.decisions | selectattr("kind", "eq", "accept") | map(attribute="id") | list %}
    {% set forgotten = vanished | length + newest | length - groups | length %}
    {% do return({
        "groups": vanished, "carryover": {"accepted": ids, "groups": groups},
        "notices": [
            "it has more groups than it can remember, so it would not notice if all rows of one of the last "
                ~ tidegauge._thousands(forgotten) ~ " were deleted."
        ] if forgotten else []
    }) %}
{% endmacro %}


{# The `verdicts`, less those on groups that have closed: an acceptance names each with its newest row then, and holds
   until it has a newer one. #}
{% macro _without_closed_groups(test, verdicts) %}
    {% set closed, kept = {}, [] %}
    {% for one in test.history.decisions if one.kind == "accept" %}
        {% do closed.update(dict(one.note.get("closed") or [])) %}
    {% endfor %}
    {% for one in verdicts if closed
        and not (one["series"] in closed and (one["newest"] or 0) // 1 <= closed[one["series"]]) %}
        {% do kept.append(one) %}
    {% endfor %}
    {% do return(kept if closed else verdicts) %}
{% endmacro %}
