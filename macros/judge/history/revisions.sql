{# The tuned numbers of the rules on late rows and on a changed past. docs/detection.md explains the rules.

   due_share, whole_share   the share of its rows from which a bucket is judged, and from which it counts as complete
   longest_wait_days        a bucket is due by then, however late rows come
   late_share               a run saw rows late if the newest bucket had less than this share of what it has now
   room_in_scatters         how much wider the bounds of a bucket that is still filling are
   unsettled_from           a usual change this large makes a measure wait
   matters_from             by the kind of series, the least change of a past bucket that is a finding
   usual_factor             a change may be so many times the usual one
   filling_days             until usual changes are known, only buckets this young may grow
   losing_days              only buckets this young may usually lose rows
   learning_days            for so long, a new test also learns from flagged changes
   weeks_around             how far on each side a repair is compared with its weekday
   fewest_buckets           a change of most of the past needs at least so many
   found_again_share        the share of lost rows that must turn up in newer buckets, for them to have moved;
                            found_again_in_small_steps if each bucket lost few
   regrouped_share          a group's rows moved to another if the table's total changed by less than this share of them
   noticed_from             a smaller change of an old bucket is not stored yet
   settled_change           this change of a settled bucket makes a test read its whole look-back #}
{% macro _history_tuning() %}
    {% set shared = tidegauge._shared_tuning() %}
    {% do return(dict(
        shared, due_share=0.5, whole_share=0.97, longest_wait_days=21, late_share=0.9, room_in_scatters=2,
        unsettled_from=0.05,
        matters_from={"count": shared.warn_share, "ratio": shared.warn_share, "share": 0.05, "value": 0.05},
        usual_factor=2, filling_days=3, losing_days=14, learning_days=14, weeks_around=3, fewest_buckets=3,
        found_again_share=0.9, found_again_in_small_steps=0.5, regrouped_share=0.5, noticed_from=0.005,
        settled_change=0.01, days_between_whole_reads=7, groups_kept=200, flagged_groups_kept=50, charted_series=3
    )) %}
{% endmacro %}


{# So many `days` in buckets. For weeks and months any number of days is the newest one. #}
{% macro _days_in_buckets(schedule, days) %} {% do return(days * schedule.per_day or 1) %} {% endmacro %}


{# Of the `runs`, the one nearest to each of the schedule's times, by how many steps `back` that is. #}
{% macro _comparable_runs(runs, schedule) %}
    {% set nearest = {} %}
    {% for run in runs %}
        {% set back = ((schedule["finished"] - run["finished"]) / schedule["step"] + 0.5) | int %}
        {% if back >= 1 and back <= schedule["times"] | length %}
            {% set offset = (run["at"] - schedule["times"][back - 1]) | abs %}
            {% if back not in nearest or offset <= nearest[back]["offset"] %}
                {% do nearest.update({back: dict(run, back=back, offset=offset)}) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {% do return(nearest | dictsort | map("last") | list) %}
{% endmacro %}


{# Each time that one of the `buckets` differed from one of the comparable `runs` to the next, or to the present run,
   which is 0 `back`: what was seen `before` and `after`, at which `age`, what had been `flagged` and what then stood
   `changed`.

   A change that was flagged `is_trusted` to show what is usual only in the test's first two weeks, or if an acceptance
   came after it. #}
{% macro _revisions(buckets, runs, schedule, trusted_until) %}
    {% set found, oldest_first, seen_by = [], runs | reverse | list + [dict(schedule, at=1e300, back=0)], {} %}
    {% for bucket, observations in buckets.items() if observations[1:] %}
        {% set by_run = {} %}
        {% for one in observations %}
            {% if one["at"] not in seen_by %}
                {% do seen_by.update({one["at"]: oldest_first | selectattr("at", "ge", one["at"]) | first}) %}
            {% endif %}
            {% do by_run.update({seen_by[one["at"]]["back"]: one}) %}
        {% endfor %}
        {% set ordered = by_run.values() | list %}
        {% for before, after in zip(ordered, ordered[1:]) %}
            {% set run = seen_by[after["at"]] %}
            {% do found.append({
                "back": run["back"], "bucket": bucket, "age": run["finished"] - bucket,
                "before": before["seen"], "after": after["seen"],
                "changed": after["changed"], "flagged": before["flagged"],
                "is_trusted": after["at"] <= trusted_until
            }) %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# How much a `series` usually changes from one run to the next, by the age of the bucket. For each age it gives a list
   with a share for each day of the week, from today's backward. `side` is 1 for growth, -1 for loss and 0 for either.

   A change is usual if at least two runs saw it, and so did most runs of one of the history's `samples`: all of the
   runs, those since the last acceptance, or those on one weekday. #}
{% macro _usual_steps(series, history, side) %}
    {% set name, group, kind, steps, usual = series.name, series.group, series.kind, {}, {} %}
    {% set fewest = tidegauge._history_tuning().rows_that_matter if kind == "slice" else 0 %}
    {% for revision in history.revisions if revision["back"] %}
        {% set old, new = revision["before"].get(name), revision["after"].get(name) %}
        {% if old != new and old is not none and new is not none and (new - old) | abs >= fewest %}
            {% set was_flagged = group in revision["flagged"] and kind != "slice"
                or revision["changed"].get(name, [0, 0, 0])[2] %}
            {% set step = (new - old) / (1 if kind == "share" else old | abs if old | abs > new | abs else new | abs) %}
            {% if revision["is_trusted"] or not was_flagged %}
                {% do steps.setdefault(revision["age"], {}).update({revision["back"]: step * side or step | abs}) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {% for age, by_run in steps.items() if by_run | length >= 2 %}
        {% set found = [] %}
        {% for runs in history.samples %}
            {% set own = [] %}
            {% for back in runs if back in by_run %} {% do own.append(0 - by_run[back]) %} {% endfor %}
            {% set place = [runs | length // 2, 1] | max %}
            {% do found.append(0 - (own | sort)[place] if own | length > place else 0) %}
        {% endfor %}
        {% set in_all_runs, since_acceptance = found[:2] %}
        {% set every_day, week = [in_all_runs, since_acceptance, 0] | max, [] %}
        {% for step in found[2:] %} {% do week.append(step if step > every_day else every_day) %} {% endfor %}
        {% do usual.update({age: week}) %}
    {% endfor %}
    {% do return(usual) %}
{% endmacro %}


{# What due.sql and changes.sql need to know of a test's earlier runs.

   runs        one for each earlier day, the nearest to this time of day, newest first. Each is so many days `back`
   revisions   each change of a bucket from one of those runs to the next
   samples     lists of those runs, by `back`: all of them, those since the last acceptance, then each weekday's
   is_known    true once there are enough runs to say what is usual: two that each have one before them
   oldest_age  the greatest age of a bucket that every run has seen. Older buckets are taken to change as that one does #}
{% macro _revision_history(past, buckets, schedule, accepted_at) %}
    {% set runs = tidegauge._comparable_runs(past.runs, schedule) %}
    {% set began = past.previous.began if past.previous else schedule.now %}
    {% set compared = (runs | map(attribute="back") | list)[:[runs | length - 1, 0] | max] | list %}
    {% set since_accepted = runs | selectattr("at", "gt", accepted_at) | list | length + 2 if accepted_at else 0 %}
    {% set samples = [compared, compared[:since_accepted] | list] %}
    {% for weekday in range(schedule.week) %}
        {% do samples.append(compared | select("in", range(weekday, 29, schedule.week) | list) | list) %}
    {% endfor %}
    {% set longest = tidegauge._days_in_buckets(schedule, tidegauge._history_tuning().longest_wait_days) %}
    {% set learning_ends = began + 86400 * tidegauge._history_tuning().learning_days %}
    {% do return({
        "runs": runs, "samples": samples, "is_known": compared | length >= 2, "schedule": schedule, "buckets": buckets,
        "oldest_age": [
            schedule.finished - (buckets | list + [schedule.finished]) | min - runs | length * schedule.step, longest
        ] | max,
        "revisions": tidegauge._revisions(buckets, runs, schedule, [learning_ends, accepted_at] | max)
    }) %}
{% endmacro %}
