{# Times are seconds since 1970. An instant counts them in UTC; a wall time counts them as a zone's clocks show. #}
{% macro _wall(zone, instant) %}
    {% if zone == "UTC" %} {% do return(instant) %} {% endif %}
    {% set within_calendar = [[instant, -62e9] | max, 253e9] | min %}
    {% set local = modules.datetime.datetime.fromtimestamp(within_calendar, modules.pytz.timezone(zone)) %}
    {% do return(instant + local.utcoffset().total_seconds() | int) %}
{% endmacro %}


{# A wall time that happens twice is taken the first time. One that is skipped is read by the clocks of before. #}
{% macro _instant(zone, wall) %}
    {% if zone == "UTC" %} {% do return(wall) %} {% endif %}
    {% set whole = (wall // 1) | int %}
    {% set before = tidegauge._wall(zone, whole - 86400) - (whole - 86400) %}
    {% set after = tidegauge._wall(zone, whole + 86400) - (whole + 86400) %}
    {% if before == after or tidegauge._wall(zone, whole - before) == whole %}
        {% do return(wall - before) %}
    {% endif %}
    {% do return(wall - (after if tidegauge._wall(zone, whole - after) == whole else before)) %}
{% endmacro %}


{# The real time, which `tidegauge_as_of` does not move. #}
{% macro _real_time() %}
    {% do return(modules.datetime.datetime.now(modules.pytz.utc).timestamp()) %}
{% endmacro %}


{# A time as YYYY-MM-DD HH:MM:SS, with microseconds if it has any. #}
{% macro _stamp(seconds) %}
    {% set all_micros = (seconds * 1000000) | round | int %}
    {% set whole, micros = all_micros // 1000000, all_micros % 1000000 %}
    {% set moment = modules.datetime.datetime(1970, 1, 1)
        + modules.datetime.timedelta(days=whole // 86400, seconds=whole % 86400) %}
    {% do return(moment.isoformat()[:19] | replace("T", " ") ~ ("." ~ (micros | string).zfill(6) if micros else "")) %}
{% endmacro %}


{# Months are numbered year * 12 + month - 1, and days from 1970-01-01. #}
{% macro _month_of(wall) %}
    {% set text = tidegauge._stamp(wall // 1) %}
    {% do return(text[:4] | int * 12 + text[5:7] | int - 1) %}
{% endmacro %}


{% macro _first_day(month) %}
    {% if month >= 120000 %} {% do return(2932897) %} {% endif %}
    {% do return((modules.datetime.date(month // 12, month % 12 + 1, 1) - modules.datetime.date(1970, 1, 1)).days) %}
{% endmacro %}


{# The instant a duration before another. Months go by the zone's calendar, to the same day or the last of a shorter
   month. #}
{% macro _before(zone, instant, duration) %}
    {% if not duration %} {% do return(instant) %} {% endif %}
    {% if not duration.months %} {% do return(instant - duration.seconds) %} {% endif %}
    {% set wall = tidegauge._wall(zone, instant) %}
    {% set month = tidegauge._month_of(wall) %}
    {% set day = [
        tidegauge._first_day(month - duration.months) + (wall // 86400) | int - tidegauge._first_day(month),
        tidegauge._first_day(month - duration.months + 1) - 1
    ] | min %}
    {% do return(tidegauge._instant(zone, day * 86400 + wall % 86400) - duration.seconds) %}
{% endmacro %}


{# Each change of a zone's clocks between two instants: its `instant`, and the offsets `before` and `after`. The zone is
   sampled every fortnight, and a change is then narrowed to its quarter hour. #}
{% macro _clock_changes(zone, first, end) %}
    {% set key, known = [zone, first, end] | join(" "), tidegauge._memory().setdefault("clock_changes", {}) %}
    {% if key not in known %}
        {% set changes, last = [], (end // 900) | int + 1 %}
        {% for start in range((first // 900) | int, last, 1344) if zone != "UTC" %}
            {% set span = namespace(low=start, high=[start + 1344, last] | min) %}
            {% set before = tidegauge._wall(zone, span.low * 900) - span.low * 900 %}
            {% set after = tidegauge._wall(zone, span.high * 900) - span.high * 900 %}
            {% if before != after %}
                {% for _ in range(11) %}
                    {% set middle = (span.low + span.high) // 2 %}
                    {% if tidegauge._wall(zone, middle * 900) - middle * 900 == before %}
                        {% set span.low = middle %}
                    {% else %} {% set span.high = middle %}
                    {% endif %}
                {% endfor %}
                {% do changes.append({"instant": span.high * 900, "before": before, "after": after}) %}
            {% endif %}
        {% endfor %}
        {% do known.update({key: changes}) %}
    {% endif %}
    {% do return(known[key]) %}
{% endmacro %}


{# The wall times of ascending `instants`. For many, the zone's changes are looked up once. #}
{% macro _walls(zone, instants) %}
    {% if zone == "UTC" or not instants %} {% do return(instants) %} {% endif %}
    {% set walls = [] %}
    {% if instants | length < 20 %}
        {% for instant in instants %} {% do walls.append(tidegauge._wall(zone, instant)) %} {% endfor %}
        {% do return(walls) %}
    {% endif %}
    {% set first, end = instants[0] // 2419200 * 2419200, (instants[-1] // 2419200 + 1) * 2419200 %}
    {% set changes = tidegauge._clock_changes(zone, first, end) %}
    {% set offsets = [(tidegauge._wall(zone, first) - first) | int] + changes | map(attribute="after") | list %}
    {% for offset, until in zip(offsets, changes | map(attribute="instant") | list + [end + 1]) %}
        {% for instant in instants[walls | length:] %}
            {% if instant >= until %} {% break %} {% endif %}
            {% do walls.append(instant + offset) %}
        {% endfor %}
    {% endfor %}
    {% do return(walls) %}
{% endmacro %}
