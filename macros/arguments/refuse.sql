{# Stop with an error that names the argument and what is allowed. Throughout this folder `who` is how an error begins:
   "tidegauge.volume on orders", or for a var "tidegauge". #}
{% macro _refuse(who, argument, allowed, got) %}
    {% do tidegauge._stop(who, tidegauge._must_be(argument, allowed, got)) %}
{% endmacro %}


{% macro _must_be(argument, allowed, got) %}
    {% set shown = '"' ~ got ~ '"' if got is string else "nothing" if got is none else got | lower if got is boolean
        else got | string %}
    {% do return(argument ~ " must be " ~ allowed ~ "; got " ~ shown | truncate(200, true)) %}
{% endmacro %}


{# Refuse any key of the mapping `given` that is not `allowed`. #}
{% macro _only_keys(who, argument, given, allowed) %}
    {% if given is not mapping %}
        {% do tidegauge._refuse(who, argument, "a mapping with " ~ tidegauge._either(allowed), given) %}
    {% endif %}
    {% for key in given if key not in allowed %}
        {% do tidegauge._refuse(who, "each key of " ~ argument, tidegauge._either(allowed), key) %}
    {% endfor %}
{% endmacro %}


{% macro _either(words) %}
    {% set words = words | list %}
    {% do return((words[:-1] | join(", ") ~ " or " if words[1:] else "") ~ words[-1]) %}
{% endmacro %}


{# Stop, with what to write instead, if `argument` is one of Elementary's. docs/migrating.md lists them. #}
{% macro _refuse_foreign_argument(who, argument) %}
    {% set limits = "leave it out, or set `warn` and `fail` on volume; `tidegauge refit --false-alarms` tunes the bounds" %}
    {% set learnt, timed = "leave it out: the look-back is fixed", "write `judge_last`, a number of buckets" %}
    {% set instead = {
        "time_bucket": "write `bucket: day`, or hour, week or month", "training_period": learnt, "days_back": learnt,
        "detection_period": timed, "backfill_days": timed, "detection_delay": "write `delay: 2 hours`",
        "where_expression": "write `config: {where: ...}`", "anomaly_direction": "write `direction: drop`, or spike",
        "anomaly_sensitivity": limits, "sensitivity": limits, "ignore_small_changes": limits,
        "seasonality": "leave it out: weekdays and hours are always learnt",
        "dimensions": "write `segments` or `group_by`",
        "fail_on_zero": "leave it out: an empty bucket fails, and `min_rows: 1` makes that so for all",
        "anomaly_exclude_metrics": "write `exclude` with the dates", "exclude_regexp": "write `exclude_columns`",
        "exclude_prefix": "write `exclude_columns`",
        "column_anomalies": "all are watched; write `exclude_metrics` for the others",
        "event_timestamp_column": "write `timestamp_column`", "update_timestamp_column": "write `timestamp_column`"
    }.get(argument) %}
    {% if instead %} {% do tidegauge._stop(who, argument ~ " is Elementary's; " ~ instead) %} {% endif %}
{% endmacro %}
