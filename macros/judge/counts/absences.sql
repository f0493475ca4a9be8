{# When a series is expected to have rows. docs/detection.md gives these rules. #}
{% macro _absence_tuning() %}
    {% do return({
        "closed_share": 0.5, "weekdays_read": 8, "absences": 1, "absent_share": 0.08, "busy_periods": 7,
        "sparse_share": 0.2
    }) %}
{% endmacro %}


{# What the empty periods of the `past` say of the next one. The past begins at the series' first row, and its present
   level at the position `since`. The empty periods after the last row do not count, or a dead table would become
   normal.

   silence      the next period's place in the present run of empty ones, from 1
   usual        the mean count up to the last row; `missed_rows` is what the silence would have held at that rate
   closed       this weekday is usually empty; it is `always_closed` if all are, and `ever_closes` if any is
   is_regular   it has had rows in 7 periods, and seldom misses one, least of all on this weekday
   never_busy   this weekday has never had rows
   due          for a series that is mostly empty, the fewest rows that it had on this day of the month #}
{% macro _absences(past, marks, dates, since, bucket) %}
    {% set tuned, known = tidegauge._absence_tuning(), past | reject("none") | list %}
    {% set busy = known | select | list %}
    {% set usual = known | sum / known | length if busy else none %}
    {% set is_established = busy | length >= tuned.busy_periods %}
    {% set found = {
        "silence": 1, "usual": usual, "missed_rows": usual or 0,
        "busy_share": busy | length / known | length if known else 0,
        "is_established": is_established, "is_regular": is_established,
        "closed": false, "always_closed": false, "ever_closes": false, "never_busy": false, "due": none
    } %}
    {% do return(found if busy | length == known | length else dict(
        found, **tidegauge._absence_pattern(tuned, found, past, marks, dates, since, bucket)
    )) %}
{% endmacro %}


{# What differs from that which was `found`, for a past that has empty periods. #}
{% macro _absence_pattern(tuned, found, past, marks, dates, since, bucket) %}
    {% set busy, size, week = past | select | list, past | length, 7 if bucket in ["hour", "day"] else 1 %}
    {% set end = size - (past | reverse | list).index(busy[-1]) if busy else 0 %}
    {% set empties, lived = [], past[:end] | reject("none") | list %}
    {% for count, mark in zip(past[:end], marks) %}
        {% do empties.append(none if count is none or mark == "holiday" else 0 if count else 1) %}
    {% endfor %}
    {% set closed, open = [], [] %}
    {% for weekday in range(week) %}
        {% set own = empties[weekday::week] | reject("none") | list %}
        {% set recent = empties[since + (weekday - since) % week::week] | reject("none") | list or own %}
        {% do closed.append(recent != [] and recent | sum >= tuned.closed_share * recent | length) %}
        {% do open.extend([] if closed[-1] else own) %}
    {% endfor %}
    {% set first = [end - week * tuned.weekdays_read, 0] | max %}
    {% set recent = empties[first + (size - first) % week::week] | reject("none") | list %}
    {% set fills_this_weekday = recent | sum <= (0 if bucket == "hour" else tuned.absences)
        and 2 * recent | sum < recent | length %}
    {% set fills_open_days = open | sum <= [tuned.absences + 1, tuned.absent_share * open | length] | max %}
    {% set same_weekday = past[size % week::week] | reject("none") | list %}
    {% set is_sparse, on_date = bucket != "month" and found.busy_share <= tuned.sparse_share, [] %}
    {% for count, date in zip(past[since:], dates[since:]) if is_sparse and date == dates[size] and count is not none %}
        {% do on_date.append(count) %}
    {% endfor %}
    {% set silence = 1 + past[end:] | reject("none") | list | length %}
    {% set usual = lived | sum / lived | length if lived else none %}
    {% do return({
        "silence": silence, "usual": usual, "missed_rows": silence * (usual or 0),
        "closed": closed[size % week], "always_closed": false not in closed,
        "ever_closes": true in closed or lived | length - busy | length > empties | select | sum,
        "never_busy": same_weekday != [] and not same_weekday | select | list,
        "due": on_date | min if on_date[1:] else none,
        "is_regular": found.is_established and fills_this_weekday and fills_open_days
    }) %}
{% endmacro %}
