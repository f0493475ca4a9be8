{# What to read so as to judge the buckets `first` to `last`. The detector moves in
   steps: a bucket, or for hours a local day, since each hour is compared with the same
   hour of earlier days. #}
{% macro _volume_span(t, grid, first, last) %}
    {% set hourly = grid.name == "hour" %}
    {% set steps = tidegauge._grid(t, "day") if hourly else grid %}
    {% set look_back = {"hour": 56, "day": 91, "week": 52, "month": 36}[grid.name] %}
    {% set first_step, last_step = first, last %}
    {% if hourly %}
        {% set first_step = tidegauge._bucket_at(steps, tidegauge._bucket_begins(grid, first)) %}
        {% set last_step = tidegauge._bucket_at(steps, tidegauge._bucket_begins(grid, last)) %}
    {% endif %}
    {% set opens = tidegauge._bucket_begins(steps, first_step - look_back) %}
    {% do return(
        {
            "grid": grid,
            "steps": steps,
            "hourly": hourly,
            "look_back": look_back,
            "first": first,
            "last": last,
            "first_step": first_step,
            "last_step": last_step,
            "opens": opens,
            "oldest": tidegauge._bucket_at(grid, opens),
        }
    ) %}
{% endmacro %}


{# The step `buckets`: every finished bucket of each series, empty ones as 0, with its
   place in the calendar. The empty series is always there: it is the ungrouped table,
   and it stands in for a grouped one that has no rows. #}
{% macro _bucket_series(t, rule, column, span, until, excluded, holidays) %}
    {% set grid = span.grid %}
    {% set condition = tidegauge._time_between(t, column, span.opens, until) %}
    {% set eras = tidegauge._accepted_buckets(t, grid) %}
    {% set charted = t.groups and t.task and t.task.most_groups and tidegauge._charted_groups(t) %}
    {{ tidegauge._bucket_counts(t, grid, column, condition, rule.amount) }}
    {{ tidegauge._fitted_baselines(t) if rule.kind == "fitted" }}
    present as (
        select
            series,
            bucket,
            sum(amount) as amount,
            lead(bucket, 1, {{ span.last + 1 }}) over (
                partition by series order by bucket
            ) as next_bucket
        from
            (
                select series, bucket, amount
                from counts
                where
                    bucket
                    <= {{ span.last }} {{ "and " ~ tidegauge._few_enough_groups(t) if t.groups }}
                    {{ "and " ~ charted if charted }}
                union all
                select '', {{ span.oldest }}, 0
                {% if rule.kind == "fitted" %}
                    union all
                    select series, {{ span.oldest }}, 0
                    from baselines {{ "where " ~ charted if charted }}
                {% endif %}
            ) known
        group by series, bucket
    ),
    filled as (
        select
            series,
            bucket as counted,
            amount,
            {{ t.sql.series.format("bucket", "next_bucket - 1") }} as bucket
        from present
    ),
    timed as (
        select
            series,
            bucket,
            case when bucket = counted then amount else 0 end as observed,
            {{ tidegauge._begins_sql(t, grid, "bucket") }} as wall
        from filled
    ),
    buckets as (
        select
            *,
            {{ holidays.on }} as holiday,
            {{ holidays.beside }} as beside,
            {{ tidegauge._within("bucket", excluded) }} as excluded,
            0
            {% for bucket in eras %}
                + case when bucket >= {{ bucket }} then 1 else 0 end
            {% endfor %} as era
        from
            (
                select *, {{ tidegauge._day_sql("wall") if span.hourly else "bucket" }} as step
                from timed
            ) stepped
    ),
{% endmacro %}


{# The buckets at which an accepted level begins. Each starts a new `era`. #}
{% macro _accepted_buckets(t, grid) %}
    {% set buckets = [] %}
    {% for note in t.notes.accept if note.since is not none %}
        {% do buckets.append(tidegauge._bucket_at(grid, note.since)) %}
    {% endfor %}
    {% do return(buckets | unique | sort) %}
{% endmacro %}


{% macro _fitted_baselines(t) %}
    {% set stored = t.notes.get("baseline", {}).get("medians", {}) %}
    baselines as (
        {{
            tidegauge._literal_rows(
                [["series", t.sql.text], ["baseline", t.sql.float]], stored.items()
            )
        }}
    ),
{% endmacro %}
