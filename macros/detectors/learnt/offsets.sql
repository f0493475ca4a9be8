{# From `logs` to `adjusted`: `z` is `y` less what the calendar explains, its `effect`. #}
{% macro _offsets(shape) %}
    -- How far each day departs from its week. The first week stands in for itself.
    weeks as (
        select
            *,
            y - case
                when step < era_since + 6
                then {{ tidegauge._trimmed_mean("first_week_y", "whole_era") }}
                else {{ tidegauge._trimmed_mean("y", "this_week") }}
            end as departure,
            max(case when seen > 0 then step end) over lane as last_busy
        from (select *, case when step < era_since + 7 then y end as first_week_y from logs) marked
        window
            lane as (partition by {{ shape.lane }}),
            whole_era as (partition by {{ shape.era }}),
            this_week as (
                partition by {{ shape.era }}
                order by bucket
                rows between 6 preceding and current row
            )
    ),
    -- A weekday's offset, from its last 8 occurrences, and whether it is usually empty.
    -- The empty days since the last row do not count, or a dead table would become normal.
    weekdays as (
        select
            *,
            case
                when count(sample) over same_day > 2
                then {{ tidegauge._trimmed_mean("sample", "same_day") }}
                else {{ tidegauge._nearest_zero("departure", "same_day") }}
            end as weekday_offset,
            coalesce(
                {% if shape.era != shape.lane %}
                    avg(was_empty) over (partition by {{ shape.era }}, weekday),
                {% endif %}
                avg(was_empty) over same_day,
                0
            )
            >= 0.5 as closed
        from
            (
                select
                    *,
                    case
                        when step >= judged - 56 and not (month_start or month_end) then departure
                    end as sample,
                    case
                        when step <= last_busy and not holiday
                        then case when seen > 0 then 0 when seen <= 0 then 1 end
                    end as was_empty
                from weeks
            ) marked
        window same_day as (partition by {{ shape.lane }}, weekday)
    ),
    -- What the whole look-back says. A month's first or last day gets an offset when at
    -- least two earlier ones agree and stand well clear of the noise.
    patterns as (
        select
            *,
            {% if shape.bucket == "month" %}
                month_length * greatest(
                    least(
                        coalesce(
                            sum(jump * month_length) over lane
                            / nullif(sum(month_length * month_length) over lane, 0),
                            0
                        ),
                        1
                    ),
                    0
                )
            {% else %}
                case
                    {% for edge in ["month_start", "month_end"] %}
                        {% set size = tidegauge._nearest_zero(edge ~ "_jump", "lane") %}
                        when
                            {{ edge }}
                            and count({{ edge }}_jump) over lane >= 2
                            and abs({{ size }}) > greatest(0.1, 3 * avg(ordinary_jump) over lane)
                        then {{ size }}
                    {% endfor %}
                    else 0
                end
            {% endif %} + weekday_offset as effect,
            exp(avg(ln(ordinary_jump + 0.003)) over lane) as usual_jump,
            weekday_offset - min(weekday_offset) over lane as above_quietest,
            (max(weekday_offset) over lane) - weekday_offset as below_busiest,
            max(
                case when closed or holiday and step <= last_busy and seen <= 0 then 1 else 0 end
            ) over lane
            = 1 as ever_closes,
            count(seen) over lane as known,
            count(case when step <= last_busy then null else seen end) over lane + 1 as silence,
            avg(case when step <= last_busy then seen end) over lane as usual_count
        from
            (
                select
                    *,
                    departure - weekday_offset as jump,
                    case when month_start then departure - weekday_offset end as month_start_jump,
                    case when month_end then departure - weekday_offset end as month_end_jump,
                    case
                        when not (month_start or month_end) then abs(departure - weekday_offset)
                    end as ordinary_jump
                from weekdays
            ) marked
        window lane as (partition by {{ shape.lane }})
    ),
    adjusted as (
        select
            {{ shape.lane }},
            bucket,
            step,
            wall,
            era,
            weekday,
            observed,
            seen,
            excluded,
            holiday,
            beside,
            since,
            era_since,
            after_7_busy,
            known,
            silence,
            usual_count,
            usual_jump,
            above_quietest,
            below_busiest,
            effect,
            closed or holiday and ever_closes and silence < 7 as shut,
            y - effect as z
        from patterns
    ),
{% endmacro %}
