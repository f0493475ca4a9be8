{# A query for the rows of `source` that a `finding` is about: those of its buckets, hours, group and segment, and that
   meet its own `condition`. `about` has the test's time `column` and `grid`, if any, and its `segments`. A finding may
   bring a `query` of its own instead. #}
{% macro _rows_query(test, about, finding) %}
    {% if "query" in finding %} {% do return(finding.query) %} {% endif %}
    {% set dialect, column, grid, conditions = test.dialect, about.get("column"), about.get("grid"), [] %}
    {% if column and finding.get("bucket_start") %}
        {% set ends = [finding.bucket_start, finding.get("through") or finding.bucket_start] %}
        {% set first, last = tidegauge._bucket_ranges(
            grid, tidegauge._time_ranges(test.who, "a bucket", ends, test.zone)
        ) | map("first") | list %}
        {% set instants = [tidegauge._bucket_begins(grid, first), tidegauge._bucket_begins(grid, last + 1)]
            if not finding.get("hours") else [] %}
        {% for hour in finding.get("hours") or [] %}
            {% do instants.append(tidegauge._instant(grid.zone, 86400 * first - grid.shift + 3600 * hour)) %}
        {% endfor %}
        {% set value = tidegauge._time_reading(dialect, column, test.zone).value %}
        {% do conditions.append(tidegauge._time_between(dialect, column, value, test.zone, instants[0], instants[1])) %}
        {% do conditions.extend(
            [tidegauge._partitions_between(dialect, column.partition, instants[0], instants[1])] if column.partition
                else []
        ) %}
    {% endif %}
    {% set named = zip(test.groups, tidegauge._series_values(finding.get("series") or "")) | list %}
    {% for segment in about.get("segments", []) if segment.name == finding.get("slice_column") %}
        {% do named.append([segment, finding.slice_value]) %}
    {% endfor %}
    {% for own, value in named %}
        {% set is_plain = own.family == "text" and not modules.re.search("[\u241f\u2400]", value or "")
            and own.type | lower != "enum" %}
        {% do conditions.append(
            own.sql ~ " is null" if value is none
                else (
                    tidegauge._as_text(dialect, own.sql, own) if is_plain
                        else tidegauge._label_sql(dialect, own.sql, own)
                ) ~ " = " ~ tidegauge._text(value)
        ) %}
    {% endfor %}
    {% do conditions.extend([finding.condition] if finding.get("condition") else []) %}
    {% do return("select * from " ~ test.source ~ (
        "\nwhere " ~ conditions | map("trim") | join("\nand ") if conditions else ""
    )) %}
{% endmacro %}
