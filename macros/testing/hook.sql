{# The package's one hook: record the invocation, then print what the tests found. #}
{% macro _on_run_end(results) %}
    {% if not execute %} {% do return("") %} {% endif %}
    {% set invocation = tidegauge._invocation() %}
    {% set built, tested = [], [] %}
    {% for result in results if result.status | string not in ["skipped", "no-op", "reused"] %}
        {% set node = result.node %}
        {% if node.resource_type in ["model", "seed", "snapshot"] %}
            {% if node.config.materialized != "ephemeral" and node.package_name != "tidegauge" %}
                {% do built.append(result) %}
            {% endif %}
        {% elif node.test_metadata and node.test_metadata.namespace == "tidegauge" %}
            {% do tested.append(result) %}
        {% endif %}
    {% endfor %}
    {% if invocation.partial_data or flags.WHICH == "clone" or not (built or tested) %}
        {% do return("") %}
    {% endif %}

    {% set runs = tidegauge._run_records(built) if built else [] %}
    {% if tested %} {% do tidegauge._print_outcomes(tested, invocation.tests, runs) %} {% endif %}
    {% if tidegauge._is_recording() %}
        {% set records = tidegauge._test_records(tested, invocation.tests) if tested else {} %}
        {% set problem = tidegauge._write(dict(records, runs=runs)) %}
        {% if problem %}
            {% do log("tidegauge: nothing was recorded: " ~ problem ~ ".", info=true) %}
        {% endif %}
    {% endif %}
    {% do return("") %}
{% endmacro %}


{# Each test's outcome, and the rows it left in `records`. Two tests of one key measure
   the same thing, so each of those rows is stored once: with the worse level, and with
   a partition's state if either scanned it. #}
{% macro _test_records(results, stashed) %}
    {% set shared = {
        "measured_at": tidegauge._datetime(tidegauge._now()),
        "invocation_id": invocation_id,
        "tags": tidegauge._tags(),
    } %}
    {% set outcomes, unique = [], {} %}
    {% for result in results %}
        {% set node = result.node %}
        {% set t = stashed.get(node.unique_id, {}) %}
        {% set keyed = {
            "history_key": t.get("key"),
            "source_schema": t.get("schema", target.schema),
            "node_id": node.attached_node or node.depends_on.nodes[-1],
        } %}
        {% set errors = [result.message | string | truncate(4000, true, leeway=0)] %}
        {% do outcomes.append(
            dict(
                shared,
                kind=node.test_metadata.name,
                test_id=node.unique_id,
                test_name=node.name,
                status=result.status | string,
                failures=result.failures,
                findings=tojson(t.get("findings", [])),
                notices=tojson(
                    errors if result.status | string == "error" else t.get("notices", [])
                ),
                memo=tojson(t.memo) if t.get("memo") else none,
                **keyed
            )
        ) %}
        {% for table, rows in t.get("records", {}).items() %}
            {% set common = keyed if table == "states" else dict(shared, **keyed) %}
            {% for id, row in rows.items() %}
                {% set kept = unique.setdefault(table, {}).setdefault(
                    (t.key, id), dict(common, **row)
                ) %}
                {% if row.get("level") in ["warn", "fail"] and kept.level != "fail" %}
                    {% do kept.update(level=row.level) %}
                {% elif row.get("state") %} {% do kept.update(state=row.state) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set records = {"outcomes": outcomes} %}
    {% for table, rows in unique.items() %}
        {% do records.update({table: rows.values() | list}) %}
    {% endfor %}
    {% do return(records) %}
{% endmacro %}
