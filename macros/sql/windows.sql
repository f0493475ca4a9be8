{# A window's definition. `keys` are its partition, and `frame` is [from, to]. #}
{% macro _window(keys, order=none, frame=none) %}
    {% do return(
        "("
        ~ ("partition by " ~ keys | join(", ") if keys else "")
        ~ (" order by " ~ order if order else "")
        ~ (" rows between " ~ frame[0] ~ " and " ~ frame[1] if frame else "")
        ~ ")"
    ) %}
{% endmacro %}


{# The window of the `rows` rows before this one. #}
{% macro _previous(rows, keys, order="bucket") %}
    {% set bound = tidegauge._dialect().frame_offset ~ " preceding" %}
    {% do return(tidegauge._window(keys, order, [bound.format(rows), bound.format(1)])) %}
{% endmacro %}
