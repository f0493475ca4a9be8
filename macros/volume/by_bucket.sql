{# `volume` with a timestamp column. #}
{% macro _volume_by_bucket(t, rule, column, timing, excluded) %}
    {% if t.task %}
        {% do return(tidegauge._backtest(t, rule, column, timing, excluded)) %}
    {% endif %}
    {% set grid = timing.grid %}
    {% set span = tidegauge._volume_span(t, grid, timing.last - timing.judged + 1, timing.last) %}
    {% set excluded = excluded + tidegauge._snoozed(t) %}
    {% set step = (
        tidegauge._day_sql(tidegauge._begins_sql(t, grid, "bucket"))
        if span.hourly
        else "bucket"
    ) %}
    {% set scan = tidegauge._scan(
        t,
        tidegauge._bucket_verdicts(t, rule, column, span, excluded, timing.holidays)
        ~ tidegauge._volume_findings(t, rule, grid, column, span.look_back),
        tidegauge._volume_columns(t, rule, grid),
        {
            "busy": [
                [step],
                "from counts where amount > 0 and bucket <= " ~ span.last ~ " group by 3",
            ],
            "levels": [
                ["level", "count(distinct series)" if t.groups else "1"],
                "from verdicts group by level",
            ],
        },
    ) %}
    {% if scan.ran %}
        {% set levels = dict(scan.facts.levels) %}
        {% do tidegauge._say_what_was_not_judged(t, levels, "14 " ~ span.steps.name ~ "s") %}
        {% set busy = scan.facts.busy | map("first") | map("int") | list %}
        {% set watch = rule.direction != "spike" and levels | list != ["excluded"] %}
        {% do tidegauge._compare_with_last_run(t, scan, span, busy, excluded, watch) %}
    {% endif %}
    {% do return(tidegauge._conclude(t, scan)) %}
{% endmacro %}


{# The steps from the table to `verdicts`. A live test and a backtest differ only in span. #}
{% macro _bucket_verdicts(t, rule, column, span, excluded, listed_holidays) %}
    {% set grid = span.grid %}
    {% set until = tidegauge._bucket_begins(
        grid, (span.last if t.task else tidegauge._bucket_at(grid, t.now)) + 1
    ) %}
    {% set holidays = tidegauge._holiday_steps(
        t, grid, listed_holidays, span.first_step - span.look_back, span.last_step
    ) %}
    {% set skipped = tidegauge._bucket_ranges(grid, excluded) %}
    {{ tidegauge._bucket_series(t, rule, column, span, until, skipped, holidays) }}
    {% if rule.kind == "auto" %} {{ tidegauge._learnt_forecast(t, span) }}
    {% else %} {{ tidegauge._fixed_by_bucket(t, rule, span) }}
    {% endif %}
    -- A table with no rows in the whole look-back is judged as a whole. One whose first
    -- rows came later is only new.
    forecast as (
        select
            *,
            series = '' and not has_rows
            {{ "" if t.task else "and (select count(*) from counts where amount > 0) = 0" }}
            as no_rows,
            cast(null as {{ t.sql.text }}) as remark
        from
        {% if t.groups %}
                (
                    select *, count(*) over (partition by bucket) as judged_series
                    from estimates
                    where is_known or series = ''
                ) kept
            where series <> '' or judged_series = 1
            {% else %} estimates
            {% endif %}
    ),
    {{ tidegauge._volume_verdicts(t, rule) }}
{% endmacro %}


{# Never a silent pass: `levels` maps each level given to how many series got it. #}
{% macro _say_what_was_not_judged(t, levels, needed) %}
    {% for level, reason in [
        ["learning", "still learning, so only hard bounds and emptiness were judged; it needs " ~ needed ~ " of history"],
        ["excluded", "excluded or snoozed, so not judged"],
    ] if level in levels %}
        {% set count = levels[level] | int %}
        {% set who = (
            "{0:,} group{1} ".format(count, " is" if count == 1 else "s are")
            if t.groups
            else ""
        ) %}
        {% do tidegauge._notice(t, who ~ reason ~ ".") %}
    {% endfor %}
{% endmacro %}
