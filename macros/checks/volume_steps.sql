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

{# The buckets at which an accepted height begins. Each starts a new era. #}
{% macro _accepted_buckets(test, grid) %}
    {% set buckets = [] %}
    {% for note in test.history.notes.accept if note.since is not none %}
        {% do buckets.append(tidegauge._bucket_ranges(grid, [[note.since, note.since]])[0][0]) %}
    {% endfor %}
    {% do return(buckets | unique | sort) %}
{% endmacro %}


{# The `days` that are holidays, and `notices` if a country's are not known. They come from the
   command if it is running, and else from the store. #}
{% macro _holiday_days(test, plan, span) %}
    {% set country = plan.holidays.country %}
    {% if not country or span.grid.months %}
        {% do return({"days": plan.holidays.days, "notices": []}) %}
    {% endif %}
    {% set calendar = (
        test.task
        and tidegauge._supplied_calendar(country)
        or test.history.notes.get("calendar")
    ) %}
    {% set is_known = calendar and calendar.through >= span.last_period * (
        7 if span.grid.name == "week" else 1
    ) %}
    {% do return(
        {
            "days": calendar.days if calendar else [],
            "notices": (
                []
                if is_known
                else [
                    "no holiday calendar for "
                    ~ country
                    ~ " is stored"
                    ~ (" for this year" if calendar else "")
                    ~ ", so it was judged without holidays. Run `tidegauge refit`, which also checks the code."
                ]
            ),
        }
    ) %}
{% endmacro %}
