{% macro _check_volume(test, arguments) %}
    {% set given = dict(arguments, timestamp_column=arguments.timestamp_column or arguments.column_name) %}
    {% set limits = tidegauge._volume_rule(test.who, given) %}
    {% set timing = tidegauge._timing(
        test.who, given, test.zone, test.now, ["hour", "day", "week", "month"], ["segments"]
    ) %}
    {% set texts = [given.timestamp_column or "", given.count_column or ""] %}
    {% set measures = [tidegauge._key_names(texts), timing.grid.name, test.zone] + [timing.grid.get("day_ends")]
        | select | list %}
    {% set test = tidegauge._inspected(
        test, given, measures, texts + [given.segments],
        tidegauge._bucket_wants(test, timing) if given.timestamp_column else {}
    ) %}

    {% set summed = none if given.count_column is none
        else tidegauge._column(test, "count_column", given.count_column, ["integer", "decimal", "float"]) %}
    {% set rule = dict(
        limits, summed=summed, noun=summed.name if summed else "rows", type=test.dialect.float if summed else "bigint"
    ) %}
    {% set own = [
        ["bucket_start", "date" if given.timestamp_column and timing.grid.whole_days else test.dialect.timestamp],
        ["observed", rule.type]
    ] %}
    {% for name in ["expected", "score"] + tidegauge._bound_names()[1:] %}
        {% do own.append([name, test.dialect.float]) %}
    {% endfor %}
    {% set columns = tidegauge._finding_columns(
        test.dialect, own, test.groups, test.columns, ["slice_column", "slice_value"]
    ) %}
    {% if not given.timestamp_column %}
        {% do return(tidegauge._volume_by_run(test, given, rule, columns)) %}
    {% endif %}

    {% set shared = tidegauge._bucket_plan(test, given, timing) %}
    {% set plan = dict(
        shared, rule=rule, segments=tidegauge._segments(test, given.segments, 20),
        hours=rule.judge_hours and rule.kind == "auto" and timing.grid.name == "day" and not shared.column.is_date,
        most_groups=tidegauge._most_groups(timing.grid.name == "hour") if test.groups else none,
        measure=tidegauge._measure_volume, judge=tidegauge._judge_volume, word=tidegauge._largest_findings_first,
        word_change=tidegauge._word_restated_rows, direction=rule.direction, reports_loads=rule.direction != "spike"
    ) %}
    {% if test.task %} {% do return(tidegauge._run_backtest(test, plan)) %} {% endif %}
    {% set outcome = tidegauge._run_pipeline(test, plan) %}
    {% do return(tidegauge._conclude(
        test, columns, outcome.query, dict(outcome, needs_history=rule.kind == "fitted")
    )) %}
{% endmacro %}


{# Each series' fitted baseline. #}
{% macro _fitted_baselines(test, rule) %}
    {% do return(test.history.notes.get("baseline", {}).get("medians", {}) if rule.kind == "fitted" else {}) %}
{% endmacro %}


{# The calibration in force. `refit` measures against the bounds without it. #}
{% macro _calibration(test, rule) %}
    {% set calibration = test.history.notes.get("calibration") %}
    {% do return(
        calibration if calibration and calibration.kind == rule.kind and not (test.task and test.task.get("refit"))
            else none
    ) %}
{% endmacro %}


{# What was `judged` of a count, with any slices, as a Verdict. `about` is as explain/volume.sql takes it. #}
{% macro _volume_verdict(series, judged, about) %}
    {% set slices, is_flagged, segments = judged.get("slices", []), judged["level"] in ["warn", "fail"], [] %}
    {% if not (slices or is_flagged) %} {% do return(tidegauge._verdict(series, judged["bucket"], judged)) %}
    {% endif %}
    {% for one in slices %}
        {% do segments.append(
            [about.segments[one.segment].name, one.value[1:] if one.value else "NULL"] if "segment" in one else ["", ""]
        ) %}
    {% endfor %}
    {% set scores = slices | selectattr("reason", "in", ["hours", "segment"]) | map(attribute="score") | list %}
    {% do return(tidegauge._verdict(
        series, judged.bucket, judged, tidegauge._volume_findings(judged, about), segments,
        0 if is_flagged else ([0] + scores) | max
    )) %}
{% endmacro %}


{# The findings of some `flagged` verdicts, by rows lost or gained. #}
{% macro _largest_findings_first(test, plan, flagged) %}
    {% set findings = [] %}
    {% for verdict in flagged %} {% do findings.extend(verdict["findings"]) %} {% endfor %}
    {% do return(tidegauge._largest_first(findings, "size")) %}
{% endmacro %}
