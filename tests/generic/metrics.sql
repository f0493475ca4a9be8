{% test metrics(
    model,
    checks=none,
    metric_tags=none,
    partition_by=none,
    rescan_last=1,
    history_key=none
) %}
    {% set t = tidegauge._open_test("metrics", model, kwargs) %}
    {% if not t %} {% do return("") %} {% endif %}
    {% set tags = tidegauge._tags(t, metric_tags) %}
    {% set rescan_last = tidegauge._number(t, "rescan_last", rescan_last, "not negative") %}
    {% if rescan_last is not integer %}
        {% do tidegauge._refuse(t, "rescan_last", "a whole number, 0 or more", rescan_last) %}
    {% endif %}

    {% do tidegauge._look(
        t,
        [],
        history_key=history_key,
        history=true,
        also=(partition_by or flags.FULL_REFRESH) and tidegauge._known_partitions_sql,
    ) %}
    {% set checks = tidegauge._checks(t, checks, metric_tags) %}
    {% set partition = partition_by and tidegauge._column(t, "partition_by", partition_by) %}
    {% if t.task %} {% do return(tidegauge._answer_with_history(t, checks)) %} {% endif %}
    {% do return(tidegauge._metrics(t, checks, tags, partition, rescan_last)) %}
{% endtest %}
