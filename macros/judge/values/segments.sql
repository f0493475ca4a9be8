{# The values of one segment column that are off or new, by position, as judge/values/slices.sql weighs them. `counted`
   maps each to its counts, and `calendars` those that are snoozed or accepted to a calendar of their own. #}
{% macro _segment_slices(counted, calendar, positions, calendars, rule) %}
    {% set values, names = tidegauge._with_successors(counted, calendar.totals) %}
    {% set tuned, totals, found = tidegauge._slice_tuning(), calendar.totals, {} %}
    {% set week = 7 if calendar.bucket in ["hour", "day"] else 1 %}
    {% for value, wanted in tidegauge._values_off(values, totals, positions, week).items() %}
        {% set own = calendars.get(value, calendar) %}
        {% for at, part in tidegauge._slice_forecasts(values[value], totals, own, wanted, tuned.fewest_rows).items() %}
            {% set one = tidegauge._weighed_slice([part], totals[at], tuned.segments, tuned) %}
            {% set score = [one.score, tidegauge._growth_score(part, totals[at], tuned) if one.side > 0 else 0]
                | max %}
            {% set successors = names.get(value, []) | selectattr("0", "le", at) | map("last") | list %}
            {% do found.setdefault(at, []).append(dict(
                one, reason="segment", value=(successors or [value])[-1], is_snoozed=own.training[at] is none,
                score=score / (tuned.holiday_room if calendar.marks[at] else 1)
            )) %}
        {% endfor %}
    {% endfor %}
    {% for at in positions if rule.new_values and calendar.bucket != "hour" %}
        {% for one in tidegauge._new_values(values, totals, tidegauge._walk_start(calendar, at), at)
            if rule.direction != "drop" or one.reason == "respelt" %}
            {% set own = calendars.get(one.value, calendar) %}
            {% if own.training[at] is not none and at not in own.restarts %}
                {% do found.setdefault(at, []).append(one) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# For each of the `values`, the `positions` at which it is off its recent counts, by rows that matter and by more than
   chance. Elsewhere it passes without a forecast. #}
{% macro _values_off(values, totals, positions, week) %}
    {% set tuned, found, peaks = tidegauge._slice_tuning(), {}, [] %}
    {% for value, counts in values.items() %} {% do peaks.append((counts | max, value, counts)) %} {% endfor %}
    {% set peaks, ratio = peaks | sort(attribute="0", reverse=true), tuned.near_ratio %}
    {% for at in positions %}
        {% set least = [tuned.rows_that_matter / 2, tuned.near_share * totals[at]] | max %}
        {% for first, end, factor, roots in tidegauge._recent_spans(totals, at, week, tuned) %}
            {% set most = [factor * (end - first), 1] | max %}
            {% for peak, value, counts in peaks %}
                {% if peak * most < least %} {% break %} {% endif %}
                {% set count, usual = counts[at], counts[first:end] | sum * factor %}
                {% if (count - usual) | abs >= least and (count - usual) | abs > ratio * usual
                    and ((count | abs) ** 0.5 - (usual | abs) ** 0.5) | abs >= roots %}
                    {% do found.setdefault(value, {}).update({at: true}) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set ordered = {} %}
    {% for value in values if value in found %} {% do ordered.update({value: found[value] | list}) %} {% endfor %}
    {% do return(ordered) %}
{% endmacro %}


{# A small segment value is so noisy that the forecast's bounds would not show it growing. So its share is also compared
   with the 95th percentile of its earlier shares. The score is 1, which is flagged, at twice that. A value that is
   mostly absent, or has gained few rows, scores 0. #}
{% macro _growth_score(part, total, tuned) %}
    {% set least = [tuned.rows_that_matter, tuned.segments.least_share * total] | max %}
    {% set matters = part.amount - part.expected >= least
        and part.amount ** 0.5 - part.expected ** 0.5 >= tuned.grown_roots %}
    {% if not matters or part.empty_ever >= tuned.grown_absent_share %} {% do return(0) %} {% endif %}
    {% set high = tidegauge._quantile(part.earlier_roots | reject("none") | list, tuned.high_quantile) %}
    {% do return(part.amount / total / high ** 2 / tuned.grown_ratio if high else 0) %}
{% endmacro %}


{# A column such as a month's name hands over from one value to the next. The first handover is news. After it, each
   value that takes over counts as the one before it. This gives the `values` so joined, and for each that was, the
   [position, value] of its successors. #}
{% macro _with_successors(values, totals) %}
    {% set tuned, ending, beginning, joined, names = tidegauge._slice_tuning(), {}, [], {}, {} %}
    {% set busy = zip(range(totals | length), totals) | selectattr("1") | map("first") | list %}
    {% for value, counts in values.items() if busy and not (counts[busy[0]] and counts[busy[-1]])
        and counts | max >= tuned.rows_that_matter %}
        {% set own = zip(range(counts | length), counts) | selectattr("1") | list %}
        {% set before = busy | select("lt", own[0][0]) | list %}
        {% do ending.setdefault(own[-1][0], []).append([value, own[-1][1] / (totals[own[-1][0]] or 1)]) %}
        {% do beginning.extend(
            [[own[0][0], before[-1], value, own[0][1] / (totals[own[0][0]] or 1)]] if before else []
        ) %}
    {% endfor %}
    {% set first_of = {} %}
    {% for first, before, value, share in beginning | sort(attribute="0") %}
        {% set ended = ending.get(before, []) %}
        {% for old, old_share in ended | list
            if share <= tuned.successor_factor * old_share and old_share <= tuned.successor_factor * share
                and old | lower != value | lower %}
            {% do ended.pop(ended.index([old, old_share])) %}
            {% do first_of.update({value: first_of.get(old, value)}) %}
            {% if old in first_of %} {% do names.setdefault(first_of[old], []).append([first, value]) %} {% endif %}
            {% break %}
        {% endfor %}
    {% endfor %}
    {% if not names %} {% do return([values, names]) %} {% endif %}
    {% for value, counts in values.items() %}
        {% set own = first_of.get(value, value) %}
        {% do joined.update({own: zip(joined[own], counts) | map("sum") | list if own in joined else counts}) %}
    {% endfor %}
    {% do return([joined, names]) %}
{% endmacro %}


{# The values that have their first rows of the look-back at the position `at`, and that matter. One that came as
   another vanished `replaces` it.

   A column of very many values always has new ones. So does one where small strangers come and go, as countries do in a
   shop: there only a large one is news, or one that takes the place of a value that came every day. #}
{% macro _new_values(values, totals, start, at) %}
    {% set tuned, total, found = tidegauge._slice_tuning(), totals[at], [] %}
    {% set least, fresh = [tuned.rows_that_matter, tuned.segments.least_share * total] | max, [] %}
    {% for value, counts in values.items() if counts[at] >= least and counts[at - 1] == 0
        and not counts[start:at] | select | list %}
        {% do fresh.append([counts[at], value]) %}
    {% endfor %}
    {% set busy = [] %}
    {% for position in range(start, at) if fresh and totals[position] > 0 %} {% do busy.append(position) %} {% endfor %}
    {% if busy | length < tuned.history_to_judge %} {% do return([]) %} {% endif %}

    {% set known, vanished, irregular, strangers, periods = [], {}, [], [], tuned.history_to_judge %}
    {% for value, counts in values.items() if counts[start:at] | max >= tuned.fewest_rows %}
        {% set past = counts[start:at] | select("ge", tuned.fewest_rows) | list %}
        {% set recent = counts[busy[0 - periods]:at] | select("ge", tuned.fewest_rows) | list %}
        {% set arrival = start + (counts[start:at] | list).index(past[0]) %}
        {% do known.append(past | sum) %}
        {% if not counts[at] and recent | length >= periods - 1 %}
            {% do vanished.update({value: recent | sum / totals[busy[0 - periods]:at] | sum * total}) %}
            {% do irregular.extend([value] if recent | length < periods else []) %}
        {% elif arrival > busy[periods - 1] and past[0] >= tuned.rows_that_matter
            and past[0] < tuned.plain_new_share * totals[arrival] %}
            {% do strangers.append(value) %}
        {% endif %}
    {% endfor %}
    {% if known | length > tuned.category_values or known | sum < tuned.category_share * totals[start:at] | sum %}
        {% do return([]) %}
    {% endif %}
    {% for amount, value in fresh | sort(reverse=true) %}
        {% set alike = [] %}
        {% for old, usual in vanished.items()
            if amount >= tuned.respelt_sizes[0] * usual and amount <= tuned.respelt_sizes[1] * usual
                and not (strangers and old in irregular) %}
            {% do alike.append([0 if old | lower == value | lower else (usual - amount) | abs + 1, old]) %}
        {% endfor %}
        {% set old = (alike | sort)[0][1] if alike else none %}
        {% if alike %} {% do vanished.pop(old) %} {% endif %}
        {% if alike or amount >= tuned.plain_new_share * total or not strangers %}
            {% do found.append({
                "reason": "respelt" if alike else "new_value", "value": value, "amount": amount, "replaces": old
            }) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
