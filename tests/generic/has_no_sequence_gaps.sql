{% test has_no_sequence_gaps(
    model, column_name=none, step=1, group_by=none, report="gaps", accepted_gaps=none
) %}
    {% set t = tidegauge._open_test("has_no_sequence_gaps", model, kwargs) %}
    {% if not t %} {% do return("") %} {% endif %}
    {% set step = (
        tidegauge._exact(step)
        if tidegauge._number(t, "step", step, "positive")
        else tidegauge._exact(1)
    ) %}
    {% set report = tidegauge._choice(t, "report", report, ["gaps", "rows"]) %}
    {% if step.places > 10 or step.units >= 2**63 %}
        {% do tidegauge._stop(t, "step must fit a BIGINT and have at most 10 decimal places") %}
    {% endif %}

    {% do tidegauge._look(t, tidegauge._key_names(column_name), group_by) %}
    {% set column = tidegauge._column(
        t, "column_name", column_name, ["integer", "decimal", "float", "text"]
    ) %}
    {% set accepted = tidegauge._accepted_numbers(t, column, step, accepted_gaps) %}
    {% if t.task %} {% do return(tidegauge._answer(t, {})) %} {% endif %}
    {% do return(tidegauge._sequence_gaps(t, column, step, accepted, report == "rows")) %}
{% endtest %}
