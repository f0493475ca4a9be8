{# Every judge of a count gives an estimate:

   expected    what the count should be, or none
   low, high   its own bounds, each as [warn, fail] with none for no bound
   typical     what the user's `warn` and `fail` are measured from
   low_factor  the factor on their lower bounds; none if the bucket may be empty
   must_fill   true if an empty bucket fails whatever the bounds say
   state       judged, gone, deserted, rough, learning, unfitted or stalled

   The check adds its `series`, `bucket` and `observed` count, whether it `is_excluded`, and `no_rows` if there is
   nothing at all to judge by. Of a bucket that is not whole, that is what it will likely hold: `share` of it is there,
   give or take the factor `room`. #}

{# The estimate from a number, or from none that has been fitted yet, which is reported once. Against 0, any row at all
   fails. #}
{% macro _fixed_estimate(baseline, is_working_day, is_newest) %}
    {% set has_floor = is_working_day and (baseline or 0) > 0 %}
    {% set tuned = tidegauge._shared_tuning() %}
    {% do return({
        "state": "judged" if baseline is not none else "unfitted" if is_newest else "learning", "expected": baseline,
        "typical": baseline, "low_factor": 1 if has_floor else none, "must_fill": has_floor,
        "low": [(1 - tuned.warn_share) * baseline, (1 - tuned.fail_share) * baseline] if has_floor else [none, none],
        "high": [none, none] if baseline is none
            else [(1 + tuned.warn_share) * baseline, (1 + tuned.fail_share) * baseline] if baseline > 0
            else [1, 1]
    }) %}
{% endmacro %}


{# Each of the `estimates` as a verdict: with its four bounds, its `level` and the `reason` for that. `rule` holds the
   user's limits. Bounds are rounded, so that 90 against 100 warns although floating point says 0.0999. #}
{% macro _count_verdicts(estimates, rule, calibration) %}
    {% set verdicts, least, most = [], rule.min_rows, rule.max_rows %}
    {% for one in estimates %}
        {% set low, high = tidegauge._users_bounds(one, rule, calibration) if calibration or rule.warn or rule.fail
            else [one.low, one.high] %}
        {% set observed, is_empty = one.observed, one.no_rows and not rule.may_be_empty %}
        {% set bounds, share = [], one.get("share", 1) %}
        {% set low, high = tidegauge._with_room(low, high, one.room) if share < 1 else [low, high] %}
        {% for bound, ignored in zip(low + high, ["spike", "spike", "drop", "drop"]) %}
            {% set floor = 0 if ignored == "spike" and (one.must_fill or is_empty) else none %}
            {% do bounds.append(
                none if one.is_excluded or rule.direction == ignored else floor
                    if bound is none or floor is not none and bound < 0 else bound | float | round(6)
            ) %}
        {% endfor %}
        {% set warn_low, fail_low, warn_high, fail_high = bounds %}
        {% set level, reason = ["excluded", "excluded"] if one.is_excluded
            else ["fail", "unknown"] if observed is none
            else ["fail", "empty_table"] if is_empty
            else ["fail", "min_rows"] if least is not none and observed < least
            else ["fail", "max_rows"] if most is not none and observed > most
            else ["fail", "too_few"] if fail_low is not none and observed <= fail_low
                or one.state == "deserted" and not rule.may_be_empty
            else ["fail", "too_many"] if fail_high is not none and observed >= fail_high
            else ["warn", "too_few"] if warn_low is not none and observed <= warn_low
            else ["warn", "too_many"] if warn_high is not none and observed >= warn_high
            else ["warn", one.state] if one.state == "unfitted" or one.state == "stalled" and rule.direction != "spike"
            else ["learning", one.state] if one.state in ["learning", "rough"]
            else ["pass", "gone" if one.state == "gone" else none] %}
        {% do verdicts.append(dict(
            one, level=level, warn_low=warn_low, fail_low=fail_low, warn_high=warn_high, fail_high=fail_high,
            expected=one.expected and one.expected | float | round(6),
            reason="negative" if level in ["pass", "learning"] and rule.kind == "auto" and observed < 0
                and warn_high is none else reason
        )) %}
        {% for name in (["observed"] + tidegauge._bound_names() if share < 1 else []) if verdicts[-1][name] %}
            {% do verdicts[-1].update({name: (verdicts[-1][name] * share) | round(6)}) %}
        {% endfor %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}


{# An estimate's [low, high] after a calibration and the limits set in YAML.

   A calibration stretches the judge's own bounds, for buckets after those it was made from, and never brings a failure
   closer. A limit in YAML is exact, and the other level is kept on the right side of it. #}
{% macro _users_bounds(estimate, rule, calibration) %}
    {% set typical, sides = estimate.typical, [] %}
    {% if typical is none %} {% do return([estimate.low, estimate.high]) %} {% endif %}
    {% set scale = calibration.scale if calibration and estimate.bucket > calibration.through else 1 %}
    {% for own, sign in [[estimate.low, -1], [estimate.high, 1]] %}
        {% set bounds, exact = [], [] %}
        {% for bound, power in zip(own, [scale, [scale, 1] | max]) %}
            {% do bounds.append(
                typical * ([bound / typical, 1e9] | min) ** power if power != 1 and typical > 0 and (bound or 0) > 0
                    else bound
            ) %}
        {% endfor %}
        {% set factor = estimate.low_factor if sign < 0 else 1 %}
        {% for limit in [rule.warn, rule.fail, rule.warn and 2 * rule.warn] if factor and typical > 0 %}
            {% do exact.append(limit and typical * factor * ([1 + sign * limit, 0] | max)) %}
        {% endfor %}
        {% if exact and (rule.warn or rule.fail) %}
            {% set warns = [bounds[0], exact[1]] | reject("none") | sort(reverse=sign < 0) %}
            {% set fails = [bounds[1], exact[2]] | reject("none") | sort(reverse=sign < 0) %}
            {% do sides.append([exact[0] if rule.warn else warns[0], exact[1] if rule.fail else fails[-1]]) %}
        {% else %}
            {% do sides.append(bounds) %}
        {% endif %}
    {% endfor %}
    {% do return(sides) %}
{% endmacro %}


{# Bounds that are wider by a factor. A small count that is scaled up is less sure, so there are 10 more rows above. #}
{% macro _with_room(low, high, room) %}
    {% set rows = tidegauge._shared_tuning().rows_that_matter %}
    {% do return([
        [low[0] and low[0] / room, low[1] and low[1] / room],
        [high[0] and high[0] * room + rows, high[1] and high[1] * room + rows]
    ]) %}
{% endmacro %}
