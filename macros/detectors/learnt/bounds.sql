{# From `levels` to `bounds`: what is expected of the last 7 buckets, and their bounds. #}
{% macro _noise_and_bounds(shape) %}
    {# A day holds 24 hours to raise a false alarm in, so each gets wider bounds. #}
    {% set width = 1.5 if shape.bucket == "hour" else 1 %}
    errors as (
        select
            *,
            sign(z - level) as error_sign,
            case
                when z - level is not null
                then least(abs(z - level), 9 * greatest(usual_jump, 0.005))
            end as miss
        from levels
    ),
    -- Noise blends the capped errors of several spans. Skew says which way they lean.
    noises as (
        select
            *,
            0.3 * avg(miss) over last_56
            {% for share, window in [[0.2, "last_2"], [0.3, "last_7"], [0.2, "same_days"]] %}
                + {{ share }} * coalesce(avg(miss) over {{ window }}, avg(miss) over last_56)
            {% endfor %} as noise,
            coalesce(
                sum(error_sign * miss * miss) over last_56 / (sum(miss * miss) over last_56 + 1e-6),
                0
            ) as skew,
            coalesce(
                lag(z) over (partition by {{ shape.lane }} order by bucket) - level, 0
            ) as surprise
        from errors
        window
            {% for rows in [2, 7, 56] %}
                last_{{ rows }} as {{ tidegauge._previous(rows, shape.lane) }},
            {% endfor %}
            same_days as {{ tidegauge._previous(8, shape.lane ~ ", weekday") }}
    ),
    spreads as (
        select
            *,
            exp(level + effect) as typical,
            {{ width }} * sqrt(
                power(0.05 * power(abs(noise) / 0.05, 0.9), 2)
                + greatest(0.05 / exp(level + effect), 0.0004)
            ) as spread,
            -- On and beside a holiday the lower bounds drop toward the quietest weekday.
            exp(
                case
                    when holiday
                    then -0.2 - above_quietest
                    when beside
                    then -0.2 - 0.75 * above_quietest
                    else 0
                end
            ) as holiday_leeway
        from noises
        where step >= judged - 6
    ),
    -- How far a count may stray, in logarithms. There is more room on the side that
    -- yesterday went, above a level that has sagged, and above a quiet weekday.
    margins as (
        select
            *,
            4.85 * spread * (1 - 0.1 * skew) + 0.25 * greatest(- surprise, 0) as room_below,
            3.6 * spread * (1 + 0.1 * skew)
            + 0.25 * greatest(surprise, 0)
            + 0.75 * greatest(mean_28 - level, 0)
            + 0.2 * least(below_busiest, 1) as room_above
        from spreads
    ),
    -- However noisy the table, a drop that warns also fails if four fifths are missing.
    bounds as (
        select
            *
            {% for name, stretch, limit in [["warn", 1, 0.1], ["fail", 1.6667, 0.25]] %}
                {% set room = "least({0} * room_below, greatest(room_below, ln(5)), 50)".format(
                    stretch
                ) %}
                {% set low = "typical * least(exp(-{0}), {1}) * holiday_leeway".format(
                    room, 1 - limit
                ) %},
                case
                    when spread > 0 and not shut and (typical >= 10 or {{ low }} >= 1)
                    then {{ low }}
                end as {{ name }}_floor,
                case
                    when spread > 0
                    then
                        typical
                        * greatest(exp(least({{ stretch }} * room_above, 50)), {{ 1 + limit }})
                        * case when beside then 1.105 else 1 end
                end as {{ name }}_ceiling
            {% endfor %}
        from margins
    ),
{% endmacro %}
