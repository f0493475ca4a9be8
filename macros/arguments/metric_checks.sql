{# The column texts that `checks` mention, whatever else is wrong with them. #}
{% macro _checked_columns(checks) %}
    {% set texts = [] %}
    {% for check in tidegauge._listed(checks) if check is mapping %}
        {% do texts.extend(tidegauge._listed(check.get("column")) + tidegauge._listed(check.get("columns"))) %}
    {% endfor %}
    {% do return(texts) %}
{% endmacro %}


{# The test's `checks`, validated, and those that are `broken`. Each gains the `series` that its history is kept under.
   That is its `definition`: a digest of what it measures and of the `tags`, never of its bounds or its place. With
   `by_name`, a check's name stands in for its conditions, which may then change. #}
{% macro _metric_checks(table, checks, analyzers, tags, by_name) %}
    {% if not checks or checks is string or checks is not iterable %}
        {% do tidegauge._refuse(table.who, "checks", "a list such as [{metric: size, min: 1}]", checks) %}
    {% endif %}
    {% set sound, broken, clean, namesakes, metrics_named = [], [], [], {}, {} %}
    {% for given in tidegauge._listed(checks) %}
        {% set fault = tidegauge._broken_check(table, given, analyzers) %}
        {% do (
            broken.append(fault) if fault
                else sound.append(tidegauge._metric_check(table, given, loop.index, analyzers))
        ) %}
    {% endfor %}
    {% for check in sound %}
        {% set columns = check.columns | map(attribute="name") | map("lower") | sort %}
        {% set definition = tidegauge._digest(
            [check.metric, columns, check.where, check.condition or check.sql, check.pattern, check.quantile, tags], 16
        ) %}
        {% set named = by_name and check.is_named and tidegauge._digest([check.metric, check.instance, tags], 16) %}
        {% do clean.append(dict(check, definition=definition, series=named or definition)) %}
        {% do namesakes.setdefault(check.metric ~ " " ~ check.instance, {}).update({definition: true}) %}
        {% do metrics_named.setdefault(check.name, []).append(check.metric) %}
    {% endfor %}
    {# Checks that would share a name in the history are told apart by what differs. #}
    {% for check in clean if namesakes[check.metric ~ " " ~ check.instance] | length > 1 %}
        {% do check.update(instance=check.instance ~ check.detail, series=check.definition) %}
    {% endfor %}
    {# A sentence calls a check by its name alone, unless checks of other metrics have that name too. #}
    {% for check in clean if check.is_named and metrics_named[check.name] | unique | list | length == 1 %}
        {% do check.update(label=check.name) %}
    {% endfor %}
    {% do return({"checks": clean, "broken": broken}) %}
{% endmacro %}


{% macro _metric_check(table, given, position, analyzers) %}
    {% set who, about = table.who, "check " ~ position %}
    {% if given is not mapping %}
        {% do tidegauge._refuse(who, about, "a mapping such as {metric: size, min: 1}", given) %}
    {% endif %}
    {% set metric = tidegauge._choice(who, about ~ ": metric", given.get("metric"), analyzers) %}
    {% set spec, name = analyzers[metric], given.get("name") %}
    {% set about = about ~ " (" ~ (name or metric) ~ ")" %}
    {% do tidegauge._only_keys(
        who, about, given,
        ["metric", "name", "min", "max", "level", "where", "anomaly"] + (["column", "columns"] if spec.columns else [])
            + ([spec.needs] if spec.needs else [])
    ) %}
    {% if spec.needs and given.get(spec.needs) is none %}
        {% do tidegauge._stop(who, about ~ " needs " ~ ("a " if spec.needs != "sql") ~ spec.needs) %}
    {% elif metric == "expression" and not name %}
        {% do tidegauge._stop(who, about ~ " needs a name, which is what messages call it") %}
    {% elif metric == "expression" and given.get("where") is not none %}
        {% do tidegauge._stop(
            who, about ~ " takes no where; put the condition in its sql, as in sum(case when paid then amount end)"
        ) %}
    {% endif %}

    {% set about = about ~ ": " %}
    {% set columns = tidegauge._check_columns(table, about, given, spec) %}
    {% set unit = {"date": "date", "timestamp": "time", "instant": "time"}.get(spec.holds and columns[0].family) %}
    {% set check = {
        "position": position, "name": name | string, "is_named": true if name else false, "metric": metric,
        "scale": spec.scale, "unit": unit,
        "columns": columns, "entity": ["dataset", "column", "multicolumn"][[columns | length, 2] | min],
        "level": tidegauge._choice(who, about ~ "level", given.get("level", "fail"), ["warn", "fail"]),
        "where": tidegauge._condition(who, about ~ "where", given.get("where")),
        "condition": tidegauge._condition(who, about ~ "condition", given.get("condition")),
        "sql": tidegauge._condition(who, about ~ "sql", given.get("sql"), "an aggregate such as sum(amount)"),
        "pattern": given.pattern | string if "pattern" in given else none,
        "quantile": tidegauge._number(who, about ~ "quantile", given.get("quantile"), "share")
    } %}
    {% for bound in ["min", "max"] %}
        {% set value = given.get(bound) %}
        {# Under `dbt compile` the column's type is not known, so the bound must tell. #}
        {% set is_time = value is not none
            and (unit or table.columns is none and metric in ["minimum", "maximum"] and not tidegauge._exact(value)) %}
        {% do check.update({
            bound: tidegauge._time_ranges(who, about ~ bound, value, "UTC")[0][loop.index0] if is_time
                else tidegauge._number(who, about ~ bound, value, "share" if spec.scale == "share" else "any")
        }) %}
    {% endfor %}
    {% if check.min is not none and check.max is not none and check.min > check.max %}
        {% do tidegauge._refuse(
            who, about ~ "min", "at most max (" ~ (given.max if unit else check.max) ~ ")",
            given.min if unit else check.min
        ) %}
    {% endif %}

    {% set instance = (name or columns | map(attribute="name") | join(",") or given.get("condition", "*")) | string %}
    {% set detail = (" matching " ~ check.pattern if check.pattern else "")
        ~ (" at " ~ check.quantile if check.quantile is not none else "")
        ~ (" as " ~ given.sql | trim if check.sql else "")
        ~ (" where " ~ given.where | trim if check.where else "") %}
    {% set label = metric ~ ("" if instance == "*" else " of " ~ instance) ~ ("" if name else detail) %}
    {% do return(dict(
        check, instance=instance, detail=detail, label=label, **tidegauge._anomaly(who, about, given.get("anomaly"))
    )) %}
{% endmacro %}


{% macro _check_columns(table, about, given, spec) %}
    {% set names = tidegauge._checked_columns(given) | unique | list %}
    {% if spec.columns and (not names if spec.columns == "some" else names | length != spec.columns) %}
        {% set allowed = {1: "one column", 2: "two columns", "some": "one or more columns"}[spec.columns] %}
        {% do tidegauge._refuse(
            table.who, about ~ ("column" if spec.columns == 1 else "columns"), allowed,
            tidegauge._checked_columns(given) or none
        ) %}
    {% endif %}
    {% set columns = [] %}
    {% for name in names %}
        {% do columns.append(tidegauge._column(table, about ~ "column", name, spec.holds)) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# A check's `anomaly`, which is how it is held to its history, and the `amount` allowed. #}
{% macro _anomaly(who, about, given) %}
    {% if given is none %} {% do return({"anomaly": none, "amount": none}) %} {% endif %}
    {% if given is string and given | trim | lower == "auto" %}
        {% do return({"anomaly": "auto", "amount": none}) %}
    {% endif %}
    {% set anomaly, amount = given.items() | first if given is mapping and given | length == 1 else [none, none] %}
    {% if anomaly | lower not in ["relative", "absolute", "deviations"] or amount is none %}
        {% do tidegauge._refuse(
            who, about ~ "anomaly", "auto, {relative: r}, {absolute: a} or {deviations: k}", given
        ) %}
    {% endif %}
    {% do return({
        "anomaly": anomaly | lower, "amount": tidegauge._number(who, about ~ anomaly | lower, amount, "not negative")
    }) %}
{% endmacro %}


{# A check that the table itself has broken, with the `problem`: a column is gone, or no longer of a type that the
   metric takes. None if it is sound, or if the table is not to be read. #}
{% macro _broken_check(table, given, analyzers) %}
    {% set metric = given.get("metric") | string | trim | lower if given is mapping else none %}
    {% if metric not in analyzers or not (table.scans or table.task) %} {% do return(none) %} {% endif %}
    {% set names, holds = tidegauge._checked_columns(given), analyzers[metric].holds %}
    {% for name in names if name is string and analyzers[metric].columns %}
        {% set type = (tidegauge._own_column(table.columns, name) or [name, table.expressions.get(name | trim)])[1] %}
        {% if not type or holds and tidegauge._type_family(type) not in holds %}
            {% do return({
                "metric": metric, "entity": "multicolumn" if names[1:] else "column",
                "instance": (given.get("name") or names | join(",")) | string,
                "problem": name ~ " is " ~ type | lower ~ ", not a number" if type else "there is no column " ~ name
            }) %}
        {% endif %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}
