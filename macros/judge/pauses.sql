{# The tuned numbers of learnt freshness, in seconds where they are times. docs/detection.md explains the method, and
   scores it. #}
{% macro _pause_tuning() %}
    {% do return({
        "days_read": 400, "weeks": 8, "weeks_to_judge": 2, "weeks_to_spare_one": 4, "stretch": 1.25, "slack": 7200,
        "busy_slack": 1800, "busy_pause": 5400, "holiday_slack": 172800, "long_pause": 691200, "long_share": 0.8,
        "longest_stretch": 1.1, "rough_from": 72000, "rough_slack": 259200, "lone_load": 8035200,
        "whole_day_less": 0.25, "rough_factor": 2, "recent_hours": 672, "rare_bursts": 3,
        "batch_hours": 6, "early_share": 0.33, "late_slack": 21600, "late_hours": 2
    }) %}
{% endmacro %}


{# The verdicts on one series' age at the hours of a `clock` from its `first` on. The clock gives each hour's `times`,
   which are on a clock that stands still on closed days, and its holiday `marks`. `loads` are, for each hour (long ago,
   each day) with rows: its `hours` as positions of the clock, and the times of its `earliest` and `newest` row.

   Each verdict has the `load` that is newest, how long it has `waited`, what is `allowed`, and the `basis` of that:

   weekly   the ages at this time of the week. Those of the present pause, and of an outage, are never among them
   holiday  the longest pause
   rough    the same, while there are too few weeks
   rare     the long pauses of a table that is seldom loaded #}
{% macro _pause_verdicts(loads, clock, first) %}
    {% set tuned, hours, times, verdicts = tidegauge._pause_tuning(), loads.hours, clock.times, [] %}
    {% set latest = ([-1] * ([hours[0], 0] | max)) | list %}
    {% for load, following in zip(tidegauge._range(0, hours | length), hours[1:] + [times | length]) if following > 0 %}
        {% do latest.extend([load] * (following - latest | length)) %}
    {% endfor %}
    {% set long = [] %}
    {% for load, newest, earliest in zip(tidegauge._range(1, hours | length), loads.newest, loads.earliest[1:])
        if earliest - newest > tuned["long_pause"] %}
        {% do long.append(load) %}
    {% endfor %}

    {# A table that has missed a day stays flagged, also at times when it usually rests. So the hours of the present
       pause are walked from its start, for up to a week. #}
    {% set start = [hours[latest[first]], first - 167] | max if latest[first] >= 0 else first %}
    {% set pause = namespace(load=none, pattern=none, was_late=false, missed=0) %}
    {% for hour in tidegauge._range(start, times | length) %}
        {% set load = latest[hour] %}
        {% if load < 0 %} {% do verdicts.append({"level": "fail", "load": none}) %} {% continue %} {% endif %}
        {% if load != pause.load %}
            {% set pause.load = load %} {% set pause.was_late = false %} {% set pause.missed = [] %}
            {% set pause.pattern = tidegauge._load_pattern(loads, load, long, tuned) %}
        {% endif %}
        {% set pattern, waited = pause.pattern, [times[hour] - loads.newest[load], 0] | max %}
        {% set weekly = tidegauge._usual_age(loads, latest, long, times, hour, pattern, tuned)
            if not pattern.rare_limit and hour - hours[load] < 24 * 7 * tuned.weeks else none %}
        {% set basis = "rare" if pattern.rare_limit else ("holiday" if clock.marks[hour] else "weekly") if weekly
            else "rough" if pattern.span >= tuned.rough_from else none %}
        {% set longest = tidegauge._longest_pause(loads, load, long, pattern) if basis in ["holiday", "rough"]
            else none %}
        {% set allowed = pattern.rare_limit or (
            weekly.allowed if basis == "weekly" else longest + tuned.holiday_slack if basis == "holiday"
            else tuned.rough_factor * longest + tuned.rough_slack if basis else tuned.lone_load
        ) %}
        {% set is_late = waited > allowed %}
        {% set pause.was_late = pause.was_late or is_late %}
        {% set is_counted = basis == "weekly" and hour > hours[load] and times[hour] > times[hour - 1] %}
        {% set pause.missed = pause.missed[[pause.missed | length - 167, 0] | max:] | list
            + [weekly.busy if is_counted else 0] %}
        {% if hour >= first %}
            {% set is_learning = basis in ["rough", none] %}
            {% set missed_a_day = pause.was_late and pause.missed | sum >= pattern.hours_a_day - tuned.whole_day_less %}
            {% set is_long_overdue = is_late and (basis == "rare" or waited > allowed + tuned.long_pause) %}
            {% set fails = waited > tuned.rough_factor * allowed if is_learning else missed_a_day or is_long_overdue %}
            {% do verdicts.append({
                "level": "fail" if fails else "warn" if is_late else "learning" if is_learning else "pass",
                "load": load, "waited": waited, "allowed": allowed, "basis": basis,
                "usual": weekly.age if basis == "weekly" else none
            }) %}
        {% endif %}
    {% endfor %}
    {% do return(verdicts) %}
{% endmacro %}


{# What the loads up to this one say of the table: the `span` of time that they cover, less outages; the `hours_a_day`
   that a day with rows has; and for a table that is seldom loaded its `rare_limit`. It is so if the `long` pauses take
   most of its time, and its last three bursts of rows were each shorter than one. #}
{% macro _load_pattern(loads, load, long, tuned) %}
    {% set newest, earliest, pauses, bursts = loads.newest, loads.earliest, [], [] %}
    {% set oldest = loads.hours[:load + 1] | select("le", loads.hours[load] - 24 * tuned.days_read) | list | length
        if long else 0 %}
    {% set ends = long | select("le", load) | select("gt", oldest) | list %}
    {% for end in ends %} {% do pauses.append(earliest[end] - newest[end - 1]) %} {% endfor %}
    {% for begins, end in zip([oldest] + ends, ends + [load + 1]) %}
        {% do bursts.append(newest[end - 1] - earliest[begins]) %}
    {% endfor %}
    {% set is_rare = pauses and pauses | sum >= tuned.long_share * (pauses | sum + bursts | sum)
        and (bursts | reverse | list)[:tuned.rare_bursts] | max < tuned.long_pause %}
    {% set limits = [(tuned.longest_stretch if pauses[2:] else tuned.stretch) * pauses | max]
        + ([tuned.stretch * (pauses | sum - pauses | max) / (pauses | length - 1)] if pauses[1:] else []) if is_rare
        else [none] %}

    {% set recent = [load - tuned.recent_hours, 0] | max %}
    {% set recent = recent
        + loads.hours[recent:load + 1] | select("le", loads.hours[load] - tuned.recent_hours) | list | length %}
    {% set days = dict.fromkeys(loads.days[recent:load + 1]) | length %}
    {% do return({
        "rare_limit": limits | min, "span": bursts | sum, "recent": recent,
        "hours_a_day": (load + 1 - recent) / days if recent < load else 1
    }) %}
{% endmacro %}


{# The longest pause of the four weeks up to a load that was no outage. #}
{% macro _longest_pause(loads, load, long, pattern) %}
    {% set pauses = [0] %}
    {% for end in range(pattern.recent + 1, load + 1) if end not in long %}
        {% do pauses.append(loads.newest[end] - loads.newest[end - 1]) %}
    {% endfor %}
    {% do return(pauses | max) %}
{% endmacro %}


{# How old the newest row usually is at this `hour` of the week, by the earlier weeks; none if they are too few.

   age      the longest age of those weeks, or with enough weeks the second longest. If a load came in the hour before, the
            age before that load counts, since it could as well have come a little later
   allowed  the age from which the test warns
   busy     the share of those weeks in which rows came in this hour

   A table that has rows in only a few hours of the day is loaded in batches, which may be early or late. A batch may
   come early by a third of the time between batches, and is missed only two hours after it was due. #}
{% macro _usual_age(loads, latest, long, times, hour, pattern, tuned) %}
    {% set hours, newest, load = loads["hours"], loads["newest"], latest[hour] %}
    {% set is_batch = pattern["hours_a_day"] <= tuned["batch_hours"] %}
    {% set early = tuned["early_share"] * 86400 / pattern["hours_a_day"] if is_batch else 0 %}
    {% set late, waited = tuned["late_hours"] if is_batch else 0, times[hour] - newest[load] %}
    {% set ages, lengths, busy = [], [], [] %}
    {% for week in range(1, tuned["weeks"] + 1) %}
        {% set then = hour - 168 * week %}
        {% set last = latest[then] if then <= hours[load] else -1 %}
        {% if last >= 0 and last + 1 not in long and (last < load or then == hours[load]) %}
            {% set age = times[then] - newest[last] %}
            {% set before = latest[then - late - 1] if latest[then - late - 1] >= 0 and latest[then - late - 1]
                + 1 not in long else last %}
            {% do ages.append(
                times[then] - newest[before] if before < last else waited if age < waited and waited <= age + early
                    else age
            ) %}
            {% do lengths.append(newest[last + 1] - newest[last] if last < load else 0) %}
            {% set due = latest[then - late] %}
            {% do busy.append(
                1 if due >= 0 and hours[due] == then - late and times[then] - newest[due] + early < waited else 0
            ) %}
        {% endif %}
    {% endfor %}
    {% if ages | length < tuned["weeks_to_judge"] or not load %} {% do return(none) %} {% endif %}
    {% set spared = -2 if ages | length >= tuned["weeks_to_spare_one"] else -1 %}
    {% set age = (ages | sort)[spared] %}
    {% set is_busy = spared == -2 and age <= tuned["busy_pause"]
        and (lengths | sort)[spared] <= tuned["busy_pause"] + tuned["busy_slack"] %}
    {% do return({
        "age": age, "allowed": tuned["stretch"] * age + (tuned["busy_slack"] if is_busy else tuned["slack"]),
        "busy": busy | sum / busy | length
    }) %}
{% endmacro %}
