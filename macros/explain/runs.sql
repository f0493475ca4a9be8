{# The sentence on a `verdict` of judge/runs.sql or judge/slow.sql. #}
{% macro _run_sentence(verdict, run) %}
    {% set feature, previous = verdict.feature, run.previous %}
    {% if "seconds" in verdict %} {% do return(tidegauge._slow_sentence(verdict)) %} {% endif %}
    {% if feature == "status_is_success" %} {% do return("its latest run failed.") %} {% endif %}
    {% if feature == "row_count_delta_pct" %}
        {% do return(
            tidegauge._thousands(run.rows) ~ " rows after this run, against "
                ~ tidegauge._thousands(previous.rows | int) ~ " in the last good run; "
                ~ tidegauge._tenths_name(verdict.value | abs) ~ ("% fewer" if verdict.value < 0 else "% more")
                ~ (
                    ", where this weekday usually has about " ~ tidegauge._thousands((run.usual_rows + 0.5) | int)
                        if run.usual_rows else ""
                ) ~ "."
        ) %}
    {% endif %}
    {% set nulls = run.risen_nulls if feature == "null_rate_delta"
        else {"column": run.emptiest, "now": run.null_rate} %}
    {% set before = run.previous_rejection_rate if feature == "rejection_rate" else nulls.get("before") %}
    {% set seen = tidegauge._thousands(run.rejected) ~ " of " ~ tidegauge._thousands(run.rows) ~ " rows are rejected ("
        ~ tidegauge._tenths_name(100 * verdict.value) ~ "%)" if feature == "rejection_rate"
        else nulls.column ~ " is NULL in " ~ tidegauge._tenths_name(100 * nulls.now) ~ "% of rows" %}
    {% do return(seen ~ (
        ", which is over its limit." if feature == "null_rate_max"
        else "." if before is none
        else ", against " ~ tidegauge._tenths_name(100 * before) ~ "% in the last good run."
    )) %}
{% endmacro %}


{# The sentence on one of judge/slow.sql's verdicts. #}
{% macro _slow_sentence(verdict) %}
    {% set took = "the run took " ~ "%.1f" | format(verdict.seconds) ~ " s, " %}
    {% if verdict.feature == "duration_seconds" %}
        {% do return(took ~ "and the limit is " ~ verdict.limit ~ " s.") %}
    {% endif %}
    {% set z = "" if verdict.z is none else " (duration_z " ~ "%.1f" | format(verdict.z) ~ ")" %}
    {% do return(took ~ "against a usual " ~ "%.1f" | format(verdict.usual) ~ " s" ~ z ~ ".") %}
{% endmacro %}


{# What was not judged of a `run`, as judge/runs.sql compared it. #}
{% macro _run_notices(run, timed_runs, snoozed) %}
    {% if snoozed %} {% do return(["snoozed, so its run was not judged."]) %} {% endif %}
    {% set fewest = tidegauge._slow_tuning().fewest_runs %}
    {% set notices = [] %}
    {% if run.run_id is none %}
        {% do notices.append({
            "learning": "still learning: no run of it has been recorded yet. `dbt run` records one."
        }) %}
    {% elif run.is_refresh %}
        {% do notices.append("a full refresh, so not judged against its ordinary runs.") %}
    {% elif timed_runs < fewest %}
        {% do notices.append({
            "learning": "still learning: it needs " ~ fewest ~ " earlier runs, and has " ~ timed_runs ~ "."
        }) %}
    {% elif run.previous.get("rows") is none %}
        {% do notices.append({
            "learning": "still learning: no earlier run's rows were counted, so only its duration was compared."
        }) %}
    {% elif not run.previous.rows and run.rows %}
        {% do notices.append("it was empty after its last good run, so its rows were not compared.") %}
    {% endif %}
    {% if not run.rows and not run.previous.get("rows") %}
        {% do notices.append("it is empty, so its rows and NULLs were not judged.") %}
    {% endif %}
    {% do return(notices) %}
{% endmacro %}
