{# SQL for the mean of `value` over a named window, less its highest and lowest. It
   stands in for the median, which few engines have as a window function. Spark reads
   `over w - x` as a window called w-x, hence the brackets. #}
{% macro _trimmed_mean(value, window) %}
    {% do return(
        (
            "coalesce(\n((sum({0}) over {1}) - (min({0}) over {1}) - (max({0}) over {1}))"
            ~ "\n/ (nullif(greatest(count({0}) over {1}, 2), 2) - 2),\navg({0}) over {1}\n)"
        ).format(value, window)
    ) %}
{% endmacro %}


{# SQL for the `value` nearest 0 in a named window, or 0 if their signs differ: as much
   as a very few values can be trusted to say. #}
{% macro _nearest_zero(value, window) %}
    {% do return(
        "greatest(min({0}) over {1}, 0) + least(max({0}) over {1}, 0)".format(
            value, window
        )
    ) %}
{% endmacro %}


{% macro _quantile(value, share=0.5) %}
    {% do return("percentile_cont(" ~ share ~ ") within group (order by " ~ value ~ ")") %}
{% endmacro %}


{# A window's definition: the `rows` rows before this one. #}
{% macro _previous(rows, partition, order="bucket") %}
    {% do return(
        "(partition by {0} order by {1} rows between {2} preceding and 1 preceding)".format(
            partition, order, rows
        )
    ) %}
{% endmacro %}
