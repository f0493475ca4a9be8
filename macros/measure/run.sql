{# The step `counted`: one row, with a table's rows, those that meet the condition `rejected`, and how many are `filled`
   in each of its `columns`, as one text with a comma before each count. #}
{% macro _run_step(dialect, source, columns, rejected) %}
    {% set counts, batches = [], [] %}
    {% for column in columns %} {% do counts.append("',' || cast(count(" ~ column.sql ~ ") as " ~ dialect.text ~ ")") %}
    {% endfor %}
    {# Some engines cannot parse a chain of hundreds of operators. #}
    {% for batch in counts | batch(25) %} {% do batches.append("(" ~ batch | join("\n|| ") ~ ")") %} {% endfor %}
    counted as (
        select
            count(*) as table_size,
            {{ "count(case when " ~ rejected ~ " then 1 end)" if rejected else "cast(null as bigint)" }}
                as table_rejected,
            {{ batches | join("\n|| ") or "cast('' as " ~ dialect.text ~ ")" }} as filled
        from {{ source }}
    )
{% endmacro %}


{# The query from that step and the store's `history` of runs: the table's counts beside each run, or beside NULLs. #}
{% macro _run_sql(dialect, counting, history) %}
    {% set numbers = ["age", "measured", "duration_seconds", "processed", "rejected", "null_rate"] %}
    with {{ counting }},
    {{ history }}
    select
        table_size, table_rejected, case when coalesce(age, 1) = 1 then filled end as filled,
        {% for name in numbers %} cast({{ name }} as {{ dialect.float }}) as run_{{ name }}, {% endfor %}
        run_id, status, level,
        {% for name in ["full_refresh", "kept", "accepted"] %}
            case when {{ name }} then 1 else 0 end as is_{{ name }} {{- "," if not loop.last }}
        {% endfor %}
    from (select *, 1 as counts_key from counted) counts
    left join (select *, 1 as runs_key from history) runs on runs_key = counts_key
{% endmacro %}
