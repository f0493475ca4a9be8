{# The store's one writer. `records` maps a table to its new rows, each a mapping of column to value, and `deletions`
   maps a table to a condition. Returns the `problem` that kept it from writing, or none, and how many rows were
   `deleted` from each table. A caller that has `opened` the store keeps its lock. #}
{% macro _write(records, deletions={}, only_new_runs=false, opened=none) %}
    {% set dialect, settings = tidegauge._dialect(), tidegauge._settings() %}
    {% set schema, deleted = settings.schema, {} %}
    {% set passes = records.get("results", []) | selectattr("status", "eq", "pass") | list %}
    {% set records = dict(records, results=records.get("results", []) | rejectattr("status", "eq", "pass") | list) %}
    {% set now, statements = tidegauge._stamp(tidegauge._real_time()), {} %}
    {% for table, rows in records.items() if rows %}
        {% do statements.update({
            table: tidegauge._inserts(dialect, schema, table, rows, now, only_new_runs and table == "runs")
        }) %}
    {% endfor %}
    {% set tables = statements | list %}

    {% set store = opened
        or tidegauge._open_store(dialect, schema, tables + deletions | list + (["results"] if passes else [])) %}
    {% if not store.problem %}
        {% if store.migrates %}
            {% do tidegauge._migrate(dialect, schema, store.present, store.has_schema) %}
        {% endif %}
        {% if not store.version %}
            {% do tidegauge._execute(tidegauge._inserts(
                dialect, schema, "format", [{"format_version": tidegauge._format_version()}], now
            )[0]) %}
        {% endif %}
        {% for table in tables if table in store.usable %}
            {% for statement in statements[table] %}
                {% do tidegauge._execute(statement) %}
            {% endfor %}
        {% endfor %}
        {% set recovered = passes and "results" in store.present and "results" in store.usable
            and tidegauge._recoveries(schema, passes) %}
        {% set more = recovered and tidegauge._inserts(dialect, schema, "results", recovered, now) %}
        {% for statement in more or [] %} {% do tidegauge._execute(statement) %} {% endfor %}
        {% for table, condition in deletions.items() if table in store.usable %}
            {% set relation = tidegauge._store_relation(schema, table) %}
            {% do deleted.update({table: tidegauge._count(relation, condition)}) %}
            {% if deleted[table] %} {% do tidegauge._delete(relation, condition) %} {% endif %}
        {% endfor %}
    {% endif %}
    {% do tidegauge._close_store(dialect) %}
    {% do return({"problem": store.problem, "deleted": deleted}) %}
{% endmacro %}


{% macro _close_store(dialect) %}
    {% if dialect.after_write %} {% do tidegauge._execute(dialect.after_write) %} {% endif %}
    {% if dialect.transactions %} {% do tidegauge._commit() %} {% endif %}
{% endmacro %}


{# Lock the store, and find out all that could make a write to the `wanted` tables fail: Jinja cannot catch an error. A
   role that may write but not migrate still gets the `usable` tables, as long as the first migration's are among
   them. #}
{% macro _open_store(dialect, schema, wanted) %}
    {% set locked = tidegauge._lock_store(schema) %}
    {% if locked.obstacle %} {% do return({"problem": locked.obstacle}) %} {% endif %}
    {% set columns, first = tidegauge._store_columns(dialect), tidegauge._migrations()[0].tables %}
    {% set present = locked.present | map("lower") | map("replace", "tidegauge_", "") | list %}
    {% set denied = locked.get("denied", []) | map("replace", "tidegauge_", "") | list %}
    {% set migrates = present | length < tidegauge._store_names() | length and locked.get("may_create", true) %}
    {% set usable = columns | select("in", columns | list if migrates else present) | reject("in", denied) | list %}

    {% set known = dict(locked.get("columns", {})) %}
    {% set format = {"names": [], "rows": []} %}
    {% if "format" in present and "format" in usable %}
        {% do format.update(tidegauge._query(
            "select * from " ~ tidegauge._store_relation(schema, "format") ~ " limit 1000"
        )) %}
        {% do known.update(tidegauge_format=format.names | map("lower") | list) %}
    {% endif %}
    {% for table in columns if table in present and (migrates or table in wanted + ["format"]) %}
        {% set found = known.get("tidegauge_" ~ table)
            or tidegauge._column_names(tidegauge._store_relation(schema, table)) %}
        {% if columns[table] | map("first") | reject("in", found) | list %}
            {% do return({
                "problem": "tidegauge_" ~ table ~ " in schema " ~ schema
                    ~ " is not tidegauge's table; rename it, or set the var tidegauge_schema"
            }) %}
        {% endif %}
    {% endfor %}
    {% for table in first if table not in usable %}
        {% do return({"problem": "this role may not write to schema " ~ schema}) %}
    {% endfor %}

    {% set versions = [0] %}
    {% for row in format.rows %}
        {% do versions.append(row[known.tidegauge_format.index("format_version")] | int) %}
    {% endfor %}
    {% do return({
        "problem": tidegauge._format_problem(schema, versions | max), "version": versions | max, "present": present,
        "has_schema": locked.has_schema, "migrates": migrates, "usable": usable
    }) %}
{% endmacro %}


{# The statements that insert `rows`, each within the engine's limit. #}
{% macro _inserts(dialect, schema, table, rows, recorded_at, only_new_runs=false) %}
    {% set relation = tidegauge._store_relation(schema, table) %}
    {% set columns = tidegauge._store_columns(dialect)[table] %}
    {% set names = columns | map("first") | list %}
    {% set blank = dict.fromkeys(names) %}
    {% if "recorded_at" in blank %} {% do blank.update(recorded_at=recorded_at) %} {% endif %}
    {% set values = [] %}
    {% for row in rows %} {% do values.append(dict(blank, **row).values() | list) %} {% endfor %}

    {% set batches, size = [[]], namespace(now=0) %}
    {% for cells in tidegauge._tuples(values) %}
        {% set length = cells | map("length") | sum + (2 if dialect["values"] else 32) * cells | length + 12 %}
        {% if size.now and size.now + length > dialect.longest_statement %}
            {% do batches.append([]) %} {% set size.now = 0 %}
        {% endif %}
        {% do batches[-1].append(cells) %}
        {% set size.now = size.now + length %}
    {% endfor %}
    {% set statements = [] %}
    {% for batch in batches %}
        {% set statement %}
            insert into {{ relation }} ({{ names | join(", ") }})
            select given.*
            from ({{ tidegauge._select_tuples(dialect, columns, batch) }}) given
            {% if only_new_runs %}
                left join {{ relation }} known
                    on known.pipeline_name = given.pipeline_name and known.run_id = given.run_id
                where known.run_id is null
            {% endif %}
        {% endset %}
        {% do statements.append(statement) %}
    {% endfor %}
    {% do return(statements) %}
{% endmacro %}


{% macro _count(relation, condition="true") %}
    {% do return(tidegauge._fetch("select count(*) as found from " ~ relation ~ " where " ~ condition)[0][0] | int) %}
{% endmacro %}


{# Those `records` less each row that has a value too long for this engine, and a `problem` if there was one. #}
{% macro _storable(records) %}
    {% set longest = tidegauge._dialect().longest_text %}
    {% if not longest %} {% do return({"records": records, "problem": none}) %} {% endif %}
    {% set found = {"records": {}, "problem": none} %}
    {% for table, rows in records.items() %}
        {% for row in rows %}
            {% for value in row.values() if value is string and value | length > longest / 4
                and modules.re.sub("%..", "x", value | urlencode) | length > longest %}
                {% do found.update(
                    problem="a value for tidegauge_" ~ table ~ " is longer than the " ~ tidegauge._thousands(longest)
                        ~ " bytes that this engine can hold"
                ) %}
            {% else %}
                {% do found.records.setdefault(table, []).append(row) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
