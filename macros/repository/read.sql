{# The store's table or view of this name, or none if it is absent. #}
{% macro _find_stored(name) %}
    {% set found = tidegauge._invocation().setdefault("found", {}) %}
    {% if name not in found %}
        {% set schema = tidegauge._read_schema() %}
        {% set exists = adapter.get_relation(target.get("database"), schema, "tidegauge_" ~ name) %}
        {% do found.update(
            {name: tidegauge._store_relation(schema, name) | string if exists else none}
        ) %}
    {% endif %}
    {% do return(found[name]) %}
{% endmacro %}


{# Something to select a store table's rows from, even before the table exists. #}
{% macro _stored(table, live=true) %}
    {% do return(
        live
        and tidegauge._find_stored(table)
        or "(" ~ tidegauge._literal_rows(tidegauge._store_columns(table), []) ~ ")"
    ) %}
{% endmacro %}


{# SQL that keeps the records of this test's table, so that dev and prod never mix. #}
{% macro _same_schema(t) %}
    {% if tidegauge._setting("tidegauge_read_schema") %} {% do return("true") %} {% endif %}
    {% do return("(source_schema = " ~ tidegauge._text(t.schema) ~ " or source_schema is null)") %}
{% endmacro %}


{% macro _own_records(t) %}
    {% do return(
        "history_key = " ~ tidegauge._text(t.key) ~ " and " ~ tidegauge._same_schema(t)
    ) %}
{% endmacro %}


{% macro _timestamp(instant) %}
    {% do return(tidegauge._dialect().timestamp ~ " '" ~ tidegauge._datetime(instant) ~ "'") %}
{% endmacro %}


{# A query for what a test must know before it writes its scan, as rows of kind, id and
   JSON: the format, the snoozes and acceptances not undone, the newest baseline and
   calibration, and the rows of the query that the macro `also` gives. None while there is no store. #}
{% macro _notes_sql(t, also) %}
    {% set format = tidegauge._find_stored("format") %}
    {% if not format %} {% do return(none) %} {% endif %}
    select 'format' as kind, '' as id, cast(max(format_version) as {{ t.sql.text }}) as body
    from {{ format }}
    union all
    select kind, note_id, body
    from
        (
            select *, row_number() over (partition by kind order by recorded_at desc) as age
            from
                (
                    select
                        *,
                        count(case when kind = 'undo' then 1 end) over (
                            partition by note_id
                        ) as undone
                    from {{ tidegauge._stored("notes") }} notes
                    where
                        {{ tidegauge._own_records(t) }}
                        {% if t.get("country") %}
                            or kind = 'calendar' and history_key = {{ tidegauge._text(t.country) }}
                        {% endif %}
                ) own
            where undone = 0
        ) ranked
    where kind in ('snooze', 'accept') or age = 1
    {% if also %}
        union all
        select *
        from ({{ also(t) }}) more
    {% endif %}
{% endmacro %}


{% macro _take_notes(t, rows) %}
    {% for kind, id, body in rows %}
        {% if kind == "format" %}
            {% set problem = tidegauge._format_problem(tidegauge._read_schema(), body) %}
            {% if problem %} {% do tidegauge._stop(t, problem) %} {% endif %}
        {% elif kind == "partition" %} {% do t.notes.partition.append([id, body]) %}
        {% elif kind in ["snooze", "accept"] %}
            {% do t.notes[kind].append(dict(fromjson(body), id=id)) %}
        {% else %} {% do t.notes.update({kind: fromjson(body)}) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# A query for the memo that this test's previous run left. #}
{% macro _memo_sql(t) %}
    select 'memo' as kind, '' as id, memo
    from {{ tidegauge._stored("outcomes") }} outcomes
    where
        {{ tidegauge._own_records(t) }}
        and memo is not null
        and measured_at <= {{ tidegauge._timestamp(t.now) }}
    order by measured_at desc, recorded_at desc
    limit 1
{% endmacro %}


{# The snoozed days, as [first, last] instants. #}
{% macro _snoozed(t) %}
    {% set ranges = [] %}
    {% for note in t.notes.snooze %}
        {% do ranges.append({"from": note["from"], "to": note["to"]}) %}
    {% endfor %}
    {% do return(tidegauge._periods(t, "a snooze", ranges)) %}
{% endmacro %}


{# For a test that is judged run by run: SQL that says whether a record was `accepted`,
   and whether it is `kept` as history at all. An acceptance drops what was measured
   before its date and vouches for the rest of what had been recorded by then. Snoozed
   days are dropped too. `at` and `recorded` are SQL for seconds. #}
{% macro _acceptance(t, at, recorded) %}
    {% set kept = "not " ~ tidegauge._within("floor(" ~ at ~ ")", tidegauge._snoozed(t)) %}
    {% set due = t.notes.accept | selectattr("due", "le", t.now) | sort(attribute="made") %}
    {% if not due %} {% do return({"accepted": "false", "kept": kept}) %} {% endif %}
    {% set since, made = at ~ " >= " ~ (due[-1].since - 0.001), due[-1].made %}
    {% set later = " or " ~ recorded ~ " > " ~ made if not due[-1].due else "" %}
    {% do return(
        {
            "accepted": "(" ~ since ~ " and " ~ recorded ~ " <= " ~ made ~ ")",
            "kept": kept ~ " and (" ~ since ~ later ~ ")",
        }
    ) %}
{% endmacro %}


{% macro _is_snoozed(t) %}
    {% for first, last in tidegauge._snoozed(t) if first <= t.now // 1 <= last %}
        {% do return(true) %}
    {% endfor %}
    {% do return(false) %}
{% endmacro %}


{# A query for the values that this test recorded in the last 400 days, and that count
   as history: series, measured, recorded, value, level and accepted. #}
{% macro _measurements_sql(t) %}
    {% set at, recorded = t.sql.epoch.format("measured_at"), t.sql.epoch.format("recorded_at") %}
    {% set acceptance = tidegauge._acceptance(t, at, recorded) %}
    select
        series,
        cast({{ at }} as {{ t.sql.float }}) as measured,
        cast({{ recorded }} as {{ t.sql.float }}) as recorded,
        value,
        level,
        {{ acceptance.accepted }} as accepted
    from {{ tidegauge._stored("measurements", t.live) }} measurements
    where
        {{ tidegauge._own_records(t) }}
        and kind = {{ "'" ~ t.kind ~ "'" }}
        and measured_at > {{ tidegauge._timestamp(t.now - 400 * 86400) }}
        and measured_at <= {{ tidegauge._timestamp(t.now) }}
        and value is not null
        and {{ acceptance.kept }}
{% endmacro %}
