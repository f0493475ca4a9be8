{# The step `estimates` for a whole table with `baseline: auto`, from its `totals` now
   and the `records` of earlier runs.

   Runs that saw the same count are one `arrival`. The present count is judged against
   the arrivals before its own, so testing an unchanged table again changes nothing. #}
{% macro _growth_forecast(t, rule) %}
    {{ tidegauge._arrivals(t) }}
    {{ tidegauge._usual_growth(t) }}
    -- The table's loads may have come a little before or after their usual time.
    elapsed as (
        select
            *,
            case
                when paced then floor((arrived - base_arrived) / cadence + 0.15) else 0
            end as fewest_loads,
            greatest(ceil((arrived - base_arrived) / cadence - 0.15), 1) as most_loads,
            greatest(4 * total_noise, 0) as room,
            5 * load_noise * (1 + 3.0 / loads) + 1 / sqrt(abs(load_size) + 1) as load_room
        from
            (
                select
                    *,
                    coalesce(weekday_load, usual_load, 0) as load_size,
                    coalesce(only_grows and loads >= 3, false) as paced
                from latest
                left join paces using (series)
                left join weekday_loads using (series, weekday)
            ) joined
    ),
    projected as (
        select
            *,
            case
                when observed = base or base is null and seen_before
                then observed
                when base is not null
                then
                    greatest(
                        base
                        + load_size
                        * least(
                            greatest((observed - base) / nullif(load_size, 0), fewest_loads),
                            most_loads
                        ),
                        0
                    )
            end as expected
        from elapsed
    ),
    -- One missed or doubled load barely moves a large total, so on a table that only grows
    -- the rows added are judged too. They only warn until a whole week has been seen.
    limits as (
        select
            *,
            {% for name, stretch, limit, load_limit in [
                ["warn", 1, 0.1, 0.2],
                ["fail", 1.6667, 0.25, 0.4],
            ] %}
                {% set judged = "paced and observed <> base" ~ (
                    " and days_seen >= 7" if name == "fail" else ""
                ) %}
                {% set total, load = "exp(least({0} * room, 50))".format(
                    stretch
                ), "exp(least({0} * load_room, 50))".format(stretch) %}
                case
                    when expected > 0 then expected * least(1 / {{ total }}, {{ 1 - limit }})
                end as total_{{ name }}_low,
                case
                    when expected > 0 then expected * greatest({{ total }}, {{ 1 + limit }})
                end as total_{{ name }}_high,
                case
                    when {{ judged }}
                    then
                        base
                        + load_size * fewest_loads * least(1 / {{ load }}, {{ 1 - load_limit }})
                end as load_{{ name }}_low,
                case
                    when {{ judged }}
                    then base + load_size * most_loads * greatest({{ load }}, {{ 1 + load_limit }})
                end as load_{{ name }}_high,
            {% endfor %}
            paced
            and {{ t.now }} - case when observed = base then base_arrived else arrived end
            >= longest_pause as stalled
        from projected
    ),
    estimates as (
        select
            series,
            observed,
            expected,
            nullif(expected, 0) as typical,
            1 as leeway,
            coalesce(expected > 0, false) as must_fill,
            {% for name in ["warn", "fail"] %}
                greatest(total_{{ name }}_low, load_{{ name }}_low) as own_{{ name }}_low,
                least(total_{{ name }}_high, load_{{ name }}_high) as own_{{ name }}_high,
            {% endfor %}
            case
                when stalled
                then 'stalled'
                when expected > 0 or expected = observed
                then 'judged'
                else 'learning'
            end as state,
            case
                when observed <= total_warn_low or observed >= total_warn_high
                then null
                {% if not rule.warn %}
                    when observed <= load_warn_low or observed >= load_warn_high
                    then
                        ': '
                        || {{ t.sql.thousands.format("abs(observed - base)") }}
                        || case when observed > base then ' added in ' else ' removed in ' end
                        || {{ tidegauge._duration_text("(arrived - base_arrived)") }}
                        || ', where it usually grows by '
                        || {{ t.sql.thousands.format("(expected - base)") }}
                        || '.'
                {% endif %}
                when stalled
                then
                    ', and none added for '
                    || {{
                        tidegauge._duration_text(
                            "("
                            ~ t.now
                            ~ " - case when observed = base then base_arrived else arrived end)"
                        )
                    }}
                    || '; it usually grows every '
                    || {{ tidegauge._duration_text("cadence") }}
                    || '.'
            end as remark
        from limits
    ),
{% endmacro %}


{# The steps `arrivals`, and `latest`: each series' present count beside its `base`, the
   last arrival that did not fail. #}
{% macro _arrivals(t) %}
    {% set order = "(partition by series order by measured, recorded)" %}
    {% set weekday = tidegauge._modulo(
        tidegauge._day_sql(tidegauge._convert(t, "to_local", "arrived")) ~ " + 3", 7
    ) %}
    sightings as (
        select *, case when value = lag(value) over {{ order }} then 0 else 1 end as changed
        from
            (
                select
                    series,
                    measured,
                    recorded,
                    value,
                    case
                        when accepted or level not in ('fail', 'excluded') then 1 else 0
                    end as good
                from records
                where series in (select series from totals)
                union all
                select series, {{ t.now + 0.001 }}, 1e12, observed, 0
                from totals
            ) runs
    ),
    arrivals as (
        select
            series,
            value,
            min(measured) as arrived,
            max(measured) - min(measured) as idle,
            max(good) = 1 as good,
            row_number() over (partition by series order by arrival desc) as age
        from (select *, sum(changed) over {{ order }} as arrival from sightings) numbered
        group by series, arrival, value
    ),
    changes as (
        select
            *,
            {{ weekday }} as weekday,
            lead(value) over newest_first as base,
            lead(arrived) over newest_first as base_arrived
        from arrivals
        where age = 1 or good
        window newest_first as (partition by series order by age)
    ),
    latest as (
        select series, weekday, value as observed, arrived, base, base_arrived, good as seen_before
        from changes
        where age = 1
    ),
{% endmacro %}


{# The steps `paces` and `weekday_loads`, from the last 60 changes: how often the count
   changes (its `cadence`), by how much, and how regularly. #}
{% macro _usual_growth(t) %}
    earlier as (
        select *, value - base as added, greatest(arrived - base_arrived, 1) as waited
        from changes
        where age between 2 and 61 and value <> base
    ),
    cadences as (
        select
            series,
            count(*) as loads,
            min(added) > 0 as only_grows,
            (max(arrived) - min(base_arrived)) / 86400 as days_seen,
            {{ tidegauge._quantile("waited") }} as cadence,
            {{ tidegauge._quantile("waited", 0.85) }} as long_wait,
            {{ tidegauge._quantile("idle", 0.85) }} as long_idle
        from earlier
        group by series
    ),
    loads as (
        select *, added / greatest(floor(waited / cadence + 0.5), 1) as per_load
        from earlier
        join cadences using (series)
    ),
    usual_loads as (
        select series, {{ tidegauge._quantile("per_load") }} as usual_load
        from loads
        group by series
    ),
    weekday_loads as (
        select series, weekday, {{ tidegauge._quantile("per_load") }} as weekday_load
        from loads
        where only_grows and days_seen >= 21
        group by series, weekday
        having count(*) >= 3
    ),
    noises as (
        select
            series,
            case
                when count(*) >= 3
                then avg(abs(per_load - coalesce(weekday_load, usual_load)) / greatest(base, 1))
            end as total_noise,
            avg(
                case when only_grows then abs(ln(per_load / coalesce(weekday_load, usual_load))) end
            ) as load_noise
        from loads
        join usual_loads using (series)
        left join weekday_loads using (series, weekday)
        group by series
    ),
    -- A pause is too long at twice the usual one. Where the tests run only after each
    -- daily load they never see a pause, and one load's absence is enough.
    paces as (
        select
            *,
            greatest(
                3600, least(2 * long_wait, greatest(72000, 0.96 * long_wait, 2 * long_idle))
            ) as longest_pause
        from cadences
        join usual_loads using (series)
        join noises using (series)
    ),
{% endmacro %}
