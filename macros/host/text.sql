{# What dbt-core's Jinja and dbt 2's do differently. Nor may a macro chain comparisons, write \x in a string, give
   `format` a precision or ask `float` for what is no number: dbt 2 gets each of them wrong. #}
{# The `count` groups of a pattern that matches the whole text, with "" for one that took no part; or none. #}
{% macro _captures(pattern, text, count) %}
    {% set whole = "^(?:" ~ pattern ~ ")$" %}
    {% if "\n" in text or "\u001e" in text or not modules.re.search(whole, text) %} {% do return(none) %} {% endif %}
    {% set groups = "\\g<" ~ range(1, count + 1) | join(">\u001e\\g<") ~ ">" %}
    {% do return(modules.re.sub(whole, groups, text).split("\u001e")) %}
{% endmacro %}


{# A digest of a value, for a key in the store: the same from either dbt. dbt-core's JSON spells what is not ASCII as
   \u00e9, and dbt 2's does not. #}
{% macro _digest(value, length) %}
    {% set json = namespace(text=tojson(value)) %}
    {% for letter in modules.re.findall("[^ -~]", json.text) %}
        {% set bytes = (letter | urlencode).split("%")[1:] %}
        {% set point = namespace(n=bytes[0] | int(base=16) % 2 ** (7 - bytes | length)) %}
        {% for byte in bytes[1:] %}
            {% set point.n = point.n * 64 + byte | int(base=16) % 64 %}
        {% endfor %}
        {% set spelt = [] %}
        {% for unit in ([point.n] if point.n < 65536 else [55232 + point.n // 1024, 56320 + point.n % 1024]) %}
            {% do spelt.append("\\u") %}
            {% for place in [4096, 256, 16, 1] %}
                {% do spelt.append("0123456789abcdef"[unit // place % 16]) %}
            {% endfor %}
        {% endfor %}
        {% set json.text = json.text | replace(letter, spelt | join) %}
    {% endfor %}
    {% do return(local_md5(json.text)[:length]) %}
{% endmacro %}


{# 12345.5 as 12,345.5. #}
{% macro _thousands(number) %}
    {% set whole, point, fraction = (number | string).partition(".") %}
    {% do return(modules.re.sub("\\B(?=(\\d{3})+$)", ",", whole) ~ point ~ fraction) %}
{% endmacro %}
