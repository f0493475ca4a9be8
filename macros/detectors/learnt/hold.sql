{# From `bounds` to `learnt`: the judged bucket's estimates, as _volume_verdicts wants them. #}
{% macro _hold_and_judge(shape) %}
    -- A flagged drop of 25% or more stays open for 6 buckets, until one rises by half or
    -- gets most of the way back. Otherwise the level would follow the outage down.
    drops as (
        select
            *,
            power(greatest(seen, typical / 2), 0.6) * power(typical, 0.4) as way_back,
            max(case when not (holiday or shut) then seen / exp(effect) end) over (
                partition by {{ shape.era }}
                order by bucket
                rows between 1 following and unbounded following
            )
            * exp(effect) as best_since
        from bounds
    ),
    holds as (
        select
            *,
            max(case when is_open then way_back / exp(effect) end) over whole_era
            * exp(effect) as held_warn,
            max(
                case
                    when is_open and fail_floor > 0 then least(fail_floor, way_back) / exp(effect)
                end
            ) over whole_era
            * exp(effect) as held_fail
        from
            (
                select
                    *,
                    seen <= warn_floor
                    and seen <= 0.75 * typical
                    and not holiday
                    and coalesce(best_since, 0)
                    <= least(way_back, 1.5 * greatest(seen, 1)) as is_open
                from drops
            ) marked
        window whole_era as (partition by {{ shape.era }})
    ),
    learnt as (
        select
            series,
            bucket,
            wall,
            observed,
            excluded,
            holiday {{ "or beside" if shape.bucket == "week" }} as holiday,
            since is not null as has_rows,
            bucket >= since as is_known,
            case when shut then 0 else coalesce(typical, usual_count) end as expected,
            case when ready then typical end as typical,
            case when not shut then holiday_leeway end as leeway,
            {% for name in ["warn", "fail"] %}
                case
                    when not ready
                    then null
                    when holds.holiday or shut
                    then {{ name }}_floor
                    else greatest({{ name }}_floor, held_{{ name }})
                end as own_{{ name }}_low,
                case when ready then {{ name }}_ceiling end as own_{{ name }}_high,
            {% endfor %}
            -- An empty bucket fails once the silence has cost 10 rows, or after 7 busy
            -- ones while there is too little history for bounds.
            coalesce(
                not shut
                and era_since is not null
                and (
                    known >= 7
                    and silence * usual_count >= 10
                    and (silence > 1 or coalesce(holds.typical, 10) >= 10)
                    or known < 14
                    and after_7_busy
                    and silence = 1
                    and not holds.holiday
                ),
                false
            ) as must_fill,
            case
                when ready or known >= 14 and (shut or usual_count is null or era_since is null)
                then 'judged'
                else 'learning'
            end as state
        from
            (
                select *, known >= 14 and spread is not null as ready from holds where step = judged
            ) holds
    ),
{% endmacro %}
