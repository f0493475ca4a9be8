{# Which buckets a run reads, and which it judges.

   A bucket is *due* once enough of its rows have usually arrived to judge it, and *whole* once nearly all have. A
   *unit* is a set of series that fall due together: the table's rows (named ""), one group, one segment column or one
   measure. Each run stores its `progress`, so that the next can go on from there. For each unit that is [the first
   bucket that fell due in that run, the last one, the newest that was whole]. #}

{# The first bucket that this run may have to judge. #}
{% macro _first_unjudged(plan, previous, schedule) %}
    {% if not previous %} {% do return(plan.first) %} {% endif %}
    {% set units = previous.progress.values() | list %}
    {% set due = units | map(attribute="1") | min %}
    {% set first_new = units | map(attribute="0") | min if previous.finished == schedule.finished else due + 1 %}
    {% set waiting = previous["last"] - due %}
    {% do return(
        [plan.first, [first_new, plan.last - plan.reach - waiting + 1] | max] | min if plan.catches_up
            else plan.first - waiting
    ) %}
{% endmacro %}


{# Which buckets a run reads. A `reading` has the buckets to read `fresh`, whether that `is_whole` look-back, what is
   `stored` of each bucket by series and what stands `changed` in it, and the names of the series that were `flagged`
   lately. One that `may_be_partial` is cut down to the newest buckets, if the store can be trusted for the others. #}
{% macro _reading(test, plan, span, past, may_be_partial) %}
    {% set stored, changed, again = {}, {}, [] %}
    {% for bucket, observations in past.buckets.items() if bucket >= span["oldest"] and bucket <= span["last"] %}
        {% set last = observations[-1] %}
        {% do stored.update({bucket: last["seen"]}) %}
        {% do changed.update({bucket: last["changed"]}) %}
        {% if last["flagged"] and bucket > span.last - plan.reach %} {% do again.append(bucket) %} {% endif %}
    {% endfor %}
    {% set reading = {
        "fresh": tidegauge._range(span.oldest, span.last + 1), "is_whole": true, "stored": stored, "changed": changed,
        "compared": none, "is_foreign": past.is_foreign,
        "flagged": past.runs | map(attribute="flagged") | sum(start=[]) | list
    } %}
    {% set is_partial = may_be_partial and plan.layout and tidegauge._trusts_the_store(test, plan, past) %}
    {% do return(tidegauge._partial_reading(reading, plan, span, past, again) if is_partial else reading) %}
{% endmacro %}


{# Whether the stored buckets can stand in for the table's. Once a week they are all read again, or a change to old
   buckets alone would never be seen; unless the user has set `rescan_last`. #}
{% macro _trusts_the_store(test, plan, past) %}
    {% set previous = past.previous %}
    {% if not previous or past.is_foreign or tidegauge._invocation().full_refresh %} {% do return(false) %} {% endif %}
    {% set days = tidegauge._history_tuning().days_between_whole_reads %}
    {% set is_stale = plan.rereads and test.now // 86400 - previous.get("read_whole_on", 0) >= days %}
    {% do return(previous.layout == plan.layout and not (previous.is_flagged or is_stale)) %}
{% endmacro %}


{# Cut a `reading` down to the buckets that may have changed: the new ones, those to judge `again`, and those young
   enough to be still settling. A bucket of some age counts as still settling if two earlier runs each saw a bucket that
   old change; one could be a repair. It also reads the newest settled bucket that had rows. That one is `compared` with
   the store, to show whether the older past has changed. #}
{% macro _partial_reading(reading, plan, span, past, again) %}
    {% set buckets, stored, finished = reading.fresh, reading.stored, past.previous.finished %}
    {% set unsettled = (([0, 0] + past.runs | map(attribute="unsettled") | list) | sort)[-2] %}
    {% set first = ([span.first, span.last - plan.rescan_last + 1, finished + 1] + again) | min %}
    {% set settled = stored.items() | selectattr("0", "le", [span.last - unsettled, finished] | min) | list %}
    {% set busy = [] %}
    {% for bucket, seen in settled if seen.get("") and plan.rescan_last %} {% do busy.append(bucket) %} {% endfor %}
    {% set first = [first, busy | max if busy else span.oldest if unsettled else first] | min %}
    {% set fresh = buckets | select("lt", first) | reject("in", stored) | list + buckets | select("ge", first) | list %}
    {% do return(dict(
        reading, fresh=fresh, is_whole=fresh | length == buckets | length,
        compared=busy | select("ge", first) | min if busy else none
    )) %}
{% endmacro %}


{# Whether the settled bucket that was read again has changed by a hundredth. #}
{% macro _has_settled_change(measured, seen, reading) %}
    {% for name, amount in seen.news.get(reading.compared, {}).items() if measured.series[name].kind != "detail" %}
        {% set earlier = reading.stored[reading.compared].get(name) %}
        {% set scale = 1 if measured.series[name].kind == "share" else (earlier or 0) | abs %}
        {% if amount is none or earlier is none
            or (amount - earlier) | abs >= tidegauge._history_tuning().settled_change * scale %}
            {% do return(true) %}
        {% endif %}
    {% endfor %}
    {% do return(false) %}
{% endmacro %}


{# Choose the buckets that this run judges. For each unit they are the newest that is `due`, all that fell due since the
   `previous` run, and those to judge `again`. A rerun on the same day judges what the run before it did.

   buckets_of   by unit, its `buckets`, and the `shares` of those that are not whole. A unit that is not listed goes by
                its group, or else by the table
   units        the progress to store; `again` is stored too
   notices      on buckets that are too far back to be judged #}
{% macro _progress(plan, due, again, previous, schedule, is_accepted) %}
    {% set before, kept, buckets_of, notices = previous.progress if previous else {}, {}, {}, [] %}
    {% set is_rerun = previous and previous.finished == schedule.finished and not is_accepted %}
    {% set again = (again + (previous.again if is_rerun else [])) | unique | sort | list if plan.catches_up else [] %}
    {% for unit in (due | list + before | list) | unique(case_sensitive=true) %}
        {% set group = "\u001f" ~ unit.partition("\u001f")[2] if "\u001f" in unit else "" %}
        {% set own = due.get(unit) or due.get(group) or due[""] %}
        {% set earlier = before.get(unit) or before.get(group) or before.get("") %}
        {% set default_first = own.due - plan.judged + 1 %}
        {% set first_new = default_first if not earlier else earlier[1] + 1 if earlier[1] < own.due
            else [earlier[0], default_first] | min if is_rerun else default_first %}
        {% set reach = plan.reach + (previous["last"] - earlier[1] if earlier else 0) %}
        {% set first = [default_first, [first_new, own.due - reach + 1] | max] | min if plan.catches_up
            else default_first %}
        {% set progress = [first_new, own.due, own.whole] %}
        {% set has_own_progress = not unit or progress != (kept.get(group) or kept[""]) %}
        {% if has_own_progress or own.shares or due[""].shares %}
            {% do kept.update({unit: progress}) %}
            {% do buckets_of.update({unit: {
                "buckets": again | select("lt", first) | list + range(first, own.due + 1) | list, "shares": own.shares
            }}) %}
        {% endif %}
        {% if not unit and not plan.judges_all %}
            {% do notices.extend(tidegauge._skipped_notices(plan.grid, first_new, first - 1, not plan.catches_up)) %}
        {% endif %}
    {% endfor %}
    {% do return({"buckets_of": buckets_of, "units": kept, "again": again, "notices": notices}) %}
{% endmacro %}


{# The buckets that passed while they were still filling, and should be whole by now. They are judged once more, so that
   we notice if their late rows never came. #}
{% macro _now_whole(past, due, span) %}
    {% if not past.previous %} {% do return([]) %} {% endif %}
    {% set _, judged, whole = past.previous.progress[""] %}
    {% set found = [] %}
    {% for bucket in range([whole + 1, span.oldest] | max, [judged, due.whole] | min + 1)
        if bucket in past.buckets and not past.buckets[bucket][-1].flagged %}
        {% do found.append(bucket) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# The buckets to judge of one Series, and their shares. #}
{% macro _judged_buckets(buckets_of, series) %}
    {% do return(buckets_of.get(series["unit"]) or buckets_of.get(series["group"]) or buckets_of[""]) %}
{% endmacro %}


{# The store keeps the history of only the `most` largest series, and of those that were flagged lately. This gives
   their names, from a mapping of name to size. A series that is kept already counts double, so that few come and go. #}
{% macro _kept_names(sizes, reading, most) %}
    {% if sizes | length <= most %} {% do return(sizes) %} {% endif %}
    {% set known, ranked = reading.stored[reading.stored | max] if reading.stored else {}, [] %}
    {% for name, size in sizes.items() %} {% do ranked.append((size * (-2 if name in known else -1), name)) %}
    {% endfor %}
    {% do return(dict.fromkeys((ranked | sort(case_sensitive=true))[:most] | map("last") | list + reading.flagged)) %}
{% endmacro %}


{% macro _busy_buckets(rows, oldest) %}
    {% do return(
        zip(range(oldest, oldest + rows.amounts | length), rows.amounts) | selectattr("1") | map("first") | list
    ) %}
{% endmacro %}
