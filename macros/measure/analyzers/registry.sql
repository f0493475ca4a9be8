{# Every metric: its analyzer, what it `needs` beside `metric`, the `scale` on which it is judged (count, share or
   magnitude) and the `pass` that gives its state. `columns` is how many it takes ("some" is one or more), and `holds`
   the families of types that they may have.

   merged       one scan for all of these, whose states can be merged over partitions
   whole        the same scan, but never merged
   frequencies  a scan for each set of columns

   An analyzer is a macro (sql, check). It returns SQL for the metric's `value` and the `states` that this reads. See
   states.sql. #}
{% macro _analyzers() %}
    {% set numbers = ["integer", "decimal", "float"] %}
    {% set plain = {"columns": 0, "holds": none, "needs": none, "scale": "magnitude", "pass": "merged"} %}
    {% set one = dict(plain, columns=1) %}
    {% set number = dict(one, holds=numbers) %}
    {% set extreme = dict(one, holds=numbers + ["date", "timestamp", "instant"], analyzer=tidegauge._extreme) %}
    {% set grouped = dict(plain, columns="some", analyzer=tidegauge._from_frequencies, **{"pass": "frequencies"}) %}
    {% do return({
        "size": dict(plain, analyzer=tidegauge._size, scale="count"),
        "completeness": dict(one, analyzer=tidegauge._share, scale="share"),
        "compliance": dict(plain, analyzer=tidegauge._share, needs="condition", scale="share"),
        "pattern_match": dict(one, analyzer=tidegauge._share, needs="pattern", scale="share"), "minimum": extreme,
        "maximum": extreme, "min_length": dict(one, analyzer=tidegauge._extreme),
        "max_length": dict(one, analyzer=tidegauge._extreme), "sum": dict(number, analyzer=tidegauge._moment_metric),
        "mean": dict(number, analyzer=tidegauge._moment_metric),
        "standard_deviation": dict(number, analyzer=tidegauge._moment_metric),
        "correlation": dict(number, analyzer=tidegauge._moment_metric, columns=2),
        "approx_count_distinct": dict(one, analyzer=tidegauge._sketch, scale="count", **{"pass": "whole"}),
        "approx_quantile": dict(number, analyzer=tidegauge._sketch, needs="quantile", **{"pass": "whole"}),
        "expression": dict(plain, analyzer=tidegauge._expression, needs="sql", **{"pass": "whole"}),
        "count_distinct": dict(grouped, scale="count"), "uniqueness": dict(grouped, scale="share"),
        "distinctness": dict(grouped, scale="share"), "unique_value_ratio": dict(grouped, scale="share"),
        "entropy": grouped, "mutual_information": dict(grouped, columns=2),
        "histogram": dict(grouped, columns=1, scale="count")
    }) %}
{% endmacro %}
