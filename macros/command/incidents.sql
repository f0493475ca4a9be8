{# All that `check`, `notify`, `ack` and the report need of the store, with some `texts` of the manifest rendered. #}
{% macro _read_records(dialect, given) %}
    {% do tidegauge._require_readable_store() %}
    {% set settings, rendered = tidegauge._settings(), {} %}
    {% for text in given.texts %} {% do rendered.update({text: tidegauge._rendered(text) | string}) %} {% endfor %}
    {% do return({
        "events": tidegauge._result_events(dialect, settings.now - given.days * 86400),
        "notes": tidegauge._decisions_and_incident_notes(dialect), "runs": tidegauge._newest_runs(dialect, given.runs),
        "verdicts": tidegauge._read_verdicts(dialect, given.verdicts).verdicts if given.verdicts else [],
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


{# What became of every result, whichever table recorded it: its latest run, and the runs on both sides of each change
   of its level, `since` an instant and a few before. Skips are ranked apart, since they change nothing. So is a pass
   that is `unjudged`: it could not judge, or is a backfill of a time before what was flagged. #}
{% macro _result_events(dialect, since) %}
    {% set keys = ["result_id", "place", "aside"] %}
    {% set order, nothing = "happened_at, severity", "cast(null as " ~ dialect.text ~ ")" %}
    {% set own = tidegauge._window(keys, order) %}
    {% set recent = tidegauge._window(keys, order, ["5 preceding", "current row"]) %}
    {% set so_far = tidegauge._window(
        ["test_id", "source_schema"], "recorded_at", ["unbounded preceding", "current row"]
    ) %}
    {% set rest %}
        from (
            select *, {{ tidegauge._position(keys, "happened_at desc") }} as age
            from (
                select
                    *,
                    lag(severity) over {{ own }} as previous_severity,
                    lead(severity) over {{ own }} as next_severity,
                    min(measured_at) over {{ recent }} as earlier_at,
                    count(*) over {{ recent }} as recent_runs
                from (
                    select
                        *,
                        case status when 'skipped' then 1 when 'unjudged' then 2 else 0 end as aside,
                        case
                            when status in ('pass', 'success', 'skipped', 'unjudged') then 0
                            when status = 'warn' then 1
                            else 2
                        end as severity
                    from (
                        select
                            result_id, node_id, source_schema as place, invocation_id, recorded_at as happened_at,
                            measured_at, status, message, {{ nothing }} as history_key, {{ nothing }} as failures,
                            {{ nothing }} as findings, {{ nothing }} as notices, {{ nothing }} as memo
                        from {{ tidegauge._stored(dialect, "results") }} results
                        union all
                        select
                            test_id, node_id, source_schema, invocation_id, recorded_at, measured_at,
                            case
                                when status <> 'pass' then status
                                when memo like '%"is_unjudged"%' then 'unjudged'
                                when measured_at < max(case when status <> 'pass' then measured_at end) over {{ so_far }}
                                    then 'unjudged'
                                else status
                            end,
                            {{ nothing }}, history_key, cast(failures as {{ dialect.text }}), findings, notices,
                            case when status <> 'pass' then memo end
                        from {{ tidegauge._stored(dialect, "outcomes") }} outcomes
                        union all
                        select
                            pipeline_name, pipeline_name, source_schema, runs.invocation_id, start_time,
                            coalesce(clocks.measured_at, start_time), status, message, {{ ([nothing] * 5) | join(", ") }}
                        from {{ tidegauge._stored(dialect, "runs") }} runs
                        left join {{ tidegauge._stored(dialect, "clocks") }} clocks
                            on clocks.invocation_id = runs.invocation_id
                        where runs.invocation_id is not null
                    ) recorded
                ) marked
            ) neighbours
            where severity <> coalesce(next_severity, -1) or severity <> coalesce(previous_severity, 0)
        ) changes
        where age <= 10 or measured_at >= {{ tidegauge._timestamp(dialect, since) }}
    {% endset %}
    {% set plain = "result_id node_id place invocation_id status message history_key failures findings notices memo" %}
    {% do return(tidegauge._fetch_stored(
        dialect, plain.split(), ["recent_runs"], ["happened_at", "measured_at", "earlier_at"], rest
    )) %}
{% endmacro %}


{# Every snooze, acceptance and undoing, and of the notes on incidents the newest of each kind and id. #}
{% macro _decisions_and_incident_notes(dialect) %}
    {% set keys = ["source_schema", "history_key", "kind", "note_id"] %}
    {% set rest %}
        from (
            select *, {{ tidegauge._position(keys, "recorded_at desc") }} as age
            from {{ tidegauge._stored(dialect, "notes") }} notes
            where kind not in ('baseline', 'calibration', 'calendar', 'claim')
        ) ranked
        where age = 1 or history_key <> 'incidents'
    {% endset %}
    {% do return(tidegauge._fetch_stored(dialect, keys + ["node_id", "body"], [], ["recorded_at"], rest)) %}
{% endmacro %}


{# Each model's `newest` runs. #}
{% macro _newest_runs(dialect, newest) %}
    {% set measured = tidegauge._measured_runs_sql(
        tidegauge._stored(dialect, "runs"), tidegauge._stored(dialect, "run_measures"),
        tidegauge._store_contents().tables.get("clocks")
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
        dialect, ["pipeline_name", "place", "invocation_id", "status", "is_full_refresh", "tags"],
        ["duration_seconds", "rows_processed", "null_rate_max"], ["start_time", "measured_at", "recorded_at"], rest
    )) %}
{% endmacro %}


{# The newest `points` verdicts of each series, of some `tests` or all. Of a test it gives so many series that were
   `flagged`, the latest first, and so many `quiet` ones, the largest first. #}
{% macro _read_verdicts(dialect, given) %}
    {% set view = tidegauge._store_contents().tables.get("verdicts") %}
    {% if not view %} {% do return({"verdicts": []}) %} {% endif %}
    {% set test = ["source_schema", "test_id"] %}
    {% set series, judged = tidegauge._window(test + ["series"]), tidegauge._epoch(dialect, "judged_at") %}
    {% set query %}
        select
            test_id, history_key, node_id, source_schema, series, level, reason,
            {% for number in [
                tidegauge._epoch(dialect, "bucket_start"), judged, "observed", "expected", "warn_low", "warn_high"
            ] %}
                cast({{ number }} as {{ dialect.float }}) as number_{{ loop.index }}{{ "," if not loop.last }}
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
    {% for row in tidegauge._fetch(query) %}
        {% do rows.append(row[:7] | list + tidegauge._floats(row[7:]) | list) %}
    {% endfor %}
    {% do return({"verdicts": rows}) %}
{% endmacro %}


{% macro _store_incidents(dialect, given) %}
    {% do tidegauge._write_or_stop({"results": given.results, "notes": given.notes}) %}
    {% do return({}) %}
{% endmacro %}


{# For `tidegauge notify`: take those of the `notes` that no other run has taken, or has sent since this one read the
   store. Where the store has a lock, it is held from the reading to the writing. A claim lapses after ten minutes. #}
{% macro _claim_news(dialect, given) %}
    {% set opened = tidegauge._open_store(dialect, tidegauge._settings().schema, ["notes"]) %}
    {% set latest, free = {}, [] %}
    {% for row in tidegauge._latest_news(dialect) %} {% do latest.update({row.note_id: row}) %} {% endfor %}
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


{# The newest claim or message of each `note_id`. #}
{% macro _latest_news(dialect) %}
    {% set rest %}
        from (
            select *, {{ tidegauge._position(["note_id"], "recorded_at desc") }} as age
            from {{ tidegauge._stored(dialect, "notes") }} notes
            where history_key = 'incidents' and kind in ('claim', 'told')
                and source_schema = {{ tidegauge._text(tidegauge._target_schema()) }}
        ) ranked
        where age = 1
    {% endset %}
    {% do return(tidegauge._fetch_stored(dialect, ["note_id", "kind", "body"], [], ["recorded_at"], rest)) %}
{% endmacro %}
