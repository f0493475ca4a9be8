{% macro _check_time_gaps(test, given) %}
    {% set dialect, who = test.dialect, test.who %}
    {% set grid = tidegauge._bucket(who, given.bucket, test.zone, test.now) %}
    {% set accepted = tidegauge._bucket_ranges(
        grid, tidegauge._time_ranges(who, "accepted_gaps", given.accepted_gaps, test.zone)
    ) %}
    {% set weekdays = tidegauge._weekdays(who, given.weekdays) %}
    {% if weekdays and (grid.months or 86400 % grid.seconds) %}
        {% do tidegauge._refuse(who, "with weekdays, bucket", "a day or an even part of one", given.bucket) %}
    {% endif %}
    {% set trailing = tidegauge._flag(who, "trailing", given.trailing) %}
    {% set delay = tidegauge._duration(who, "delay", given.delay) %}
    {% set last = tidegauge._last_finished(grid, test.now, delay)
        if trailing or delay and (delay.months or delay.seconds)
        else none %}
    {% set measures = [tidegauge._key_names(given.column_name), grid.months, grid.seconds, test.zone] %}
    {% set test = tidegauge._inspected(test, given, measures, [given.column_name]) %}
    {% set column = tidegauge._time_column(test, "column_name", given.column_name, given, grid) %}
    {% if test.task %} {% do return(tidegauge._answer(test)) %} {% endif %}

    {% set steps = tidegauge._bucket_counts(dialect, test.source, test.groups, column, grid)
        ~ tidegauge._bucket_sequences(dialect, grid, last, trailing, ["series"] if test.groups else [])
        ~ tidegauge._gaps(dialect, {"": accepted}, "calendar_gaps" if weekdays else "verdicts")
        ~ (tidegauge._gaps_on_weekdays(dialect, grid, weekdays) if weekdays else "") %}
    {% set explanation = tidegauge._explain_time_gaps(dialect, test.groups, column, grid, weekdays) %}
    {% set scan = tidegauge._scan_gaps(test, steps, explanation, ["placeholders"]) %}
    {% set levels = scan.levels | select("in", ["fail", "pass", "alone", "blank"]) | list %}
    {% set notices = tidegauge._placeholder_notices(column.name, scan.placeholders) %}
    {% if trailing and test.scans and levels in [[], ["blank"]] %}
        {% set sentence = "no timestamp was found in " ~ column.name ~ ", so every " ~ grid.name ~ " is missing." %}
        {% do return(tidegauge._conclude_gaps(test, steps, explanation, {
            "findings": [{"level": "fail", "reason": "no_timestamp", "sentence": sentence}], "notices": notices
        })) %}
    {% endif %}
    {% set alone = column.name ~ (
        " has no rows before the last finished " if last is not none else " has rows in only one "
    ) ~ grid.name %}
    {% do return(
        tidegauge._conclude_gaps(
            test, steps, explanation,
            {
                "findings": scan.findings, "grid": grid,
                "notices": notices + tidegauge._uncompared_notices(levels, column, test.where, alone)
            }
        )
    ) %}
{% endmacro %}
