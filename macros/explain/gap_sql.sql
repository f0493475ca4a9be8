{# The columns of a gap test's result, as explain/findings.sql gives them, each with the SQL for its `value`. #}
{% macro _gap_columns(test, explanation) %}
    {% set dialect, own, labels, values = test.dialect, [], [], [] %}
    {% for name, type, value in explanation.columns %}
        {% do own.append([name, type]) %}
        {% do values.append(value) %}
    {% endfor %}
    {% set columns = tidegauge._finding_columns(dialect, own, test.groups, test.columns) %}
    {% for group, column in zip(test.groups, columns[5:]) %}
        {% set text = tidegauge._group_value(dialect, loop.index) %}
        {% do labels.append(
            tidegauge._text((" (" if loop.first else ", ") ~ group.name ~ " = ") ~ " || coalesce(" ~ text ~ ", 'NULL')"
        ) %}
        {% do values.append("cast(" ~ text ~ " as " ~ column.type ~ ")") %}
    {% endfor %}
    {% set parts = [tidegauge._text(test.name ~ "." ~ explanation.field)] + labels
        + ["'): '" if labels else "': '", explanation.sentence] %}
    {% for column, value in zip(columns, ["level", parts | join("\n|| ")] + values) %}
        {% do column.update(value=value) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# The step `findings`: each gap in those `columns`, after any `more`. #}
{% macro _gap_findings(explanation, columns, more=[]) %}
    {% set selected = more | list %}
    {% for column in columns %}
        {% do selected.append(column.sql if column.sql == column.value else column.value ~ " as " ~ column.sql) %}
    {% endfor %}
    {{ tidegauge._flagged(explanation, "verdicts", "level = 'fail'") }},
    findings as (select {{ selected | join(",\n") }} from flagged)
{% endmacro %}


{% macro _flagged(explanation, source, condition) %}
    flagged as (
        select * {%- for name, value in explanation.helpers.items() %}, {{ value }} as {{ name }} {%- endfor %}
        from {{ source }}
        where {{ condition }}
    )
{% endmacro %}


{# SQL that spells a wall time: Sat 2013-02-09, or with `length` 16 also its minute. #}
{% macro _time_text(dialect, wall, length=10) %}
    substring('MonTueWedThuFriSatSun', cast({{ tidegauge._weekday_sql(dialect, wall) }} * 3 + 1 as integer), 3)
    || ' '
    || substring({{ dialect.timestamp_text.format(dialect.timestamp_at.format(wall)) }}, 1, {{ length }})
{% endmacro %}


{# SQL that names the bucket beginning at a wall time: "the week of Mon 2013-02-04". #}
{% macro _bucket_text(dialect, grid, wall) %}
    {% set link = " of " if grid.name == "week" else " from " %}
    {{ "'the " ~ grid.name ~ link ~ "' ||" if grid.name != "day" }}
    {{ tidegauge._time_text(dialect, wall, 10 if grid.whole_days else 19 if grid.seconds % 60 else 16) }}
{% endmacro %}
