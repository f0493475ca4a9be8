{# tidegauge_observations holds a test's Observations, each as JSON in parts from 1, and in part 0 a summary of each
   run. Both belong to the target that ran the test. #}

{# A query for what a test must know of them, as notes. `wanted` has the `oldest` bucket, and the `times` to which the
   present run is compared, newest first. Between each two, only the first and the last of a bucket's observations are
   read, and of the runs: so a test reads no more for running more often. A backfill also asks for `later_runs`: it sees
   today's rows at an earlier clock, and must not leave that in their history. #}
{% macro _observations_sql(scope, wanted) %}
    {% set dialect, keys = scope.dialect, "source_schema, test_id, slot, case when part = 0 then -1 else bucket end" %}
    select
        'observation',
        cast(bucket as {{ dialect.text }}) || '|' || cast(part as {{ dialect.text }}) || '|' || invocation_id || '|'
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
                select *, {{ tidegauge._epoch(dialect, "measured_at") }} as seen_at
                from {{ tidegauge._stored(dialect, "observations") }} observations
                where {{ scope.of_target }} and bucket >= {{ wanted.oldest }}
                    and measured_at <= {{ tidegauge._timestamp(dialect, scope.now) }}
            ) own
        ) slotted
    ) ranked
    where from_last = 1 or from_first = 1 and slot > 0
    {% if tidegauge._settings().is_backfill %}
        union all
        select 'later_runs', '', cast(count(*) as {{ dialect.text }})
        from {{ tidegauge._stored(dialect, "observations") }} observations
        where {{ scope.of_target }} and bucket >= {{ wanted.oldest }} and part = 0
            and measured_at > {{ tidegauge._timestamp(dialect, scope.now) }}
    {% endif %}
{% endmacro %}


{# Those notes as a test's past: its `runs`, and for each of its `buckets` the Observations, all oldest first.
   `previous` is the test's own last run, or else that of another of its key. It `is_foreign` if it is another target's,
   which under tidegauge_read_schema is the one of that name, or else the one that has run most. #}
{% macro _past(history) %}
    {% set runs, texts, parts, ranked = {}, [], {}, [] %}
    {% for id, body in history.notes.observation %}
        {% set bucket, part, invocation, target = id.split("|", 3) %}
        {% if part == "0" %} {% do runs.setdefault(target, []).append(body) %}
        {% elif part == "1" and body[-1] == "\n" %} {% do texts.append((target, bucket, body)) %}
        {% else %} {% do parts.setdefault((target, bucket, invocation), {}).update({part | int: body}) %}
        {% endif %}
    {% endfor %}
    {% if not runs %} {% do return(tidegauge._no_past()) %} {% endif %}
    {# A write that was cut short lacks the last part, which ends in a line break. #}
    {% for key, own in parts.items() if own | max == own | length and own[own | max].endswith("\n") %}
        {% do texts.append((key[0], key[1], own | dictsort | map("last") | join)) %}
    {% endfor %}
    {% for target, own in runs.items() %}
        {% set is_named = target.split(".")[-1] | lower == tidegauge._settings().read_schema | lower %}
        {% do ranked.append([0 if is_named else 1, 0 - own | length, target]) %}
    {% endfor %}

    {% set target, buckets, written = (ranked | sort)[0][2], {}, [] %}
    {% set texts = texts | selectattr("0", "eq", target) | list %}
    {% for text, stored in zip(texts, fromjson("[" ~ texts | map("last") | join(",") ~ "]")) %}
        {% do written.append((stored[1]["at"], stored[0], loop.index, text[1] | int, stored[1])) %}
    {% endfor %}
    {% for row in written | sort(case_sensitive=true) %} {% do buckets.setdefault(row[3], []).append(row[4]) %}
    {% endfor %}
    {% set runs = fromjson("[" ~ runs[target] | join(",") ~ "]") | sort(attribute="made") | sort(attribute="at")
        | list %}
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
    {% set dialect = scope.dialect %}
    select 'built', '', cast(cast(coalesce(max({{ tidegauge._epoch(dialect, "recorded_at") }}), 0) * 1000 as bigint)
        as {{ dialect.text }})
    from {{ tidegauge._stored(dialect, "runs") }} runs
    where pipeline_name = {{ tidegauge._text(node_id) }} and {{ scope.here }} and status = 'success'
        and start_time > {{ tidegauge._timestamp(dialect, tidegauge._real_time() // 1 - 8 * 86400) }}
{% endmacro %}
