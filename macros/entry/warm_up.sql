{# dbt-core compiles a macro when it is first called, and threads that get there together each compile it. With four,
   that takes seconds. So the macros that a passing `volume` test calls are compiled before any test starts. The list
   changes no result, and integration_tests/test_warm_up.py says when it is out of date. #}
{% macro _warm_up() %}
    {% set names %}
        about absence_tuning absences accepted_since against_its_weekday amount_sql as_written begins_sql bound_names
        bucket bucket_at bucket_begins bucket_of_row bucket_plan bucket_ranges bucket_sql bucket_walls bucket_wants
        by_hour_of_day calendar calendar_factors calibration captures carryover_sql changes check_volume choice column
        column_texts columns_and_rows comparable_runs completed conclude count_forecast count_rows count_tuning
        count_verdicts count_volume dates dates_to_try days_in_buckets decisions declared_test dialect digest epoch
        existing exp expression_types fetch finding_columns findings_sql first_day first_unjudged fitted_baselines flag
        for_reading forecast_counts format_problem format_version free_name grid groups has_hours_off history
        history_tuning holiday_days holiday_marks holidays hour_slices identifier initial_counts_state inspect inspected
        invocation is_adapters_own is_dbt_2 is_sql is_table_model judge_buckets judge_run judge_volume judgement_rows
        judges_calendar kept_names kept_verdicts key_names last_finished learnt_estimate learnt_estimates learnt_tuning
        limits listed measure_volume memory migrations month_of monthly_factors monthly_tuning new_observations
        notes_sql now_whole number observation observations_sql observe observed one_series open other_dialect_entries
        outcome_of_run own_column parse_flag parse_moment parse_notes parse_tags partition_filter past place
        placeholder_notices private progress punctual query range ranges reading recent_spans records_of_run relation
        revision_history revisions run_pipeline run_test schedule scope segments select_tuples series series_estimates
        series_name setting settings shared_tuning skipped_notices slice_tuning slice_view sliced_buckets
        slices_of_series slide slide_tuning snoozed_group_notices span sql_header stamp standard_dialect store_contents
        store_database store_names store_relation stored stored_seconds target_database target_place target_schema
        tested_node_id tested_table text time_between time_column time_literal time_ranges time_reading timed_rows
        timestamp timing total_verdicts tuples type_family unbuilt unconverted_sql unreadable verdict volume_advice
        volume_lists volume_notices volume_query volume_rule volume_sql volume_verdict waiting_notices walked_estimates
        wall wall_column whole_times with_all_slices with_decisions with_present with_slices within_span without
        working_day zone
    {% endset %}
    {% do tidegauge._compile_ahead(names.split()) %}
{% endmacro %}
