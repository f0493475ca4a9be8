{# A DATE's age counts from the end of its day. Rows dated in the future are left out:
   one of them would make a dead table look fresh. Five minutes are allowed for clocks
   that differ, counted from this moment, since the build may itself have stamped rows. #}
{% macro _freshness(t, column, warn, fail) %}
    {% set grouping = tidegauge._grouping(t) %}
    {% set clock = (
        t.now
        if tidegauge._setting("tidegauge_as_of")
        else modules.datetime.datetime.now().timestamp()
    ) %}
    {% set past = tidegauge._time_between(t, column, none, clock // 1 + 300) %}
    {% set is_date, is_text = column.family == "date", column.family == "text" %}
    {% set value = tidegauge._seconds_of(t, column, day_end=true) if is_text else column.sql %}
    {% set seconds = "latest" if is_text else t.sql.epoch.format("latest") %}
    {% set ended = (
        tidegauge._convert(t, "to_utc", "(" ~ seconds ~ " + 86400)")
        if is_date
        else seconds
    ) %}
    {% set steps %}
        scanned as (
            select
                {{ (grouping.select + ["max(case when " ~ past ~ " then " ~ value ~ " end)"]) | join(", ") }} as latest,
                count(case when not ({{ past }}) then 1 end) as future
            from {{ t.source }}
            {{ "group by " ~ grouping.by | join(", ") if t.groups }}
        ),
        counts as {{ t.sql.once }} (
            select
                {{ tidegauge._series_sql(t, grouping.names) }} as series,
                future,
                {{ seconds if is_date else tidegauge._convert(t, "to_local", "floor(" ~ seconds ~ ")") }} as wall,
                case when latest is not null then greatest({{ t.now }} - {{ ended }}, 0) end as age
            from scanned
        ),
        verdicts as (
            select
                *,
                case
                    when age is null {{ "or age >= " ~ fail if fail is not none }}
                    then 'fail'
                    {% if warn is not none %} when age >= {{ warn }} then 'warn' {% endif %}
                end as level
            from counts
            {{ "where " ~ tidegauge._few_enough_groups(t) if t.groups }}
        ),
        findings as (
            select
                level,
                series,
                0 as sort_key,
                {{ tidegauge._start_sql(t, {"whole_days": is_date}, "wall") }} as newest,
                cast(floor(age) as bigint) as age_seconds,
                {{ tidegauge._subject(t) }} || case
                    when age is null
                    then
                        {{ tidegauge._text("no timestamp was found in " ~ column.name) }}
                        || case when future > 0 then ', except in the future.' else '.' end
                    else
                        {{ tidegauge._text("the newest " ~ column.name ~ " is ") }}
                        || {{ tidegauge._time_text(t, "wall", 10 if is_date else 16) }}
                        || ', '
                        || {{ tidegauge._duration_text("age") }}
                        || ' ago; '
                        || level
                        || '_after is '
                        || {{ tidegauge._duration_text("allowed") }}
                        || '.'
                end as message
            from (select *, case when level = 'fail' then {{ fail or 0 }} else {{ warn or 0 }} end as allowed from verdicts) limited
            where level is not null
        )
    {% endset %}
    {% set scan = tidegauge._scan(
        t,
        steps,
        [["newest", "date" if is_date else t.sql.timestamp], ["age_seconds", "bigint"]],
        {"totals": [["count(*)", "sum(future)"], "from counts"]},
    ) %}
    {% for groups, future in scan.facts.totals %}
        {% if groups == "0" %}
            {% do tidegauge._add_finding(
                t, scan, "fail", "no timestamp was found in " ~ column.name ~ "."
            ) %}
        {% elif future | int %}
            {% do tidegauge._notice(
                t,
                "left out {0:,} of its rows, whose {1} is in the future.".format(
                    future | int, column.name
                ),
            ) %}
        {% endif %}
    {% endfor %}
    {% do return(tidegauge._conclude(t, scan)) %}
{% endmacro %}
