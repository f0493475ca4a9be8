{# The rows of tidegauge_measurements, by series, for checks and their verdicts. Checks of one series share a row, which
   has the worse level. `bins` are the [count, what follows the instance] of each histogram, by its position. #}
{% macro _metric_records(judged, bins, tags) %}
    {% set rows, severity = {}, ["excluded", "pass", "learning", "warn", "fail"] %}
    {% for check, verdict in judged %}
        {% set own = {"kind": "metrics", "tags": tags, "series": check.series, "entity": check.entity} %}
        {% set row = rows.setdefault(
            check.series,
            dict(own, metric=check.metric, instance=check.instance, value=verdict.observed, level=verdict.level)
        ) %}
        {% do row.update(level=severity[[severity.index(row.level), severity.index(verdict.level)] | max]) %}
        {% for name, bound in [
            ["expected", verdict.expected], [check.level ~ "_low", verdict.low], [check.level ~ "_high", verdict.high]
        ] if bound is not none %}
            {% do row.update({name: bound}) %}
        {% endfor %}
        {% for count, label in bins.get(check.position, []) %}
            {% set series = check.series ~ "/" ~ loop.index %}
            {% do rows.update({
                series: dict(
                    own, series=series, metric="histogram_bin", instance=check.instance ~ label, value=count,
                    level="pass"
                )
            }) %}
        {% endfor %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# The rows of tidegauge_states for the partitions that were `scanned`, each with its numbers. What was due and not
   found is marked as gone, and so is all that is `stale` in any layout, lest a return to earlier checks merge it. #}
{% macro _state_records(partitions, scanned, stale) %}
    {% set rows = {} %}
    {% for layout, value in stale %}
        {% do rows.update({layout ~ value: {"layout": layout, "partition_value": value, "state": none}}) %}
    {% endfor %}
    {% for value in (partitions.again + scanned | list if partitions else []) %}
        {% set state = tidegauge._state_text(scanned[value]) if value in scanned else none %}
        {% do rows.update({partitions.layout ~ value: {
            "layout": partitions.layout, "partition_value": value, "state": state
        }}) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# The `digests` of a model's SQL go among its run's tags, where they cost no statement. #}
{% macro _run_tags(tags, digests=none) %}
    {% do return(tojson(dict(tags, tidegauge_sql=digests) if digests else tags, sort_keys=true)) %}
{% endmacro %}


{# The rows of tidegauge_runs for an invocation's `builds`. `rows_affected` is kept, but never taken for a table's size:
   adapters report nothing, -1, text or a wrong number. #}
{% macro _run_records(builds, invocation_id, tags) %}
    {% set runs = [] %}
    {% for build in builds %}
        {% do runs.append({
            "source_schema": tidegauge._place(build.database, build.schema), "invocation_id": invocation_id,
            "tags": tidegauge._run_tags(tags, build.get("sql")),
            "run_id": invocation_id ~ ":" ~ build.node_id, "pipeline_name": build.node_id,
            "start_time": build.started, "duration_seconds": build.seconds,
            "status": "success" if build.status == "success" else "failed",
            "rows_affected": build.rows_affected if build.rows_affected >= 0 else none,
            "full_refresh": build.full_refresh, "message": build.message
        }) %}
    {% endfor %}
    {% do return(runs) %}
{% endmacro %}


{# The rows, by table, for an invocation's `tests` and the `outcomes` that they left. Two tests of one key measure the
   same thing, so each of those rows is stored once: with the worse level, and with a partition's state if either
   scanned it. Outcomes come last: where a write is not atomic, a test is then never on record without what it measured.
   What checks/about.sql says of it goes among its tags. #}
{% macro _test_records(tests, outcomes, shared) %}
    {% set unique, rows, observed, judgements = {}, [], [], [] %}
    {% for test in tests %}
        {% set outcome = outcomes.get(test.id, {}) %}
        {% set keyed = {
            "history_key": outcome.get("key"), "source_schema": outcome.get("place", tidegauge._target_schema()),
            "node_id": test.node_id
        } %}
        {% set tags = tojson(dict(fromjson(shared.tags), tidegauge_test=outcome.about), sort_keys=true) if outcome
            else shared.tags %}
        {% do rows.append(dict(
            shared, tags=tags, kind=test.kind, test_id=test.id, test_name=test.name, status=test.status,
            failures=test.failures, findings=tojson(outcome.get("findings", [])),
            notices=tojson([test.message] if test.status == "error" else outcome.get("notices", [])),
            memo=tojson(outcome.carryover) if outcome.get("carryover") else none, **keyed
        )) %}
        {% set of_target = dict(
            keyed, source_schema=tidegauge._target_place(), measured_at=shared.measured_at, test_id=test.id
        ) %}
        {% if outcome.get("observed") %}
            {% do observed.append([dict(of_target, invocation_id=shared.invocation_id), outcome.observed]) %}
        {% endif %}
        {% for row in outcome.get("verdicts", []) %}
            {% do judgements.append(dict(of_target, test_name=test.name, **row)) %}
        {% endfor %}
        {% for table, own in outcome.get("records", {}).items() %}
            {% set common = keyed if table == "states" else dict(shared, **keyed) %}
            {% for id, row in own.items() %}
                {% set kept = unique.setdefault(table, {}).setdefault(
                    outcome.key ~ " " ~ outcome.place ~ " " ~ id, dict(common, **row)
                ) %}
                {% if row.get("level") in ["warn", "fail"] and kept.level != "fail" %}
                    {% do kept.update(level=row.level) %}
                {% elif row.get("state") %} {% do kept.update(state=row.state) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set records = {} %}
    {% for table, own in unique.items() %}
        {% do records.update({table: own.values() | list}) %}
    {% endfor %}
    {% do records.update(judgements=judgements, observations=tidegauge._observation_records(observed), outcomes=rows) %}
    {% do return(records) %}
{% endmacro %}
