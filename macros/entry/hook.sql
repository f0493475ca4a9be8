{# Before anything runs. It sends nothing. #}
{% macro _on_run_start() %}
    {% if execute and tidegauge._invocation().command in ["test", "build"] %}
        {% set kinds = tidegauge._amend_tests((tidegauge._dialect() or {}).get("sessions")) %}
        {% if kinds.count("volume") > 1 %} {% do tidegauge._warm_up() %} {% endif %}
    {% endif %}
    {% do return("") %}
{% endmacro %}


{# When all has run: print what the tests found, then record the invocation. Jinja cannot catch an error, and one here
   would fail a good build, so whatever can be known beforehand only gives a line in the log. #}
{% macro _on_run_end(results) %}
    {% if not execute %} {% do return("") %} {% endif %}
    {% set invocation = tidegauge._invocation() %}
    {% if invocation.command in ["clone", "compile"] %} {% do return("") %} {% endif %}
    {% set ran, settings = tidegauge._plain_results(results), tidegauge._settings() %}
    {# dbt 2's results name none of its options, so python/tidegauge/artifacts/log.py reads these three lines. #}
    {% if tidegauge._is_dbt_2() %}
        {% if ran.masked %} {% do log("tidegauge masked these: " ~ tojson(ran.masked)) %} {% endif %}
        {% if invocation.full_refresh %} {% do log("tidegauge saw --full-refresh.") %} {% endif %}
    {% endif %}
    {% if invocation.partial_data %}
        {% do log("tidegauge judged nothing, because of --empty or --sample.", info=true) %} {% do return("") %}
    {% endif %}
    {% set outcomes = tidegauge._memory().outcomes %}
    {% if ran.tests %} {% do tidegauge._print_closing(ran, outcomes) %} {% endif %}
    {% if ran.reused %}
        {% do log(
            "tidegauge WARN dbt reused " ~ tidegauge._counted(ran.reused | length, "test") ~ ", which judged nothing: "
                ~ tidegauge._some_names(ran.reused) ~ ". A stalled feed looks unchanged, so run `dbt test` too.",
            info=true
        ) %}
    {% endif %}
    {% if not settings.recording %} {% do return("") %} {% endif %}
    {# A role that runs only others' tests may have no right to write, so that must be known beforehand. Their passes
       matter only to a store that has seen them fail. #}
    {% set has_others = ran.others and (tidegauge._dialect() or {}).get("knows_rights") and not settings.problem %}
    {% set has_news_of_others = has_others and (ran.has_trouble or tidegauge._has_results()) %}
    {% if ran.builds or ran.tests or has_news_of_others %}
        {% do tidegauge._record_invocation(invocation, settings, ran, outcomes) %}
    {% endif %}
    {% do return("") %}
{% endmacro %}


{% macro _record_invocation(invocation, settings, ran, outcomes) %}
    {% set obstacle = settings.problem if tidegauge._dialect() else tidegauge._unsupported(invocation.adapter) %}
    {% set storable = not obstacle
        and tidegauge._storable(tidegauge._invocation_records(invocation, settings, ran, outcomes)) %}
    {% set problem = obstacle or tidegauge._write(storable.records).problem %}
    {% if problem %}
        {% do log("tidegauge: nothing was recorded: " ~ tidegauge._one_line(problem) ~ ".", info=true) %}
    {% elif storable.problem %}
        {% do log("tidegauge: a row was not recorded: " ~ storable.problem ~ ".", info=true) %}
    {% endif %}
{% endmacro %}


{# Runs keep their real times, so under tidegauge_as_of the clock is recorded beside them. #}
{% macro _invocation_records(invocation, settings, ran, outcomes) %}
    {% set tags = tojson(settings.tags, sort_keys=true) %}
    {% set clock = {"invocation_id": invocation.id, "measured_at": tidegauge._stamp(settings.now)} %}
    {% set records = {"clocks": [clock] if settings.is_backfill and ran.builds else []} %}
    {% do records.update(runs=tidegauge._run_records(ran.builds, invocation.id, settings.tags)) %}
    {% do records.update(results=tidegauge._result_records(ran.others, clock)) %}
    {% if ran.tests %}
        {% do records.update(tidegauge._test_records(ran.tests, outcomes, dict(clock, tags=tags))) %}
    {% endif %}
    {% do return(records) %}
{% endmacro %}
