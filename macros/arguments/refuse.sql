{# Stop with an error that names the test, the argument and what is allowed. `t` is the
   open test, or none for a var. #}
{% macro _refuse(t, argument, allowed, got) %}
    {% if got is string %} {% set shown = '"' ~ got ~ '"' %}
    {% elif got is none %} {% set shown = "nothing" %}
    {% elif got is boolean %} {% set shown = got | lower %}
    {% else %} {% set shown = got | string %}
    {% endif %}
    {% do tidegauge._stop(
        t, argument ~ " must be " ~ allowed ~ "; got " ~ shown | truncate(200, true)
    ) %}
{% endmacro %}


{% macro _stop(t, problem) %}
    {% set who = "tidegauge." ~ t.kind ~ " on " ~ t.name if t else "tidegauge" %}
    {% do exceptions.raise_compiler_error(who ~ ": " ~ problem ~ ".") %}
{% endmacro %}


{# Refuse any key of the mapping `given` that is not `allowed`. #}
{% macro _only_keys(t, argument, given, allowed) %}
    {% if given is not mapping %}
        {% do tidegauge._refuse(
            t, argument, "a mapping with " ~ tidegauge._either(allowed), given
        ) %}
    {% endif %}
    {% for key in given if key not in allowed %}
        {% do tidegauge._refuse(t, "each key of " ~ argument, tidegauge._either(allowed), key) %}
    {% endfor %}
{% endmacro %}


{% macro _either(words) %}
    {% set words = words | list %}
    {% do return((words[:-1] | join(", ") ~ " or " if words[1:] else "") ~ words[-1]) %}
{% endmacro %}
