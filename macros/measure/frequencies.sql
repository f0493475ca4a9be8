{# The step of a pass over frequencies, for each value of the `keys`. With none and a histogram, it has a row for each
   `bin` that is among the 1,000 largest of one, and a row for the rest, in which `bin` is 0. #}
{% macro _frequency_states(dialect, source, pass, keys) %}
    {% set frequencies, margins, binned = {}, {}, [] %}
    {% for check in pass.checks %}
        {% do frequencies.update({check.frequency.name: check.frequency}) %}
        {% for name, key in check.margins.items() %}
            {% do margins.update({
                name: "sum(" ~ check.frequency.name ~ ") over (partition by " ~ (keys + [key]) | join(", ") ~ ")"
            }) %}
        {% endfor %}
        {% if check.metric == "histogram" and not keys and check.frequency.name not in binned %}
            {% do binned.append(check.frequency.name) %}
        {% endif %}
    {% endfor %}
    {% for n in binned %}
        {% do margins.update({n ~ "_rank": "row_number() over (order by coalesce(" ~ n ~ ", 0) desc, key_1)"}) %}
    {% endfor %}
    {% set counted %}
        (
            select * {% for name, margin in margins.items() %}, {{ margin }} as {{ name }} {% endfor %}
            from (
                select
                    {% for column in pass.columns %} {{ column.sql }} as key_{{ loop.index }}, {% endfor %}
                    {{ (keys + [tidegauge._select_states(dialect, frequencies.values())]) | join(", ") }},
                    count(*) as rows_alike
                from {{ source }}
                group by {{ (keys + pass.columns | map(attribute="sql") | list) | join(", ") }}
            ) frequencies
        ) with_margins
    {% endset %}
    {% if not binned %}
        {{ pass.name }} as (
            select
                {{ (keys + [tidegauge._select_states(dialect, pass.states.values())]) | join(", ") }},
                sum(rows_alike) as rows_read,
                true as is_first
            from {{ counted }} {{ "group by " ~ keys | join(", ") if keys }}
        ),
    {% else %}
        {% set is_bin = "(" ~ binned | join("_rank <= 1000 or ") ~ "_rank <= 1000)" %}
        {{ pass.name }}_bins as (
            select
                bin,
                max(label) as label,
                {% for n in binned %}
                    sum(case when {{ n }}_rank <= 1000 then {{ n }} end) as {{ n }}_bin,
                    sum(case when {{ n }}_rank > 1000 then {{ n }} end) as {{ n }}_rest,
                {% endfor %}
                {{ tidegauge._select_states(dialect, pass.states.values()) }}
            from (
                select
                    *,
                    case when {{ is_bin }} then {{ binned[0] }}_rank else 0 end as bin,
                    case
                        when {{ is_bin }}
                        then
                            substring({{ tidegauge._label_sql(dialect, "key_1", pass.columns[0]) }}, 1, 1000)
                    end as label
                from {{ counted }}
            ) labelled
            group by bin
        ),
        {# The rest are summed in a row of their own, which is there even for an empty table. #}
        {{ pass.name }} as (
            select
                bin,
                label,
                bin = -1 as is_first
                {% for n in binned %}
                    ,
                    case when bin = -1 then sum({{ n }}_rest) over () else {{ n }}_bin end as {{ n }}_bin
                {% endfor %}
                {% for name, state in pass.states.items() %}
                    ,
                    {{ "coalesce(" ~ state.merge ~ ", 0)" if state.aggregate.startswith("count")
                        else state.merge }} as {{ name }}
                {% endfor %}
            from (
                select *
                from {{ pass.name }}_bins
                union all
                select
                    -1,
                    cast(
                        null as {{ dialect.text }}
                    ) {{ (", cast(null as " ~ dialect.float ~ ")") * (2 * binned | length + pass.states | length) }}
            ) with_rest
        ),
    {% endif %}
{% endmacro %}
