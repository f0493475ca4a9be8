{# Print each test's first findings and its notices, upstream first. #}
{% macro _print_closing(ran, outcomes) %}
    {% set flagged = ran.tests | selectattr("status", "in", ["warn", "fail"]) | map(attribute="node_id") | list %}
    {% set depths, ordered = tidegauge._depths(flagged) if flagged[1:] else {}, {} %}
    {# A green invocation of many new tests would otherwise be all notes, so six or more share one line. #}
    {% set learning = [] %}
    {% for id, outcome in outcomes.items() if outcome.is_learning and not ran.has_trouble %}
        {% do learning.append(id) %}
    {% endfor %}
    {% set learning = learning if learning[5:] else [] %}
    {% for test in ran.tests | sort(attribute="name") if test.id in outcomes and test.id not in learning %}
        {% do ordered.setdefault(depths.get(test.node_id, 0), []).append(test) %}
    {% endfor %}

    {% set durations, lines = {}, [] %}
    {% for build in ran.builds if ordered %}
        {% do durations.update({build.node_id: build.seconds}) %}
    {% endfor %}
    {% for depth in ordered | sort %}
        {% for test in ordered[depth] %}
            {% do lines.extend(tidegauge._outcome_lines(test, outcomes[test.id], durations.get(test.node_id))) %}
        {% endfor %}
    {% endfor %}
    {% if learning %}
        {% do lines.append(
            "NOTE " ~ learning | length ~ " tests are still learning; `tidegauge check` says what each needs."
        ) %}
    {% endif %}
    {# Two tests of one table may have the same to say. #}
    {% for line in lines | unique(case_sensitive=true) %} {% do log("tidegauge " ~ line, info=true) %} {% endfor %}
{% endmacro %}


{# A model's duration, its `seconds`, is known only now, so this is also where run_anomaly's verdict on a slow build is
   given. #}
{% macro _outcome_lines(test, outcome, seconds) %}
    {% set lines, printed = [], tidegauge._printed_findings(outcome.findings) if outcome.findings else [] %}
    {% for line in printed %}
        {# With `severity: warn`, dbt only warns of a failure. #}
        {% do lines.append(("warn" if test.status == "warn" else line.level) | upper ~ " " ~ line.text) %}
    {% endfor %}
    {% set total = outcome.total if outcome.total is not none else [test.failures or 0, 101] | max %}
    {% set more = total - printed | map(attribute="covers") | sum %}
    {% if more > 0 %}
        {% do lines.append(
            "     " ~ outcome.name ~ ": and " ~ tidegauge._thousands(more) ~ " more; --store-failures keeps them all."
        ) %}
    {% endif %}
    {% if outcome.slow and seconds is not none %}
        {% for verdict in (
            tidegauge._slow_verdicts(seconds, outcome.slow, outcome.slow.limits) | sort(attribute="level")
        )[:1] %}
            {% do lines.append(
                verdict.level | upper ~ " " ~ outcome.name ~ ": " ~ tidegauge._slow_sentence(verdict)
                    ~ " `tidegauge check` gives this an exit code."
            ) %}
        {% endfor %}
    {% endif %}
    {% for notice in outcome.notices %}
        {% do lines.append("NOTE " ~ tidegauge._one_line(notice)) %}
    {% endfor %}
    {% do return(lines) %}
{% endmacro %}
