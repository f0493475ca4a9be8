{# The argument `group` as [column, value]s. It is COLUMN=VALUE, a mapping, or a list of either. #}
{% macro _group_pairs(given) %}
    {% set pairs = [] %}
    {% for item in tidegauge._listed(given) %}
        {% if item is mapping and item %}
            {% for column, value in item.items() %}
                {% do pairs.append([
                    column | string, "NULL" if value is none else value | lower if value is boolean else value | string
                ]) %}
            {% endfor %}
        {% elif item is string and "=" in item and item.partition("=")[0] | trim %}
            {% do pairs.append([item.partition("=")[0] | trim, item.partition("=")[2]]) %}
        {% else %} {% do tidegauge._refuse("tidegauge", "group", "COLUMN=VALUE, such as country=DE", item) %}
        {% endif %}
    {% endfor %}
    {% if pairs | map("first") | map("lower") | unique | list | length < pairs | length %}
        {% do tidegauge._refuse(
            "tidegauge", "group", "one value for each column", pairs | map("join", "=") | join(", ")
        ) %}
    {% endif %}
    {% do return(pairs) %}
{% endmacro %}


{# The `tests` that have all the columns of those `pairs`, each with that `group` as it spells it; and `notices` on the
   values that it has not flagged. A value is taken as the last findings spell it, if only one of theirs matches but for
   case and spaces. #}
{% macro _tests_with_group(tests, pairs) %}
    {% set wanted, found, notices, known = {}, [], [], [] %}
    {% for column, value in pairs %} {% do wanted.update({column | lower: value}) %} {% endfor %}
    {% for test in tests %}
        {% set own = ["column_name"] if test.kind == "column_anomaly" else test.about.groups %}
        {% set columns = (own + test.about.segments) | list %}
        {% do known.extend(columns) %}
        {% if not wanted.keys() | reject("in", columns | map("lower") | list) | list %}
            {% set group = [] %}
            {% for column in columns | unique if column | lower in wanted %}
                {% set value = wanted[column | lower] %}
                {% set alike = tidegauge._flagged_spellings(test, column, value) %}
                {% do group.append([column, alike[0] if alike | length == 1 else value]) %}
                {% do notices.extend([] if alike else [
                    test.name ~ " last flagged no " ~ column ~ ' "' ~ value ~ '", so that must be its exact spelling'
                ]) %}
            {% endfor %}
            {% do found.append(dict(test, group=group)) %}
        {% endif %}
    {% endfor %}
    {% if pairs and not found %}
        {% do tidegauge._stop(
            "tidegauge", "no selected test has groups or segments of " ~ pairs | map("first") | join(" and ") ~ "; "
                ~ ("they have " ~ tidegauge._some_names(known | unique | sort | list) if known else "none has any")
        ) %}
    {% endif %}
    {% do return({"tests": found, "notices": notices}) %}
{% endmacro %}


{% macro _flagged_spellings(test, column, value) %}
    {% set alike = {} %}
    {% for finding in (test.outcome.findings if test.outcome else []) %}
        {% for name, own in tidegauge._finding_group(test, finding)
            if name == column and own | trim | lower == value | trim | lower %}
            {% do alike.update({own: true}) %}
        {% endfor %}
    {% endfor %}
    {% do return(alike | list) %}
{% endmacro %}


{# A stored finding's own group, segment or column, as [column, value]s. #}
{% macro _finding_group(test, finding) %}
    {% set pairs = tidegauge._series_group(test, finding.get("tidegauge_series", "")) %}
    {% if test.kind == "column_anomaly" and finding.get("column_name") %}
        {% do pairs.append(["column_name", finding.column_name]) %}
    {% endif %}
    {% set column = tidegauge._own_field(finding, "slice_column") %}
    {% set value = tidegauge._own_field(finding, "slice_value") %}
    {% if column in test.about.segments %}
        {% do pairs.append([column, "NULL" if value is none else value]) %}
    {% endif %}
    {% do return(pairs) %}
{% endmacro %}


{% macro _series_group(test, series) %}
    {% set pairs = [] %}
    {% for column, value in zip(test.about.groups, tidegauge._series_values(series)) %}
        {% do pairs.append([column, "NULL" if value is none else value]) %}
    {% endfor %}
    {% do return(pairs) %}
{% endmacro %}


{# One of our fields of a stored finding. It has gained a prefix if a group column has its name. #}
{% macro _own_field(finding, name) %}
    {% do return(finding["tidegauge_" ~ name] if "tidegauge_" ~ name in finding else finding.get(name)) %}
{% endmacro %}
