{% test metrics(
    model,
    checks=none,
    metric_tags=none,
    partition_by=none,
    rescan_last=1,
    history_key=none,
    partition_filter_on=none
) %}
    {% set given = {
        "checks": checks,
        "metric_tags": metric_tags,
        "partition_by": partition_by,
        "rescan_last": rescan_last,
        "history_key": history_key,
        "partition_filter_on": partition_filter_on,
    } %}
    {% do return(tidegauge._run_test("metrics", tidegauge._check_metrics, model, given, kwargs)) %}
{% endtest %}
