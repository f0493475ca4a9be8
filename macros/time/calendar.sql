{# What to read so as to judge the buckets `first` to `last`.

   A forecast moves by `periods`: the buckets themselves, or for hours the local days, since each hour is compared with
   the same hour of earlier days. Periods are walked in blocks of 14, counted from 1970, and each walk begins
   `look_back` periods before its block. So a bucket's verdict does not depend on when it is judged. #}
{% macro _span(grid, first, last) %}
    {% set hourly, look_back = grid.name == "hour", {"hour": 56, "day": 84, "week": 46, "month": 30}[grid.name] %}
    {% set periods = tidegauge._grid({"months": 0, "seconds": 86400}, grid.zone, 0) if hourly else grid %}
    {% set ends = [] %}
    {% for bucket in [first, last] %}
        {% do ends.append(
            tidegauge._bucket_at(periods, tidegauge._bucket_begins(grid, bucket)) if hourly else bucket
        ) %}
    {% endfor %}
    {% set oldest_period = ends[0] // 14 * 14 - look_back %}
    {% set opens = tidegauge._bucket_begins(periods, oldest_period) %}
    {% do return({
        "grid": grid, "first": first, "last": last, "opens": opens,
        "oldest": tidegauge._bucket_at(grid, opens) if hourly else oldest_period,
        "periods": periods, "first_period": ends[0], "last_period": ends[1], "oldest_period": oldest_period,
        "hourly": hourly, "look_back": look_back
    }) %}
{% endmacro %}


{# The same reading, to judge other buckets in it. Those before its first block have a shorter look-back. #}
{% macro _within_span(span, first, last) %}
    {% do return(dict(
        tidegauge._span(span.grid, first, last), oldest=span.oldest, oldest_period=span.oldest_period, opens=span.opens
    )) %}
{% endmacro %}


{# What a run at `now` is compared with: the `times` of the earlier runs that matter, newest first. Those are this time
   of day for four weeks, or this time of the week or month for four of them. `step` buckets finish from each to the
   next, and the pattern repeats after a `week` of them. A day has `per_day` buckets: 0 if they are longer. #}
{% macro _schedule(grid, now) %}
    {% set is_daily, step, times = grid.name in ["hour", "day"], 24 if grid.name == "hour" else 1, [] %}
    {% set present = tidegauge._bucket_at(grid, now) %}
    {% for back in range(1, 29 if is_daily else 5) %}
        {% do times.append(
            now - 86400 * back if is_daily
                else now - tidegauge._bucket_begins(grid, present) + tidegauge._bucket_begins(grid, present - back)
        ) %}
    {% endfor %}
    {% do return({
        "now": now, "finished": present - 1, "times": times, "step": step, "week": 7 if is_daily else 1,
        "per_day": step if is_daily else 0
    }) %}
{% endmacro %}


{# All that a judge knows of time, as plain lists. Position 0 is the span's oldest period.

   blocks      for each walk, the positions [where it begins, the first that is judged, the one after the last]
   marks       for each period: "holiday", "beside" one, or ""; and for four more
   weekdays    for each period, from 0 to 6; all 0 for weeks and months
   dates       for days, each one's day of the month, or -1 for the last; for months, each one's days
   slots       for each judged bucket, its position; for hours, 24 times its day's position plus its hour
   splices     the [slot, hours] that a clock change skips, or with negative hours repeats #}
{% macro _calendar(span, holidays) %}
    {% set origin, size = span.oldest_period, span.last_period - span.oldest_period + 1 %}
    {% set blocks, splices = [], [] %}
    {% set first, look_back = span.first_period - origin, span.look_back %}
    {% for start in range(([first - look_back, 0] | max) // 14 * 14, [size - look_back, 1] | max, 14) %}
        {% do blocks.append([start, start + look_back if blocks else first, [start + look_back + 14, size] | min]) %}
    {% endfor %}
    {% set slots = range(span.first - origin, span.last - origin + 1) | list if not span.hourly else [] %}
    {% if span.hourly %}
        {% for wall in tidegauge._bucket_walls(span.grid, span.first, span.last) %}
            {% do slots.append(wall // 3600 - 24 * origin) %}
        {% endfor %}
        {% for change in tidegauge._clock_changes(span.grid.zone, span.opens, span.opens + 86400 * size) %}
            {% set hours = (change.after - change.before + 1800) // 3600 %}
            {% do splices.append([(change.instant + change.before) // 3600 - 24 * origin, hours]) %}
        {% endfor %}
    {% endif %}
    {% set has_weekdays = span.periods.name == "day" %}
    {% do return({
        "bucket": span.grid.name, "blocks": blocks, "slots": slots, "splices": splices,
        "marks": tidegauge._holiday_marks(span.periods, origin, size + 4, holidays),
        "weekdays": ((range(7) | list if has_weekdays else [0] * 7) * (size // 7 + 1)) | list,
        "dates": tidegauge._dates(span.periods, origin, size)
    }) %}
{% endmacro %}


{# The marks of `size` periods from `origin`. A day is beside one of the `holidays` if it is next to it, or a weekend
   day within two. A week with a holiday counts as beside one, and months ignore them. #}
{% macro _holiday_marks(periods, origin, size, holidays) %}
    {% if not holidays or periods.months %} {% do return(([""] * size) | list) %} {% endif %}
    {% set days, marked, marks = periods.seconds // 86400, {}, [] %}
    {% for day in holidays | select("ge", origin * days - 5) | select("le", (origin + size) * days + 5) %}
        {% if days == 7 %}
            {% do marked.update({(day + 3) // 7: "beside"}) %}
        {% else %}
            {% for other in range(day - 2, day + 3) if (other - day) | abs == 1 or (other + 3) % 7 >= 5 %}
                {% do marked.setdefault(other, "beside") %}
            {% endfor %}
            {% do marked.update({day: "holiday"}) %}
        {% endif %}
    {% endfor %}
    {% for _ in [0] * size %} {% do marks.append(marked.get(origin + loop.index0, "")) %} {% endfor %}
    {% do return(marks) %}
{% endmacro %}


{% macro _dates(periods, origin, size) %}
    {% if periods.name == "week" %} {% do return([]) %} {% endif %}
    {% set first = origin if periods.months else tidegauge._month_of(origin * 86400) %}
    {% set starts, dates = [], [] %}
    {% for month in range(first, first + (size + 1 if periods.months else size // 28 + 3)) %}
        {% do starts.append(tidegauge._first_day(month)) %}
    {% endfor %}
    {% for start, end in zip(starts, starts[1:]) %}
        {% do dates.extend([end - start] if periods.months else range(1, end - start) | list + [-1]) %}
    {% endfor %}
    {% do return(dates if periods.months else dates[origin - starts[0]:] | list) %}
{% endmacro %}


{# The hours of a day that a clock change skips or repeats, by the position of each judged day. Zoneless times that are
   read as UTC may be anybody's local ones, so for those the changes of the commonest zones count. #}
{% macro _changed_hours(span, column) %}
    {% set grid, changed = span.grid, {} %}
    {% set is_unknown = grid.zone == "UTC" and column.zone == "UTC" and column.stored_as in ["timestamp", "text"] %}
    {% set zones = [
        "America/New_York", "Europe/London", "Europe/Berlin", "Europe/Athens", "Australia/Sydney", "Pacific/Auckland"
    ] if is_unknown else [grid.zone] %}
    {% for zone in zones %}
        {% for change in tidegauge._clock_changes(zone, (span.first - 2) * 86400, (span.last + 3) * 86400) %}
            {% set walls = [change.instant + change.before + grid.shift, change.instant + change.after + grid.shift] %}
            {% for hour in range(walls | min // 3600, (walls | max - 1) // 3600 + 1) %}
                {% do changed.setdefault(hour // 24 - span.oldest, []).append(hour % 24) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(changed) %}
{% endmacro %}


{# Ascending `instants` on a clock that stands still on closed days: those that are not among the open `weekdays`, if
   any are named, and the `days` listed. Only the difference of two such times means anything. #}
{% macro _open_times(zone, instants, weekdays, days) %}
    {% if not (instants and (weekdays or days)) %} {% do return(instants) %} {% endif %}
    {% set shut = range(7) | reject("in", weekdays) | list if weekdays else [] %}
    {% set listed, by_day, times = [], {}, [] %}
    {% for day in days | unique if (day + 3) % 7 not in shut %} {% do listed.append(day) %} {% endfor %}
    {% for instant, wall in zip(instants, tidegauge._walls(zone, instants)) %}
        {% set day = (wall // 86400) | int %}
        {% if day not in by_day %}
            {% set earlier = (day + 3) // 7 * shut | length + shut | select("lt", (day + 3) % 7) | list | length
                + listed | select("lt", day) | list | length %}
            {% do by_day.update({day: [earlier, (day + 3) % 7 in shut or day in listed]}) %}
        {% endif %}
        {% set earlier, is_closed = by_day[day] %}
        {% do times.append(instant - 86400 * earlier - (wall - 86400 * day if is_closed else 0)) %}
    {% endfor %}
    {% do return(times) %}
{% endmacro %}


{# The position at which the walk begins that judges the position `at` of a calendar. #}
{% macro _walk_start(calendar, at) %} {% do return(([at - calendar.look_back, 0] | max) // 14 * 14) %} {% endmacro %}
