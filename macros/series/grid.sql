{# A grid numbers the buckets of time, so that the rest is whole-number arithmetic.
   A bucket is a number of `months`, or of `seconds` after adding `shift`. Buckets of
   up to an hour follow `real` time, so a clock change neither skips nor doubles one;
   longer ones follow the zone's clocks. #}
{% macro _grid(t, bucket) %}
    {% set name = bucket | string | trim | lower %}
    {% set months = {"month": 1, "quarter": 3, "year": 12}.get(name) %}
    {% set allowed = "hour, day, week, month, quarter, year or a duration such as 15 minutes" %}
    {% set seconds = {"hour": 3600, "day": 86400, "week": 604800}.get(name) %}
    {% if not months and not seconds %}
        {% set seconds = tidegauge._duration(t, "bucket", bucket, allowed) %}
        {% if not seconds %} {% do tidegauge._refuse(t, "bucket", allowed, bucket) %} {% endif %}
        {% set name = {3600: "hour", 86400: "day", 604800: "week"}.get(seconds, "bucket") %}
    {% endif %}
    {% set real = not months and seconds <= 3600 %}
    {% set weekly = not months and seconds % 604800 == 0 %}
    {% set part_hour = (tidegauge._wall(t.zone, t.now // 1) - t.now // 1) % 3600 %}
    {% do return(
        {
            "name": name,
            "months": months,
            "seconds": seconds,
            "real": real,
            "whole_days": true if months else seconds % 86400 == 0,
            "shift": (part_hour if real else 3 * 86400 if weekly else 0) | int,
            "zone": t.zone,
        }
    ) %}
{% endmacro %}


{% macro _bucket_at(grid, instant) %}
    {% set time = instant if grid.real else tidegauge._wall(grid.zone, instant) %}
    {% if grid.months %}
        {% set date = tidegauge._datetime(time) %}
        {% do return((date.year * 12 + date.month - 1) // grid.months) %}
    {% endif %}
    {% do return(((time + grid.shift) // grid.seconds) | int) %}
{% endmacro %}


{# The instant at which a bucket begins. #}
{% macro _bucket_begins(grid, bucket) %}
    {% if grid.months %}
        {% set month = bucket * grid.months %}
        {% set date = modules.datetime.date(month // 12, month % 12 + 1, 1) %}
        {% set time = (date.toordinal() - 719163) * 86400 %}
    {% else %} {% set time = bucket * grid.seconds - grid.shift %}
    {% endif %}
    {% do return(time if grid.real else tidegauge._instant(grid.zone, time)) %}
{% endmacro %}


{# The newest bucket that ended at least `delay` seconds ago. #}
{% macro _last_finished(t, grid, delay) %}
    {% do return(tidegauge._bucket_at(grid, t.now - (delay or 0)) - 1) %}
{% endmacro %}


{# The buckets that [first, last] instants touch, as [first, last] pairs. #}
{% macro _bucket_ranges(grid, periods) %}
    {% set ranges = [] %}
    {% for first, last in periods %}
        {% do ranges.append(
            [tidegauge._bucket_at(grid, first), tidegauge._bucket_at(grid, last)]
        ) %}
    {% endfor %}
    {% do return(ranges) %}
{% endmacro %}


{% macro _bucket_name(grid, bucket) %}
    {% set wall = tidegauge._wall(grid.zone, tidegauge._bucket_begins(grid, bucket)) %}
    {% do return(tidegauge._datetime(wall).isoformat(" ")[: 10 if grid.whole_days else 16]) %}
{% endmacro %}
