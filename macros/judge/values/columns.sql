{# The tuned numbers of `column_anomaly` that are no one measure's. A measure's own `rule` has its `scale`, the
   `spreads` by which it must be out, the `least` change that matters, and the `counting` variance of one row. A share
   is flagged only when it rises, unless it goes `both_ways`. docs/detection.md explains the method, and scores it. #}
{% macro _column_tuning() %}
    {% do return({
        "history_to_judge": 7, "rows_for_one_value": 20, "spread_resolution": 0.05, "unit_change": 3,
        "unit_share": 0.65, "segment_rows": 10, "segment_share": 0.01, "most_pairs": 5000, "recent_periods": 14,
        "fewest_recent": 10, "no_spread": 0.001, "least_variety": 1.5, "local_factor": 3, "few_rows": 20,
        "gross": {"share": 0.6, "logarithm": 1.609}
    }) %}
{% endmacro %}


{# Of some `positions`, those at which a share or a magnitude lies within half the least change of both the last two
   weeks and the same weekday a week ago. They pass, and need no forecast. `rows` weigh a share. #}
{% macro _near_positions(amounts, rows, rule, calendar, positions, tuned) %}
    {% set scale, near, week = rule["scale"], [], 7 if calendar["bucket"] == "day" else 1 %}
    {% set periods = tuned["recent_periods"] %}
    {% for at in positions if scale in ["share", "logarithm"] and at >= periods and amounts[at - week] is not none
        and not calendar["restarts"] %}
        {% set now, recent, terms = amounts[at], amounts[at - periods:at] | reject("none") | list, [] %}
        {% if recent | length < tuned["fewest_recent"] %} {% continue %} {% endif %}
        {% if recent | min == now and recent | max == now %} {% do near.append(at) %} {% continue %} {% endif %}
        {% for amount, size in zip(amounts[at - periods:at], rows[at - periods:at]) if amount is not none %}
            {% do terms.append(amount * size if scale == "share" else (amount / now) ** 1e-6) %}
        {% endfor %}
        {% set off = [now - amounts[at - week], now - terms | sum / rows[at - periods:at] | select | sum]
            if scale == "share"
            else [tidegauge._ln(amounts[at - week] / now), (terms | sum / terms | length - 1) * 1e6] %}
        {% if off | map("abs") | max < rule["least"] / 2 %} {% do near.append(at) %} {% endif %}
    {% endfor %}
    {% do return(near) %}
{% endmacro %}


{# The verdicts on one measure at some `positions`, as {position: verdict}. `sizes` are the rows that each of its
   `amounts` rests on. Those that are `near` are not flagged. #}
{% macro _column_verdicts(amounts, sizes, rule, calendar, positions, near) %}
    {% set values, verdicts = tidegauge._on_even_scale(amounts, sizes, rule.scale), {} %}
    {% set forecasts = tidegauge._forecast_in_blocks({
        "values": tidegauge._without(values, calendar.oldest, calendar.excluded), "restarts": calendar.restarts,
        "sizes": amounts if rule.scale == "variety" else sizes, "counting": rule.counting, "resolution": rule.least / 2,
        "fewest": tidegauge._column_tuning().history_to_judge, "grows": false
    }, calendar, positions) %}
    {% for at in positions %}
        {% set start = tidegauge._walk_start(calendar, at) %}
        {% set verdict = tidegauge._column_verdict(
            values[at], forecasts[at], amounts[start:at + 1], sizes[start:at + 1], rule
        ) %}
        {% do verdicts.update({at: dict(verdict, is_flagged=false) if at in near else verdict}) %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}


{# Each amount on a scale where its noise is even. For a share that is root(p) - root(1 - p), which does what the
   arcsine does. Distinct values grow with about the root of the rows. #}
{% macro _on_even_scale(amounts, sizes, scale) %}
    {% set values, resolution = [], tidegauge._column_tuning().spread_resolution %}
    {% for amount, size in zip(amounts, sizes) %}
        {% if amount is none or not size %}
            {% do values.append(none) %}
        {% elif scale == "share" %}
            {% do values.append(amount ** 0.5 - (1 - amount) ** 0.5) %}
        {% else %}
            {% set root = (
                amount + resolution if scale == "spread" else amount / size ** 0.5 if scale == "variety" else amount
            ) ** 1e-6 %}
            {% do values.append((root - 1 / root) * 5e5) %}
        {% endif %}
    {% endfor %}
    {% do return(values) %}
{% endmacro %}


{# The verdict on the last of the `amounts`, whose `value` on its scale had that `forecast`. It has what was `observed`
   and `expected`, the bounds, how far `off` it is, and whether it `is_flagged`.

   - A bucket with fewer rows than usual gets wider bounds.
   - A change of 20 times is likelier to be a wrong unit than a real event, so it needs less.
   - The number of distinct values may or may not grow with the rows, so its bounds allow for both.
   - A column that has one value in every row is flagged, if it always had several. That is not so if it has had as few as
     2 and also 4 or more, since such a column may well have 1. #}
{% macro _column_verdict(value, forecast, amounts, sizes, rule) %}
    {% set tuned, scale, size = tidegauge._column_tuning(), rule.scale, sizes[-1] %}
    {% set observed = amounts[-1] %}
    {% if not forecast %}
        {% do return({
            "observed": observed, "size": size, "expected": none, "low": none, "high": none, "is_flagged": false,
            "is_odd": false
        }) %}
    {% endif %}
    {% set centre, earlier = forecast[0], sizes[:-1] | select | list or [size] %}
    {% set usual = earlier | sum / earlier | length %}
    {% set room = rule.spreads * forecast[1] * (([usual / size, 1] | max) ** 0.5 if not rule.counting else 1) %}
    {% set room = [room, [room * tuned.unit_share, tuned.unit_change] | max] | min if scale == "logarithm" else room %}
    {% set least = rule.least + ((tidegauge._ln(size / usual) / 2) | abs if scale == "variety" else 0) %}
    {% set plain = [] %}
    {% for y in [centre, centre - room, centre + room] if scale == "share" %}
        {% set within = [[y, -1] | max, 1] | min %}
        {% do plain.append(
            ((within + (2 - within * within) ** 0.5) / 2) ** 2 if y | abs < 1.000000001 or not plain else none
        ) %}
    {% else %}
        {% for y in [centre, centre - ([room, least] | max), centre + ([room, least] | max)] %}
            {% set power = tidegauge._exp(y) %}
            {% do plain.append(
                [power - tuned.spread_resolution, 0] | max if scale == "spread" else power * size ** 0.5
                    if scale == "variety" else power
            ) %}
        {% endfor %}
    {% endfor %}
    {% set expected, low, high = plain %}
    {% if scale == "share" %}
        {% set low = [low, expected - least] | min if rule.both_ways and low is not none and expected >= least
            else none %}
        {% set high = none if high is none else [high, expected + least] | max %}
    {% elif scale == "spread" and not low %}
        {% set was_ever_uniform = amounts[:-1] | reject("none") | select("lt", tuned.no_spread) | list %}
        {% set low = tuned.no_spread if expected >= 2 * tuned.spread_resolution and not was_ever_uniform else none %}
    {% elif scale == "variety" and size >= tuned.rows_for_one_value
        and expected * ([usual / size, 1] | min) ** 0.5 >= tuned.least_variety %}
        {% set counts = amounts[:[amounts | length - 1 - tuned.recent_periods, 0] | max] | select | list or [3] %}
        {% set low = [low, 1] | max if counts | min >= 3 or counts | min > 1 and counts | max < 4 else low %}
    {% endif %}
    {% do return({
        "observed": observed, "size": size, "expected": tidegauge._significant(expected, 8), "low": low, "high": high,
        "off": value - centre, "is_odd": (value - centre) | abs >= [room / 2, least] | max,
        "is_flagged": low is not none and observed <= low * (1 + 1e-9) or high is not none
            and observed >= high * (1 - 1e-9)
    }) %}
{% endmacro %}


{# The verdict on one `metric` of a whole column, from its amounts `now` and `then`, at its last good run. One run shows
   no noise, so it gets the room of a sample of its size. On few rows only what is gross is flagged. #}
{% macro _whole_column_verdict(metric, rule, now, then) %}
    {% set tuned, amounts, sizes = tidegauge._column_tuning(), [then[metric], now[metric]], [] %}
    {% for own in [then, now] %}
        {% set left_out = own.items() | selectattr("0", "in", rule.less) | map("last") | select | sum %}
        {% do sizes.append(((own.rows or 0) * (1 - left_out) + 0.5) | int) %}
    {% endfor %}
    {% set earlier, value = tidegauge._on_even_scale(amounts, sizes, rule.scale) %}
    {% set is_small = sizes | min < tuned.few_rows %}
    {% if earlier is none or value is none or is_small and rule.scale not in tuned.gross %}
        {% do return(tidegauge._column_verdict(value, none, amounts, sizes, rule)) %}
    {% endif %}
    {% set of_one_row = (then.spread or 0) ** 2 if rule.scale == "logarithm"
        else 1 + 8 * amounts[0] * (1 - amounts[0]) if rule.scale == "share" else 1 %}
    {% set variance = 0 if is_small else rule.counting / amounts | max if rule.scale == "variety"
        else of_one_row / 4 / sizes | min %}
    {% do return(tidegauge._column_verdict(
        value, [earlier, variance ** 0.5], amounts, sizes,
        dict(rule, counting=1, least=tuned.gross[rule.scale] if is_small else rule.least)
    )) %}
{% endmacro %}


{# The findings on one column in one bucket, so that a fault is reported once. `flagged` maps metrics to the whole
   column's verdicts, and `segments` lists, for each segment column and metric, the verdicts on its values. `metrics`
   are all, in order.

   Missing values are faults of their own. They move the other shares, the spread and the variety, which are then left
   out. Of the rest only the first is reported. Where some values of a segment are off and the others are not, those
   values are reported in place of the whole. A value that only explains what is flagged anyway needs half as many
   spreads. #}
{% macro _column_faults(flagged, segments, metrics) %}
    {% set tuned, local = tidegauge._column_tuning(), {} %}
    {% for verdicts in segments %}
        {% set metric, rest = verdicts[0].metric, [] %}
        {% set explains = metric == "magnitude" and not verdicts | selectattr("is_flagged") | list
            and (metric in flagged or "spread" in flagged) %}
        {% set test = "is_odd" if explains else "is_flagged" %}
        {% set odd, others = verdicts | selectattr(test) | list, verdicts | rejectattr(test) | list %}
        {% for one in others if one.get("off") %} {% do rest.append(one.off * one.size) %} {% endfor %}
        {% set furthest = odd | map(attribute="off") | map("abs") | max if odd else 0 %}
        {% set is_local = others
            and tuned.local_factor * rest | sum | abs < furthest * others | map(attribute="size") | sum %}
        {% set is_only_there = metric not in flagged and not explains %}
        {% if odd and (is_local or is_only_there) and furthest > local.get(metric, [0])[0] %}
            {% do local.update({metric: [furthest, odd, is_local]}) %}
        {% endif %}
    {% endfor %}

    {% set order = ["nan_share", "null_share", "blank_share", "zero_share"] %}
    {% set missing = order | select("in", flagged | list + local | list) | list %}
    {% set is_uniform = "spread" in flagged and flagged.spread.observed < tuned.no_spread and not missing %}
    {% set others = ["spread"] if is_uniform else ["magnitude"] if missing else metrics | reject("in", order) | list %}
    {% set found = [] %}
    {% for metric in missing + (others | select("in", flagged | list + local | list) | list)[:1] %}
        {% for one in local.get(metric, [0, []])[1] %}
            {% do found.append(dict(one, others_are_normal=local[metric][2] and not local[metric][1][1:])) %}
        {% else %}
            {% do found.append(flagged[metric]) %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# How far a column's share of NULLs has usually been from its median, in the two weeks before the position `at`. NULLs
   may come in clumps, as the lines of one order do, so a segment must gain more of them than that share of all rows. #}
{% macro _usual_null_scatter(nulls, at) %}
    {% set shares = nulls[[at - tidegauge._column_tuning().recent_periods, 0] | max:at] | reject("none") | list %}
    {% set deviations = [] %}
    {% set median = tidegauge._quantile(shares) %}
    {% for share in shares %} {% do deviations.append((share - median) | abs) %} {% endfor %}
    {% do return(tidegauge._quantile(deviations) or 0) %}
{% endmacro %}
