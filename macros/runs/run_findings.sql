{# The step `findings`: each feature of the `compared` run that is out of line. #}
{% macro _run_findings(t, limits) %}
    {% set text = t.sql.text %}
    {% set tenths = "cast(cast({0} as decimal(30, 1)) as " ~ text ~ ")" %}
    {% set percent = "replace(" ~ tenths.format("100 * {0}") ~ " || '%', '.0%', '%')" %}
    {% set took = "'the run took ' || " ~ tenths.format("duration_seconds") ~ " || ' s'" %}
    {% set nulls = (
        "emptiest || ' is NULL in ' || "
        ~ percent.format("null_rate_max")
        ~ " || ' of rows'"
    ) %}
    {% set before = (
        " || coalesce(', against ' || " ~ percent ~ " || ' in the last good run', '')"
    ) %}
    {% set rise = "sound_runs >= 2 and change >= " %}

    {# A feature's sentence, and the conditions on which it warns and fails by default. #}
    {% set features = {
        "duration_seconds": [took ~ " || ', which is over its limit'", "false", "false"],
        "row_count_delta_pct": [
            t.sql.thousands.format("rows_processed")
            ~ " || ' rows after this run, against ' || "
            ~ t.sql.thousands.format("previous_rows")
            ~ " || ' in the last good run; ' || "
            ~ percent.format("abs(row_count_delta_pct) / 100")
            ~ " || case when row_count_delta_pct < 0 then ' fewer' else ' more' end"
            ~ " || case when previous_weeks >= 3 and abs(previous_swing) >= 0.25"
            ~ " then ', where this weekday usually has about ' || "
            ~ t.sql.thousands.format("previous_rows * exp(previous_swing)")
            ~ " else '' end",
            "sound_runs >= 3 and (change <= -0.38 or change >= 0.44)",
            "change <= -0.6 or " ~ rise ~ "0.64",
        ],
        "null_rate_max": [nulls ~ " || ', which is over its limit'", "false", "false"],
        "null_rate_delta": [
            nulls ~ before.format("previous_null_rate"),
            "null_rate_delta >= 0.05 and null_rate_delta * rows_processed > 2.5",
            "null_rate_delta >= 0.15 and null_rate_delta * rows_processed > 1.5",
        ],
        "rejection_rate": [
            t.sql.thousands.format("rows_rejected")
            ~ " || ' of ' || "
            ~ t.sql.thousands.format("rows_processed")
            ~ " || ' rows are rejected (' || "
            ~ percent.format("rejection_rate")
            ~ " || ')'"
            ~ before.format("previous_rejection_rate"),
            "rejection_rate - previous_rejection_rate >= 0.02",
            "rejection_rate - coalesce(previous_rejection_rate, 0) >= 0.05",
        ],
    } %}
    -- `change` is the row count's, in logarithms: what the last good run or the last quiet
    -- one, whichever is nearer, leaves to explain beside the weekly pattern. A tiny table has none.
    featured as {{ t.sql.once }} (
        select
            *,
            case
                when not full_refresh
                then 100 * (rows_processed - previous_rows) / nullif(previous_rows, 0)
            end as row_count_delta_pct,
            case
                when not full_refresh then round((null_rate_max - previous_null_rate) * 1e12) / 1e12
            end as null_rate_delta,
            cast(rows_rejected as {{ t.sql.float }}) / nullif(rows_processed, 0) as rejection_rate,
            case
                when full_refresh or previous_rows = 0 or previous_rows is null
                then null
                when rows_processed = 0
                then -99
                when greatest(rows_processed, previous_rows) < 10
                then 0
                when abs(from_calm) < abs(from_previous)
                then from_calm
                else from_previous
            end as change
        from
            (
                select
                    *
                    {% for run in ["previous", "calm"] %}
                        {% set step = (
                            "ln(nullif(rows_processed, 0) / nullif("
                            ~ run
                            ~ "_rows, 0))"
                        ) %},
                        {{ step }} - case
                            when
                                {{ run }}_weeks >= 3
                                and abs({{ run }}_swing) >= 0.25
                                or abs({{ step }} - {{ run }}_swing) < abs({{ step }})
                            then {{ run }}_swing
                            else 0
                        end as from_{{ run }}
                    {% endfor %}
                from compared
            ) ratios
        where not snoozed
    ),
    verdicts as (
        select
            run_id,
            'status_is_success' as feature,
            cast(0 as {{ t.sql.float }}) as value,
            'fail' as level,
            'its latest run failed' as sentence
        from featured
        where status <> 'success'
        union all
        select
            run_id,
            'duration_z',
            coalesce((duration_seconds - usual_seconds) / nullif(deviation, 0), 0),
            case
                when duration_seconds >= fail_seconds
                then 'fail'
                when duration_seconds >= warn_seconds
                then 'warn'
            end,
            {{ took }}
            || ', against a usual '
            || {{ tenths.format("usual_seconds") }}
            || ' s'
            || coalesce(
                ' (duration_z '
                || {{ tenths.format("(duration_seconds - usual_seconds) / nullif(deviation, 0)") }}
                || ')',
                ''
            )
        from featured
        where status = 'success'
        {% for feature, (sentence, warns, fails) in features.items() if warns != "false" or limits[feature].values() | select | list %}
                {% set limit = limits[feature] %}
                {% set size = (
                    "abs(" ~ feature ~ ")"
                    if feature == "row_count_delta_pct"
                    else feature
                ) %}
            union all
            select
                run_id,
                {{ "'" ~ feature ~ "'" }},
                {{ feature }},
                case
                    when
                        {% if limit.fail %} {{ size }} >= {{ limit.fail }}
                        {% else %}
                            (
                                {{ fails }}
                            ) {{ "and " ~ size ~ " >= " ~ 2 * limit.warn if limit.warn }}
                        {% endif %}
                    then 'fail'
                    when {{ size ~ " >= " ~ limit.warn if limit.warn else warns ~ " or " ~ fails }}
                    then 'warn'
                end,
                {{ sentence }}
            from featured
            where coalesce(status, 'success') = 'success'
        {% endfor %}
    ),
    findings as (
        select
            *,
            '' as series,
            feature as sort_key,
            {{ tidegauge._subject(t) }} || sentence || '.' as message
        from verdicts
        where level is not null
    )
{% endmacro %}
