{# Delete history older than `keep`, and answer how many rows went from each table. #}
{% macro _prune() %}
    {% set given = tidegauge._payload() %}
    {% set before = tidegauge._now() - tidegauge._duration(none, "--keep", given.keep) %}
    {% set job = {"before": before, "nodes": given.nodes, "removed": {}} %}
    {% do tidegauge._invocation().update(prune=job) %}
    {% if load_relation(tidegauge._store_relation(tidegauge._write_schema(), "format")) %}
        {% do tidegauge._write_or_stop({}, tidegauge._delete_old) %}
    {% endif %}
    {% do tidegauge._reply(
        {
            "removed": job.removed,
            "before": tidegauge._datetime(before).isoformat(" ", "minutes"),
        }
    ) %}
{% endmacro %}


{# Notes stay, and so does each partition's newest state. So does a value that a test is
   still failing against: without it, the fault would become the baseline. #}
{% macro _delete_old(schema) %}
    {% set job = tidegauge._invocation().prune %}
    {% set before = tidegauge._timestamp(job.before) %}
    {% set later = (
        "exists (select 1 from {0} newer where newer.history_key = old.history_key"
        ~ " and newer.source_schema = old.source_schema and {1})"
    ) %}
    {% set good = " level in ('pass', 'learning', 'warn')" %}
    {% set rules = {"outcomes": "measured_at < " ~ before, "runs": "start_time < " ~ before} %}
    {% for table, same in [
        ["measurements", "newer.series = old.series and "],
        ["run_measures", ""],
    ] %}
        {% set after = later.format(
            tidegauge._store_relation(schema, table),
            same ~ "newer.measured_at > old.measured_at and newer.{0}",
        ) %}
        {% do rules.update(
            {
                table: "measured_at < {0} and not ({1} and {2} and not {3})".format(
                    before,
                    good,
                    after.replace(
                        "{0}", "level = 'fail' and newer.measured_at >= " ~ before
                    ),
                    after.replace("{0}", good | trim),
                )
            }
        ) %}
    {% endfor %}
    {% do rules.update(
        runs=rules.pop("runs")
        ~ " and not exists (select 1 from {0} kept where kept.run_id = old.run_id)".format(
            tidegauge._store_relation(schema, "run_measures")
        ),
        states="recorded_at < {0} and {1}".format(
            before,
            later.format(
                tidegauge._store_relation(schema, "states"),
                "newer.layout = old.layout and newer.partition_value = old.partition_value"
                ~ " and newer.recorded_at > old.recorded_at",
            ),
        ),
    ) %}

    {% for table, rule in rules.items() %}
        {% set relation = tidegauge._store_relation(schema, table) %}
        {% set node = "pipeline_name" if table == "runs" else "node_id" %}
        {% set condition = rule ~ (
            " and " ~ node ~ " in (" ~ tidegauge._texts(job.nodes) ~ ")"
            if job.nodes
            else ""
        ) %}
        {% do job.removed.update({table: tidegauge._count(relation, condition)}) %}
        {% if job.removed[table] %} {% do tidegauge._delete(relation, condition) %} {% endif %}
    {% endfor %}
{% endmacro %}
