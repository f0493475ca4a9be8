{# The tuned numbers of the forecaster of all that is no count. A `rate` is a smoothing factor: how much of each new
   residual is learnt. docs/detection.md explains the method, and scores it. #}
{% macro _value_tuning() %}
    {% do return({
        "opening": 14, "opening_values": 7, "steady_steps": 5, "level_rate": 0.17, "season_rate": 0.16,
        "noise_rate": 0.05, "weekday_noise_rate": 0.3, "weekday_noise_share": 0.25, "growing_level_rate": 0.8,
        "step_rate": 0.1, "young_widening": 7, "clipped_spreads": 5, "fault_spreads": 10, "fault_noise": 2,
        "lasting_periods": 14, "lasting_weeks": 4
    }) %}
{% endmacro %}


{# Walk a `series` once, oldest first, and forecast each value before learning from it. The series has:

   values     on a scale where their noise is even, such as a logarithm; nothing is learnt from none
   sizes      the rows that each rests on. Few rows add `counting` / size to the variance
   weekdays   each one's, from 0 to 6; and `marks`, where nothing is learnt from a holiday
   restarts   the positions at which the level is learnt afresh
   resolution a change too small to be taken for a fault
   fewest     the values that a forecast needs; and `grows` if it may follow a steady step

   It gives [centre, spread] for each position from `first`, or none where it is still learning. #}
{% macro _forecast_values(series, first) %}
    {% set tuned, values, usable = tidegauge._value_tuning(), series["values"], [] %}
    {% for position, value, mark in zip(range(values | length), values, series.marks) if value is not none
        and not mark %}
        {% if usable | length >= tuned["opening_values"] and position >= usable[0] + tuned["opening"] %}
            {% break %}
        {% endif %}
        {% do usable.append(position) %}
    {% endfor %}
    {% set end = [usable[0] + tuned.opening, usable[-1] + 1] | max if usable | length >= tuned.opening_values
        else values | length %}

    {# Within the opening there is no walk: the values so far give the forecast, with more room. #}
    {% set forecasts = [] %}
    {% for position in range(first, [end, values | length] | min) %}
        {% set since = (series.restarts | select("le", position) | list + [0]) | max %}
        {% set earlier = usable | select("lt", position) | list %}
        {% set own = earlier | select("ge", since) | list %}
        {% if own and earlier | length >= series.fewest %}
            {% set start = tidegauge._initial_values_state(series, own, position) %}
            {% set noise = (start.noise if own[2:] else 0) * (1 + tuned.young_widening / earlier | length) %}
            {% do forecasts.append([
                start.level + start.seasons[series.weekdays[position]],
                (noise * noise + series.counting / (series.sizes[position] or 1)) ** 0.5
            ]) %}
        {% else %}
            {% do forecasts.append(none) %}
        {% endif %}
    {% endfor %}
    {% if end >= values | length %} {% do return(forecasts) %} {% endif %}
    {% do return(forecasts + tidegauge._walk_values(tuned, series, usable, end, first)) %}
{% endmacro %}


{# The walk itself, from the position `start`, after the opening whose values are at the positions `opening`.

   An outlier raises the noise a little on its first day, and changes nothing after that, until it has lasted two weeks
   or come on the same weekday for four. Then it is the new normal. #}
{% macro _walk_values(tuned, series, opening, start, first) %}
    {% set restarts, counting, resolution, forecasts = series.restarts, series.counting, series.resolution, [] %}
    {% set since = (restarts | select("lt", start) | list + [0]) | max %}
    {% set begun = tidegauge._initial_values_state(series, opening | select("ge", since) | list or opening, start) %}
    {% set week = {} %}
    {% for season in begun.seasons %} {% do week.update({loop.index0: (season, begun.noise, 2, 0)}) %} {% endfor %}
    {% set has_weekdays = series.weekdays | max > 0 %}
    {% set level_rate = tuned.growing_level_rate if begun.step else tuned.level_rate %}
    {% set state = namespace(now=(
        none if since > opening[-1] else begun.level, begun.step, begun.noise, tuned.opening_values, 0
    )) %}
    {% for position, value, size, weekday, mark in zip(
        range(start, series["values"] | length), series["values"][start:], series.sizes[start:],
        series.weekdays[start:],
        series.marks[start:]
    ) %}
        {% set level, step, noise, learnt, streak = state.now %}
        {% set season, weekday_noise, seen, weeks = week[weekday] %}
        {% set level = none if position in restarts else level %}
        {% set spread = (
            (noise + tuned["weekday_noise_share"] * (weekday_noise - noise)) ** 2 + counting / (size or 1)
        ) ** 0.5 %}
        {% if position >= first %}
            {% do forecasts.append(none if level is none else [level + season, spread]) %}
        {% endif %}

        {% if value is not none and not mark and level is none %}
            {% set level, streak = value - season, 0 %}
        {% elif value is not none and not mark %}
            {% set residual, limit = value - level - season, tuned["clipped_spreads"] * spread + resolution %}
            {% set side = 1 if residual > limit else -1 if residual < 0 - limit else 0 %}
            {% set streak = streak + side if streak * side > 0 else side %}
            {% set weeks = weeks + side if weeks * side > 0 else side %}
            {% if streak | abs >= tuned["lasting_periods"] %}
                {% set level, streak, weeks = level + residual, 0, 0 %}
            {% elif weeks | abs >= tuned["lasting_weeks"] and streak | abs < 7 and has_weekdays %}
                {% set season, weeks = season + residual, 0 %}
            {% elif streak | abs < 2 %}
                {% set is_fault = residual | abs > tuned["fault_spreads"] * spread + resolution %}
                {% set residual, learnt, seen = 0 if is_fault else side * limit or residual, learnt + 1, seen + 1 %}
                {% set deviation = tuned["fault_noise"] * spread if is_fault else residual | abs %}
                {% set noise = noise + (
                    1 / learnt if 1 / learnt > tuned["noise_rate"] else tuned["noise_rate"]
                ) * (deviation - noise) %}
                {% set weekday_noise = weekday_noise + tuned["weekday_noise_rate"] * (deviation - weekday_noise) %}
                {% set level, step = level + level_rate * residual, step and step + tuned["step_rate"] * residual %}
                {% if has_weekdays and not step %}
                    {% set season = season + (
                        1 / seen if 1 / seen > tuned["season_rate"] else tuned["season_rate"]
                    ) * residual %}
                {% endif %}
            {% endif %}
            {% do week.update({weekday: (season, weekday_noise, seen, weeks)}) %}
        {% endif %}
        {% set state.now = (level + step if step and level is not none else level, step, noise, learnt, streak) %}
    {% endfor %}
    {% do return(forecasts) %}
{% endmacro %}


{# A start that one fault cannot spoil, from the values at some `positions`: the `level` at the position `next`, each
   weekday's `season`, and the `noise`. Values that only ever rise, or only fall, also get a `step`. #}
{% macro _initial_values_state(series, positions, next) %}
    {% set values, weekdays, steps = series["values"], series.weekdays, [] %}
    {% for one, other in zip(positions, positions[1:]) if series.grows %}
        {% do steps.append((values[other] - values[one]) / (other - one)) %}
    {% endfor %}
    {% set rises, falls = steps | select("gt", 0) | list | length, steps | select("lt", 0) | list | length %}
    {% set step = tidegauge._quantile(steps)
        if [rises, falls] | max >= [tidegauge._value_tuning().steady_steps, steps | length - 1] | max
        else 0 %}
    {% set moved, by_weekday, seasons, deviations = [], [[], [], [], [], [], [], []], [], [] %}
    {% for position in positions %}
        {% do moved.append(values[position] + step * (next - position)) %}
        {% do by_weekday[weekdays[position]].append(moved[-1]) %}
    {% endfor %}
    {% set level = tidegauge._quantile(moved[moved | length - 3:] if step else moved) %}
    {% for own in by_weekday %}
        {% set ordered = (own + [level]) | sort %}
        {% do seasons.append(
            (ordered[own | length // 2] + ordered[(own | length + 1) // 2]) / 2 - level
                if own[1:] and own | length < positions | length and not step else 0
        ) %}
    {% endfor %}
    {% for position, value in zip(positions, moved) if not step %}
        {% do deviations.append((value - level - seasons[weekdays[position]]) | abs) %}
    {% endfor %}
    {% for one in steps if step %} {% do deviations.append((one - step) | abs) %} {% endfor %}
    {% do return({"level": level, "step": step, "seasons": seasons, "noise": 2 * tidegauge._quantile(deviations)}) %}
{% endmacro %}


{# The forecasts of a series that is as long as its `calendar`, by position, for the judged positions of each block that
   has any of those `wanted`. Each block is a walk of its own. #}
{% macro _forecast_in_blocks(series, calendar, wanted=none) %}
    {% set found = {} %}
    {% for start, first, end in calendar.blocks
        if wanted is none or wanted | select("ge", first) | select("lt", end) | list %}
        {% set restarts = [] %}
        {% for position in series.restarts %} {% do restarts.append(position - start) %} {% endfor %}
        {% set own = dict(
            series, values=series["values"][start:end], sizes=series.sizes[start:end], restarts=restarts,
            weekdays=calendar.weekdays[start:end], marks=calendar.marks[start:end]
        ) %}
        {% do found.update(dict(zip(range(first, end), tidegauge._forecast_values(own, first - start)))) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
