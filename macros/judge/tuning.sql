{# The tuned numbers that several judges share. Each judge's own table includes them.

   rows_that_matter        a difference of fewer rows is no finding
   warn_share, fail_share  the least change of a count that warns, and that fails
   fail_stretch            how much wider the bounds that fail are than those that warn
   history_to_judge        the periods that a forecast of a count needs #}
{% macro _shared_tuning() %}
    {% do return({
        "rows_that_matter": 10, "warn_share": 0.1, "fail_share": 0.25, "fail_stretch": 1.6667, "history_to_judge": 14
    }) %}
{% endmacro %}
