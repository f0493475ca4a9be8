{# What a `pass` selects, as [the name of a series, SQL]: each check's value, and how many values were spoilt or left
   out. #}
{% macro _pass_numbers(pass) %}
    {% set numbers = [] %}
    {% for check in pass.checks %}
        {% do numbers.append([check.series, check.value]) %}
        {% for detail in ["spoilt", "left_out"] if check.get(detail) %}
            {% do numbers.append([check.series ~ "/" ~ detail, check[detail].name]) %}
        {% endfor %}
    {% endfor %}
    {% do return(numbers) %}
{% endmacro %}


{# The query for those of some `passes`, from bucketed `rows`. After them a row says which pass it is of. #}
{% macro _bucketed_metrics_sql(dialect, rows, passes, most_groups) %}
    {% set listed = [] %}
    {% for pass in passes %} {% do listed.append(tidegauge._pass_numbers(pass) | map("last") | list) %} {% endfor %}
    with
    {% for pass in passes %} {{ tidegauge._pass_states(
        dialect, rows, pass, ["tidegauge_bucket", "tidegauge_series"]
    ) }} {% endfor %}
    measured as (
        {% for numbers in listed %}
            {{ "union all" if not loop.first }}
            select
                tidegauge_bucket as bucket,
                tidegauge_series as series,
                cast(rows_read as bigint) as rows_read,
                {% for number in numbers + ["null"] * (listed | map("length") | max - numbers | length) %}
                    cast({{ number }} as {{ dialect.float }}) as number_{{ loop.index }},
                {% endfor %}
                {{ loop.index }} as part
            from {{ passes[loop.index0].name }}
        {% endfor %}
    )
    {{ tidegauge._few_groups("measured", most_groups) }}
{% endmacro %}
