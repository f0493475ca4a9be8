{# The step `estimates` for a baseline that is a number, written in YAML or fitted. A
   group is judged while it has rows in its look-back, or has a fitted baseline. #}
{% macro _fixed_by_bucket(t, rule, span) %}
    {% set rows = span.look_back * (24 if span.hourly else 1) %}
    {% set recent = "order by bucket rows between " ~ rows ~ " preceding and current row" %}
    recent as (
        select
            *,
            max(observed) over (partition by series {{ recent }}) > 0 as has_rows,
            max(observed) over (partition by series, era {{ recent }}) > 0 as in_use
        from buckets
    ),
    estimates as (
        select
            series,
            bucket,
            wall,
            observed,
            excluded,
            has_rows,
            holiday {{ "or beside" if span.grid.name == "week" }} as holiday,
            {{ "in_use or baseline is not null" if rule.kind == "fitted" else "in_use" }}
            as is_known,
            {{
                tidegauge._fixed_estimates(
                    t, "not (recent.holiday or beside)", "bucket = " ~ span.last
                )
            }}
        from {{ tidegauge._with_baseline(t, rule, "recent") }}
        where bucket >= {{ span.first }}
    ),
{% endmacro %}


{% macro _fixed_by_run(t, rule) %}
    estimates as (
        select
            series,
            observed,
            cast(null as {{ t.sql.text }}) as remark,
            {{ tidegauge._fixed_estimates(t, "true", "true") }}
        from {{ tidegauge._with_baseline(t, rule, "totals") }}
    ),
{% endmacro %}


{% macro _with_baseline(t, rule, step) %}
    {% if rule.kind == "fitted" %} {{ step }} left join baselines using (series)
    {% else %}
        {{ step }}
        cross join (select cast({{ rule.baseline }} as {{ t.sql.float }}) as baseline) given
    {% endif %}
{% endmacro %}


{# Against a baseline of 0, any row at all fails. A missing baseline is reported once. #}
{% macro _fixed_estimates(t, is_working_day, is_newest) %}
    {% set bounded = "baseline > 0 and " ~ is_working_day %}
    baseline as expected,
    baseline as typical,
    case when {{ bounded }} then 1 end as leeway,
    coalesce({{ bounded }}, false) as must_fill,
    {% for level, limit in [["warn", 0.1], ["fail", 0.25]] %}
        case when {{ bounded }} then baseline * {{ 1 - limit }} end as own_{{ level }}_low,
        case when baseline <= 0 then 1 else baseline * {{ 1 + limit }} end as own_{{ level }}_high,
    {% endfor %}
    case
        when baseline is not null then 'judged' when {{ is_newest }} then 'unfitted' else 'learning'
    end as state
{% endmacro %}
