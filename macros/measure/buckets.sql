{# How to read the rows of some `ranges` of instants, each [first, end): the `from` and `where` that keep them and the
   placeholders, and SQL for whether a row's time is a `placeholder` and for the `seconds` that it holds. #}
{% macro _timed_rows(dialect, source, column, zone, ranges) %}
    {% set reading, tests = tidegauge._time_reading(dialect, column, zone), [] %}
    {% for first, end in ranges %}
        {% do tests.append(tidegauge._time_between(dialect, column, reading.value, zone, first, end)) %}
    {% endfor %}
    {% set wanted = (tests + [reading.placeholder]) | join("\nor ") %}
    {% set bounds = [] %}
    {% for first, end in ranges if column.partition %}
        {% do bounds.append(tidegauge._partitions_between(dialect, column.partition, first, end)) %}
    {% endfor %}
    {% set partitions = "(" ~ bounds | join(" or ") ~ ")" if bounds[1:] else bounds | join %}
    {% do return({
        "from": "from " ~ source ~ "\nwhere " ~ (partitions ~ "\nand (" ~ wanted ~ ")" if partitions else wanted),
        "placeholder": reading.placeholder,
        "seconds": tidegauge._stored_seconds(dialect, column, reading.value)
    }) %}
{% endmacro %}


{# SQL for the bucket of a row whose time is held as `seconds`. Engines are slow to convert zones, and between the
   instants `first` and `end` a zone has only a few offsets, so those are spelt out. #}
{% macro _bucket_of_row(dialect, column, grid, seconds, first, end) %}
    {% set stored_zone = column.zone if column.stored_as == "timestamp" else "UTC" %}
    {% set zone = "UTC" if grid.real else grid.zone %}
    {% set time = namespace(sql=seconds) %}
    {% for own, sign in [[stored_zone, -1], [zone, 1]] if own != "UTC" and stored_zone != zone and not column.is_date %}
        {% set terms = [time.sql, "(" ~ (sign * (tidegauge._wall(own, first - 86400) - first + 86400)) | int ~ ")"] %}
        {% for change in tidegauge._clock_changes(own, first - 86400, end + 86400) %}
            {% set at = change.instant + ([change.before, change.after] | max if sign < 0 else 0) %}
            {% do terms.append(
                "case when " ~ time.sql ~ " >= " ~ at ~ " then " ~ sign * (change.after - change.before) ~ " else 0 end"
            ) %}
        {% endfor %}
        {% set time.sql = "(" ~ terms | join("\n+ ") ~ ")" %}
    {% endfor %}
    {% do return(tidegauge._bucket_sql(dialect, grid, time.sql)) %}
{% endmacro %}


{# SQL for a column as something that every engine can group by. #}
{% macro _groupable(dialect, column) %}
    {% do return(
        tidegauge._as_text(dialect, column.sql, column) if column.family in ["text", "other", "float"]
            else column.sql
    ) %}
{% endmacro %}


{# Under grouping sets of segment_1, segment_2 and so on: the columns `segment`, which numbers a row's set from 1, and
   `slice`, its value after an equals sign. NULL has no sign. #}
{% macro _segment_columns(dialect, segments) %}
    {% set numbers, values = [], [] %}
    {% for segment in segments %}
        {% set name, is_own = "segment_" ~ loop.index, "when grouping(segment_" ~ loop.index ~ ") = 0 then " %}
        {% set label = tidegauge._label_sql(
            dialect, name, {"family": "text"} if segment.family in ["other", "float"] else segment
        ) %}
        {% do numbers.append(is_own ~ loop.index) %}
        {% do values.append(is_own ~ "coalesce('=' || " ~ label ~ ", '')") %}
    {% endfor %}
    {% do return(
        "case\n" ~ numbers | join("\n") ~ "\nelse 0\nend as segment,\ncase\n" ~ values | join("\n")
            ~ "\nelse ''\nend as slice"
            if segments else "0 as segment, cast('' as " ~ dialect.text ~ ") as slice"
    ) %}
{% endmacro %}


{# The step `counts`, over all of a table's time: series, bucket, `amount` and `placeholders`, several rows to a bucket.
   Placeholders and NULLs are in the bucket NULL.

   Time zones and months are slow to work out, so rows are first counted in slots that no bucket boundary cuts, and only
   the slots are converted. #}
{% macro _bucket_counts(dialect, source, groups, column, grid) %}
    {% set grouping, reading = tidegauge._grouping(groups), tidegauge._time_reading(dialect, column, grid.zone) %}
    {% set slots = tidegauge._slots(dialect, column, grid, tidegauge._stored_seconds(dialect, column, reading.value)) %}
    {% set keys = (grouping.names + ["is_placeholder", "slot"]) | join(", ") %}
    scanned as (
        select {{ keys }}, count(*) as amount
        from (
            select
                {% for item in grouping.select %} {{ item }}, {% endfor %}
                {{ reading.placeholder }} as is_placeholder,
                case when not {{ reading.placeholder }} then {{ slots.slot }} end as slot
            from {{ source }}
            where {{ tidegauge._partitions_between(dialect, column.partition) }}
        ) table_rows
        group by {{ keys }}
    ),
    counts as (
        select
            {{ tidegauge._series_sql(dialect, groups) }} as series,
            {{ slots.bucket }} as bucket,
            amount,
            case when is_placeholder then amount else 0 end as placeholders
        from scanned
    ),
{% endmacro %}


{# SQL for the `slot` of a row whose time is held as `seconds`, and for a slot's `bucket`. #}
{% macro _slots(dialect, column, grid, seconds) %}
    {% set stored_zone = column.zone if column.stored_as == "timestamp" else "UTC" %}
    {% set shifted = not column.is_date and stored_zone != ("UTC" if grid.real else grid.zone) %}
    {% if not (shifted or grid.months) %}
        {% do return({"slot": tidegauge._bucket_sql(dialect, grid, seconds), "bucket": "slot"}) %}
    {% endif %}
    {% set size = grid.seconds or 86400 %}
    {% set slot = 900 if size % 900 == 0 and grid.shift % 900 == 0 else 60 if size % 60 == 0 else 1 %}
    {% set instant = tidegauge._convert(
        dialect, stored_zone if shifted else "UTC", "to_utc", "(slot * " ~ slot ~ ")"
    ) %}
    {% set time = tidegauge._convert(dialect, grid.zone, "to_local", instant) if shifted and not grid.real
        else instant %}
    {% do return({
        "slot": tidegauge._whole_times(dialect, seconds, slot), "bucket": tidegauge._bucket_sql(dialect, grid, time)
    }) %}
{% endmacro %}


{# The first and last bucket that has rows, up to `last`; or none. This reads the whole column. #}
{% macro _bucket_extent(dialect, source, column, grid, last) %}
    {% set low, high = tidegauge._fetch(
        "with " ~ tidegauge._bucket_counts(dialect, source, [], column, grid)
        ~ " extent as (select min(bucket) as low, max(bucket) as high from counts where bucket <= " ~ last
        ~ ") select * from extent"
    )[0] %}
    {% do return(none if low is none else [low | int, high | int]) %}
{% endmacro %}


{# What to select the rows of some `buckets` from, each with its `tidegauge_bucket` and `tidegauge_series`. Placeholders
   come too, in the bucket NULL. #}
{% macro _bucketed_rows(dialect, source, groups, column, grid, buckets) %}
    {% set ranges = [] %}
    {% for low, high in tidegauge._runs_of(buckets) %}
        {% do ranges.append([tidegauge._bucket_begins(grid, low), tidegauge._bucket_begins(grid, high + 1)]) %}
    {% endfor %}
    {% set rows = tidegauge._timed_rows(dialect, source, column, grid.zone, ranges) %}
    (
        select
            *,
            case
                when not {{ rows.placeholder }}
                then {{ tidegauge._bucket_of_row(dialect, column, grid, rows.seconds, ranges[0][0], ranges[-1][1]) }}
            end as tidegauge_bucket,
            {{ tidegauge._series_sql(dialect, groups, groups | map(attribute="sql") | list) }} as tidegauge_series
        {{ rows["from"] }}
    ) table_rows
{% endmacro %}
