{# For each table, the condition on what `prune` removes: history from `before` an instant, of the given `nodes` or all.
   Notes stay, except those on incidents that newer ones have replaced. So do each partition's newest state, the
   observations that a test may still read, and the columns that it last knew. So does a value that a test is still
   failing against: without it, the fault would become the baseline.

   No condition is correlated, since few engines allow that in a delete. #}
{% macro _expired(dialect, schema, before, nodes) %}
    {% set cutoff = tidegauge._timestamp(dialect, before) %}
    {% set tables = {} %}
    {% for table in tidegauge._store_columns(dialect) %}
        {% do tables.update({table: tidegauge._store_relation(schema, table) | string}) %}
    {% endfor %}
    {% set keys = ["history_key", "source_schema", "test_id"] %}
    {% set outcomes %}
        measured_at < {{ cutoff }}
        and {{ tidegauge._row_id(dialect, keys, "measured_at") }} not in (
            select {{ tidegauge._row_id(dialect, keys, "max(measured_at)") }}
            from {{ tables.outcomes }}
            where kind = 'schema_changes' and memo is not null
            group by {{ keys | join(", ") }}
        )
    {% endset %}
    {% set conditions = {"outcomes": outcomes} %}

    {% for table, keys, is_bad in [
        [
            "measurements", ["history_key", "source_schema", "series"],
            "level = 'fail' or level = 'warn' and kind <> 'volume'"
        ],
        ["run_measures", ["history_key", "source_schema"], "level = 'fail'"]
    ] %}
        {% set condition %}
            measured_at < {{ cutoff }}
            and {{ tidegauge._row_id(dialect, keys, "measured_at") }} not in (
                select {{ tidegauge._row_id(dialect, keys, "last_good") }}
                from (
                    select
                        {{ keys | join(", ") }},
                        max(case when level <> 'excluded' and not ({{ is_bad }}) then measured_at end) as last_good,
                        max(case when {{ is_bad }} then measured_at end) as last_failure
                    from {{ tables[table] }}
                    group by {{ keys | join(", ") }}
                ) histories
                where last_failure > last_good and last_failure >= {{ cutoff }}
            )
        {% endset %}
        {% do conditions.update({table: condition}) %}
    {% endfor %}

    {% set unmeasured %}
        start_time < {{ cutoff }}
        and run_id in (
            select runs.run_id
            from {{ tables.runs }} runs
            left join {{ tables.run_measures }} measures on measures.run_id = runs.run_id
            where runs.start_time < {{ cutoff }} and measures.run_id is null
        )
    {% endset %}
    {% set keys = ["history_key", "source_schema", "layout", "partition_value"] %}
    {% do conditions.update(
        runs=unmeasured, states=tidegauge._superseded(dialect, tables.states, keys, cutoff),
        buckets="expires_at < " ~ cutoff, observations="expires_at < " ~ cutoff, judgements="measured_at < " ~ cutoff
    ) %}

    {% if not nodes %}
        {% set unused = "invocation_id not in (select invocation_id from " ~ tables.runs
            ~ " where invocation_id is not null and recorded_at < " ~ cutoff ~ ")" %}
        {% set keys = ["history_key", "source_schema", "kind", "note_id"] %}
        {% do return(dict(
            conditions, clocks="recorded_at < " ~ cutoff ~ " and " ~ unused, results="measured_at < " ~ cutoff,
            notes="history_key = 'incidents' and " ~ tidegauge._superseded(dialect, tables.notes, keys, cutoff)
        )) %}
    {% endif %}
    {% set selected = {} %}
    {% for table, condition in conditions.items() %}
        {% do selected.update({
            table: condition ~ " and " ~ ("pipeline_name" if table == "runs" else "node_id") ~ " in ("
                ~ tidegauge._texts(nodes) ~ ")"
        }) %}
    {% endfor %}
    {% do return(selected) %}
{% endmacro %}


{# The condition on the old rows of a `table` that have been stored again since, under the same `keys`. #}
{% macro _superseded(dialect, table, keys, cutoff) %}
    recorded_at < {{ cutoff }}
    and {{ tidegauge._row_id(dialect, keys, "recorded_at") }} in (
        select {{ tidegauge._row_id(dialect, keys, "recorded_at") }}
        from (
            select *, max(recorded_at) over (partition by {{ keys | join(", ") }}) as newest
            from {{ table }}
        ) versions
        where recorded_at < newest
    )
{% endmacro %}


{% macro _row_id(dialect, keys, time) %}
    {% do return(
        "coalesce(" ~ keys | join(", '') || '|' || coalesce(") ~ ", '') || '|' || cast(" ~ time ~ " as " ~ dialect.text
            ~ ")"
    ) %}
{% endmacro %}
