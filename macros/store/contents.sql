{# The store that tests read, as it is, looked up once an invocation: its readable `tables` and views, any `problem`
   that hides a history which ought to be there, and whether only the observations are hidden. #}
{% macro _store_contents() %}
    {% set memory = tidegauge._memory() %}
    {% if "contents" not in memory %}
        {% set settings = tidegauge._settings() %}
        {% set schema = settings.read_schema %}
        {% set present = tidegauge._existing(settings.database, schema, tidegauge._store_names()) %}
        {% set present = present if "tidegauge_format" in present else [] %}
        {% set denied = tidegauge._unreadable(schema) if present else [] %}
        {% set found = {"tables": {}, "problem": none} %}
        {% set needed = tidegauge._migrations()[0].tables | list %}
        {% do found.update(is_past_unreadable="tidegauge_observations" in denied) %}
        {% if denied | map("replace", "tidegauge_", "") | select("in", needed) | list %}
            {% do found.update(
                problem="this role may not read the store; grant it usage on schema " ~ schema
                    ~ " and select on the tidegauge_* tables there"
            ) %}
        {% elif not present and settings.reads_any_schema %}
            {% do found.update(
                problem="there is no store in schema " ~ schema ~ ", which tidegauge_read_schema names"
            ) %}
        {% else %}
            {% for name in present if name not in denied %}
                {% do found.tables.update({name[10:]: tidegauge._store_relation(schema, name[10:]) | string}) %}
            {% endfor %}
        {% endif %}
        {% do memory.update(contents=found) %}
    {% endif %}
    {% do return(memory.contents) %}
{% endmacro %}


{# Something to select a store table's rows from, even before the table exists. #}
{% macro _stored(dialect, table, live=true) %}
    {% do return(
        live and tidegauge._store_contents().tables.get(table)
            or "(" ~ tidegauge._literal_rows(dialect, tidegauge._store_columns(dialect)[table], []) ~ ")"
    ) %}
{% endmacro %}


{# What `source_schema` holds for a table. A store that is given a database of its own may be shared by environments
   whose schemas have the same names. #}
{% macro _place(database, schema) %}
    {% set settings = tidegauge._settings() %}
    {% set elsewhere = settings.names_database and database and schema
        and database | lower != settings.database | lower %}
    {% do return(database ~ "." ~ schema if elsewhere else schema) %}
{% endmacro %}


{# Which records are one test's: those under its `key` from its `place`, so that dev and prod never mix, or from any
   with tidegauge_read_schema. A source's place is the target's; what was stored under the `table_place` of its own
   schema serves every target. `here` and `own` are SQL for the place alone and for both; `own_table` never admits
   another place; and `of_target` is for what belongs to the `target` wherever its table is. #}
{% macro _scope(dialect, key, place, table_place, now, live) %}
    {% set target, anywhere = tidegauge._target_place(), tidegauge._settings().reads_any_schema %}
    {% set key_text, place_text, table_text, target_text = tidegauge._tuples([[key, place, table_place, target]])[0] %}
    {% set places = "source_schema in (" ~ place_text ~ ", " ~ table_text ~ ")" %}
    {% set here = "true" if anywhere else "(" ~ places ~ " or source_schema is null)" %}
    {% do return({
        "dialect": dialect, "key": key, "place": place, "table_place": table_place, "target": target, "now": now,
        "live": live, "here": here, "own": "history_key = " ~ key_text ~ " and " ~ here,
        "own_table": "history_key = " ~ key_text ~ " and " ~ places,
        "of_target": "history_key = " ~ key_text ~ ("" if anywhere else " and source_schema = " ~ target_text)
    }) %}
{% endmacro %}


{% macro _target_place() %}
    {% do return(tidegauge._place(tidegauge._target_database(), tidegauge._target_schema())) %}
{% endmacro %}


{# Stop, unless the store can be read. #}
{% macro _require_readable_store() %}
    {% set contents = tidegauge._store_contents() %}
    {% set version = contents.tables
        and tidegauge._fetch("select max(format_version) as version from " ~ contents.tables["format"])[0][0] %}
    {% set problem = contents.problem or tidegauge._format_problem(tidegauge._settings().read_schema, version or 0) %}
    {% if problem %} {% do tidegauge._stop("tidegauge", problem) %} {% endif %}
{% endmacro %}
