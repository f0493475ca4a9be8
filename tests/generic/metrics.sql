{% test metrics(
    model, checks=none, metric_tags=none, partition_by=none, rescan_last=none, history_key=none,
    partition_filter_on=none, group_by=none, timestamp_column=none, bucket="day", judge_last=none, delay=none,
    day_ends=none, timezone=none, holidays=none, exclude=none, timestamp_format=none, stored_timezone=none,
    rewrites="fail"
) %}
    {% set given = {
        "checks": checks, "metric_tags": metric_tags, "partition_by": partition_by, "rescan_last": rescan_last,
        "history_key": history_key, "partition_filter_on": partition_filter_on, "group_by": group_by,
        "timestamp_column": timestamp_column, "bucket": bucket, "judge_last": judge_last, "delay": delay,
        "day_ends": day_ends, "timezone": timezone, "holidays": holidays, "exclude": exclude,
        "timestamp_format": timestamp_format, "stored_timezone": stored_timezone, "rewrites": rewrites
    } %}
    {% do return(tidegauge._run_test("metrics", tidegauge._check_metrics, model, given, kwargs)) %}
{% endtest %}
