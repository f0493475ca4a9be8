{# The query for each group's `newest` row, as an instant, and for how many rows were left out as `future` or
   `placeholders`. A date stands for the end of its day. One row dated in the future would make a dead table look fresh,
   so rows from `horizon` on are left out. `oldest` bounds the partitions.

   With a `clock` it bounds the rows too, and there is a row for each of the clock's hours that has any: with that
   `hour`, its local `day` and its `earliest` row. Hour 0 ends at the instant `clock.origin`, and before it there is a
   row a day. #}
{% macro _ages_sql(dialect, source, groups, column, zone, horizon, oldest, most_groups, clock=none) %}
    {% set grouping = tidegauge._grouping(groups) %}
    {% set reading = tidegauge._time_reading(dialect, column, zone, day_end=true) %}
    {% set keys = grouping.names + (["slot"] if clock else []) %}
    {% set is_past = tidegauge._time_between(dialect, column, reading.value, zone, none, horizon) %}
    {% set stored_zone, instants = column.zone if column.stored_as == "timestamp" else "UTC", {} %}
    {% for name in ["newest", "earliest"] if clock or name == "newest" %}
        {% set seconds = tidegauge._stored_seconds(dialect, column, name) %}
        {% do instants.update({
            name: tidegauge._convert(dialect, zone, "to_utc", "(" ~ seconds ~ " + 86400)") if column.is_date
                else tidegauge._convert(dialect, stored_zone, "to_utc", seconds)
        }) %}
    {% endfor %}
    {% set seconds = clock
        and tidegauge._stored_seconds(dialect, column, reading.value) ~ " - ("
            ~ tidegauge._wall(stored_zone, clock.origin) ~ ")" %}
    with table_rows as (
        select
            {% for item in grouping.select %} {{ item }},
            {% endfor %}
            {% if clock %}
                case
                    when not ({{ is_past }}) or {{ reading.placeholder }} then null
                    when {{ seconds }} > 0 then ceil(({{ seconds }}) / 3600)
                    else ceil(({{ seconds }}) / 86400)
                end as slot,
            {% endif %}
            {{ reading.value }} as moment,
            {{ is_past }} as is_past,
            {{ reading.placeholder }} as is_placeholder
        from {{ source }}
        where {{ tidegauge._partitions_between(dialect, column.partition, oldest, horizon) }}
            {{ "and (" ~ tidegauge._time_between(dialect, column, reading.value, zone, oldest, none) ~ " or "
                ~ reading.placeholder ~ ")" if clock }}
    ),
    counted as (
        select
            {{ tidegauge._series_sql(dialect, groups) }} as series,
            max(case when is_past and not is_placeholder then moment end) as newest,
            {% if clock %} min(case when is_past and not is_placeholder then moment end) as earliest, {% endif %}
            count(case when not (is_past or is_placeholder) then 1 end) as future,
            count(case when is_placeholder then 1 end) as placeholders
        from table_rows
        {{ "group by " ~ keys | join(", ") if keys }}
    ),
    ages as (
        select
            series,
            future,
            placeholders
            {%- for name, instant in instants.items() %},
                cast({{ instant }} as {{ dialect.float }}) as {{ name }}
            {%- endfor %}
            {%- if clock %},
                cast(ceil(({{ instants.newest }} - ({{ clock.origin }})) / 3600e0) as bigint) as hour_number,
                {{ tidegauge._whole_times(
                    dialect, tidegauge._convert(dialect, zone, "to_local", "floor(" ~ instants.newest ~ ")"), 86400
                ) }} as day_number
            {%- endif %}
        from counted
    )
    {{ tidegauge._few_groups("ages", most_groups) }}
    {{ "order by series, newest" if clock }}
{% endmacro %}


{# Such `rows` by series: the lists of those that have a time, from the instant `since` on, oldest first. #}
{% macro _loads_of(rows, since, last_hour) %}
    {% set timed = rows | rejectattr("3", "none") | list %}
    {% set timed = timed if since is none else timed | selectattr("3", "ge", since) | list %}
    {% if not timed %} {% do return(none) %} {% endif %}
    {% set columns = zip(*timed) | list %}
    {% set hours = columns[5] | map("int") | select("lt", last_hour) | list %}
    {% do return({
        "newest": columns[3] | map("float") | list, "earliest": columns[4] | map("float") | list,
        "days": columns[6] | list,
        "hours": (hours + [last_hour] * (timed | length - hours | length)) | list
    }) %}
{% endmacro %}
