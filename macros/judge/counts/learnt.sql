{# How `baseline: auto` turns forecasts into bounds. docs/detection.md explains each. #}
{% macro _learnt_tuning() %}
    {% do return(dict(
        tidegauge._shared_tuning(),
        history_for_rough_bounds=7, counts_for_rough_bounds=3, rough_factor=3, rough_least_rows=30,
        failing_drop=1.609, outage_fail_power=1.25, holiday_drop=0.16, beside_holiday_ceiling=1.105, longest_closure=7,
        hourly_width=1.5, hourly_fail_stretch=2.1, failing_hour_share=0.5, idle_hour_share=0.1
    )) %}
{% endmacro %}


{# An estimate, as judge/counts/verdicts.sql describes it, for each judged bucket, keyed by its slot. time/calendar.sql
   explains slots and blocks. Each block of 14 days gets its own walk of the forecaster, and with hourly buckets so does
   each hour of the day.

   `counts` are one series' from the oldest bucket on, with none for what may not be learnt from. `first_rows` gives,
   for each block, the slot of the first count that has rows. With `any_holiday_closes`, every holiday may be empty. #}
{% macro _learnt_estimates(counts, calendar, first_rows, any_holiday_closes) %}
    {% set lists, estimates = tidegauge._by_hour_of_day(counts, calendar), {} %}
    {% set hours, oldest, newest = lists | length, calendar.slots | min, calendar.slots | max %}
    {% for block, first_row in zip(calendar.blocks, first_rows) if first_row is not none %}
        {% set _, first_judged, block_end = block %}
        {% set busy_hours = tidegauge._busy_hours(lists, block) if hours > 1 else {} %}
        {% for own in lists %}
            {% set hour, restarts = loop.index0, [] %}
            {% set start = (first_row - hour + hours - 1) // hours %}
            {% set first = [first_judged, (oldest - hour + hours - 1) // hours, start] | max %}
            {% set end = [block_end, (newest - hour) // hours + 1] | min %}
            {% for slot in calendar.restarts %}
                {% do restarts.append((slot - hour + hours - 1) // hours - start) %}
            {% endfor %}
            {% set days = {
                "marks": calendar.marks[start:], "dates": calendar.dates[start:], "weekdays": calendar.weekdays[start:]
            } %}
            {% for estimate in tidegauge._walked_estimates(
                own[start:end] | list, days, restarts, first - start, calendar.bucket, any_holiday_closes
            ) if first < end %}
                {% set position = first + loop.index0 %}
                {% do estimates.update({
                    position * hours + hour: tidegauge._as_an_hour(estimate, busy_hours[position]) if hours > 1
                        else estimate
                }) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(estimates) %}
{% endmacro %}


{# The estimates of one walk, from the position `first`. `days` are as calendar.sql takes them. #}
{% macro _walked_estimates(counts, days, restarts, first, bucket, any_holiday_closes) %}
    {% if first >= counts | length %} {% do return([]) %} {% endif %}
    {% set tuned, known, estimates = tidegauge._learnt_tuning(), [], [] %}
    {% set marks, dates = days.marks, days.dates %}
    {% for count in counts %}
        {% if count is not none %} {% do known.append(loop.index) %} {% endif %}
        {% if known | length == tuned["history_for_rough_bounds"] %} {% break %} {% endif %}
    {% endfor %}
    {% set opening = [
        tuned.history_to_judge, known[-1] if known | length == tuned.history_for_rough_bounds else counts | length
    ] | max %}
    {% set factors, adjusted = tidegauge._calendar_factors(bucket, counts, days, opening), [] %}
    {% for count in counts if factors %}
        {% do adjusted.append(count and count / factors.get(loop.index0, 1)) %}
    {% endfor %}
    {% set shape = {"weekdays": bucket in ["hour", "day"], "width": tuned.hourly_width if bucket == "hour" else 1} %}
    {% set start = tidegauge._initial_counts_state((adjusted or counts)[:opening], marks, shape.weekdays) %}
    {% for forecast in tidegauge._forecast_counts(adjusted or counts, marks, restarts, first, start, shape) %}
        {% set position = first + loop.index0 %}
        {% set since = (restarts | select("le", position) | list + [0]) | max %}
        {% set absences = tidegauge._absences(counts[:position] | list, marks, dates, since, bucket) %}
        {% set closes_on_holidays = any_holiday_closes
            or absences.ever_closes and absences.silence < tuned.longest_closure %}
        {% set is_closed = absences.closed or marks[position] == "holiday" and closes_on_holidays %}
        {% set place = {
            "bucket": bucket, "mark": marks[position], "is_closed": is_closed, "factor": factors.get(position, 1),
            "lived": position, "recent": counts[since:position] | reject("none") | list
        } %}
        {% do estimates.append(
            tidegauge._learnt_estimate(tuned, forecast, absences, place) if position >= opening
            else tidegauge._young_estimate(tuned, absences, place)
        ) %}
    {% endfor %}
    {% do return(estimates) %}
{% endmacro %}


{# The estimate with under two weeks of history. From one week on, a count is flagged if it is three times beyond all
   that were seen. #}
{% macro _young_estimate(tuned, absences, place) %}
    {% set seen, rows, is_hour = place.recent, tuned.rows_that_matter, place.bucket == "hour" %}
    {% set factor = tuned.rough_factor * (tuned.hourly_width if is_hour else 1) %}
    {% set is_rough = place.lived >= tuned.history_for_rough_bounds and seen | length >= tuned.counts_for_rough_bounds
        and seen | max > 0 %}
    {% set has_floor = is_rough and seen | min >= tuned.rough_least_rows and not place.mark %}
    {% set is_known_to_fill = seen | length >= tuned.history_for_rough_bounds
        and (absences.is_regular or not is_hour) %}
    {% do return({
        "state": "rough" if is_rough else "learning", "expected": 0 if place.is_closed else absences.usual,
        "typical": none, "low_factor": none if place.is_closed else 1,
        "low": [seen | min / factor, seen | min / factor / factor] if has_floor else [none, none],
        "high": [seen | max * factor + rows, seen | max * factor * factor + rows] if is_rough else [none, none],
        "must_fill": not place.is_closed and is_known_to_fill and absences.missed_rows >= rows,
        "absences": absences, "place": place
    }) %}
{% endmacro %}


{# The estimate with enough history. However noisy the table, a drop that warns also fails if four fifths are missing.
   On and beside a holiday the lower bounds drop toward the quietest weekday. An empty bucket fails if at least 10 rows
   were expected since the last row. #}
{% macro _learnt_estimate(tuned, forecast, absences, place) %}
    {% set rows, is_closed, is_hour = tuned.rows_that_matter, place.is_closed, place.bucket == "hour" %}
    {% set typical = forecast.typical * place.factor if forecast else none %}
    {% set low_factor = tidegauge._exp(0 - tuned.holiday_drop - (forecast.above_quietest if forecast else 0))
        if place.mark else 1 %}
    {% set low, high, e = [], [], tidegauge._exp(1) %}
    {% for stretch, limit in [
        [1, tuned.warn_share], [tuned.hourly_fail_stretch if is_hour else tuned.fail_stretch, tuned.fail_share]
    ] if forecast %}
        {% set room = [stretch * forecast.below, [forecast.below, tuned.failing_drop] | max, 50] | min %}
        {% set floor = typical * ([e ** (0 - room), 1 - limit] | min) * low_factor %}
        {% set outage = forecast.floor * place.factor if forecast.floor and not place.mark else 0 %}
        {% set outage = outage if loop.first
            else [outage, typical * ([(outage / typical) ** tuned.outage_fail_power, 1 - limit] | min)] | min %}
        {% do low.append([floor, outage] | max if not is_closed and (typical >= rows or floor >= 1) else none) %}
        {% do high.append(
            typical * ([e ** ([stretch * forecast.above, 50] | min), 1 + limit] | max)
                * (tuned.beside_holiday_ceiling if place.mark == "beside" else 1)
        ) %}
    {% endfor %}
    {% set is_due = absences.due and absences.due >= rows and not place.mark %}
    {% set lacks_floor = forecast and not is_closed and low[0] is none %}
    {% set is_sparse = not is_due and (absences.always_closed or lacks_floor) %}
    {% set fills_weeks = is_sparse and absences.busy_share * 7 >= 1 and (absences.usual or 0) * 7 >= rows %}
    {% set has_had_rows = place.recent | select | list != [] %}
    {% set is_small_lapse = absences.silence == 1 and (typical or rows) < rows %}
    {% do return({
        "state": "judged", "expected": absences.due if is_due else 0 if is_closed else typical or absences.usual,
        "typical": none if is_due else typical, "low_factor": none if is_closed else low_factor,
        "low": [absences.due / tuned.rough_factor, none] if is_due else low or [none, none],
        "high": high if high and not is_due else [none, none],
        "must_fill": has_had_rows and absences.missed_rows >= rows and not (is_closed or is_small_lapse),
        "is_due": is_due, "absences": absences, "place": place,
        "better_bucket": none if not is_sparse
            else "day" if is_hour
            else "week" if place.bucket == "day" and fills_weeks
            else "month"
    }) %}
{% endmacro %}


{# A day holds 24 chances of a false alarm, so an hour gets wider bounds. One that is sometimes empty has no lower
   bound, and only warns above. One that has never had rows warns from a tenth of a `busy_hour`. Unless it is empty, no
   hour fails on a holiday, or by less than half a busy hour. #}
{% macro _as_an_hour(estimate, busy_hour) %}
    {% if estimate.state != "judged" or not estimate.typical and not estimate.absences.never_busy %}
        {% do return(estimate) %}
    {% endif %}
    {% set tuned, absences, place = tidegauge._learnt_tuning(), estimate.absences, estimate.place %}
    {% set rows, typical = tuned.rows_that_matter, estimate.typical or 0 %}
    {% set factor = tuned.hourly_width * tuned.rough_factor %}
    {% set most, change = (place.recent + [typical]) | max, [rows, tuned.failing_hour_share * busy_hour] | max %}
    {% set may_fail = absences.is_regular and not place.mark and typical > 0 %}
    {% set ceiling = rows + (tuned.idle_hour_share * busy_hour if absences.never_busy else most * factor) %}
    {% do return(dict(
        estimate, expected=0 if absences.never_busy else estimate.expected,
        typical=none if absences.never_busy else typical,
        low=[
            estimate.low[0] if absences.is_regular else none,
            [estimate.low[1] or typical, typical - change] | min if may_fail and typical > change else none
        ],
        high=[
            [estimate.high[0] or ceiling, ceiling] | min,
            [[estimate.high[1], (1 + tuned.fail_share) * typical + change] | max, most * factor * factor + change] | min
                if may_fail
                else none
        ],
        must_fill=estimate.must_fill and absences.is_regular,
        better_bucket="day" if not (absences.is_regular or place.is_closed) else estimate.better_bucket
    )) %}
{% endmacro %}


{# For each judged day of a block, the mean of the earlier hours that had rows. #}
{% macro _busy_hours(lists, block) %}
    {% set means = {} %}
    {% for position in range(block[1], block[2]) %}
        {% set busy = [] %}
        {% for own in lists %} {% do busy.extend(own[block[0]:position] | select | list) %} {% endfor %}
        {% do means.update({position: busy | sum / busy | length if busy else 0}) %}
    {% endfor %}
    {% do return(means) %}
{% endmacro %}
