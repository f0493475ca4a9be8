{# SQL on a time column, as arguments/columns.sql describes one.

   value        something of it that sorts as time does
   placeholder  true for what stands for "never" or "for ever": infinity, or a time up to the
                first day of year 1 or from year 9999. It leaves the column bare. #}
{% macro _time_reading(dialect, column, zone, day_end=false) %}
    {% set bare = column.sql %}
    {% if column.family != "text" %}
        {# Nanoseconds reach only from 1677 to 2262, so there the ends are placeholders. #}
        {% set ends = [-9214560000, 9214646400] if column.type | lower == "timestamp_ns"
            else [-62135510400, 253370764800] %}
        {% do return({
            "value": bare,
            "placeholder": "(" ~ bare ~ " < " ~ tidegauge._time_literal(dialect, column, ends[0]) ~ " or " ~ bare
                ~ " >= " ~ tidegauge._time_literal(dialect, column, ends[1]) ~ ")"
        }) %}
    {% endif %}
    {% do return(tidegauge._text_time_reading(dialect, column, zone, day_end)) %}
{% endmacro %}


{# The same for a column of text. #}
{% macro _text_time_reading(dialect, column, zone, day_end) %}
    {% set bare, stored_as = column.sql, column.stored_as %}
    {% set text = "upper(trim(cast(" ~ bare ~ " as " ~ dialect.text ~ ")))" %}
    {% set form = "ISO 8601 dates such as 2024-12-25" if stored_as == "text"
        else "digits, as its timestamp_format says" %}
    {% set refusal = "when " ~ text ~ " <> '' then " ~ tidegauge._refuse_value(dialect, column, form, text) %}
    {% if stored_as != "text" %}
        {% set is_number = dialect.matches.format(text, tidegauge._text("^-?[0-9]+([.][0-9]+)?$")) %}
        {% set value = "case when " ~ is_number ~ " then cast(" ~ text ~ " as " ~ dialect.float ~ ") " ~ refusal
            ~ " end" %}
        {% do return(tidegauge._time_reading(dialect, dict(column, sql=value, family="float"), zone)) %}
    {% endif %}

    {# Engines would guess differently at 03/04/2024, so text must be ISO 8601. A date stands for the first second of
       its day, or with `day_end` for its last. #}
    {% set day = "^[0-9]{4}-[0-9]{2}-[0-9]{2}" %}
    {% set time = day ~ "[T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?" %}
    {% set naive = tidegauge._epoch(
        dialect, dialect.get("parse_naive", "cast({0} as " ~ dialect.timestamp ~ ")").format(text)
    ) %}
    {% set placeholder = dialect.matches.format(text, tidegauge._text("^([-+]?INFINITY$|0000-|0001-01-01|9999-)")) %}
    {% set value %}
        case
            when {{ placeholder }} then null
            when {{ dialect.matches.format(text, tidegauge._text(day ~ "$")) }}
            then {{ tidegauge._convert(dialect, zone, "to_utc", "(" ~ naive ~ (" + 86399)" if day_end else ")")) }}
            when {{ dialect.matches.format(text, tidegauge._text(time ~ "$")) }}
            then {{ tidegauge._convert(dialect, column.zone, "to_utc", naive) }}
            when {{ dialect.matches.format(text, tidegauge._text(time ~ "(Z|[-+][0-9]{2}(:?[0-9]{2})?)$")) }}
            then {{ tidegauge._epoch(dialect, dialect.parse_instant.format(text), "instant") }}
            {{ refusal }}
        end
    {% endset %}
    {% do return({"value": value, "placeholder": placeholder}) %}
{% endmacro %}


{# SQL that stops the query, showing the `text` of a value that is not of the `form` needed. #}
{% macro _refuse_value(dialect, column, form, text) %}
    {% do return(dialect.raise.format(
        tidegauge._text("tidegauge: " ~ column.table ~ "." ~ column.name ~ " must hold " ~ form ~ ", but has ") ~ " || "
            ~ text
    )) %}
{% endmacro %}


{# SQL for a reading's `value` in seconds as the column holds them: a date's wall time, a zoneless timestamp's wall time
   in its own zone, or else the instant. #}
{% macro _stored_seconds(dialect, column, value) %}
    {% if column.stored_as == "text" %} {% do return(value) %}
    {% elif column.stored_as == "number" %}
        {% do return("(cast(" ~ value ~ " as " ~ dialect.float ~ ") / " ~ column.per_second ~ ")") %}
    {% elif column.stored_as != "yyyymmdd" %} {% do return(tidegauge._epoch(dialect, value, column.stored_as)) %}
    {% endif %}
    {% do return(tidegauge._yyyymmdd_seconds(dialect, column, value)) %}
{% endmacro %}


{% macro _yyyymmdd_seconds(dialect, column, value) %}
    {% set year, day = tidegauge._whole_times(dialect, value, 10000), "mod(cast(" ~ value ~ " as bigint), 100)" %}
    {% set month = "mod(" ~ tidegauge._whole_times(dialect, value, 100) ~ ", 100)" %}
    {% set is_leap = "mod(" ~ year ~ ", 4) = 0 and (mod(" ~ year ~ ", 100) <> 0 or mod(" ~ year ~ ", 400) = 0)" %}
    case
        when
            {{ month }} between 1 and 12
            and {{ day }} between 1 and case
                when {{ month }} in (4, 6, 9, 11) then 30
                when {{ month }} <> 2 then 31
                when {{ is_leap }} then 29
                else 28
            end
        then
            {{ tidegauge._epoch(dialect, dialect.month_start.format(year, month), "date") }}
            + ({{ day }} - 1) * 86400
        when {{ value }} is not null
        then
            {{ tidegauge._refuse_value(
                dialect, column, "dates as yyyymmdd", "cast(cast(" ~ value ~ " as bigint) as " ~ dialect.text ~ ")"
            ) }}
    end
{% endmacro %}


{# Such seconds as a literal of the column's own type. #}
{% macro _time_literal(dialect, column, seconds) %}
    {% if column.stored_as in ["number", "text"] %}
        {% do return((seconds // 1) | int * (column.per_second or 1)) %}
    {% endif %}
    {% set stamp = tidegauge._stamp(seconds) %}
    {% do return(
        stamp[:10] | replace("-", "") | int if column.stored_as == "yyyymmdd"
            else (
                "date '" ~ stamp[:10] ~ "'" if column.stored_as == "date"
                    else (dialect.instant if column.stored_as == "instant" else dialect.naive).format(stamp)
            )
    ) %}
{% endmacro %}


{# SQL that keeps rows from the instant `first` up to, not including, `end`; either may be none. The column stays bare
   where it can, so that indexes and partitions serve. #}
{% macro _time_between(dialect, column, value, zone, first, end) %}
    {% set tests = [] %}
    {% for operator, instant in [[" >= ", first], [" < ", end]] if instant is not none %}
        {% set seconds = tidegauge._wall(zone, instant) + (86399 if "<" in operator else 0) if column.is_date
            else (tidegauge._wall(column.zone, instant) if column.stored_as == "timestamp" else instant) %}
        {% set literal = tidegauge._time_literal(dialect, column, seconds) %}
        {% set is_digits = column.stored_as == "yyyymmdd" and column.family == "text" %}
        {% do tests.append(column.sql ~ operator ~ "'" ~ literal ~ "'" if is_digits else value ~ operator ~ literal) %}
    {% endfor %}
    {% do return(tests | join(" and ")) %}
{% endmacro %}


{# SQL that bounds the column of `partition_filter_on` to hold the rows between two instants, with 3 days' room and one
   more for time zones. Without instants it keeps every row, and still serves where a warehouse demands a filter. #}
{% macro _partitions_between(dialect, partition, first=none, end=none) %}
    {% if not partition %} {% do return("true") %} {% endif %}
    {% set room = 4 * 86400 %}
    {% set bounds = tidegauge._time_between(
        dialect, partition, partition.sql, "UTC", -62135596800 if first is none else first - room,
        none if end is none else end + room
    ) %}
    {% do return("(" ~ bounds ~ (" or " ~ partition.sql ~ " is null)" if first is none else ")")) %}
{% endmacro %}


{# What a test that reads all of a table selects from. #}
{% macro _whole_source(dialect, source, partition) %}
    {% do return(
        "(select * from " ~ source ~ " where " ~ tidegauge._partitions_between(dialect, partition) ~ ") all_partitions"
                if partition
            else source
    ) %}
{% endmacro %}
