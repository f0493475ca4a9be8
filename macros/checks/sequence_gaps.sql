{% macro _check_sequence_gaps(test, given) %}
    {% set dialect = test.dialect %}
    {% set step = tidegauge._step(test.who, given.step) %}
    {% set report = tidegauge._choice(test.who, "report", given.report, ["gaps", "rows"]) %}
    {% set test = tidegauge._inspected(test, given, tidegauge._key_names(given.column_name), [given.column_name]) %}
    {% set column = tidegauge._column(
        test, "column_name", given.column_name, ["integer", "decimal", "float", "text"]
    ) %}
    {% set is_id, source = column.family == "text", tidegauge._all_rows(test, given) %}
    {% set accepted = tidegauge._accepted_numbers(test.who, given.accepted_gaps, step, is_id) %}
    {% if test.task %} {% do return(tidegauge._answer(test)) %} {% endif %}

    {% set numbering = tidegauge._sequence_numbering(dialect, column, step) %}
    {% set judging = tidegauge._gaps(dialect, accepted) %}
    {% set by_sorting = tidegauge._sequences(dialect, source, test.groups, column, numbering) ~ judging %}
    {% set gaps_needed = 101 if test.live and not accepted else none %}
    {% set by_words = numbering.small and dialect.word
        and tidegauge._sequences(dialect, source, test.groups, column, numbering, true, gaps_needed) ~ judging %}
    {% set explanation = tidegauge._explain_sequence_gaps(dialect, test.groups, column, step, numbering.small) %}
    {% set scan = tidegauge._scan_gaps(
        test, by_words or by_sorting, explanation, ["unnumbered"] if is_id else [],
        "case " ~ ("when unnumbered > 0 then 0 " if is_id else "")
        ~ "when level = 'fail' then 1 when level = 'pass' then 2 when level = 'alone' then 3 else 4 end"
    ) %}
    {% set unnumbered = scan.get("unnumbered", 0) %}
    {% set sentence = tidegauge._thousands(unnumbered) ~ " values of " ~ column.name ~ " do not end in a number" %}
    {% if unnumbered and scan.levels == ["blank"] %}
        {% set finding = {
            "level": "warn", "reason": "unknown", "sentence": "all " ~ sentence ~ ", so nothing was checked."
        } %}
        {% do return(tidegauge._conclude_gaps(test, by_sorting, explanation, {"findings": [finding]})) %}
    {% endif %}
    {% set alone, own = "no two values of " ~ column.name ~ " belong to one sequence", {} %}
    {% set notices = ([sentence ~ " and were not checked."] if unnumbered else [])
        + tidegauge._uncompared_notices(scan.levels, column, test.where, alone) %}
    {% for name, _ in test.columns or [] if report == "rows" %}
        {% do own.update({"column_" ~ loop.index: tidegauge._identifier(name)}) %}
    {% endfor %}
    {% set whole_rows = report == "rows" and tidegauge._rows_before_gaps(
        test, by_sorting, explanation, tidegauge._numbered_rows(dialect, source, test.groups, column, numbering.n, own),
        is_id
    ) %}
    {% do return(tidegauge._conclude_gaps(
        test, by_sorting, explanation, {"findings": scan.findings, "notices": notices}, whole_rows
    )) %}
{% endmacro %}
