{# The step `verdicts`: the first and last number missing after each of the `observations`. Nothing is enumerated, so a
   gap of any width costs the same. Beside `fail` and `pass`, a level may be `alone`, for a number that was compared
   with no other, or `blank`, for none at all.

   `accepted` maps a sequence's `shape` to [first, last] ranges that may be missing. Each gap is cut to the stretches
   between them. `name` is what to call the step instead. #}
{% macro _gaps(dialect, accepted, name="verdicts") %}
    {% set stretches = [] %}
    {% for shape, ranges in accepted.items() if ranges %}
        {% set merged = tidegauge._merged(ranges) %}
        {% for before, after in zip([none] + merged, merged + [none]) %}
            {% do stretches.append([shape, before and before[1] + 1, after and after[0] - 1]) %}
        {% endfor %}
    {% endfor %}
    gaps as (
        select
            *,
            case when is_gap then before_gap + 1 end as {{ "gap_from" if stretches else "first_missing" }},
            case when is_gap then after_gap - 1 end as {{ "gap_to" if stretches else "last_missing" }}
        from (
            select *, case when after_gap > before_gap then after_gap - 1 > before_gap end as is_gap
            from observations
        ) marked
    ),
    {% if stretches %}
        required as (
            select
                gaps.*,
                for_shape,
                case when low > gap_from then low else gap_from end as first_missing,
                case when high < gap_to then high else gap_to end as last_missing
            from gaps
            left join (
                {{ tidegauge._literal_rows(
                    dialect, [["for_shape", dialect.text], ["low", dialect.wide], ["high", dialect.wide]], stretches
                ) }}
            ) stretches
            on for_shape = case when is_gap then shape end
            and coalesce(low, gap_to) <= gap_to
            and coalesce(high, gap_from) >= gap_from
        ),
    {% endif %}
    {{ name }} as (
        select
            *,
            case
                {% if stretches %}
                    when
                        is_gap
                        and shape in (
                            {{ tidegauge._texts(stretches | map("first") | unique(case_sensitive=true) | list) }}
                        )
                        and for_shape is null
                    then 'pass'
                {% endif %}
                when is_gap then 'fail'
                when after_gap > before_gap or is_run then 'pass'
                when before_gap is not null then 'alone'
                else 'blank'
            end as level
        from {{ "required" if stretches else "gaps" }}
    ),
{% endmacro %}


{# From `calendar_gaps` to `verdicts`: each gap of buckets less its days off. A missing Friday and Monday are one gap of
   two days. The days are counted by whole weeks, never listed; a clock change between a gap's first day and its last is
   taken to fall on a Sunday. #}
{% macro _gaps_on_weekdays(dialect, grid, weekdays) %}
    {% set to_next, from_last, earlier = [], [], [] %}
    {% for day in range(7) %}
        {% set ahead, behind = [], [] %}
        {% for open in weekdays %}
            {% do ahead.append((open - day) % 7) %} {% do behind.append((day - open) % 7) %}
        {% endfor %}
        {% do to_next.append(ahead | min) %} {% do from_last.append(behind | min) %}
        {% do earlier.append(weekdays | select("lt", day) | list | length) %}
    {% endfor %}
    {% set edges = {} %}
    {% for name, day in {
        "first_opens": "first_day", "first_closes": "first_day + 1", "last_opens": "last_day",
        "last_closes": "last_day + 1"
    }.items() %}
        {% set time = "((" ~ day ~ ") * 86400)" %}
        {% do edges.update({
            name: tidegauge._bucket_sql(
                dialect, grid, tidegauge._convert(dialect, grid.zone, "to_utc", time) if grid.real else time
            )
        }) %}
    {% endfor %}
    {% set open_days = {} %}
    {% for day in ["first_day", "last_day"] %}
        {% do open_days.update({
            day: tidegauge._whole_times(dialect, day ~ " + 3", 7) ~ " * " ~ weekdays | length ~ " + "
                ~ tidegauge._by_weekday(earlier, day)
        }) %}
    {% endfor %}
    {% set per_day = 86400 // grid.seconds %}
    open_days as (
        select
            *,
            from_day + {{ tidegauge._by_weekday(to_next, "from_day") }} as first_day,
            to_day - {{ tidegauge._by_weekday(from_last, "to_day") }} as last_day
        from (
            select
                *,
                {{ tidegauge._whole_times(dialect, tidegauge._begins_sql(dialect, grid, "first_missing"), 86400) }} as from_day,
                {{ tidegauge._whole_times(dialect, tidegauge._begins_sql(dialect, grid, "last_missing"), 86400) }} as to_day
            from calendar_gaps
        ) days
    ),
    edges as (
        select
            series,
            placeholders,
            level as calendar_level,
            first_day,
            last_day,
            greatest(first_missing, {{ edges.first_opens }}) as first_open,
            least(last_missing, {{ edges.last_closes }} - 1) as last_open,
            {{ edges.first_closes }} as first_closes,
            {{ edges.last_opens }} as last_opens,
            {{ open_days.last_day }} - ({{ open_days.first_day }}) - 1 as days_between
        from open_days
    ),
    verdicts as (
        select
            series,
            placeholders,
            first_open as first_missing,
            last_open as last_missing,
            case
                when first_day = last_day then last_open - first_open + 1
                {% if 6 in weekdays %}
                    else
                        last_open
                        - first_open
                        + 1
                        - (last_day - first_day - 1 - days_between) * {{ per_day }}
                {% else %}
                    else first_closes - first_open + days_between * {{ per_day }} + last_open - last_opens + 1
                {% endif %}
            end as missing,
            case when calendar_level = 'fail' and first_day > last_day then 'pass' else calendar_level end as level
        from edges
    ),
{% endmacro %}


{# SQL for the one of seven `digits` that belongs to a day's weekday. #}
{% macro _by_weekday(digits, day) %}
    {% do return(
        "cast(substring('" ~ digits | join ~ "', cast(" ~ tidegauge._modulo(day ~ " + 3", 7)
            ~ " + 1 as integer), 1) as integer)"
    ) %}
{% endmacro %}
