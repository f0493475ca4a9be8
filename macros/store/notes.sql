{# A query for what a test must know before it writes its scan, as rows of kind, id and JSON: the format, the snoozes
   and acceptances not undone, and the newest baseline and calibration. An acceptance that was undone has the kind
   `undone`, and for its id the millisecond of that. None while there is no store. What is `wanted` beside them:

   country       the calendar of this one
   carryover     what the test's previous run left, or else that of another of its key
   tried         the same, of the last run that tried its expressions
   observations  as store/observations.sql reads them; until there are any, what an earlier release stored
   built         when this node was last built
   partitions    the stored ones of this node #}
{% macro _notes_sql(scope, wanted) %}
    {% set tables = tidegauge._store_contents().tables %}
    {% if "notes" not in tables %} {% do return(none) %} {% endif %}
    select 'format' as kind, '' as id, cast(max(format_version) as {{ scope.dialect.text }}) as body
    from {{ tables["format"] }}
    union all
    select
        case when undone_at is null then kind else 'undone' end,
        case when undone_at is null then note_id else cast(cast(
            floor(1000 * {{ tidegauge._epoch(scope.dialect, "undone_at") }}) as bigint
        ) as {{ scope.dialect.text }}) end,
        body
    from (
        select *, row_number() over (partition by kind order by recorded_at desc) as age
        from (
            select *, max(case when kind = 'undo' then recorded_at end) over (partition by note_id) as undone_at
            from {{ tables.notes }} notes
            where {{ scope.own }}
                {{ "or kind = 'calendar' and history_key = " ~ tidegauge._text(wanted.country)
                    if wanted.get("country") }}
        ) own
        where undone_at is null or kind in ('accept', 'group_accept')
    ) ranked
    where kind in ('snooze', 'accept', 'group_snooze', 'group_accept') or age = 1
    {% if wanted.get("carryover") %} union all {{ tidegauge._carryover_sql(scope) }} {% endif %}
    {% if wanted.get("tried") %}
        union all {{ tidegauge._carryover_sql(scope, "memo like '%\"tried\"%'", "tried") }}
    {% endif %}
    {% if wanted.get("observations") %}
        {% if "observations" in tables %}
            union all {{ tidegauge._observations_sql(scope, wanted.observations) }}
        {% endif %}
        {{ tidegauge._unconverted_sql(scope, wanted.observations) }}
    {% endif %}
    {% if wanted.get("built") %} union all {{ tidegauge._last_build_sql(scope, wanted.built) }} {% endif %}
    {% if wanted.get("partitions") %}
        union all
        {{ tidegauge._known_partitions_sql(scope, wanted.partitions) }}
    {% endif %}
{% endmacro %}


{# A query for the newest carryover that meets a `condition`: the test's own, or else that of another of its key. #}
{% macro _carryover_sql(scope, condition="memo is not null", kind="carryover") %}
    select *
    from (
        select cast('{{ kind }}' as {{ scope.dialect.text }}) as kind, cast('' as {{ scope.dialect.text }}) as id, memo
        from {{ tidegauge._stored(scope.dialect, "outcomes") }} outcomes
        where {{ scope.own }} and {{ condition }} and measured_at <= {{ tidegauge._timestamp(scope.dialect, scope.now) }}
        order by case when test_id = {{ tidegauge._text(scope.test_id) }} then 0 else 1 end, measured_at desc,
            recorded_at desc
        limit 1
    ) last_run
{% endmacro %}


{# The rows of `_notes_sql` by kind. #}
{% macro _parse_notes(who, rows) %}
    {% set notes = {
        "snooze": [], "accept": [], "group_snooze": [], "group_accept": [], "partition": [], "stale": [], "bucket": [],
        "observation": [], "undone": []
    } %}
    {% for kind, id, body in rows %}
        {% if kind in ["observation", "partition", "stale", "bucket"] %} {% do notes[kind].append([id, body]) %}
        {% elif kind == "format" %}
            {% set problem = tidegauge._format_problem(tidegauge._settings().read_schema, body) %}
            {% if problem %} {% do tidegauge._stop(who, problem) %} {% endif %}
        {% elif kind in ["snooze", "accept", "group_snooze", "group_accept"] %}
            {% do notes[kind].append(dict(fromjson(body), id=id)) %}
        {% elif kind == "undone" %} {% do notes.undone.append(dict(fromjson(body), id=id, undone_at=id | int / 1000)) %}
        {% elif kind in ["built", "later_runs"] %} {% do notes.update({kind: body | int}) %}
        {% else %} {% do notes.update({kind: fromjson(body)}) %}
        {% endif %}
    {% endfor %}
    {% do return(notes) %}
{% endmacro %}


{# The snoozes or acceptances that are meant for this test, of those under its key. Each names its test. Editing a test
   gives it a new id, so one whose test is gone passes to the tests of that key which measure any of the same `series`.
   The ids that are `declared` are by default dbt's. #}
{% macro _meant_for(notes, test_id, series, declared=none) %}
    {% set meant = {} %}
    {% for note in notes %}
        {% set is_heir = note.get("test") not in (tidegauge._declared_ids() if declared is none else declared) %}
        {% set overlaps = not note.get("series") or note.series | select("in", series) | list %}
        {% if note.get("test") == test_id or is_heir and overlaps and note.id not in meant %}
            {% do meant.update({note.id: note}) %}
        {% endif %}
    {% endfor %}
    {% do return(meant.values() | list) %}
{% endmacro %}


{# The rows of a query that ends with `rest`, by name: its `plain` columns as text, and its `floats` and `times` (in
   seconds since 1970) as numbers. #}
{% macro _fetch_stored(dialect, plain, floats, times, rest) %}
    {% set selected, names, rows = [], plain + floats + times, [] %}
    {% for name in names %}
        {% set value = tidegauge._epoch(dialect, name) if name in times
            else "cast(" ~ name ~ " as " ~ (dialect.text if name in plain else dialect.float) ~ ")" %}
        {% do selected.append(value ~ " as c" ~ loop.index) %}
    {% endfor %}
    {% for row in tidegauge._fetch("select " ~ selected | join(",\n") ~ "\n" ~ rest) %}
        {% set named = dict(zip(names, row)) %}
        {% for name in floats + times if named[name] is not none %}
            {% do named.update({name: named[name] | float}) %}
        {% endfor %}
        {% do rows.append(named) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# The first of the `items` that fit, as JSON, in one stored value; or in one of so many `parts` of it. #}
{% macro _as_many_as_fit(items, parts=1) %}
    {% set dialect, kept, length = tidegauge._dialect(), [], namespace(now=0) %}
    {% set room = 0.8 * (dialect.longest_text or dialect.longest_statement) / parts %}
    {% for item in items %}
        {% set length.now = length.now + tojson(item) | length + 2 %}
        {% if length.now > room %} {% break %} {% endif %}
        {% do kept.append(item) %}
    {% endfor %}
    {% do return(kept) %}
{% endmacro %}
