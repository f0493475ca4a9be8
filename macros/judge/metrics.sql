{# The tuned numbers of a metric's history rules. docs/detection.md explains `auto`. #}
{% macro _metric_tuning() %}
    {% do return(
        {
            "values_read": 100,
            "recent_span": 14,
            "weekday_span": 4,
            "trial_span": 28,
            "fewest_trials": 5,
            "values_for_auto": 7,
            "values_for_deviations": 3,
            "misses": 5,
            "young_widening": 3,
            "least_share": 0.01,
            "least_ratio": 0.1,
        }
    ) %}
{% endmacro %}


{# The step `verdicts`: each of the `observations` against the bounds and the `history` of its
   check, which is the one whose position is its bucket. `allowed` is NULL while it is learning. #}
{% macro _metric_verdicts(sql, checks, zone, now, snoozed) %}
    {% set tuned, text, float = tidegauge._metric_tuning(), sql.text, sql.float %}
    {% set watched = checks | selectattr("anomaly") | list %}
    {% set automatic = (
        watched
        | selectattr("anomaly", "eq", "auto")
        | map(attribute="series")
        | unique
        | list
    ) %}
    {% set rows = [] %}
    {% for c in checks %}
        {% do rows.append(
            [c.position, c.series, c.min, c.max, c.level, c.anomaly, c.amount, c.scale]
        ) %}
    {% endfor %}
    {% set columns = [
        ["check_position", "integer"],
        ["series", text],
        ["lowest", float],
        ["highest", float],
        ["check_level", text],
        ["anomaly", text],
        ["amount", float],
        ["scale", text],
    ] %}
    {{ tidegauge._metric_forecasts(sql, watched | map(attribute="series") | list, automatic, zone, now, tuned) if watched }}
    estimates as (
        select
            observations.*,
            checks.*,
            {% if watched %}
                case
                    {% if automatic %} when anomaly = 'auto' then guess {% endif %}
                    when anomaly = 'deviations'
                    then mean
                    when anomaly is not null
                    then latest
                end as expected,
                case
                    {% if automatic %}
                        when anomaly = 'auto' and earlier >= {{ tuned.values_for_auto }}
                        then
                            {{
                                tidegauge._of_known(
                                    "greatest",
                                    tuned.misses
                                    ~ " * (1 + "
                                    ~ tuned.young_widening
                                    ~ " / earlier) * miss",
                                    "case when scale = 'share' then "
                                    ~ tuned.least_share
                                    ~ " else "
                                    ~ tuned.least_ratio
                                    ~ " * abs(guess) end",
                                )
                            }}
                    {% endif %}
                    when anomaly = 'relative'
                    then amount * abs(latest)
                    when anomaly = 'absolute' and earlier >= 1
                    then amount
                    when anomaly = 'deviations' and earlier >= {{ tuned.values_for_deviations }}
                    then amount * deviation
                end as allowed
            {% else %} cast(null as {{ float }}) as expected, cast(null as {{ float }}) as allowed
            {% endif %}
        from observations
        left join
            ({{ tidegauge._literal_rows(sql, columns, rows) }}) checks on check_position = bucket
        {% if watched %} left join forecasts on forecasts.series = checks.series {% endif %}
    ),
    -- A difference in the last few bits of a float is not a breach.
    breaches as (
        select
            *,
            coalesce(expected - allowed, lowest) as low,
            coalesce(expected + allowed, highest) as high,
            case
                when observed is null and coalesce(lowest, highest) is null and anomaly is null
                then null
                when observed is null
                then 'unknown'
                when observed < lowest - 1e-14 * abs(lowest)
                then 'min'
                when observed > highest + 1e-14 * abs(highest)
                then 'max'
                when abs(observed - expected) > allowed + 1e-11 * (abs(expected) + allowed)
                then 'history'
            end as breach
        from estimates
    ),
    verdicts as (
        select
            *,
            case
                when fact is not null
                then null
                when {{ snoozed | lower }}
                then 'excluded'
                when breach is not null
                then check_level
                when anomaly is not null and allowed is null
                then 'learning'
                else 'pass'
            end as level
        from breaches
    ),
{% endmacro %}


{# The step `forecasts`: what the last values that no check flagged say of each `watched` series.

   For those that are `automatic`, three forecasts compete: the recent height, the last value
   plus the usual step, and the same weekday's height. The one that has missed least so far is
   the `guess`, and its mean `miss` sets the width. #}
{% macro _metric_forecasts(sql, watched, automatic, zone, now, tuned) %}
    {% set rivals = ["by_height", "by_step", "by_weekday"] if automatic else [] %}
    good_values as (
        select *
        from
            (
                select
                    series,
                    measured,
                    observed,
                    row_number() over (
                        partition by series order by measured desc, recorded desc
                    ) as age
                from history
                where
                    (accepted or level in ('pass', 'learning'))
                    and series in ({{ tidegauge._texts(watched) }})
            ) ranked
        where age <= {{ tuned.values_read }}
    ),
    {% if automatic %}
        {% set recent = tidegauge._previous(tuned.recent_span, ["series"], "age desc") %}
        timeline as (
            select
                *,
                {{
                    tidegauge._weekday_sql(
                        sql, tidegauge._convert(sql, zone, "to_local", "measured")
                    )
                }} as weekday,
                lag(observed) over (partition by series order by age desc) as previous
            from
                (
                    select series, measured, observed, age
                    from good_values
                    union all
                    select series, {{ now }}, null, 0
                    from
                        (
                            {{
                                tidegauge._literal_rows(
                                    sql, [["series", sql.text]], automatic | batch(1) | list
                                )
                            }}
                        ) automatic_series
                ) points
        ),
        guesses as (
            select
                *,
                {{ tidegauge._trimmed_mean("observed", recent) }} as by_height,
                previous + {{ tidegauge._trimmed_mean("observed - previous", recent) }} as by_step,
                {{
                    tidegauge._trimmed_mean(
                        "observed",
                        tidegauge._previous(
                            tuned.weekday_span, ["series", "weekday"], "age desc"
                        ),
                    )
                }} as by_weekday
            from timeline
        ),
    {% endif %}
    summaries as (
        select
            series,
            {% for name in rivals %}
                {% set error = (
                    "case when age <= "
                    ~ tuned.trial_span
                    ~ " then abs(observed - "
                    ~ name
                    ~ ") end"
                ) %}
                max(case when age = 0 then {{ name }} end) as {{ name }}_guess,
                case
                    when
                        count({{ error }}) >= {{ tuned.fewest_trials }}
                        and count(case when age = 0 then {{ name }} end) > 0
                    then avg({{ error }})
                end as {{ name }}_miss,
            {% endfor %}
            nullif(cast(count(observed) as {{ sql.float }}), 0) as earlier,
            max(case when age = 1 then observed end) as latest,
            avg(observed) as mean,
            stddev_samp(observed) as deviation
        from {{ "guesses" if automatic else "good_values" }}
        group by series
    ),
    forecasts as (
        select
            *
            {% for kind in ["guess", "miss"] if automatic %}
                ,
                case
                    {% for name in rivals %}
                        when
                            {% for other in rivals[loop.index0 :] %}
                                {{ "and" if not loop.first }} {{ name }}_miss
                                <= coalesce({{ other }}_miss, {{ name }}_miss)
                            {% endfor %}
                        then {{ name }}_{{ kind }}
                    {% endfor %}
                end as {{ kind }}
            {% endfor %}
        from summaries
    ),
{% endmacro %}
