{# The command calls the macros of this folder by `dbt run-operation`, in a scratch
   project whose var holds their arguments as JSON. It is read without var(), which would
   render any braces in it. #}
{% macro _payload() %}
    {% do return(fromjson(adapter.config.vars.to_dict().tidegauge_payload)) %}
{% endmacro %}


{# Write for the command, which, unlike the hook, must fail if it cannot. #}
{% macro _write_or_stop(records, changes=none) %}
    {% set problem = (
        tidegauge._write(records, changes, only_new_runs=true)
        if tidegauge._is_recording()
        else "the var tidegauge_record is false"
    ) %}
    {% if problem %} {% do tidegauge._stop(none, "nothing was stored: " ~ problem) %} {% endif %}
{% endmacro %}


{% macro _count(relation, condition="true") %}
    {% do return(
        tidegauge._fetch("select count(*) from " ~ relation ~ " old where " ~ condition)[
            0
        ][0]
        | int
    ) %}
{% endmacro %}
