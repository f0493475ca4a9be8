{# SQL that turns an instant into the zone's wall time (`to_local`) or back (`to_utc`). #}
{% macro _convert(dialect, zone, direction, seconds) %}
    {% if zone == "UTC" %} {% do return(seconds) %} {% endif %}
    {% if not dialect[direction] %}
        {% do tidegauge._stop("tidegauge", "a time zone needs the entry " ~ direction ~ " in this adapter's dialect") %}
    {% endif %}
    {% do return(dialect[direction].format(seconds, "'" ~ zone ~ "'")) %}
{% endmacro %}


{# SQL for a date, an instant or a zoneless timestamp in seconds since 1970. #}
{% macro _epoch(dialect, value, family="timestamp") %}
    {% do return(
        "cast(" ~ dialect.get("epoch_of_" ~ family, dialect.epoch).format(value) ~ " as " ~ dialect.float ~ ")"
    ) %}
{% endmacro %}


{# A zoneless timestamp's literal. #}
{% macro _timestamp(dialect, seconds) %}
    {% do return(dialect.naive.format(tidegauge._stamp(seconds))) %}
{% endmacro %}


{# SQL for the bucket that holds a time: an instant on a `real` grid, else a wall time. #}
{% macro _bucket_sql(dialect, grid, time) %}
    {% if grid.months %}
        {% set date = dialect.date_at.format(tidegauge._whole_times(dialect, time, 86400)) %}
        {% set time = "extract(year from " ~ date ~ ") * 12 + extract(month from " ~ date ~ ") - 1" %}
    {% elif grid.shift %} {% set time = time ~ " + " ~ grid.shift %}
    {% endif %}
    {% do return(tidegauge._whole_times(dialect, time, grid.months or grid.seconds)) %}
{% endmacro %}


{# SQL for the wall time at which a bucket begins. #}
{% macro _begins_sql(dialect, grid, bucket) %}
    {% if grid.months %}
        {% set month = "cast(" ~ bucket ~ " as bigint) * " ~ grid.months %}
        {% set date = dialect.month_start.format(
            tidegauge._whole_times(dialect, month, 12), "mod(" ~ month ~ ", 12) + 1"
        ) %}
        {% do return(tidegauge._epoch(dialect, date, "date")) %}
    {% endif %}
    {% set time = "(cast(" ~ bucket ~ " as bigint) * " ~ grid.seconds ~ (" - " ~ grid.shift if grid.shift else "")
        ~ ")" %}
    {% do return(tidegauge._convert(dialect, grid.zone, "to_local", time) if grid.real else time) %}
{% endmacro %}


{# SQL for the weekday of a wall time, Monday 0. #}
{% macro _weekday_sql(dialect, wall) %}
    {% do return(tidegauge._modulo(tidegauge._whole_times(dialect, wall, 86400) ~ " + 3", 7)) %}
{% endmacro %}


{# A column for a wall time, as [name, type, SQL]: a date if it counts `whole_days`. #}
{% macro _wall_column(dialect, name, wall, whole_days) %}
    {% do return(
        [name, "date", dialect.date_at.format(tidegauge._whole_times(dialect, wall, 86400))] if whole_days
            else [name, dialect.timestamp, dialect.timestamp_at.format(wall)]
    ) %}
{% endmacro %}
