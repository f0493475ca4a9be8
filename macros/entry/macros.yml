macros:
  - name: run_features
    description: >
      A query that gives `run_id`, `pipeline_name` and the 11 run features for each row of a
      table of runs. A run's history is the same pipeline's earlier runs, and an unknown input
      gives NULL.
    arguments:
      - name: relation
        type: relation
        description: >
          Has the columns `run_id`, `pipeline_name`, `start_time`, `duration_seconds`, `status`,
          `rows_processed`, `rows_rejected` and `null_rate_max`.
      - name: window
        type: integer
        description: How many earlier runs `duration_z` compares with. Default 30.

  - name: snooze
    description: >
      For `dbt run-operation`. Makes tests ignore some days: they neither judge nor learn from them.
      Each test must have run in this target before.
    arguments:
      - &select
        name: select
        type: any
        description: The name of a test or of a table, or a list of them. By default, every test.
      - name: from
        type: string
        description: The first day, in each test's own time zone.
      - name: to
        type: string
        description: The last day, which is included.
      - &decided_group
        name: group
        type: any
        description: >
          Only this group or segment, as `{country: DE}` or `country=DE`. `column_name` names one
          column of `column_anomaly`.
      - &reason
        name: reason
        type: string
        description: Why, for whoever reads it later.
      - &by
        name: by
        type: string
        description: Who decided. By default, the login name.
      - &list
        name: list
        type: boolean
        description: Show the snoozes or acceptances in force, and store nothing.
      - &undo
        name: undo
        type: string
        description: Take one back, by its id. Put the id in quotes, or YAML may read it as a number.

  - name: accept
    description: >
      For `dbt run-operation`. Says that what a test flagged in its last run in this target is the new
      normal. Without `select` or `from`, it applies to every test that last warned or failed.
    arguments:
      - *select
      - name: from
        type: string
        description: The first day of the new level. By default, the first that was flagged.
      - *decided_group
      - *reason
      - *by
      - *list
      - *undo

  - name: prune
    description: "For `dbt run-operation`. Deletes old history, but keeps whatever tests still need."
    arguments:
      - name: keep
        type: string
        description: How much to keep, such as `400 days`.
      - name: select
        type: any
        description: The name of a table, or a list of them. By default, all.

  - name: test_volume
    description: >
      Catches a table with too few rows or too many, by day or from run to run.
      Findings have `level`, `message`, `bucket_start`, `observed`, `expected`, `score`,
      `warn_low`, `warn_high`, `fail_low`, `fail_high`, `slice_column` and `slice_value`.
    arguments:
      - &model
        name: model
        type: relation
        description: The tested table. dbt supplies it.
      - name: timestamp_column
        type: column
        description: When each row was made or loaded. Without it, the test counts the whole table.
      - name: bucket
        type: string
        description: "`hour`, `day` (the default), `week` or `month`."
      - name: baseline
        type: any
        description: >
          The expected count. `auto` (the default) learns it at each run, and `fitted` uses the one
          that `tidegauge refit` stored. You may also give a number.
      - name: warn
        type: float
        description: >
          Warn when `abs(observed / expected - 1)` reaches this. The default is 0.10, which `auto`
          widens for a noisy table.
      - name: fail
        type: float
        description: The same for a failure. The default is 0.25, which `auto` widens.
      - name: min_rows
        type: float
        description: Fewer rows than this always fail.
      - name: max_rows
        type: float
        description: More rows than this always fail.
      - name: direction
        type: string
        description: "`both` (the default), `drop` or `spike`."
      - &judge_last
        name: judge_last
        type: integer
        description: >
          Judge only this many of the newest buckets. By default a test judges the newest and those
          since its previous run, and an exact `reconcile` judges all.
      - &delay
        name: delay
        type: string
        description: Wait at least this long after a bucket ends, such as `6 hours`.
      - name: count_column
        type: column
        description: Sum this column instead of counting rows.
      - &group_by
        name: group_by
        type: any
        description: A column or a list of them. Each group is judged by itself, NULL included.
      - &timezone
        name: timezone
        type: string
        description: >
          The zone in which days begin and end, such as `Europe/Berlin`. The default is the var
          `tidegauge_timezone`, or else UTC.
      - &holidays
        name: holidays
        type: any
        description: >
          A list of dates, or a country code such as `US` or `DE-BY`, whose calendar
          `tidegauge refit` stores.
      - &exclude
        name: exclude
        type: any
        description: Dates or `{from, to}` ranges that are neither judged nor learnt from.
      - &history_key
        name: history_key
        type: string
        description: The key of this test's history. Set it to the old key when you rename the model.
      - &stands_in
        name: column_name
        type: column
        description: dbt supplies it if the test is under a column. It then serves as `timestamp_column`.
      - &timestamp_format
        name: timestamp_format
        type: string
        description: >
          For a time held as a number or digits: `seconds`, `milliseconds` or `microseconds` since
          1970, or `yyyymmdd`.
      - &stored_timezone
        name: stored_timezone
        type: string
        description: >
          The zone in which zoneless timestamps were written. Default: the var
          `tidegauge_stored_timezone`, else UTC.
      - &partition_filter_on
        name: partition_filter_on
        type: column
        description: >
          The table's partition column, so that the test can filter on it too. It must be a date or
          timestamp within 3 days of the tested time.
      - name: judge_hours
        type: boolean
        description: >
          Also judge how a day's rows are spread over its hours. Default true; it needs daily
          buckets and `baseline: auto`.
      - name: segments
        type: any
        description: A column or a list of them. Each value's share of its bucket is judged.
      - &day_ends
        name: day_ends
        type: string
        description: The local time at which a day ends, such as `"05:00"`.
      - name: rewrites
        type: string
        description: >
          How severely to report a change to past days: `fail` (the default), `warn` or `pass`.
      - name: new_values
        type: boolean
        description: Whether a new or respelt value of a segment column warns. Default true.

  - name: test_freshness
    description: >
      Catches a table whose newest row is too old. Findings have `level`, `message`, `newest` and
      `age_seconds`.
    arguments:
      - *model
      - name: timestamp_column
        type: column
        description: When each row was made or loaded.
      - name: warn_after
        type: string
        description: The age that warns, such as `36 hours`. If you set neither age, the test learns them.
      - name: fail_after
        type: string
        description: The age that fails.
      - *group_by
      - *timezone
      - *stands_in
      - *timestamp_format
      - *stored_timezone
      - *partition_filter_on
      - *holidays
      - name: weekdays
        type: list[string]
        description: The days on which rows come, such as `[mon, tue]`. The others do not count.

  - name: test_has_no_sequence_gaps
    description: >
      Catches numbers that are missing between a column's lowest and highest. In text such as
      `INV-000123` the trailing digits are the number. Findings have `level`, `message`,
      `gap_start`, `gap_end` and `missing`.
    arguments:
      - *model
      - &column_name
        name: column_name
        type: column
        description: The tested column. dbt supplies it under a column.
      - name: step
        type: float
        description: The spacing of the sequence. The test looks for gaps in `floor(value / step)`. Default 1.
      - *group_by
      - name: report
        type: string
        description: >
          `gaps` (the default) gives a finding for each gap, and `rows` gives the table's rows
          from the last step before each gap.
      - name: accepted_gaps
        type: any
        description: Values, or `{from, to}` ranges, known to be missing.
      - *partition_filter_on

  - name: test_has_no_time_gaps
    description: >
      Catches days, or other buckets of time, that have no rows. Findings have `level`,
      `message`, `gap_start`, `gap_end` and `missing`.
    arguments:
      - *model
      - *column_name
      - name: bucket
        type: string
        description: "`hour`, `day` (the default), `week`, `month`, `quarter`, `year` or a duration."
      - *group_by
      - name: accepted_gaps
        type: any
        description: Dates, times or `{from, to}` ranges that may be empty.
      - *timezone
      - name: weekdays
        type: list[string]
        description: The days that need rows, such as `[mon, tue, wed, thu, fri]`. Default all.
      - name: trailing
        type: boolean
        description: True also requires every finished bucket up to now.
      - *delay
      - *timestamp_format
      - *stored_timezone
      - *partition_filter_on

  - name: test_run_anomaly
    description: >
      Judges a model's latest run against its earlier ones: its duration, row count, NULLs and
      rejected rows. Findings have `level`, `message`, `run_id`, `feature` and `value`.
    arguments:
      - *model
      - name: window
        type: integer
        description: How many earlier durations are compared. Default 30.
      - name: null_columns
        type: list[column]
        description: The columns whose NULLs count. Default all.
      - name: rejected
        type: string
        description: A SQL condition that marks a rejected row.
      - name: limits
        type: dict[string, any]
        description: "Limits by feature, such as `{duration_z: {warn: 3, fail: 6}}`."
      - *history_key
      - *partition_filter_on

  - name: test_metrics
    description: >
      Computes many metrics in one scan, judges each against bounds or its history, and stores
      it. Findings have `level`, `message`, `metric`, `entity`, `instance` and `value`.
    arguments:
      - *model
      - name: checks
        type: list[dict[string, any]]
        description: >
          Each has a `metric`, the `column` or `columns` that it needs, and any of `min`, `max`,
          `anomaly`, `level`, `where` and `name`.
      - name: metric_tags
        type: dict[string, any]
        description: Stored with each value. Different tags have different histories.
      - name: partition_by
        type: column
        description: Store each partition's totals, and scan only new and recent partitions.
      - name: rescan_last
        type: integer
        description: How many of the newest partitions (default 1) or buckets (3) are scanned again.
      - *history_key
      - *partition_filter_on
      - *group_by
      - name: timestamp_column
        type: column
        description: Judge each check on the newest finished buckets of this column.
      - &long_bucket
        name: bucket
        type: string
        description: "`day` (the default), `week` or `month`."
      - *judge_last
      - *delay
      - *day_ends
      - *timezone
      - *holidays
      - *exclude
      - *timestamp_format
      - *stored_timezone
      - name: rewrites
        type: string
        description: "How severely to report a change to past days: `fail` (the default), `warn` or `pass`."

  - name: test_column_anomaly
    description: >
      Catches a column whose values suddenly look wrong. Findings have `level`,
      `message`, `bucket_start`, `column_name`, `metric`, `observed`, `expected`, `slice_column`
      and `slice_value`.
    arguments:
      - *model
      - name: timestamp_column
        type: column
        description: When each row was made or loaded. Without it, the test judges the whole table.
      - name: columns
        type: list[column]
        description: The columns to watch. By default, all but `timestamp_column`.
      - &exclude_columns
        name: exclude_columns
        type: list[column]
        description: Columns to ignore.
      - name: level
        type: string
        description: "`warn` (the default) or `fail`."
      - name: rescan_last
        type: integer
        description: How many recent buckets each run rereads. Default 3. Setting it stops the weekly full read.
      - *long_bucket
      - *judge_last
      - *delay
      - *day_ends
      - *timezone
      - *holidays
      - *exclude
      - *history_key
      - name: column_name
        type: column
        description: The one column to watch. dbt supplies it under a column.
      - *timestamp_format
      - *stored_timezone
      - *partition_filter_on
      - name: segments
        type: list[column]
        description: Up to 5 columns. The test also judges NULLs and magnitude within each of their larger values.
      - name: exclude_metrics
        type: list[string]
        description: Metrics to ignore, such as `spread`.
      - name: rewrites
        type: string
        description: "`pass` ignores changes to past days. `fail` (the default) and `warn` both only warn."

  - name: test_reconcile
    description: >
      Catches a model that no longer agrees with the table it is built from. Findings have `level`,
      `message`, `bucket_start`, `measure`, `observed`, `expected` and the groups.
    arguments:
      - *model
      - name: to
        type: any
        description: The parent table, as a `ref()` or `source()`. For a union, list the parents.
      - name: timestamp_column
        type: column
        description: Compare each finished bucket of the look-back. Without it, the whole tables.
      - name: rows
        type: boolean
        description: Whether the counts of rows must agree. Default true.
      - name: sums
        type: list[column]
        description: Columns whose sums must agree.
      - name: key
        type: list[column]
        description: Columns whose distinct values must be the same on both sides.
      - name: to_where
        type: string
        description: A SQL filter on the parent, for a model that keeps only some rows.
      - name: to_columns
        type: dict[string, string]
        description: What the parent calls a column, or SQL for it. Write `count(*)` for its number of rows.
      - *group_by
      - name: segments
        type: list[column]
        description: Columns whose values a finding names, if they account for most of a difference.
      - name: baseline
        type: string
        description: "`exact` (the default), or `auto` to learn the usual ratio."
      - name: warn
        type: float
        description: The relative difference that warns. Default any.
      - name: fail
        type: float
        description: The relative difference that fails. Default 0.01.
      - name: bucket
        type: string
        description: "`hour`, `day` (the default), `week` or `month`."
      - *judge_last
      - *delay
      - *day_ends
      - *timezone
      - *holidays
      - *exclude
      - *history_key
      - *timestamp_format
      - *stored_timezone
      - *partition_filter_on
      - name: rewrites
        type: string
        description: "How severely to report a change to past days: `fail` (the default), `warn` or `pass`."

  - name: test_schema_changes
    description: >
      Catches a column that was dropped, retyped or added. Findings have `level`, `message`,
      `column_name`, `change`, `old_type` and `new_type`.
    arguments:
      - *model
      - name: dropped
        type: string
        description: "What a missing column does: `pass`, `warn` or `fail` (the default)."
      - name: retyped
        type: string
        description: The same for a column whose type changed or got narrower. Default `fail`.
      - name: added
        type: string
        description: The same for a new column. Default `warn`.
      - *exclude_columns
      - *history_key
