{# The store's one writer. `records` maps a table to its new rows, each a mapping of
   column to value. `changes` is a macro that may alter the store in the same
   transaction. Returns why nothing was written, or none. #}
{% macro _write(records, changes=none, only_new_runs=false) %}
    {% set sql, schema = tidegauge._dialect(), tidegauge._write_schema() %}
    {% set store = tidegauge._lock_store(schema) %}
    {% set format = tidegauge._store_relation(schema, "format") %}
    {% set version = (
        not store.obstacle
        and "tidegauge_format" in store.present
        and tidegauge._fetch("select max(format_version) from " ~ format)[0][0]
    ) %}
    {% set problem = store.obstacle or tidegauge._format_problem(schema, version) %}
    {% if not problem %}
        {% if store.present | length < tidegauge._store_names() | length %}
            {% do tidegauge._create_store(schema, store) %}
        {% endif %}
        {% if not version %}
            {% do tidegauge._insert(
                schema, "format", [{"format_version": tidegauge._format_version()}]
            ) %}
        {% endif %}
        {% for table, rows in records.items() if rows %}
            {% do tidegauge._insert(schema, table, rows, only_new_runs and table == "runs") %}
        {% endfor %}
        {% if changes %} {% do changes(schema) %} {% endif %}
    {% endif %}
    {% if sql.after_write %} {% do adapter.execute(sql.after_write) %} {% endif %}
    {% if sql.transactions %} {% do adapter.commit() %} {% endif %}
    {% do return(problem or none) %}
{% endmacro %}


{# Insert in statements of about 500,000 characters. #}
{% macro _insert(schema, table, rows, only_new_runs=false) %}
    {% set relation = tidegauge._store_relation(schema, table) %}
    {% set columns = tidegauge._store_columns(table) %}
    {% set names = columns | map(attribute=0) | list %}
    {% set blank = dict.fromkeys(names) %}
    {% do blank.update(
        {
            "recorded_at": modules.datetime.datetime.now(modules.pytz.utc).replace(
                tzinfo=none
            )
        }
        if "recorded_at" in blank
        else {}
    ) %}
    {% set values = [] %}
    {% for row in rows %} {% do values.append(dict(blank, **row).values()) %} {% endfor %}

    {% set batches, size = [[]], namespace(now=0) %}
    {% for tuple in tidegauge._tuples(values) %}
        {% if size.now and size.now + tuple | length > 500000 %}
            {% do batches.append([]) %} {% set size.now = 0 %}
        {% endif %}
        {% do batches[-1].append(tuple) %}
        {% set size.now = size.now + tuple | length + 4 %}
    {% endfor %}
    {% for batch in batches %}
        {% set statement %}
            insert into {{ relation }}
            select *
            from ({{ tidegauge._select_tuples(columns, batch) }}) given
            {% if only_new_runs %}
                where
                    not exists (
                        select 1
                        from {{ relation }} known
                        where known.pipeline_name = given.pipeline_name and known.run_id = given.run_id
                    )
            {% endif %}
        {% endset %}
        {% do adapter.execute(statement) %}
    {% endfor %}
{% endmacro %}
