{# A partition's state is stored as one text: its numbers with commas between them. The `layout` is a digest of what
   they are, so that changed checks never misread it. A NULL state marks a partition that has gone. A state stands for
   rows of one table, so another schema's never serves. #}
{% macro _latest_states_sql(scope) %}
    select layout, partition_value, state, recorded_at
    from (
        select *, {{ tidegauge._position(["layout", "partition_value"], "recorded_at desc") }} as age
        from {{ tidegauge._stored(scope.dialect, "states", scope.live) }} states
        where {{ scope.own_table }}
    ) ranked
    where age = 1 and state is not null
{% endmacro %}


{# A query for the stored partitions, as notes: `stale` if a build has replaced the node's rows since, else
   `partition`. #}
{% macro _known_partitions_sql(scope, node_id) %}
    {% set causes, rebuilders = ["false"], tidegauge._rebuilders(node_id) %}
    {% for id, every_build in rebuilders.items() %}
        {% do causes.append("pipeline_name = " ~ tidegauge._text(id) ~ ("" if every_build else " and full_refresh")) %}
    {% endfor %}
    select
        case when recorded_at < rebuilt_at then 'stale' else 'partition' end as kind,
        layout,
        partition_value
    from ({{ tidegauge._latest_states_sql(scope) }}) known
    cross join (
        select max(recorded_at) as rebuilt_at
        from {{ tidegauge._stored(scope.dialect, "runs") }} runs
        where ({{ causes | join(" or ") }}) {{ "and " ~ scope.here if rebuilders | length == 1 }}
    ) rebuilds
{% endmacro %}


{# Numbers as a stored state: with commas between them, and nothing for none. #}
{% macro _state_text(numbers) %}
    {% do return(tojson(numbers)[1:-1] | replace(" ", "") | replace("null", "")) %}
{% endmacro %}
