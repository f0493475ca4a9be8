{# Whether two sums differ by more than rounding. `rounding` is that of one value; floats that are added in another
   order also drift with their count of `rows`, by a share of the sum of their `sizes`. An unknown sum counts as 0. #}
{% macro _sums_differ(one, other, sizes, rows, rounding) %}
    {% set allowed = 1e-15 * (one or 0) | abs + ((rounding + 1.2e-16 * rows) * (sizes or 0) if rounding else 0) %}
    {% do return(((one or 0) - (other or 0)) | abs > allowed) %}
{% endmacro %}


{# The verdict on what was `observed` against what was `expected`, which `differ` or not. `limits` are on their relative
   difference; without `warn`, any warns. #}
{% macro _difference_verdict(observed, expected, differ, limits) %}
    {% set size = (expected or 0) | abs %}
    {% set share = ((observed or 0) - (expected or 0)) | abs / size + 1e-12 if size else 1e9 %}
    {% do return({
        "observed": observed, "expected": expected,
        "level": "pass" if not differ else "fail" if share >= limits.fail else "warn" if share >= (limits.warn or 0)
            else "pass",
        "warn_low": expected - limits.warn * size if limits.warn and size else none,
        "warn_high": expected + limits.warn * size if limits.warn and size else none,
        "fail_low": (expected or 0) - limits.fail * size, "fail_high": (expected or 0) + limits.fail * size
    }) %}
{% endmacro %}


{# The tuned numbers of `reconcile` with `baseline: auto`. docs/detection.md explains the method, and scores it. #}
{% macro _ratio_tuning() %}
    {% do return({
        "history_to_judge": 7, "spreads": 5, "holiday_spreads": 10, "least_rows": 5, "least_share": 0.005,
        "counting_variance": 0.25
    }) %}
{% endmacro %}


{# For each judged position of the calendar that has history enough: [expected, low, high] of the table's own amount, by
   its `usual` ratios to the `other` table's, which rests on so many `rows`. A table that has always had less than the
   other may never have more. #}
{% macro _ratio_bounds(usual, other, rows, calendar) %}
    {% set tuned, values, bounds = tidegauge._ratio_tuning(), [], {} %}
    {% for ratio in usual %}
        {% do values.append(
            none if ratio is none else -1 - (0 - ratio) ** 0.5 if ratio < 0 else ratio ** 0.5 - (1 - ratio) ** 0.5
                if ratio <= 1 else ratio ** 0.5 + (ratio - 1) ** 0.5
        ) %}
    {% endfor %}
    {% for at, forecast in tidegauge._forecast_in_blocks({
        "values": tidegauge._without(values, calendar.oldest, calendar.excluded), "sizes": rows,
        "restarts": calendar.restarts,
        "counting": tuned.counting_variance, "resolution": 0, "fewest": tuned.history_to_judge, "grows": false
    }, calendar).items() if forecast and other[at] %}
        {% set room, ratios = forecast[1] * (tuned.holiday_spreads if calendar.marks[at] else tuned.spreads), [] %}
        {% for y in [forecast[0], forecast[0] - room, forecast[0] + room] %}
            {% do ratios.append(
                0 - (y + 1) ** 2 if y < -1 else ((y + (2 - y * y) ** 0.5) / 2) ** 2 if y <= 1
                    else ((y + 1 / y) / 2) ** 2
            ) %}
        {% endfor %}
        {% set least = [tuned.least_share * ratios[0] | abs, tuned.least_rows / rows[at]] | max %}
        {% set high = [ratios[2], ratios[0] + least] | max %}
        {% set is_under = values[tidegauge._walk_start(calendar, at):at] | reject("none") | max < 1
            and not calendar.restarts %}
        {% set ends = [
            ([ratios[1], ratios[0] - least] | min) * other[at],
            ([high, 1 + 1e-9] | min if is_under else high) * other[at]
        ] %}
        {% do bounds.update({at: [tidegauge._significant(ratios[0] * other[at], 9), ends | min, ends | max]}) %}
    {% endfor %}
    {% do return(bounds) %}
{% endmacro %}
