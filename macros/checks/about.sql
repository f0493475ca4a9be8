{# What a snooze or an acceptance must know of a test. It is stored with each outcome, so that macros/decisions needs
   neither the table nor the test's arguments.

   zone              in which its days are counted
   groups, segments  the names of those columns
   series            what each check of `metrics` measures
   baseline          `fixed` if it is set in YAML, `fitted`, or else `auto`
   by_bucket         false if it judges each run as a whole #}
{% macro _about(test) %}
    {% set given = test.given %}
    {% set has_limits = given.get("warn_after") is not none or given.get("fail_after") is not none %}
    {% set baseline = tidegauge._volume_rule(test.who, given).kind if test.kind == "volume"
        else "fixed" if test.kind == "freshness" and has_limits else "auto" %}
    {% set segments = given.get("segments") if test.kind in ["volume", "column_anomaly"] else none %}
    {% do return({
        "zone": test.zone, "groups": test.groups | map(attribute="name") | list,
        "segments": tidegauge._groups(test, "segments", segments) | map(attribute="name") | list,
        "series": test.history.series | unique | sort | list, "baseline": baseline,
        "by_bucket": not has_limits if test.kind == "freshness" else true if given.get("timestamp_column") else false
    }) %}
{% endmacro %}


{# For accepting a fitted baseline: each series that the `findings` flag, with the median of its flagged counts. #}
{% macro _flagged_counts(findings) %}
    {% set counts, medians = {}, [] %}
    {% for one in findings
        if one.get("observed") is not none and not one.get("slice") and not tidegauge._is_lasting(one.reason) %}
        {% do counts.setdefault(one.get("series") or "", []).append(one.observed) %}
    {% endfor %}
    {% for series, own in counts.items() %} {% do medians.append([series, tidegauge._quantile(own)]) %} {% endfor %}
    {% do return(tidegauge._as_many_as_fit(medians)) %}
{% endmacro %}


{# Rewritten history, a lost group or a changed column stays until it is accepted. #}
{% macro _is_lasting(reason) %}
    {% do return(reason in ["rewritten", "changed", "lost", "dropped", "retyped", "added"]) %}
{% endmacro %}
