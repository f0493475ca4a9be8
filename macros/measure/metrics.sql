{# Which passes over the table the `checks` need, each with its checks and their states. A check gains what its analyzer
   returned. Only a `partitioned` test has a pass called `merged`. #}
{% macro _metric_passes(dialect, checks, partitioned) %}
    {% set analyzers, passes = tidegauge._analyzers(), {} %}
    {% for given in checks %}
        {% set spec = analyzers[given.metric] %}
        {% set is_merged = partitioned and spec["pass"] == "merged" %}
        {% set check = dict(given, **spec.analyzer(dialect, dict(given, is_merged=is_merged))) %}
        {% set columns = check.columns | sort(attribute="sql") | list if spec["pass"] == "frequencies" else [] %}
        {% set key = "merged" if is_merged else columns | map(attribute="sql") | join(", ") %}
        {% set pass = passes.setdefault(
            key,
            {
                "name": "merged" if is_merged else "frequencies_" ~ (passes | length + 1) if columns else "whole",
                "columns": columns, "checks": [], "states": {}
            }
        ) %}
        {% do pass.checks.append(check) %}
        {% for state in (check.states + [check.get("spoilt"), check.get("left_out")]) | select %}
            {% do pass.states.update({state.name: state}) %}
        {% endfor %}
    {% endfor %}
    {% do return(passes) %}
{% endmacro %}


{# The steps to `measured`, for a table that is measured whole. A row has its group's `series`, an `amount`, and one of
   these as its `kind`:

   value       that of the check at the `place`, with how many values were `spoilt` or `left_out`
   bin         the count of one of that histogram's 1,000 commonest values, its `label`; of all others, `rest`
   state       the state at that place of a partition that was scanned, its `label`
   partitions  how many there are #}
{% macro _metric_steps(dialect, source, passes, partitions, groups) %}
    {% set selects, keys = [], ["tidegauge_series"] if groups else [] %}
    {% set series = tidegauge._series_sql(dialect, groups, groups | map(attribute="sql") | list) %}
    {% set rows = "(select *, " ~ series ~ " as tidegauge_series from " ~ source ~ ") table_rows" if groups
        else source %}
    {% for pass in passes.values() %}
        {{ tidegauge._merged_states(dialect, source, pass, partitions) if pass.name == "merged"
            else tidegauge._pass_states(dialect, rows, pass, keys) }}
        {% do selects.append(tidegauge._values_of_pass(dialect, pass, groups != [], partitions)) %}
    {% endfor %}
    measured as ({{ selects | join("\nunion all\n") }})
{% endmacro %}


{# The step of a pass that is not merged: its states and `rows_read`, for each value of the `keys`. #}
{% macro _pass_states(dialect, source, pass, keys) %}
    {% if pass.columns %} {{ tidegauge._frequency_states(dialect, source, pass, keys) }}
    {% else %}
        whole as (
            select
                {{ (keys + [tidegauge._select_states(dialect, pass.states.values())]) | join(", ") }},
                count(*) as rows_read,
                true as is_first
            from {{ source }} {{ "group by " ~ keys | join(", ") if keys }}
        ),
    {% endif %}
{% endmacro %}


{% macro _select_states(dialect, states) %}
    {% set selected = [] %}
    {% for state in states %}
        {% do selected.append("cast(" ~ state.aggregate ~ " as " ~ dialect.float ~ ") as " ~ state.name) %}
    {% endfor %}
    {% do return(selected | join(",\n")) %}
{% endmacro %}


{# A pass's step holds its states in the row that `is_first`, and has a row for each bin or partition. Each is joined to
   the questions that it answers, so that the step is read once. #}
{% macro _values_of_pass(dialect, pass, is_grouped, partitions) %}
    {% set questions, is_merged = [], pass.name == "merged" %}
    {% for check in pass.checks %}
        {% do questions.append(["value", check.position, check.value, "is_first", check]) %}
        {% for kind, rows in [["bin", "not is_first"], ["rest", "is_first"]] if check.metric == "histogram"
            and not is_grouped %}
            {% set count = check.frequency.name ~ "_bin" %}
            {% do questions.append([kind, check.position, count, rows ~ " and " ~ count ~ " > 0", {}]) %}
        {% endfor %}
    {% endfor %}
    {% for state in (partitions.states if is_merged else []) %}
        {% do questions.append([
            "state", loop.index, "own_" ~ state.name, "label is not null and partition_count <= " ~ partitions.most, {}
        ]) %}
    {% endfor %}
    {% do questions.extend([["partitions", 0, "partition_count", "is_first", {}]] if is_merged else []) %}
    {% set listed = [] %}
    {% for question in questions %} {% do listed.append([loop.index, question[0], question[1]]) %} {% endfor %}
    select
        {{ "tidegauge_series" if is_grouped else "cast('' as " ~ dialect.text ~ ")" }} as series,
        kind,
        place,
        cast(case question
            {% for question in questions %} when {{ loop.index }} then {{ question[2] }}
            {% endfor %}
        end as {{ dialect.float }}) as amount,
        {% for name in ["spoilt", "left_out"] %}
            cast(case
                {% for question in questions %}
                    {{ "when question = " ~ loop.index ~ " then " ~ question[4][name].name if question[4].get(name) }}
                {% endfor %}
                when true then 0
            end as {{ dialect.float }}) as {{ name }},
        {% endfor %}
        {{ "label" if is_merged or questions | selectattr("0", "eq", "bin") | list
            else "cast(null as " ~ dialect.text ~ ")" }} as label
    from {{ pass.name }}
    cross join ({{ tidegauge._literal_rows(
        dialect, [["question", "integer"], ["kind", dialect.text], ["place", "integer"]], listed
    ) }}) questions
    where {% for question in questions %} {{ "or" if not loop.first }} question = {{ loop.index }} and {{ question[3] }}
        {% endfor %}
{% endmacro %}
