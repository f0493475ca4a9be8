{# The plan of pipeline/driver.sql for `metrics` with a timestamp column. #}
{% macro _bucketed_metrics(test, given, timing, checks) %}
    {% set shared = tidegauge._bucket_plan(test, given, timing) %}
    {% set passes = tidegauge._metric_passes(test.dialect, checks, false) %}
    {% do return(dict(
        shared, rule={"kind": "checks"}, checks=checks, passes=passes.values() | list,
        most_groups=tidegauge._most_groups(true) if test.groups else none, measure=tidegauge._measure_metrics,
        judge=tidegauge._judge_metrics, word_change=tidegauge._word_restated_metric,
        **tidegauge._rescanning(test, given, shared, checks | map(attribute="definition") | list)
    )) %}
{% endmacro %}


{# A check's series is named by its digest and then its group. A value that is too large for a float counts as -1 spoilt
   ones. #}
{% macro _measure_metrics(test, plan, span, reading) %}
    {% set rows = tidegauge._bucketed_rows(
        test.dialect, test.source, test.groups, plan.column, plan.grid, reading.fresh
    ) %}
    {% set query = tidegauge._bucketed_metrics_sql(test.dialect, rows, plan.passes, plan.most_groups) %}
    {% if not test.scans %} {% do return({"query": query}) %} {% endif %}
    {% set read, placeholders, names = {}, {0: [0]}, [] %}
    {% for pass in plan.passes %} {% do names.append(tidegauge._pass_numbers(pass) | map("first") | list) %}
    {% endfor %}
    {% for row in tidegauge._count_rows(test, query, plan.most_groups) %}
        {% set group, count, part = row[1], row[2] | int, row[-3 if test.groups else -1] | int %}
        {% if row[0] is none %} {% do placeholders.setdefault(part, []).append(count) %} {% continue %} {% endif %}
        {% set own = read.setdefault(row[0] | int, {}) %}
        {% set numbers = dict(zip(names[part - 1], tidegauge._floats(row[3:]))) %}
        {% if group not in own %} {% do own.update({"": own.get("", 0) + count, group: count}) %} {% endif %}
        {% for name, number in numbers.items() if number is not none and (number or "/" not in name) %}
            {% set is_known = tidegauge._known_value(number, numbers.get(name ~ "/spoilt")) is not none %}
            {% do own.setdefault(
                (name if is_known else name ~ "/spoilt") ~ group,
                number if is_known else numbers.get(name ~ "/spoilt") or -1
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return({
        "query": query, "placeholders": placeholders.values() | map("sum") | max,
        "series": tidegauge._metric_series(test, plan, span, reading, read)
    }) %}
{% endmacro %}


{# By name, the Series of the rows and of each check, for the table or each group. Only a check with a history rule is
   compared with its past. #}
{% macro _metric_series(test, plan, span, reading, read) %}
    {% set found, groups, digests, series = tidegauge._measured_names(read, reading), [], {}, {} %}
    {% for check in plan.checks if check.anomaly or check.series not in digests %}
        {% do digests.update({check.series: check}) %}
    {% endfor %}
    {% set names, details = [""], [] %}
    {% for name in found | sort(case_sensitive=true) %}
        {% do groups.extend([name] if name.startswith("\u001f") else []) %}
        {% do details.extend([name] if "/" in name[:17] and name[:16] in digests else []) %}
    {% endfor %}
    {% for group in groups if test.groups %}
        {% do names.append(group) %}
    {% endfor %}
    {% for group in (groups if test.groups else [""]) %}
        {% for digest in digests %} {% do names.append(digest ~ group) %} {% endfor %}
    {% endfor %}
    {% for name, amounts in tidegauge._amount_lists(read, reading, span, names + details).items() %}
        {% set check, group = digests.get(name[:16]), name[16:] %}
        {% if not check %}
            {% do series.update(
                {name: tidegauge._series(name, "count", tidegauge._counts(amounts), name, "unreported")}
            ) %}
        {% elif group.startswith("/") %}
            {% do series.update({name: tidegauge._series(name, "detail", amounts)}) %}
        {% else %}
            {% set kind = "count" if check.metric == "size" else "share" if check.scale == "share" else "value" %}
            {% do series.update({name: tidegauge._series(
                name, kind, tidegauge._counts(amounts) if kind == "count" else amounts, group,
                plan.rewrites if check.anomaly and not check.unit else none, measure=check.label,
                label="\u001f=" ~ check.label ~ group, about=check
            )}) %}
        {% endif %}
    {% endfor %}
    {% do return(series) %}
{% endmacro %}


{# The Verdicts on each check of the table or of each group. `newest` pairs each check with what
   judge/values/metrics.sql made of its newest bucket. #}
{% macro _judge_metrics(test, plan, calendar, measured, buckets_of) %}
    {% set series, verdicts, newest = measured.series, [], [] %}
    {% set groups = series.values() | selectattr("about") | map(attribute="group") | unique(case_sensitive=true)
        | list %}
    {% set nothing = {"amounts": ([none] * series[""].amounts | length) | list} %}
    {% for check in plan.checks %}
        {% for group in groups if not plan.only or check.series ~ group in plan.only %}
            {% set one, details = series[check.series ~ group], [] %}
            {% set one = one if one.about.label == check.label
                else dict(one, measure=check.label, label="\u001f=" ~ check.label ~ group) %}
            {% for detail in ["/spoilt", "/left_out"] %}
                {% do details.append(series.get(check.series ~ detail ~ group, nothing).amounts) %}
            {% endfor %}
            {% set own = tidegauge._with_decisions(
                calendar, tidegauge._decisions_for(plan.decisions, test.groups, group)
            ) if plan.decisions else calendar %}
            {% set buckets = tidegauge._judged_buckets(buckets_of, one).buckets %}
            {% for judged in tidegauge._bucket_metric_verdicts(
                check, series[group].amounts, one.amounts, details, own, buckets, group
            ) %}
                {% set findings = [tidegauge._metric_finding(check, judged, plan.grid)]
                    if judged.level in ["warn", "fail"] else [] %}
                {% do verdicts.append(tidegauge._verdict(
                    one, judged.bucket, dict(judged, **tidegauge._bounds_at(check.level, judged.low, judged.high)),
                    findings
                )) %}
                {% do newest.extend([[check, judged]] if judged.bucket == buckets[-1] else []) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set busy = tidegauge._busy_buckets(series[""], calendar.oldest) + verdicts | map(attribute="bucket") | list %}
    {% do return({
        "verdicts": verdicts, "newest": newest,
        "notices": [] if test.task
            else tidegauge._unjudged_bucket_notices(plan.grid, buckets_of[""].buckets, busy, plan.excluded)
    }) %}
{% endmacro %}


{# What one check makes of some `buckets` of one `group`, from its `rows`, its `amounts`, and the `details` of how many
   values were spoilt and left out. A bucket without rows has no verdict, except that its size is 0 to a `min`, once the
   group has had rows. Nothing is learnt from a value that breaks a bound. #}
{% macro _bucket_metric_verdicts(check, rows, amounts, details, calendar, buckets, group) %}
    {% set training, forecasts, verdicts = [], {}, [] %}
    {% for amount, count in zip(amounts, rows) if check.anomaly %}
        {% set is_under = amount is not none and check["min"] is not none and amount < check["min"] %}
        {% set is_over = amount is not none and check["max"] is not none and amount > check["max"] %}
        {% do training.append(amount if count and not (is_under or is_over) else none) %}
    {% endfor %}
    {% set training = tidegauge._without(training, calendar.oldest, calendar.excluded) %}
    {% for start, first, end in calendar.blocks if check.anomaly %}
        {% set restarts = [] %}
        {% for position in calendar.restarts %} {% do restarts.append(position - start) %} {% endfor %}
        {% do forecasts.update(dict(zip(range(first, end), tidegauge._metric_forecasts(
            check, training[start:end], calendar.weekdays[start:end], calendar.marks[start:end], restarts,
            first - start, true
        )))) %}
    {% endfor %}
    {% for bucket in buckets %}
        {% set at = bucket - calendar.oldest %}
        {% set spoilt, left_out = details[0][at] or 0, details[1][at] %}
        {% set has_least_size = check.metric == "size" and check["min"] is not none %}
        {% if rows[at] or has_least_size and (not group or rows[:at] | select | list) %}
            {% do verdicts.append(dict(
                tidegauge._metric_verdict(
                    check, amounts[at], forecasts.get(at), tidegauge._is_within(bucket, calendar.excluded)
                ),
                series=group, bucket=bucket, amount=spoilt if spoilt < 0 else amounts[at], spoilt=[spoilt, 0] | max,
                left_out=left_out, on_holiday=calendar.marks[at] == "holiday"
            )) %}
        {% endif %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}
