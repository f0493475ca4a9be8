{# The step `neighbours`: each number in `numbers` (keys, n) and the next one present. #}
{% macro _neighbours_by_sorting(source, keys, carried=[]) %}
    {{ tidegauge._next_values(source, keys, "n", carried) }}
    neighbours as (
        select {{ (keys + carried + ["n"]) | join(", ") }} as before_gap, next_value as after_gap
        from next_values
    ),
{% endmacro %}


{# The same step for BIGINTs, without sorting them all: numbers are folded into words of
   one bit each, a full word stands for its whole span, and only the others are unfolded. #}
{% macro _neighbours_by_words(t, keys, probe) %}
    {% set word = t.sql.word %}
    {% set lead = keys | join(", ") ~ ", " if keys else "" %}
    {% if probe %} {{ tidegauge._probe_sparse(t, keys) }} {% endif %}
    words as (
        select
            {{ lead }} {{ word.number.format("n") }} as word,
            bit_or({{ word.bit.format("n") }}) as bits
        from {{ "probed" if probe else "numbers" }}
        group by {{ range(1, keys | length + 2) | join(", ") }}
    ),
    -- A word's lowest and highest bit are found by logarithm, give or take one.
    unfolded as (
        select
            {{ lead }} word,
            bits,
            {% set first %}
                cast(greatest(floor(ln(bits - (bits & (bits - 1))) / ln(2) - 0.5), 0) as bigint)
            {% endset %}
            {% set last %}
                case
                    when bits = {{ word.full }}
                    then 0
                    else cast(least(floor(ln(bits) / ln(2) + 0.5), {{ word.size - 1 }}) as bigint)
                end
            {% endset %}
            {{ t.sql.series.format(first, last) }} as place
        from words
    ),
    spans as (
        select
            {{ lead }} word * {{ word.size }} + place as span_start,
            word * {{ word.size }}
            + case when bits = {{ word.full }} then {{ word.size - 1 }} else place end as span_end
        from unfolded
        where (bits & {{ word.bit.format("place") }}) <> 0
    ),
    {{ tidegauge._next_values("spans", keys, "span_start", ["span_end"]) }}
    neighbours as (
        select {{ lead }} span_end as before_gap, next_value as after_gap from next_values
    ),
{% endmacro %}


{# Folding is slow when nearly every number has a word to itself. The scan needs only
   the first 101 gaps, so if the lowest numbers hold that many, it looks no further.
   A single sequence whose first rows run on unbroken is spared that search. #}
{% macro _probe_sparse(t, keys) %}
    lowest as materialized(
        select *
        from numbers
        {% if not keys %}
            where
                (
                    select cast(max(n) as {{ t.sql.wide }}) - min(n) > count(distinct n)
                    from (select n from numbers limit 2000) first_rows
                )
        {% endif %}
        order by {{ (keys + ["n"]) | join(", ") }}
        limit 2000
    ),
    probe as materialized(
        select count(*) > 100 as enough
        from
            (
                select
                    n,
                    lag(n) over (
                        {{ "partition by " ~ keys | join(", ") if keys }} order by n
                    ) as previous
                from lowest
            ) pairs
        where case when n > previous then n - 1 > previous end
    ),
    probed as (
        select *
        from lowest
        where (select enough from probe)
        union all
        select *
        from numbers
        where not (select enough from probe)
    ),
{% endmacro %}
