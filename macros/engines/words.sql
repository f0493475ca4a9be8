{# For a dialect with `word`: the step `spans`, each a run of the BIGINTs in `numbers` (keys, n), found without sorting
   them all. Numbers are folded into words of one bit each. A word whose bits lie side by side is one span, and only the
   others are unfolded. NULL stays one row.

   With `gaps_needed`, the caller wants only that many of the lowest gaps of a single sequence. A word that is not full
   touches a gap, and a gap touches at most two words, so where the dialect has `probe_sparse` all but the lowest such
   words are dropped before any sorting. #}
{% macro _spans_by_words(dialect, keys, gaps_needed=none) %}
    {% set word = dialect.word %}
    {% set lead = keys | join(", ") ~ ", " if keys else "" %}
    {% set probe = dialect.probe_sparse and gaps_needed and not keys %}
    {{ "all_words" if probe else "words" }} as (
        select {{ lead }} {{ word.number.format("n") }} as word, bit_or({{ word.bit.format("n") }}) as bits
        from numbers
        group by {{ lead }} {{ word.number.format("n") }}
    ),
    {% if probe %}
        {% set is_full = "coalesce(bits = " ~ word.full ~ ", true)" %}
        words as (
            select unnest(kept, recursive := true)
            from (
                select
                    list_concat(
                        list(struct_pack(word, bits)) filter (where {{ is_full }}),
                        arg_min(
                            struct_pack(word, bits), word, {{ 2 * gaps_needed + 4 }}
                        ) filter (where not {{ is_full }})
                    ) as kept
                from all_words
            ) lowest
        ),
    {% endif %}
    -- A word's lowest and highest bit are found by logarithm, give or take one.
    {% set first = "cast(greatest(coalesce(floor(ln(bits - (bits & (bits - 1))) / ln(2) - 0.5), 0), 0) as bigint)" %}
    {% set last = "case when bits <> " ~ word.full ~ " then cast(least(floor(ln(bits) / ln(2) + 0.5), "
        ~ (word.size - 1) ~ ") as bigint) else 0 end" %}
    unfolded as (
        select
            {{ lead }} word,
            bits,
            {{ (dialect.series or "generate_series({0}, {1})").format(first, last) }} as place
        from words
    ),
    spans as (
        select
            {{ lead }} word * {{ word.size }} + place as n,
            word * {{ word.size }}
            + case when bits = {{ word.full }} then {{ word.size - 1 }} else place end as span_end
        from unfolded
        where bits is null or (bits & {{ word.bit.format("place") }}) <> 0
    ),
{% endmacro %}
