{# From `adjusted` to `levels`: the `level` that earlier days predict for `z`. #}
{% macro _level(shape) %}
    {% set spans = [1, 3, 7, 28] %}
    centres as (
        select *, {{ tidegauge._trimmed_mean("z", "last_7") }} as centre
        from adjusted
        window last_7 as {{ tidegauge._previous(7, shape.era) }}
    ),
    reaches as (
        select
            *,
            4 * greatest({{ tidegauge._trimmed_mean("abs(z - centre)", "last_28") }}, 0.01) as reach
        from centres
        window last_28 as {{ tidegauge._previous(28, shape.lane) }}
    ),
    -- Outliers are clipped to the recent level, so that an incident teaches little.
    means as (
        select
            *
            {% for span in spans %}
                , avg(clipped) over {{ tidegauge._previous(span, shape.era) }} as mean_{{ span }}
            {% endfor %}
        from
            (
                select
                    *,
                    case
                        when z > centre + reach
                        then centre + reach
                        when z < centre - reach
                        then centre - reach
                        else z
                    end as clipped
                from reaches
            ) clipping
    ),
    -- Each mean is weighted by how well it has been forecasting.
    weights as (
        select
            *
            {% for span in spans %}
                ,
                power(coalesce(avg(abs(clipped - mean_{{ span }})) over last_56, 0) + 0.001, -2)
                * case when mean_{{ span }} is null then 0 else 1 end as weight_{{ span }}
            {% endfor %}
        from means
        window last_56 as {{ tidegauge._previous(56, shape.lane) }}
    ),
    blends as (
        select
            *,
            (
                {% for span in spans %}
                    {{ "+" if not loop.first }} weight_{{ span }} * coalesce(mean_{{ span }}, 0)
                {% endfor %}
            )
            / nullif({{ "weight_" ~ spans | join(" + weight_") }}, 0) as blend
        from weights
    ),
    -- Correct by this weekday's recent errors, then by the last week's, which is the trend.
    corrected as (
        select
            *,
            blend
            + 0.5
            * coalesce({{ tidegauge._trimmed_mean("clipped - blend", "same_days") }}, 0) as estimate
        from blends
        window same_days as {{ tidegauge._previous(3, shape.lane ~ ", weekday") }}
    ),
    levels as (
        select
            *,
            estimate
            + 0.2
            * coalesce(
                avg(clipped - estimate) over {{ tidegauge._previous(7, shape.lane) }}, 0
            ) as level
        from corrected
    ),
{% endmacro %}
