{# By name, the Series of the largest values of each segment, over all groups. A count that the query may have left out
   is 0. #}
{% macro _segment_series(plan, counted, size, reading, remembered) %}
    {% set zeros, lists, sizes, units, found = ([0] * size) | list, {}, {}, {}, {} %}
    {% for segment in plan.segments %}
        {% set index, unit = loop.index0, "\u001e" ~ segment.name %}
        {% for name in [unit] + remembered | list if name == unit or name.startswith(unit ~ "\u001e") %}
            {% do lists.update({name: [zeros]}) %} {% do units.update({name: [unit, segment.name]}) %}
        {% endfor %}
        {% for own in counted.series.values() if own["segments"] %}
            {% for value, counts in own["segments"][index].items() %}
                {% do lists.setdefault(unit ~ "\u001e" ~ value, []).append(counts) %}
                {% do units.update({unit ~ "\u001e" ~ value: [unit, segment.name]}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% for name, own in lists.items() %}
        {% do sizes.update({name: 1e300 if name == units[name][0] else own | map("max") | sum}) %}
    {% endfor %}
    {% set fewest = tidegauge._slice_tuning().fewest_rows %}
    {% for name in tidegauge._kept_names(sizes, reading, tidegauge._history_tuning().groups_kept // 2)
        if name in lists %}
        {% set amounts = [] %}
        {% for amount in (zip(*lists[name]) | map("sum") | list)[:size] %}
            {% do amounts.append(amount if amount >= fewest else 0) %}
        {% endfor %}
        {% do found.update(
            {name: tidegauge._series(name, "slice", amounts, unit=units[name][0], field=units[name][1])}
        ) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# The buckets in which the `hours` are judged, those of each of the `segments`, and `all` of them. #}
{% macro _sliced_buckets(plan, buckets_of) %}
    {% set listed = [] %}
    {% for name in [""] + plan.segments | map(attribute="name") | list %}
        {% do listed.append((buckets_of.get("\u001e" ~ name) or buckets_of[""]).buckets) %}
    {% endfor %}
    {% set is_alike = listed | reject("eq", buckets_of[""].buckets) | list == [] %}
    {% do return({
        "hours": listed[0], "segments": listed[1:] | list, "is_alike": is_alike,
        "all": [] if is_alike else listed | sum(start=[]) | unique | sort | list
    }) %}
{% endmacro %}


{# The `verdicts` with their slices. A value that seems new is counted again, since the first count left out the buckets
   in which it had only a row or two. #}
{% macro _with_all_slices(test, plan, calendar, measured, verdicts, sliced) %}
    {% set found, new = tidegauge._with_slices(test, plan, calendar, measured.counted, verdicts, sliced), [] %}
    {% for verdict in found if "slices" in verdict %}
        {% do new.extend(
            verdict.slices | selectattr("reason", "in", ["new_value", "respelt"]) | map(attribute="value") | list
        ) %}
    {% endfor %}
    {% if not new %} {% do return(found) %} {% endif %}
    {% set exact = new | unique(case_sensitive=true) | list %}
    {% do return(tidegauge._with_slices(
        test, plan, calendar, tidegauge._count_volume(test, plan, measured.span, measured.end, exact), verdicts, sliced
    )) %}
{% endmacro %}


{# The `verdicts` on totals, each with the `slices` of its bucket that are odd or that account for it. They are judged
   only in whole buckets, and in those that are `due` for them. #}
{% macro _with_slices(test, plan, calendar, counted, verdicts, due) %}
    {% set by_series, groups, sliced, found = {}, {}, {}, [] %}
    {% for verdict in verdicts if (verdict["observed"] or 0) > 0 and verdict["level"] != "excluded"
        and verdict["share"] == 1 %}
        {% do groups.update({verdict["bucket"]: groups.get(verdict["bucket"], 0) + 1}) %}
        {% set own = counted.series[verdict["series"]] %}
        {% if own["hours"] or own["segments"] | select | list %}
            {% do by_series.setdefault(verdict.series, []).append(verdict) %}
        {% endif %}
    {% endfor %}
    {% for series, own in by_series.items() %}
        {% set slices = tidegauge._slices_of_series(test, plan, calendar, counted, series, own, due) %}
        {% for verdict in own if verdict["bucket"] in slices %}
            {% do sliced.update({verdict.bucket ~ series: tidegauge._slices_of_verdict(
                test, plan.rule, slices[verdict.bucket], verdict, groups[verdict.bucket]
            )}) %}
        {% endfor %}
    {% endfor %}
    {% for verdict in verdicts if sliced %}
        {% set slices = sliced.get(verdict["bucket"] ~ verdict["series"]) %}
        {% do found.append(dict(verdict, slices=slices) if slices else verdict) %}
    {% endfor %}
    {% do return(found or verdicts) %}
{% endmacro %}


{# Of the lists of `slices` of a `verdict`'s bucket, those that are reported. The more `groups` that bucket has, the
   further off one must be. A value that is new or respelt is not reported as too small or too large as well. #}
{% macro _slices_of_verdict(test, rule, slices, verdict, groups) %}
    {% set calibration, reported = tidegauge._calibration(test, rule), [] %}
    {% set is_calibrated = calibration and verdict.bucket > calibration.through %}
    {% set needed = tidegauge._crowding(groups) * ([calibration.scale, 1] | max if is_calibrated else 1) %}
    {% set sides = {"both": [-1, 1], "drop": [-1], "spike": [1]}[rule.direction] %}
    {% for alike in slices %}
        {% set named = [] %}
        {% for one in alike if one.reason not in ["hours", "segment"] %}
            {% do named.extend([one.get("value"), one.get("replaces")]) %} {% do reported.append(one) %}
        {% endfor %}
        {% for one in tidegauge._slices_to_report(
            alike | selectattr("reason", "in", ["hours", "segment"]) | list, verdict, needed, sides
        ) if not ("value" in one and one.value in named) and not one.get("is_snoozed") %}
            {% do reported.append(one) %}
        {% endfor %}
    {% endfor %}
    {% do return(reported) %}
{% endmacro %}


{# By bucket, the slices of one series that are off in any of its `verdicts`: a list for its hours, and one for each
   segment column. A snoozed segment is still weighed, or the others would look large beside it. Hourly buckets are
   compared by the hour of the day. #}
{% macro _slices_of_series(test, plan, calendar, counted, series, verdicts, due) %}
    {% set own, found, per_day = counted.series[series], {}, 24 if calendar.bucket == "hour" else 1 %}
    {% set decisions = tidegauge._decisions_for(plan.decisions, test.groups, series) if plan.decisions else [] %}
    {% for hour in range(per_day) %}
        {% set view = tidegauge._slice_view(tidegauge._with_decisions(calendar, decisions), own.total, hour) %}
        {% set buckets = {} %}
        {% for verdict in verdicts if verdict["slot"] % per_day == hour
            and view["totals"][verdict["slot"] // per_day] == verdict["observed"] %}
            {% do buckets.update({verdict["slot"] // per_day: verdict["bucket"]}) %}
        {% endfor %}

        {% set large = [] %}
        {% for at in buckets if own.hours and (due.is_alike or buckets[at] in due.hours) %}
            {% if view.totals[at] >= tidegauge._slice_tuning().least_group_share * (counted.total[at] or 0) %}
                {% do large.append(at) %}
            {% endif %}
        {% endfor %}
        {% for at, slices in (
            tidegauge._hour_slices(own.hours, view.totals, view, large, plan.column) if large else {}
        ).items() %}
            {% do found.setdefault(buckets[at], []).append(slices) %}
        {% endfor %}

        {% for values in own.segments if buckets %}
            {% set segment = loop.index0 %}
            {% set lists = tidegauge._values_at_hour(values, calendar, hour) if per_day > 1 else values %}
            {% set views = tidegauge._decided_values(
                test, plan, calendar, series, plan.segments[segment].name, lists, own.total, hour
            ) if plan.decisions else {} %}
            {% set positions = buckets | list if due.is_alike
                else buckets.items() | selectattr("1", "in", due.segments[segment]) | map("first") | list %}
            {% for at, slices in tidegauge._segment_slices(lists, view, positions, views, plan.rule).items() %}
                {% for one in slices %} {% do one.update(segment=segment) %} {% endfor %}
                {% do found.setdefault(buckets[at], []).append(slices) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# The hourly counts of each of a segment's `values`, as one count a day, at an `hour`. #}
{% macro _values_at_hour(values, calendar, hour) %}
    {% set lists = {} %}
    {% for value, counts in values.items() %}
        {% do lists.update({
            value: tidegauge._by_hour_of_day(counts, calendar, [hour])[0] | map("default", 0, true) | list
        }) %}
    {% endfor %}
    {% do return(lists) %}
{% endmacro %}


{# A view of its own for each of the `values` of a segment `column` that has been snoozed or accepted. #}
{% macro _decided_values(test, plan, calendar, series, column, values, totals, hour) %}
    {% set shared, views = tidegauge._decisions_for(plan.decisions, test.groups, series), {} %}
    {% for value in values %}
        {% set own = tidegauge._decisions_for(
            plan.decisions, test.groups, series, [[column, value[1:] if value else none]]
        ) %}
        {% if own != shared %}
            {% do views.update({
                value: tidegauge._slice_view(tidegauge._with_decisions(calendar, own), totals, hour)
            }) %}
        {% endif %}
    {% endfor %}
    {% do return(views) %}
{% endmacro %}


{# A calendar for the slices of some `totals`, at one `hour` of the day if its buckets are hours: with those `totals`,
   and the same as `training` with none for what is excluded. #}
{% macro _slice_view(calendar, totals, hour) %}
    {% set per_day, restarts = 24 if calendar.bucket == "hour" else 1, [] %}
    {% for slot in calendar.restarts %} {% do restarts.append((slot - hour + per_day - 1) // per_day) %} {% endfor %}
    {% set own = tidegauge._by_hour_of_day(totals, calendar, [hour])[0] %}
    {% do return(
        dict(
            calendar, restarts=restarts, totals=own | map("default", 0, true) | list if none in own else own,
            training=tidegauge._by_hour_of_day(
                tidegauge._without(totals, calendar.oldest, calendar.excluded), calendar, [hour]
            )[0] if calendar.excluded else own
        )
    ) %}
{% endmacro %}
