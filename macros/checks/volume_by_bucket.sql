{# `volume` with a timestamp column, as pipeline/driver.sql runs it. Its series are the table's rows, each group's, and
   the rows of each segment's largest values, which show whether a segment's newest buckets still change. A live test
   also counts the bucket that has not finished. #}
{% macro _measure_volume(test, plan, span, reading) %}
    {% set end, size = span.last + (0 if test.task else 1), span.last + 1 - span.oldest %}
    {% if not test.scans %} {% do return({"query": tidegauge._volume_query(test, plan, span, end).sql}) %} {% endif %}
    {% set counted, zeros = tidegauge._count_volume(test, plan, span, end), ([0] * (size + 1)) | list %}
    {% set remembered = reading.stored[reading.stored | max] if reading.stored else {} %}
    {% set totals, sizes, series = {}, {}, {} %}
    {% for name, own in counted.series.items() if name %}
        {% do totals.update({name: own["total"]}) %} {% do sizes.update({name: own["total"] | select | sum}) %}
    {% endfor %}
    {% for name in remembered if name.startswith("\u001f") and name not in totals %}
        {% do totals.update({name: zeros}) %} {% do sizes.update({name: 1e300}) %}
    {% endfor %}
    {% set most = tidegauge._history_tuning().groups_kept // (10 if span.hourly else 1) %}
    {% set kept = tidegauge._kept_names(sizes, reading, most) %}
    {% for name, amounts in [["", counted.total]] + totals.items() | list %}
        {% do series.update({name: tidegauge._series(
            name, "count", amounts[:size] | list, name, "warn" if name and plan.rewrites == "fail" else plan.rewrites,
            not name or name in kept, unfinished=amounts[size:] | select | sum
        )}) %}
    {% endfor %}
    {# The hours have a series without amounts, so that they can be due later than the total. #}
    {% if plan.hours and not test.task %}
        {% do series.update({"\u001e": tidegauge._series("\u001e", "slice", ([none] * size) | list)}) %}
    {% endif %}
    {% if plan.segments and not test.task %}
        {% do series.update(tidegauge._segment_series(plan, counted, size, reading, remembered)) %}
    {% endif %}
    {% do return({
        "query": counted.sql, "placeholders": counted.placeholders, "series": series, "counted": counted, "span": span,
        "end": end
    }) %}
{% endmacro %}


{% macro _volume_query(test, plan, span, end, exact=[]) %}
    {% set tuned = tidegauge._slice_tuning() %}
    {% set what = dict(plan, groups=test.groups, summed=plan.rule.summed, exact=exact, floors={
        "fewest": tuned.fewest_rows, "rows": tuned.rows_that_matter / 2,
        "segment_share": tuned.segments.least_share / 2,
        "group_share": tuned.least_group_share
    }) %}
    {% do return({
        "sql": tidegauge._volume_sql(test.dialect, test.source, plan.column, span, end, what), "what": what
    }) %}
{% endmacro %}


{# Count the buckets of a span, and on to `end`. It gives what measure/volume.sql does, the `sql`, and the table's
   `total`. #}
{% macro _count_volume(test, plan, span, end, exact=[]) %}
    {% set query = tidegauge._volume_query(test, plan, span, end, exact) %}
    {% set counted = tidegauge._volume_lists(
        tidegauge._count_rows(test, query.sql, plan.most_groups), span.oldest, end, query.what
    ) %}
    {% set zeros = {"total": ([0] * (end - span.oldest + 1)) | list, "hours": [], "segments": []} %}
    {% set totals, sums = counted.series.values() | map(attribute="total") | list or [zeros.total], [] %}
    {% for own in (zip(*totals) if totals[1:] else []) %}
        {% do sums.append(none if none in own else own | sum) %}
    {% endfor %}
    {% for series in tidegauge._fitted_baselines(test, plan.rule) | list + [""] %}
        {% do counted.series.setdefault(series, zeros) %}
    {% endfor %}
    {% do return(dict(counted, sql=query.sql, total=sums or totals[0])) %}
{% endmacro %}


{# The Verdicts on each judged bucket of each series, with its slices. #}
{% macro _judge_volume(test, plan, calendar, measured, buckets_of) %}
    {% set has_slices = (plan.hours or plan.segments) and not plan.only %}
    {% set sliced = tidegauge._sliced_buckets(plan, buckets_of) if has_slices else {"all": []} %}
    {% set judged = tidegauge._total_verdicts(test, plan, calendar, measured, buckets_of, sliced["all"]) %}
    {% set judged = tidegauge._with_all_slices(test, plan, calendar, measured, judged, sliced) if has_slices
        else judged %}
    {% set about, verdicts, own = dict(plan, span=calendar.span), [], [] %}
    {% for one in judged %}
        {# A total that is judged only for the sake of its slices has been reported already. #}
        {% if one["is_own"] or one.get("slices") and one["level"] not in ["warn", "fail"] %}
            {% do verdicts.append(tidegauge._volume_verdict(measured.series[one["series"]], one, about)) %}
        {% endif %}
        {% if one["is_own"] %} {% do own.append(one) %} {% endif %}
    {% endfor %}
    {% set is_sparse = own | selectattr("bucket", "gt", calendar.span.last - 7) | selectattr("better_bucket")
        | list != [] %}
    {% if test.task or plan.only %}
        {% do return({"verdicts": verdicts, "notices": [], "is_sparse": is_sparse}) %}
    {% endif %}
    {% set needed = tidegauge._learnt_tuning().history_to_judge ~ " " ~ calendar.span.periods.name ~ "s" %}
    {% do return({
        "verdicts": verdicts,
        "notices": tidegauge._volume_notices(own, plan.rule, plan.grid.name, needed, test.groups)
            + tidegauge._volume_advice(
            test, plan, calendar, measured.counted, own, verdicts | selectattr("findings") | list, needed
        )
    }) %}
{% endmacro %}


{# The verdicts on the totals of each series, on the buckets that are its own and on those in `more`. The empty series
   is the ungrouped table, and stands in for a grouped one while no group is known. #}
{% macro _total_verdicts(test, plan, calendar, measured, buckets_of, more) %}
    {% set rule, baselines, by_bucket, estimates = plan.rule, tidegauge._fitted_baselines(test, plan.rule), {}, [] %}
    {% set names, zeros = measured.counted.series | sort(case_sensitive=true), measured.counted.series[""].total %}
    {% for name in names if not plan.only or name in plan.only %}
        {% set series, due = measured.series[name], buckets_of.get(name) or buckets_of[""] %}
        {% set buckets = due["buckets"] + more | select("le", due["buckets"][-1]) | list if more else due["buckets"] %}
        {% set own = tidegauge._with_decisions(calendar, tidegauge._decisions_for(plan.decisions, test.groups, name))
            if plan.decisions else calendar %}
        {% set baseline = "auto" if rule.kind == "auto" else baselines.get(name) if rule.kind == "fitted"
            else rule.baseline %}
        {% set counts = zeros if test.groups and not name else (series["amounts"] + [series["unfinished"]]) | list %}
        {% for one in tidegauge._series_estimates(name, counts, own, baseline, rule, buckets, due["shares"]) %}
            {% do one.update(is_own=not more or one["bucket"] in due["buckets"]) %}
            {% do (by_bucket.setdefault(one["bucket"], []) if test.groups else estimates).append(one) %}
        {% endfor %}
    {% endfor %}
    {% set most = ([0] + by_bucket.values() | map("length") | list) | max %}
    {% for bucket, own in by_bucket | dictsort %}
        {% set groups = own | selectattr("series") | list %}
        {% set elsewhere = most - own | length if buckets_of | length > 1 else 0 %}
        {% do estimates.extend(
            tidegauge._with_group_allowances(groups, calendar.bucket, elsewhere) if groups and rule.kind == "auto"
                else groups or (own if not elsewhere else [])
        ) %}
    {% endfor %}
    {% do return(tidegauge._count_verdicts(estimates, rule, tidegauge._calibration(test, rule))) %}
{% endmacro %}


{# The notices on segments that are still being learnt, on a slide, and on a nightly load that is judged a day late. #}
{% macro _volume_advice(test, plan, calendar, counted, verdicts, findings, needed) %}
    {% set span, notices, at = calendar.span, [], calendar.span.last - calendar.oldest %}
    {% set busy = counted.total[:at + 1] | select | list | length // (24 if span.hourly else 1) %}
    {% if plan.segments and busy <= tidegauge._slice_tuning().history_to_judge
        and not verdicts | selectattr("level", "eq", "learning") | list %}
        {% do notices.append({"learning": "still learning its segments; it needs " ~ needed ~ " of history."}) %}
    {% endif %}
    {% set may_slide = span.grid.name == "day" and plan.rule.kind == "auto" and plan.rule.direction != "spike"
        and not findings %}
    {% set slide = may_slide
        and tidegauge._slide(
            tidegauge._without(counted.total, span.oldest, calendar.excluded), at, calendar.restarts
        ) %}
    {% if slide %}
        {% do notices.append(
            "down " ~ tidegauge._percent(slide) ~ " in " ~ tidegauge._slide_tuning().weeks
                ~ " weeks, a little each day."
        ) %}
    {% endif %}
    {% set hours = counted.series.values() | map(attribute="hours") | select | list %}
    {% set has_rows_today = counted.total[at + 1:] | length == 1 and counted.total[-1] %}
    {% if hours and has_rows_today and not span.grid.get("day_ends") %}
        {% set sums = [] %}
        {% for own in zip(*hours) %} {% do sums.append(own | map("sum") | sum) %} {% endfor %}
        {% set load = tidegauge._daily_load_hours(sums) %}
        {% do notices.extend(
            tidegauge._nightly_notices(load, tidegauge._wall(test.zone, test.now), plan.column.name) if load else []
        ) %}
    {% endif %}
    {% do return(notices) %}
{% endmacro %}
