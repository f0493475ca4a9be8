{# How to number a column's values on the grid floor(value / step), exactly: `n` is the
   SQL, and `small` says that it fits a BIGINT. The step is scaled to a whole number. #}
{% macro _sequence_numbering(t, column, step) %}
    {% set value, scale = column.sql, 10**step.places %}
    {% set small = column.family == "float" or column.family == "integer" and scale == 1 %}
    {% if column.family == "float" %}
        {# 0.1 * 3 must land on 0.3, so forgive a float its last few bits. #}
        {% set single = column.type | lower in ["real", "float", "float4"] %}
        {% set scaled = "cast(" ~ value ~ " as " ~ t.sql.float ~ ") * " ~ scale %}
        {% set whole = "floor({0} + least(1e-9 + abs({0}) * {1}, 0.01))".format(
            scaled, "1.2e-7" if single else "1e-13"
        ) %}
    {% elif column.family == "text" %}
        {% set whole = "cast(digits as " ~ t.sql.wide ~ ") * " ~ scale %}
    {% elif small %} {% set whole = value %}
    {% elif column.family == "integer" or "int" in column.type | lower %}
        {% set whole = "cast(" ~ value ~ " as " ~ t.sql.wide ~ ") * " ~ scale %}
    {% else %} {% set whole = "floor(" ~ value ~ " * " ~ scale ~ ")" %}
    {% endif %}

    {% set type = "bigint" if small else t.sql.wide %}
    {% set whole = "cast(" ~ whole ~ " as " ~ type ~ ")" %}
    {% set rounded_down = "cast({0} - case when {1} % {2} < 0 then 1 else 0 end as {3})".format(
        t.sql.quotient.format(whole, step.units), whole, step.units, type
    ) %}
    {% do return({"n": whole if step.units == 1 else rounded_down, "small": small}) %}
{% endmacro %}


{# The step `numbers`: the groups and `n`; for text also each id's prefix and width. #}
{% macro _sequence_numbers(t, column, n, once=false) %}
    {% set grouping = tidegauge._grouping(t) %}
    {% if column.family == "text" %}
        ids as (
            select {{ (grouping.select + [tidegauge._id_parts(t, column)]) | join(", ") }}
            from {{ t.source }}
            where {{ column.sql }} is not null
        ),
        id_counts as {{ t.sql.once }} (
            select
                {{ (grouping.names + [tidegauge._id_prefix()]) | join(", ") }} as prefix,
                {{ n }} as n,
                min(length(digits)) as width,
                count(*) as amount
            from ids
            group by {{ range(1, t.groups | length + 3) | join(", ") }}
        ),
        numbers as (select * from id_counts where n is not null),
    {% else %}
        numbers as {{ t.sql.once if once }} (
            select {{ (grouping.select + [n]) | join(", ") }} as n
            from {{ t.source }}
            where {{ tidegauge._has_number(t, column) }}
        ),
    {% endif %}
{% endmacro %}


{% macro _has_number(t, column) %}
    {% do return(
        t.sql.finite.format(column.sql)
        if column.family == "float"
        else column.sql ~ " is not null"
    ) %}
{% endmacro %}


{% macro _id_parts(t, column) %}
    {% set id = "trim(cast(" ~ column.sql ~ " as " ~ t.sql.text ~ "))" %}
    {{ id }} as id_text,
    {{ t.sql.first_match.format(id, tidegauge._text("[0-9]{1,30}$")) }} as digits
{% endmacro %}


{% macro _id_prefix() %}
    {% do return("substr(id_text, 1, length(id_text) - length(digits))") %}
{% endmacro %}


{# `accepted_gaps` as ranges of grid numbers, by prefix. #}
{% macro _accepted_numbers(t, column, step, accepted_gaps) %}
    {% set accepted = {} %}
    {% for pair in tidegauge._ranges(t, "accepted_gaps", accepted_gaps) %}
        {% set ends, prefixes = [], [] %}
        {% for item in pair %}
            {% set id = modules.re.fullmatch("(.*?)([0-9]{1,30})", item | string | trim) %}
            {% set is_id = column.family == "text" %}
            {% set exact = tidegauge._exact((id and id.group(2)) if is_id else item) %}
            {% if not exact %}
                {% do tidegauge._refuse(
                    t,
                    "accepted_gaps",
                    "whole ids such as INV-000123" if is_id else "numbers",
                    item,
                ) %}
            {% endif %}
            {% do prefixes.append(id.group(1) if is_id else none) %}
            {% do ends.append((exact.units * 10**step.places) // (step.units * 10**exact.places)) %}
        {% endfor %}
        {% if ends[0] > ends[1] or prefixes[0] != prefixes[1] %}
            {% do tidegauge._refuse(
                t,
                "accepted_gaps",
                "ranges that run forwards within one sequence",
                pair | join(" to "),
            ) %}
        {% endif %}
        {% do accepted.setdefault(prefixes[0], []).append(ends) %}
    {% endfor %}
    {% do return(accepted) %}
{% endmacro %}
