{# What the command reads of the store, whatever the test. All comes as text. #}
{% macro _require_readable_store() %}
    {% set survey = tidegauge._survey() %}
    {% set version = survey.tables
        and tidegauge._fetch("select max(format_version) as version from " ~ survey.tables["format"])[0][0] %}
    {% set problem = survey.problem or tidegauge._format_problem(tidegauge._settings().read_schema, version or 0) %}
    {% if problem %} {% do tidegauge._stop("tidegauge", problem) %} {% endif %}
{% endmacro %}


{# Each model's `newest` runs. #}
{% macro _newest_runs(sql, newest) %}
    {% set measured = tidegauge._measured_runs_sql(
        tidegauge._stored(sql, "runs"), tidegauge._stored(sql, "run_measures"),
        tidegauge._survey().tables.get("clocks")
    ) %}
    {% set rest %}
        from (
            select
                *,
                case when full_refresh then 'true' else 'false' end as is_full_refresh,
                row_number() over (
                    partition by pipeline_name, place, coalesce(full_refresh, false) order by start_time desc,
                        run_id desc
                ) as age
            from ({{ tidegauge._placed_runs_sql(measured) }}) runs
            where status <> 'skipped'
        ) ranked
        where age <= {{ newest | int }}
    {% endset %}
    {% do return(tidegauge._fetch_stored(
        sql, ["pipeline_name", "place", "invocation_id", "status", "is_full_refresh", "tags"],
        ["duration_seconds", "rows_processed", "null_rate_max"], ["start_time", "measured_at", "recorded_at"], rest
    )) %}
{% endmacro %}


{# The values of some `metrics` on some `nodes`, or of all, between two instants. #}
{% macro _metric_history(sql, metrics, nodes, since, until) %}
    {% set rest %}
        from {{ tidegauge._stored(sql, "measurements") }} measurements
        where
            kind = 'metrics'
            {{ "and metric in (" ~ tidegauge._texts(metrics) ~ ")" if metrics }}
            {{ "and node_id in (" ~ tidegauge._texts(nodes) ~ ")" if nodes }}
            {{ "and measured_at >= " ~ tidegauge._timestamp(sql, since) if since is not none }}
            {{ "and measured_at <= " ~ tidegauge._timestamp(sql, until) if until is not none }}
    {% endset %}
    {% do return(tidegauge._fetch_stored(
        sql, ["tags", "node_id", "metric", "entity", "instance"], ["value"], ["measured_at", "recorded_at"], rest
    )) %}
{% endmacro %}


{# All that `check`, `notify`, `ack` and the report need of the store, with some `texts` of the manifest rendered. #}
{% macro _read_records(sql, given) %}
    {% do tidegauge._require_readable_store() %}
    {% set settings, rendered = tidegauge._settings(), {} %}
    {% for text in given.texts %} {% do rendered.update({text: tidegauge._rendered(text) | string}) %} {% endfor %}
    {% do return({
        "events": tidegauge._result_events(sql, settings.now - given.days * 86400),
        "notes": tidegauge._decisions_and_incident_notes(sql), "runs": tidegauge._newest_runs(sql, given.runs),
        "verdicts": tidegauge._read_verdicts(sql, given.verdicts).verdicts if given.verdicts else [],
        "rendered": rendered,
        "target": {
            "schema": tidegauge._target_schema(),
            "place": tidegauge._target_place(),
            "database": settings.database if settings.names_database else none,
            "reads_any_schema": settings.reads_any_schema, "is_recording": settings.recording, "now": settings.now,
            "is_backfill": settings.is_backfill, "zone": tidegauge._zone("tidegauge", "timezone", none),
            "remind_before": given.remind
                and tidegauge._before("UTC", settings.now, tidegauge._duration("tidegauge", "--remind", given.remind))
        }
    }) %}
{% endmacro %}


{# The newest `points` verdicts of each series, of some `tests` or all. Of a test it gives so many series that were
   `flagged`, the latest first, and so many `quiet` ones, the largest first. #}
{% macro _read_verdicts(sql, given) %}
    {% set view = tidegauge._survey().tables.get("verdicts") %}
    {% if not view %} {% do return({"verdicts": []}) %} {% endif %}
    {% set test = ["source_schema", "test_id"] %}
    {% set series, judged = tidegauge._window(test + ["series"]), tidegauge._epoch(sql, "judged_at") %}
    {% set query %}
        select
            test_id, history_key, node_id, source_schema, series, level, reason,
            {% for number in [
                tidegauge._epoch(sql, "bucket_start"), judged, "observed", "expected", "warn_low", "warn_high"
            ] %}
                cast({{ number }} as {{ sql.float }}) as number_{{ loop.index }}{{ "," if not loop.last }}
            {% endfor %}
        from (
            select *, dense_rank() over {{ tidegauge._window(test, "last_flagged desc, largest desc, series") }} as place
            from (
                select
                    *,
                    {{ tidegauge._position(test + ["series"], "bucket_start desc") }} as age,
                    max(case when level in ('warn', 'fail') or reason = 'snoozed' then {{ judged }} else 0 end)
                        over {{ series }} as last_flagged,
                    max(abs(coalesce(observed, 0))) over {{ series }} as largest
                from {{ view }} verdicts
                {{ "where test_id in (" ~ tidegauge._texts(given.tests) ~ ")" if given.tests }}
            ) measured
        ) ranked
        where age <= {{ given.points | int }}
            and place <= case when last_flagged > 0 then {{ given.flagged | int }} else {{ given.quiet | int }} end
    {% endset %}
    {% set rows = [] %}
    {% for row in tidegauge._fetch(query) %} {% do rows.append(row[:7] | list + tidegauge._floats(row[7:]) | list) %} {% endfor %}
    {% do return({"verdicts": rows}) %}
{% endmacro %}
