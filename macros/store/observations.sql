{# tidegauge_observations holds a test's Observations, each as JSON in parts from 1, and in part 0 a summary of each
   run. Both belong to the target that ran the test. #}

{# A query for what a test must know of them, as notes. `wanted` has the `oldest` bucket, and the `times` to which the
   present run is compared, newest first. Between each two, only the first and the last of a bucket's observations are
   read, and of the runs: so a test reads no more for running more often. A backfill also asks for `later_runs`: it sees
   today's rows at an earlier clock, and must not leave that in their history. #}
{% macro _observations_sql(scope, wanted) %}
    {% set sql, keys = scope.sql, "source_schema, test_id, slot, case when part = 0 then -1 else bucket end" %}
    select
        'observation',
        cast(bucket as {{ sql.text }}) || '|' || cast(part as {{ sql.text }}) || '|' || invocation_id || '|'
            || source_schema,
        body
    from (
        select
            *,
            dense_rank() over (partition by {{ keys }} order by measured_at, recorded_at) as from_first,
            dense_rank() over (partition by {{ keys }} order by measured_at desc, recorded_at desc) as from_last
        from (
            select *, case {% for time in wanted.times %} when seen_at > {{ time | int }} then {{ loop.index }}
                {%- endfor %} else 0 end as slot
            from (
                select *, {{ tidegauge._epoch(sql, "measured_at") }} as seen_at
                from {{ tidegauge._stored(sql, "observations") }} observations
                where {{ scope.of_target }} and bucket >= {{ wanted.oldest }}
                    and measured_at <= {{ tidegauge._timestamp(sql, scope.now) }}
            ) own
        ) slotted
    ) ranked
    where from_last = 1 or from_first = 1 and slot > 0
    {% if tidegauge._settings().is_backfill %}
        union all
        select 'later_runs', '', cast(count(*) as {{ sql.text }})
        from {{ tidegauge._stored(sql, "observations") }} observations
        where {{ scope.of_target }} and bucket >= {{ wanted.oldest }} and part = 0
            and measured_at > {{ tidegauge._timestamp(sql, scope.now) }}
    {% endif %}
{% endmacro %}


{# Those notes as a test's past: its `runs`, and for each of its `buckets` the Observations, all oldest first.
   `previous` is the test's own last run, or else that of another of its key. It `is_foreign` if it is another target's,
   which under tidegauge_read_schema is the one of that name, or else the one that has run most. #}
{% macro _past(history) %}
    {% set targets, settings = {}, tidegauge._settings() %}
    {% for id, body in history.notes.observation %}
        {% set bucket, part, invocation, target = id.split("|", 3) %}
        {% set own = targets.setdefault(target, {"runs": [], "parts": {}}) %}
        {% if part == "0" %} {% do own["runs"].append(fromjson(body)) %}
        {% else %} {% do own["parts"].setdefault((bucket | int, invocation), {}).update({part | int: body}) %}
        {% endif %}
    {% endfor %}
    {% set ranked = [] %}
    {% for target, own in targets.items() if own.runs %}
        {% do ranked.append([
            0 if target.split(".")[-1] | lower == settings.read_schema | lower else 1, 0 - own.runs | length, target
        ]) %}
    {% endfor %}
    {% if not ranked %} {% do return(tidegauge._no_past()) %} {% endif %}

    {% set target, buckets, written = (ranked | sort)[0][2], {}, [] %}
    {% for key, parts in targets[target].parts.items() %}
        {# A write that was cut short lacks the last part, which ends in a line break. #}
        {% set text = parts[1] if parts | list == [1] else parts | dictsort | map("last") | join %}
        {% if text.endswith("\n") and parts | max == parts | length %}
            {% set made, observation = fromjson(text) %}
            {% do written.append((observation["at"], made, loop.index, key[0], observation)) %}
        {% endif %}
    {% endfor %}
    {% for row in written | sort(case_sensitive=true) %} {% do buckets.setdefault(row[3], []).append(row[4]) %}
    {% endfor %}
    {% set runs = targets[target].runs | sort(attribute="made") | sort(attribute="at") | list %}
    {% do return({
        "runs": runs, "buckets": buckets, "is_foreign": target != history.target,
        "previous": (runs | selectattr("test", "eq", history.test_id) | list or runs)[-1]
    }) %}
{% endmacro %}


{% macro _no_past() %}
    {% do return({"runs": [], "buckets": {}, "is_foreign": false, "previous": none}) %}
{% endmacro %}


{# What a test leaves for the hook to store: by bucket, each new `observation` and the `news` in it; and the summary of
   its `run`, if that says anything new. `expires` is when no test will read them any more. #}
{% macro _observed(observations, run, expires) %}
    {% do return({"observations": observations, "run": run, "expires": tidegauge._stamp(expires)}) %}
{% endmacro %}


{# The rows for what some tests have `observed`, each with the `columns` that say whose it is. Tests of one key may
   measure different series of a bucket, which then share its observation. Runs come last, so that none is on record
   without what it saw. #}
{% macro _observation_records(observed) %}
    {% set merged, rows, runs, made = {}, [], [], tidegauge._real_time() %}
    {% for columns, own in observed %}
        {% set common = dict(columns, expires_at=own.expires) %}
        {% for bucket, update in own.observations.items() %}
            {% set kept = merged.setdefault(
                columns.history_key ~ " " ~ bucket, [dict(common, bucket=bucket, test_id=""), update.observation]
            )[1] %}
            {% do kept.seen.update(update.news) %}
            {% do kept.changed.update(update.observation.changed) %}
            {% do kept.flagged.extend(update.observation.flagged | reject("in", kept.flagged) | list) %}
        {% endfor %}
        {% if own.run %}
            {% do runs.append(dict(common, bucket=own.run.finished, part=0, body=tojson(dict(own.run, made=made)))) %}
        {% endif %}
    {% endfor %}
    {# A part is short enough for Redshift, whatever its letters. #}
    {% for row, one in merged.values() %}
        {% set text = tojson([made, one]) ~ "\n" %}
        {% for start in range(0, text | length, 16000) %}
            {% do rows.append(dict(row, part=loop.index, body=text[start:start + 16000])) %}
        {% endfor %}
    {% endfor %}
    {% do return(rows + runs) %}
{% endmacro %}


{# A query for the real time at which a `table` model was last built in the past days, as a note. #}
{% macro _last_build_sql(scope, node_id) %}
    {% set sql = scope.sql %}
    select 'built', '', cast(cast(coalesce(max({{ tidegauge._epoch(sql, "recorded_at") }}), 0) * 1000 as bigint)
        as {{ sql.text }})
    from {{ tidegauge._stored(sql, "runs") }} runs
    where pipeline_name = {{ tidegauge._text(node_id) }} and {{ scope.here }} and status = 'success'
        and start_time > {{ tidegauge._timestamp(sql, tidegauge._real_time() // 1 - 8 * 86400) }}
{% endmacro %}
