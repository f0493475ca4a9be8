{# The tuned numbers of the forecaster of counts. Sizes are in logarithms. A `rate` is a smoothing factor: how much of
   each new residual is learnt. docs/detection.md explains the method, and scores it. #}
{% macro _count_tuning() %}
    {% do return(dict(
        fast_rate=0.67, slow_rate=0.15, error_rate=0.06, season_rate=0.23, noise_rate=0.034, recent_noise_rate=0.29,
        weekday_noise_rate=0.21, first_error=0.1, first_noise=0.2, first_noise_weight=0.2,
        weight_power=2.8, least_error=0.001, recent_noise_share=0.46, weekday_noise_share=0.2, noise_pivot=0.05,
        noise_power=0.92, counting_variance=0.066, least_variance=0.0005,
        clipped_spreads=5.2, clipped_noises=6.6, least_noise=0.005,
        spreads_below=4.37, spreads_above=3.19, residual_share=0.32, sag_share=0.62, quiet_share=0.18,
        outage_from=-0.2877, outage_periods=6, recovery_share=0.8, deepest_recovery=-0.693, recovering_rise=0.405,
        lasting_periods=10
    )) %}
{% endmacro %}


{# Exponential smoothing of the logarithms of some `counts`, with a weekly season. It walks them once, oldest first, and
   forecasts each before learning from it. It learns nothing from a count that is none, 0 or less, or has a holiday's
   mark. At each of the `restarts` the level is learnt afresh. `shape` says whether there are `weekdays`, and the
   `width` of the bounds.

   It gives a forecast for each position from `first`: none while there is no level, or else what is `typical`, the room
   `below` and `above` it in logarithms, how far this weekday is `above_quietest`, and during an outage the `floor` that
   it must get back to.

   The state is one tuple, since a namespace's attributes are slow:

   fast, slow            two smoothed levels, and the mean error of each
   noise, recent_noise   the mean size of a residual, over months and over days
   clipped               the last residual, cut to a few spreads so that an incident changes the forecast little
   learnt, since_restart how many counts it has learnt from
   streak                how many residuals in a row were cut, negative if they were low
   outage                none, or (its last position, the level that ends it, its first count, the level before it)
   week                  for each weekday from today's: (its season, how often it was seen, its noise as a factor) #}
{% macro _forecast_counts(counts, marks, restarts, first, initial, shape) %}
    {% set tuned, e, forecasts = tidegauge._count_tuning(), tidegauge._exp(1), [] %}
    {% set base, width, has_weekdays = initial.base or 1, shape.width, shape.weekdays %}
    {% set start = 0 if initial.base else none %}
    {% set state = namespace(now=(
        start, start, tuned.first_error, tuned.first_error, tuned.first_noise, tuned.first_noise, 0, 0, 0, 0, none,
        initial.week
    )) %}
    {% for position, count, mark in zip(range(counts | length), counts, marks) %}
        {% set fast, slow, fast_error, slow_error, noise, recent_noise, clipped, learnt, since_restart, streak, outage, week = state.now %}
        {% set today, d1, d2, d3, d4, d5, d6 = week %}
        {% set season, seen, weekday_noise = today %}
        {% if position in restarts %} {% set fast, slow, outage = none, none, none %} {% endif %}
        {% if outage and position > outage[0] %} {% set outage = none %} {% endif %}

        {% if fast is not none %}
            {# Of the fast and the slow level, the one with the smaller errors gets more weight. #}
            {% set odds = (fast_error + tuned["least_error"]) / (slow_error + tuned["least_error"]) %}
            {% set level = slow + (fast - slow) / (1 + odds ** tuned["weight_power"]) %}
            {% set usual = (noise + tuned["recent_noise_share"] * (recent_noise - noise))
                * (1 + tuned["weekday_noise_share"] * (weekday_noise - 1)) %}
            {% set counting = tuned["counting_variance"] / base / e ** (level + season) %}
            {% set spread = (
                (tuned["noise_pivot"] * (usual / tuned["noise_pivot"]) ** tuned["noise_power"]) ** 2
                + (counting if counting > tuned["least_variance"] else tuned["least_variance"])
            ) ** 0.5 %}
            {% set below = tuned["spreads_below"] * width * spread
                - (tuned["residual_share"] * clipped if clipped < 0 else 0) %}
        {% endif %}
        {% if position >= first %}
            {% do forecasts.append(none if fast is none else tidegauge._count_forecast(
                tuned, e, base, level, below, width * spread, clipped, slow, outage, week | map("first") | list
            )) %}
        {% endif %}

        {% if count and count > 0 and not mark %}
            {# The logarithm, as `_ln` works it out, less the season. #}
            {% set root = (count / base) ** 1e-6 %}
            {% set adjusted = (root - 1 / root) * 5e5 - season %}
            {% if fast is none %}
                {% set fast, slow, clipped, since_restart, streak = adjusted, adjusted, 0, 0, 0 %}
            {% else %}
                {# An outage keeps its lower bound for some periods, or until it is mostly back or rises by half. #}
                {% set residual, limit = adjusted - level, tuned["clipped_spreads"] * spread %}
                {% if outage and (adjusted > outage[1] or adjusted > outage[2] + tuned.recovering_rise) %}
                    {% set outage = none %}
                {% endif %}
                {% if not outage and residual <= tuned["outage_from"] and residual <= 0 - below %}
                    {% set recovery = level + tuned.recovery_share * ([residual, tuned.deepest_recovery] | max) %}
                    {% set outage = (position + tuned.outage_periods, recovery, adjusted, level) %}
                {% endif %}

                {% set clipped = limit if residual > limit else 0 - limit if residual < 0 - limit else residual %}
                {% set side = 0 if clipped == residual else 1 if residual > 0 else -1 %}
                {% set streak = streak + side if side and side * streak >= 0 else 0 %}
                {% set learnt, since_restart, seen, value = learnt + 1, since_restart + 1, seen + 1, level + clipped %}

                {# While little has been learnt, each rate is that of a plain mean. #}
                {% set rate = 1 / (learnt + 1) if 1 / (learnt + 1) > tuned["error_rate"] else tuned["error_rate"] %}
                {% set fast_error = fast_error + rate * ((value - fast) | abs - fast_error) %}
                {% set slow_error = slow_error + rate * ((value - slow) | abs - slow_error) %}
                {% set rate = 1 / (since_restart + 1) %}
                {% set slow = slow + (rate if rate > tuned["slow_rate"] else tuned["slow_rate"]) * (value - slow) %}
                {% set fast = fast + tuned["fast_rate"] * (value - fast) %}
                {% if has_weekdays and streak | abs < 2 %}
                    {% set rate = 1 / (seen + 1) if 1 / (seen + 1) > tuned["season_rate"] else tuned["season_rate"] %}
                    {% set season = season + (rate * clipped if seen > 1 else residual) %}
                {% endif %}
                {% set unit = noise if noise > tuned["least_noise"] else tuned["least_noise"] %}
                {% set size, limit = residual | abs, tuned["clipped_noises"] * unit %}
                {% set size, rate = size if size < limit else limit, 1 / (learnt + tuned["first_noise_weight"]) %}
                {% set noise = noise + (rate if rate > tuned["noise_rate"] else tuned["noise_rate"]) * (size - noise) %}
                {% set recent_noise = recent_noise + tuned["recent_noise_rate"] * (size - recent_noise) %}
                {% set weekday_noise = weekday_noise + tuned["weekday_noise_rate"] * (size / unit - weekday_noise) %}
                {% set today = (season, seen, weekday_noise) %}
                {% if streak | abs >= tuned["lasting_periods"] %}
                    {% set fast, slow, clipped, since_restart, streak, outage = adjusted, adjusted, 0, 0, 0, none %}
                {% endif %}
            {% endif %}
        {% endif %}
        {% set week = (d1, d2, d3, d4, d5, d6, today) if has_weekdays else (today, d1, d2, d3, d4, d5, d6) %}
        {% set state.now = (
            fast, slow, fast_error, slow_error, noise, recent_noise, clipped, learnt, since_restart, streak, outage,
            week
        ) %}
    {% endfor %}
    {% do return(forecasts) %}
{% endmacro %}


{# One forecast, from the walk's state. There is more room above a level that has sagged, above a quiet weekday, and on
   the side of the last residual. During an outage, the level from before it is still the typical one. #}
{% macro _count_forecast(tuned, e, base, level, below, spread, residual, slow, outage, seasons) %}
    {% set season = seasons[0] %}
    {% set above = tuned.spreads_above * spread + tuned.residual_share * ([residual, 0] | max)
        + tuned.sag_share * ([slow - level, 0] | max) + tuned.quiet_share * ([seasons | max - season, 1] | min) %}
    {% set sunk = [outage[3] - level, 0] | max if outage else 0 %}
    {% set typical = base * e ** (level + sunk + season) %}
    {% do return({
        "typical": typical | round(8 - typical | int | string | length) if typical > 1 else typical,
        "below": below + sunk,
        "above": above - sunk,
        "above_quietest": season - seasons | min,
        "floor": base * e ** (outage[1] + season) if outage else none
    }) %}
{% endmacro %}


{# A walk's start, from its first `counts`: their median as its `base`, and for each day of the `week` its season,
   whether it has been seen, and its noise. Where a weekday's counts disagree the one nearest the base is taken, so that
   one fault cannot spoil the start. #}
{% macro _initial_counts_state(counts, marks, has_weekdays) %}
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
