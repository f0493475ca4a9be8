{# The steps `verdicts` and `findings`: each check's value against its bounds and history. #}
{% macro _metric_verdicts(t, checks) %}
    {% set text, float = t.sql.text, t.sql.float %}
    {% set rows = [] %}
    {% for c in checks %}
        {% do rows.append(
            [
                c.position,
                c.series,
                c.metric,
                c.entity,
                c.instance,
                c.label,
                c.min,
                c.max,
                c.level,
                c.rule,
                c.amount,
                c.share,
            ]
        ) %}
    {% endfor %}
    {% set say = tidegauge._number_text %}
    {% set rules = checks | map(attribute="rule") | select | list %}
    checks as (
        {{
            tidegauge._literal_rows(
                [
                    ["place", "integer"],
                    ["series", text],
                    ["metric", text],
                    ["entity", text],
                    ["instance", text],
                    ["label", text],
                    ["lowest", float],
                    ["highest", float],
                    ["check_level", text],
                    ["history_rule", text],
                    ["amount", float],
                    ["is_share", "boolean"],
                ],
                rows,
            )
        }}
    ),
    valued as {{ t.sql.once }} (
        select
            *,
            case
                when spoilt = 0 and {{ t.sql.finite.format("computed") }} then computed
            end as value
        from
            (
                select
                    checks.*,
                    case
                        place
                        {% for check in checks %}
                            when {{ check.position }} then {{ check.value }}
                        {% endfor %}
                    end as computed,
                    case
                        {% for check in checks if check.spoilt %}
                            when place = {{ check.position }} then {{ check.spoilt }}
                        {% endfor %}
                        when true
                        then 0
                    end as spoilt
                from checks
                cross join measured
            ) computing
    ),
    {{ tidegauge._metric_forecast(t, rules) }}
    -- A difference in the last few bits of a float is not a breach.
    breaches as (
        select
            *,
            value is null as is_unknown,
            coalesce(expected - allowed, lowest) as low,
            coalesce(expected + allowed, highest) as high,
            case
                when value is null and coalesce(lowest, highest) is null and history_rule is null
                then null
                when value is null
                then 'unknown'
                when value < lowest - 1e-14 * abs(lowest)
                then 'min'
                when value > highest + 1e-14 * abs(highest)
                then 'max'
                when abs(value - expected) > allowed + 1e-11 * (abs(expected) + allowed)
                then 'history'
            end as breach
        from forecast
    ),
    verdicts as {{ t.sql.once }} (
        select
            *,
            case when breach = 'min' then lowest else highest end as bound,
            case
                when {{ tidegauge._is_snoozed(t) }}
                then 'excluded'
                when breach is not null
                then check_level
                when history_rule is not null and allowed is null
                then 'learning'
                else 'pass'
            end as level
        from breaches
    ),
    findings as (
        select
            level,
            '' as series,
            place as sort_key,
            metric,
            entity,
            instance,
            value,
            {{ tidegauge._subject(t) }}
            || label
            || case
                when spoilt > 0
                then
                    ' is unknown: NaN or infinity in '
                    || {{ t.sql.thousands.format("spoilt") }}
                    || ' of its values'
                when computed is null
                then ' is unknown: there was nothing to measure'
                when value is null
                then ' is unknown: it is too large for a float'
                else
                    ' is '
                    || {{ say("value") }}
                    || case
                        when breach <> 'history'
                        then
                            case when breach = 'min' then ', under min (' else ', over max (' end
                            || {{ say("bound") }}
                        {% if rules %}
                            else
                                ', expected '
                                || {{ say("expected") }}
                                || ' (normal: '
                                || {{ say("low") }}
                                || ' to '
                                || {{ say("high") }}
                        {% endif %}
                    end
                    || ')'
            end
            || '.' as message
        from verdicts
        where level in ('warn', 'fail')
    )
{% endmacro %}
