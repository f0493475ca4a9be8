{# The command reaches the store by compiling a model that calls this, in a scratch project whose var holds the
   arguments. Each operation is a macro (dialect, given) that returns its answer. Where the var holds a list, each model
   takes one `part`. #}
{% macro _operate(operation, part=none) %}
    {% if not execute %} {% do return("select 1") %} {% endif %}
    {% set dialect, given = tidegauge._open_operation(), tidegauge._payload() %}
    {% if part is none %} {% do return(tidegauge._reply(operation(dialect, given))) %} {% endif %}
    {% do log(
        "tidegauge progress [" ~ given[part].progress ~ "] " ~ tidegauge._one_line(given[part].name), info=true
    ) %}
    {% do return(tidegauge._reply(dict(operation(dialect, given[part]), part=part))) %}
{% endmacro %}


{% macro _store_notes(dialect, given) %}
    {% do tidegauge._write_or_stop({"notes": given.notes}) %} {% do return({}) %}
{% endmacro %}


{# Store runs, and answer how many were new. #}
{% macro _store_runs(dialect, given) %}
    {% set settings = tidegauge._settings() %}
    {% set relation, tags = tidegauge._store_relation(settings.schema, "runs"), tidegauge._run_tags(settings.tags) %}
    {% set before = tidegauge._count(relation)
        if tidegauge._existing(settings.database, settings.schema, ["tidegauge_runs"])
        else 0 %}
    {% for run in given.runs %}
        {% set database = run.pop("database", none) %}
        {% set digests = run.pop("sql", none) %}
        {% do run.update(tags=tidegauge._run_tags(settings.tags, digests) if digests else tags) %}
        {% if settings.names_database %}
            {% do run.update(source_schema=tidegauge._place(database, run.get("source_schema"))) %}
        {% endif %}
    {% endfor %}
    {% do tidegauge._write_or_stop({"runs": given.runs}) %}
    {% do return({"new_runs": tidegauge._count(relation) - before}) %}
{% endmacro %}


{# The values of some `metrics` on some `nodes`, or of all, between two instants. #}
{% macro _read_metric_history(dialect, given) %}
    {% do tidegauge._require_readable_store() %}
    {% set metrics, nodes, since, until = given.metric, given.node_id, given.since, given.until %}
    {% set rest %}
        from {{ tidegauge._stored(dialect, "measurements") }} measurements
        where
            kind = 'metrics'
            {{ "and metric in (" ~ tidegauge._texts(metrics) ~ ")" if metrics }}
            {{ "and node_id in (" ~ tidegauge._texts(nodes) ~ ")" if nodes }}
            {{ "and measured_at >= " ~ tidegauge._timestamp(dialect, since) if since is not none }}
            {{ "and measured_at <= " ~ tidegauge._timestamp(dialect, until) if until is not none }}
    {% endset %}
    {% do return({"rows": tidegauge._fetch_stored(
        dialect, ["tags", "node_id", "metric", "entity", "instance"], ["value"], ["measured_at", "recorded_at"], rest
    )}) %}
{% endmacro %}
