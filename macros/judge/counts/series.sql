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
        {% if (is_unbroken or bucket in buckets)
            and (is_known or not series or rule.kind == "fitted" and baseline is not none) %}
            {# While there is too little history for bounds, an empty bucket after seven busy ones fails. #}
            {% set is_after_busy = baseline == "auto" and estimate.state != "judged" and mark != "holiday"
                and not since and at >= 7 and counts[at - 7:at] | select | select("gt", 0) | list | length == 7 %}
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


{# The share that a daily series has lost in six weeks, up to the position `at`, if that is over half and no one week
   took much of it; else none. The forecast follows such a slide, so no day of it is flagged. #}
{% macro _slide(counts, at) %}
    {% set weeks = [] %}
    {% for end in range(at - 41, at + 2, 7) if at >= 48 and none not in counts[end - 7:end] %}
        {% do weeks.append(counts[end - 7:end] | sum) %}
    {% endfor %}
    {% if weeks | length < 7 or weeks[0] < 100 or weeks[-1] >= 0.5 * weeks[0] %} {% do return(none) %} {% endif %}
    {% for week, following in zip(weeks, weeks[1:]) if following < 0.6 * week %} {% do return(none) %} {% endfor %}
    {% do return(1 - weeks[-1] / weeks[0]) %}
{% endmacro %}
