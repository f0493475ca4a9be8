{# Times are seconds since 1970. An instant counts them in UTC; a wall time counts
   them as a zone's clocks show. #}
{% macro _now() %}
    {% set as_of = tidegauge._setting("tidegauge_as_of") %}
    {% if not as_of %} {% do return(run_started_at.timestamp()) %} {% endif %}
    {% set at = tidegauge._moment(none, "tidegauge_as_of", as_of) %}
    {% do return(at.wall - (at.offset or 0)) %}
{% endmacro %}


{% macro _wall(zone, instant) %}
    {% if zone == "UTC" %} {% do return(instant) %} {% endif %}
    {% set local = modules.datetime.datetime.fromtimestamp(instant, modules.pytz.timezone(zone)) %}
    {% do return(instant + local.utcoffset().total_seconds()) %}
{% endmacro %}


{# A wall time that happens twice is taken the first time. #}
{% macro _instant(zone, wall) %}
    {% if zone == "UTC" %} {% do return(wall) %} {% endif %}
    {% set clock, naive = modules.pytz.timezone(zone), tidegauge._datetime(wall) %}
    {% set readings = [
        clock.localize(naive, true).timestamp(),
        clock.localize(naive, false).timestamp(),
    ] %}
    {% set exists = tidegauge._wall(zone, readings | min) == wall %}
    {% do return(readings | min if exists else readings | max) %}
{% endmacro %}


{% macro _datetime(seconds) %}
    {% do return(modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(0, seconds)) %}
{% endmacro %}
