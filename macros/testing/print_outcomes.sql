{# Print each test's first findings and its notices. A model's duration is known only
   now, so this is also where run_anomaly's verdict on a slow build is given. #}
{% macro _print_outcomes(results, stashed, runs) %}
    {% set durations = dict(
        zip(
            runs | map(attribute="pipeline_name"),
            runs | map(attribute="duration_seconds"),
        )
    ) %}
    {% set lines = [] %}
    {% for result in results | sort(attribute="node.name") if result.node.unique_id in stashed %}
        {% set t = stashed[result.node.unique_id] %}
        {% for finding in t.findings[:5] %}
            {# With `severity: warn`, dbt only warns of a failure. #}
            {% set level = "warn" if result.status | string == "warn" else finding.level %}
            {% do lines.append(level | upper ~ " " ~ finding.message) %}
        {% endfor %}
        {% set more = (t.total if t.total is not none else [result.failures or 0, 101] | max) - 5 %}
        {% if more > 0 %}
            {% do lines.append(
                "     {0}: and {1:,} more; --store-failures keeps them all.".format(
                    t.name, more
                )
            ) %}
        {% endif %}
        {% if t.get("slow") and t.node_id in durations %}
            {% do lines.extend(tidegauge._slow_build(t, durations[t.node_id])) %}
        {% endif %}
        {% for notice in t.notices %} {% do lines.append("NOTE " ~ notice) %} {% endfor %}
    {% endfor %}
    {% for line in lines %}
        {% do log("tidegauge " ~ modules.re.sub("[\\x00-\\x1f]", " ", line), info=true) %}
    {% endfor %}
{% endmacro %}
