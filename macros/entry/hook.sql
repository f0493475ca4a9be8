{# Before anything runs. It sends nothing. #}
{% macro _on_run_start() %}
    {% if execute and tidegauge._invocation().command in ["test", "build"] %}
        {% do tidegauge._amend_tests((tidegauge._dialect() or {}).get("sessions")) %}
    {% endif %}
    {% do return("") %}
{% endmacro %}


{# When all has run: print what the tests found, then record the invocation. Jinja cannot
   catch an error, and one here would fail a good build, so whatever can be known beforehand only
   gives a line in the log. #}
{% macro _on_run_end(results) %}
    {% if not execute %} {% do return("") %} {% endif %}
    {% set invocation = tidegauge._invocation() %}
    {% if invocation.partial_data or invocation.command in ["clone", "compile"] %}
        {% do return("") %}
    {% endif %}
    {% set ran, settings = tidegauge._plain_results(results), tidegauge._settings() %}
    {% set outcomes = tidegauge._memory().outcomes %}
    {% if ran.tests %} {% do tidegauge._print_outcomes(ran, outcomes) %} {% endif %}
    {% if not (settings.recording and (ran.builds or ran.tests)) %} {% do return("") %} {% endif %}

    {% set problem = (
        tidegauge._unsupported(invocation.adapter)
        if not tidegauge._dialect()
        else settings.problem
        or tidegauge._write(
            tidegauge._invocation_records(invocation, settings, ran, outcomes)
        ).problem
    ) %}
    {% if problem %}
        {% do log(
            "tidegauge: nothing was recorded: " ~ tidegauge._one_line(problem) ~ ".",
            info=true,
        ) %}
    {% endif %}
    {% do return("") %}
{% endmacro %}


{# Runs keep their real times, so under tidegauge_as_of the clock is recorded beside them. #}
{% macro _invocation_records(invocation, settings, ran, outcomes) %}
    {% set tags = tojson(settings.tags, sort_keys=true) %}
    {% set clock = {
        "invocation_id": invocation.id,
        "measured_at": tidegauge._stamp(settings.now),
    } %}
    {% set records = {"clocks": [clock] if settings.is_backfill and ran.builds else []} %}
    {% do records.update(runs=tidegauge._run_records(ran.builds, invocation.id, tags)) %}
    {% if ran.tests %}
        {% do records.update(
            tidegauge._test_records(ran.tests, outcomes, dict(clock, tags=tags))
        ) %}
    {% endif %}
    {% do return(records) %}
{% endmacro %}


{# Print each test's first findings and its notices. A model's duration is known only now, so this
   is also where run_anomaly's verdict on a slow build is given. #}
{% macro _print_outcomes(ran, outcomes) %}
    {% set durations, lines = {}, [] %}
    {% for build in ran.builds %}
        {% do durations.update({build.node_id: build.seconds}) %}
    {% endfor %}
    {% for test in ran.tests | sort(attribute="name") if test.id in outcomes %}
        {% set outcome = outcomes[test.id] %}
        {% for finding in outcome.findings[:5] %}
            {# With `severity: warn`, dbt only warns of a failure. #}
            {% do lines.append(
                ("warn" if test.status == "warn" else finding.level)
                | upper ~ " " ~ tidegauge._one_line(finding.message)
            ) %}
        {% endfor %}
        {% set more = (
            outcome.total
            if outcome.total is not none
            else [test.failures or 0, 101] | max
        ) - 5 %}
        {% if more > 0 %}
            {% do lines.append(
                "     "
                ~ outcome.name
                ~ ": and "
                ~ tidegauge._thousands(more)
                ~ " more; --store-failures keeps them all."
            ) %}
        {% endif %}
        {% if outcome.slow and test.node_id in durations %}
            {% for verdict in (
                tidegauge._slow_verdicts(
                    durations[test.node_id], outcome.slow, outcome.slow.limits
                )
                | sort(attribute="level")
            )[:1] %}
                {% do lines.append(
                    verdict.level
                    | upper
                    ~ " "
                    ~ outcome.name
                    ~ ": "
                    ~ tidegauge._slow_sentence(verdict)
                    ~ " `tidegauge check` gives this an exit code."
                ) %}
            {% endfor %}
        {% endif %}
        {% for notice in outcome.notices %}
            {% do lines.append("NOTE " ~ tidegauge._one_line(notice)) %}
        {% endfor %}
    {% endfor %}
    {% for line in lines %} {% do log("tidegauge " ~ line, info=true) %} {% endfor %}
{% endmacro %}
