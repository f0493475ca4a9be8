{% macro _run_limits(t, limits) %}
    {% set features = [
        "duration_seconds",
        "duration_z",
        "row_count_delta_pct",
        "null_rate_max",
        "null_rate_delta",
        "rejection_rate",
    ] %}
    {% set limits = {} if limits is none else limits %}
    {% do tidegauge._only_keys(t, "limits", limits, features) %}
    {% set clean = {} %}
    {% for feature in features %}
        {% set given = limits.get(feature, {}) %}
        {% do tidegauge._only_keys(t, "limits." ~ feature, given, ["warn", "fail"]) %}
        {% do clean.update(
            {
                feature: tidegauge._limits(
                    t, given.get("warn"), given.get("fail"), "limits." ~ feature ~ "."
                )
            }
        ) %}
    {% endfor %}
    {% do return(clean) %}
{% endmacro %}


{% macro _run_anomaly(t, rule, columns, rejected) %}
    {% if t.task %} {% do return(tidegauge._answer(t, {"rule": rule})) %} {% endif %}
    {% set built = t.live and tidegauge._built_now(t.node_id) %}
    {% set steps = (
        tidegauge._measure_run(t, columns, rejected)
        ~ tidegauge._run_history(t, rule, built)
        ~ tidegauge._run_findings(t, rule.limits)
    ) %}
    {% set stored = ["run_id", "rows_processed", "rows_rejected", "null_rate_max"] %}
    {% set timing = ["usual_seconds", "deviation", "warn_seconds", "fail_seconds"] %}
    {% set scan = tidegauge._scan(
        t,
        steps,
        [["run_id", t.sql.text], ["feature", t.sql.text], ["value", t.sql.float]],
        {
            "run": [
                stored + timing + ["timed_runs", "full_refresh", "snoozed"],
                "from compared",
            ]
        },
    ) %}
    {% for row in scan.facts.run %}
        {% set measures = dict(zip(stored, row)) %}
        {% set timed_runs, full_refresh, snoozed = (
            row[-3] | int,
            row[-2] == "true",
            row[-1] == "true",
        ) %}
        {% set worst = (
            scan.findings[0][0] if scan.findings else "excluded" if snoozed else "pass"
        ) %}
        {% do t.records.update(run_measures={"run": dict(measures, level=worst)}) %}
        {% if snoozed %} {% do tidegauge._notice(t, "snoozed, so its run was not judged.") %}
        {% elif measures.run_id is none %}
            {% do tidegauge._notice(
                t,
                "still learning: no run of it has been recorded yet. `dbt run` records one.",
            ) %}
        {% elif full_refresh %}
            {% do tidegauge._notice(
                t, "a full refresh, so not judged against its ordinary runs."
            ) %}
        {% elif timed_runs < 3 %}
            {% do tidegauge._notice(
                t, "still learning: it needs 3 earlier runs, and has " ~ timed_runs ~ "."
            ) %}
        {% endif %}
        {% if built and not snoozed %}
            {% do t.update(slow=dict(zip(timing, row[4:]), limits=rule.limits.duration_seconds)) %}
        {% endif %}
    {% endfor %}
    {% do return(tidegauge._conclude(t, scan)) %}
{% endmacro %}


{# The step `measured`: the one scan. #}
{% macro _measure_run(t, columns, rejected) %}
    {% set counts = [] %}
    {% for column in columns %} {% do counts.append("filled_" ~ loop.index) %} {% endfor %}
    {% set fewest = "least(" ~ (counts + ["rows_processed"] * 2) | join(", ") ~ ")" %}
    scanned as (
        select
            {% for column in columns %}
                count({{ column.sql }}) as filled_{{ loop.index }},
            {% endfor %}
            {{
                (
                    "count(case when " ~ rejected ~ " then 1 end)"
                    if rejected
                    else "cast(null as bigint)"
                )
            }} as rows_rejected,
            count(*) as rows_processed
        from {{ t.source }}
    ),
    measured as (
        select
            rows_processed,
            rows_rejected,
            cast(rows_processed - fewest as {{ t.sql.float }})
            / nullif(rows_processed, 0) as null_rate_max,
            case
                {% for column in columns %}
                    when fewest = filled_{{ loop.index }} then {{ tidegauge._text(column.name) }}
                {% endfor %}
                when true
                then ''
            end as emptiest
        from (select *, {{ fewest }} as fewest from scanned) counted
    ),
{% endmacro %}


{# The hook's lines on a build that took `seconds`, which only it can know. #}
{% macro _slow_build(t, seconds) %}
    {% set slow = t.slow %}
    {% for level in ["fail", "warn"] %}
        {% set limit, bound = slow.limits[level], slow[level ~ "_seconds"] %}
        {% if bound and seconds >= bound | float %}
            {% set usual, deviation = slow.usual_seconds | float, slow.deviation | float %}
            {% set z = (
                " (duration_z {0:.1f})".format((seconds - usual) / deviation)
                if deviation
                else ""
            ) %}
            {% set reason = "against a usual {0:.1f} s{1}".format(usual, z) %}
        {% elif limit and seconds >= limit %} {% set reason = "and the limit is " ~ limit ~ " s" %}
        {% endif %}
        {% if reason is defined %}
            {% do return(
                [
                    "{0} {1}: the run took {2:.1f} s, {3}. `tidegauge check` gives this an exit code.".format(
                        level | upper, t.name, seconds, reason
                    )
                ]
            ) %}
        {% endif %}
    {% endfor %}
    {% do return([]) %}
{% endmacro %}
