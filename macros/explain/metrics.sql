{# The finding on a flagged `verdict` of a `check`. It has the `amount` that was worked out, and how many values were
   `spoilt`. `grid` is none for a table that is measured whole. #}
{% macro _metric_finding(check, verdict, grid) %}
    {% set bucket, said = tidegauge._named_bucket(grid, verdict.bucket) if grid else {"when": "", "start": none}, {} %}
    {% for name, number in dict(verdict, min=check["min"], max=check["max"]).items()
        if name in ["observed", "expected", "low", "high", "min", "max"] and number is not none %}
        {% do said.update({
            name: tidegauge._stamp(
                [[number // 1, 253402300799] | min, -62135596800] | max
            )[:10 if check.unit == "date" else 19] if check.unit
                else tidegauge._number_name(
                    number if name in ["observed", "min", "max"] else tidegauge._significant(number, 12)
                )
        }) %}
    {% endfor %}
    {% set reason = verdict.reason %}
    {% set why = ", under min (" ~ said["min"] ~ ")" if reason == "min" else ", over max (" ~ said["max"] ~ ")"
        if reason == "max"
        else ", expected " ~ said.expected ~ " (normal: " ~ said.low ~ " to " ~ said.high ~ ")" if reason == "history"
        else ": NaN or infinity in " ~ tidegauge._thousands(verdict.spoilt | int) ~ " of its values" if verdict.spoilt
        else ": there was nothing to measure" if verdict.amount is none else ": it is too large for a float" %}
    {% do return({
        "level": verdict.level, "reason": reason, "series": verdict.series, "bucket_start": bucket.start,
        "value": verdict.observed,
        "metric": check.metric, "entity": check.entity, "instance": check.instance, "condition": check.get("where"),
        "sentence": check.label ~ " is " ~ said.get("observed", "unknown") ~ bucket.when ~ why ~ "."
    }) %}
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
