{# dbt-core compiles a macro when it is first called, and threads that get there together each compile it. With four,
   that is seconds. So these, the longest that a passing `volume` test calls, are compiled before any test starts. The
   list changes no result; benchmarks/overhead.py shows what it saves. #}
{% macro _warm_up() %}
    {% do tidegauge._compile_ahead([
        tidegauge._absences, tidegauge._bucket_of_row, tidegauge._calendar, tidegauge._changes, tidegauge._check_volume,
        tidegauge._column, tidegauge._completeness, tidegauge._conclude, tidegauge._initial_counts_state,
        tidegauge._count_verdicts, tidegauge._count_volume, tidegauge._difference, tidegauge._differences,
        tidegauge._digest, tidegauge._due_buckets, tidegauge._duration, tidegauge._expression_types,
        tidegauge._findings_sql, tidegauge._forecast_counts, tidegauge._for_reading, tidegauge._groups,
        tidegauge._stored_seconds, tidegauge._history, tidegauge._holiday_marks, tidegauge._holidays,
        tidegauge._hour_slices, tidegauge._judge_run, tidegauge._judge_volume, tidegauge._judgement_rows,
        tidegauge._kept_verdicts, tidegauge._learnt_estimate, tidegauge._learnt_estimates, tidegauge._inspected,
        tidegauge._look_back, tidegauge._measure_volume, tidegauge._migrations, tidegauge._monthly_factors,
        tidegauge._new_observations, tidegauge._notes_sql, tidegauge._number, tidegauge._observations_sql,
        tidegauge._observe, tidegauge._one_series, tidegauge._open, tidegauge._outcome_of_run, tidegauge._parse_moment,
        tidegauge._parse_notes, tidegauge._past, tidegauge._progress, tidegauge._reading, tidegauge._records_of_run,
        tidegauge._revision_history, tidegauge._revisions, tidegauge._run_pipeline, tidegauge._scope,
        tidegauge._select_tuples, tidegauge._series_changes, tidegauge._series_estimates, tidegauge._setting,
        tidegauge._settings, tidegauge._share_found_again, tidegauge._seen_by_age, tidegauge._slice_series,
        tidegauge._slice_tuning, tidegauge._slices_of_series, tidegauge._has_hours_off, tidegauge._span,
        tidegauge._standard_dialect, tidegauge._store_contents, tidegauge._tested_table, tidegauge._time_column,
        tidegauge._time_of_day, tidegauge._time_reading, tidegauge._timed_rows, tidegauge._timing,
        tidegauge._total_verdicts, tidegauge._unconverted_sql, tidegauge._usual_steps, tidegauge._volume_advice,
        tidegauge._volume_lists, tidegauge._volume_notices, tidegauge._volume_rule, tidegauge._volume_sql,
        tidegauge._waiting_notices, tidegauge._walked_estimates, tidegauge._with_decisions, tidegauge._with_slices,
        tidegauge._word_restated_rows
    ]) %}
{% endmacro %}
