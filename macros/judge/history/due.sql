{# Which buckets are due. #}

{# For each unit of the kept `series` that is not due with its group's rows, and for each group's rows that are not due
   with the table's: the newest bucket that is `due`, the newest that is `whole`, and the `shares` of those between.
   None is later than the bucket `last`. #}
{% macro _due_buckets(series, history, oldest, last) %}
    {% set found, schedule = {"": tidegauge._punctual(last)}, history.schedule %}
    {% set longest = tidegauge._days_in_buckets(schedule, tidegauge._history_tuning().longest_wait_days) %}
    {% set seen_by_age = tidegauge._seen_by_age(history, longest) %}
    {% for one in series if one.name == one.group %}
        {% set shares = tidegauge._completeness(one, history, seen_by_age, oldest) %}
        {% set waiting = shares.items() | selectattr("1.0", "lt", tidegauge._history_tuning().due_share) | list %}
        {% do found.update({one.name: {
            "due": ([last + 1] + waiting | map("first") | list) | min - 1,
            "whole": ([last + 1] + shares | list) | min - 1, "shares": shares
        }}) %}
    {% endfor %}
    {% for one in series if one.name != one.group and one.kind != "detail" %}
        {% set rows = found.get(one.group, found[""]) %}
        {% set due = [
            rows.whole if one.kind == "slice" else rows.due, found.get(one.unit, rows).due,
            schedule.finished - tidegauge._settled_age(one, history, longest)
        ] | min %}
        {% if due < rows.due %} {% do found.update({one.unit: tidegauge._punctual(due)}) %} {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# The same for a unit whose buckets are all whole, up to the `last`. #}
{% macro _punctual(last) %} {% do return({"due": last, "whole": last, "shares": {}}) %} {% endmacro %}


{# The age, at most the `longest`, after which no usual step of a `series` is large. #}
{% macro _settled_age(series, history, longest) %}
    {% set schedule, ages, least = history.schedule, [0], tidegauge._history_tuning().unsettled_from %}
    {% for age, steps in tidegauge._usual_steps(series, history, 0).items() if age <= longest %}
        {# A bucket that is so many days younger will take the step on that later day of the week. #}
        {% for days in range(1, [age // schedule.step, schedule.week] | min + 1)
            if steps[(0 - days) % schedule.week] >= least %}
            {% do ages.append(age - (days - 1) * schedule.step) %}
        {% endfor %}
    {% endfor %}
    {% do return(ages | max) %}
{% endmacro %}


{# For each age at which a bucket has been revised, up to the `longest`: what each comparable run saw of the bucket that
   then had that age, as [how far back, the bucket, its amounts, the series in it that were restated since]. #}
{% macro _seen_by_age(history, longest) %}
    {% set reach, found = [history.revisions | map(attribute="age") | max + 1, longest] | min, [] %}
    {% set restated = {} %}
    {% for bucket, observations in history.buckets.items() %}
        {% for one in observations if one["changed"] %}
            {% for name, change in one["changed"].items() if change[2] %}
                {% do restated.setdefault(bucket, {}).update({name: change[2]}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% for age in range(reach) %}
        {% set own = [] %}
        {% for run in history["runs"] %}
            {% set bucket = run["finished"] - age %}
            {% set earlier = history["buckets"].get(bucket, []) | selectattr("at", "le", run["at"]) | list %}
            {% if earlier %} {% do own.append((run, bucket, earlier[-1]["seen"], restated.get(bucket, {}))) %}
            {% endif %}
        {% endfor %}
        {% do found.append(own) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# For each bucket of a count that is not yet whole: [the share of its rows that it usually holds by now, the factor by
   which that share may be off]. Buckets are taken oldest first, so that an earlier one's own missing rows are allowed
   for. Only rows that were seen to arrive teach lateness, so a table that has always been dead is not waited for. #}
{% macro _completeness(series, history, seen_by_age, oldest) %}
    {% set tuned, name, amounts = tidegauge._history_tuning(), series.name, series.amounts %}
    {% set schedule = history.schedule %}
    {% set arrivals = [] %}
    {% for revision in history.revisions
        if (revision["after"].get(name) or 0) > revision["before"].get(name, 1e308) %}
        {% do arrivals.append(revision) %} {% break %}
    {% endfor %}
    {% if not arrivals %} {% do return({}) %} {% endif %}

    {# Rows that were lost and put back had arrived, so a bucket counts for the most that it had held by then. #}
    {% set losses = {} %}
    {% for revision in history.revisions if (revision["after"].get(name) or 0) < (revision["before"].get(name) or 0) %}
        {% do losses.setdefault(revision["bucket"], []).append([revision["back"], revision["before"].get(name) or 0]) %}
    {% endfor %}

    {% set late = [not amounts[-1]] %}
    {% for run, bucket, seen, restated in seen_by_age[0] if name in seen and bucket >= oldest
        and restated.get(name, 0) <= run["at"] %}
        {% do late.append(not seen[name] or seen[name] < tuned.late_share * (amounts[bucket - oldest] or 0)) %}
    {% endfor %}
    {% set is_mostly_late = 2 * late | select | list | length > late | length %}

    {% set found, wholes = {}, dict(zip(range(oldest, oldest + amounts | length), amounts)) %}
    {% for age in range(seen_by_age | length) | reverse %}
        {% set own, shares, counts, offsets = schedule["finished"] - age, {}, [], [] %}
        {% for run, bucket, seen, restated in seen_by_age[age] if name in seen and restated.get(name, 0) <= run["at"] %}
            {% set had = [seen[name]] %}
            {% for back, before in losses.get(bucket, []) if back >= run["back"] %} {% do had.append(before) %}
            {% endfor %}
            {% set count, whole = had | max, wholes.get(bucket) or 0 %}
            {% do counts.append(count) %} {% do offsets.append(run["offset"]) %}
            {% if whole >= tuned["rows_that_matter"] %}
                {% do shares.update({run["back"]: 1 if count > whole else count / whole if count > 0 else 0}) %}
            {% endif %}
        {% endfor %}
        {% set was_always_empty = is_mostly_late and counts and not shares and not counts | select | list %}
        {% set share = 0 if was_always_empty
            else tidegauge._at_this_time(shares, is_mostly_late, schedule.week, 1, 1) %}
        {% if share < tuned.whole_share %}
            {% set elsewhere = offsets | min / (schedule.now - schedule.times[0]) %}
            {% do found.update({own: [share, tidegauge._room_for_share(shares, share, schedule.week, elsewhere)]}) %}
            {% do wholes.update({own: (wholes[own] or 0) / share if share >= tuned.due_share else 0}) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# What the `earlier` runs, by how far back they are, saw at this time of the week. Lateness that was seen once is an
   incident, and twice is a pattern; but a table that `is_mostly_late` gets the longest wait that it has shown. `side`
   is 1 if a lower value means a longer wait, and -1 if a higher one does. #}
{% macro _at_this_time(earlier, is_mostly_late, week, side, punctual) %}
    {% set weekly = [] %}
    {% for back, value in earlier.items() if back % week == 0 %} {% do weekly.append(side * value) %} {% endfor %}
    {% if weekly[1:] %}
        {% do return(side * (weekly | sort)[(weekly | length - (1 if is_mostly_late else 0)) // 2]) %}
    {% elif not (is_mostly_late and earlier) %}
        {% do return(punctual) %}
    {% endif %}
    {% do return(side * weekly[0] if weekly else earlier.values() | min if side > 0 else earlier.values() | max) %}
{% endmacro %}


{# The factor by which a `share` may be off: by how the earlier `shares` have moved from week to week, and by how much
   of a step this run is from `elsewhere`, the time at which the nearest of them ran. #}
{% macro _room_for_share(shares, share, week, elsewhere) %}
    {% set moves = [] %}
    {% for back, one in shares.items() if one and shares.get(back + week) %}
        {% do moves.append(tidegauge._ln(one / shares[back + week]) | abs) %}
    {% endfor %}
    {% set scatter = (tidegauge._quantile(moves) if moves[2:] else (1 - share) / 2) + (1 - share) * elsewhere %}
    {% do return(tidegauge._exp(tidegauge._history_tuning().room_in_scatters * scatter)) %}
{% endmacro %}


{# Whether no row has come since the comparable run before this one, though some had come at this time of each of the
   last two weeks that were seen. Rows last came at `loaded_at`. #}
{% macro _has_missed_load(history, loaded_at) %}
    {% set runs, came = history.runs, [] %}
    {% for run, before in zip(runs, runs[1:]) if run.back % history.schedule.week == 0 %}
        {% do came.append(run.loaded_at > before.at) %}
    {% endfor %}
    {% do return(came != [] and false not in came[:2] and loaded_at <= runs[0].at) %}
{% endmacro %}


{# The age that a `series` of learnt freshness may have by what earlier `runs` saw at this time of the week, or 0. A run
   was late if rows that are older than it, and newer than all it saw, have come since: `loads` are their times. One
   after which nothing has come teaches nothing. #}
{% macro _age_while_late(series, loads, runs, schedule) %}
    {% set ages, tuned = {}, tidegauge._pause_tuning() %}
    {% for run in runs if series in run.newest %}
        {% set since = loads | select("gt", run.newest[series]) | list %}
        {% if since %}
            {% set age = schedule.times[run.back - 1] - run.newest[series] + run.offset %}
            {% do ages.update({run.back: age if since | min <= run.at else 0}) %}
        {% endif %}
    {% endfor %}
    {% set is_mostly_late = 2 * (ages.values() | select | list | length + 1) > ages | length + 1 %}
    {% set age = tidegauge._at_this_time(ages, is_mostly_late, schedule.week, -1, 0) %}
    {% do return(age and age + tuned.late_slack) %}
{% endmacro %}
