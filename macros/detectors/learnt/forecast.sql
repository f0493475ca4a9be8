{# The step `estimates` for `baseline: auto`. docs/detection.md explains the method.

   Each judged bucket gets a copy of its own look-back, a `lane`, and every window stays
   inside one lane. That is why a backtest says exactly what a live test would have.
   Each hour of the day has its own lane, so that weekday offsets give the hour of the
   week. The level is learnt within an `era`, which `tidegauge accept` begins. #}
{% macro _learnt_forecast(t, span) %}
    {% if t.live and t.sql.allow_deep_query %}
        {% do adapter.execute(t.sql.allow_deep_query) %}
    {% endif %}
    {% set lane = "series, judged" ~ (", hour_of_day" if span.hourly else "") %}
    {% set era = lane ~ (", era" if t.notes.accept else "") %}
    {% set shape = {"lane": lane, "era": era, "bucket": span.grid.name} %}
    {{ tidegauge._lanes(t, span) }}

    {# The rest is the same for every table, so it is rendered once. Where there is only one
       lane, the windows are spared their partitions. #}
    {% set one_lane = not t.groups and span.first_step == span.last_step %}
    {% set key = (era, shape.bucket, one_lane) %}
    {% set rendered = tidegauge._invocation().setdefault("models", {}) %}
    {% if key not in rendered %}
        {% set steps = (
            tidegauge._offsets(shape)
            ~ tidegauge._level(shape)
            ~ tidegauge._noise_and_bounds(shape)
            ~ tidegauge._hold_and_judge(shape)
        ) %}
        {% set steps = (
            steps
            | replace("partition by series, judged, ", "partition by ")
            | replace("partition by series, judged", "")
            if one_lane
            else steps
        ) %}
        {% do rendered.update({key: modules.re.sub("\n\\s+", "\n", steps)}) %}
    {% endif %}
    {{ rendered[key] }}
    estimates as (select * from learnt where bucket >= {{ span.first }}),
{% endmacro %}


{# The step `logs`: the lanes, from each series' first row. `seen` is a count that may be
   learnt from, and `y` its logarithm on an ordinary day with rows. #}
{% macro _lanes(t, span) %}
    {% set daily = span.steps.name == "day" %}
    {% set day_of_month = "extract(day from " ~ t.sql.date_at ~ ")" %}
    {% set first_busy = (
        "min(case when observed > 0 then {0} end) over (partition by series, judged{1})"
    ) %}
    copies as (
        select
            *,
            {{ tidegauge._modulo("step + 3", 7) if daily else 0 }} as weekday,
            {{ day_of_month.format("step") ~ " = 1" if daily else "false" }} as month_start,
            {% if span.hourly %}
                {{ tidegauge._modulo("cast(floor(wall / 3600.0) as bigint)", 24) }} as hour_of_day,
            {% elif span.grid.months %}
                ln(
                    ({{ tidegauge._begins_sql(t, span.grid, "bucket + 1") }} - wall) / 2629800.0
                ) as month_length,
            {% endif %}
            {{ day_of_month.format("step + 1") ~ " = 1" if daily else "false" }} as month_end,
            {% if span.first_step == span.last_step %} {{ span.last_step }}
            {% else %}
                {{
                    t.sql.series.format(
                        "greatest(step, " ~ span.first_step ~ ")",
                        "least(step + " ~ span.look_back ~ ", " ~ span.last_step ~ ")",
                    )
                }}
            {% endif %} as judged
        from buckets
    ),
    lanes as (
        select
            *,
            {{ first_busy.format("bucket", "") }} as since,
            {{ first_busy.format("step", ", era" if t.notes.accept else "") }} as era_since,
            count(
                case when observed > 0 then 1 end
            ) over {{ tidegauge._previous(7, "series, judged") }}
            = 7 as after_7_busy,
            case when step < judged and not excluded then observed end as seen
        from copies
    ),
    logs as (
        select *, case when seen > 0 and not (holiday or beside) then ln(seen) end as y
        from lanes
        where bucket >= since or step = judged
    ),
{% endmacro %}
