{# Each test's latest outcome in each place, by its key or, if it had none, its id. They are read once for
   all tests. #}
{% macro _latest_outcomes(sql) %}
    {% set memory, keys = tidegauge._memory(), ["history_key", "source_schema", "test_id", "kind"] %}
    {% if "latest_outcomes" not in memory %}
        {% set recent = tidegauge._window(keys, "recorded_at", ["5 preceding", "current row"]) %}
        {% set rest %}
            from (
                select *, {{ tidegauge._position(keys, "recorded_at desc") }} as age,
                    min(measured_at) over {{ recent }} as earlier_at,
                    count(*) over {{ recent }} as recent_runs
                from {{ tidegauge._stored(sql, "outcomes") }} outcomes
            ) ranked
            where age = 1
        {% endset %}
        {% set found = {} %}
        {% for row in tidegauge._fetch_stored(
            sql, keys + ["status", "failures", "findings", "notices", "memo"], ["recent_runs"],
            ["measured_at", "recorded_at", "earlier_at"], rest
        ) %}
            {% do found.setdefault(row.history_key or row.test_id, []).append(dict(
                row, recorded=row.recorded_at | float
            )) %}
        {% endfor %}
        {% do memory.update(latest_outcomes=found) %}
    {% endif %}
    {% do return(memory.latest_outcomes) %}
{% endmacro %}


{# What a test's latest run left in the store, or else that of another of its key, or none. #}
{% macro _last_outcome(scope, test_id, kind) %}
    {% set latest, anywhere = tidegauge._latest_outcomes(scope.sql), tidegauge._settings().reads_any_schema %}
    {% set own, others = latest.get(test_id, []) | list, [] %}
    {% for row in latest.get(scope.key, [])
        if row.kind == kind and (anywhere or row.source_schema in [scope.place, scope.table_place, none]) %}
        {% do (own if row.test_id == test_id else others).append(row) %}
    {% endfor %}
    {% for row in (own or others) | sort(attribute="recorded", reverse=true) %}
        {% set memo = fromjson(row.memo) if row.memo else {} %}
        {% do return({
            "days": memo.get("days", []), "differences": memo.get("differences", []),
            "new_level": memo.get("new_level"),
            "status": row.status, "failures": row.failures | int,
            "findings": fromjson(row.findings), "notices": fromjson(row.notices), "measured": row.measured_at | float,
            "recorded": row.recorded,
            "every": (row.measured_at - row.earlier_at) / (row.recent_runs - 1) if row.recent_runs > 1 else none
        }) %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}
