{# Run a test's one scan, and bring back its first findings.

   `steps` are named queries that end with `findings`: level, message, series, sort_key
   and the test's own `columns`, given as [name, type]. `facts` asks for more rows from
   those steps: it maps a name to [the values to select, the rest of the query]. All
   comes back as text. #}
{% macro _scan(t, steps, columns, facts={}) %}
    {% set scan = {
        "steps": steps,
        "columns": tidegauge._finding_columns(t, columns),
        "findings": [],
        "added": [],
        "facts": {},
        "ran": t.live and not tidegauge._invocation().partial_data,
    } %}
    {% for name in facts %} {% do scan.facts.update({name: []}) %} {% endfor %}
    {% if not scan.ran %} {% do return(scan) %} {% endif %}

    {% set first = (
        "from (select * from findings order by level, series, sort_key limit 101) shown"
    ) %}
    {% set parts = dict(facts, findings=[scan.columns | map(attribute="value") | list, first]) %}
    {% set width = parts.values() | map("first") | map("length") | max %}
    {% set query %}
        with {{ steps }}
        {% for name, (values, rest) in parts.items() %}
            {{ "union all" if not loop.first }}
            select
                {{ "'" ~ name ~ "'" }} as part,
                {{ "row_number() over (order by level, series, sort_key)" if loop.last else 0 }} as place
                {% for value in values + ["null"] * (width - values | length) %}
                    , cast({{ value }} as {{ t.sql.text }}) as c{{ loop.index }}
                {% endfor %}
                {{ rest }}
        {% endfor %}
    {% endset %}
    {% for row in tidegauge._fetch(query) | sort(attribute="1") %}
        {% set values = row[2 : 2 + parts[row[0]][0] | length] %}
        {% do scan.facts.get(row[0], scan.findings).append(values) %}
    {% endfor %}
    {% do return(scan) %}
{% endmacro %}


{# Every column of a finding, each with the `value` that gives it from `findings`. #}
{% macro _finding_columns(t, own) %}
    {% set columns = [] %}
    {% for name, type in [["level", t.sql.text], ["message", t.sql.text]] + own %}
        {% do columns.append({"name": name, "sql": name, "type": type, "value": name}) %}
    {% endfor %}
    {% for group in t.groups %}
        {% set value = "cast(" ~ tidegauge._group_value(loop.index) ~ " as " ~ group.type ~ ")" %}
        {% do columns.append(tidegauge._carried(t, group, columns, value)) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# A user's column in a finding. If its name is `taken` it gains source_, as often as
   needed to differ from the table's other columns as well. #}
{% macro _carried(t, column, taken, value) %}
    {% set names = taken | map(attribute="name") | map("lower") | list %}
    {% if column.name.lower() in names %}
        {% do names.extend(t.get("columns", []) | map(attribute=0) | map("lower")) %}
    {% endif %}
    {% for n in range(names | length + 1) if ("source_" * n ~ column.name) | lower not in names %}
        {% set name = "source_" * n ~ column.name %}
        {% do return(
            {
                "name": name,
                "sql": tidegauge._identifier(name),
                "type": column.type,
                "value": value,
            }
        ) %}
    {% endfor %}
{% endmacro %}


{# Add a finding about the table as a whole, drawn from the scan's facts. #}
{% macro _add_finding(t, scan, level, sentence, values={}) %}
    {% set values = dict(values, level=level, message=t.name ~ ": " ~ sentence) %}
    {% set row = [] %}
    {% for column in scan.columns %} {% do row.append(values.get(column.name)) %} {% endfor %}
    {% do scan.added.append(row) %}
{% endmacro %}


{# The query that gives every finding. Failures sort first, so `limit` cannot hide one. #}
{% macro _findings_query(scan, steps) %}
    {% set selected = [] %}
    {% for column in scan.columns %}
        {% do selected.append(
            column.sql
            if column.sql == column.value
            else column.value ~ " as " ~ column.sql
        ) %}
    {% endfor %}
    with {{ steps }}
    select {{ selected | join(", ") }}
    from findings
    {% if scan.added %}
        union all
        {{ tidegauge._as_literals(scan.columns, scan.added) }}
    {% endif %}
    {% if model.config.get("limit") %} order by level {% endif %}
{% endmacro %}


{% macro _as_literals(columns, rows) %}
    {% set typed = [] %}
    {% for column in columns %} {% do typed.append([column.sql, column.type]) %} {% endfor %}
    {% do return(tidegauge._literal_rows(typed, rows)) %}
{% endmacro %}
