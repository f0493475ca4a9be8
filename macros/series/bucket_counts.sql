{# The step `counts`: series, bucket and `amount` for each bucket that has rows. This is
   the one scan. Time zones and months are slow to work out, so rows are first counted
   in slots that no bucket boundary cuts, and only the slots are converted. #}
{% macro _bucket_counts(t, grid, column, condition, amount="count(*)") %}
    {% if column.family == "date" and not grid.whole_days %}
        {% do tidegauge._stop(
            t, "bucket must be a day or longer, because " ~ column.name ~ " is a DATE"
        ) %}
    {% endif %}
    {% set grouping = tidegauge._grouping(t) %}
    {% set seconds = tidegauge._seconds_of(t, column) %}
    {% set shifted = t.zone != "UTC" and column.family != "date" and not grid.real %}
    {% if shifted or grid.months %}
        {% set size = grid.seconds or 86400 %}
        {% set slot = 900 if size % 900 == 0 else 60 if size % 60 == 0 else 1 %}
        {% set slot_sql = "floor(" ~ seconds ~ " / " ~ slot ~ ".0)" %}
        {% set time = "(slot * " ~ slot ~ ")" %}
        {% set wall = tidegauge._convert(t, "to_local", time) if shifted else time %}
        {% set bucket = tidegauge._bucket_sql(t, grid, wall) %}
    {% else %} {% set slot_sql, bucket = tidegauge._bucket_sql(t, grid, seconds), "slot" %}
    {% endif %}
    scanned as (
        select {{ (grouping.select + [slot_sql]) | join(", ") }} as slot, {{ amount }} as amount
        from {{ t.source }}
        where {{ condition }}
        group by {{ range(1, t.groups | length + 2) | join(", ") }}
    ),
    counts as {{ t.sql.once }} (
        select
            {{ tidegauge._series_sql(t, grouping.names) }} as series,
            {{ bucket }} as bucket,
            cast(coalesce(sum(amount), 0) as {{ t.sql.float }}) as amount
        from scanned
        where slot is not null
        group by 1, 2
    ),
{% endmacro %}
