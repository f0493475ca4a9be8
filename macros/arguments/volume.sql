{# What a count is held to. `kind` is auto, fitted or fixed. #}
{% macro _volume_rule(who, given) %}
    {% set word = given.baseline | string | trim | lower %}
    {% set kind = word if word in ["auto", "fitted"] else "fixed" %}
    {% if kind == "fixed" and (not tidegauge._exact(given.baseline) or word.startswith("-") or "%" in word) %}
        {% do tidegauge._refuse(who, "baseline", "auto, fitted or a number, 0 or more", given.baseline) %}
    {% endif %}
    {% set rule = dict(
        tidegauge._limits(who, given.warn, given.fail), kind=kind,
        baseline=tidegauge._number(who, "baseline", given.baseline) if kind == "fixed" else none,
        min_rows=tidegauge._number(who, "min_rows", given.min_rows, "not negative"),
        max_rows=tidegauge._number(who, "max_rows", given.max_rows, "not negative"),
        judge_hours=tidegauge._flag(who, "judge_hours", given.judge_hours),
        new_values=tidegauge._flag(who, "new_values", given.new_values),
        direction=tidegauge._choice(who, "direction", given.direction, ["both", "drop", "spike"])
    ) %}
    {% if rule.min_rows and rule.max_rows is not none and rule.min_rows > rule.max_rows %}
        {% do tidegauge._refuse(who, "min_rows", "at most max_rows (" ~ rule.max_rows ~ ")", rule.min_rows) %}
    {% endif %}
    {% set first = "warn" if rule.warn else "fail" %}
    {% if rule.direction == "drop" and rule[first] and rule[first] > 1 %}
        {% do tidegauge._refuse(who, first, 'at most 1 with `direction: drop`, as in 0.1 or "10%"', given[first]) %}
    {% endif %}
    {% do return(dict(
        rule, may_be_empty=0 in [rule.baseline, rule.min_rows, rule.max_rows] or rule.direction == "spike"
    )) %}
{% endmacro %}
