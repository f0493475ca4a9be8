{# The command reaches the store by compiling a model that calls this, in a scratch project whose var holds the
   arguments. Each operation is a macro (sql, given) that returns its answer. Where the var holds a list, each model
   takes one `part`. #}
{% macro _operate(operation, part=none) %}
    {% if not execute %} {% do return("select 1") %} {% endif %}
    {% set sql, given = tidegauge._open_operation(), tidegauge._payload() %}
    {% if part is none %} {% do return(tidegauge._reply(operation(sql, given))) %} {% endif %}
    {% do log(
        "tidegauge progress [" ~ given[part].progress ~ "] " ~ tidegauge._one_line(given[part].name), info=true
    ) %}
    {% do return(tidegauge._reply(dict(operation(sql, given[part]), part=part))) %}
{% endmacro %}


{# The dialect, unless the clock is wrong or an `unknown` argument was given beside those `allowed`. #}
{% macro _open_operation(unknown={}, allowed=[]) %}
    {% set sql, settings = tidegauge._supported_dialect(), tidegauge._settings() %}
    {% if settings.clock_problem %} {% do tidegauge._stop("tidegauge", settings.clock_problem) %} {% endif %}
    {% for name in unknown %}
        {% do tidegauge._refuse("tidegauge", "each argument", tidegauge._either(allowed), name) %}
    {% endfor %}
    {% do return(sql) %}
{% endmacro %}


{# Write for the command, which, unlike the hook, must fail if it cannot. #}
{% macro _write_or_stop(records, deletions={}, opened=none) %}
    {% set settings = tidegauge._settings() %}
    {% set obstacle = settings.problem if settings.recording else "the var tidegauge_record is false" %}
    {% set written = {"problem": obstacle} if obstacle
        else tidegauge._write(records, deletions, only_new_runs=true, opened=opened) %}
    {% if written.problem %} {% do tidegauge._stop("tidegauge", "nothing was stored: " ~ written.problem) %} {% endif %}
    {% do return(written) %}
{% endmacro %}


{% macro _store_notes(sql, given) %}
    {% do tidegauge._write_or_stop({"notes": given.notes}) %} {% do return({}) %}
{% endmacro %}


{# Store runs, and answer how many were new. #}
{% macro _store_runs(sql, given) %}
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


{# Delete history older than `keep`, of some `nodes` or all, and say how many rows went from each table. #}
{% macro _prune(sql, given) %}
    {% set settings = tidegauge._settings() %}
    {% set keep = tidegauge._duration("tidegauge", "keep", "" if given.keep is none else given.keep) %}
    {% set before = tidegauge._before("UTC", settings.now, keep) %}
    {% set has_store = tidegauge._existing(settings.database, settings.schema, ["tidegauge_format"]) %}
    {% set removed = tidegauge._write_or_stop({}, tidegauge._expired(sql, settings.schema, before, given.nodes)).deleted
        if has_store else {} %}
    {% set parts = [] %}
    {% for table, count in removed.items() if count %}
        {% do parts.append(tidegauge._thousands(count) ~ " from tidegauge_" ~ table) %}
    {% endfor %}
    {% do return({
        "said": "Removed " ~ tidegauge._counted(removed.values() | sum, "row") ~ " older than "
            ~ tidegauge._stamp(before)[:16] ~ " UTC" ~ (": " ~ parts | join(", ") if parts else "") ~ "."
    }) %}
{% endmacro %}


{% macro _store_incidents(sql, given) %}
    {% do tidegauge._write_or_stop({"results": given.results, "notes": given.notes}) %}
    {% do return({}) %}
{% endmacro %}


{% macro _read_metric_history(sql, given) %}
    {% do tidegauge._require_readable_store() %}
    {% do return({"rows": tidegauge._metric_history(sql, given.metric, given.node_id, given.since, given.until)}) %}
{% endmacro %}


{# For `tidegauge suggest`: a `table`'s profile, if it exists. #}
{% macro _profile(sql, table) %}
    {% set now = tidegauge._settings().now %}
    {% set local = tidegauge._wall(tidegauge._zone("tidegauge", "timezone", none), now) %}
    {% set stored = tidegauge._wall(tidegauge._zone("tidegauge", "stored_timezone", none), now) %}
    {% set exists = table.is_source or tidegauge._existing(table.database, table.schema, [table.identifier]) %}
    {% set profile = tidegauge._table_profile(sql, table, now) if exists else {"values": none} %}
    {% do return(dict(profile, now=now, offsets={"instant": local - now, "timestamp": local - stored})) %}
{% endmacro %}


{# For `tidegauge notify`: take those of the `notes` that no other run has taken, or has sent since this one read the
   store. Where the store has a lock, it is held from the reading to the writing. A claim lapses after ten minutes. #}
{% macro _claim_news(sql, given) %}
    {% set opened = tidegauge._open_store(sql, tidegauge._settings().schema, ["notes"]) %}
    {% set latest, free = {}, [] %}
    {% for row in tidegauge._latest_news(sql) %} {% do latest.update({row.note_id: row}) %} {% endfor %}
    {% for note in given.notes %}
        {% set row = latest.get(note.note_id) %}
        {% set is_taken = row
            and (
                row.recorded_at > tidegauge._real_time() - 600 if row.kind == "claim"
                    else fromjson(row.body).get("token") != fromjson(note.body).after
            ) %}
        {% do free.extend([] if is_taken else [note]) %}
    {% endfor %}
    {% do tidegauge._write_or_stop({"notes": free}, opened=opened) %}
    {% do return({"claimed": free | map(attribute="note_id") | list}) %}
{% endmacro %}
