{# Each of these returns an argument's clean value, or refuses it. #}
{% macro _choice(who, argument, value, words) %}
    {% set word = value | string | trim | lower %}
    {% if word not in words %} {% do tidegauge._refuse(who, argument, tidegauge._either(words), value) %} {% endif %}
    {% do return(word) %}
{% endmacro %}


{% macro _flag(who, argument, value) %}
    {% set flag = tidegauge._parse_flag(value) %}
    {% if flag is none %} {% do tidegauge._refuse(who, argument, "true or false", value) %} {% endif %}
    {% do return(flag) %}
{% endmacro %}


{% macro _parse_flag(value) %}
    {% set word = value | string | trim | lower %}
    {% do return(
        true if word in ["true", "yes", "on", "1"] else false if word in ["false", "no", "off", "0"] else none
    ) %}
{% endmacro %}


{# A number, or none when unset. `kind` is any, positive, not negative, whole, count or share. #}
{% macro _number(who, argument, value, kind="any") %}
    {% if value is none %} {% do return(none) %} {% endif %}
    {% set exact = tidegauge._exact(value) %}
    {% set n = (exact.units / 10.0**exact.places if exact.places else exact.units) if exact else 0 %}
    {% set allowed, fits = {
        "any": ["a number", true], "positive": ["a positive number", n > 0],
        "not negative": ["a number, 0 or more", n >= 0],
        "whole": ["a whole number, 0 or more", n >= 0 and n is integer],
        "count": ["a whole number, 1 or more", n >= 1 and n is integer],
        "share": ["a number from 0 to 1", 0 <= n and n <= 1]
    }[kind] %}
    {% if not exact or not fits %} {% do tidegauge._refuse(who, argument, allowed, value) %} {% endif %}
    {# dbt 2 cannot compare a float with a whole number that no float holds exactly. #}
    {% do return(n | string | float if n is integer and n | abs > 9007199254740992 else n) %}
{% endmacro %}


{# A number as `units` / 10 ** `places`, with no rounding; none if it is no number. #}
{% macro _exact(value) %}
    {% set found = tidegauge._captures(
        "([-+]?)(?=\\.?\\d)([\\d_]*)\\.?(\\d*)(?:e([-+]?\\d{1,2}))? ?(%?)", value | string | trim | lower, 5
    ) %}
    {% if not found %} {% do return(none) %} {% endif %}
    {% set sign, whole, fraction, power, percent = found %}
    {% set number = namespace(
        units=(sign ~ whole | replace("_", "") ~ fraction) | int,
        places=fraction | length - power | int + (2 if percent else 0)
    ) %}
    {% for _ in range([number.places, 0] | max) %}
        {% if number.units % 10 == 0 %}
            {% set number.units = number.units // 10 %} {% set number.places = number.places - 1 %}
        {% endif %}
    {% endfor %}
    {% do return({"units": number.units * 10 ** ([0 - number.places, 0] | max), "places": [number.places, 0] | max}) %}
{% endmacro %}


{# One value or a list of them, as a list. #}
{% macro _listed(value) %}
    {% if value is none %} {% do return([]) %} {% endif %}
    {% set many = value is sequence and value is not string and value is not mapping %}
    {% do return(value | list if many else [value]) %}
{% endmacro %}


{# Values and {from, to} ranges, as [from, to] pairs. #}
{% macro _ranges(who, argument, value) %}
    {% set pairs = [] %}
    {% for item in tidegauge._listed(value) %}
        {% if item is not mapping %} {% do pairs.append([item, item]) %}
        {% elif item | list | map("string") | sort | list == ["from", "to"] %}
            {% do pairs.append([item["from"], item["to"]]) %}
        {% else %} {% do tidegauge._refuse(who, argument, "values or {from, to} ranges", item) %}
        {% endif %}
    {% endfor %}
    {% do return(pairs) %}
{% endmacro %}


{# The `warn` and `fail` limits of one thing; either may be none. #}
{% macro _limits(who, warn, fail, prefix="") %}
    {% set warn = none if warn is none else tidegauge._number(who, prefix ~ "warn", warn, "positive") %}
    {% set fail = none if fail is none else tidegauge._number(who, prefix ~ "fail", fail, "positive") %}
    {% if warn and fail and warn > fail %}
        {% do tidegauge._refuse(who, prefix ~ "warn", "at most fail (" ~ fail ~ ")", warn) %}
    {% endif %}
    {% do return({"warn": warn, "fail": fail}) %}
{% endmacro %}


{# SQL of the user's, in brackets, or none when unset. It may end in a comment. #}
{% macro _condition(who, argument, value, allowed="a SQL condition such as amount > 0") %}
    {% if value is none %} {% do return(none) %} {% endif %}
    {% if value is not string or not value | trim %}
        {% do tidegauge._refuse(who, argument, allowed, value) %}
    {% endif %}
    {% do return("(" ~ value | trim ~ ("\n)" if "--" in value else ")")) %}
{% endmacro %}
