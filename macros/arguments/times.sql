{# A duration as `months` and `seconds`, or none when unset. #}
{% macro _duration(who, argument, value, allowed="a duration such as 90 minutes or 2 days") %}
    {% if value is none %} {% do return(none) %} {% endif %}
    {% set unit = "(?:s(?:ec(?:ond)?s?)?|min(?:ute)?s?|h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?)?|mo(?:nth)?s?|y(?:ears?|rs?)?)(?![a-z])" %}
    {% set part = "\\d+(?:\\.\\d+)? *" ~ unit %}
    {% set text = value | string | trim | lower %}
    {% if text != "0" and not modules.re.search("^(?:" ~ part ~ ",? *)+$", text) %}
        {% do tidegauge._refuse(who, argument, allowed, value) %}
    {% endif %}
    {% set total = namespace(months=0, seconds=0) %}
    {% for piece in modules.re.findall(part, text) %}
        {% set amount, word = modules.re.sub("[ a-z]", "", piece) | float, modules.re.sub("[^a-z]", "", piece) %}
        {% if word[:2] == "mo" or word[0] == "y" %}
            {% set total.months = total.months + amount * (12 if word[0] == "y" else 1) %}
        {% else %}
            {% set total.seconds = total.seconds
                + amount * {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}[word[0]] %}
        {% endif %}
    {% endfor %}
    {% if total.months * 30.5 + total.seconds / 86400 > 36600 %}
        {% do tidegauge._refuse(who, argument, "at most 100 years", value) %}
    {% elif total.months % 1 %}
        {% do tidegauge._refuse(who, argument, "a whole number of months", value) %}
    {% endif %}
    {% do return({"months": total.months | int, "seconds": (total.seconds + 0.5) | int}) %}
{% endmacro %}


{# A time of day in seconds from midnight. YAML reads 5:00 as 300 and 5:00:00 as 18,000, and those are taken as they
   were meant. #}
{% macro _time_of_day(who, argument, value) %}
    {% set text = value | string | trim | lower %}
    {% set number = text | int if modules.re.search("^\\d{2,5}$", text) and not text.startswith("0") else 0 %}
    {% if number >= 60 and number <= 1440 %} {% do return(number * 60 % 86400) %} {% endif %}
    {% if number >= 3600 and number <= 86400 and number % 60 == 0 %} {% do return(number % 86400) %} {% endif %}
    {% set found = tidegauge._captures("(\\d\\d?)(?:[:.]([0-5]\\d)(?::00)?)? ?(?:([ap])\\.?m\\.?)?", text, 3) %}
    {% if not found or found[0] | int * 60 + found[1] | int > (779 if found[2] else 1440) %}
        {% do tidegauge._refuse(who, argument, 'a time of day in quotes, such as "05:00"', value) %}
    {% endif %}
    {% set hour = found[0] | int % 12 + (12 if found[2] == "p" else 0) if found[2] else found[0] | int %}
    {% do return((hour * 3600 + found[1] | int * 60) % 86400) %}
{% endmacro %}


{# The grid of a `bucket` argument. #}
{% macro _bucket(who, bucket, zone, now) %}
    {% set allowed = "hour, day, week, month, quarter, year or a duration such as 15 minutes" %}
    {% set name = bucket | string | trim | lower %}
    {% set named = {
        "months": {"month": 1, "quarter": 3, "year": 12}.get(name, 0),
        "seconds": {"hour": 3600, "day": 86400, "week": 604800}.get(name, 0)
    } %}
    {% set length = named if named.months or named.seconds else tidegauge._duration(who, "bucket", bucket, allowed) %}
    {% if not length or (length.months > 0) == (length.seconds > 0) %}
        {% do tidegauge._refuse(who, "bucket", allowed, bucket) %}
    {% endif %}
    {% do return(tidegauge._grid(length, zone, now)) %}
{% endmacro %}


{# A zone's own name, from the `argument` or else the var that stands behind it. dbt 2 has no list of zones, and itself
   refuses a name that it does not know. #}
{% macro _zone(who, argument, value) %}
    {% set source = "tidegauge_" ~ argument if value is none else argument %}
    {% set value = tidegauge._settings()[argument] if value is none else value %}
    {% set wanted = value | string | trim | lower | replace(" ", "_") %}
    {% if wanted in ["utc", "etc/utc", "z"] %} {% do return("UTC") %} {% endif %}
    {% if tidegauge._is_dbt_2() %} {% do return(modules.pytz.timezone(wanted) | string) %} {% endif %}
    {% for name in modules.pytz.all_timezones if name.lower() == wanted %}
        {% do return(name) %}
    {% endfor %}
    {% do tidegauge._refuse(who, source, "a zone name such as Europe/Berlin", value) %}
{% endmacro %}


{% macro _moment(who, argument, value) %}
    {% set moment = tidegauge._parse_moment(value) %}
    {% if not moment %}
        {% do tidegauge._refuse(who, argument, "a real date, year first, such as 2024-12-25", value) %}
    {% endif %}
    {% do return(moment) %}
{% endmacro %}


{# A date or time as `wall` seconds since 1970, its UTC `offset` if it has one, and whether it `is_date`; or none. The
   year comes first, or the month is a word: 03/04/2024 could be either of two days. #}
{% macro _parse_moment(value) %}
    {% set text = namespace(iso=value | string | trim | lower) %}
    {% set months = "jan feb mar apr may jun jul aug sep oct nov dec".split() %}
    {% for month in months if month in text.iso %}
        {% set iso = "\\g<y>-" ~ (months.index(month) + 1) ~ "-\\g<d>" %}
        {% set day, name = "(?P<d>\\d\\d?)(?:st|nd|rd|th)?", month ~ "[a-z]*" %}
        {% for pattern in [day ~ "[ .-]+" ~ name, name ~ "[ .]+" ~ day] %}
            {% set text.iso = modules.re.sub("^" ~ pattern ~ "[ ,.-]+(?P<y>\\d{4})", iso, text.iso) %}
        {% endfor %}
    {% endfor %}
    {% set found = tidegauge._captures(
        "([1-9]\\d{3})(?:[-/.](\\d\\d?)[-/.](\\d\\d?)|(\\d\\d)(\\d\\d))"
            ~ "(?:[t ]+([01]?\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d(?:\\.\\d+)?))? ?(z|utc|[-+]\\d\\d(?::?\\d\\d)?)?)?",
        text.iso, 9
    ) %}
    {% if not found %} {% do return(none) %} {% endif %}
    {% set month, day = (found[1] or found[3]) | int, (found[2] or found[4]) | int %}
    {% if month < 1 or month > 12 or day < 1 %} {% do return(none) %} {% endif %}
    {% set number = found[0] | int * 12 + month - 1 %}
    {% set date = tidegauge._first_day(number) + day - 1 %}
    {% if date >= tidegauge._first_day(number + 1) %} {% do return(none) %} {% endif %}
    {% set zone = found[8] | replace(":", "") %}
    {% set offset = (zone[1:3] | int * 3600 + zone[3:] | int * 60) * (-1 if "-" in zone else 1) %}
    {% do return({
        "wall": date * 86400 + found[5] | int * 3600 + found[6] | int * 60 + (found[7] or "0") | float,
        "offset": offset if zone else none, "is_date": not found[5]
    }) %}
{% endmacro %}


{# Dates, times and ranges of them as [first, last] instants. A date is its whole day. #}
{% macro _time_ranges(who, argument, value, zone) %}
    {% set ranges = [] %}
    {% for pair in tidegauge._ranges(who, argument, value) if value is not none %}
        {% set ends = [] %}
        {% for item in pair %}
            {% set at = tidegauge._moment(who, argument, item) %}
            {% set wall = at.wall + (86399 if at.is_date and loop.last else 0) %}
            {% do ends.append(tidegauge._instant(zone, wall) if at.offset is none else wall - at.offset) %}
        {% endfor %}
        {% if ends[0] > ends[1] %}
            {% do tidegauge._refuse(who, argument, "ranges that run forwards", pair | join(" to ")) %}
        {% endif %}
        {% do ranges.append(ends) %}
    {% endfor %}
    {% do return(ranges) %}
{% endmacro %}


{# Days of the week as numbers, Monday 0; empty when unset. #}
{% macro _weekdays(who, value) %}
    {% set names = "monday tuesday wednesday thursday friday saturday sunday".split() %}
    {% set days = [] %}
    {% set words = modules.re.findall("[^, ]+", tidegauge._listed(value) | join(",")) %}
    {% for word in words or ([] if value is none else [value]) %}
        {% for name in names if word | length > 2 and name.startswith(word | lower) %}
            {% do days.append(names.index(name)) %}
        {% else %}
            {% do tidegauge._refuse(who, "weekdays", "a list of mon, tue, wed, thu, fri, sat or sun", word) %}
        {% endfor %}
    {% endfor %}
    {% do return(days | unique | sort) %}
{% endmacro %}


{# `holidays` as a `country` code, or as the numbers of the `days` listed. #}
{% macro _holidays(who, value, zone) %}
    {% if value is none %} {% do return({"country": none, "days": []}) %} {% endif %}
    {% if value is boolean %}
        {% do tidegauge._stop(
            who, 'holidays must be a country code or a list of dates; YAML reads NO as false, so quote it: "NO"'
        ) %}
    {% endif %}
    {% set code = tidegauge._listed(value) | join(",") | trim | upper | replace("_", "-") %}
    {% if modules.re.search("^[A-Z]{2,3}(-[A-Z0-9]{1,6})?$", code) %}
        {% do return({"country": code, "days": []}) %}
    {% elif value is string and not modules.re.search("\\d", code) %}
        {% do tidegauge._refuse(who, "holidays", "a country code such as US or DE-BY, or a list of dates", value) %}
    {% endif %}
    {% set days = [] %}
    {% for first, last in tidegauge._bucket_ranges(
        tidegauge._bucket(who, "day", zone, 0), tidegauge._time_ranges(who, "holidays", value, zone)
    ) %}
        {% do days.extend(range(first, last + 1)) %}
    {% endfor %}
    {% do return({"country": none, "days": days}) %}
{% endmacro %}
