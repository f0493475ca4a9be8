{# SQL that turns an instant into the zone's wall time (`to_local`) or back (`to_utc`). #}
{% macro _convert(t, direction, seconds) %}
    {% if t.zone == "UTC" %} {% do return(seconds) %} {% endif %}
    {% if not t.sql[direction] %}
        {% do tidegauge._stop(
            t, "timezone needs " ~ direction ~ " in the " ~ target.type ~ " dialect"
        ) %}
    {% endif %}
    {% do return(t.sql[direction].format(seconds, "'" ~ t.zone ~ "'")) %}
{% endmacro %}


{# SQL for a column's value in seconds: a DATE's wall time, otherwise the instant.
   Text must be ISO 8601, since engines would guess differently at 03/04/2024. A date
   in text stands for the first second of its day, or with `day_end` for its last. #}
{% macro _seconds_of(t, column, day_end=false) %}
    {% if column.family != "text" %} {% do return(t.sql.epoch.format(column.sql)) %} {% endif %}
    {% set text = "upper(trim(cast(" ~ column.sql ~ " as " ~ t.sql.text ~ ")))" %}
    {% set day = "^[0-9]{4}-[0-9]{2}-[0-9]{2}" %}
    {% set time = day ~ "[T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?" %}
    {% set zoned = time ~ "(Z|[-+][0-9]{2}(:?[0-9]{2})?)" %}
    {% set naive = t.sql.epoch.format("cast(" ~ text ~ " as " ~ t.sql.timestamp ~ ")") %}
    {% set problem = tidegauge._text(
        "tidegauge: "
        ~ t.name
        ~ "."
        ~ column.name
        ~ " must hold ISO 8601 dates such as 2024-12-25, but has "
    ) %}
    case
        when {{ t.sql.matches.format(text, tidegauge._text(day ~ "$")) }}
        then {{ tidegauge._convert(t, "to_utc", naive ~ (" + 86399" if day_end else "")) }}
        when {{ t.sql.matches.format(text, tidegauge._text(time ~ "$")) }}
        then {{ naive }}
        when {{ t.sql.matches.format(text, tidegauge._text(zoned ~ "$")) }}
        then {{ t.sql.epoch.format(t.sql.parse_instant.format(text)) }}
        when {{ text }} <> ''
        then {{ t.sql.raise.format(problem ~ " || " ~ text) }}
    end
{% endmacro %}


{# SQL that keeps rows from the instant `first` up to, not including, `end`. The column
   stays bare, so that indexes and partitions serve. #}
{% macro _time_between(t, column, first, end) %}
    {% set tests = [] %}
    {% for operator, instant in [[" >= ", first], [" < ", end]] if instant is not none %}
        {% set utc = tidegauge._datetime(instant).isoformat(" ") %}
        {% if column.family == "text" %}
            {% do tests.append(tidegauge._seconds_of(t, column) ~ operator ~ instant) %}
        {% elif column.family == "date" %}
            {% set wall = tidegauge._wall(t.zone, instant) + (86399 if "<" in operator else 0) %}
            {% set day = tidegauge._datetime(wall).date() %}
            {% do tests.append(column.sql ~ operator ~ "date '" ~ day ~ "'") %}
        {% elif column.family == "instant" %}
            {% do tests.append(column.sql ~ operator ~ t.sql.instant.format(utc)) %}
        {% else %} {% do tests.append(column.sql ~ operator ~ t.sql.timestamp ~ " '" ~ utc ~ "'") %}
        {% endif %}
    {% endfor %}
    {% do return(tests | join(" and ")) %}
{% endmacro %}


{# SQL for the bucket that holds a time: an instant on a `real` grid, else a wall time. #}
{% macro _bucket_sql(t, grid, time) %}
    {% if grid.months %}
        {% set date = t.sql.date_at.format("floor(" ~ time ~ " / 86400.0)") %}
        {% set time = "(extract(year from {0}) * 12 + extract(month from {0}) - 1)".format(date) %}
    {% elif grid.shift %} {% set time = "(" ~ time ~ " + " ~ grid.shift ~ ")" %}
    {% endif %}
    {% do return(
        "cast(floor(" ~ time ~ " / " ~ (grid.months or grid.seconds) ~ ".0) as bigint)"
    ) %}
{% endmacro %}


{# SQL for the wall time at which a bucket begins. #}
{% macro _begins_sql(t, grid, bucket) %}
    {% if grid.months %}
        {% set month = "(" ~ bucket ~ ") * " ~ grid.months %}
        {% set date = t.sql.month_start.format(
            "floor(" ~ month ~ " / 12.0)", month ~ " % 12 + 1"
        ) %}
        {% do return(t.sql.epoch.format(date)) %}
    {% endif %}
    {% set shift = " - " ~ grid.shift if grid.shift else "" %}
    {% set time = "((" ~ bucket ~ ") * " ~ grid.seconds ~ shift ~ ")" %}
    {% do return(tidegauge._convert(t, "to_local", time) if grid.real else time) %}
{% endmacro %}


{# SQL for the number of the day that a wall time falls on. #}
{% macro _day_sql(wall) %}
    {% do return("cast(floor(" ~ wall ~ " / 86400.0) as bigint)") %}
{% endmacro %}


{# SQL for a wall time as a finding column: a date, on a grid of whole days. #}
{% macro _start_sql(t, grid, wall) %}
    {% do return(
        t.sql.date_at.format(tidegauge._day_sql(wall))
        if grid.whole_days
        else t.sql.timestamp_at.format(wall)
    ) %}
{% endmacro %}


{# SQL that spells a wall time: Sat 2013-02-09, or with `length` 16 also its minute. #}
{% macro _time_text(t, wall, length=10) %}
    {% set weekday = tidegauge._modulo(tidegauge._day_sql(wall) ~ " + 3", 7) %}
    substr('MonTueWedThuFriSatSun', cast({{ weekday }} * 3 + 1 as integer), 3)
    || ' '
    || substr({{ t.sql.timestamp_text.format(t.sql.timestamp_at.format(wall)) }}, 1, {{ length }})
{% endmacro %}


{# SQL that names the bucket beginning at a wall time: "the week of Mon 2013-02-04". #}
{% macro _bucket_text(t, grid, wall) %}
    {% set length = 10 if grid.whole_days else 19 if grid.seconds % 60 else 16 %}
    {% set link = " of " if grid.name == "week" else " from " %}
    {% if grid.name != "day" %} {{ "'the " ~ grid.name ~ link ~ "' ||" }} {% endif %}
    {{ tidegauge._time_text(t, wall, length) }}
{% endmacro %}
