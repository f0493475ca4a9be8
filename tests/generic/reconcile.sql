{% test reconcile(
    model, to=none, timestamp_column=none, rows=true, sums=none, key=none, to_where=none, to_columns=none,
    group_by=none, segments=none, baseline="exact", warn=none, fail=none, bucket="day", judge_last=none, delay=none,
    day_ends=none, timezone=none, holidays=none, exclude=none, history_key=none, timestamp_format=none,
    stored_timezone=none, partition_filter_on=none, rewrites="fail"
) %}
    {% set given = {
        "to": to, "timestamp_column": timestamp_column, "rows": rows, "sums": sums, "key": key, "to_where": to_where,
        "to_columns": to_columns, "group_by": group_by, "segments": segments, "baseline": baseline, "warn": warn,
        "fail": fail, "bucket": bucket, "judge_last": judge_last, "delay": delay, "day_ends": day_ends,
        "timezone": timezone, "holidays": holidays, "exclude": exclude, "history_key": history_key,
        "timestamp_format": timestamp_format, "stored_timezone": stored_timezone,
        "partition_filter_on": partition_filter_on, "rewrites": rewrites
    } %}
    {% do return(tidegauge._run_test("reconcile", tidegauge._check_reconcile, model, given, kwargs)) %}
{% endtest %}
