{# What releases before 0.4.0 stored of a test's buckets: a carryover in its outcome, and rows of tidegauge_buckets.
   Nothing writes either now. checks/pipeline/conversion.sql makes observations of them. #}

{# More selects of notes, which have rows only until the test has run under this release. Of a bucket's parts, 0 was
   written last, and the others count only beside its newest. #}
{% macro _unconverted_sql(scope, wanted) %}
    {% set tables, text = tidegauge._store_contents().tables, scope.dialect.text %}
    {% set is_unconverted = "(select count(*) from " ~ tables.observations ~ " observations where " ~ scope.of_target
        ~ " and bucket >= " ~ wanted.oldest ~ " and part = 0) = 0" if "observations" in tables else "true" %}
    {% if wanted.kind != "freshness" %}
        union all {{ tidegauge._carryover_sql(scope, "memo like '%\"last\"%' and " ~ is_unconverted) }}
    {% endif %}
    {% if "buckets" in tables and wanted.kind in ["column_anomaly", "metrics"] %}
        union all
        select 'bucket', layout,
            cast(bucket as {{ text }}) || ',' || cast(part as {{ text }}) || ',' || state || '|' || series
        from (
            select *, max(case when part = 0 then recorded_at end) over (partition by layout, bucket) as completed_at
            from {{ tables.buckets }} buckets
            where {{ scope.own_table }} and bucket >= {{ wanted.oldest }} and {{ is_unconverted }}
        ) dated
        where recorded_at = completed_at and part > 0
    {% endif %}
{% endmacro %}


{# Those notes by layout, each as [bucket, part, series, its numbers]. What is not a finite number is none. #}
{% macro _old_states(notes) %}
    {% set found = {} %}
    {% for layout, body in notes %}
        {% set text, _, series = (body | string).partition("|") %}
        {% set numbers = [] %}
        {% for number in text.split(",") %}
            {% do numbers.append(number | float if modules.re.match("-?[0-9.]", number) else none) %}
        {% endfor %}
        {% do found.setdefault(layout, []).append([numbers[0] | int, numbers[1] | int, series, numbers[2:] | list]) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
