{# What every test does first. It returns the test's description, or none when there is nothing to do. `_inspected`
   completes that, and nothing changes it afterwards:

   id, test_name, kind   the test; `where` and `limit` are dbt's configs
   name, node_id         the table as messages name it; `who` is how an error begins
   source                what to select it from; `identifier` is its name if dbt builds it
   database, schema      where it is; `place` is what the store calls that, or for a source the target
   dialect, now, zone    how this engine spells SQL, the clock and the test's time zone
   live                  queries may run; with `scans`, the table may be read as well
   task                  what the command asks of the test, or none

   columns, expressions  the table's [name, type]s (none unless live); the types of the user's SQL
   declared_columns      the same with the types' own names and sizes
   groups, given         the columns of `group_by`; the test's arguments
   history               its key and notes, as store/history.sql describes them
   store_problem         why the store could not be read, or none

   `given` are the test's arguments, and `unknown` any others. #}
{% macro _open(kind, relation, given, unknown) %}
    {% if not execute %} {% do tidegauge._tell_levels_apart() %} {% do return(none) %} {% endif %}
    {% set invocation, declared = tidegauge._invocation(), tidegauge._declared_test() %}
    {% set task = invocation.task %}
    {% if task and (kind not in task.kinds or local_md5(declared.id)[:10] in task.done) %}
        {% do return(none) %}
    {% endif %}

    {% set live = true if task else invocation.command in ["test", "build", "show"] %}
    {% set table = tidegauge._tested_table("tidegauge." ~ kind ~ " on ", declared.node_id, relation, live) %}
    {% set who = "tidegauge." ~ kind ~ " on " ~ table.table %}
    {% set dialect, settings = tidegauge._dialect(), tidegauge._settings() %}
    {% if not dialect %} {% do tidegauge._stop(who, tidegauge._unsupported(invocation.adapter)) %} {% endif %}
    {% if settings.clock_problem %} {% do tidegauge._stop("tidegauge", settings.clock_problem) %} {% endif %}
    {% for argument in unknown %}
        {% do tidegauge._refuse_foreign_argument(who, argument) %}
        {% do tidegauge._refuse(who, "each argument", tidegauge._either(given), argument) %}
    {% endfor %}
    {% set test = {
        "id": declared.id, "test_name": declared.name, "kind": kind, "where": declared.where, "limit": declared.limit,
        "name": table.table, "node_id": declared.node_id, "who": who, "source": table.source,
        "identifier": table.identifier, "database": table.database, "schema": table.schema,
        "place": tidegauge._target_place() if declared.node_id.startswith("source.")
            else tidegauge._place(table.database, table.schema),
        "dialect": dialect, "now": settings.now,
        "zone": tidegauge._zone(who, "timezone", given.get("timezone")), "live": live,
        "scans": live and not invocation.partial_data, "task": task
    } %}
    {% set header = tidegauge._sql_header() if live and dialect.sessions else "" %}
    {% if header %} {% do tidegauge._execute(header) %} {% endif %}
    {% do return(test) %}
{% endmacro %}


{# Learn the table's columns and, unless nothing is `wanted` of it (see store/notes.sql), what the store holds under the
   test's key. `measures` is whatever, beside the table and its `where`, sets this test's history apart; limits must
   stay out of it. `texts` are its column arguments. #}
{% macro _inspected(test, given, measures, texts, wanted=none) %}
    {% set dialect, named = test.dialect, given.get("history_key") %}
    {% if named is not none and (named is not string or not named) %}
        {% do tidegauge._refuse(test.who, "history_key", "text", named) %}
    {% endif %}
    {% set digest = tidegauge._digest([measures, tidegauge._key_names(given.get("group_by")), test.where], 10) %}
    {% set scope = tidegauge._scope(
        dialect, named or test.node_id ~ "/" ~ test.kind ~ "/" ~ digest, test.place,
        tidegauge._place(test.database, test.schema), test.now, test.live
    ) %}
    {% do scope.update(test_id=test.id) %}
    {% set reads_store = test.live and wanted is not none %}
    {% set notes_sql = reads_store and tidegauge._notes_sql(scope, wanted) %}
    {% set found = tidegauge._inspect(test.source, notes_sql or none) if test.live else {"columns": none, "rows": []} %}

    {% set table = dict(
        test, columns=found.columns, declared_columns=found.get("declared", found.columns),
        expressions=tidegauge._expression_types(
            test, found.columns, texts + [given.get("group_by"), given.partition_filter_on]
        ),
        history=tidegauge._history(
            scope, tidegauge._parse_notes("tidegauge" if test.task else test.who, found.rows), test.id, test.zone
        ),
        store_problem=tidegauge._store_contents().problem if reads_store else none
    ) %}
    {% do return(dict(table, groups=tidegauge._groups(table, "group_by", given.get("group_by")), given=given)) %}
{% endmacro %}


{# Only the table's columns tell whether `unit-price` is a name or a sum, so the types of what turns out to be SQL take
   a statement of their own, which reads no rows. #}
{% macro _expression_types(test, columns, arguments) %}
    {% set selected, types = {}, {} %}
    {% for argument in arguments if argument and columns is not none %}
        {% for text in tidegauge._column_texts(argument)
            if tidegauge._is_sql(text | trim) and not tidegauge._own_column(columns, text) %}
            {% do selected.setdefault(
                text | trim, tidegauge._condition(test.who, "a column", text) ~ " as c" ~ selected | length
            ) %}
        {% endfor %}
    {% endfor %}
    {% if selected %}
        {% set source = "(select " ~ selected.values() | join(", ") ~ " from " ~ test.source ~ ") expressions" %}
        {% for text, column in zip(selected | list, tidegauge._inspect(source, none).columns) %}
            {% do types.update({text: column[1]}) %}
        {% endfor %}
    {% endif %}
    {% do return(types) %}
{% endmacro %}


{# What a test that reads all of its table selects from. #}
{% macro _all_rows(test, given) %}
    {% do return(tidegauge._whole_source(
        test.dialect, test.source, tidegauge._partition_filter(test, given.partition_filter_on)
    )) %}
{% endmacro %}
