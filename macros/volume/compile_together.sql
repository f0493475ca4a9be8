{# dbt compiles a macro's Jinja when it is first called. The threads reach each macro at the
   same moment, so all of them would compile all of it. Here they share the larger ones out.
   This only saves time: a macro that is not listed is compiled as usual. #}
{% macro _compile_together() %}
    {% set names = """
        _open_test _tested_table _standard_dialect _moment _zone _setting _volume_columns
        _volume_rule _number _limits _volume_timing _grid _duration _periods _look _take_notes
        _notes_sql _volume_amount _column _volume_by_bucket _volume_span _bucket_verdicts
        _holiday_steps _bucket_series _time_between _bucket_counts _seconds_of _bucket_sql
        _begins_sql _grouping _series_sql _learnt_forecast _lanes _offsets _level
        _noise_and_bounds _hold_and_judge _volume_verdicts _volume_bounds _volume_findings
        _subject _scan _finding_columns _say_what_was_not_judged _compare_with_last_run
        _conclude _findings_query _stash_outcome _for_reading _select_tuples _tuples
    """ %}
    {% set waiting = tidegauge._invocation().setdefault("uncompiled", names.split() | reverse) %}
    {% for name in waiting %} {% do tidegauge[name].get_template() %} {% endfor %}
{% endmacro %}
