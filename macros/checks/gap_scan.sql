{# Run a gap test's one scan. `steps` end with `verdicts`, which the `explanation` of explain/gaps.sql puts in words. It
   gives the first 101 `findings`, the `levels` that the verdicts have, and the sum of each of the `counts`, which are
   columns. Where verdicts may be very many, only the first hundred or so are looked at, sorted by the SQL `ahead`. #}
{% macro _scan_gaps(test, steps, explanation, counts, ahead=none) %}
    {% set dialect, scan = test.dialect, dict(dict.fromkeys(counts, 0), findings=[], levels=[]) %}
    {% if not test.scans %} {% do return(scan) %} {% endif %}
    {% set selected = {"level": "level", "standing": "cast(standing as " ~ dialect.text ~ ")"} %}
    {% set texts = dict(explanation.ends) %}
    {% do texts.update(series="series", sentence=explanation.sentence) %}
    {% for name, type, value in explanation.columns %}
        {% do texts.update({
            name: tidegauge._as_text(dialect, value, {"type": type, "family": tidegauge._type_family(type)})
        }) %}
    {% endfor %}
    {% for name, text in texts.items() %}
        {% do selected.update({name: "case when level = 'fail' then " ~ text ~ " end"}) %}
    {% endfor %}
    {% for name in counts %}
        {% do selected.update({name: "cast(cast(all_" ~ name ~ " as bigint) as " ~ dialect.text ~ ")"}) %}
    {% endfor %}
    {% set ranking %}
        {{ steps }}
        ranked as (
            select
                *,
                {% for name in counts %} sum({{ name }}) over () as all_{{ name }}, {% endfor %}
                row_number() over (partition by level order by {{ explanation.order }}) as standing
            from {{ "(select * from verdicts order by " ~ ahead ~ ", " ~ explanation.order ~ " limit 102) earliest"
                if ahead else "verdicts" }}
        ),
        {{ tidegauge._flagged(explanation, "ranked", "standing <= case when level = 'fail' then 101 else 1 end") }}
    {% endset %}
    {% for row in tidegauge._fetch_named(ranking, selected, "from flagged") %}
        {% do scan.levels.append(row.level) %}
        {% for name in counts %} {% do scan.update({name: (row[name] or 0) | int}) %} {% endfor %}
        {% if row.level == "fail" %}
            {% do scan.findings.append(dict(
                row, reason="gap", field=explanation.field, standing=row.standing | int,
                ends=[row.first_id, row.last_id] if explanation.ends else none
            )) %}
        {% endif %}
    {% endfor %}
    {% do return(dict(scan, findings=scan.findings | sort(attribute="standing") | list)) %}
{% endmacro %}


{# `_conclude` for a gap test. Past 100 findings dbt gets the query on these `steps`, so that its count is the full one.
   Where there are `whole_rows`, they take the place of the findings. #}
{% macro _conclude_gaps(test, steps, explanation, outcome, whole_rows=none) %}
    {% set columns = tidegauge._gap_columns(test, explanation) %}
    {% set gaps = outcome.findings | selectattr("reason", "eq", "gap") | list %}
    {% set query = whole_rows.query if whole_rows else "with " ~ steps ~ tidegauge._gap_findings(explanation, columns)
        ~ "\nselect * from findings" %}
    {% set is_cut = gaps | length > 100 %}
    {% do return(tidegauge._conclude(
        dict(test, groups=test.groups if gaps or not whole_rows else []), whole_rows.columns if whole_rows and not gaps
            else columns, query,
        dict(outcome, is_cut=is_cut, result=query if is_cut or whole_rows and gaps else none)
    )) %}
{% endmacro %}
