{% test column_anomaly(
    model, timestamp_column=none, columns=none, exclude_columns=none, level="warn", rescan_last=none, bucket="day",
    judge_last=none, delay=none, day_ends=none, timezone=none, holidays=none, exclude=none, history_key=none,
    column_name=none, timestamp_format=none, stored_timezone=none, partition_filter_on=none, segments=none,
    exclude_metrics=none, rewrites="fail"
) %}
    {% set given = {
        "timestamp_column": timestamp_column, "columns": columns, "exclude_columns": exclude_columns, "level": level,
        "rescan_last": rescan_last, "bucket": bucket, "judge_last": judge_last, "delay": delay, "day_ends": day_ends,
        "timezone": timezone, "holidays": holidays, "exclude": exclude, "history_key": history_key,
        "column_name": column_name, "timestamp_format": timestamp_format, "stored_timezone": stored_timezone,
        "partition_filter_on": partition_filter_on, "segments": segments, "exclude_metrics": exclude_metrics,
        "rewrites": rewrites
    } %}
    {% do return(tidegauge._run_test("column_anomaly", tidegauge._check_column_anomaly, model, given, kwargs)) %}
{% endtest %}
