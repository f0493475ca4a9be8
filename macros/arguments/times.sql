{# A duration in seconds, or none when unset. #}
{% macro _duration(t, argument, value, allowed="a duration such as 90 minutes or 2 days") %}
    {% if value is none %} {% do return(none) %} {% endif %}
    {% set part = (
        "(\\d+(?:\\.\\d+)?) *(s(?:ec(?:ond)?s?)?|min(?:ute)?s?|h(?:ours?|rs?)?"
        ~ "|d(?:ays?)?|w(?:eeks?)?)(?![a-z]),? *"
    ) %}
    {% set text = value | string | trim | lower %}
    {% if text != "0" and not modules.re.fullmatch("(?:" ~ part ~ ")+", text) %}
        {% do tidegauge._refuse(t, argument, allowed, value) %}
    {% endif %}
    {% set sizes = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800} %}
    {% set seconds = [] %}
    {% for amount, unit in modules.re.findall(part, text) %}
        {% do seconds.append(amount | float * sizes[unit[0]]) %}
    {% endfor %}
    {% if seconds | sum > 100 * 366 * 86400 %}
        {% do tidegauge._refuse(t, argument, "at most 100 years", value) %}
    {% endif %}
    {% do return(seconds | sum | round | int) %}
{% endmacro %}


{# A zone's own name, from the argument or else the var. #}
{% macro _zone(t, value) %}
    {% set argument = "tidegauge_timezone" if value is none else "timezone" %}
    {% set value = tidegauge._setting("tidegauge_timezone", "UTC") if value is none else value %}
    {% set wanted = value | string | trim | lower | replace(" ", "_") %}
    {% if wanted in ["utc", "etc/utc", "z"] %} {% do return("UTC") %} {% endif %}
    {% for name in modules.pytz.all_timezones if name.lower() == wanted %}
        {% do return(name) %}
    {% endfor %}
    {% do tidegauge._refuse(t, argument, "a zone name such as Europe/Berlin", value) %}
{% endmacro %}


{# A date or time as `wall` seconds since 1970, its UTC `offset` if it has one, and
   whether it `is_date`. The year comes first, or the month is a word: 03/04/2024 could
   be either of two days. #}
{% macro _moment(t, argument, value) %}
    {% set text = namespace(iso=value | string | trim | lower) %}
    {% set months = "jan feb mar apr may jun jul aug sep oct nov dec".split() %}
    {% for month in months if month in text.iso %}
        {% set iso = "\\g<y>-" ~ (months.index(month) + 1) ~ "-\\g<d>" %}
        {% set day, name = "(?P<d>\\d\\d?)", month ~ "[a-z]*" %}
        {% for pattern in [day ~ "[ .-]+" ~ name, name ~ "[ .]+" ~ day] %}
            {% set text.iso = modules.re.sub(
                "^" ~ pattern ~ "[ ,.-]+(?P<y>\\d{4})", iso, text.iso
            ) %}
        {% endfor %}
    {% endfor %}
    {% set found = modules.re.fullmatch(
        "([1-9]\\d{3})(?:[-/.](\\d\\d?)[-/.](\\d\\d?)|(\\d\\d)(\\d\\d))"
        ~ "(?:[t ]+([01]?\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d(?:\\.\\d+)?))?"
        ~ " ?(z|utc|[-+]\\d\\d(?::?\\d\\d)?)?)?",
        text.iso,
    ) %}
    {% set g = found.groups() if found else [none] * 9 %}
    {% set month, day = (g[1] or g[3]) | int, (g[2] or g[4]) | int %}
    {% set date = (
        1 <= month <= 12
        and day
        and (
            modules.datetime.date(g[0] | int, month, 1)
            + modules.datetime.timedelta(day - 1)
        )
    ) %}
    {% if not date or date.month != month %}
        {% do tidegauge._refuse(
            t, argument, "a real date, year first, such as 2024-12-25", value
        ) %}
    {% endif %}
    {% set zone = (g[8] or "") | replace(":", "") %}
    {% set offset = (zone[1:3] | int * 3600 + zone[3:] | int * 60) * (-1 if "-" in zone else 1) %}
    {% set clock = g[5] | int * 3600 + g[6] | int * 60 + g[7] | float %}
    {% do return(
        {
            "wall": (date.toordinal() - 719163) * 86400 + clock,
            "offset": offset if zone else none,
            "is_date": g[5] is none,
        }
    ) %}
{% endmacro %}


{# Dates, times and ranges of them as [first, last] instants. A date is its whole day. #}
{% macro _periods(t, argument, value) %}
    {% set periods = [] %}
    {% for pair in tidegauge._ranges(t, argument, value) %}
        {% set ends = [] %}
        {% for item in pair %}
            {% set at = tidegauge._moment(t, argument, item) %}
            {% set wall = at.wall + (86399 if at.is_date and loop.last else 0) %}
            {% do ends.append(
                tidegauge._instant(t.zone, wall) if at.offset is none else wall - at.offset
            ) %}
        {% endfor %}
        {% if ends[0] > ends[1] %}
            {% do tidegauge._refuse(
                t, argument, "ranges that run forwards", pair | join(" to ")
            ) %}
        {% endif %}
        {% do periods.append(ends) %}
    {% endfor %}
    {% do return(periods) %}
{% endmacro %}


{# Days of the week as numbers, Monday 0; empty when unset. #}
{% macro _weekdays(t, value) %}
    {% set names = "monday tuesday wednesday thursday friday saturday sunday".split() %}
    {% set days = [] %}
    {% set words = modules.re.findall("[^, ]+", tidegauge._listed(value) | join(",")) %}
    {% for word in words or ([] if value is none else [value]) %}
        {% for name in names if word | length > 2 and name.startswith(word | lower) %}
            {% do days.append(names.index(name)) %}
        {% else %}
            {% do tidegauge._refuse(
                t, "weekdays", "a list of mon, tue, wed, thu, fri, sat or sun", word
            ) %}
        {% endfor %}
    {% endfor %}
    {% do return(days | unique | sort) %}
{% endmacro %}
