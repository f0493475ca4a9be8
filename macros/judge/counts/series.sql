{# An estimate for each of some `buckets` of one `series`, whose `counts` begin at the calendar's `oldest` bucket. A
   group has none before its first row in the look-back, unless it has a fitted baseline. `baseline` is "auto", a
   number, or none if it is not fitted yet. A bucket that is not whole has one of the `shares`, and counts as what it
   will likely hold. #}
{% macro _series_estimates(series, amounts, whole_calendar, baseline, rule, buckets, shares) %}
    {% if not buckets %} {% do return([]) %} {% endif %}
    {% set first, last = buckets | min, buckets | max %}
    {% set slots = whole_calendar.slots[first - whole_calendar.first:last + 1 - whole_calendar.first] | list %}
    {% set calendar, counts = dict(whole_calendar, first=first, slots=slots), [] if shares else amounts %}
    {% for amount in amounts if shares %}
        {% set share = shares.get(calendar["oldest"] + loop.index0, [1])[0] %}
        {% do counts.append(amount / share if amount and share else amount) %}
    {% endfor %}
    {# Where the series has its first row in each block's look-back. The empty buckets before that are not history. #}
    {% set hours, oldest, first_rows = 24 if calendar.bucket == "hour" else 1, calendar.oldest, [] %}
    {% for block in calendar.blocks %}
        {% for count in counts[block[0] * hours:block[2] * hours + hours - 1] %}
            {% if count != 0 %} {% do first_rows.append(block[0] * hours + loop.index0) %} {% break %} {% endif %}
        {% endfor %}
        {% do first_rows.extend([none] * (loop.index - first_rows | length)) %}
    {% endfor %}
    {% set usable = tidegauge._without(counts, oldest, calendar.excluded) if calendar.excluded else counts %}
    {% set learnt = tidegauge._learnt_estimates(
        tidegauge._not_negative(usable) if rule.summed else usable, calendar, first_rows, calendar.any_holiday_closes
    ) if baseline == "auto" else {} %}

    {% set estimates, is_unbroken = [], buckets | unique | list | length == slots | length %}
    {% for slot in calendar.slots %}
        {% set bucket = calendar.first + loop.index0 %}
        {% set block = (([slot // hours - calendar.look_back, 0] | max) - calendar.blocks[0][0]) // 14 %}
        {% set at, mark, first_row = bucket - oldest, calendar.marks[slot // hours], first_rows[block] %}
        {% set has_rows = first_row is not none and first_row <= at %}
        {% set since = calendar.restarts | select("le", slot) | list %}
        {% set is_known = has_rows
            and (baseline == "auto" or not since or counts[since | max:at + 1] | reject("eq", 0) | list) %}
        {% set estimate = learnt.get(slot) if baseline == "auto"
            else tidegauge._fixed_estimate(baseline, not mark, bucket == last) %}
        {% set estimate = estimate or tidegauge._fixed_estimate(none, false, false) %}
        {% set share, room = shares.get(bucket, [1, 1]) %}
        {% set is_fitted = rule.kind == "fitted" and baseline is not none %}
        {% if (is_unbroken or bucket in buckets) and (is_known or is_fitted or not series) %}
            {# While there is too little history for bounds, an empty bucket after seven busy ones fails. #}
            {% set is_learning = baseline == "auto" and estimate.state != "judged" and not since %}
            {% set is_after_busy = is_learning and mark != "holiday" and tidegauge._is_after_busy(counts, at) %}
            {% do estimates.append(dict(
                estimate, series=series, bucket=bucket, slot=slot, observed=counts[at], has_rows=has_rows, share=share,
                room=room, may_be_late=has_rows and not counts[at:] | select | list,
                must_fill=estimate.must_fill or is_after_busy,
                on_holiday=mark == "holiday" or mark != "" and calendar.bucket == "week",
                is_excluded=calendar.excluded != [] and tidegauge._is_within(bucket, calendar.excluded),
                no_rows=not series and not has_rows and not counts[at:] | select | list
            )) %}
        {% endif %}
    {% endfor %}
    {% do return(estimates) %}
{% endmacro %}


{# A sum under 0 has no logarithm, and teaches nothing. #}
{% macro _not_negative(counts) %}
    {% if not counts | reject("none") | select("lt", 0) | list %} {% do return(counts) %} {% endif %}
    {% set kept = [] %}
    {% for count in counts %} {% do kept.append(none if count and count < 0 else count) %} {% endfor %}
    {% do return(kept) %}
{% endmacro %}


{% macro _is_after_busy(counts, at) %}
    {% set periods = tidegauge._absence_tuning().busy_periods %}
    {% do return(at >= periods and counts[at - periods:at] | select | select("gt", 0) | list | length == periods) %}
{% endmacro %}


{# A slide loses `least_loss` of a table's rows over so many `weeks`, and under `steepest_week` in each. #}
{% macro _slide_tuning() %}
    {% do return({"weeks": 6, "least_rows": 100, "least_loss": 0.5, "steepest_week": 0.4}) %}
{% endmacro %}


{# The share that a daily series has lost in a slide, up to the position `at`; else none. The forecast follows a slide,
   so no day of it is flagged. One that began before an acceptance, at one of the `restarts`, is not reported. #}
{% macro _slide(counts, at, restarts) %}
    {% set tuned = tidegauge._slide_tuning() %}
    {% set first, weeks = at + 1 - 7 * (tuned.weeks + 1), [] %}
    {% if first < 0 or none in counts[first:at + 1] or restarts | select("gt", first) | list %}
        {% do return(none) %}
    {% endif %}
    {% for start in range(first, at, 7) %} {% do weeks.append(counts[start:start + 7] | sum) %} {% endfor %}
    {% if weeks[0] < tuned.least_rows or weeks[-1] >= (1 - tuned.least_loss) * weeks[0] %}
        {% do return(none) %}
    {% endif %}
    {% for week, following in zip(weeks, weeks[1:]) if following < (1 - tuned.steepest_week) * week %}
        {% do return(none) %}
    {% endfor %}
    {% do return(1 - weeks[-1] / weeks[0]) %}
{% endmacro %}
