{# The step `compared`: one row, with the run that is judged beside what came before it.
   That run is this invocation's if it `built` the model, else the newest recorded. #}
{% macro _run_history(t, rule, built) %}
    {% set sql = t.sql %}
    {% set acceptance = tidegauge._acceptance(t, "measured", "recorded") %}
    {% set weekday = tidegauge._modulo(
        tidegauge._day_sql(tidegauge._convert(t, "to_local", "measured")) ~ " + 3", 7
    ) %}
    measures as (
        {{
            tidegauge._latest_measures_sql(
                tidegauge._stored("run_measures", t.live), tidegauge._own_records(t)
            )
        }}
    ),
    recorded_runs as (
        select
            runs.run_id,
            row_number() over (order by runs.start_time desc, runs.run_id desc) as age,
            {{ sql.epoch.format("coalesce(measures.measured_at, runs.start_time)") }} as measured,
            {{ sql.epoch.format("runs.recorded_at") }} as recorded,
            runs.status,
            runs.duration_seconds,
            coalesce(runs.full_refresh, false) as full_refresh,
            cast(
                coalesce(measures.rows_processed, runs.rows_processed) as {{ sql.float }}
            ) as processed,
            coalesce(measures.rows_rejected, runs.rows_rejected) as rejected,
            coalesce(measures.null_rate_max, runs.null_rate_max) as null_rate,
            coalesce(measures.level, 'pass') as level
        from
            (
                select *
                from {{ tidegauge._stored("runs", t.live) }} runs
                where
                    status <> 'skipped'
                    and (
                        pipeline_name = {{ tidegauge._text(t.node_id) }}
                        and {{ tidegauge._same_schema(t) }}
                        {{ "or run_id in (select run_id from measures)" if rule.renamed }}
                    )
                order by start_time desc, run_id desc
                limit {{ rule.window + 1000 }}
            ) runs
        left join measures on measures.run_id = runs.run_id
    ),
    judged as (
        select *, {{ weekday }} as weekday
        from
            (
                {% if built %}
                    select
                        {{ tidegauge._text(invocation_id ~ ":" ~ t.node_id) }} as run_id,
                        'success' as status,
                        cast(null as {{ sql.float }}) as duration_seconds,
                        {{ tidegauge._is_full_refresh(graph.nodes[t.node_id].config) }}
                        as full_refresh,
                        cast({{ t.now }} as {{ sql.float }}) as measured
                {% else %}
                    select
                        run_id,
                        status,
                        duration_seconds,
                        coalesce(full_refresh, false) as full_refresh,
                        coalesce(measured, {{ t.now }}) as measured
                    from (select 1 as one) one
                    left join recorded_runs on age = 1
                {% endif %}
            ) run
    ),
    -- An accepted run is its own baseline when it is tested again.
    earlier as (
        select
            *,
            {{ weekday }} as weekday,
            case when {{ acceptance.accepted }} then 'pass' else level end as verdict
        from recorded_runs
        where
            status = 'success' and {{ acceptance.kept }}
            {% if not built %} and (age > 1 or {{ acceptance.accepted }}) {% endif %}
    ),
    sound as (select * from earlier where processed is not null and verdict in ('pass', 'warn')),
    previous as (select * from sound order by age limit 1),
    calm as (select * from sound where verdict = 'pass' order by age limit 1),
    {{ tidegauge._weekly_swing() }}
    {{ tidegauge._slow_bounds(rule) }}
    compared as {{ sql.once }} (
        select
            judged.run_id,
            judged.status,
            judged.duration_seconds,
            judged.full_refresh,
            {{ tidegauge._is_snoozed(t) }} as snoozed,
            measured.*,
            slow.*,
            swing.*,
            previous.processed as previous_rows,
            previous.null_rate as previous_null_rate,
            previous.rejected / nullif(previous.processed, 0) as previous_rejection_rate,
            (select count(*) from sound) as sound_runs,
            calm.processed as calm_rows
        from judged
        cross join measured
        cross join slow
        cross join swing
        left join previous on true
        left join calm on true
    ),
{% endmacro %}


{# The step `swing`: by how much, in logarithms, the row count went from the weekday of the
   `previous` run, and of the `calm` one, to this run's in the five weeks before. Runs that
   were flagged count, but only if the table has since come right. #}
{% macro _weekly_swing() %}
    weeks as (
        select
            {% for run in ["judged", "previous", "calm"] %}
                case
                    when
                        earlier.weekday = {{ run }}.weekday
                        and {{ run }}.measured - earlier.measured between 6 * 86400 and 36 * 86400
                    then ln(earlier.processed)
                end as {{ run }}_day{{ "," if not loop.last }}
            {% endfor %}
        from earlier
        cross join judged
        join previous on earlier.age >= previous.age
        left join calm on true
        where earlier.processed > 0
    ),
    swing as (
        select
            {% for run in ["previous", "calm"] %}
                {{ tidegauge._quantile("judged_day") }}
                - {{ tidegauge._quantile(run ~ "_day") }} as {{ run }}_swing,
                least(
                    count(judged_day), count({{ run }}_day)
                ) as {{ run }}_weeks{{ "," if not loop.last }}
            {% endfor %}
        from weeks
    ),
{% endmacro %}


{# The step `slow`: the durations at which a run warns and fails. A run is never slow by
   less than a second. Without a `warn` limit it must also be slow by a fifth (threefold
   before five runs), and in logarithms too, because durations have a long tail.
   tidegauge/slow.py applies the same rule where there is no warehouse. #}
{% macro _slow_bounds(rule) %}
    {% set limits = rule.limits.duration_z %}
    {% set at_z = "greatest(usual_seconds + {0} * deviation, usual_seconds + 1{1})" %}
    {% set floors = (
        ", usual_seconds * case when timed_runs < 5 then 3 else 1.2 end"
        ~ ", exp(log_mean + 2.7 * log_deviation)"
    ) %}
    {% set warn = at_z.format(limits.warn, "") if limits.warn else at_z.format(3, floors) %}
    durations as (
        select
            count(*) as timed_runs,
            avg(seconds) as usual_seconds,
            case when max(seconds) > min(seconds) then stddev_samp(seconds) else 0 end as deviation,
            avg(ln(seconds + 0.001)) as log_mean,
            stddev_samp(ln(seconds + 0.001)) as log_deviation
        from
            (
                select earlier.duration_seconds as seconds
                from earlier
                join judged on earlier.full_refresh = judged.full_refresh
                where earlier.duration_seconds >= 0
                order by age
                limit {{ rule.window }}
            ) timed
    ),
    slow as (
        select
            timed_runs,
            usual_seconds,
            deviation,
            case when timed_runs >= 3 then {{ warn }} end as warn_seconds,
            case
                when timed_runs >= 3 and {{ limits.fail is not none }}
                then {{ at_z.format(limits.fail or 0, "") }}
            end as fail_seconds
        from durations
    ),
{% endmacro %}
