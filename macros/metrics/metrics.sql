{# Plan what the checks need, compute it together, judge it and leave it for the store. #}
{% macro _metrics(t, checks, tags, partition, rescan_last) %}
    {% set plan = {
        "sql": t.sql,
        "partitioned": true if partition else false,
        "states": {},
        "offsets": {},
        "passes": {},
        "facts": {},
    } %}
    {% set analyzers = tidegauge._analyzers() %}
    {% for check in checks %}
        {% do check.update(value=analyzers[check.metric].analyzer(plan, check)) %}
    {% endfor %}
    {% set merged = (
        plan.states.values() | selectattr("merge") | sort(true, true, "aggregate")
        if partition
        else []
    ) %}
    {% set partitions = merged and tidegauge._partitions(t, partition, merged, rescan_last) %}
    {% set steps %}
        {{ tidegauge._merged_states(t, plan, partitions) if partitions }}
        {{ tidegauge._measure(t, plan, plan.states.values() | reject("in", merged) | list, partitions) }}
        {{ tidegauge._metric_verdicts(t, checks) }}
    {% endset %}

    {% set stored = ["value", "level", "expected", "low", "high"] %}
    {% set facts = dict(
        plan.facts, judged=[["place"] + stored + ["is_unknown"], "from verdicts"]
    ) %}
    {% set text = t.sql.text %}
    {% set scan = tidegauge._scan(
        t,
        steps,
        [["metric", text], ["entity", text], ["instance", text], ["value", t.sql.float]],
        facts,
    ) %}
    {% if scan.ran %}
        {% do tidegauge._keep_measurements(t, checks, scan.facts, tags) %}
        {% do tidegauge._keep_states(t, partitions, scan.facts.states) %}
    {% endif %}
    {% do return(tidegauge._conclude(t, scan)) %}
{% endmacro %}


{# The step `measured`: one row with every state. `direct` are those taken from the whole
   table, in one scan; each set of grouping columns is one more. #}
{% macro _measure(t, plan, direct, partitions) %}
    {% set parts = ["merged"] if partitions else [] %}
    {% if direct %}
        {% do parts.append("scanned") %}
        scanned as (select {{ tidegauge._select_states(t, direct) }} from {{ t.source }}),
    {% endif %}
    {% for pass in plan.passes.values() %}
        {% do parts.append(pass.name ~ "_summed") %}
        {{ pass.name }} as (
            select
                {% for column in pass.columns %} {{ column }} as key_{{ loop.index }}, {% endfor %}
                {% for count, name in pass.counts.items() %}
                    cast({{ count }} as {{ t.sql.float }}) as {{ name }}{{ "," if not loop.last }}
                {% endfor %}
            from {{ t.source }}
            group by {{ pass.columns | join(", ") }}
        ),
        {{ pass.name }}_summed as (
            select
                {% for aggregate, name in pass.sums.items() %}
                    cast(
                        {{ aggregate }} as {{ t.sql.float }}
                    ) as {{ name }}{{ "," if not loop.last }}
                {% endfor %}
            from
                (
                    select
                        *
                        {% for name, margin in pass.margins.items() %}
                            , {{ margin }} as {{ name }}
                        {% endfor %}
                    from {{ pass.name }}
                ) with_margins
        ),
    {% endfor %}
    measured as {{ t.sql.once }} (select * from {{ parts | join(" cross join ") }}),
{% endmacro %}


{% macro _select_states(t, states) %}
    {% for state in states %}
        cast(
            {{ state.aggregate }} as {{ t.sql.float }}
        ) as {{ state.name }}{{ "," if not loop.last }}
    {% endfor %}
{% endmacro %}


{% macro _keep_measurements(t, checks, facts, tags) %}
    {% set rows, unjudged = {}, {"learning": [], "excluded": [], "unknown": []} %}
    {% set severity = ["excluded", "pass", "learning", "warn", "fail"] %}
    {% for place, value, level, expected, low, high, is_unknown in facts.judged | sort(
        attribute="0"
    ) %}
        {% set check = checks[place | int - 1] %}
        {% set row = {
            "kind": "metrics",
            "tags": tags,
            "series": check.series,
            "metric": check.metric,
            "entity": check.entity,
            "instance": check.instance,
            "value": value,
            "level": level,
        } %}
        {% set kept = rows.setdefault(check.series, row) %}
        {% do kept.update(
            level=severity[[severity.index(kept.level), severity.index(level)] | max]
        ) %}
        {% for name, bound in [["expected", expected], [check.level ~ "_low", low], [check.level ~ "_high", high]] if bound %}
            {% do kept.update({name: bound}) %}
        {% endfor %}
        {% do unjudged.get(
            "unknown" if is_unknown == "true" and level == "pass" else level, []
        ).append(check.label) %}
        {% if check.metric == "histogram" %}
            {% do rows.update(tidegauge._bins(row, facts["bins_" ~ place])) %}
        {% endif %}
    {% endfor %}
    {% do t.records.update(measurements=rows) %}

    {% if unjudged.excluded %}
        {% do tidegauge._notice(t, "snoozed, so its metrics were not judged.") %}
    {% endif %}
    {% for name, sentence in [
        ["learning", "still learning, so not judged against history: "],
        ["unknown", "recorded as unknown, with nothing to measure or a NaN in the way: "],
    ] if unjudged[name] %}
        {% do tidegauge._notice(t, sentence ~ unjudged[name] | join("; ") | truncate(300) ~ ".") %}
    {% endfor %}
{% endmacro %}


{# A histogram's bins as measurements, with all beyond the 1,000 largest as one. #}
{% macro _bins(histogram, bins) %}
    {% set counts = [] %}
    {% for label, count, _ in bins %}
        {% do counts.append([" is null" if label is none else " = " ~ label, count | float]) %}
    {% endfor %}
    {% set rest = bins and bins[0][2] | float - counts | map("last") | sum %}
    {% set rows = {} %}
    {% for label, count in counts + ([[" (other values)", rest]] if rest else []) %}
        {% set series = histogram.series ~ "/" ~ loop.index %}
        {% do rows.update(
            {
                series: {
                    "kind": "metrics",
                    "tags": histogram.tags,
                    "series": series,
                    "metric": "histogram_bin",
                    "entity": "column",
                    "instance": histogram.instance ~ label,
                    "value": count,
                    "level": "pass",
                }
            }
        ) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# Answer the command's task; for the report, with each check's last 90 values. #}
{% macro _answer_with_history(t, checks) %}
    {% set query %}
        select *
        from
            (
                select *, row_number() over (partition by series order by measured_at desc, recorded_at desc) as age
                from {{ tidegauge._stored("measurements") }} measurements
                where
                    {{ tidegauge._own_records(t) }}
                    and series in ({{ tidegauge._texts(checks | map(attribute="series")) }})
            ) ranked
        where age <= 90
    {% endset %}
    {% set columns = ["series", "age", "level", "value"] + tidegauge._bound_names() %}
    {% set history = (
        tidegauge._as_text_rows(query, columns, ["measured_at"])
        if t.task.charts
        else none
    ) %}
    {% do return(tidegauge._answer(t, {"checks": checks, "history": history})) %}
{% endmacro %}
