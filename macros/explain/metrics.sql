{# The finding on a flagged `verdict` of a `check`. It has the `amount` that was worked out, and how many values were
   `spoilt`. `grid` is none for a table that is measured whole. #}
{% macro _metric_finding(check, verdict, grid) %}
    {% set bucket, said = tidegauge._named_bucket(grid, verdict.bucket) if grid else {"when": "", "start": none}, {} %}
    {% set scale = 100 if check.scale == "share" else 1 %}
    {% set passed = check[verdict.reason] if verdict.reason in ["min", "max"] else none if verdict.reason != "history"
        else verdict.low if verdict.observed < verdict.expected else verdict.high %}
    {% set digits = tidegauge._digits_to_differ(verdict.observed, passed, 2 if scale > 1 else 3) %}
    {% for name, number in dict(verdict, min=check["min"], max=check["max"]).items()
        if name in ["observed", "expected", "low", "high", "min", "max"] and number is not none %}
        {% do said.update({
            name: tidegauge._stamp(
                [[number // 1, 253402300799] | min, -62135596800] | max
            )[:10 if check.unit == "date" else 19] if check.unit
                else tidegauge._number_name(tidegauge._rounded(
                    number * scale, 15 if name in ["min", "max"] else digits
                )) ~ ("%" if scale > 1 else "")
        }) %}
    {% endfor %}
    {% set reason = verdict.reason %}
    {% set why = ", under min (" ~ said["min"] ~ ")" if reason == "min" else ", over max (" ~ said["max"] ~ ")"
        if reason == "max"
        else ", expected " ~ said.expected ~ " (normal: " ~ said.low ~ " to " ~ said.high ~ ")" if reason == "history"
        else ": NaN or infinity in " ~ tidegauge._thousands(verdict.spoilt | int) ~ " of its values" if verdict.spoilt
        else ": its sql gave NULL, or divided by zero" if verdict.amount is none and check.sql
        else ": there was nothing to measure" if verdict.amount is none else ": it is too large for a float" %}
    {% do return({
        "level": verdict.level, "reason": reason, "series": verdict.series, "bucket_start": bucket.start,
        "value": verdict.observed,
        "metric": check.metric, "entity": check.entity, "instance": check.instance, "condition": check.get("where"),
        "sentence": check.label ~ " is " ~ said.get("observed", "unknown") ~ bucket.when ~ why ~ "."
    }) %}
{% endmacro %}


{# The significant digits, from the `fewest` on, that show a `number` apart from the `bound` that it broke. #}
{% macro _digits_to_differ(number, bound, fewest) %}
    {% for digits in range(fewest, 16) if bound is none or digits == 15
        or tidegauge._significant(number, digits) != tidegauge._significant(bound, digits) %}
        {% do return(digits) %}
    {% endfor %}
{% endmacro %}


{# A number with so many significant `digits`, but with all of those before its point. #}
{% macro _rounded(number, digits) %}
    {% do return(
        tidegauge._significant(number, digits) if number | abs < 10 ** digits
            else number | float | round if number | abs < 1e15
            else number
    ) %}
{% endmacro %}


{# What was not judged. `verdicts` pairs each check with its own, which are `by_run` or by bucket. #}
{% macro _metric_notices(verdicts, by_run) %}
    {% set unjudged, notices = {"learning": [], "excluded": [], "unknown": []}, [] %}
    {% for check, verdict in verdicts %}
        {% do unjudged.get(
            "unknown" if verdict.observed is none and verdict.level == "pass" else verdict.level, []
        ).append(check.label) %}
        {% if check.unit and verdict.left_out %}
            {% do notices.extend(
                tidegauge._placeholder_notices(check.columns[0].name, verdict.left_out | int) | reject("in", notices)
                    | list
            ) %}
        {% endif %}
    {% endfor %}
    {% if unjudged.excluded and by_run %}
        {% do notices.append("snoozed, so its metrics were not judged.") %}
    {% endif %}
    {% for reason, sentence in [
        ["learning", "still learning, so not judged against history: "],
        ["unknown", "recorded as unknown, with nothing to measure or a NaN in the way: "]
    ] if unjudged[reason] %}
        {% set text = sentence ~ unjudged[reason] | unique | join("; ") | truncate(300) ~ "." %}
        {% do notices.append({"learning": text} if reason == "learning" else text) %}
    {% endfor %}
    {% do return(notices) %}
{% endmacro %}


{% macro _broken_check_findings(broken) %}
    {% set findings = [] %}
    {% for check in broken %}
        {% do findings.append(dict(
            check, level="fail", reason="broken", sentence=check.metric ~ " of " ~ check.instance
                ~ " cannot be measured: " ~ check.problem ~ "."
        )) %}
    {% endfor %}
    {% do return(findings) %}
{% endmacro %}


{# What `metrics` says of a restated check. #}
{% macro _word_restated_metric(plan, summary, others, groups) %}
    {% set check = summary.series.about %}
    {% set each = dict(summary, then=summary.then / summary["count"], now=summary.now / summary["count"])
        if summary.series.kind == "count" else summary %}
    {% do return({
        "slice": check.label, "metric": check.metric, "entity": check.entity, "instance": check.instance,
        "value": each.now,
        "sentence": tidegauge._restated_sentence(summary, tidegauge._from_and_to(each), others, plan.grid, groups)
    }) %}
{% endmacro %}
