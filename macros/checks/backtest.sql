{# What a test that judges buckets tells the command of itself, `about`, and the `span` that the task asks it to replay.
   That is none if there is nothing to replay, or not yet: a country's calendar must come first. #}
{% macro _replay_of(test, plan) %}
    {% set task, kind, country = test.task, plan.rule.kind, plan.holidays.country %}
    {% set accepted = [] %}
    {% for note in test.history.notes.accept if note.since is not none %}
        {% do accepted.append(tidegauge._bucket_ranges(plan.grid, [[note.since, note.since]])[0][0]) %}
    {% endfor %}
    {% set about = dict(
        rule=plan.rule, grid=plan.grid, first=plan.first, last=plan.last, country=country,
        accepted=accepted, rows=[],
        segments=plan.get("segments", []) | map(attribute="name") | list
    ) %}
    {% set wanted = task.buckets.get(kind) %}
    {% if wanted and country and not tidegauge._supplied_calendar(country) %}
        {% do return({"about": dict(about, needs_calendar=true), "span": none}) %}
    {% endif %}
    {% set first, last = tidegauge._backtest_range(test, plan, [wanted, plan.last - plan.first + 1] | max) if wanted
        else [1, 0] %}
    {# `refit` compares a baseline with the newest buckets, wherever its window lies. #}
    {% set last = plan.last if wanted and task.get("refit") and kind == "fitted" else last %}
    {% do return({"about": about, "span": tidegauge._span(plan.grid, first, last) if first <= last else none}) %}
{% endmacro %}


{# The first and last bucket that the task's `first`, `last` and `all` ask for; otherwise the newest `wanted`. #}
{% macro _backtest_range(test, plan, wanted) %}
    {% set task, grid, ends = test.task, plan.grid, {"last": plan.last} %}
    {% if task.get("all") %}
        {% set extent = tidegauge._bucket_extent(test.dialect, test.source, plan.column, grid, plan.last) %}
        {% if not extent %} {% do return([1, 0]) %} {% endif %}
        {% do ends.update(first=extent[0], last=extent[1]) %}
    {% endif %}
    {% for end, side in [["first", 0], ["last", 1]] if task.get(end) %}
        {% set bucket = tidegauge._bucket_ranges(
            grid, tidegauge._time_ranges(test.who, end, task[end], test.zone)
        )[0][side] %}
        {% do ends.update({end: [bucket, plan.last] | min if side else bucket}) %}
    {% endfor %}
    {% set first = ends.get("first", ends["last"] - wanted + 1) %}
    {% if ends["last"] - first >= 100000 %}
        {% do tidegauge._stop(
            test.who, "a backtest covers at most 100,000 buckets, and this one would begin on "
                ~ tidegauge._bucket_name(grid, first) ~ "; give a later --from"
        ) %}
    {% endif %}
    {% do return([first, ends["last"]]) %}
{% endmacro %}


{# Some Verdicts as python/tidegauge/judging/verdicts.py reads them, each with the messages of its `findings`. `walls`
   say when each bucket begins. #}
{% macro _verdict_rows(test, verdicts, walls) %}
    {% set rows = [] %}
    {% for one in verdicts %}
        {% set messages = [] %}
        {% for finding in one["findings"] %}
            {% do messages.append(tidegauge._message(test.name, test.groups, finding)) %}
        {% endfor %}
        {% do rows.append([
            one["series"]["label"], one["bucket"], walls[one["bucket"]], one["on_holiday"], one["has_rows"],
            one["level"],
            one["observed"], one["expected"], one["warn_low"], one["warn_high"], one["fail_low"], one["fail_high"]
        ] + ([messages | join(" "), one["segments"], one["score"]] if messages else [])) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{% macro _span_walls(span) %}
    {% do return(dict(zip(
        range(span.first, span.last + 1), tidegauge._bucket_walls(span.grid, span.first, span.last)
    ))) %}
{% endmacro %}


{# The answer for a table that is counted whole: what each recorded run said, and the `current` Verdicts. #}
{% macro _recorded_runs(test, rule, current, excluded) %}
    {% set about = {"rule": rule, "grid": none, "rows": [], "current": [], "accepted": []} %}
    {% for note in test.history.notes.accept if note.since is not none %}
        {% do about.accepted.append([note.since, note.clock] | min) %}
    {% endfor %}
    {% if not test.task.buckets.get(rule.kind) %} {% do return(tidegauge._answer(test, about)) %} {% endif %}
    {% set recorded = tidegauge._recorded_counts(test.history)
        | sort(attribute="recorded_at") | sort(attribute="measured_at") %}
    {% set times, verdicts = recorded | map(attribute="measured_at") | list, [] %}
    {% set walls = dict(zip(times, tidegauge._walls(test.zone, times))) %}
    {% for run in recorded %}
        {% do verdicts.append(tidegauge._volume_verdict(tidegauge._series(run.series, "count", [], run.series), dict(
            run, bucket=run.measured_at, wall=walls[run.measured_at], observed=run.value, state="judged",
            level="excluded" if tidegauge._is_within(run.measured_at // 1, excluded + test.history.snoozed)
                else run.level,
            reason="unknown" if run.value is none
                else "empty_table" if not (run.value or run.series or rule.may_be_empty) else "recorded"
        ), {"rule": rule, "span": none})) %}
    {% endfor %}
    {% do walls.setdefault((test.now // 1) | int, tidegauge._wall(test.zone, test.now // 1)) %}
    {% do return(tidegauge._answer(test, dict(
        about, rows=tidegauge._verdict_rows(test, verdicts, walls),
        current=tidegauge._verdict_rows(test, current, walls)
    ))) %}
{% endmacro %}
