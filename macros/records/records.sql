{# The four records that pass between the layers. Each is built here and nowhere else. #}

{# One measure of one table, group or segment.

   name        what the store calls it. The rows of the table are "", and those of a group have that group's text
   kind        count, ratio, share or value; slice for the rows of a segment's value; detail for what only helps a judge
   amounts     one for each bucket from the oldest that is read to the newest that has finished; none if unknown
   group       its group, as sql/series.sql spells one
   rewrites    the worst level of a change to its past. That is compared but never reported if "unreported", and not
               compared if none
   is_kept     whether the store remembers it
   unit        series of one unit are due together
   unfinished  what the bucket that has not finished holds so far
   field, slice, measure   the column, the segment's value and the measure, where a sentence names them
   label       what a backtest calls it
   about       whatever its own test must know of it #}
{% macro _series(
    name, kind, amounts, group="", rewrites=none, is_kept=true, unit=none, unfinished=0, field=none, slice=none,
    measure=none, label=none, about=none
) %}
    {% do return({
        "name": name, "kind": kind, "amounts": amounts, "group": group, "rewrites": rewrites, "is_kept": is_kept,
        "unit": unit or name, "unfinished": unfinished, "field": field, "slice": slice, "measure": measure,
        "label": name if label is none else label, "about": about
    }) %}
{% endmacro %}


{# What one run saw of one bucket.

   at       the run's clock
   age      how many newer buckets had finished by then
   seen     each series' amount, by its name
   changed  for each series that differs from its last unflagged amount: [that amount, the bucket's age then, when the
            change was first flagged or none]
   flagged  the groups whose verdict on it is a warning or a failure #}
{% macro _observation(at, age, seen, changed, flagged) %}
    {% do return({"at": at, "age": age, "seen": seen, "changed": changed, "flagged": flagged}) %}
{% endmacro %}


{# One bucket of one `series`; for a whole table, one run. python/tidegauge/judging/verdicts.py reads it.

   judged    has what was observed and expected, the four bounds, the level and its reason
   level     pass, warn, fail, learning, excluded or waiting
   findings  as explain/findings.sql describes them. Those on a slice leave the level as it is
   segments  the [column, value] of each slice that is off, with empty ones for hours
   score     how far the oddest of those is out: 1 is just odd #}
{% macro _verdict(series, bucket, judged, findings=[], segments=[], score=0) %}
    {% do return({
        "series": series, "bucket": bucket, "observed": judged["observed"], "expected": judged.get("expected"),
        "warn_low": judged.get("warn_low"), "warn_high": judged.get("warn_high"), "fail_low": judged.get("fail_low"),
        "fail_high": judged.get("fail_high"), "level": judged["level"], "reason": judged.get("reason"),
        "on_holiday": judged.get("on_holiday", false), "has_rows": judged.get("has_rows", true), "findings": findings,
        "segments": segments, "score": score
    }) %}
{% endmacro %}


{# A snooze or an acceptance, from its `note` in the store.

   group    the [column in lower case, value]s that it is for; empty for the whole test
   snoozed  the ranges of instants that are neither judged nor learnt from
   since    the instant from which an accepted level holds, or none
   made     what had been recorded by this real time counts as good; `clock` is the test's own time then
   reopens  true if all that is recorded later is history, whenever it was measured
   note     who and why, and any columns or differences that were accepted #}
{% macro _decision(note, snoozed) %}
    {% set group = [] %}
    {% for column, value in note.get("group") or [] %} {% do group.append([column | lower, value]) %} {% endfor %}
    {% do return({
        "id": note.id, "kind": "snooze" if snoozed else "accept", "group": group, "snoozed": snoozed,
        "since": note.get("since"), "made": note.get("made", 0), "clock": note.get("clock", 0),
        "reopens": not note.get("due"), "note": note
    }) %}
{% endmacro %}


{# A verdict's `low` and `high` as the bounds of a test that flags at one `level`. #}
{% macro _bounds_at(level, low, high) %}
    {% do return({
        "warn_low": low, "warn_high": high, "fail_low": low if level == "fail" else none,
        "fail_high": high if level == "fail" else none
    }) %}
{% endmacro %}
