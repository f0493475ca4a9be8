{# The step `forecast`: each check of `valued` with the value `expected` of it and the
   difference `allowed`, which is NULL while it is learning. History is the last 100
   values that no check flagged. `rules` are the history rules in use. #}
{% macro _metric_forecast(t, rules) %}
    {% if not rules %}
        forecast as (
            select
                *,
                cast(null as {{ t.sql.float }}) as expected,
                cast(null as {{ t.sql.float }}) as allowed
            from valued
        ),
    {% else %}
        history as (
            select *
            from
                (
                    select
                        series,
                        measured,
                        value,
                        row_number() over (
                            partition by series order by measured desc, recorded desc
                        ) as age
                    from ({{ tidegauge._measurements_sql(t) }}) stored
                    where
                        (accepted or level in ('pass', 'learning'))
                        and series in (select series from checks where history_rule is not null)
                ) ranked
            where age <= 100
        ),
        summaries as (
            select
                series,
                count(*) as earlier,
                max(case when age = 1 then value end) as latest,
                avg(value) as mean,
                stddev_samp(value) as deviation
            from history
            group by series
        ),
        {{ tidegauge._best_guesses(t) if "auto" in rules }}
        forecast as (
            select
                valued.*,
                case
                    {% if "auto" in rules %} when history_rule = 'auto' then guess
                    {% endif %}
                    when history_rule = 'deviations'
                    then mean
                    when history_rule is not null
                    then latest
                end as expected,
                case
                    {% if "auto" in rules %}
                        when history_rule = 'auto' and earlier >= 7
                        then
                            greatest(
                                5 * (1 + 3.0 / earlier) * miss,
                                case when is_share then 0.01 else 0.1 * abs(guess) end
                            )
                    {% endif %}
                    when history_rule = 'relative'
                    then amount * abs(latest)
                    when history_rule = 'absolute' and earlier >= 1
                    then amount
                    when history_rule = 'deviations' and earlier >= 3
                    then amount * deviation
                end as allowed
            from valued
            left join summaries on summaries.series = valued.series
            {% if "auto" in rules %} left join best_guesses on best_guesses.series = valued.series
            {% endif %}
        ),
    {% endif %}
{% endmacro %}


{# The step `best_guesses`, for `anomaly: auto`. Three forecasts compete: the recent level,
   the last value plus the usual step, and the same weekday's level. The one that has
   missed least so far is taken, and its mean `miss` sets the width. #}
{% macro _best_guesses(t) %}
    {% set weekday = tidegauge._modulo(
        tidegauge._day_sql(tidegauge._convert(t, "to_local", "measured")) ~ " + 3", 7
    ) %}
    timeline as (
        select
            *,
            {{ weekday }} as weekday,
            lag(value) over (partition by series order by age desc) as previous
        from
            (
                select series, measured, value, age
                from history
                union all
                select series, {{ t.now }}, null, 0
                from summaries
            ) points
    ),
    guesses as (
        select
            *,
            {{ tidegauge._trimmed_mean("value", "recent") }} as by_level,
            previous + {{ tidegauge._trimmed_mean("value - previous", "recent") }} as by_step,
            {{ tidegauge._trimmed_mean("value", "same_days") }} as by_weekday
        from timeline
        window
            recent as {{ tidegauge._previous(14, "series", "age desc") }},
            same_days as {{ tidegauge._previous(4, "series, weekday", "age desc") }}
    ),
    scores as (
        {% for name in ["by_level", "by_step", "by_weekday"] %}
            {{ "union all" if not loop.first }}
            select
                series,
                {{ loop.index }} as preference,
                max(case when age = 0 then {{ name }} end) as guess,
                avg(abs(value - {{ name }})) as miss,
                count(value - {{ name }}) as trials
            from guesses
            where age <= 28
            group by series
        {% endfor %}
    ),
    best_guesses as (
        select series, guess, miss
        from
            (
                select
                    *, row_number() over (partition by series order by miss, preference) as standing
                from scores
                where trials >= 5 and guess is not null
            ) ranked
        where standing = 1
    ),
{% endmacro %}
