{# What a run has measured, against what the store holds. #}

{# Compare what was `measured` with the store, for the series whose history is kept.

   stored     by series, a list of its stored amounts, one for each bucket; none where nothing is stored
   news       by bucket, each series whose amount now differs from the stored one, with that amount
   has_grown  whether any bucket has more rows than it had

   The zeros before a count's first row are not stored. In an old bucket, a change of a few thousandths is not news
   until more changes have added to it. #}
{% macro _observe(measured, past, span, schedule) %}
    {% set kept = measured.series.values() | selectattr("is_kept") | list %}
    {% set names, latest, lists, news = kept | map(attribute="name") | list, [], [], {} %}
    {% set blank = dict.fromkeys(names) %}
    {% for bucket in tidegauge._range(span.oldest, span.last + 1) %}
        {% set observations = past["buckets"].get(bucket) %}
        {% do latest.append(
            ((dict(blank, **observations[-1]["seen"]) if observations else blank).values() | list)[:names | length]
                | list
        ) %}
    {% endfor %}
    {% set stored = dict(zip(names, zip(*latest) | map("list") | list)) %}
    {% for one in kept %}
        {% set amounts, start = one["amounts"], 0 %}
        {% if one["kind"] in ["count", "slice"] and not amounts[0] %}
            {% set busy, known = amounts | select | list, stored[one.name] | reject("none") | list %}
            {% set start = [
                amounts.index(busy[0]) if busy else amounts | length,
                stored[one.name].index(known[0]) if known else amounts | length
            ] | min %}
        {% endif %}
        {% do lists.append(([none] * start + amounts[start:]) | list if start else amounts) %}
    {% endfor %}

    {% set grown, tuned = [], tidegauge._history_tuning() %}
    {% set young = span.last - tidegauge._days_in_buckets(schedule, tuned.longest_wait_days) %}
    {% for present, earlier in zip(zip(*lists) | map("list") | list, latest) %}
        {% set bucket, own = span["oldest"] + loop.index0, {} %}
        {% if present != earlier and bucket not in past["buckets"] %}
            {% do own.update(dict(zip(names, present) | rejectattr("1", "none") | list)) %}
        {% elif present != earlier %}
            {# An engine that adds floats in another order gets other last digits. #}
            {% for name, now, then in zip(names, present, earlier) if now != then
                and (now is none or then is none or (now - then) | abs > 1e-9 * (then | abs + 1e-3)) %}
                {% do own.update({name: now}) %}
            {% endfor %}
        {% endif %}
        {% set noticed = [] %}
        {% for name, now in (own.items() if bucket <= young else []) %}
            {% set then = stored[name][bucket - span["oldest"]] %}
            {% if not (now and then) or (now / then - 1) | abs >= tuned["noticed_from"] %}
                {% do noticed.append(name) %} {% break %}
            {% endif %}
        {% endfor %}
        {% if own and (bucket > young or noticed) %}
            {% do news.update({bucket: own}) %}
            {% do grown.append((own.get("") or 0) > (stored[""][loop.index0] or 0)) %}
        {% endif %}
    {% endfor %}
    {% do return({"stored": stored, "news": news, "has_grown": true in grown}) %}
{% endmacro %}


{# The past's buckets, each with this run's Observation last if it has news. #}
{% macro _with_present(past, seen, schedule) %}
    {% set buckets = dict(past.buckets) %}
    {% for bucket, news in seen.news.items() %}
        {% set earlier = buckets.get(bucket, []) %}
        {% set amounts = dict(earlier[-1].seen, **news) if earlier else news %}
        {% set amounts = dict(amounts.items() | rejectattr("1", "none") | list) if none in news.values() | list
            else amounts %}
        {% do buckets.update({bucket: (earlier + [tidegauge._observation(
            schedule.now, schedule.finished - bucket, amounts, {}, []
        )]) | list}) %}
    {% endfor %}
    {% do return(buckets) %}
{% endmacro %}


{# Apply judge/history/changes.sql to each series that has news, or that already differed from its reference. The
   `accepted` decisions are those made since the previous run.

   changes    by bucket and series, the change to store, as `_observation` describes one
   all        [series, its result] for each of those series; `restated` has only those whose past was restated
   again      the buckets to judge again, since they changed for an ordinary reason
   unsettled  for each series, the oldest bucket that did so #}
{% macro _changes(test, plan, span, past, history, measured, seen, accepted) %}
    {% set found = {"changes": {}, "restated": [], "all": [], "again": [], "unsettled": []} %}
    {% set touched, new, flagged, previous = {}, [], [], past.previous %}
    {% for bucket in (history.buckets | list if previous else []) | sort if bucket >= span["oldest"]
        and bucket <= span["last"] %}
        {% set last = past["buckets"][bucket][-1] if bucket in past["buckets"] else none %}
        {% if not last %} {% do new.append([bucket, none]) %}
        {% elif last["changed"] or bucket in seen["news"] %}
            {% for name in dict(last.changed, **seen.news.get(bucket, {})) %}
                {% do touched.setdefault(name, []).append([bucket, last]) %}
            {% endfor %}
            {% set reference, _, flagged_at = last.changed.get("", [0, 0, 0]) %}
            {% do flagged.extend([bucket] if flagged_at and reference else []) %}
        {% endif %}
    {% endfor %}
    {% if touched %}
        {% do tidegauge._judge_changes(found, test, plan, span, past, history, measured, seen, accepted, {
            "touched": touched, "new": new, "flagged": flagged
        }) %}
    {% endif %}
    {% do return(found) %}
{% endmacro %}


{# Add to what was `found` the changes of each series that is `touched` in some `buckets`. `buckets` also lists the
   `new` ones, and those in which the table's rows are `flagged`. #}
{% macro _judge_changes(found, test, plan, span, past, history, measured, seen, accepted, buckets) %}
    {% set touched, new, flagged, previous = buckets.touched, buckets.new, buckets.flagged, past.previous %}
    {% set table, schedule, rows, ordered = measured.series[""], history.schedule, {}, [[], [], []] %}
    {% set trimmed = tidegauge._trimmed_before(
        table.amounts, seen.stored[""], span.oldest, flagged, previous, schedule
    ) %}
    {# The table's rows come first and then each group's, since they explain the changes of the others. #}
    {% for name in touched if name in seen.stored and measured.series[name].rewrites %}
        {% set one = measured.series[name] %}
        {% do ordered[0 if not name else 1 if name == one.group else 2].append(one) %}
    {% endfor %}
    {% set longest = tidegauge._days_in_buckets(schedule, tidegauge._history_tuning().longest_wait_days) %}
    {% for one in ordered | sum(start=[]) %}
        {% set parent = "" if one.name == one.group else one.group %}
        {% set column = [["column_name", one.field]] if one.field else [] %}
        {% set decisions = tidegauge._decisions_for(plan.decisions + accepted, test.groups, one.group, column)
            if plan.decisions or accepted else [] %}
        {% set is_accepted = decisions | selectattr("id", "in", accepted | map(attribute="id") | list) | list %}
        {% set progress = previous.progress.get(one.unit) or previous.progress.get(one.group)
            or previous.progress[""] %}
        {% set result = tidegauge._series_changes(
            one, touched[one.name] + new,
            {
                "history": history, "previous": previous, "stored": seen.stored[one.name], "oldest": span.oldest,
                "whole": progress[2], "trimmed": trimmed, "direction": plan.direction,
                "rows": rows.get(parent) or {"moved": {}, "restated": [], "amounts": measured.series[parent].amounts},
                "excluded": plan.excluded
                    + tidegauge._bucket_ranges(plan.grid, decisions | map(attribute="snoozed") | sum(start=[])),
                "accepted": is_accepted and ("stored" if previous.is_flagged else "present")
            }
        ) %}
        {% for bucket, change in result.changes.items() %}
            {% do found.changes.setdefault(bucket, {}).update({one.name: change}) %}
        {% endfor %}
        {% set restated = [] %}
        {% for bucket, change in result.changes.items() %}
            {% set _, _, flagged_at = change %}
            {% do restated.extend([bucket] if flagged_at else []) %}
        {% endfor %}
        {% if one.name == one.group %}
            {% set moved = {} %}
            {% for bucket, _ in touched[one.name] %}
                {% set at = bucket - span.oldest %}
                {% do moved.update({bucket: (one.amounts[at] or 0) - (seen.stored[one.name][at] or 0)}) %}
            {% endfor %}
            {% do rows.update({one.name: {"moved": moved, "restated": restated, "amounts": one.amounts}}) %}
        {% endif %}
        {% for bucket, last in touched[one.name] if not restated and one.name in seen.news.get(bucket, {}) %}
            {% do found.unsettled.append(bucket) %} {% break %}
        {% endfor %}
        {% for bucket in result.again if bucket > span.last - longest or past.buckets[bucket][-1].flagged %}
            {% do found.again.append(bucket) %}
        {% endfor %}
        {% do found["all"].append([one, result]) %}
        {% do found.restated.extend([[one, result]] if result.restated else []) %}
    {% endfor %}
    {% for bucket, changes in found.changes.items() if bucket in seen.news %}
        {% do history.buckets[bucket][-1].changed.update(changes) %}
    {% endfor %}
{% endmacro %}


{# What was `measured`, with each restated series as it was before. A bucket that has no such amount teaches nothing. #}
{% macro _as_it_was(measured, changes, oldest) %}
    {% set series = dict(measured.series) %}
    {% for one, result in changes.restated %}
        {% set amounts = [] %}
        {% for amount in one.amounts %}
            {% set change = result["changes"].get(oldest + loop.index0) %}
            {% do amounts.append(change[0] if change and not loop.last else amount) %}
        {% endfor %}
        {% do series.update({one.name: dict(one, amounts=amounts)}) %}
    {% endfor %}
    {% do return(dict(measured, series=series)) %}
{% endmacro %}
