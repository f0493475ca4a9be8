{# Learnt freshness at so many `hours`, the last of which is the instant `now`. It gives what `_fixed_freshness` does.
   An acceptance forgets the pauses before it. #}
{% macro _learnt_freshness(test, plan, holidays, now, hours, horizon) %}
    {% set tuned, accepted = tidegauge._pause_tuning(), test.history.acceptance
        and test.history.acceptance.since - 0.001 %}
    {% set first, begins = 168 * (tuned.weeks + 1) + 4, now - 3600 * (hours - 1) %}
    {% set oldest = ([begins - tuned.days_read * 86400] + ([accepted // 1] if accepted and accepted < now else []))
        | max %}
    {% set origin = begins - 3600 * first %}
    {% set query = tidegauge._ages_sql(
        test.dialect, test.source, test.groups, plan.column, test.zone, horizon, oldest, plan.most_groups,
        {"origin": origin}
    ) %}
    {% set rows = tidegauge._count_rows(test, query, plan.most_groups) if test.scans else [] %}
    {% set by_series = {} %}
    {% set verdicts = [] %}
    {% for row in rows %} {% do by_series.setdefault(row[0], []).append(row) %} {% endfor %}
    {% set clock = rows and tidegauge._pause_clock(test, plan, holidays, tidegauge._range(origin, now + 1, 3600)) %}
    {% set decisions = test.history.of_groups %}
    {% for series, own in by_series | dictsort(true) %}
        {% do verdicts.extend(tidegauge._series_pause_verdicts(
            test, plan, clock, first, series, own, tidegauge._decisions_for(decisions, test.groups, series)
        )) %}
    {% endfor %}
    {% do return({
        "query": query, "rows": rows, "by_series": by_series, "verdicts": verdicts,
        "where": " in the last " ~ tuned.days_read ~ " days"
    }) %}
{% endmacro %}


{# The clock of judge/pauses.sql at some hourly `instants`. Holidays and snoozed days are `closed`. #}
{% macro _pause_clock(test, plan, holidays, instants) %}
    {% set closed, marks = holidays | list, [] %}
    {% for first, last in test.history.snoozed %}
        {% set ends = tidegauge._walls(
            test.zone, [[first, instants[0] - 400 * 86400] | max, [last, instants[-1]] | min]
        ) %}
        {% do closed.extend(range((ends[0] // 86400) | int, (ends[1] // 86400) | int + 1)) %}
    {% endfor %}
    {% if holidays %}
        {% set walls = tidegauge._walls(test.zone, instants) %}
        {% set origin = (walls[0] // 86400) | int %}
        {% set days = tidegauge._holiday_marks(
            {"months": none, "seconds": 86400}, origin, walls | length // 24 + 3, holidays
        ) %}
        {% for wall in walls %} {% do marks.append(days[(wall // 86400) | int - origin]) %} {% endfor %}
    {% endif %}
    {% do return({
        "instants": instants, "closed": closed, "marks": marks or ([""] * instants | length) | list,
        "times": tidegauge._open_times(test.zone, instants, plan.weekdays, closed)
    }) %}
{% endmacro %}


{# The verdicts on one series, from its `rows`, at the hours of the clock from `first` on. #}
{% macro _series_pause_verdicts(test, plan, clock, first, series, rows, decisions) %}
    {% set since = decisions | map(attribute="since") | reject("none") | list %}
    {% set loads = tidegauge._loads_of(rows, since | max if since else none, clock.times | length - 1) %}
    {% set snoozed, verdicts = test.history.snoozed + decisions | map(attribute="snoozed") | sum(start=[]), [] %}
    {% if since and not loads %} {% do return([]) %} {% endif %}
    {% set judged = tidegauge._pause_verdicts(dict(
        loads, newest=tidegauge._open_times(test.zone, loads.newest, plan.weekdays, clock.closed),
        earliest=tidegauge._open_times(test.zone, loads.earliest, plan.weekdays, clock.closed)
    ), clock, first) if loads else [{"level": "fail", "load": none}] * (clock.times | length - first) %}
    {% set future = rows | map(attribute="1") | map("int") | sum %}
    {% for one, instant, mark in zip(judged, clock.instants[first:], clock.marks[first:]) %}
        {% set newest = none if one["load"] is none else loads["newest"][one["load"]] %}
        {% do verdicts.append(dict(
            one, series=series, newest=newest, future=future, instant=instant, on_holiday=mark == "holiday",
            age=none if newest is none else instant - newest if instant > newest else 0,
            level="excluded" if snoozed and tidegauge._is_within(instant, snoozed) else one["level"]
        )) %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}


{# The `verdicts` that were `read`, of which none is flagged at an age that earlier runs saw while rows were on their
   way; and what is `observed`: each series' newest row, in the run's summary. #}
{% macro _allowing_lateness(test, read, schedule) %}
    {% set past, verdicts, newest = tidegauge._past(test.history), [], {} %}
    {% set runs = tidegauge._comparable_runs(past.runs, schedule) %}
    {% for one in read.verdicts %}
        {% set is_overdue = one["level"] in ["warn", "fail"] and one["newest"] is not none %}
        {% set loads = read.by_series[one.series] | map(attribute="4") | reject("none") | map("float") | list
            if is_overdue else [] %}
        {% set allowed = tidegauge._age_while_late(one.series, loads, runs, schedule) if is_overdue else 0 %}
        {% do verdicts.append(one if allowed <= one.get("allowed", 0) else dict(
            one, allowed=allowed, waited=one.age, basis="weekly", level="pass" if one.age <= allowed else one.level
        )) %}
    {% endfor %}
    {% set dated = read.verdicts | rejectattr("newest", "none") | list %}
    {% for one in (dated | sort(attribute="newest"))[:tidegauge._history_tuning().groups_kept] %}
        {% do newest.update({one.series: one.newest}) %}
    {% endfor %}
    {% set run = {"at": test.now, "finished": schedule.finished, "test": test.id, "newest": newest} %}
    {% set is_same_hour = past.previous and past.previous.at // 3600 == test.now // 3600 %}
    {% do return({
        "verdicts": verdicts,
        "observed": none if past.is_foreign or is_same_hour else tidegauge._observed({}, run, test.now + 30 * 86400)
    }) %}
{% endmacro %}


{# What was `judged` of a series that has rows as a Verdict, whose amounts are ages in seconds. #}
{% macro _age_verdict(test, plan, judged, bucket, where) %}
    {% set shut = judged["age"] - judged["waited"] %}
    {% do return(tidegauge._verdict(
        tidegauge._series(judged["series"], "value", [], judged["series"]), bucket,
        dict(
            judged, observed=judged["age"], expected=none if judged["usual"] is none else judged["usual"] + shut,
            warn_high=judged["allowed"] + shut
        ),
        [tidegauge._freshness_finding(judged, plan.column, test.zone, none, where)]
            if judged["level"] in ["warn", "fail"] else []
    )) %}
{% endmacro %}


{# A backtest tests it at the start of every hour, from the first at which a series had rows. #}
{% macro _backtest_pauses(test, plan) %}
    {% set grid, verdicts = tidegauge._bucket(test.who, "hour", test.zone, test.now), [] %}
    {% set hour = tidegauge._bucket_at(grid, test.now) %}
    {% set replay = tidegauge._replay_of(
        test, dict(plan, rule={"kind": "pauses"}, grid=grid, first=hour, last=hour)
    ) %}
    {% set span = replay.span %}
    {% if not span %} {% do return(tidegauge._answer(test, replay.about)) %} {% endif %}
    {% set now = tidegauge._bucket_begins(grid, span.last) %}
    {% set holidays = tidegauge._holiday_days(test, plan.holidays, span.last_period) %}
    {% set read = tidegauge._learnt_freshness(test, plan, holidays.days, now, span.last - span.first + 1, now + 1) %}
    {% for one in read.verdicts if one["newest"] is not none %}
        {% do verdicts.append(tidegauge._age_verdict(
            test, plan, one, span.last - (now - one["instant"]) // 3600, read.where
        )) %}
    {% endfor %}
    {% do return(tidegauge._answer(
        test, dict(replay.about, rows=tidegauge._verdict_rows(test, verdicts, tidegauge._span_walls(span)))
    )) %}
{% endmacro %}
