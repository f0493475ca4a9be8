{# What the tests that judge buckets share. #}

{# What they want of the store. #}
{% macro _bucket_wants(test, timing) %}
    {% set schedule = tidegauge._schedule(timing.grid, test.now) %}
    {% set first = timing.last - timing.judged - timing.reach
        - tidegauge._days_in_buckets(schedule, tidegauge._history_tuning().longest_wait_days) %}
    {% set oldest = tidegauge._span(timing.grid, first, timing.last).oldest %}
    {% do return({
        "country": timing.holidays.country, "built": tidegauge._is_table_model(test.node_id) and test.node_id,
        "observations": not test.task and {"oldest": oldest, "times": schedule.times, "kind": test.kind}
    }) %}
{% endmacro %}


{# Their `plan`: what arguments/buckets.sql gives as their `timing`, their time `column`, the ranges of buckets that are
   `excluded`, the `decisions` on single groups, and the defaults of pipeline/driver.sql. Without a judge_last of the
   user's a test `catches_up` on the buckets that fell due since its last run. #}
{% macro _bucket_plan(test, given, timing) %}
    {% set excluded = tidegauge._time_ranges(test.who, "exclude", given.exclude, test.zone) + test.history.snoozed %}
    {% do return(dict(
        timing, first=timing.last - timing.judged + 1, catches_up=not given.judge_last,
        column=tidegauge._time_column(test, "timestamp_column", given.timestamp_column, given, timing.grid),
        excluded=tidegauge._bucket_ranges(timing.grid, excluded), decisions=test.history.of_groups,
        layout=none, direction="both", reports_loads=false, waits=true, judges_all=false, only=none,
        word=tidegauge._newest_findings_first
    )) %}
{% endmacro %}


{# The `days` that are holidays, and `notices` if a country's are not known up to the day `through`. They come from the
   command if it is running, and else from the store. #}
{% macro _holiday_days(test, holidays, through) %}
    {% set country = holidays.country %}
    {% if not country or through is none %} {% do return({"days": holidays.days, "notices": []}) %} {% endif %}
    {% set calendar = test.task and tidegauge._supplied_calendar(country) or test.history.notes.get("calendar") %}
    {% do return({
        "days": calendar.days if calendar else [],
        "notices": [] if calendar and calendar.through >= through else [
            "no holiday calendar for " ~ country ~ " is stored" ~ (" for this year" if calendar else "")
            ~ ", so it was judged without holidays. Run `tidegauge refit`, which also checks the code."
        ]
    }) %}
{% endmacro %}


{# The calendar of time/calendar.sql for a span, with what the user has decided: the ranges of buckets that are
   `excluded`, and the slots at which an acceptance `restarts` the level. #}
{% macro _judges_calendar(test, plan, span) %}
    {% set through = none if span.grid.months else span.last_period * (7 if span.grid.name == "week" else 1) %}
    {% set holidays = tidegauge._holiday_days(test, plan.holidays, through) %}
    {% set calendar = dict(
        tidegauge._calendar(span, holidays.days), span=span, oldest=span.oldest, first=span.first,
        look_back=span.look_back,
        any_holiday_closes=plan.holidays.days != [], excluded=plan.excluded, restarts=[], notices=holidays.notices
    ) %}
    {% set accepted = test.history.decisions | selectattr("kind", "eq", "accept") | rejectattr("group") | list %}
    {% do return(tidegauge._with_decisions(calendar, accepted)) %}
{% endmacro %}


{# A calendar with some snoozes and acceptances added. #}
{% macro _with_decisions(calendar, decisions) %}
    {% if not decisions %} {% do return(calendar) %} {% endif %}
    {% set span, excluded, restarts = calendar.span, calendar.excluded | list, calendar.restarts | list %}
    {% for one in decisions %}
        {% do excluded.extend(tidegauge._bucket_ranges(span.grid, one.snoozed)) %}
        {% set since = one.since %}
        {% for bucket, _ in tidegauge._bucket_ranges(span.grid, [] if since is none else [[since, since]])
            if bucket >= span.oldest and bucket <= span.last %}
            {% do restarts.append(
                tidegauge._bucket_walls(span.grid, bucket, bucket)[0] // 3600 - 24 * span.oldest_period if span.hourly
                    else bucket - span.oldest
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return(dict(calendar, excluded=excluded, restarts=restarts)) %}
{% endmacro %}


{# For a test that reads only its newest buckets: how many of them, whether it `rereads` all each week, and the `layout`
   of what it `measures`, which is a list of SQL. Stored buckets serve only a run of the same layout. #}
{% macro _rescanning(test, given, plan, measures) %}
    {% set column, rescan_last = plan.column, tidegauge._number(test.who, "rescan_last", given.rescan_last, "whole") %}
    {% do return({
        "rescan_last": 3 if rescan_last is none else rescan_last, "rereads": rescan_last is none,
        "layout": tidegauge._digest([
            measures, test.groups | map(attribute="sql") | list, test.where, test.place, column.sql, column.stored_as,
            column.per_second, column.zone, plan.grid.name, plan.grid.zone, plan.grid.shift
        ], 16)
    }) %}
{% endmacro %}
