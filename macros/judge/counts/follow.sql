{# The tuned numbers of the forecaster of counts. Sizes are in logarithms, and a `rate` is how much of each new error is
   learnt. docs/detection.md explains the method, and scores it. #}
{% macro _count_tuning() %}
    {% do return({
        "fast_rate": 0.67, "slow_rate": 0.15, "miss_rate": 0.06, "trust_power": 2.8, "weekday_rate": 0.23,
        "noise_rate": 0.034, "lately_rate": 0.29, "weekday_noise_rate": 0.21,
        "lately_share": 0.46, "weekday_noise_share": 0.2, "noise_pivot": 0.05, "noise_power": 0.92,
        "counting_variance": 0.066, "least_variance": 0.0005,
        "taught_spreads": 5.2, "taught_noises": 6.6, "least_noise": 0.005,
        "spreads_below": 4.37, "spreads_above": 3.19, "surprise_share": 0.32, "sag_share": 0.62, "quiet_share": 0.18,
        "outage_from": -0.2877, "outage_periods": 6, "way_back_share": 0.8, "lasting_periods": 10,
        "hourly_width": 1.5
    }) %}
{% endmacro %}


{# Walk some `counts` once, oldest first, and forecast each before learning from it. A count of none teaches nothing,
   and nor does one of 0 or less, or one with a holiday's mark. At each of the `restarts` the level is learnt afresh.
   The `opening` gives the start. `shape` says whether there are `weekdays`, and the `width` of the bounds.

   It gives a forecast for each position from `first`: none while there is no level, or else what is `typical`, the room
   `below` and `above` it in logarithms, how far this weekday is `above_quietest`, and during an outage the `floor` that
   it must get back to. #}
{% macro _follow_counts(counts, marks, restarts, first, opening, shape) %}
    {% set tuned, e, forecasts = tidegauge._count_tuning(), 2.718281828459045, [] %}
    {% set base, width, has_weekdays = opening.base or 1, shape.width, shape.weekdays %}
    {% set start = 0 if opening.base else none %}
    {% set state = namespace(now=(start, start, 0.1, 0.1, 0.2, 0.2, 0, 0, 0, 0, none, opening.week)) %}
    {% for position, count, mark in zip(range(counts | length), counts, marks) %}
        {% set fast, slow, fast_miss, slow_miss, noise, lately, surprise, taught, since, streak, outage, week = state.now %}
        {% set today, d1, d2, d3, d4, d5, d6 = week %}
        {% set offset, seen, weekday_noise = today %}
        {% if position in restarts %} {% set fast, slow, outage = none, none, none %} {% endif %}
        {% if outage and position > outage[0] %} {% set outage = none %} {% endif %}

        {% if fast is not none %}
            {# Of a quick and a slow level, trust the one that has been missing less. #}
            {% set level = slow
                + (fast - slow) / (1 + ((fast_miss + 0.001) / (slow_miss + 0.001)) ** tuned["trust_power"]) %}
            {% set usual = (noise + tuned["lately_share"] * (lately - noise))
                * (1 + tuned["weekday_noise_share"] * (weekday_noise - 1)) %}
            {% set counting = tuned["counting_variance"] / base / e ** (level + offset) %}
            {% set spread = (
                (tuned["noise_pivot"] * (usual / tuned["noise_pivot"]) ** tuned["noise_power"]) ** 2
                + (counting if counting > tuned["least_variance"] else tuned["least_variance"])
            ) ** 0.5 %}
            {% set below = tuned["spreads_below"] * width * spread - (
                tuned["surprise_share"] * surprise if surprise < 0 else 0
            ) %}
        {% endif %}
        {% if position >= first %}
            {% do forecasts.append(none if fast is none else tidegauge._count_forecast(
                tuned, base, level, below, width * spread, surprise, slow, outage, week | map("first") | list
            )) %}
        {% endif %}

        {% if count and count > 0 and not mark %}
            {% set root = (count / base) ** 1e-6 %}
            {% set plain = (root - 1 / root) * 5e5 - offset %}
            {% if fast is none %}
                {% set fast, slow, surprise, since, streak = plain, plain, 0, 0, 0 %}
            {% else %}
                {# An outage keeps its lower bound for some periods, or until it is mostly back or rises by half. #}
                {% set error, reach = plain - level, tuned["taught_spreads"] * spread %}
                {% if outage and (plain > outage[1] or plain > outage[2] + 0.405) %} {% set outage = none %} {% endif %}
                {% if not outage and error <= tuned["outage_from"] and error <= 0 - below %}
                    {% set way_back = level + tuned["way_back_share"] * (error if error > -0.693 else -0.693) %}
                    {% set outage = (position + tuned["outage_periods"], way_back, plain, level) %}
                {% endif %}

                {# An outlier is clipped, so that an incident teaches little. #}
                {% set surprise = reach if error > reach else 0 - reach if error < 0 - reach else error %}
                {% set streak = 0 if surprise == error else streak + 1 if error > 0 and streak >= 0
                    else streak - 1 if error < 0 and streak <= 0 else 0 %}
                {% set taught, since, seen, value = taught + 1, since + 1, seen + 1, level + surprise %}
                {% set rate = 1 / (taught + 1) if 1 / (taught + 1) > tuned["miss_rate"] else tuned["miss_rate"] %}
                {% set fast_miss = fast_miss + rate * ((value - fast) | abs - fast_miss) %}
                {% set slow_miss = slow_miss + rate * ((value - slow) | abs - slow_miss) %}
                {% set rate = 1 / (since + 1) if 1 / (since + 1) > tuned["slow_rate"] else tuned["slow_rate"] %}
                {% set fast, slow = fast + tuned["fast_rate"] * (value - fast), slow + rate * (value - slow) %}
                {% if has_weekdays and streak | abs < 2 %}
                    {% set rate = 1 / (seen + 1) if 1 / (seen + 1) > tuned["weekday_rate"] else tuned["weekday_rate"] %}
                    {% set offset = offset + (rate * surprise if seen > 1 else error) %}
                {% endif %}
                {% set grain = noise if noise > tuned["least_noise"] else tuned["least_noise"] %}
                {% set miss = error | abs if error | abs < tuned["taught_noises"] * grain
                    else tuned["taught_noises"] * grain %}
                {% set rate = 1 / (taught + 0.2) if 1 / (taught + 0.2) > tuned["noise_rate"] else tuned["noise_rate"] %}
                {% set noise, lately = noise + rate * (miss - noise), lately + tuned["lately_rate"] * (miss - lately) %}
                {% set today = (
                    offset, seen, weekday_noise + tuned["weekday_noise_rate"] * (miss / grain - weekday_noise)
                ) %}
                {% if streak | abs >= tuned["lasting_periods"] %}
                    {% set fast, slow, surprise, since, streak, outage = plain, plain, 0, 0, 0, none %}
                {% endif %}
            {% endif %}
        {% endif %}
        {% set week = (d1, d2, d3, d4, d5, d6, today) if has_weekdays else (today, d1, d2, d3, d4, d5, d6) %}
        {% set state.now = (
            fast, slow, fast_miss, slow_miss, noise, lately, surprise, taught, since, streak, outage, week
        ) %}
    {% endfor %}
    {% do return(forecasts) %}
{% endmacro %}


{# One forecast, from the walk's state. There is more room above a level that has sagged, above a quiet weekday, and on
   the side that the last count went. During an outage, what was typical before it still is. #}
{% macro _count_forecast(tuned, base, level, below, spread, surprise, slow, outage, offsets) %}
    {% set e, offset = 2.718281828459045, offsets[0] %}
    {% set above = tuned.spreads_above * spread + tuned.surprise_share * ([surprise, 0] | max)
        + tuned.sag_share * ([slow - level, 0] | max) + tuned.quiet_share * ([offsets | max - offset, 1] | min) %}
    {% set sunk = [outage[3] - level, 0] | max if outage else 0 %}
    {% set typical = base * e ** (level + sunk + offset) %}
    {% do return({
        "typical": typical | round(8 - typical | int | string | length) if typical > 1 else typical,
        "below": below + sunk,
        "above": above - sunk,
        "above_quietest": offset - offsets | min,
        "floor": base * e ** (outage[1] + offset) if outage else none
    }) %}
{% endmacro %}


{# A walk's start, from its first `counts`: their median as its `base`, and for each day of the `week` its offset,
   whether it has been seen, and its noise. Where a weekday's counts disagree the one nearest the base is taken, so that
   one fault cannot spoil the start. #}
{% macro _count_opening(counts, marks, has_weekdays) %}
    {% set ordinary, week = [], [] %}
    {% for count, mark in zip(counts, marks) %}
        {% do ordinary.append(count if count and count > 0 and not mark else none) %}
    {% endfor %}
    {% set busy = ordinary | select | sort %}
    {% set base = busy[busy | length // 2] if busy else none %}
    {% for weekday in range(7) %}
        {% set own = ordinary[weekday::7] | select | list if has_weekdays else [] %}
        {% set ordered = (own + [base]) | sort %}
        {% set nearest = [ordered[1], base] | max if own and ordered[0] == base
            else [ordered[-2], base] | min if own and ordered[-1] == base else base %}
        {% set root = (nearest / base) ** 1e-6 if own else 1 %}
        {% do week.append(((root - 1 / root) * 5e5, 1 if own else 0, 1)) %}
    {% endfor %}
    {% do return({"base": base, "week": week}) %}
{% endmacro %}
