{% test run_anomaly(
    model, window=30, null_columns=none, rejected=none, limits=none, history_key=none
) %}
    {% set t = tidegauge._open_test("run_anomaly", model, kwargs) %}
    {% if not t %} {% do return("") %} {% endif %}
    {% if not t.relation %}
        {% do tidegauge._stop(
            t, "a source or an ephemeral model has no runs; use volume or metrics on it"
        ) %}
    {% endif %}
    {% set window = tidegauge._number(t, "window", window, "count") or 30 %}
    {% if window < 3 %} {% do tidegauge._refuse(t, "window", "3 or more", window) %} {% endif %}
    {% set limits = tidegauge._run_limits(t, limits) %}
    {% set rejected = tidegauge._condition(t, "rejected", rejected) %}

    {% set measures = [
        none if null_columns is none else tidegauge._key_names(null_columns) | sort,
        rejected,
    ] %}
    {% do tidegauge._look(t, measures, history_key=history_key, history=true) %}
    {% set every = null_columns is none or null_columns | lower == "all" %}
    {% set columns = tidegauge._columns(
        t,
        "null_columns",
        t.get("columns", []) | map("first") | list if every else null_columns,
    ) %}
    {% do return(
        tidegauge._run_anomaly(
            t,
            {"window": window, "limits": limits, "renamed": history_key is not none},
            columns,
            rejected,
        )
    ) %}
{% endtest %}
