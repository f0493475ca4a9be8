{# The tuned numbers of a metric's history rules. docs/detection.md explains `auto`. #}
{% macro _metric_tuning() %}
    {% do return({
        "values_read": 100, "values_for_auto": 7, "values_for_deviations": 3, "spreads": 6, "least_share": 0.01,
        "least_ratio": 0.1
    }) %}
{% endmacro %}


{# The verdict on a check's `value`, given what its history rule `expected` and `allowed`, which are none while it is
   learning. The `reason` is the breach, if any. A difference in the last few bits of a float is none. #}
{% macro _metric_verdict(check, value, forecast, is_excluded) %}
    {% set expected, allowed = forecast or [none, none] %}
    {% set lowest, highest = check["min"], check["max"] %}
    {% set is_judged = lowest is not none or highest is not none or check.anomaly %}
    {% set reason = ("unknown" if is_judged else none) if value is none
        else "min" if lowest is not none and value < lowest - 1e-14 * lowest | abs
        else "max" if highest is not none and value > highest + 1e-14 * highest | abs
        else "history" if forecast and (value - expected) | abs > allowed + 1e-11 * (expected | abs + allowed)
        else none %}
    {% set low, high = [expected - allowed, expected + allowed] if forecast else [lowest, highest] %}
    {% set is_share = forecast and check.scale == "share" %}
    {% do return({
        "observed": value, "expected": expected, "reason": reason,
        "low": [low, 0] | max if is_share else low, "high": [high, 1] | min if is_share else high,
        "level": "excluded" if is_excluded else check.level if reason
            else "learning" if check.anomaly and not forecast else "pass"
    }) %}
{% endmacro %}


{# [expected, allowed] by a rule that the user set, from the `earlier` values that count; none if they are too few. #}
{% macro _rule_forecast(check, earlier) %}
    {% if earlier | length < (
        tidegauge._metric_tuning().values_for_deviations if check.anomaly == "deviations" else 1
    ) %}
        {% do return(none) %}
    {% endif %}
    {% if check.anomaly == "deviations" %}
        {% set mean, deviation = tidegauge._mean_and_deviation(earlier) %}
        {% do return([mean, check.amount * deviation]) %}
    {% endif %}
    {% do return([earlier[-1], check.amount * (earlier[-1] | abs if check.anomaly == "relative" else 1)]) %}
{% endmacro %}


{# [expected, allowed] for each position of `values` from `first`, by the check's history rule. Nothing is learnt from a
   value of none.

   A table's earlier buckets are `unvetted`: no run has judged them, so they may hold faults. A rule of the user's, such
   as "within 10% of the last value", must not compare with a fault. So it skips any earlier value that was further from
   its own forecast than both that rule and the noise allow. #}
{% macro _metric_forecasts(check, values, weekdays, marks, restarts, first, unvetted) %}
    {% set tuned, is_auto, forecasts = tidegauge._metric_tuning(), check.anomaly == "auto", [] %}
    {% set ratio, least = [0, tuned.least_share] if check.scale == "share" else [tuned.least_ratio, 0] %}
    {% set followed = tidegauge._forecast_values({
        "values": values, "sizes": [1] * values | length, "counting": 0, "weekdays": weekdays, "marks": marks,
        "restarts": restarts, "grows": true, "fewest": tuned.values_for_auto if is_auto
            else tuned.values_for_deviations,
        "resolution": (least + ratio * (values | reject("none") | list + [0])[0] | abs) / 2
    }, first if is_auto else 0) if is_auto or unvetted else [none] * values | length %}
    {% for one in followed if is_auto %}
        {% do forecasts.append(one and [one[0], [tuned.spreads * one[1], least + ratio * one[0] | abs] | max]) %}
    {% endfor %}

    {% set past = namespace(kept=[]) %}
    {% for position, value, one, mark in zip(range(values | length), values, followed, marks) if not is_auto %}
        {% if position in restarts %} {% set past.kept = [] %} {% endif %}
        {% if position >= first %} {% do forecasts.append(tidegauge._rule_forecast(check, past.kept)) %} {% endif %}
        {% set room = check["amount"] if check["anomaly"] == "absolute" or not one
            else check["amount"] * one[0] | abs if check["anomaly"] == "relative" else least + ratio * one[0] | abs %}
        {% if value is not none and not mark
            and (not one or (value - one[0]) | abs <= [room, tuned["spreads"] * one[1]] | max) %}
            {% do past.kept.append(value) %}
        {% endif %}
    {% endfor %}
    {% do return(forecasts) %}
{% endmacro %}


{# An `amount` that was worked out as a check's value: none if any value was `spoilt`, or it is not finite. #}
{% macro _known_value(amount, spoilt) %}
    {% do return(amount if amount is not none and not spoilt and amount | abs <= 1.7976931348623157e308 else none) %}
{% endmacro %}
