{% macro _check_freshness(test, given) %}
    {% set sql, who, named = test.sql, test.who, given.timestamp_column or given.column_name %}
    {% set limits, ages = {}, {} %}
    {% for level in ["warn", "fail"] %}
        {% set limit = tidegauge._duration(who, level ~ "_after", given[level ~ "_after"]) %}
        {% do limits.update({level: limit}) %}
        {% do ages.update(
            {
                level: (
                    (test.now - tidegauge._before(test.zone, test.now, limit))
                    | round
                    | int
                    if limit
                    else none
                )
            }
        ) %}
    {% endfor %}
    {% if not limits.warn and not limits.fail %}
        {% do tidegauge._stop(
            who, "warn_after or fail_after is needed, as a duration such as 6 hours"
        ) %}
    {% elif ages.warn and limits.fail and ages.warn > ages.fail and (limits.warn.months > 0) == (
        limits.fail.months > 0
    ) %}
        {% do tidegauge._refuse(
            who,
            "warn_after",
            "at most fail_after (" ~ given.fail_after ~ ")",
            given.warn_after,
        ) %}
    {% endif %}
    {% set is_grouped = true if given.group_by else false %}
    {% set test = tidegauge._look(
        test,
        given,
        [tidegauge._key_names(named), test.zone],
        [named],
        is_grouped,
        is_grouped and tidegauge._memo_sql,
    ) %}
    {% set column = tidegauge._time_column(test, "timestamp_column", named, given) %}
    {% if test.task %} {% do return(tidegauge._answer(test)) %} {% endif %}

    {# Five minutes are allowed for clocks that differ, counted from this moment, since the build
       may itself have stamped rows. #}
    {% set horizon = (
        test.now if tidegauge._settings().is_backfill else tidegauge._real_time()
    ) // 1 + 300 %}
    {% set days = [91, 2 * (ages.fail or ages.warn or 0) // 86400 + 1] | max %}
    {% set where = " in the partitions of the last " ~ days ~ " days" if column.partition else "" %}
    {% set scan = tidegauge._scan(
        test,
        tidegauge._ages(
            sql,
            test.source,
            test.groups,
            column,
            test.zone,
            test.now,
            horizon,
            horizon - days * 86400,
        )
        ~ tidegauge._ceilings(ages.warn, ages.fail),
        tidegauge._explain_freshness(sql, test.name, column, limits, where),
        tallies={"groups": "1", "future": "future", "placeholders": "placeholders"},
        facts={"series": "text", "observed": "float"},
        kept="true" if is_grouped else "false",
    ) %}
    {% set counts = scan.tallies %}
    {% if test.groups %}
        {% do tidegauge._refuse_many_groups(test, counts.groups, tidegauge._most_groups()) %}
    {% endif %}
    {% set vanished = tidegauge._vanished_groups(
        test.history.notes.get("memo", {}),
        scan.facts,
        test.history.notes.accept | map(attribute="id") | list,
        test.now,
    ) %}
    {% set future = (
        "left out "
        ~ tidegauge._thousands(counts.future)
        ~ " of its rows, whose "
        ~ column.name
        ~ " is in the future."
    ) %}
    {% do return(
        tidegauge._conclude(
            test,
            scan,
            {
                "notices": ([future] if counts.future else [])
                + tidegauge._placeholder_notices(column.name, counts.placeholders),
                "memo": vanished.memo if is_grouped else none,
                "added": (
                    tidegauge._vanished_findings(
                        vanished.groups, test.groups, ages.fail, test.now
                    )
                    if counts.groups
                    else [
                        {
                            "level": "fail",
                            "sentence": "no timestamp was found in "
                            ~ column.name
                            ~ where
                            ~ ".",
                        }
                    ]
                ),
            },
        )
    ) %}
{% endmacro %}
