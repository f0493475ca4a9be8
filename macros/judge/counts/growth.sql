{# The tuned numbers of a whole table's baseline. docs/detection.md explains the method. #}
{% macro _growth_tuning() %}
    {% do return(dict(
        tidegauge._shared_tuning(),
        loads_read=60, loads_to_pace=3, small_loads_to_pace=7, small_loads_longest_wait=3, days_to_fail_a_load=7,
        days_for_weekdays=21, early_or_late=0.15, total_noises=4, load_noises=5, young_widening=3,
        load_limits=[0.2, 0.4], long_quantile=0.85, pause_factor=2, shortest_pause=3600, daily_pause=72000,
        missed_load_share=0.96
    )) %}
{% endmacro %}


{# The estimate for a table, or a group, that is counted whole and now has `observed` rows. Runs that saw the same count
   are one load, and `loads` are the earlier ones, oldest first: each with its `count`, when it `arrived`, its
   `weekday`, how long it was `idle` and whether it was `good`. `now` is one for the present count.

   That is judged against the loads before its own, so testing an unchanged table again changes nothing. The estimate's
   `cause` says when the load or a pause is what is wrong, and not the total. #}
{% macro _growth_estimate(loads, now) %}
    {% set tuned, observed = tidegauge._growth_tuning(), now["count"] %}
    {% set is_unchanged = loads and loads[-1]["count"] == observed %}
    {% set own = loads[-1] if is_unchanged else now %}
    {% set earlier = (loads[:-1] if is_unchanged else loads) | selectattr("good") | list %}
    {% set usual = tidegauge._usual_growth(earlier, own.weekday, tuned) %}
    {% set base = earlier[-1]["count"] if earlier else none %}
    {% set took = own.arrived - earlier[-1].arrived if earlier else 0 %}

    {# The table's loads may have come a little before or after their usual time. #}
    {% set due = took / usual.cadence if usual.cadence else 0 %}
    {% set fewest = (due + tuned.early_or_late) // 1 if usual.is_paced else 0 %}
    {% set most = [0 - (tuned.early_or_late - due) // 1, 1] | max %}
    {% set is_comparable = base is not none and observed is not none %}
    {% set came = (observed - base) / usual.load if is_comparable and usual.load else 0 %}
    {% set expected = observed if observed == base or base is none and own.good
        else [base + usual.load * ([[came, fewest] | max, most] | min), 0] | max if is_comparable
        else none %}
    {% set paused = now.arrived - (earlier[-1] if earlier and observed == base else own).arrived %}

    {# One missed or doubled load barely moves a large total, so on a table that only grows the rows added are judged
       too. They only warn until a whole week has been seen. #}
    {% set low, high, causes = [], [], [] %}
    {% for stretch, limit, load_limit in zip(
        [1, tuned.fail_stretch], [tuned.warn_share, tuned.fail_share], tuned.load_limits
    ) if expected %}
        {% set room = tidegauge._exp([stretch * usual.room, 50] | min) %}
        {% set load_room = tidegauge._exp([stretch * usual.load_room, 50] | min) %}
        {% set bounds = {"total": [expected * ([1 / room, 1 - limit] | min), expected * ([room, 1 + limit] | max)]} %}
        {% if usual.is_paced and observed != base and (stretch == 1 or usual.days >= tuned.days_to_fail_a_load) %}
            {% do bounds.update(load=[
                base + usual.load * fewest * ([1 / load_room, 1 - load_limit] | min),
                base + usual.load * most * ([load_room, 1 + load_limit] | max)
            ]) %}
        {% endif %}
        {% for cause in ["total", "load"] if stretch == 1 and cause in bounds
            and (observed <= bounds[cause][0] or observed >= bounds[cause][1]) %}
            {% do causes.append(cause) %}
        {% endfor %}
        {% set slack = tuned.rows_that_matter if observed else 0 %}
        {% do low.append([bounds.values() | map("first") | max, expected - slack] | min) %}
        {% do high.append([bounds.values() | map("last") | min, expected + slack] | max) %}
    {% endfor %}
    {% set is_stalled = usual.is_paced and paused >= usual.longest_pause %}
    {% do return({
        "state": "stalled" if is_stalled else "judged" if expected or expected == observed else "learning",
        "expected": expected, "typical": expected or none, "low_factor": 1, "must_fill": true if expected else false,
        "low": low or [none, none], "high": high or [none, none],
        "cause": (causes + ["pause" if is_stalled else none])[0],
        "base": base, "took": took, "paused": paused, "cadence": usual.cadence
    }) %}
{% endmacro %}


{# What the earlier `loads` of a whole table show:

   cadence          the usual time between loads
   load             the rows that one usually adds on this `weekday`
   is_paced         the table only grows, by regular loads, so that a load's size and a pause can be judged
   room, load_room  how far the total and one load may be off, in logarithms
   longest_pause    twice the usual pause. Tests that run only after each daily load never see a pause, and there one
                    missing load is enough #}
{% macro _usual_growth(loads, weekday, tuned) %}
    {% set steps, waits = [], [] %}
    {% for base, one in zip(loads, loads[1:]) if one["count"] != base["count"] %}
        {% do waits.append([one.arrived - base.arrived, 1] | max) %}
        {% do steps.append(dict(one, base=base["count"], since=base.arrived)) %}
    {% endfor %}
    {% if not steps %}
        {% do return({"cadence": none, "load": 0, "is_paced": false, "room": 0, "load_room": 0}) %}
    {% endif %}

    {% set cadence, sizes, by_weekday = tidegauge._quantile(waits), [], {} %}
    {% for step, wait in zip(steps, waits) %}
        {% do sizes.append((step["count"] - step.base) / ([(wait / cadence + 0.5) // 1, 1] | max)) %}
        {% do by_weekday.setdefault(step.weekday, []).append(sizes[-1]) %}
    {% endfor %}
    {% set only_grows, days = sizes | min > 0, (steps[-1].arrived - steps[0].since) / 86400 %}
    {% set usual, median = {}, tidegauge._quantile(sizes) %}
    {% for day, own in by_weekday.items() if only_grows and days >= tuned.days_for_weekdays
        and own | length >= tuned.loads_to_pace %}
        {% do usual.update({day: tidegauge._quantile(own)}) %}
    {% endfor %}
    {% set deviations, ratios, count, load = [], [], steps | length, usual.get(weekday, median) %}
    {% for step, size in zip(steps, sizes) %}
        {% do deviations.append((size - usual.get(step.weekday, median)) | abs / ([step.base, 1] | max)) %}
        {% do ratios.append(tidegauge._ln(size / usual.get(step.weekday, median)) | abs if only_grows else 0) %}
    {% endfor %}
    {% set long_wait = tidegauge._quantile(waits, tuned.long_quantile) %}
    {% set long_idle = tidegauge._quantile(steps | map(attribute="idle") | list, tuned.long_quantile) %}
    {# A table that gains a row now and then, as a lookup table does, has no pace to keep. #}
    {% set is_loaded = load >= tuned.rows_that_matter or count >= tuned.small_loads_to_pace
        and long_wait <= tuned.small_loads_longest_wait * cadence %}
    {% do return({
        "cadence": cadence, "load": load, "days": days,
        "is_paced": only_grows and count >= tuned.loads_to_pace and is_loaded,
        "room": tuned.total_noises * deviations | sum / count if count >= tuned.loads_to_pace else 0,
        "load_room": tuned.load_noises * ratios | sum / count * (1 + tuned.young_widening / count)
            + (load | abs + 1) ** -0.5,
        "longest_pause": [
            tuned.shortest_pause,
            [
                tuned.pause_factor * long_wait,
                [tuned.daily_pause, tuned.missed_load_share * long_wait, tuned.pause_factor * long_idle] | max
            ] | min
        ] | max
    }) %}
{% endmacro %}
