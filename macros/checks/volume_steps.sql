{# The steps from the table to `verdicts`. A live test and a backtest differ only in span, and in the
   facts that ride along: `tell` is as measure/bucket_series.sql describes it. #}
{% macro _bucket_verdicts(test, plan, span, holidays, charted=none, tell=none) %}
    {% set sql, rule, grid, slicing = test.sql, plan.rule, plan.grid, plan.slicing %}
    {% set end = tidegauge._bucket_begins(
        grid, (span.last if test.task else tidegauge._bucket_at(grid, test.now)) + 1
    ) %}
    {% set eras, grouped = tidegauge._accepted_buckets(test, grid), test.groups != [] %}
    {% set calendar = dict(
        tidegauge._holiday_conditions(span, holidays),
        excluded=tidegauge._bucket_ranges(grid, plan.excluded),
        eras=eras,
    ) %}
    {% set baselines, calibration = tidegauge._fitted_baselines(
        test, rule
    ), tidegauge._calibration(test) %}
    {% set carried = ["wall", "fact", "on_holiday", "has_rows", "better_bucket"] %}
    {% if (rule.kind == "auto" or slicing) and test.scans and sql.allow_deep_query %}
        {% do tidegauge._execute(sql.allow_deep_query) %}
    {% endif %}

    {% if slicing %}
        {{
            tidegauge._slices(
                sql,
                test.source,
                test.groups,
                plan.column,
                span,
                end,
                rule.summed,
                calendar,
                dict(slicing, **tidegauge._slice_floors()),
            )
        }}
        {{
            tidegauge._odd_slices(
                sql,
                span,
                rule.direction,
                calibration if calibration and calibration.kind == rule.kind else none,
                eras != [],
                grouped,
                tidegauge._changed_hours(span, plan.column) if slicing.hours else [],
                tell,
            )
        }}
    {% else %}
        {{
            tidegauge._bucket_counts(
                sql, test.source, test.groups, plan.column, grid, span.opens, end, rule.summed
            )
        }}
    {% endif %}
    {{
        tidegauge._bucket_series(
            sql, span, calendar, rule.summed, plan.most_groups, baselines, tell, charted, slicing
        )
    }}

    {% if rule.kind == "auto" %}
        {{ tidegauge._learnt(sql, span, eras != [], plan.holidays.days != [], grouped) }}
    {% else %} {{ tidegauge._fixed_by_bucket(sql, span, rule.baseline, baselines) }}
    {% endif %}
    {% if rule.kind == "auto" and grouped %}
        {{ tidegauge._known_series(grouped, "own_estimates") }}
        {{ tidegauge._group_allowances(sql, span, carried) }}
    {% else %} {{ tidegauge._known_series(grouped) }}
    {% endif %}
    {{
        tidegauge._verdicts(
            sql,
            rule,
            calibration,
            carried,
            "fact is not null",
            "total_verdicts" if slicing else "verdicts",
        )
    }}
    {{ tidegauge._slice_verdicts(sql, carried) if slicing }}
{% endmacro %}


{% macro _replay_volume(test, plan, span, holidays, charted) %}
    {% do return(
        {
            "steps": tidegauge._bucket_verdicts(test, plan, span, holidays, charted),
            "explanation": tidegauge._explain_volume(
                test.sql, test.name, plan.rule, span, plan.column, plan.slicing
            ),
            "stray": plan.slicing and tidegauge._as_text(test.sql, "stray", "float"),
        }
    ) %}
{% endmacro %}
