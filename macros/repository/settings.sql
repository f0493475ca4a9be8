{# One of our vars. Tests run in the user's package and the hook in ours, so var() alone
   would show each a different value when one is scoped under a package's name. #}
{% macro _setting(name, default=none) %}
    {% set project = adapter.config %}
    {% if name not in project.cli_vars %}
        {% for scope in ["tidegauge", project.project_name] %}
            {% set scoped = project.vars.to_dict().get(scope) %}
            {% if scoped is mapping and name in scoped %}
                {% do return(render(scoped[name]) if scoped[name] is string else scoped[name]) %}
            {% endif %}
        {% endfor %}
    {% endif %}
    {% do return(var(name, default)) %}
{% endmacro %}


{% macro _write_schema() %}
    {% do return((tidegauge._setting("tidegauge_schema") or target.schema) | string) %}
{% endmacro %}


{% macro _read_schema() %}
    {% do return(
        (tidegauge._setting("tidegauge_read_schema") or tidegauge._write_schema()) | string
    ) %}
{% endmacro %}


{% macro _is_recording() %}
    {% set record = tidegauge._setting("tidegauge_record", true) %}
    {% do return(record is true or tidegauge._flag(none, "tidegauge_record", record)) %}
{% endmacro %}
