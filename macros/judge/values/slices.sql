{# The tuned numbers of hours and segments. A `ratio` is how far off a slice must be, `spreads` how far out, and a
   `least_share` how much of its bucket. docs/detection.md explains the method, and scores it. #}
{% macro _slice_tuning() %}
    {% do return(dict(
        tidegauge._shared_tuning(),
        counting_variance=0.06, fewest_rows=3, holiday_room=2, least_group_share=0.01,
        seldom_empty_on_weekday=0.13, weekdays_read=8, seldom_empty=0.1, periods_read=42,
        chance_roots=1.2, one_bucket_noise=1.4, near_ratio=0.15, near_share=0.003, near_hours_ratio=0.25,
        near_hours_share=0.03, explaining_spreads=3, confirming_ratio=0.8, accounting_share=0.5,
        segments=dict(
            low_ratio=0.65, high_ratio=0.7, low_spreads=5, high_spreads=6, empty_spreads=6, least_share=0.004,
            least_empty_share=0.004
        ),
        hours=dict(
            low_ratio=0.6, high_ratio=0.7, low_spreads=10, high_spreads=6.6, empty_spreads=3.8, least_share=0.06,
            least_empty_share=0.04
        ),
        neighbour_ratio=0.8, moved_spreads=4, moved_share=0.6, batch_share=0.5,
        shift_rows=50, shift_distance=0.15, shift_gain=0.6, batch_shares=[[3, 0.6], [6, 0.9]],
        daily_load=dict(hours=3, share=0.9, least_hour_share=0.03),
        high_quantile=0.95, grown_ratio=2, grown_roots=2, grown_absent_share=0.5, successor_factor=2,
        plain_new_share=0.05, category_values=150, category_share=0.7, respelt_sizes=[0.4, 2]
    )) %}
{% endmacro %}


{# What a slice is first compared with, to see whether it needs a forecast at the position `at`: the last two weeks, and
   this weekday a week ago. Each is [its first position, the one after its last, the factor from its rows to this
   bucket's, the difference of roots that chance seldom gives]. One bucket is noisier than two weeks. #}
{% macro _recent_spans(totals, at, week, tuned) %}
    {% set spans = [] %}
    {% for first, end, noise in [
        [at - tuned.history_to_judge, at, 1], [at - week, at - week + 1, tuned.one_bucket_noise]
    ] if first >= 0 and totals[first:end] | sum > 0 %}
        {% do spans.append((first, end, totals[at] / totals[first:end] | sum, noise * tuned.chance_roots)) %}
    {% endfor %}
    {% do return(spans) %}
{% endmacro %}


{# One slice at each of some `positions` that it can be judged at: its `amount`, what is `expected` given the total, the
   `variance` of the root of its share, how often it has been empty, and the `earlier_roots` of its look-back. Counts
   under `fewest` count as empty. #}
{% macro _slice_forecasts(counts, totals, calendar, positions, fewest=0) %}
    {% set tuned, roots, found = tidegauge._slice_tuning(), [], {} %}
    {% for count, total, mark in zip(counts, calendar.training, calendar.marks) %}
        {% do roots.append(
            none if mark or not total or total < 0 or count < 0 else (count / total) ** 0.5 if count >= fewest else 0
        ) %}
    {% endfor %}
    {% set forecasts = tidegauge._forecast_in_blocks({
        "values": roots, "sizes": totals, "counting": tuned.counting_variance, "resolution": 0, "grows": false,
        "fewest": tuned.history_to_judge, "restarts": calendar.restarts
    }, calendar, positions) %}
    {% set week = 7 if calendar.bucket in ["hour", "day"] else 1 %}
    {% for at in positions if forecasts.get(at) and counts[at] >= 0 %}
        {% set oldest = tidegauge._walk_start(calendar, at) %}
        {% set start = [at - tuned.weekdays_read * week, oldest] | max %}
        {% set same = roots[start + (at - start) % week:at:week] | reject("none") | list %}
        {% set ever = roots[[at - tuned.periods_read, oldest] | max:at] | reject("none") | list or [1] %}
        {% do found.update({at: {
            "amount": counts[at], "expected": ([forecasts[at][0], 0] | max) ** 2 * totals[at],
            "variance": forecasts[at][1] ** 2, "earlier_roots": roots[oldest:at],
            "empty_on_weekday": same.count(0) / same | length if same else 1,
            "empty_ever": ever.count(0) / ever | length
        }}) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Some `parts` of a bucket as one slice: one segment value, or some hours in a row.

   side     -1 if it has far fewer rows than expected, 1 if far more, else 0
   spreads  how many times its usual noise it is off, on the scale of square roots
   score    that distance against its limit, so 1 is just enough to be odd. Parts that are `vacant`, which means empty
            although they seldom are, have a lower limit #}
{% macro _weighed_slice(parts, total, limits, tuned) %}
    {% set sums = namespace(variance=0, empty_on_weekday=0, empty_ever=0, vacant=0, vacant_variance=0) %}
    {% for part in parts %}
        {% set sums.variance = sums.variance + (part.expected + 1e-9) * part.variance %}
        {% set sums.empty_on_weekday = sums.empty_on_weekday + part.expected * part.empty_on_weekday %}
        {% set sums.empty_ever = sums.empty_ever + part.amount * part.empty_ever %}
        {% if part.amount == 0 and part.empty_on_weekday <= tuned.seldom_empty_on_weekday %}
            {% set sums.vacant = sums.vacant + part.expected %}
            {% set sums.vacant_variance = sums.vacant_variance + part.expected * part.variance %}
        {% endif %}
    {% endfor %}
    {% set amount, expected = parts | map(attribute="amount") | sum, parts | map(attribute="expected") | sum %}
    {% set side = -1 if amount <= limits.low_ratio * expected and expected
        else 1 if limits.high_ratio * amount >= expected and amount else 0 %}
    {% set spreads = (amount ** 0.5 - expected ** 0.5)
        | abs / (total * sums.variance / (expected + 1e-9 * parts | length)) ** 0.5 %}
    {% set scores = [0] %}
    {% if (amount - expected) | abs >= [tuned.rows_that_matter, limits.least_share * total] | max %}
        {% do scores.append(
            spreads / limits.low_spreads
                if side < 0 and sums.empty_on_weekday <= tuned.seldom_empty_on_weekday * expected
            else spreads / limits.high_spreads if side > 0 and sums.empty_ever <= tuned.seldom_empty * amount else 0
        ) %}
    {% endif %}
    {% if side < 0 and sums.vacant >= [tuned.rows_that_matter, limits.least_empty_share * total] | max %}
        {% do scores.append(sums.vacant / (total * sums.vacant_variance) ** 0.5 / limits.empty_spreads) %}
    {% endif %}
    {% do return({
        "amount": amount, "share": expected / total, "side": side, "spreads": spreads, "score": scores | max
    }) %}
{% endmacro %}


{# What the `slices` of one column, or the hours, add to the `verdict` on their bucket's total: the `odd` ones, and
   those that are not odd but account for most of a flagged total. Each gains what was `expected` of it.

   A slice that loses rows raises the shares of the others. So where some are low and some high, only those count that
   the expected total confirms. A slice is odd from `needed`, on the `sides` that are watched. #}
{% macro _slices_to_report(slices, verdict, needed, sides) %}
    {% set tuned, found, is_flagged = tidegauge._slice_tuning(), [], verdict.level in ["warn", "fail"] %}
    {% set odd = slices | selectattr("score", "ge", needed) | selectattr("side", "in", sides) | list %}
    {% set is_one_sided = odd | map(attribute="side") | unique | list | length == 1 %}
    {% set furthest = {} %}
    {% for one in slices | sort(attribute="spreads") if one.spreads >= tuned.explaining_spreads %}
        {% do furthest.update({one.amount < one.share * verdict.observed: one}) %}
    {% endfor %}
    {% for one in slices if one in odd or one in furthest.values() | list %}
        {% set expected, given = one.share * (verdict.expected or 0), one.share * verdict.observed %}
        {% set is_confirmed = verdict.expected is not none and (
            one.amount <= tuned.confirming_ratio * expected if one.amount < given
            else tuned.confirming_ratio * one.amount >= expected
        ) %}
        {% set off, total_off = one.amount - expected, verdict.observed - (verdict.expected or 0) %}
        {# It accounts for half of the total's difference, and the rest of the bucket is at most half as far off. #}
        {% set is_most_of_it = total_off and off / total_off >= tuned.accounting_share %}
        {% set is_rest_nearer = (total_off - off) | abs * one.share
            <= tuned.accounting_share * off | abs * (1 - one.share) %}
        {% set accounts = is_flagged and is_confirmed and is_most_of_it and is_rest_nearer %}
        {% set is_believed = is_confirmed or is_one_sided and not is_flagged %}
        {% if accounts or one in odd and is_believed %}
            {% do found.append(dict(one, expected=(expected if is_confirmed else given) | float | round(6))) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
