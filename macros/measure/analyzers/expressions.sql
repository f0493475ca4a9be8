{# The user's own aggregate. Nothing is known of its state, so it has no merge. #}
{% macro _expression(dialect, check) %}
    {% set state = tidegauge._state(tidegauge._with_safe_divisors(check.sql)) %}
    {% do return({"value": state.name, "states": [state]}) %}
{% endmacro %}


{# Some SQL cut into spaces, comments, quoted texts, numbers, words and signs. #}
{% macro _sql_tokens(text) %}
    {% do return(modules.re.findall(
        "(?s)\\s+|--[^\\n]*|/\\*.*?\\*/|'[^']*'|\"[^\"]*\"|`[^`]*`|[0-9.]+[eE][-+]?[0-9]+|\\w+|//|::|.", text
    )) %}
{% endmacro %}


{# That SQL with each divisor as `nullif(1e0 * divisor, 0)`. Engines differ on dividing by zero, and on whether whole
   numbers divide to a whole number; now all give NULL, and a fraction. A divisor ends at the first operator or keyword
   that is outside its own brackets, where `case` and `end` count as brackets. #}
{% macro _with_safe_divisors(text) %}
    {% set enders = ") ] , + - * / // % < > = ! | & when then else end and or not is in between like as order" %}
    {% set written, brackets, divisors, seen = [], [], [], namespace(last="") %}
    {% for token in tidegauge._sql_tokens(text) %}
        {% set word = token | lower %}
        {% set is_sign = word in ["+", "-"] and seen.last in ["/", "%"] %}
        {% if divisors and divisors[-1] == brackets | length and word in enders.split() and not is_sign %}
            {% do divisors.pop() %} {% do written.append(", 0) ") %}
        {% endif %}
        {% do written.append({"/": "/ nullif(1e0 * ", "%": "% nullif("}.get(token, token)) %}
        {% if word in ["/", "%"] %} {% do divisors.append(brackets | length) %}
        {% elif word in ["(", "[", "case"] %} {% do brackets.append(word) %}
        {% elif word in [")", "]", "end"] and brackets %} {% do brackets.pop() %}
        {% endif %}
        {% set seen.last = word if word | trim and word[:2] not in ["--", "/*"] else seen.last %}
    {% endfor %}
    {% do return(written | join) %}
{% endmacro %}
