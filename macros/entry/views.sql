{# A query that gives run_id, pipeline_name and the 11 features of each run in `relation`. #}
{% macro run_features(relation, window=30) %}
    {% if not execute %} {% do return("select * from " ~ relation) %} {% endif %}
    {% set window = tidegauge._number("tidegauge", "the window of run_features", window, "count") %}
    {% do return(tidegauge._run_features_sql(
        tidegauge._supported_dialect(), relation, window, "pipeline_name", "any"
    )) %}
{% endmacro %}


{# What the ephemeral model of a view selects: the view, or no rows while it is absent. dbt compiles these for `docs
   generate`, which an adapter without a dialect must survive. #}
{% macro _view_model(name) %}
    {% set dialect = execute and tidegauge._dialect() %}
    {% if not dialect %} {% do return("select 1 as tidegauge_has_no_dialect_for_this_adapter") %} {% endif %}
    {% set view, tables = tidegauge._store_contents().tables.get(name), {} %}
    {% if view %} {% do return("select * from " ~ view) %} {% endif %}
    {% for table in tidegauge._store_columns(dialect) %}
        {% do tables.update({table: tidegauge._stored(dialect, table, live=false)}) %}
    {% endfor %}
    {% do return(tidegauge._view_sql(dialect, name, tables)) %}
{% endmacro %}


{% macro _supported_dialect() %}
    {% set dialect = tidegauge._dialect() %}
    {% if not dialect %}
        {% do tidegauge._stop("tidegauge", tidegauge._unsupported(tidegauge._invocation().adapter)) %}
    {% endif %}
    {% do return(dialect) %}
{% endmacro %}
