{# What releases before 0.4.0 stored of a test's buckets, as the past of store/observations.sql. The test's first run
   since then reads it in place of observations, and the hook stores it as such, so it is converted once. A run that was
   killed before its summary was written converts it again. `volume`'s sums need the `series` that it has just measured,
   over a `span`. #}
{% macro _converted_past(test, plan, schedule, span, series) %}
    {% set carryover, amounts = test.history.notes.get("carryover", {}), {} %}
    {% if test.kind == "volume" and series %} {% do tidegauge._convert_sums(carryover, span, series, amounts) %}
    {% elif plan.layout %} {% do tidegauge._convert_states(test, plan, carryover, amounts) %}
    {% endif %}
    {% if "last" not in carryover and not amounts %} {% do return(tidegauge._no_past()) %} {% endif %}
    {% set last, buckets = carryover["last"] if "last" in carryover else amounts | max, {} %}
    {% set at = [tidegauge._bucket_begins(plan.grid, last + 1), test.now] | min %}
    {% for bucket, seen in amounts.items() if bucket <= last %}
        {% do buckets.update({bucket: [tidegauge._observation(at, last - bucket, seen, {}, [])]}) %}
    {% endfor %}
    {% set run = {
        "at": at, "made": 0, "finished": schedule.finished if last == plan.last else last, "last": last,
        "test": test.id, "began": test.now, "loaded_at": at, "layout": none, "again": [],
        "progress": {"": [carryover.get("since", last), last, last]}, "is_flagged": false, "flagged": [],
        "unsettled": 0, "accepted": carryover.get("accepted", []) + carryover.get("forgiven", []),
        "keeps": carryover.get("keeps"), "digest": ""
    } %}
    {% do return({
        "runs": [], "previous": run, "buckets": buckets, "is_foreign": tidegauge._settings().reads_any_schema,
        "is_converted": true
    }) %}
{% endmacro %}


{# `volume` kept each day's sum, and each large group's by the week; 0.1.0 only which days had rows. A sum is shared out
   among its buckets as their rows are now. #}
{% macro _convert_sums(carryover, span, series, amounts) %}
    {% set sighting, table = carryover.get("sighting") or {}, series[""].amounts %}
    {% set sums = dict((sighting.get("sums", []) + sighting.get("held", [])) | list) %}
    {% set typical, listed = tidegauge._quantile(table | select | list) or 1, [] %}
    {% set periods = sums | list or carryover.get("seen", []) %}
    {% for period in (range(periods | min, periods | max + 1) if periods else []) %}
        {% do listed.append(
            ["", period, period + 1, sums.get(period, none if not sums and period in periods else 0)]
        ) %}
    {% endfor %}
    {% for group, weeks in sighting.get("groups", []) %}
        {% do series.setdefault(group, dict(
            series[""], name=group, group=group, unit=group, amounts=([0] * table | length) | list,
            rewrites="pass" if series[""].rewrites == "pass" else "warn"
        )) %}
        {% for first, sum in weeks %}
            {% do listed.append([group, first, [first // 7 * 7 + 7, sighting.unsettled] | min, sum]) %}
        {% endfor %}
    {% endfor %}
    {% for name, first, end, sum in listed if first >= span.oldest_period and first < end %}
        {% set ends = [] %}
        {% for period in [first, end] %}
            {% do ends.append(tidegauge._bucket_at(span.grid, tidegauge._bucket_begins(span.periods, period))) %}
        {% endfor %}
        {% set present = tidegauge._counts(series[name].amounts[ends[0] - span.oldest:ends[1] - span.oldest]) %}
        {% set is_cut = ends[1] > carryover["last"] + 1 %}
        {% set then = (present | sum or typical) if sum is none else sum %}
        {% for count in present if not is_cut %}
            {% do amounts.setdefault(ends[0] + loop.index0, {}).update({
                name: count * then / present | sum if present | sum else then / present | length
            }) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# `column_anomaly` and `metrics` stored each bucket as lists of numbers: its rows, then three numbers for each column
   or check. So a mean of prices over 100 rows might be [100, 19.9, 0, 0]. The lists name no columns, only a digest of
   the test's SQL, which has changed since. So we convert them only if the lists of exactly one digest have the right
   length for this test. #}
{% macro _convert_states(test, plan, carryover, amounts) %}
    {% set is_columns, fitting = test.kind == "column_anomaly", [] %}
    {% set parts = plan.columns | batch(20) | map("list") | list if is_columns
        else plan.passes | map(attribute="checks") | list %}
    {% for states in tidegauge._old_states(test.history.notes.bucket).values() %}
        {% set misfits = [] %}
        {% for _, part, _, numbers in states if numbers | length != 1 + 3 * parts[(part - 1) % parts | length]
            | length %}
            {% do misfits.append(part) %}
        {% endfor %}
        {% do fitting.extend([] if misfits else [states]) %}
    {% endfor %}
    {% for bucket, part, series, numbers in (fitting[0] | sort(attribute="1") if fitting | length == 1 else []) %}
        {% set seen, rows = amounts.setdefault(bucket, {}), numbers[0] %}
        {% set suffix = "\u001d" ~ plan.segments[series[0] | int - 1].name ~ series[1:]
            if is_columns and series and plan.segments[series[0] | int - 1:] else series %}
        {% if suffix not in seen %} {% do seen.update({suffix: rows}) %}
            {% do seen.update({"": seen.get("", 0) + rows} if series and not is_columns else {}) %}
        {% endif %}
        {% for item in parts[(part - 1) % parts | length] %}
            {% set own = numbers[3 * loop.index - 2:3 * loop.index + 1] | list %}
            {% set named = tidegauge._old_column_amounts(item, own, rows, part > parts | length, seen) if is_columns
                else {item.series: tidegauge._known_value(own[0], own[1])} %}
            {% for name, amount in named.items() if amount is not none %} {% do seen.update({name ~ suffix: amount}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {# A column whose unit had changed was remembered by its mean logarithm in one bucket. #}
    {% for column, moved in carryover.get("moved", {}).items() if moved[0] in amounts %}
        {% do amounts[moved[0]].update({column ~ "\u001emagnitude": tidegauge._exp(moved[1])}) %}
    {% endfor %}
{% endmacro %}


{# A column's first three `numbers` were its filled rows, then its zeros and mean logarithm, or its distinct values. The
   second were its negatives, NaNs and mean squared logarithm; or its blanks or trues. #}
{% macro _old_column_amounts(column, numbers, rows, is_second, seen) %}
    {% set watch, prefix, shares, found = tidegauge._watch_of(column), column.name ~ "\u001e", {}, {} %}
    {% if watch == "number" and is_second %}
        {% set magnitude = seen.get(prefix ~ "magnitude") %}
        {% set variance = numbers[2] - tidegauge._ln(magnitude) ** 2 if magnitude and numbers[2] is not none
            else none %}
        {% do shares.update(negative_share=numbers[0], nan_share=numbers[1]) %}
        {% do found.update(
            spread=none if variance is none or rows < 20 else variance ** 0.5 if variance > 1e-6 else 0
        ) %}
    {% elif watch == "text" and is_second %}
        {% do shares.update({"true_share" if column.family == "boolean" else "blank_share": numbers[0]}) %}
    {% elif not is_second %}
        {% do shares.update(null_share=rows - numbers[0], zero_share=numbers[1] if watch == "number" else none) %}
        {% do found.update(
            magnitude=none if numbers[2] is none else tidegauge._exp(numbers[2]),
            variety=(numbers[1] or none) if watch == "text" else none
        ) %}
    {% endif %}
    {% set named = {} %}
    {% for metric, count in shares.items() %} {% do named.update({prefix ~ metric: count and count / rows}) %}
    {% endfor %}
    {% for metric, amount in found.items() %} {% do named.update({prefix ~ metric: amount}) %} {% endfor %}
    {% do return(named) %}
{% endmacro %}
