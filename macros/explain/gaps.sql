{# A gap test's `verdicts` may be too many to fetch, so its findings are worded in SQL. Its explanation has:

   helpers   columns to work out first, by name
   field     the column that the subject names, and `sentence`, the SQL for what follows
   columns   the finding's own, as [name, type, SQL]
   ends      for ids, SQL for the first and last that are missing, as they are spelt
   order     how findings are sorted #}
{% macro _explain_sequence_gaps(dialect, groups, column, step, is_small) %}
    {% set digits = (step.units | string).zfill(step.places + 1) %}
    {% set size = digits[: 0 - step.places] ~ "." ~ digits[0 - step.places :] if step.places else digits %}
    {% set type = dialect.decimal.format(38, step.places) if step.places else "bigint" if is_small else dialect.wide %}
    {% set value, spelt = {}, {} %}
    {% for end in ["before_gap", "first_missing", "last_missing", "after_gap"] %}
        {% set factor = "cast('" ~ size ~ "' as " ~ dialect.decimal.format(digits | length, step.places) ~ ")" %}
        {% set number = end if size == "1"
            else "cast(" ~ end ~ " as " ~ (dialect.decimal.format(28, 0) if step.places else dialect.wide) ~ ") * "
                ~ factor %}
        {% set text = dialect.decimal_text.format(number, step.places) if dialect.decimal_text and step.places
            else "cast(" ~ number ~ " as " ~ dialect.text ~ ")" %}
        {% set zeros = "substring('" ~ "0" * 30 ~ "', 1, cast(greatest(width - length(" ~ text ~ "), 0) as integer))" %}
        {% set id = "prefix || " ~ zeros ~ " || " ~ text ~ " || suffix" %}
        {% do value.update({end: "cast(" ~ number ~ " as " ~ type ~ ")"}) %}
        {% do spelt.update({end: id if column.family == "text" else text}) %}
    {% endfor %}
    {% set message %}
        {{ spelt.first_missing }}
        || case
            when absent = 1 then ' is missing'
            else ' to ' || {{ spelt.last_missing }} || ' are missing (' || cast(absent as {{ dialect.text }}) || ' values)'
        end
        || ', between ' || {{ spelt.before_gap }} || ' and ' || {{ spelt.after_gap }} || '.'
    {% endset %}
    {% do return({
        "helpers": {
            "series": tidegauge._series_sql(dialect, groups),
            "absent": "cast(last_missing as " ~ dialect.wide ~ ") - first_missing + 1"
        },
        "field": column.name, "sentence": message,
        "ends": {"first_id": spelt.first_missing, "last_id": spelt.last_missing} if column.family == "text" else {},
        "columns": [
            ["gap_start", type, value.first_missing],
            ["gap_end", type, value.last_missing],
            ["missing", dialect.wide, "absent"]
        ],
        "order": (([tidegauge._series_sql(dialect, groups)] if groups else []) + ["first_missing"]) | join(", ")
    }) %}
{% endmacro %}


{# With `counted`, the verdicts say themselves how many buckets are `missing`. #}
{% macro _explain_time_gaps(dialect, groups, column, grid, counted) %}
    {% set first = tidegauge._bucket_text(dialect, grid, "first_wall") %}
    {% set last = tidegauge._bucket_text(dialect, grid, "last_wall") %}
    {% set message %}
        'no rows '
        || case
            when absent = 1 then {{ "'on '" if grid.name == "day" else "'in '" }} || {{ first }}
            else 'from ' || {{ first }} || ' to ' || {{ last }} || ' (' || {{ dialect.thousands.format("absent") }}
                || {{ "' " ~ grid.name ~ "s)'" }}
        end
        || '.'
    {% endset %}
    {% do return({
        "helpers": {
            "absent": "cast(" ~ ("missing" if counted else "last_missing - first_missing + 1") ~ " as bigint)",
            "first_wall": tidegauge._begins_sql(dialect, grid, "first_missing"),
            "last_wall": tidegauge._begins_sql(dialect, grid, "last_missing")
        },
        "field": column.name, "sentence": message, "ends": {},
        "columns": [
            tidegauge._wall_column(dialect, "gap_start", "first_wall", grid.whole_days),
            tidegauge._wall_column(dialect, "gap_end", "last_wall", grid.whole_days), ["missing", "bigint", "absent"]
        ],
        "order": "series, first_missing" if groups else "first_missing"
    }) %}
{% endmacro %}


{# The notices, if any, on why a gap test compared nothing. `levels` are those of its verdicts, and `alone` says why no
   value has a neighbour. #}
{% macro _uncompared_notices(levels, column, where, alone) %}
    {% if "fail" in levels or "pass" in levels %} {% do return([]) %} {% endif %}
    {% set cause = alone if "alone" in levels
        else (
            column.name ~ " has no value in any row" if levels else "no row meets the test's `where`" if where
                else "it has no rows"
        ) %}
    {% do return([cause ~ ", so nothing was compared."]) %}
{% endmacro %}


{# For `report: rows`: a `query` for each row of the last bucket before a gap, with the table's own `columns` after the
   finding's. `rows` gives the table with those as column_1, column_2, ... #}
{% macro _rows_before_gaps(test, steps, explanation, rows, is_id) %}
    {% set dialect, groups, table_columns = test.dialect, test.groups, test.columns or [] %}
    {% set columns = tidegauge._gap_columns(test, explanation)[:5] | list %}
    {% set selected = columns | map(attribute="sql") | list %}
    {% for name, type in table_columns %}
        {% do columns.append(dict(
            tidegauge._carried(name, columns, table_columns), type=type, key="", value="column_" ~ loop.index
        )) %}
        {% do selected.append(columns[-1].value ~ " as " ~ columns[-1].sql) %}
    {% endfor %}
    {% set keys = ["series as gap_series", "shape as gap_shape", "before_gap", "first_missing"] %}
    {% set gap = (["gap_series"] if groups else []) + (["gap_shape"] if is_id else []) + ["before_gap"] %}
    {% set query %}
        with
            {{ steps }}
            {{ tidegauge._gap_findings(explanation, columns[:5], keys) }},
            -- Accepted values can cut a gap in several. Its rows are listed once.
            pieces as (
                select *, {{ tidegauge._position(gap, "first_missing") }} as piece
                from findings
            ),
            table_rows as ({{ rows }})
        select {{ selected | join(", ") }}
        from table_rows
        join pieces
            on piece = 1
            and before_gap = n
            and gap_series = {{ tidegauge._series_sql(dialect, groups) }}
            {{ "and gap_shape = prefix || '#' || suffix" if is_id }}
    {% endset %}
    {% do return({"query": query, "columns": columns}) %}
{% endmacro %}
