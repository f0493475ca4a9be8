{# The `durations` of warn_after and fail_after by level, and their `ages` in seconds at `now`; or none if neither is
   set. #}
{% macro _age_limits(who, given, zone, now) %}
    {% set durations, ages = {}, {} %}
    {% for level in ["warn", "fail"] %}
        {% set limit = tidegauge._duration(who, level ~ "_after", given[level ~ "_after"]) %}
        {% do durations.update({level: limit}) %}
        {% do ages.update({level: (now - tidegauge._before(zone, now, limit)) | round | int if limit else none}) %}
    {% endfor %}
    {% if ages.warn and durations.fail and ages.warn > ages.fail
        and (durations.warn.months > 0) == (durations.fail.months > 0) %}
        {% do tidegauge._refuse(who, "warn_after", "at most fail_after (" ~ given.fail_after ~ ")", given.warn_after) %}
    {% endif %}
    {% do return({"durations": durations, "ages": ages} if durations.warn or durations.fail else none) %}
{% endmacro %}
