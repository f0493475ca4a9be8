{# The driver of every test that judges buckets:

   read the history -> measure -> what changed? -> which buckets are due? -> judge -> word -> record

   A test adds these to the `plan` of checks/buckets.sql:

   measure      a macro (test, plan, span, reading) for the `query`, the `series` by name, and the count of
                `placeholders`. The series named "" is the table's rows. reading.sql says what a `reading` is
   judge        a macro (test, plan, calendar, measured, buckets_of) for the `verdicts` and the `notices` on them.
                `buckets_of` is as `_progress` gives it. A plan with `only` some names is for the bounds of those series
   word         a macro (test, plan, flagged verdicts) for their findings, in order
   word_change  a macro for a finding on a restated past, as explain/changes.sql calls it
   layout       for a test that reads only its newest `rescan_last` buckets, a digest of what it measures; else none
   direction    the changes that it watches: both, drop or spike
   waits        true if it waits for late rows; if false, every finished bucket is due
   judges_all   true if it judges the whole look-back at every run
   reports_loads  true if it warns when no rows at all have come while it waits

   It gives an outcome for `_conclude`, with the `query` and what the judge gave as `judged`. #}
{% macro _run_pipeline(test, plan) %}
    {% set stored, schedule = tidegauge._past(test.history), tidegauge._schedule(plan.grid, test.now) %}
    {% set is_unconverted = not stored.previous and ("carryover" in test.history.notes or test.history.notes.bucket) %}
    {% set stored = tidegauge._converted_past(test, plan, schedule, none, none) if is_unconverted else stored %}
    {% set span = tidegauge._span(
        plan.grid, tidegauge._first_unjudged(plan, stored.previous, schedule), schedule.finished
    ) %}
    {# If a partial reading shows that the past has changed, or flags anything, all is read and judged again. #}
    {% for may_be_partial in [true, false] %}
        {% set reading = tidegauge._reading(test, plan, span, stored, may_be_partial) %}
        {% set measured = plan.measure(test, plan, span, reading) %}
        {% if not test.scans %} {% do return({"query": measured.query, "judged": {}}) %} {% endif %}
        {% set past = tidegauge._converted_past(test, plan, schedule, span, measured.series)
            if is_unconverted and not plan.layout else stored %}
        {% set seen = tidegauge._observe(measured, past, span, schedule) %}
        {% if reading.is_whole or not tidegauge._has_settled_change(measured, seen, reading) %}
            {% set run = tidegauge._judge_run(test, plan, span, schedule, past, measured, seen) %}
            {% if reading.is_whole or not run.doubts_the_store %}
                {% do return(tidegauge._outcome_of_run(test, plan, dict(run, is_whole=reading.is_whole))) %}
            {% endif %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# A backtest is the same over more buckets, with no history. #}
{% macro _run_backtest(test, plan) %}
    {% set replay = tidegauge._replay_of(test, plan) %}
    {% if not replay.span %} {% do return(tidegauge._answer(test, replay.about)) %} {% endif %}
    {% set span = replay.span %}
    {% set reading = tidegauge._reading(test, plan, span, tidegauge._no_past(), false) %}
    {% set measured = plan.measure(test, plan, span, reading) %}
    {% set buckets_of = {"": {"buckets": tidegauge._range(span.first, span.last + 1), "shares": {}}} %}
    {% set judged = tidegauge._judge_buckets(test, plan, span, measured, buckets_of) %}
    {% do return(tidegauge._answer(test, dict(
        replay.about, rows=tidegauge._verdict_rows(test, judged.verdicts, tidegauge._span_walls(span)),
        is_sparse=judged.get("is_sparse")
    ))) %}
{% endmacro %}


{% macro _judge_buckets(test, plan, span, measured, buckets_of) %}
    {% set buckets = buckets_of.values() | map(attribute="buckets") | sum(start=[]) | list %}
    {% set judged_span = tidegauge._within_span(span, buckets | min, buckets | max) %}
    {% set calendar = tidegauge._judges_calendar(test, plan, judged_span) %}
    {% set judged = plan.judge(test, plan, calendar, measured, buckets_of) %}
    {% do return(dict(judged, notices=calendar.notices + judged.notices)) %}
{% endmacro %}


{# Judge one run, from what it has `measured` and how that differs from the store (`seen`). `doubts_the_store` is true
   if it flags a value against a forecast. After a partial reading the driver then reads the whole look-back, in case
   the forecast came from stored buckets that are out of date. #}
{% macro _judge_run(test, plan, span, schedule, past, measured, seen) %}
    {% set kept = measured.series.values() | selectattr("is_kept") | list %}
    {% set accepted = tidegauge._accepted_since(test.history, past.previous.accepted) if past.previous else [] %}
    {% set history = tidegauge._revision_history(
        past, tidegauge._with_present(past, seen, schedule), schedule,
        ([0] + test.history.decisions | selectattr("kind", "eq", "accept") | map(attribute="clock") | list) | max
    ) %}
    {% set changes = tidegauge._changes(test, plan, span, past, history, measured, seen, accepted) %}
    {% set may_be_late = plan.waits and history.revisions and history.runs %}
    {% set due = tidegauge._due_buckets(kept, history, span.oldest, plan.last) if may_be_late
        else {"": tidegauge._punctual(plan.last)} %}
    {% set again = changes.again + tidegauge._now_whole(past, due[""], span) %}
    {% set progress = tidegauge._progress(plan, due, again, past.previous, schedule, accepted != []) %}
    {% set judged = tidegauge._judge_buckets(test, plan, span, measured, progress.buckets_of) %}

    {# If history was rewritten, judge the newest buckets against the old amounts too, so that they are not blamed for
       the rewrite. #}
    {% set verdicts = judged.verdicts %}
    {% if changes.restated and verdicts | selectattr("findings") | list %}
        {% set earlier = tidegauge._as_it_was(measured, changes, span.oldest) %}
        {% set verdicts = tidegauge._milder(
            verdicts, tidegauge._judge_buckets(test, plan, span, earlier, progress.buckets_of).verdicts
        ) %}
    {% endif %}
    {% do return({
        "span": span, "schedule": schedule, "past": past, "measured": measured, "seen": seen, "history": history,
        "accepted": accepted, "changes": changes, "due": due, "progress": progress, "verdicts": verdicts,
        "judged": judged,
        "doubts_the_store": verdicts | selectattr("findings") | rejectattr("expected", "none") | list != []
    }) %}
{% endmacro %}


{# Replace each flagged one of the `verdicts` by the verdict on the same bucket among the `others`, if that one
   passes. #}
{% macro _milder(verdicts, others) %}
    {% set passed, found = {}, [] %}
    {% for one in others if one.level == "pass" and not one.findings %}
        {% do passed.update({one.bucket ~ " " ~ one.series.name: one}) %}
    {% endfor %}
    {% for one in verdicts %}
        {% set milder = passed.get(one.bucket ~ " " ~ one.series.name) if one["findings"] else none %}
        {% do found.append(milder if milder and milder.observed == one.observed else one) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
