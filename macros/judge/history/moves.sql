{# Rows that are gone from a bucket, and are no loss: they have moved to newer ones, or left a rolling window. #}

{# Did the rows that old buckets lost only move to the newest ones, as they do when the time column is `updated_at`?
   This gives the newest buckets' extra rows, over what their weekday usually ends up with, as a share of the rows lost
   since the run a day ago. Near 1, they moved. #}
{% macro _share_found_again(series, known) %}
    {% set history, amounts, losses, gains = known.history, series.amounts, [], [] %}
    {% for revision in history.revisions if not revision["back"] and revision["bucket"] >= known["trimmed"] %}
        {% do losses.append(revision["before"].get(series.name, 0) - (revision["after"].get(series.name) or 0)) %}
    {% endfor %}
    {% for amount, last in zip(amounts, known.stored) if not history.runs and last and amount is not none %}
        {% do losses.append(last - amount) %}
    {% endfor %}
    {% set lost = losses | select("gt", 0) | sum %}
    {% if not lost %} {% do return(0) %} {% endif %}
    {% set first = (history.runs[0] if history.runs else known.previous).finished + 1 - known.oldest %}
    {% for amount in (amounts + [series.unfinished])[[first, 0] | max:] %}
        {% set others = tidegauge._same_weekdays(amounts, ([first, 0] | max) + loop.index0, history.schedule) %}
        {% set surplus = (amount or 0) - (tidegauge._quantile(others) or 0) %}
        {% do gains.append([surplus, 0] | max if loop.last else surplus) %}
    {% endfor %}
    {% do return(gains | sum / lost) %}
{% endmacro %}


{# If a table only drops its oldest rows as a rolling window does, this gives the first bucket that it still holds.
   Otherwise it gives a bucket before the `oldest`, so that every loss counts.

   A window may drop as many buckets as have finished since the `previous` run, or in a day, but none that is `flagged`.
   If the user has accepted a shorter window, the table `keeps` so many buckets, and may drop older ones at any time. #}
{% macro _trimmed_before(amounts, stored, oldest, flagged, previous, schedule) %}
    {% set busy = amounts | select | list %}
    {% if not busy %} {% do return(oldest - 1) %} {% endif %}
    {% set first = oldest + amounts.index(busy[0]) %}
    {% set gone = stored[:first - oldest] | select | list | length %}
    {% set is_rolling = gone <= [schedule.finished - previous.finished, schedule.step] | max
        and not flagged | select("lt", first) | list %}
    {% set is_outside_window = previous.keeps and first <= schedule.finished - previous.keeps + 2 %}
    {% do return(first if is_rolling or is_outside_window else oldest - 1) %}
{% endmacro %}


{# The other `amounts` on the weekday of the position `at`; of a short table, all the others. #}
{% macro _same_weekdays(amounts, at, schedule) %}
    {% set found = [] %}
    {% for stride in [schedule.week * schedule.step, schedule.step] %}
        {% set others = (amounts[at % stride:at:stride] + amounts[at + stride::stride]) | reject("none") | list %}
        {% do found.extend(others if not found[1:] else []) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
