{# How to number a column's values on the grid floor(value / step), exactly: `n` is the SQL, and `small` says that it
   fits a BIGINT. The step is scaled to a whole number. #}
{% macro _sequence_numbering(dialect, column, step) %}
    {% set value, scale = column.sql, 10**step.places %}
    {% set small = column.family == "float" or column.family == "integer" and scale == 1 %}
    {% if column.family == "float" %}
        {# 0.1 * 3 must land on 0.3, so forgive a float its last few bits. #}
        {% set forgiven = "1.2e-7" if column.type | lower in ["real", "float", "float4"] else "1e-13" %}
        {% set scaled = "cast(" ~ value ~ " as " ~ dialect.float ~ ") * " ~ scale %}
        {% set whole = "case when " ~ dialect.finite.format(value) ~ " then floor(" ~ scaled ~ " + least(1e-9 + abs("
            ~ scaled ~ ") * " ~ forgiven ~ ", 1e-2)) end" %}
    {% elif column.family == "text" %}
        {% set whole = "cast(digits as " ~ dialect.wide ~ ") * " ~ scale %}
    {% elif small %} {% set whole = value %}
    {% elif column.family == "integer" or "int" in column.type | lower %}
        {% set whole = "cast(" ~ value ~ " as " ~ dialect.wide ~ ") * " ~ scale %}
    {% elif dialect.decimal_nan %}
        {% set whole = "case when " ~ dialect.finite.format(value) ~ " then floor(" ~ value ~ " * " ~ scale ~ ") end" %}
    {% else %} {% set whole = "floor(" ~ value ~ " * " ~ scale ~ ")" %}
    {% endif %}

    {% set type = "bigint" if small else dialect.wide %}
    {% set whole = "cast(" ~ whole ~ " as " ~ type ~ ")" %}
    {% set rounded_down = "cast(" ~ dialect.quotient.format(whole, step.units) ~ " - case when mod(" ~ whole ~ ", "
        ~ step.units ~ ") < 0 then 1 else 0 end as " ~ type ~ ")" %}
    {% do return({"n": whole if step.units == 1 else rounded_down, "small": small}) %}
{% endmacro %}


{# A query for each row's groups, its number `n` and the `more` columns asked for. A text id also gives its `prefix`,
   `suffix` and `width`, and whether it `is_unnumbered`.

   An id's number is its trailing digits. But in 0007/2024 those are the year: that reading is taken where all ids of
   the shape end in a year, and the number before it ranges more widely than the year does. #}
{% macro _numbered_rows(dialect, source, groups, column, n, more={}) %}
    {% set grouping = tidegauge._grouping(groups) %}
    {% set selected = grouping.select | list %}
    {% for name, value in more.items() %}
        {% do selected.append(value ~ " as " ~ name) %}
    {% endfor %}
    {% if column.family != "text" %}
        select {{ (selected + [n]) | join(", ") }} as n from {{ source }}
    {% else %}
        {% set id = "trim(cast(" ~ column.sql ~ " as " ~ dialect.text ~ "))" %}
        {% set family = "(partition by "
            ~ (
                grouping.names
                    + ["coalesce(substring(id_text, 1, length(id_text) - length(dated)), id_text)", "dated is null"]
            ) | join(", ")
            ~ ")" %}
        {% set before_year = "cast(substring(dated, 1, length(dated) - 5) as " ~ dialect.wide ~ ")" %}
        {% set year = "cast(substring(dated, length(dated) - 3) as integer)" %}
        select
            {% for name in grouping.names + more | list %} {{ name }},
            {% endfor %}
            substring(id_text, 1, length(id_text) - length(digits) - length(suffix)) as prefix,
            suffix,
            length(digits) as width,
            id_text is not null and digits is null as is_unnumbered,
            {{ n }} as n
        from (
            select
                *,
                case when ends_in_year then substring(dated, 1, length(dated) - 5) else last_digits end as digits,
                case when ends_in_year then substring(dated, length(dated) - 4) else '' end as suffix
            from (
                select
                    *,
                    min({{ year }}) over {{ family }} >= 1900
                    and max({{ year }}) over {{ family }} < 2100
                    and max({{ before_year }}) over {{ family }}
                    - min({{ before_year }}) over {{ family }}
                    > max({{ year }}) over {{ family }}
                    - min({{ year }}) over {{ family }} as ends_in_year
                from (
                    select
                        {{ (selected + [id]) | join(", ") }} as id_text,
                        {{ dialect.first_match.format(id, tidegauge._text("[0-9]{1,30}$")) }} as last_digits,
                        {{ dialect.first_match.format(id, tidegauge._text("[0-9]{1,30}[-/.][0-9]{4}$")) }} as dated
                    from {{ source }}
                ) ids
            ) readings
        ) parts
    {% endif %}
{% endmacro %}


{# The step `observations`: for each sequence, the last number of each run (`before_gap`) and the next one present
   (`after_gap`). `is_run` says that it stands for more than one number. A row with no number stands for NULLs, and for
   the ids that it counts as `unnumbered`.

   `by_words` folds BIGINTs into bits where the dialect can, which spares the sort. #}
{% macro _sequences(dialect, source, groups, column, numbering, by_words=false, gaps_needed=none) %}
    {% set is_id = column.family == "text" %}
    {% set names = tidegauge._grouping(groups).names %}
    {% set keys = names + (["prefix", "suffix"] if is_id else []) %}
    {% set carried = ["width", "unnumbered"] if is_id else ["span_end"] if by_words else [] %}
    {{ "id_numbers" if is_id else "numbers" }} as (
        {{ tidegauge._numbered_rows(dialect, source, groups, column, numbering.n) }}
    ),
    {% if is_id %}
        numbers as (
            select
                {{ keys | join(", ") }},
                n,
                min(width) as width,
                count(case when is_unnumbered then 1 end) as unnumbered
            from (
                select
                    {% for name in names %}
                        case when n is not null then {{ name }} end as {{ name }},
                    {% endfor %}
                    prefix,
                    suffix,
                    n,
                    width,
                    is_unnumbered
                from id_numbers
            ) unnumbered_as_one
            group by {{ keys | join(", ") }}, n
        ),
    {% endif %}
    {{ tidegauge._spans_by_words(dialect, keys, gaps_needed) if by_words }}
    {{ tidegauge._next_values("spans" if by_words else "numbers", keys, "n", carried) }}
    observations as (
        select
            {% for name in keys + (carried if is_id else []) %} {{ name }}, {% endfor %}
            cast({{ "prefix || '#' || suffix" if is_id else "''" }} as {{ dialect.text }}) as shape,
            {{ "span_end" if by_words else "n" }} as before_gap,
            next_value as after_gap,
            {{ "span_end > n" if by_words else "false" }} as is_run
        from next_values
    ),
{% endmacro %}


{# The same step for buckets of time, from `counts`. `last` is the newest bucket that must be there, or none when the
   clock plays no part; with `trailing`, rows must reach it.

   Systems write "never" as the day from which they count: 1753-01-01, 1899-12-30, 1900-01-01 or 1970-01-01. So that is
   a placeholder too, where it comes first and ten empty years follow. #}
{% macro _bucket_sequences(dialect, grid, last, trailing, keys) %}
    {% set origins = [] %}
    {% for day in [-79257, -25569, -25567, 0] %}
        {% do origins.extend([
            tidegauge._bucket_at(grid, day * 86400),
            tidegauge._bucket_at(grid, tidegauge._instant(grid.zone, day * 86400))
        ]) %}
    {% endfor %}
    {% set silence = 120 // grid.months + 1 if grid.months else 3653 * 86400 // grid.seconds + 1 %}
    buckets as (
        select
            *,
            min(n) over {{ tidegauge._window(keys) }} as first_n,
            count(n) over {{ tidegauge._window(keys) }} as busy_buckets
        from (
            select series, bucket as n, sum(amount) as amount, sum(placeholders) as placeholders
            from counts
            group by series, bucket
        ) summed
    ),
    {{ tidegauge._next_values(
        "buckets", keys, "n", ([] if keys else ["series"]) + ["first_n", "busy_buckets", "amount", "placeholders"]
    ) }}
    {% set is_origin = "n = first_n and n in (" ~ origins | unique | join(", ") ~ ") and next_value - n >= "
        ~ silence %}
    observations as (
        select
            series,
            cast('' as {{ dialect.text }}) as shape,
            case when {{ is_origin }} then null else n end as before_gap,
            {% if trailing %} least(coalesce(next_value, {{ last + 1 }}), {{ last + 1 }})
            {% elif last is none %} next_value
            {% else %} case when next_value > {{ last }} then {{ last + 1 }} else next_value end
            {% endif %} as after_gap,
            {{ "first_n <= " ~ last if trailing else "busy_buckets > 1 and next_value is null" }}
            as is_run,
            case when {{ is_origin }} then cast(amount as bigint) else placeholders end as placeholders
        from next_values
        where n is null or next_value is null or next_value > n + 1
    ),
{% endmacro %}
