{# A window's definition. `keys` are its partition, and `frame` is [from, to]. #}
{% macro _window(keys, order=none, frame=none) %}
    {% do return(
        "(" ~ ("partition by " ~ keys | join(", ") if keys else "") ~ (" order by " ~ order if order else "")
            ~ (" rows between " ~ frame[0] ~ " and " ~ frame[1] if frame else "") ~ ")"
    ) %}
{% endmacro %}


{# A row's place among those of its `keys`, from 1, for keeping the first few by one `order`. It is no `row_number`,
   which DuckDB 1.5 would rewrite there into a plan that can swap columns or crash. #}
{% macro _position(keys, order) %}
    {% do return("count(*) over " ~ tidegauge._window(keys, order, ["unbounded preceding", "current row"])) %}
{% endmacro %}
