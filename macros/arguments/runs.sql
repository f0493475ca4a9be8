{# The `warn` and `fail` limits of each feature. row_count_delta_pct counts in percent already, so there 25% is 25. #}
{% macro _run_limits(who, limits) %}
    {% set shares = ["null_rate_max", "null_rate_delta", "rejection_rate"] %}
    {% set features = ["duration_seconds", "duration_z", "row_count_delta_pct"] + shares %}
    {% set limits = {} if limits is none else limits %}
    {% do tidegauge._only_keys(who, "limits", limits, features) %}
    {% set clean = {} %}
    {% for feature in features %}
        {% set given, values = limits.get(feature, {}), {} %}
        {% do tidegauge._only_keys(who, "limits." ~ feature, given, ["warn", "fail"]) %}
        {% for level, value in given.items() %}
            {% set argument = "limits." ~ feature ~ "." ~ level %}
            {% set is_percent = value is string and (value | trim).endswith("%") %}
            {% if is_percent and feature.startswith("duration") %}
                {% do tidegauge._refuse(who, argument, "a plain number", value) %}
            {% elif feature in shares and (tidegauge._number(who, argument, value, "positive") or 0) > 1 %}
                {% do tidegauge._refuse(who, argument, 'a share of at most 1, as in 0.05 or "5%"', value) %}
            {% endif %}
            {% do values.update({level: (value | trim)[:-1] if is_percent and feature not in shares else value}) %}
        {% endfor %}
        {% do clean.update({
            feature: tidegauge._limits(who, values.get("warn"), values.get("fail"), "limits." ~ feature ~ ".")
        }) %}
    {% endfor %}
    {% do return(clean) %}
{% endmacro %}
