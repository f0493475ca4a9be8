{# Which passes over the table the `checks` need, each with its checks and their states. A check
   gains what its analyzer returned. Only a `partitioned` test has a pass called `merged`. #}
{% macro _metric_passes(sql, checks, partitioned) %}
    {% set analyzers, passes = tidegauge._analyzers(), {} %}
    {% for given in checks %}
        {% set spec = analyzers[given.metric] %}
        {% set is_merged = partitioned and spec["pass"] == "merged" %}
        {% set check = dict(given, **spec.analyzer(sql, dict(given, is_merged=is_merged))) %}
        {% set columns = (
            check.columns | sort(attribute="sql") | list
            if spec["pass"] == "frequencies"
            else []
        ) %}
        {% set key = "merged" if is_merged else columns | map(attribute="sql") | join(", ") %}
        {% set pass = passes.setdefault(
            key,
            {
                "name": (
                    "merged"
                    if is_merged
                    else "frequencies_" ~ (passes | length + 1) if columns else "whole"
                ),
                "columns": columns,
                "checks": [],
                "states": {},
            },
        ) %}
        {% do pass.checks.append(check) %}
        {% for state in (check.states + [check.get("spoilt"), check.get("left_out")]) | select %}
            {% do pass.states.update({state.name: state}) %}
        {% endfor %}
    {% endfor %}
    {% do return(passes) %}
{% endmacro %}


{# The step `observations`: each check's `observed` value under its position as `bucket`, or NULL
   if unknown; what was `computed`, and how many values were `spoilt` or `left_out`. Two kinds of
   row ride along with a `fact`:

   bin    one of a histogram's 1,000 commonest values: its `label` and count
   state  a partition that was scanned: its `label` and its `packed` state #}
{% macro _metric_values(sql, source, passes, partitions) %}
    {% set selects = [] %}
    {% for pass in passes.values() %}
        {% if pass.name == "merged" %} {{ tidegauge._merged_states(sql, source, pass, partitions) }}
        {% elif pass.columns %} {{ tidegauge._frequency_states(sql, source, pass) }}
        {% else %}
            whole as (
                select {{ tidegauge._select_states(sql, pass.states.values()) }}, true as is_first
                from {{ source }}
            ),
        {% endif %}
        {% do selects.append(tidegauge._values_of_pass(sql, pass)) %}
    {% endfor %}
    observations as (
        select
            *,
            case
                when spoilt = 0 and {{ sql.finite.format("computed") }} then computed
            end as observed
        from ({{ selects | join("\nunion all\n") }}) computing
    ),
{% endmacro %}


{% macro _select_states(sql, states) %}
    {% set selected = [] %}
    {% for state in states %}
        {% do selected.append(
            "cast(" ~ state.aggregate ~ " as " ~ sql.float ~ ") as " ~ state.name
        ) %}
    {% endfor %}
    {% do return(selected | join(",\n")) %}
{% endmacro %}


{# A pass's step holds its states in the row that `is_first`. A check's position asks for its
   value; the negative of a histogram's asks for its bins, and 0 for the partitions. #}
{% macro _values_of_pass(sql, pass) %}
    {% set histograms = pass.checks | selectattr("metric", "eq", "histogram") | list %}
    {% set asked = pass.checks | map(attribute="position") | list + ([0] if pass.name == "merged" else []) %}
    {% for check in histograms %} {% do asked.append(0 - check.position) %} {% endfor %}
    {% set no_text = "cast(null as " ~ sql.text ~ ")" %}
    select
        abs(asked) as bucket,
        cast(
            case when asked < 0 then 'bin' when asked = 0 then 'state' end as {{ sql.text }}
        ) as fact,
        cast(
            case
                asked
                {% for check in pass.checks %}
                    when {{ check.position }} then {{ check.value }}
                {% endfor %}
                {% for check in histograms %}
                    when {{ 0 - check.position }} then {{ check.frequency.name }}_bin
                {% endfor %}
            end as {{ sql.float }}
        ) as computed,
        {% for name in ["spoilt", "left_out"] %}
            case
                {% for check in pass.checks if check.get(name) %}
                    when asked = {{ check.position }} then {{ check[name].name }}
                {% endfor %}
                when true
                then 0
            end as {{ name }},
        {% endfor %}
        {{ "label" if histograms or pass.name == "merged" else no_text }} as label,
        {{ "packed" if pass.name == "merged" else "cast(bin as " ~ sql.text ~ ")" if histograms else no_text }}
        as packed
    from {{ pass.name }}
    cross join
        (
            {{ tidegauge._literal_rows(sql, [["asked", "integer"]], asked | batch(1) | list) }}
        ) questions
    where
        asked > 0 and is_first
        {% if pass.name == "merged" %} or asked = 0 and packed is not null {% endif %}
        {% for check in histograms %}
            or asked = {{ 0 - check.position }} and {{ check.frequency.name }}_bin > 0
        {% endfor %}
{% endmacro %}


{# The step of a pass over frequencies. With a histogram it has a row for each `bin` that is among
   the 1,000 largest of one, and a row for the rest, in which `bin` is 0. #}
{% macro _frequency_states(sql, source, pass) %}
    {% set frequencies, margins, binned = {}, {}, [] %}
    {% for check in pass.checks %}
        {% do frequencies.update({check.frequency.name: check.frequency}) %}
        {% do margins.update(check.margins) %}
        {% if check.metric == "histogram" and check.frequency.name not in binned %}
            {% do binned.append(check.frequency.name) %}
        {% endif %}
    {% endfor %}
    {% for n in binned %}
        {% do margins.update(
            {
                n
                ~ "_rank": "row_number() over (order by coalesce("
                ~ n
                ~ ", 0) desc, key_1)"
            }
        ) %}
    {% endfor %}
    {% set counted %}
        (
            select * {% for name, margin in margins.items() %}, {{ margin }} as {{ name }} {% endfor %}
            from
                (
                    select
                        {% for column in pass.columns %} {{ column.sql }} as key_{{ loop.index }}, {% endfor %}
                        {{ tidegauge._select_states(sql, frequencies.values()) }}
                    from {{ source }}
                    group by {{ pass.columns | map(attribute="sql") | join(", ") }}
                ) frequencies
        ) with_margins
    {% endset %}
    {% if not binned %}
        {{ pass.name }} as (
            select {{ tidegauge._select_states(sql, pass.states.values()) }}, true as is_first
            from {{ counted }}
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
                {{ tidegauge._select_states(sql, pass.states.values()) }}
            from
                (
                    select
                        *,
                        case when {{ is_bin }} then {{ binned[0] }}_rank else 0 end as bin,
                        case
                            when {{ is_bin }}
                            then
                                substring(
                                    {{ tidegauge._label_sql(sql, "key_1", pass.columns[0].family) }},
                                    1,
                                    1000
                                )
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
                    case
                        when bin = -1 then sum({{ n }}_rest) over () else {{ n }}_bin
                    end as {{ n }}_bin
                {% endfor %}
                {% for name, state in pass.states.items() %}
                    ,
                    {{
                        (
                            "coalesce(" ~ state.merge ~ ", 0)"
                            if state.aggregate.startswith("count")
                            else state.merge
                        )
                    }} as {{ name }}
                {% endfor %}
            from
                (
                    select *
                    from {{ pass.name }}_bins
                    union all
                    select
                        -1,
                        cast(
                            null as {{ sql.text }}
                        ) {{ (", cast(null as " ~ sql.float ~ ")") * (2 * binned | length + pass.states | length) }}
                ) with_rest
        ),
    {% endif %}
{% endmacro %}
