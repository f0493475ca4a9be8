{# The test that is being compiled, as its YAML declares it. #}
{% macro _declared_test() %}
    {% do return(
        {
            "id": model.unique_id,
            "name": model.name,
            "node_id": tidegauge._tested_node_id(model),
            "where": (model.config.get("where") or "").split() | join(" "),
            "limit": model.config.get("limit"),
        }
    ) %}
{% endmacro %}


{# A source's test is attached to nothing, and its arguments may name other nodes too. #}
{% macro _tested_node_id(test) %}
    {% if test.attached_node %} {% do return(test.attached_node) %} {% endif %}
    {% for id in test.depends_on.nodes if id in graph.sources %}
        {% set source = graph.sources[id] %}
        {% if "'" ~ source.source_name ~ "', '" ~ source.name ~ "'" in test.test_metadata.kwargs.model %}
            {% do return(id) %}
        {% endif %}
    {% endfor %}
    {% do return(test.depends_on.nodes[-1]) %}
{% endmacro %}


{% macro _is_declared(test_id) %} {% do return(test_id in graph.nodes) %} {% endmacro %}


{# Have dbt fail on a `fail` finding, and only warn on the others.

   dbt-core loses the config() of a test that shares its name with one of the project's, so
   there it is set again as the test runs. It also cannot read the NULL that a `fail_calc` such
   as sum(missing) gives when there is no finding. #}
{% macro _tell_levels_apart() %}
    {% set limits = {
        "warn_if": "> 0",
        "error_if": "> 0 and count(case when level = 'fail' then 1 end) > 0",
    } %}
    {% if not execute %} {% do config(warn_if=limits.warn_if, error_if=limits.error_if) %}
    {% elif dbt_version.startswith("1.") %}
        {% set running = config.model.config %}
        {% for name, limit in limits.items() if running[name] == "!= 0" and name not in model.unrendered_config %}
            {% do running.update({name: limit}) %}
        {% endfor %}
        {% if running.fail_calc != "count(*)" %}
            {% do running.update({"fail_calc": "coalesce(" ~ running.fail_calc ~ ", 0)"}) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# The test's `sql_header`, where dbt would send it. Once it is `taken`, dbt does not. #}
{% macro _sql_header(taken=false) %}
    {% set header = flags.REQUIRE_SQL_HEADER_IN_TEST_CONFIGS and config.get("sql_header") %}
    {% if header and taken and not tidegauge._is_dbt_2() %}
        {% do config.model.config.update({"sql_header": none}) %}
    {% endif %}
    {% do return(header or "") %}
{% endmacro %}
