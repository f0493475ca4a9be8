{# Count all sides in some `buckets`. It gives the `query`, its `rows`, and the `measures` that those hold. Where the
   rows must agree one for one, a checksum shows that the keys do too, and they are counted only if it differs. #}
{% macro _count_sides(test, plan, buckets) %}
    {% set key_measure = (plan.measures | selectattr("kind", "eq", "keys") | list + [none])[0] %}
    {% set is_one_for_one = plan.rule.rows and plan.rule.baseline == "exact" %}
    {% if key_measure and is_one_for_one and test.dialect.hash and not test.task %}
        {% set hashed = tidegauge._count_sides(test, tidegauge._with_hashed_keys(test.dialect, plan), buckets) %}
        {% set at, differing = 2 + 2 * key_measure["index"], [] %}
        {% for row in hashed.rows if row[2] != row[3] or row[at] != row[at + 1] %}
            {% do differing.append(row) %}
        {% endfor %}
        {% if not differing %} {% do return(hashed) %} {% endif %}
    {% endif %}
    {% set query = tidegauge._reconcile_sql(test.dialect, plan, buckets) %}
    {% do return({
        "query": query, "rows": tidegauge._count_rows(test, query, plan.most_groups) if test.scans else [],
        "measures": plan.measures
    }) %}
{% endmacro %}


{# Count the sides over a `span`. For each group, `cells` maps each bucket that has rows, and "timeless" for the rows
   without a time, to the amounts of both sides in turn. Nothing before the bucket `start` can be compared. #}
{% macro _measure_sides(test, plan, span, reading) %}
    {% set found = tidegauge._count_sides(test, plan, tidegauge._range(span.oldest, span.last + 1)) %}
    {% if not test.scans %} {% do return({"query": found.query}) %} {% endif %}
    {% set rows, timeless = found.rows | rejectattr("1", "none") | list, found.rows | selectattr("1", "none") | list %}
    {% set start, cells = tidegauge._first_comparable(rows, span.oldest), {} %}
    {% set left_out = tidegauge._timeless_left_out(plan, timeless, start > span.oldest) %}
    {% for row in (rows if left_out else found.rows) if row[2] or row[3] %}
        {% do cells.setdefault(row[0], {}).update({
            "timeless" if row[1] is none else row[1] | int: tidegauge._floats(row[2:])
        }) %}
    {% endfor %}
    {% do return({
        "query": found.query, "placeholders": 0, "measures": found.measures, "cells": cells, "start": start,
        "left_out": left_out, "dated": rows | map(attribute="1") | map("int") | unique | list,
        "is_empty": not found.rows | selectattr("2") | list,
        "series": tidegauge._ratio_series(plan, span, reading, cells, start)
    }) %}
{% endmacro %}


{# By name, the Series of the table's rows and of each group's, and for each measure its ratio to `to`. Only a ratio
   that is learnt has amounts, and is compared with its past. #}
{% macro _ratio_series(plan, span, reading, cells, start) %}
    {% set buckets, rows, sizes, series = tidegauge._range(span.oldest, span.last + 1), {}, {}, {} %}
    {% set is_auto, nothing = plan.rule.baseline == "auto", ([none] * buckets | length) | list %}
    {% for group, own in cells.items() %}
        {% set counts = [] %}
        {% for bucket in buckets %} {% do counts.append(own[bucket][0] or 0 if bucket in own else 0) %} {% endfor %}
        {% do rows.update({group: counts}) %} {% do sizes.update({group: counts | sum}) %}
    {% endfor %}
    {% set kept = tidegauge._kept_names(sizes, reading, tidegauge._history_tuning().groups_kept) if reading else {} %}
    {% set total = zip([0] * buckets | length, *(rows.values() | list)) | map("sum") | list %}
    {% for group, counts in [["", total]] + rows.items() | selectattr("0") | list %}
        {% set is_kept = not group or group in kept and not span.get("hourly") %}
        {% do series.update(
            {group: tidegauge._series(group, "count", counts, group, "unreported" if is_auto else none, is_kept)}
        ) %}
        {% for measure in plan.measures if group in cells %}
            {% set at, is_learnt, ratios = 2 * measure["index"], is_auto and measure.kind != "matching_keys", [] %}
            {% for bucket in (buckets if is_learnt else []) %}
                {% set pair = cells[group].get(bucket) if bucket >= start else none %}
                {% do ratios.append((pair[at] or 0) / pair[at + 1] if pair and pair[at + 1] else none) %}
            {% endfor %}
            {% do series.update({"\u001e" ~ measure.measure ~ group: tidegauge._series(
                "\u001e" ~ measure.measure ~ group, "ratio" if is_learnt else "detail", ratios or nothing, group,
                plan.rewrites if is_learnt else none, is_kept, measure=measure.measure ~ " against " ~ plan.to_name,
                label="\u001f=" ~ measure.measure ~ group, about=measure
            )}) %}
        {% endfor %}
    {% endfor %}
    {% do return(series) %}
{% endmacro %}


{# The Verdicts on each group and measure, and the `notices` on what was not compared. Rows without a time are in the
   bucket none, which a backtest leaves out. #}
{% macro _judge_sides(test, plan, calendar, measured, buckets_of) %}
    {% set verdicts, notices, to, start = [], [], plan.to_name, measured.start %}
    {% set judged = buckets_of[""].buckets %}
    {% if calendar and plan.judges_all and not test.task %}
        {% set oldest = tidegauge._span(plan.grid, plan.last, plan.last).oldest %}
        {% set judged = tidegauge._range(oldest, plan.last + 1) %}
    {% endif %}
    {% for group in measured.cells | sort(case_sensitive=true) %}
        {% for measure in measured.measures %}
            {% set series = measured.series["\u001e" ~ measure.measure ~ group] %}
            {% set buckets = judged if plan.judges_all else tidegauge._judged_buckets(buckets_of, series).buckets %}
            {% do verdicts.extend(tidegauge._series_differences(test, plan, calendar, measured, series, buckets)) %}
        {% endfor %}
    {% endfor %}
    {% if test.task or plan.get("only") %} {% do return({"verdicts": verdicts, "notices": []}) %} {% endif %}

    {% set levels = verdicts | map(attribute="level") | list %}
    {% if not measured.cells %}
        {% do notices.append(
            "it and " ~ to ~ " are " ~ ("all" if plan.sides[2:] else "both") ~ " empty"
                ~ (" since " ~ tidegauge._bucket_name(plan.grid, calendar.oldest) if calendar else "")
                ~ ", so nothing was compared."
        ) %}
    {% elif measured.dated | select("lt", start) | select("ge", judged[0]) | list %}
        {% do notices.append(
            to ~ (" keep" if plan.sides[2:] else " keeps") ~ " less than it does, so what is before "
                ~ tidegauge._bucket_name(plan.grid, start) ~ " was not compared."
        ) %}
    {% elif not verdicts %}
        {% do notices.extend(tidegauge._unjudged_bucket_notices(plan.grid, judged[-1:] | list, [], [])) %}
    {% endif %}
    {% if "learning" in levels %}
        {% do notices.append({
            "learning": "still learning its usual ratio to " ~ to ~ "; it needs "
                ~ tidegauge._counted(tidegauge._ratio_tuning().history_to_judge, plan.grid.name) ~ " of history."
        }) %}
    {% endif %}
    {% if levels | unique | list == ["excluded"] %}
        {% do notices.append("excluded, snoozed or accepted, so not compared.") %}
    {% endif %}
    {% set left_out = measured.left_out %}
    {% if left_out and left_out[0] != left_out[1] %}
        {% do notices.append(
            "rows without a time in " ~ plan.column.name ~ " were not compared: it has "
                ~ tidegauge._thousands(left_out[0]) ~ ", against " ~ tidegauge._thousands(left_out[1]) ~ " in " ~ to
                    ~ "."
        ) %}
    {% endif %}
    {% do return({"verdicts": verdicts, "notices": notices}) %}
{% endmacro %}


{# How many of the `timeless` rows each side has, if they cannot be compared; else none. They have no past to learn a
   ratio from, and a partition filter on another column, or a `to` that keeps less, hides some of them. #}
{% macro _timeless_left_out(plan, timeless, keeps_less) %}
    {% set own = timeless | map(attribute="2") | select | sum | int %}
    {% set other = timeless | map(attribute="3") | select | sum | int %}
    {% set is_partly_read = plan.sides | rejectattr("reads_timeless") | list %}
    {% set may_be_older = keeps_less and own > other %}
    {% do return([own, other] if plan.rule.baseline == "auto" or is_partly_read or may_be_older else none) %}
{% endmacro %}


{# The first bucket that `to` still holds, since a source may keep less. Where older rows are gone, its own first bucket
   may have been cut too. If it has no rows at all, all is compared. #}
{% macro _first_comparable(rows, oldest) %}
    {% set filled = rows | selectattr("3") | map(attribute="1") | map("int") | list %}
    {% if not filled or not rows | selectattr("1", "lt", filled | min) | list %} {% do return(oldest) %} {% endif %}
    {% set edge = rows | selectattr("1", "eq", filled | min) | list %}
    {% set is_cut = edge | map(attribute="3") | select | sum < edge | map(attribute="2") | select | sum
        and filled | max > filled | min %}
    {% do return(filled | min + (1 if is_cut else 0)) %}
{% endmacro %}


{# The Verdicts on some `buckets` of one measure of one group. A table with no rows at all has no ratio to learn, and
   its newest bucket that should have some fails. A finding's `cell` is what checks/reconcile.sql words. #}
{% macro _series_differences(test, plan, calendar, measured, series, buckets) %}
    {% set measure, amounts, at = series.about, measured.cells[series.group], 2 * series.about["index"] %}
    {% set decisions = tidegauge._decisions_for(test.history.decisions, test.groups, series.group) %}
    {% set own = calendar and tidegauge._with_decisions(calendar, decisions | selectattr("group") | list) %}
    {% set snoozed = decisions | map(attribute="snoozed") | sum(start=[]) | list %}
    {% set is_snoozed, excluded, known = tidegauge._is_within(test.now // 1, snoozed), own.excluded | list if own
        else [], {} %}
    {% for note in decisions | map(attribute="note") %}
        {% do known.update(dict.fromkeys(note.get("differences", []) | map("join", " ") | list)) %}
        {% do excluded.extend([[own.oldest, note.through]] if own and "through" in note else []) %}
    {% endfor %}

    {% set is_emptied = series.kind == "ratio" and measured.is_empty and buckets %}
    {% set is_auto, verdicts = series.kind == "ratio" and not is_emptied, [] %}
    {% set dated = amounts | reject("eq", "timeless") | select("ge", measured.start) | list %}
    {% set cells = (dated | select("le", buckets[-1]) | sort | list)[-1:] | list if is_emptied and not test.task
        else dated | select("in", dict.fromkeys(buckets)) | sort | list %}
    {% set bounds = tidegauge._learnt_ratios(series.amounts, amounts, at, own) if is_auto and cells else {} %}
    {% for bucket in cells + ([none] if "timeless" in amounts and not test.task else []) %}
        {% set pair = amounts["timeless" if bucket is none else bucket] %}
        {% set observed = pair[at] if pair[0] and measure.kind == "sum" else pair[at] or 0 %}
        {% set other = pair[at + 1] if pair[1] else 0 %}
        {% set differ = observed != other and tidegauge._sums_differ(
            observed, other, (pair[at + 2] or 0) + (pair[at + 3] or 0) if measure.rounding else 0, pair[0] or 0,
            measure.rounding
        ) %}
        {% set learnt = bounds.get(bucket - own.oldest) if is_auto else none %}
        {% set one = dict(
            tidegauge._difference_verdict(
                observed, learnt[0], (observed or 0) <= learnt[1] or (observed or 0) >= learnt[2], plan.rule
            ),
            warn_low=learnt[1], warn_high=learnt[2], fail_low=none, fail_high=none
        ) if learnt else tidegauge._difference_verdict(observed, other, differ, plan.rule) %}
        {% set is_dated = own and bucket is not none %}
        {% set is_excluded = excluded and tidegauge._is_within(bucket, excluded) if is_dated else is_snoozed %}
        {% set difference = [series.label, "%.4f" | format((observed or 0.0) - (other or 0.0))]
            + ([bucket] if is_dated else []) if differ else none %}
        {% set is_learning = is_auto and not learnt and other and pair[0] %}
        {% set is_accepted = differ and difference | join(" ") in known %}
        {% do one.update(
            level="excluded" if is_excluded else "learning" if is_learning else "pass" if is_accepted else one.level
        ) %}
        {% set cell = dict(
            one, group=series.group, bucket=bucket, other=other, is_learnt=learnt is not none, is_emptied=is_emptied,
            measure=measure.measure, kind=measure.kind, index_of_amount=measure["index"], amounts=pair,
            difference=difference
        ) if one.level in ["warn", "fail"] else none %}
        {% do verdicts.append(tidegauge._verdict(
            series, bucket, one, [dict(tidegauge._reconcile_finding(cell, plan), cell=cell)] if cell else []
        )) %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}


{# The bounds of judge/differences.sql for some `ratios`, whose other amount is `at` the next place of each of the
   `cells`. #}
{% macro _learnt_ratios(ratios, cells, at, calendar) %}
    {% set other, rows = [], [] %}
    {% for ratio in ratios %}
        {% set pair = cells.get(calendar["oldest"] + loop.index0) if ratio is not none else none %}
        {% do other.append(pair and pair[at + 1]) %} {% do rows.append(pair and pair[1]) %}
    {% endfor %}
    {% do return(tidegauge._ratio_bounds(ratios, other, rows, calendar)) %}
{% endmacro %}
