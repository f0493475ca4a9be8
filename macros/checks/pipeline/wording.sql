{# A `run` of the driver as an outcome for `_conclude`. Nothing is stored of a run that could not read its own past. #}
{% macro _outcome_of_run(test, plan, run) %}
    {% set flagged, due = run.verdicts | selectattr("findings") | list, run.due[""].due %}
    {% set findings = plan.word(test, plan, flagged) if flagged else [] %}
    {% set restated = tidegauge._restated_findings(test, plan, run, findings) if run.changes.restated else [] %}
    {% set loaded_at = test.now if run.seen.has_grown or not run.past.previous else run.past.previous.loaded_at %}
    {% set is_short = findings | selectattr("reason", "in", ["too_few", "empty_table", "min_rows"]) | list %}
    {% set is_waiting = run.due[""].whole < plan.last %}
    {% if plan.reports_loads and is_waiting and not is_short
        and tidegauge._is_load_missing(test, plan, run, loaded_at) %}
        {% do findings.append(tidegauge._missed_load_finding(run.history.runs[0].at, test.zone)) %}
    {% endif %}
    {% set will_learn = not run.history.runs and tidegauge._settings().recording and not run.past.is_foreign %}
    {% for finding in (findings if will_learn else []) if finding.get("may_be_late") %}
        {% do finding.update(sentence=finding.sentence ~ " Rows that always come this late will be learnt.") %}
        {% break %}
    {% endfor %}

    {% set is_unreadable = tidegauge._store_contents().is_past_unreadable and not test.store_problem %}
    {% set notices = run.judged.notices + run.progress.notices
        + tidegauge._waiting_notices(run.measured.series.values(), run.due, plan.last, plan.grid, test.groups)
        + tidegauge._placeholder_notices(plan.column.name, run.measured.placeholders)
        + (
            ["its past was not compared, because this role may not read tidegauge_observations."] if is_unreadable
                else []
        ) %}
    {# The newest bucket may have passed only against the past as it was before a rewrite. If the user then accepts the
       rewrite, a new level must begin at that bucket, so the carryover names it. #}
    {% set passed_against_old_past = restated
        and run.judged.verdicts | selectattr("findings") | list | length > flagged | length %}
    {% set records = tidegauge._records_of_run(test, plan, run, loaded_at, findings != [] or restated != []) %}
    {% do return({
        "query": run.measured.query, "findings": findings + restated, "notices": notices, "grid": plan.grid,
        "rows": plan, "judged": run.judged, "verdict_rows": records.verdicts,
        "carryover": {"new_level": tidegauge._named_bucket(plan.grid, due).start} if passed_against_old_past else none,
        "observed": none if is_unreadable or test.store_problem or run.past.is_foreign else records.observed,
        "is_unjudged": not run.verdicts | rejectattr("level", "eq", "excluded") | list
    }) %}
{% endmacro %}


{# The findings on a restated past. There are none while the newest bucket is snoozed, or while one of the other
   `findings` says that the table is empty, or flags each restated bucket. Against another target's past they only
   warn. #}
{% macro _restated_findings(test, plan, run, findings) %}
    {% if tidegauge._is_within(run.due[""].due, plan.excluded)
        or findings | selectattr("reason", "eq", "empty_table") | list %}
        {% do return([]) %}
    {% endif %}
    {% set unreported, flagged = [], run.verdicts | selectattr("level", "in", ["warn", "fail"]) | list %}
    {% for series, result in run.changes.restated %}
        {% set reported = flagged | selectattr("series.name", "eq", series.name) | map(attribute="bucket") | list %}
        {% do unreported.extend(
            [[series, result]] if result.restated | rejectattr("bucket", "in", reported) | list else []
        ) %}
    {% endfor %}
    {% set found = tidegauge._change_findings(unreported, plan, test.groups, plan.word_change) %}
    {% for finding in found if run.past.is_foreign %} {% do finding.update(level="warn") %} {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# A missed load is no finding on a holiday or a snoozed day, in a pull request, or for a `table` model that has not
   been built since. #}
{% macro _is_load_missing(test, plan, run, loaded_at) %}
    {% if run.past.is_foreign or not tidegauge._has_missed_load(run.history, loaded_at) %}
        {% do return(false) %}
    {% endif %}
    {% set today = (tidegauge._wall(test.zone, test.now) // 86400) | int %}
    {% set holidays = tidegauge._holiday_days(test, plan.holidays, today).days %}
    {% set is_rebuilt = not tidegauge._is_table_model(test.node_id) or tidegauge._built_now(test.node_id)
        or test.history.notes.get("built", 0) / 1000 > run.history.runs[0].made %}
    {% set is_holiday = today in holidays or today - 1 in holidays %}
    {% set is_snoozed = test.history.is_snoozed or tidegauge._is_within(plan.last, plan.excluded) %}
    {% do return(is_rebuilt and not (is_holiday or is_snoozed)) %}
{% endmacro %}


{# The findings of some `flagged` verdicts, those of the newest bucket first. #}
{% macro _newest_findings_first(test, plan, flagged) %}
    {% do return(tidegauge._largest_first(flagged, "bucket") | map(attribute="findings") | sum(start=[]) | list) %}
{% endmacro %}
