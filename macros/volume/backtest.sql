{# Answer the command's task with the verdict on each bucket it asks for. #}
{% macro _backtest(t, rule, column, timing, excluded) %}
    {% set task, grid = t.task, timing.grid %}
    {% set about = {
        "rule": rule,
        "grid": grid,
        "judged": timing.judged,
        "last": timing.last,
        "country": t.get("country"),
        "accepted": tidegauge._accepted_buckets(t, grid),
    } %}
    {% set wanted = task.buckets.get(rule.kind) %}
    {% if wanted and t.get("country") and not tidegauge._supplied_calendar(t) %}
        {% do return(tidegauge._answer(t, dict(about, needs_calendar=true))) %}
    {% endif %}
    {% set first, last = (
        tidegauge._backtest_range(t, column, timing, [wanted, timing.judged] | max)
        if wanted
        else [1, 0]
    ) %}
    {# `refit` compares a baseline with the newest buckets, wherever its window lies. #}
    {% set last = timing.last if wanted and task.refit and rule.kind == "fitted" else last %}
    {% if first > last %} {% do return(tidegauge._answer(t, dict(about, rows=[]))) %} {% endif %}

    {% if task.refit %} {% do t.notes.pop("calibration", none) %} {% endif %}
    {% set span = tidegauge._volume_span(t, grid, first, last) %}
    {% set query %}
        with {{ tidegauge._bucket_verdicts(t, rule, column, span, excluded + tidegauge._snoozed(t), timing.holidays) }}
        lines as (
            select {{ tidegauge._verdict_line(t, ["bucket", "wall", "holiday", "has_rows"]) }}
            from verdicts
        )
        select *
        from lines
    {% endset %}
    {% do return(
        tidegauge._answer(
            t, dict(about, rows=tidegauge._fetch(query) | map("first") | list)
        )
    ) %}
{% endmacro %}


{# The first and last bucket that the task's `first`, `last` and `all` ask for; otherwise
   the newest `wanted`. #}
{% macro _backtest_range(t, column, timing, wanted) %}
    {% set task, grid = t.task, timing.grid %}
    {% set ends = {"last": timing.last} %}
    {% if task.all %}
        {% set query %}
            with {{ tidegauge._bucket_counts(dict(t, groups=[]), grid, column, column.sql ~ " is not null") }}
            ends as (select min(bucket), max(bucket) from counts where bucket <= {{ timing.last }})
            select *
            from ends
        {% endset %}
        {% set first, last = tidegauge._fetch(query)[0] %}
        {% if first is none %} {% do return([1, 0]) %} {% endif %}
        {% do ends.update(first=first | int, last=last | int) %}
    {% endif %}
    {% for end, side in [["first", 0], ["last", 1]] if task[end] %}
        {% set bucket = tidegauge._bucket_at(
            grid, tidegauge._periods(t, end, task[end])[0][side]
        ) %}
        {% do ends.update({end: [bucket, timing.last] | min if side else bucket}) %}
    {% endfor %}
    {% set first = ends.get("first", ends.last - wanted + 1) %}
    {% if ends.last - first >= 100000 %}
        {% do tidegauge._stop(
            t,
            "a backtest covers at most 100,000 buckets, and this one would begin on "
            ~ tidegauge._bucket_name(grid, first)
            ~ "; give a later --from",
        ) %}
    {% endif %}
    {% do return([first, ends.last]) %}
{% endmacro %}


{# SQL for a verdict as tidegauge/series.py reads it. One text a row is much the
   quickest for dbt to fetch. #}
{% macro _verdict_line(t, place) %}
    {% for value in place + ["level", "observed"] + tidegauge._bound_names() %}
        coalesce(cast({{ value }} as {{ t.sql.text }}), '') || '|' ||
    {% endfor %}
    series
{% endmacro %}


{# SQL that keeps the few groups that the report charts: those last flagged, and the largest. #}
{% macro _charted_groups(t) %}
    {% set flagged = [""] %}
    {% for finding in (t.outcome.findings if t.outcome else [])[: t.task.most_groups] %}
        {% set parts = [] %}
        {% for value in (finding.values() | list)[-(t.groups | length) :] %}
            {% do parts.append("\x1f" ~ ("" if value is none else "=" ~ value)) %}
        {% endfor %}
        {% do flagged.append(parts | join) %}
    {% endfor %}
    (
        series in ({{ tidegauge._texts(flagged) }})
        or series in (
            select series
            from
                (
                    select series
                    from counts
                    group by series
                    order by sum(amount) desc, series
                    limit {{ t.task.most_groups }}
                ) largest
        )
    )
{% endmacro %}
