{% macro _check_metrics(test, given) %}
    {% set sql, who = test.sql, test.who %}
    {% set own_tags = tidegauge._parse_tags(given.metric_tags) %}
    {% if own_tags is none %}
        {% do tidegauge._refuse(
            who, "metric_tags", "a mapping such as {env: prod}", given.metric_tags
        ) %}
    {% endif %}
    {% set rescan_last = tidegauge._number(who, "rescan_last", given.rescan_last, "whole") or 0 %}
    {% set also = (
        given.partition_by or tidegauge._invocation().full_refresh
    ) and tidegauge._known_partitions_sql %}
    {% set looked = tidegauge._look(
        test,
        given,
        [],
        tidegauge._checked_columns(given.checks) + [given.partition_by],
        true,
        also,
    ) %}
    {% set checks = tidegauge._metric_checks(
        looked,
        given.checks,
        tidegauge._analyzers(),
        tojson(own_tags, sort_keys=true),
        given.history_key is not none,
    ) %}
    {% set series = checks | map(attribute="series") | list %}
    {% set test = dict(
        looked,
        history=tidegauge._history(
            looked.history, looked.history.all_notes, test.id, test.zone, series
        ),
    ) %}
    {% set column = given.partition_by and tidegauge._column(
        test, "partition_by", given.partition_by
    ) %}
    {% if test.task %} {% do return(tidegauge._answer_metrics(test, checks)) %} {% endif %}

    {% set notes, passes = test.history.notes, tidegauge._metric_passes(
        sql, checks, true if column else false
    ) %}
    {% set is_rebuilt = test.live and tidegauge._is_rebuilt_now(test.node_id) %}
    {% set partitions = passes.get("merged") and tidegauge._partitions(
        test.history,
        column,
        passes.merged,
        [] if is_rebuilt else notes.partition,
        rescan_last,
    ) %}
    {% set watched, aliases = checks | selectattr("anomaly") | list, {} %}
    {% for check in checks if check.series != check.definition and check.definition not in series %}
        {% do aliases.update({check.definition: check.series}) %}
    {% endfor %}
    {% set facts = dict.fromkeys(
        ["observed", "computed", "left_out", "expected", "low", "high"], "float"
    ) %}
    {% set scan = tidegauge._scan(
        test,
        tidegauge._metric_values(
            sql, tidegauge._all_rows(test, given), passes, partitions
        )
        ~ (
            tidegauge._measurement_history(test.history, "metrics", [], aliases)
            if watched
            else ""
        )
        ~ tidegauge._metric_verdicts(
            sql, checks, test.zone, test.now, test.history.is_snoozed
        ),
        tidegauge._explain_metrics(sql, test.name, checks),
        facts=dict(
            facts,
            bucket="integer",
            level="text",
            fact="text",
            label="text",
            packed="text",
        ),
        kept="true",
    ) %}

    {% set states = scan.facts | selectattr("fact", "eq", "state") | list %}
    {% for state in states if state.label is none %}
        {% do tidegauge._stop(
            who,
            "partition_by must give at most "
            ~ tidegauge._thousands(partitions.most)
            ~ " partitions; got "
            ~ state.packed,
        ) %}
    {% endfor %}
    {% set verdicts = [] %}
    {% for row in scan.facts | rejectattr("fact") %}
        {% do verdicts.append([row.bucket | int, row]) %}
    {% endfor %}
    {% set judged = zip(checks, verdicts | sort(attribute="0") | map("last") | list) | list %}
    {% set tags = tojson(dict(tidegauge._settings().tags, **own_tags), sort_keys=true) %}
    {% do return(
        tidegauge._conclude(
            test,
            scan,
            {
                "notices": tidegauge._metric_notices(judged),
                "records": {
                    "measurements": tidegauge._metric_records(
                        judged, scan.facts | selectattr("fact", "eq", "bin") | list, tags
                    ),
                    "states": tidegauge._state_records(
                        partitions,
                        states,
                        notes.stale + (notes.partition if is_rebuilt else []),
                    ),
                },
                "needs_history": watched != [],
            },
        )
    ) %}
{% endmacro %}


{# Answer the command's task; for the report, with each check's last values. #}
{% macro _answer_metrics(test, checks) %}
    {% set about = [] %}
    {% for check in checks %}
        {% do about.append(
            {
                "series": check.series,
                "metric": check.metric,
                "instance": check.instance,
                "label": check.label,
                "anomaly": check.anomaly,
            }
        ) %}
    {% endfor %}
    {% set wanted = (
        "series in (" ~ tidegauge._texts(checks | map(attribute="series") | list) ~ ")"
    ) %}
    {% set history = test.task.get("points") and tidegauge._fetch_stored(
        test.sql,
        ["series", "age", "level"],
        ["value"] + tidegauge._bound_names(),
        ["measured_at"],
        "from ("
        ~ tidegauge._recorded_values_sql(
            test.history, "metrics", wanted, test.task.points
        )
        ~ ") recorded",
    ) %}
    {% do return(tidegauge._answer(test, {"checks": about, "history": history})) %}
{% endmacro %}
