{# Which buckets are due. #}

{# Which buckets can be judged yet, given how late rows have come in earlier runs. For each unit it gives the newest
   bucket that is `due`, the newest that is `whole`, and the `shares` of rows that the newer ones usually hold by now.
   The table is "", and each group has an entry. Any other unit, such as one measure, has an entry only if it settles
   later than its rows do. None is later than the bucket `last`. #}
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


{# The age from which a `series` no longer changes much from run to run, in buckets; at most the `longest`. #}
{% macro _settled_age(series, history, longest) %}
    {% set schedule, ages, least = history.schedule, [0], tidegauge._history_tuning().unsettled_from %}
    {% for age, steps in tidegauge._usual_steps(series, history, 0).items() if age <= longest %}
        {# Say that buckets change at the age of 5 days, but only on Mondays. On Saturday, the one that is 3 days old
           has that change still to come. #}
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
            {% set time_apart = offsets | min / (schedule.now - schedule.times[0]) %}
            {% do found.update({own: [share, tidegauge._room_for_share(shares, share, schedule.week, time_apart)]}) %}
            {% do wholes.update({own: (wholes[own] or 0) / share if share >= tuned.due_share else 0}) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# What the `earlier` runs saw at this time of the week, where they are keyed by how many days ago they ran. Lateness
   counts only if most of those weeks had it, and two at least; otherwise this gives the `punctual` value. A table that
   `is_mostly_late` need not show it twice. `side` is 1 if a lower value means a longer wait, and -1 if a higher one
   does. #}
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


{# The factor by which the `share` of a bucket's rows that has usually arrived may be wrong. It is larger if the earlier
   `shares` have moved from week to week. It is also larger if no earlier run was at this time of day: `time_apart` is
   the distance to the nearest, as a part of a day. #}
{% macro _room_for_share(shares, share, week, time_apart) %}
    {% set moves = [] %}
    {% for back, one in shares.items() if one and shares.get(back + week) %}
        {% do moves.append(tidegauge._ln(one / shares[back + week]) | abs) %}
    {% endfor %}
    {% set scatter = (tidegauge._quantile(moves) if moves[2:] else (1 - share) / 2) + (1 - share) * time_apart %}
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


{# For learnt freshness: how old the newest row of a `series` may be, if its rows arrive after their own timestamps;
   else 0. Say that last Monday's run saw rows up to Friday, and Saturday's rows turned up later. Then that run saw an
   age of three days only because rows were late, and this Monday's may too. `loads` are the times of the rows that are
   there now. A run after which no row has come shows nothing, since the table may be dead. #}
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
