{# The tuned numbers of a day that stands out each month. #}
{% macro _monthly_tuning() %} {% do return({"least_at_an_end": 1.1, "least_ratio": 1.5, "noises": 6}) %} {% endmacro %}


{# How much of each count the calendar explains, beyond its weekday, as a factor by position. `days` has the calendar's
   `dates`, `weekdays` and `marks` from the first count on. The first `opening` counts are never judged. #}
{% macro _calendar_factors(bucket, counts, days, opening) %}
    {% if bucket == "month" %} {% do return(tidegauge._month_length_factors(counts, days.dates, opening)) %} {% endif %}
    {% set factors = {} %}
    {% for date in (tidegauge._dates_to_try(counts, days) if days.dates else []) %}
        {% do factors.update(tidegauge._monthly_factors(counts, days, date)) %}
    {% endfor %}
    {% do return(factors) %}
{% endmacro %}


{# A month's length counts if the opening months are steadier by the day than by the month. #}
{% macro _month_length_factors(counts, lengths, opening) %}
    {% set by_month, by_day, factors = [], [], {} %}
    {% for count, following, days, following_days in zip(counts[:opening], counts[1:opening], lengths, lengths[1:])
        if count and following %}
        {% do by_month.append((following / count - 1) | abs) %}
        {% do by_day.append((following / following_days / count * days - 1) | abs) %}
    {% endfor %}
    {% for days in lengths[:counts | length] if by_day | sum < by_month | sum %}
        {% do factors.update({loop.index0: days / 30}) %}
    {% endfor %}
    {% do return(factors) %}
{% endmacro %}


{# A month's first and last day, and each other date that has twice had half as much again as the weekday before and
   after it, or has had that on a working day beside it. #}
{% macro _dates_to_try(counts, days) %}
    {% set least, busy, peaks, found = tidegauge._monthly_tuning().least_ratio, counts | select | sort, [], [] %}
    {% if not busy or busy[-1] < least * busy[busy | length // 2] %} {% do return([1, -1]) %} {% endif %}
    {% for position, count, before, after in zip(range(counts | length), counts, [0] * 7 + counts, counts[7:] + [0] * 7)
        if count and (before or after) %}
        {% if count > least * (before or 0) and count > least * (after or 0) %}
            {% do peaks.append(position) %}
        {% endif %}
    {% endfor %}
    {% for position in peaks if peaks[1:] %}
        {% do found.extend(days.dates[[position - 3, 0] | max:position + 4]) %}
    {% endfor %}
    {% set dates = [] %}
    {% for date in found | unique if date > 1 and found.count(date) > 1 %} {% do dates.append(date) %} {% endfor %}
    {% do return(dates + [1, -1]) %}
{% endmacro %}


{# The factors by which one `date` of the month is expected to differ from its weekday, by position.

   Take a payday on the 25th. If that is a Saturday, its rows may come on that day, on the Friday before or on the
   Monday after. So we follow all three rules from month to month. A rule holds if its day was well above its weekday in
   every earlier month, and in two at least; the smallest of those ratios is its factor. If several rules hold and now
   fall on different days, the peak may come on any of them, and is expected by the last. #}
{% macro _monthly_factors(counts, days, date) %}
    {% set tuned, factors, earlier = tidegauge._monthly_tuning(), {}, {0: [], -1: [], 1: []} %}
    {% set dates, at = days.dates[:counts | length + 4] | list, namespace(position=-1) %}
    {% for _ in range(dates.count(date)) %}
        {% set position = at.position + 1 + (dates[at.position + 1:] | list).index(date) %}
        {% set at.position = position %}
        {% set due, moved, is_day_off = {}, {}, tidegauge._working_day(days, position, 1) != position %}
        {% for step, seen in earlier.items() %}
            {% do moved.update({
                step: tidegauge._working_day(days, position, step) if step and is_day_off else position
            }) %}
            {% if seen[1:] %}
                {% set ratios, is_end = seen | map("first") | list, date in [1, -1] and not step %}
                {% set least = [
                    tuned.least_at_an_end if is_end else tuned.least_ratio,
                    1 + tuned.noises * seen | map("last") | sum / seen | length
                ] | max %}
                {% if ratios | min > least %} {% do due.update({moved[step]: ratios | min}) %}
                {% elif is_end and ratios | max < 1 / least %} {% do due.update({position: ratios | max}) %}
                {% endif %}
            {% endif %}
        {% endfor %}
        {% for day, factor in due | dictsort %}
            {% set own = not loop.last and tidegauge._against_its_weekday(counts[:day + 1], day, 1) %}
            {% if loop.last or own and own[0] > factor ** 0.5 %}
                {% do factors.update({day: factor}) %} {% break %}
            {% endif %}
        {% endfor %}
        {% if loop.last %} {% break %} {% endif %}
        {% set own = tidegauge._against_its_weekday(counts, position, 2) %}
        {% for step, day in moved.items() %}
            {% set one = own if day == position else tidegauge._against_its_weekday(counts, day, 2) %}
            {% do earlier[step].extend([one] if one else []) %}
        {% endfor %}
        {# One ordinary month rules a date out, and most have had one by now. #}
        {% set least = tuned.least_at_an_end if date in [1, -1] else tuned.least_ratio %}
        {% set may_dip = date in [1, -1] and (earlier[0] + [(0, 0)]) | map("first") | max < 1 / least %}
        {% set lowest = earlier.values() | select | map("min") | map("first") | list %}
        {% if not may_dip and lowest | length == 3 and lowest | max <= least %} {% break %} {% endif %}
    {% endfor %}
    {% do return(factors) %}
{% endmacro %}


{# The nearest position that is no weekend or holiday, going by `step`. Day 0 of the week is a Thursday. #}
{% macro _working_day(days, position, step) %}
    {% for day in range(position, position + 4 * step, step)
        if (days.weekdays[0] + day) % 7 not in [2, 3] and (day < 0 or days.marks[day:day + 1] | join != "holiday") %}
        {% do return(day) %}
    {% endfor %}
    {% do return(position + 4 * step) %}
{% endmacro %}


{# A count against its weekday in the two weeks on each side: [its ratio to their median, how far they typically are
   from that]. The least counts twice, since another may be a peak too. None unless it has rows, and so do the `fewest`
   of them. #}
{% macro _against_its_weekday(counts, position, fewest) %}
    {% set around, deviations = [], [] %}
    {% for other in [position - 14, position - 7, position + 7, position + 14]
        if other >= 0 and other < counts | length and (counts[other] or 0) > 0 %}
        {% do around.append(counts[other]) %}
    {% endfor %}
    {% set has_rows = position >= 0 and position < counts | length and (counts[position] or 0) > 0 %}
    {% if around | length < fewest or not has_rows %} {% do return(none) %} {% endif %}
    {% set around = (around + [around | min]) | sort %}
    {% set low, high = (around | length - 1) // 2, around | length // 2 %}
    {% set usual = (around[low] + around[high]) / 2 %}
    {% for count in around %} {% do deviations.append((count / usual - 1) | abs) %} {% endfor %}
    {% set deviations = deviations | sort %}
    {% do return((counts[position] / usual, (deviations[low] + deviations[high]) / 2)) %}
{% endmacro %}


{# Hourly `values` as a list for each of some `hours` of the day, or of all, with a value for each day; any others as
   one list. An hour that the clocks skip is none, and of one that they repeat the first is kept. #}
{% macro _by_hour_of_day(values, calendar, hours=none) %}
    {% if calendar.bucket != "hour" %} {% do return([values]) %} {% endif %}
    {% set even, lists = namespace(kept=values), [] %}
    {% for slot, hours in calendar.splices if slot < even.kept | length %}
        {% set even.kept = (
            even.kept[:slot] + [none] * ([hours, 0] | max) + even.kept[slot - ([hours, 0] | min):]
        ) | list %}
    {% endfor %}
    {% for hour in hours or range(24) %} {% do lists.append((even.kept[hour::24] + [none]) | list) %} {% endfor %}
    {% do return(lists) %}
{% endmacro %}
