{# `tidegauge_results` holds what neither the runs nor the outcomes do: a row whenever any other result
   is flagged, whenever anything is skipped, and when such a result next passes. #}
{% macro _result_records(others, shared) %}
    {% set rows = [] %}
    {% for other in others %}
        {% do rows.append(dict(
            shared, source_schema=tidegauge._target_schema(), result_id=other.id, node_id=other.get("node_id"),
            status=other.status, message=other.message if other.status != "pass" else none
        )) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# Those of the `passes`, which are such rows, whose result did not pass when it was last recorded. #}
{% macro _recoveries(schema, passes) %}
    {% set query %}
        select result_id
        from {{ tidegauge._store_relation(schema, "results") }}
        where source_schema = {{ tidegauge._text(passes[0].source_schema) }}
        group by result_id
        having max(recorded_at) = max(case when status <> 'pass' then recorded_at end)
    {% endset %}
    {% set open = dict.fromkeys(tidegauge._fetch(query) | map("first") | list) %}
    {% do return(passes | selectattr("result_id", "in", open) | list) %}
{% endmacro %}


{# Whether the store that is written has that table yet. #}
{% macro _has_results() %}
    {% set settings = tidegauge._settings() %}
    {% do return(tidegauge._existing(settings.database, settings.schema, ["tidegauge_results"])) %}
{% endmacro %}


{# What became of every result, whichever table recorded it: its latest run, and the runs on both sides of each change
   of its level, `since` an instant and a few before. Skips are ranked apart, since they change nothing. So is a pass
   that is `unjudged`: it could not judge, or is a backfill of a time before what was flagged. #}
{% macro _result_events(sql, since) %}
    {% set keys = ["result_id", "place", "aside"] %}
    {% set order, nothing = "happened_at, severity", "cast(null as " ~ sql.text ~ ")" %}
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
                        from {{ tidegauge._stored(sql, "results") }} results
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
                            {{ nothing }}, history_key, cast(failures as {{ sql.text }}), findings, notices,
                            case when status <> 'pass' then memo end
                        from {{ tidegauge._stored(sql, "outcomes") }} outcomes
                        union all
                        select
                            pipeline_name, pipeline_name, source_schema, runs.invocation_id, start_time,
                            coalesce(clocks.measured_at, start_time), status, message, {{ ([nothing] * 5) | join(", ") }}
                        from {{ tidegauge._stored(sql, "runs") }} runs
                        left join {{ tidegauge._stored(sql, "clocks") }} clocks
                            on clocks.invocation_id = runs.invocation_id
                        where runs.invocation_id is not null
                    ) recorded
                ) marked
            ) neighbours
            where severity <> coalesce(next_severity, -1) or severity <> coalesce(previous_severity, 0)
        ) changes
        where age <= 10 or measured_at >= {{ tidegauge._timestamp(sql, since) }}
    {% endset %}
    {% set plain = "result_id node_id place invocation_id status message history_key failures findings notices memo" %}
    {% do return(tidegauge._fetch_stored(
        sql, plain.split(), ["recent_runs"], ["happened_at", "measured_at", "earlier_at"], rest
    )) %}
{% endmacro %}


{# Every snooze, acceptance and undoing, and of the notes on incidents the newest of each kind and id. #}
{% macro _decisions_and_incident_notes(sql) %}
    {% set keys = ["source_schema", "history_key", "kind", "note_id"] %}
    {% set rest %}
        from (
            select *, {{ tidegauge._position(keys, "recorded_at desc") }} as age
            from {{ tidegauge._stored(sql, "notes") }} notes
            where kind not in ('baseline', 'calibration', 'calendar', 'claim')
        ) ranked
        where age = 1 or history_key <> 'incidents'
    {% endset %}
    {% do return(tidegauge._fetch_stored(sql, keys + ["node_id", "body"], [], ["recorded_at"], rest)) %}
{% endmacro %}


{# The newest claim or message of each `note_id`. #}
{% macro _latest_news(sql) %}
    {% set rest %}
        from (
            select *, {{ tidegauge._position(["note_id"], "recorded_at desc") }} as age
            from {{ tidegauge._stored(sql, "notes") }} notes
            where history_key = 'incidents' and kind in ('claim', 'told')
                and source_schema = {{ tidegauge._text(tidegauge._target_schema()) }}
        ) ranked
        where age = 1
    {% endset %}
    {% do return(tidegauge._fetch_stored(sql, ["note_id", "kind", "body"], [], ["recorded_at"], rest)) %}
{% endmacro %}
