{# Count all sides in some `buckets`. It gives the `query`, its `rows`, and the `measures` that those hold. Where the
   rows must agree one for one, a checksum shows that the keys do too, and they are counted only if it differs. #}
{% macro _count_sides(test, plan, buckets) %}
    {% set key_measure = (plan.measures | selectattr("kind", "eq", "keys") | list + [none])[0] %}
    {% set is_one_for_one = plan.rule.rows and plan.rule.baseline == "exact" %}
    {% if key_measure and is_one_for_one and test.sql.hash and not test.task %}
        {% set hashed = tidegauge._count_sides(test, tidegauge._with_hashed_keys(test.sql, plan), buckets) %}
        {% set at, differing = 2 + 2 * key_measure["index"], [] %}
        {% for row in hashed.rows if row[2] != row[3] or row[at] != row[at + 1] %}
            {% do differing.append(row) %}
        {% endfor %}
        {% if not differing %} {% do return(hashed) %} {% endif %}
    {% endif %}
    {% set query = tidegauge._reconcile_sql(test.sql, plan, buckets) %}
    {% do return({
        "query": query, "rows": tidegauge._count_rows(test, query, plan.most_groups) if test.scans else [],
        "measures": plan.measures
    }) %}
{% endmacro %}


{# Compare the sides over a `span`, or whole if that is none. It gives the `query`, the `verdicts` from the bucket
   `first` on, and `notices` on what was not compared. Rows without a time are in the bucket none. #}
{% macro _compare_sides(test, plan, span, first) %}
    {% set buckets, to = tidegauge._range(span.oldest, span.last + 1) if span else [0], plan.to_name %}
    {% set found = tidegauge._count_sides(test, plan, buckets) %}
    {% set query, counted, plan = found.query, found.rows, dict(plan, measures=found.measures) %}
    {% if not test.scans %} {% do return({"query": query, "verdicts": [], "notices": []}) %} {% endif %}
    {% set rows, timeless = counted | rejectattr("1", "none") | list, counted | selectattr("1", "none") | list %}
    {% set start = tidegauge._first_comparable(rows, buckets[0]) %}
    {% set left_out = tidegauge._timeless_left_out(plan, timeless, start > buckets[0]) %}
    {% set by_series, verdicts = {}, [] %}
    {% for row in (rows if left_out else counted) if row[2] or row[3] %}
        {% do by_series.setdefault(row[0], {}).update({
            "timeless" if row[1] is none else row[1] | int: tidegauge._floats(row[2:])
        }) %}
    {% endfor %}
    {% set calendar = span and tidegauge._judges_calendar(test, plan, span) %}
    {% for series, own in by_series | dictsort(true) %}
        {% do verdicts.extend(tidegauge._series_differences(test, plan, calendar, series, own, start, first)) %}
    {% endfor %}

    {% set notices, levels = calendar.notices | list if span else [], verdicts | map(attribute="level") | list %}
    {% if not by_series %}
        {% do notices.append(
            "it and " ~ to ~ " are " ~ ("all" if plan.sides[2:] else "both") ~ " empty"
                ~ (" since " ~ tidegauge._bucket_name(plan.grid, buckets[0]) if span else "")
                ~ ", so nothing was compared."
        ) %}
    {% elif start > first and rows | selectattr("1", "lt", start) | selectattr("1", "ge", first) | list %}
        {% do notices.append(
            to ~ (" keep" if plan.sides[2:] else " keeps") ~ " less than it does, so what is before "
                ~ tidegauge._bucket_name(plan.grid, start) ~ " was not compared."
        ) %}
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
    {% if left_out and left_out[0] != left_out[1] %}
        {% do notices.append(
            "rows without a time in " ~ plan.column.name ~ " were not compared: it has "
                ~ tidegauge._thousands(left_out[0]) ~ ", against " ~ tidegauge._thousands(left_out[1]) ~ " in " ~ to
                    ~ "."
        ) %}
    {% endif %}
    {% do return({"query": query, "verdicts": verdicts, "notices": notices}) %}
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
    {% set held = rows | selectattr("3") | map(attribute="1") | map("int") | list %}
    {% if not held or not rows | selectattr("1", "lt", held | min) | list %} {% do return(oldest) %} {% endif %}
    {% set edge = rows | selectattr("1", "eq", held | min) | list %}
    {% set is_cut = edge | map(attribute="3") | select | sum < edge | map(attribute="2") | select | sum
        and held | max > held | min %}
    {% do return(held | min + (1 if is_cut else 0)) %}
{% endmacro %}


{# The verdicts on one series, whose `amounts` map each bucket that has rows, and "timeless", to those of both sides in
   turn. #}
{% macro _series_differences(test, plan, calendar, series, amounts, start, first) %}
    {% set decisions = tidegauge._decisions_for(plan.decisions, test.groups, series) %}
    {% set own = calendar and tidegauge._with_decisions(calendar, decisions) %}
    {% set accepted = test.history.notes.accept
        + decisions | map(attribute="note") | rejectattr("to", "defined") | list %}
    {% set excluded = tidegauge._excused_buckets(test, plan, own, decisions, accepted) %}
    {% set known = accepted | map(attribute="differences", default=[]) | sum(start=[]) %}
    {% set timeless, verdicts = amounts.pop("timeless", none), [] %}
    {% set cells = amounts | dictsort | selectattr("0", "ge", [first, start] | max) | list
        + ([[none, timeless]] if timeless else []) %}
    {% for measure in plan.measures %}
        {% set at, label = 2 * measure["index"], "\u001f=" ~ measure.measure ~ series %}
        {% set is_auto = plan.rule.baseline == "auto" and measure.kind != "matching_keys" %}
        {% set bounds = tidegauge._learnt_ratios(amounts, at, own, start) if is_auto else {} %}
        {% for bucket, pair in cells %}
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
            {% set is_excluded = tidegauge._excused_buckets(test, plan, none, decisions, accepted) if bucket is none
                else excluded and tidegauge._is_within(bucket, excluded) %}
            {% set is_known = differ and known
                and [label, "%.4f" | format((observed or 0.0) - (other or 0.0))] in known %}
            {% do one.update(
                series=label, group=series, bucket=bucket, other=other, is_learnt=learnt is not none, has_rows=true,
                on_holiday=false, measure=measure.measure, kind=measure.kind, index_of_amount=measure["index"],
                amounts=pair,
                level="excluded" if is_excluded else "learning" if is_auto and not learnt and other and pair[0]
                    else "pass" if is_known else one.level
            ) %}
            {% do verdicts.append(
                dict(one, findings=[tidegauge._reconcile_finding(one, plan)] if one.level in ["warn", "fail"] else [])
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}


{# The ranges of buckets that are not compared. An exact comparison takes those that had finished when it was `accepted`
   as they are. #}
{% macro _excused_buckets(test, plan, calendar, decisions, accepted) %}
    {% if not calendar %}
        {% set snoozed = test.history.filter.snoozed + decisions | map(attribute="snoozed") | sum(start=[]) %}
        {% do return([[0, 0]] if tidegauge._is_within(test.now // 1, snoozed) else []) %}
    {% endif %}
    {% set ranges = calendar.excluded | list %}
    {% for note in accepted if plan.rule.baseline == "exact" %}
        {% do ranges.append([calendar.oldest, note.get("through", tidegauge._bucket_at(plan.grid, note.clock) - 1)]) %}
    {% endfor %}
    {% do return(ranges) %}
{% endmacro %}


{# The bounds of judge/differences.sql for the pair of amounts `at` a place, learnt from the bucket `start` on. #}
{% macro _learnt_ratios(amounts, at, calendar, start) %}
    {% set own, other, rows = [], [], [] %}
    {% for bucket in tidegauge._range(calendar.oldest, calendar.span.last + 1) %}
        {% set pair = amounts.get(bucket) if bucket >= start else none %}
        {% do own.append(pair and pair[at]) %}
        {% do other.append(pair and pair[at + 1]) %}
        {% do rows.append(pair and pair[1]) %}
    {% endfor %}
    {% do return(tidegauge._ratio_bounds(own, other, rows, calendar)) %}
{% endmacro %}
