{# The hours of a daily series, by the position of each day on which any is off: runs of hours that lean the same way,
   as judge/values/slices.sql weighs them, or else one slice that says by how many hours the day is shifted. `hours` are
   24 lists of counts, by the time `column`. #}
{% macro _hour_slices(hours, totals, calendar, positions, column) %}
    {% set tuned, wanted = tidegauge._slice_tuning(), [] %}
    {% for at in positions if tidegauge._has_hours_off(hours, totals, at, tuned) %}
        {% do wanted.append(at) %}
    {% endfor %}
    {% do return(tidegauge._forecast_hours(hours, totals, calendar, wanted, column, tuned) if wanted else {}) %}
{% endmacro %}


{% macro _forecast_hours(hours, totals, calendar, positions, column, tuned) %}
    {% set forecasts, changed, found = [], tidegauge._changed_hours(calendar.span, column), {} %}
    {% for counts in hours %}
        {% do forecasts.append(tidegauge._slice_forecasts(counts, totals, calendar, positions)) %}
    {% endfor %}
    {% for at in positions %}
        {% set day, mark = [], calendar.marks[at] %}
        {% for own in forecasts if at in own %} {% do day.append(own[at]) %} {% endfor %}
        {% if day | length < 24 %} {% continue %} {% endif %}
        {% set shift = mark != "holiday" and tidegauge._shift_of_day(day, totals[at], tuned) %}
        {% do found.update({
            at: [{"reason": "shifted", "shift": shift, "amount": totals[at]}] if shift
                else tidegauge._runs_of_hours(day, totals[at], changed.get(at, []), mark, tuned)
        }) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Whether some hours in a row all lean one way from their recent counts, by rows that matter and by more than chance.
   Any other day passes without a forecast. #}
{% macro _has_hours_off(hours, totals, at, tuned) %}
    {% set least, ratio = [tuned.rows_that_matter, tuned.near_hours_share * totals[at]] | max, tuned.near_hours_ratio %}
    {% for first, end, factor, roots in tidegauge._recent_spans(totals, at, 7, tuned) %}
        {% set run = namespace(now=(0, 0, 0)) %}
        {% for counts in hours %}
            {% set count, usual = counts[at], counts[first:end] | sum * factor %}
            {% set side = 0 if (count - usual) | abs < ratio * usual else 1 if count > usual else -1 %}
            {% set leaning, seen, expected = run.now %}
            {% set seen, expected = (seen + count, expected + usual) if side == leaning else (count, usual) %}
            {% if side and (seen - expected) | abs >= least
                and ((seen | abs) ** 0.5 - (expected | abs) ** 0.5) | abs >= roots %}
                {% do return(true) %}
            {% endif %}
            {% set run.now = (side, seen, expected) %}
        {% endfor %}
    {% endfor %}
    {% do return(false) %}
{% endmacro %}


{# The hours by which a `day` came late, negative if early, if it fits its forecast far better once it is moved by two
   or more; else none. A batch that runs late does so too, so the rows must usually spread over many hours. #}
{% macro _shift_of_day(day, total, tuned) %}
    {% set amounts, expected = day | map(attribute="amount") | list, day | map(attribute="expected") | list %}
    {% set largest, distances = expected | sort(reverse=true), [] %}
    {% for hours, share in tuned.batch_shares if total < tuned.shift_rows or largest[:hours] | sum >= share * total %}
        {% do return(none) %}
    {% endfor %}
    {% for shift in range(24) %}
        {% set apart = [] %}
        {% for amount, usual in zip(amounts[shift:] + amounts[:shift], expected) %}
            {% do apart.append((amount - usual) | abs) %}
        {% endfor %}
        {% do distances.append(apart | sum / 2 / total) %}
        {% if distances[0] < tuned.shift_distance %} {% do return(none) %} {% endif %}
    {% endfor %}
    {% set best = distances[2:23] | min %}
    {% if best > tuned.shift_gain * ([distances[0], distances[1], distances[23]] | min) %}
        {% do return(none) %}
    {% endif %}
    {% do return((distances.index(best) + 11) % 24 - 11) %}
{% endmacro %}


{# Rows that only moved, by a clock change or a late batch, are no fault. So a run must stand out from what its
   neighbours usually hold, and no other may have gained what it lost. Around a holiday none is odd. #}
{% macro _runs_of_hours(day, total, changed, mark, tuned) %}
    {% set sides, runs, limits = {-1: [], 1: []}, [], tuned.hours %}
    {% for part in day %}
        {% set side = 0 if loop.index0 in changed else -1 if part.amount <= limits.low_ratio * part.expected
            else 1 if limits.high_ratio * part.amount >= part.expected else 0 %}
        {% if side %} {% do sides[side].append(loop.index0) %} {% endif %}
    {% endfor %}
    {% set expected = day | map(attribute="expected") | list %}
    {% for first, last in tidegauge._runs_of(sides[-1]) + tidegauge._runs_of(sides[1]) %}
        {% set before = (expected[23:] + expected)[first:last + 1] | sum %}
        {% set after = (expected + expected[:1])[first + 1:last + 2] | sum %}
        {% do runs.append(dict(
            tidegauge._weighed_slice(day[first:last + 1], total, limits, tuned),
            reason="hours", first_hour=first, last_hour=last, neighbours=[before, after]
        )) %}
    {% endfor %}
    {% set moved = {-1: [0], 0: [0], 1: [0]} %}
    {% for run in runs if run.spreads >= tuned.moved_spreads %}
        {% do moved[run.side].append((run.amount - run.share * total) | abs) %}
    {% endfor %}
    {% for run in runs %}
        {% set is_made_up_for = tuned.moved_share * (run.amount - run.share * total) | abs
            <= moved[0 - run.side] | max %}
        {% set is_like_neighbours = run.amount >= tuned.neighbour_ratio * run.neighbours | min if run.side < 0
            else tuned.neighbour_ratio * run.amount <= run.neighbours | max %}
        {% set is_moved_batch = run.side < 0 and run.share > tuned.batch_share %}
        {% if mark or is_made_up_for or is_like_neighbours or is_moved_batch %} {% do run.update(score=0) %} {% endif %}
    {% endfor %}
    {% do return(runs) %}
{% endmacro %}


{# The hours in which a table is loaded each day, if nearly all of its rows come within three; else none. `sums` are
   those of each hour over the look-back. Rows that are all in the first hour may just have no time of day. #}
{% macro _daily_load_hours(sums) %}
    {% set tuned, busy = tidegauge._slice_tuning().daily_load, [] %}
    {% set least = tuned.least_hour_share * sums | sum %}
    {% for sum in sums %}
        {% if sum > 0 and sum >= least %} {% do busy.append(loop.index0) %} {% endif %}
    {% endfor %}
    {% if not busy or not busy[-1] or busy[-1] - busy[0] >= tuned.hours %} {% do return(none) %} {% endif %}
    {% do return(busy if sums[busy[0]:busy[-1] + 1] | sum >= tuned.share * sums | sum else none) %}
{% endmacro %}
