{# `last` is the newest bucket that must be there, or none when the clock plays no part. #}
{% macro _time_gaps(t, column, grid, accepted, weekdays, last, trailing) %}
    {% set type = "date" if grid.whole_days else t.sql.timestamp %}
    {% set steps %}
        {{ tidegauge._bucket_counts(t, grid, column, column.sql ~ " is not null") }}
        buckets as (select series, bucket as n from counts),
        {{ tidegauge._next_values("buckets", ["series"], "n", []) }}
        neighbours as (
            select
                series,
                n as before_gap,
                {% if trailing %} least(coalesce(next_value, {{ last + 1 }}), {{ last + 1 }})
                {% elif last is none %} next_value
                {% else %} case when next_value > {{ last }} then {{ last + 1 }} else next_value end
                {% endif %} as after_gap
            from next_values
        ),
        {{ tidegauge._gaps_between(t, {none: accepted}) }}
        {% if weekdays %} {{ tidegauge._on_weekdays(t, grid, weekdays) }}
        {% else %}
            measured as (select *, last_missing - first_missing + 1 as amount from gaps),
        {% endif %}
        dated as (
            select
                series,
                cast(first_missing as bigint) as sort_key,
                cast(amount as bigint) as missing,
                {{ tidegauge._begins_sql(t, grid, "cast(first_missing as bigint)") }} as first_wall,
                {{ tidegauge._begins_sql(t, grid, "cast(last_missing as bigint)") }} as last_wall
            from measured
        ),
        findings as (
            select
                *,
                'fail' as level,
                {{ tidegauge._start_sql(t, grid, "first_wall") }} as gap_start,
                {{ tidegauge._start_sql(t, grid, "last_wall") }} as gap_end,
                {{ tidegauge._subject(t, column) }} || 'no rows ' || case
                    when missing = 1
                    then {{ "'on '" if grid.name == "day" else "'in '" }} || {{ tidegauge._bucket_text(t, grid, "first_wall") }}
                    else
                        'from '
                        || {{ tidegauge._bucket_text(t, grid, "first_wall") }}
                        || ' to '
                        || {{ tidegauge._bucket_text(t, grid, "last_wall") }}
                        || ' ('
                        || {{ t.sql.thousands.format("missing") }}
                        || {{ "' " ~ grid.name ~ "s)'" }}
                end
                || '.' as message
            from dated
        )
    {% endset %}
    {% set scan = tidegauge._scan(
        t,
        steps,
        [["gap_start", type], ["gap_end", type], ["missing", "bigint"]],
        {"buckets": [["count(*)"], "from counts"]} if trailing else {},
    ) %}
    {% for row in scan.facts.get("buckets", []) if row[0] == "0" %}
        {% do tidegauge._add_finding(
            t,
            scan,
            "fail",
            "no timestamp was found in "
            ~ column.name
            ~ ", so every "
            ~ grid.name
            ~ " is missing.",
        ) %}
    {% endfor %}
    {% do return(tidegauge._conclude(t, scan)) %}
{% endmacro %}


{# The step `measured`: each gap less its days off. A gap is cut into its days, so a
   missing Friday and Monday come together again as one gap of two days. #}
{% macro _on_weekdays(t, grid, weekdays) %}
    {% set first_day = tidegauge._day_sql(
        tidegauge._begins_sql(t, grid, "cast(first_missing as bigint)")
    ) %}
    {% set last_day = tidegauge._day_sql(
        tidegauge._begins_sql(t, grid, "cast(last_missing as bigint)")
    ) %}
    {% set opens, closes = "(gap_day * 86400)", "(gap_day * 86400 + 86400)" %}
    {% if grid.real %}
        {% set opens = tidegauge._convert(t, "to_utc", opens) %}
        {% set closes = tidegauge._convert(t, "to_utc", closes) %}
    {% endif %}
    gap_days as (
        select
            series,
            first_missing,
            last_missing,
            {{ t.sql.series.format(first_day, last_day) }} as gap_day
        from gaps
    ),
    open_days as (
        select
            series,
            first_missing as gap,
            greatest(first_missing, {{ tidegauge._bucket_sql(t, grid, opens) }}) as day_first,
            least(last_missing, {{ tidegauge._bucket_sql(t, grid, closes) }} - 1) as day_last
        from gap_days
        where {{ tidegauge._modulo("gap_day + 3", 7) }} in ({{ weekdays | join(", ") }})
    ),
    measured as (
        select
            series,
            min(day_first) as first_missing,
            max(day_last) as last_missing,
            sum(day_last - day_first + 1) as amount
        from open_days
        where day_first <= day_last
        group by series, gap
    ),
{% endmacro %}
