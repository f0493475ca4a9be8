{# The test's `checks`, validated. Each gains a `series`: what its history is kept under,
   made of what it measures and the `metric_tags`, never of its bounds or its place. #}
{% macro _checks(t, checks, metric_tags) %}
    {% if not checks or checks is string or checks is not iterable %}
        {% do tidegauge._refuse(t, "checks", "a list such as [{metric: size, min: 1}]", checks) %}
    {% endif %}
    {% set analyzers = tidegauge._analyzers() %}
    {% set tags = tidegauge._tags(t, metric_tags, own_only=true) %}
    {% set clean = [] %}
    {% for given in tidegauge._listed(checks) %}
        {% set check = tidegauge._check(t, given, loop.index, analyzers) %}
        {% set columns = check.columns | map(attribute="name") | map("lower") | sort %}
        {% set definition = [
            check.metric,
            columns,
            check.where,
            check.condition,
            check.pattern,
            check.quantile,
            tags,
        ] %}
        {% do clean.append(dict(check, series=local_md5(tojson(definition))[:16])) %}
    {% endfor %}

    {# Checks that would share a name in the history are told apart by what differs. #}
    {% set named = {} %}
    {% for check in clean %}
        {% do named.setdefault((check.metric, check.instance), {}).update({check.series: true}) %}
    {% endfor %}
    {% for check in clean if named[(check.metric, check.instance)] | length > 1 %}
        {% do check.update(instance=check.instance ~ check.detail) %}
    {% endfor %}
    {% do return(clean) %}
{% endmacro %}


{% macro _check(t, given, position, analyzers) %}
    {% set about = "check " ~ position %}
    {% if given is not mapping %}
        {% do tidegauge._refuse(t, about, "a mapping such as {metric: size, min: 1}", given) %}
    {% endif %}
    {% set metric = tidegauge._choice(t, about ~ ": metric", given.get("metric"), analyzers) %}
    {% set spec, name = analyzers[metric], given.get("name") %}
    {% set about = about ~ " (" ~ (name or metric) ~ ")" %}
    {% set keys = ["metric", "name", "min", "max", "level", "where", "anomaly"] %}
    {% do keys.extend(["column", "columns"] if spec.columns else []) %}
    {% do keys.extend([spec.needs] if spec.needs else []) %}
    {% do tidegauge._only_keys(t, about, given, keys) %}
    {% if spec.needs and given.get(spec.needs) is none %}
        {% do tidegauge._stop(t, about ~ " needs a " ~ spec.needs) %}
    {% endif %}

    {% set about = about ~ ": " %}
    {% set columns = tidegauge._check_columns(t, about, given, spec) %}
    {% set check = {
        "position": position,
        "metric": metric,
        "share": spec.share is true,
        "columns": columns,
        "entity": ["dataset", "column", "multicolumn"][[columns | length, 2] | min],
        "min": tidegauge._number(
            t, about ~ "min", given.get("min"), "share" if spec.share else "any"
        ),
        "max": tidegauge._number(
            t, about ~ "max", given.get("max"), "share" if spec.share else "any"
        ),
        "level": tidegauge._choice(
            t, about ~ "level", given.get("level", "fail"), ["warn", "fail"]
        ),
        "where": tidegauge._condition(t, about ~ "where", given.get("where")),
        "condition": tidegauge._condition(t, about ~ "condition", given.get("condition")),
        "pattern": given.pattern | string if "pattern" in given else none,
        "quantile": tidegauge._number(
            t, about ~ "quantile", given.get("quantile"), "share"
        ),
    } %}
    {% if check.min is not none and check.max is not none and check.min > check.max %}
        {% do tidegauge._refuse(t, about ~ "min", "at most max (" ~ check.max ~ ")", check.min) %}
    {% endif %}

    {% set instance = (
        name
        or columns | map(attribute="name") | join(",")
        or given.get("condition", "*")
    ) | string %}
    {% set detail = (
        (" matching " ~ check.pattern if check.pattern else "")
        ~ (" at " ~ check.quantile if check.quantile is not none else "")
        ~ (" where " ~ given.where | trim if check.where else "")
    ) %}
    {% set label = (
        metric ~ ("" if instance == "*" else " of " ~ instance) ~ ("" if name else detail)
    ) %}
    {% do return(
        dict(
            check,
            instance=instance,
            detail=detail,
            label=label,
            **tidegauge._anomaly(t, about, given.get("anomaly"))
        )
    ) %}
{% endmacro %}


{% macro _check_columns(t, about, given, spec) %}
    {% set names = tidegauge._listed(given.get("column")) + tidegauge._listed(
        given.get("columns")
    ) %}
    {% set count = names | unique | list | length %}
    {% if spec.columns and (not names if spec.columns == "some" else count != spec.columns) %}
        {% set argument, allowed = {
            1: ["column", "one column"],
            2: ["columns", "two columns"],
            "some": ["columns", "one or more columns"],
        }[spec.columns] %}
        {% do tidegauge._refuse(t, about ~ argument, allowed, names or none) %}
    {% endif %}
    {% set columns = [] %}
    {% for name in names | unique %}
        {% do columns.append(
            tidegauge._column(
                t, about ~ "column", name, spec.numeric and ["integer", "decimal", "float"]
            )
        ) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# A check's history `rule` and its `amount`. #}
{% macro _anomaly(t, about, anomaly) %}
    {% if anomaly is none %} {% do return({"rule": none, "amount": none}) %} {% endif %}
    {% if anomaly is string and anomaly | trim | lower == "auto" %}
        {% do return({"rule": "auto", "amount": none}) %}
    {% endif %}
    {% set rule = anomaly | first | lower if anomaly is mapping and anomaly | length == 1 %}
    {% set amount = rule and anomaly.values() | first %}
    {% if rule not in ["relative", "absolute", "deviations"] or amount is none %}
        {% do tidegauge._refuse(
            t,
            about ~ "anomaly",
            "auto, {relative: r}, {absolute: a} or {deviations: k}",
            anomaly,
        ) %}
    {% endif %}
    {% do return(
        {
            "rule": rule,
            "amount": tidegauge._number(t, about ~ rule, amount, "not negative"),
        }
    ) %}
{% endmacro %}
