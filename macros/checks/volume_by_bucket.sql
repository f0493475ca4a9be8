{# `volume` with a timestamp column. `plan` is what checks/volume.sql made of its arguments. #}
{% macro _volume_by_bucket(test, plan) %}
    {% set rule, grid, notes = plan.rule, plan.grid, test.history.notes %}
    {% set span = tidegauge._span(grid, plan.last - plan.judged + 1, plan.last) %}
    {% set calendar = tidegauge._holiday_days(test, plan, span) %}
    {% set reasons = tidegauge._volume_reasons(
        tidegauge._learnt_tuning().history_to_judge ~ " " ~ span.periods.name ~ "s",
        grid.name,
    ) %}
    {% set tallies = {"judged": tidegauge._count_if("level <> 'excluded'")} %}
    {% for reason in reasons %}
        {% do tallies.update({reason: "case when reason = '" ~ reason ~ "' then 1 else 0 end"}) %}
    {% endfor %}
    {% set scan = tidegauge._scan(
        test,
        tidegauge._bucket_verdicts(test, plan, span, calendar.days),
        dict(
            tidegauge._explain_volume(test.sql, test.name, rule, span, plan.column),
            verdicts=tidegauge._with_reasons(rule, grid.name),
        ),
        tallies,
        facts={"series": "text", "fact": "text"},
        kept="fact is not null",
    ) %}
    {% set facts = {"busy": [], "later": [], "left out": [], "groups": []} %}
    {% for row in scan.facts %} {% do facts[row.series].append(row.fact | int) %} {% endfor %}
    {% for count in facts.groups %}
        {% do tidegauge._refuse_many_groups(test, count, plan.most_groups) %}
    {% endfor %}

    {% set since = tidegauge._since_last_run(
        notes.get("memo", {}),
        span,
        facts.busy,
        notes.accept | map(attribute="id") | list,
        tidegauge._bucket_ranges(span.periods, plan.excluded),
    ) %}
    {% set is_watched = rule.direction != "spike" and scan.tallies.judged %}
    {% do return(
        tidegauge._conclude(
            test,
            scan,
            {
                "notices": calendar.notices
                + tidegauge._volume_notices(rule, reasons, scan.tallies, test.groups)
                + tidegauge._placeholder_notices(plan.column.name, facts["left out"] | sum)
                + (
                    [tidegauge._skipped_notice(grid, since.skipped)]
                    if since.skipped
                    else []
                ),
                "added": (
                    [tidegauge._lost_finding(span.periods, since.lost)]
                    if since.lost and is_watched
                    else []
                ),
                "memo": since.memo,
                "needs_history": rule.kind == "fitted",
            },
        )
    ) %}
{% endmacro %}


{# The steps from the table to `verdicts`. A live test and a backtest differ only in span, and in
   the facts that ride along. #}
{% macro _bucket_verdicts(test, plan, span, holidays, charted=none) %}
    {% set sql, rule, grid = test.sql, plan.rule, plan.grid %}
    {% set end = tidegauge._bucket_begins(
        grid, (span.last if test.task else tidegauge._bucket_at(grid, test.now)) + 1
    ) %}
    {% set eras = tidegauge._accepted_buckets(test, grid) %}
    {% set calendar = dict(
        tidegauge._holiday_conditions(span, holidays),
        excluded=tidegauge._bucket_ranges(grid, plan.excluded),
        eras=eras,
    ) %}
    {% set baselines = tidegauge._fitted_baselines(test, rule) %}
    {% if rule.kind == "auto" and test.scans and sql.allow_deep_query %}
        {% do tidegauge._execute(sql.allow_deep_query) %}
    {% endif %}
    {{
        tidegauge._bucket_counts(
            sql, test.source, test.groups, plan.column, grid, span.opens, end, rule.summed
        )
    }}
    {{
        tidegauge._bucket_series(
            sql, span, calendar, rule.summed, plan.most_groups, baselines, not test.task, charted
        )
    }}
    {% if rule.kind == "auto" %}
        {{ tidegauge._learnt(sql, span, eras != [], plan.holidays.days != []) }}
    {% else %} {{ tidegauge._fixed_by_bucket(sql, span, rule.baseline, baselines) }}
    {% endif %}
    {{ tidegauge._known_series(test.groups) }}
    {{
        tidegauge._verdicts(
            sql,
            rule,
            tidegauge._calibration(test),
            ["wall", "fact", "on_holiday", "has_rows", "better_bucket"],
            "fact is not null",
        )
    }}
{% endmacro %}


{# The buckets at which an accepted height begins. Each starts a new era. #}
{% macro _accepted_buckets(test, grid) %}
    {% set buckets = [] %}
    {% for note in test.history.notes.accept if note.since is not none %}
        {% do buckets.append(tidegauge._bucket_at(grid, note.since)) %}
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
