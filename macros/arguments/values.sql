{# Each of these returns an argument's clean value, or refuses it. #}
{% macro _choice(t, argument, value, words) %}
    {% set word = value | string | trim | lower %}
    {% if word not in words %}
        {% do tidegauge._refuse(t, argument, tidegauge._either(words), value) %}
    {% endif %}
    {% do return(word) %}
{% endmacro %}


{% macro _flag(t, argument, value) %}
    {% set word = value | string | trim | lower %}
    {% if word not in ["true", "yes", "on", "1", "false", "no", "off", "0"] %}
        {% do tidegauge._refuse(t, argument, "true or false", value) %}
    {% endif %}
    {% do return(word in ["true", "yes", "on", "1"]) %}
{% endmacro %}


{# A number, or none when unset. `rule` is any, positive, not negative, count or share. #}
{% macro _number(t, argument, value, rule="any") %}
    {% if value is none %} {% do return(none) %} {% endif %}
    {% set exact = tidegauge._exact(value) %}
    {% set n = exact and (exact.units / 10**exact.places if exact.places else exact.units) %}
    {% set allowed, fits = {
        "any": ["a number", exact],
        "positive": ["a positive number", exact and n > 0],
        "not negative": ["a number, 0 or more", exact and n >= 0],
        "count": ["a whole number, 1 or more", exact and n >= 1 and not exact.places],
        "share": ["a number from 0 to 1", exact and 0 <= n <= 1],
    }[rule] %}
    {% if not fits %} {% do tidegauge._refuse(t, argument, allowed, value) %} {% endif %}
    {% do return(n) %}
{% endmacro %}


{# A number as `units` / 10 ** `places`, with no rounding; none if it is no number. #}
{% macro _exact(value) %}
    {% set found = modules.re.fullmatch(
        "([-+]?)(?=\\.?\\d)([\\d_]*)\\.?(\\d*)(?:e([-+]?\\d{1,2}))? ?(%?)",
        value | string | trim | lower,
    ) %}
    {% if not found %} {% do return(none) %} {% endif %}
    {% set sign, whole, fraction, power, percent = found.groups() %}
    {% set number = namespace(
        units=(sign ~ whole | replace("_", "") ~ fraction) | int,
        places=fraction | length - power | int + (2 if percent else 0),
    ) %}
    {% for _ in range(number.places) if number.units % 10 == 0 %}
        {% set number.units, number.places = number.units // 10, number.places - 1 %}
    {% endfor %}
    {% do return(
        {
            "units": number.units * 10 ** ([-number.places, 0] | max),
            "places": [number.places, 0] | max,
        }
    ) %}
{% endmacro %}


{# One value or a list of them, as a list. #}
{% macro _listed(value) %}
    {% if value is none %} {% do return([]) %} {% endif %}
    {% set many = value is sequence and value is not string and value is not mapping %}
    {% do return(value | list if many else [value]) %}
{% endmacro %}


{# Values and {from, to} ranges, as [from, to] pairs. #}
{% macro _ranges(t, argument, value) %}
    {% set pairs = [] %}
    {% for item in tidegauge._listed(value) %}
        {% if item is not mapping %} {% do pairs.append([item, item]) %}
        {% elif item | list | map("string") | sort == ["from", "to"] %}
            {% do pairs.append([item["from"], item["to"]]) %}
        {% else %} {% do tidegauge._refuse(t, argument, "values or {from, to} ranges", item) %}
        {% endif %}
    {% endfor %}
    {% do return(pairs) %}
{% endmacro %}


{# The `warn` and `fail` limits of one thing; either may be none. #}
{% macro _limits(t, warn, fail, prefix="") %}
    {% set warn = tidegauge._number(t, prefix ~ "warn", warn, "positive") %}
    {% set fail = tidegauge._number(t, prefix ~ "fail", fail, "positive") %}
    {% if warn and fail and warn > fail %}
        {% do tidegauge._refuse(t, prefix ~ "warn", "at most fail (" ~ fail ~ ")", warn) %}
    {% endif %}
    {% do return({"warn": warn, "fail": fail}) %}
{% endmacro %}


{# A SQL condition of the user's, or none when unset. It may end in a comment. #}
{% macro _condition(t, argument, value) %}
    {% if value is none %} {% do return(none) %} {% endif %}
    {% if value is not string or not value | trim %}
        {% do tidegauge._refuse(t, argument, "a SQL condition such as amount > 0", value) %}
    {% endif %}
    {% do return("(" ~ value | trim ~ ("\n)" if "--" in value else ")")) %}
{% endmacro %}
