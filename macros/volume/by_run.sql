{# `volume` without a timestamp column: the whole table, against its earlier runs. #}
{% macro _volume_by_run(t, rule, excluded) %}
    {% set grouping = tidegauge._grouping(t) %}
    {% set days = tidegauge._within("floor(measured)", excluded) %}
    {% set today = tidegauge._within(t.now // 1, excluded + tidegauge._snoozed(t)) %}
    {% set steps %}
        scanned as (
            select {{ (grouping.select + [rule.amount]) | join(", ") }} as amount
            from {{ t.source }}
            {{ "group by " ~ grouping.by | join(", ") if t.groups }}
        ),
        counts as {{ t.sql.once }} (
            select
                {{ tidegauge._series_sql(t, grouping.names) }} as series,
                cast(coalesce(amount, 0) as {{ t.sql.float }}) as amount
            from scanned
        ),
        records as (select * from ({{ tidegauge._measurements_sql(t) }}) stored where not {{ days }}),
        {{ tidegauge._fitted_baselines(t) if rule.kind == "fitted" }}
        -- A group that had rows, and has none now, counts 0.
        totals as (
            select series, sum(amount) as observed
            from
                (
                    select series, amount
                    from counts {{ "where " ~ tidegauge._few_enough_groups(t) if t.groups }}
                    union all
                    select series, 0
                    from {{ "baselines" if rule.kind == "fitted" else "records where value > 0" }}
                    union all
                    select '', 0
                ) known
            group by series
        ),
        {% if rule.kind == "auto" %} {{ tidegauge._growth_forecast(t, rule) }}
        {% else %} {{ tidegauge._fixed_by_run(t, rule) }}
        {% endif %}
        forecast as (
            select
                *,
                cast({{ t.now // 1 }} as bigint) as bucket,
                cast({{ tidegauge._wall(t.zone, t.now // 1) }} as bigint) as wall,
                {{ today }} as excluded,
                false as holiday,
                true as has_rows,
                series = '' and observed = 0 as no_rows
            from estimates
            {% if t.groups %}
                where series <> '' or (select count(*) from totals) = 1
            {% endif %}
        ),
        {{ tidegauge._volume_verdicts(t, rule) }}
        {{ tidegauge._volume_findings(t, rule) }}
    {% endset %}
    {% if t.task %} {% do return(tidegauge._recorded_runs(t, rule, steps, days)) %} {% endif %}

    {% set names = ["series", "level", "value"] + tidegauge._bound_names() %}
    {% set scan = tidegauge._scan(
        t,
        steps,
        tidegauge._volume_columns(t, rule),
        {
            "judged": [
                ["series", "level", "observed"] + tidegauge._bound_names(),
                "from verdicts",
            ]
        },
    ) %}
    {% set measurements, levels = {}, {} %}
    {% for row in scan.facts.judged %}
        {% do levels.update({row[1]: levels.get(row[1], 0) + 1}) %}
        {% do measurements.update(
            {
                row[0]: dict(
                    zip(names, row),
                    kind="volume",
                    metric="volume",
                    entity="dataset",
                    instance="*",
                )
            }
        ) %}
    {% endfor %}
    {% do t.records.update(measurements=measurements) %}
    {% do tidegauge._say_what_was_not_judged(t, levels, "one run") %}
    {% do return(tidegauge._conclude(t, scan)) %}
{% endmacro %}


{# Answer the command's task: what each recorded run said, and the verdict right now. #}
{% macro _recorded_runs(t, rule, steps, excluded_days) %}
    {% set about = {"rule": rule, "grid": none, "rows": [], "current": [], "accepted": []} %}
    {% for note in t.notes.accept %}
        {% do about.accepted.append([note.since, note.clock] | min) %}
    {% endfor %}
    {% if t.task.buckets.get(rule.kind) %}
        {% set skipped = (
            excluded_days
            ~ " or "
            ~ tidegauge._within("floor(measured)", tidegauge._snoozed(t))
        ) %}
        {% set recorded %}
            select {{ tidegauge._verdict_line(t, ["measured", tidegauge._convert(t, "to_local", "measured"), "false", "true"]) }}
            from
                (
                    select
                        series,
                        measured,
                        recorded_at,
                        value as observed,
                        {{ tidegauge._bound_names() | join(", ") }},
                        case when {{ skipped }} then 'excluded' else level end as level
                    from
                        (
                            select *, {{ t.sql.epoch.format("measured_at") }} as measured
                            from {{ tidegauge._stored("measurements") }} measurements
                            where {{ tidegauge._own_records(t) }} and kind = 'volume'
                        ) own
                    where measured <= {{ t.now + 0.001 }}
                ) runs
            order by measured, recorded_at
        {% endset %}
        {% set line = tidegauge._verdict_line(t, ["bucket", "wall", "holiday", "has_rows"]) %}
        {% set current = "with " ~ steps ~ " select " ~ line ~ " from verdicts" %}
        {% do about.update(
            rows=tidegauge._fetch(recorded) | map("first") | list,
            current=tidegauge._fetch(current) | map("first") | list,
        ) %}
    {% endif %}
    {% do return(tidegauge._answer(t, about)) %}
{% endmacro %}
