{# The Verdicts of `column_anomaly`: for each judged bucket, one on each measure of each column, and one on each fault
   in a segment. #}
{% macro _judge_columns(test, plan, calendar, measured, buckets_of) %}
    {% set series, by_column, verdicts, learning = measured.series, {}, [], {} %}
    {% set tuned = tidegauge._column_tuning() %}
    {% set large = tidegauge._judged_values(test, plan, series, calendar) %}
    {% for one in series.values() if one["about"] and one["about"]["is_judged"]
        and (not plan["only"] or one["name"] in plan["only"]) %}
        {% set positions, slice = [], one["about"]["rows"] %}
        {% set due = buckets_of.get(one["name"]) or tidegauge._judged_buckets(buckets_of, one) %}
        {% for bucket in due["buckets"] if one["amounts"][bucket - calendar["oldest"]] is not none
            and (not slice or bucket in large[slice]) %}
            {% do positions.append(bucket - calendar["oldest"]) %}
        {% endfor %}
        {% for judged in (
            tidegauge._measure_verdicts(test, plan, calendar, series, one, positions, tuned) if positions else []
        ) %}
            {% do by_column.setdefault((one["field"], judged["bucket"]), []).append(judged) %}
            {% if judged["level"] == "learning" and not slice %} {% do learning.update({one["field"]: true}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% for own in by_column.values() %} {% do verdicts.extend(tidegauge._one_fault_once(plan, own)) %} {% endfor %}

    {% set judged = buckets_of[""].buckets %}
    {% set needed = tidegauge._counted(tuned.history_to_judge, plan.grid.name) %}
    {% do return({
        "verdicts": verdicts,
        "notices": [] if test.task else tidegauge._unjudged_bucket_notices(
            plan.grid, judged, tidegauge._busy_buckets(series[""], calendar.oldest), plan.excluded
        ) + tidegauge._column_notices(plan.columns, learning | sort, needed)
    }) %}
{% endmacro %}


{# By the name of its rows, the judged buckets in which a segment value holds enough of them. #}
{% macro _judged_values(test, plan, series, calendar) %}
    {% set tuned, found, counts = tidegauge._column_tuning(), {}, {} %}
    {% for name, one in series.items() if name.startswith("\u001d") %}
        {% do found.update({name: {}}) %}
        {% for bucket in range(calendar.first, calendar.span.last + 1) %}
            {% set rows = one["amounts"][bucket - calendar["oldest"]] %}
            {% if rows and rows >= tuned["segment_share"] * series[""]["amounts"][bucket - calendar["oldest"]] %}
                {% do found[name].update({bucket: true}) %} {% do counts.update({bucket: counts.get(bucket, 0) + 1}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% for count in counts.values() if count * plan.columns | length > tuned.most_pairs %}
        {% do tidegauge._refuse_many_pairs(test, plan.columns | length ~ " times " ~ count) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# What judge/values/columns.sql makes of `one` of the `series` at some `positions`. One that is near its recent amounts
   gets bounds only in a backtest of a whole column, or for a chart. #}
{% macro _measure_verdicts(test, plan, calendar, series, one, positions, tuned) %}
    {% set about, amounts, found = one["about"], one["amounts"], [] %}
    {% set rule, slice, rows = about["rule"], about["rows"], series[about["rows"]]["amounts"] %}
    {% set own = tidegauge._with_decisions(calendar, tidegauge._column_decisions(
        plan.decisions, one.field, about.get("segment"), about.get("value")
    )) if plan["decisions"] else calendar %}
    {% set near = tidegauge._near_positions(amounts, rows, rule, own, positions, tuned) %}
    {% set wanted = positions if plan["only"] or test["task"] and not slice
        else positions | reject("in", near) | list %}
    {% set left_out, sizes = [], [] if wanted and rule["less"] else rows %}
    {% for metric in (rule["less"] if wanted else []) %}
        {% do left_out.append(series[one.field ~ "\u001e" ~ metric ~ slice].amounts) %}
    {% endfor %}
    {% for shares in (zip(rows, *left_out) if left_out else []) %}
        {% do sizes.append(shares[0] and (shares[0] * (1 - shares[1:] | select | sum) + 0.5) | int) %}
    {% endfor %}
    {% set verdicts = tidegauge._column_verdicts(amounts, sizes, rule, own, wanted, near) if wanted else {} %}
    {% for at in positions %}
        {% set verdict = verdicts.get(at) or {
            "observed": amounts[at], "size": rows[at], "low": none, "high": none, "is_flagged": false, "is_odd": false
        } %}
        {% set is_excluded = own["excluded"] and tidegauge._is_within(own["oldest"] + at, own["excluded"]) %}
        {% set is_clump = verdict["is_flagged"] and slice and about["metric"] == "null_share"
            and (verdict.observed - verdict.expected) * verdict.size
                <= tidegauge._usual_null_scatter(series[about.name].amounts, at) * series[""].amounts[at] %}
        {% do found.append(dict(
            verdict, series=one, column=one["field"], metric=about["metric"], word=rule.get("word"),
            bucket=own["oldest"] + at, on_holiday=own["marks"][at] == "holiday",
            is_flagged=verdict["is_flagged"] and not (is_excluded or is_clump), is_odd=verdict["is_odd"]
                and not is_excluded,
            level="excluded" if is_excluded else "learning" if "expected" in verdict and verdict.expected is none
                else "pass",
            **({"slice_column": about["segment"], "slice_value": about["value"]} if slice else {})
        )) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# What was `judged` of one column in one bucket as Verdicts, of which only those that tell a fault have findings. #}
{% macro _one_fault_once(plan, judged) %}
    {% set flagged, segments, verdicts = {}, {}, [] %}
    {% for one in (judged if judged | selectattr("is_flagged") | list else []) %}
        {% if "slice_column" in one %} {% do segments.setdefault((one.slice_column, one.metric), []).append(one) %}
        {% elif one.is_flagged %} {% do flagged.update({one.metric: one}) %}
        {% endif %}
    {% endfor %}
    {% set faults = tidegauge._column_faults(flagged, segments.values() | list, plan.metrics) if flagged or segments
        else [] %}
    {% set reported = faults | map(attribute="series.name") | list %}
    {% for one in faults + judged %}
        {% set is_fault, is_slice = loop.index <= faults | length, "slice_column" in one %}
        {% if is_fault or one["series"]["name"] not in reported and (not is_slice or plan["only"]) %}
            {% set findings = [dict(
                tidegauge._column_finding(one, plan.grid, plan.level), condition=one.series.about.condition
            )] if is_fault else [] %}
            {% do verdicts.append(tidegauge._verdict(
                one["series"], one["bucket"],
                dict(
                    one, level=plan["level"] if is_fault else one["level"],
                    **tidegauge._bounds_at(plan["level"], one["low"], one["high"])
                ),
                findings,
                [[one.slice_column, "NULL" if one.slice_value is none else one.slice_value]] if is_fault and is_slice
                    else []
            )) %}
        {% endif %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}


{# Those of the `decisions` that hold for a column, or for one value of a `segment` in it. A decision on a segment's
   value holds for all that has rows of it: the whole column, and the values of other segments. #}
{% macro _column_decisions(decisions, column, segment, value) %}
    {% set own, found = {"column_name": column, segment | lower: "NULL" if value is none else value}, [] %}
    {% for one in decisions %}
        {% for name, named in one.group if own.get(name, named) != named %}
        {% else %} {% do found.append(one) %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
