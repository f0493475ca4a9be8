{# The latest outcome of each test in each place, the newest first. A run that broke before it knew its key is left
   out. #}
{% macro _latest_outcomes(dialect) %}
    {% set keys = ["history_key", "source_schema", "test_id", "kind"] %}
    {% set rest %}
        from (
            select *, {{ tidegauge._position(keys, "recorded_at desc") }} as age
            from {{ tidegauge._stored(dialect, "outcomes") }} outcomes
            where history_key is not null
        ) ranked
        where age = 1
    {% endset %}
    {% do return(tidegauge._largest_first(
        tidegauge._fetch_stored(dialect, keys + ["tags", "findings", "memo"], [], ["measured_at", "recorded_at"], rest),
        "recorded_at"
    )) %}
{% endmacro %}


{# The notes of some `kinds` that have not been undone, the oldest first, each with its `body` parsed. #}
{% macro _standing_notes(dialect, kinds) %}
    {% set rest %}
        from (
            select *, count(case when kind = 'undo' then 1 end) over (partition by history_key, note_id) as undone
            from {{ tidegauge._stored(dialect, "notes") }} notes
        ) counted
        where undone = 0 and kind in ({{ tidegauge._texts(kinds) }})
    {% endset %}
    {% set notes = tidegauge._fetch_stored(
        dialect, ["history_key", "source_schema", "note_id", "kind", "body"], [], ["recorded_at"], rest
    ) %}
    {% for note in notes %} {% do note.update(body=fromjson(note.body)) %} {% endfor %}
    {% do return(notes | sort(attribute="recorded_at") | list) %}
{% endmacro %}
