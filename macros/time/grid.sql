{# A grid numbers the buckets of time, so that the rest is whole-number arithmetic. A bucket is a number of `months`, or
   of `seconds` after adding `shift`. Buckets of up to an hour follow `real` time, so a clock change neither skips nor
   doubles one; longer ones follow the zone's clocks. `length` is a duration. #}
{% macro _grid(length, zone, now) %}
    {% set months, seconds = length.months or none, length.seconds or none %}
    {% set real = not months and seconds <= 3600 %}
    {% set weekly = not months and seconds % 604800 == 0 %}
    {% set names = {1: "month", 3: "quarter", 12: "year"} if months else {3600: "hour", 86400: "day", 604800: "week"} %}
    {% do return({
        "name": names.get(months or seconds, "bucket"), "months": months, "seconds": seconds, "real": real,
        "whole_days": true if months else seconds % 86400 == 0,
        "shift": ((tidegauge._wall(zone, now // 1) - now // 1) % 3600 if real else 3 * 86400 if weekly else 0) | int,
        "zone": zone
    }) %}
{% endmacro %}


{% macro _bucket_at(grid, instant) %}
    {% set time = instant if grid.real or grid.zone == "UTC" else tidegauge._wall(grid.zone, instant) %}
    {% if grid.months %} {% do return(tidegauge._month_of(time) // grid.months) %} {% endif %}
    {% do return(((time + grid.shift) // grid.seconds) | int) %}
{% endmacro %}


{# The instant at which a bucket begins. #}
{% macro _bucket_begins(grid, bucket) %}
    {% set time = tidegauge._first_day(bucket * grid.months) * 86400 if grid.months
        else bucket * grid.seconds - grid.shift %}
    {% do return(time if grid.real or grid.zone == "UTC" else tidegauge._instant(grid.zone, time)) %}
{% endmacro %}


{# The newest bucket that ended at least the duration `delay` before `now`. #}
{% macro _last_finished(grid, now, delay) %}
    {% do return(tidegauge._bucket_at(grid, tidegauge._before(grid.zone, now, delay) if delay else now) - 1) %}
{% endmacro %}


{# The buckets that [first, last] instants touch, as [first, last] pairs. With `day_ends`, a whole date stands for the
   bucket that is named after it. #}
{% macro _bucket_ranges(grid, times) %}
    {% set ranges = [] %}
    {% for first, last in times %}
        {% set ends = [] %}
        {% for instant, edge in [[first, 0], [last, 86399]] %}
            {% set is_date = grid.get("day_ends") and tidegauge._wall(grid.zone, instant) % 86400 == edge %}
            {% do ends.append(tidegauge._bucket_at(dict(grid, shift=0) if is_date else grid, instant)) %}
        {% endfor %}
        {% do ranges.append([ends[0], ends | max]) %}
    {% endfor %}
    {% do return(ranges) %}
{% endmacro %}


{% macro _bucket_name(grid, bucket) %}
    {% set wall = tidegauge._wall(grid.zone, tidegauge._bucket_begins(grid, bucket)) %}
    {% do return(tidegauge._stamp(wall)[: 10 if grid.whole_days else 16]) %}
{% endmacro %}


{# The wall time at which each bucket from `first` to `last` begins. #}
{% macro _bucket_walls(grid, first, last) %}
    {% set starts = [] %}
    {% for month in range(first, last + 1) if grid.months %}
        {% do starts.append(tidegauge._first_day(month * grid.months) * 86400) %}
    {% else %}
        {% do starts.extend(range(
            first * grid.seconds - grid.shift, last * grid.seconds - grid.shift + 1, grid.seconds
        )) %}
    {% endfor %}
    {% do return(tidegauge._walls(grid.zone, starts) if grid.real else starts) %}
{% endmacro %}
