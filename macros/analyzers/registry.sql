{# Every metric: its analyzer, what it needs beside `metric`, and whether it is a share
   from 0 to 1. `columns` is how many it takes ("some" is one or more), and `numeric`
   that they must hold numbers.

   An analyzer is a macro (plan, check) that asks the plan for the state it needs and
   returns SQL for its value. See state.sql. #}
{% macro _analyzers() %}
    {% set one, number = {"columns": 1}, {"columns": 1, "numeric": true} %}
    {% set grouped = {"columns": "some", "analyzer": tidegauge._from_frequencies} %}
    {% do return(
        {
            "size": {"analyzer": tidegauge._size},
            "completeness": dict(one, analyzer=tidegauge._completeness, share=true),
            "compliance": {
                "analyzer": tidegauge._compliance,
                "needs": "condition",
                "share": true,
            },
            "pattern_match": dict(
                one, analyzer=tidegauge._pattern_match, needs="pattern", share=true
            ),
            "minimum": dict(number, analyzer=tidegauge._extreme),
            "maximum": dict(number, analyzer=tidegauge._extreme),
            "min_length": dict(one, analyzer=tidegauge._extreme_length),
            "max_length": dict(one, analyzer=tidegauge._extreme_length),
            "sum": dict(number, analyzer=tidegauge._sum),
            "mean": dict(number, analyzer=tidegauge._mean),
            "standard_deviation": dict(number, analyzer=tidegauge._standard_deviation),
            "correlation": dict(number, analyzer=tidegauge._correlation, columns=2),
            "approx_count_distinct": dict(one, analyzer=tidegauge._approx_count_distinct),
            "approx_quantile": dict(
                number, analyzer=tidegauge._approx_quantile, needs="quantile"
            ),
            "count_distinct": grouped,
            "uniqueness": dict(grouped, share=true),
            "distinctness": dict(grouped, share=true),
            "unique_value_ratio": dict(grouped, share=true),
            "entropy": grouped,
            "mutual_information": dict(
                grouped, analyzer=tidegauge._mutual_information, columns=2
            ),
            "histogram": dict(one, analyzer=tidegauge._histogram),
        }
    ) %}
{% endmacro %}
