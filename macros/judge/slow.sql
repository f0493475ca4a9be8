{# The tuned numbers of the slow-run rule. python/tidegauge/judging/slow.py holds the same, for `check` where there is
   no warehouse, and a test keeps the two in step. #}
{% macro _slow_tuning() %}
    {% do return({
        "fewest_runs": 3, "warn_z": 3, "least_seconds": 1, "least_factor": 1.2, "young_runs": 5, "young_factor": 3,
        "log_deviations": 2.7, "jump_factor": 2, "runs_beyond_window": 120
    }) %}
{% endmacro %}


{# The newest `window` durations of some `runs`, newest first, that may be learnt from. A run that was flagged and took
   twice the usual time is a jump, and teaches nothing. Nor do the runs after it, for as long as all are as slow:
   otherwise a slowdown would soon be normal. `limits` are on duration_z. #}
{% macro _ordinary_durations(runs, window, limits) %}
    {% set tuned, found = tidegauge._slow_tuning(), namespace(kept=[]) %}
    {% set durations = runs[:window + tuned.runs_beyond_window] | map(attribute="seconds") | list %}
    {% for run, seconds in zip(runs, durations) %}
        {% set earlier = durations[loop.index:loop.index + window] | list %}
        {% set twice = tuned.jump_factor * earlier | sum / earlier | length
            if earlier | length >= tuned.fewest_runs and not run.accepted else none %}
        {% set jump = [twice, tidegauge._slow_bounds(earlier, limits).warn_seconds] | max
            if twice is not none and seconds >= twice else none %}
        {% if jump is none or seconds < jump %}
            {% do found.kept.append(seconds) %}
        {% elif durations[:loop.index] | min >= jump %}
            {% set found.kept = [] %}
        {% endif %}
    {% endfor %}
    {% do return(found.kept[:window] | list) %}
{% endmacro %}


{# The durations at which a run warns and fails against these `durations`. A run is never slow by less than a second.
   Without a limit of the user's it must also be slow by a fifth (threefold while there are few runs), and in logarithms
   too, because durations have a long tail. #}
{% macro _slow_bounds(durations, limits) %}
    {% set tuned, count, logarithms = tidegauge._slow_tuning(), durations | length, [] %}
    {% if count < tuned.fewest_runs %}
        {% do return(dict(
            dict.fromkeys(["usual_seconds", "deviation", "warn_seconds", "fail_seconds"]), timed_runs=count
        )) %}
    {% endif %}
    {% set mean, deviation = tidegauge._mean_and_deviation(durations) %}
    {% set warn = [mean + (limits.warn or tuned.warn_z) * deviation, mean + tuned.least_seconds] %}
    {% if not limits.warn %}
        {% for seconds in durations %} {% do logarithms.append(tidegauge._ln(seconds + 0.001)) %} {% endfor %}
        {% set log_mean, log_deviation = tidegauge._mean_and_deviation(logarithms) %}
        {% do warn.append(mean * (tuned.young_factor if count < tuned.young_runs else tuned.least_factor)) %}
        {% do warn.append(tidegauge._exp(log_mean + tuned.log_deviations * log_deviation)) %}
    {% endif %}
    {% do return({
        "timed_runs": count, "usual_seconds": mean, "deviation": deviation, "warn_seconds": warn | max,
        "fail_seconds": mean + [limits.fail * deviation, tuned.least_seconds] | max if limits.fail else none
    }) %}
{% endmacro %}


{# The verdicts on a run that took `seconds`, against the bounds in `slow` and the `limits` on duration_seconds. Under
   `dbt build` only the hook knows the duration, so it calls this too. #}
{% macro _slow_verdicts(seconds, slow, limits) %}
    {% set found, z = [], (seconds - slow.usual_seconds) / slow.deviation if slow.deviation else none %}
    {% for feature, bounds in [
        ["duration_z", {"fail": slow.fail_seconds, "warn": slow.warn_seconds}], ["duration_seconds", limits]
    ] %}
        {% for level in ["fail", "warn"] if bounds[level] and seconds >= bounds[level] %}
            {% do found.append({
                "feature": feature, "level": level, "seconds": seconds, "limit": bounds[level],
                "usual": slow.usual_seconds, "z": z, "value": (z or 0) if feature == "duration_z" else seconds
            }) %}
            {% break %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
