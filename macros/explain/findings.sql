{# A finding begins as a mapping of its `level`, the `reason` for it, its `sentence`, and the values of the test's own
   columns. It may also have the `series` of its group, the `field` (a column) and `slice` ("country = DE") that its
   subject names, and the day `through` which it lasts. #}

{# Every column of a test's result: its `name`, that name in `sql`, its `type`, and the `key` of a finding that fills
   it. The test's `own` are [name, type]. Those that came in a `later` release follow the groups', and leave them their
   names. #}
{% macro _finding_columns(dialect, own, groups, table_columns, later=[]) %}
    {% set columns = [] %}
    {% for name, type in [["level", dialect.text], ["message", dialect.text]] + own %}
        {% do columns.append({"name": name, "sql": name, "type": type, "key": name}) %}
    {% endfor %}
    {% for group in groups %}
        {% set type = dialect.text if group.family == "other" and not dialect.casts_anything else group.type %}
        {% do columns.append(dict(tidegauge._carried(group.name, columns, table_columns), type=type, key=none)) %}
    {% endfor %}
    {% for key in later %}
        {% set name = tidegauge._free_name(key, columns) %}
        {% do columns.append({"name": name, "sql": name, "type": dialect.text, "key": key}) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{% macro _free_name(name, columns) %}
    {% do return(("tidegauge_" if name in columns | map(attribute="name") | map("lower") | list else "") ~ name) %}
{% endmacro %}


{# The name of a user's column in a finding. If it is `taken` it gains source_, as often as needed to differ from the
   table's other columns as well. #}
{% macro _carried(name, taken, table_columns) %}
    {% set names = taken | map(attribute="name") | map("lower") | list %}
    {% if name.lower() in names %}
        {% do names.extend((table_columns or []) | map("first") | map("lower") | list) %}
    {% endif %}
    {% for n in range(names | length + 1) if ("source_" * n ~ name) | lower not in names %}
        {% set free = "source_" * n ~ name %}
        {% do return({"name": free, "sql": tidegauge._identifier(tidegauge._as_folded(tidegauge._dialect(), free))}) %}
    {% endfor %}
{% endmacro %}


{# A finding's whole message: "orders.price (shop = a, country = DE): " and its sentence. #}
{% macro _message(table, groups, finding) %}
    {% if finding.get("message") %} {% do return(finding.message) %} {% endif %}
    {% set labels = [finding.get("series") and tidegauge._group_label(finding.series, groups), finding.get("slice")]
        | select | list %}
    {% do return(
        table ~ ("." ~ finding.field if finding.get("field") else "")
            ~ (" (" ~ labels | join(", ") ~ ")" if labels else "") ~ ": " ~ finding.sentence
    ) %}
{% endmacro %}


{# Each finding as a list of the values of its `columns`. #}
{% macro _finding_rows(table, groups, findings, columns) %}
    {% set keys, rows = columns | map(attribute="key") | list, [] %}
    {% set first = keys.index(none) if groups else keys | length %}
    {% for finding in findings %}
        {% set own, row = dict(finding, message=tidegauge._message(table, groups, finding)), [] %}
        {% set values = tidegauge._series_values(finding.series) if finding.get("series")
            else [none] * groups | length %}
        {% for place, key in zip(range(keys | length), keys) %}
            {% do row.append(values[place - first] if key is none else own[key] if key in own else none) %}
        {% endfor %}
        {% do rows.append(row) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# A query for such `rows`, as literals of at most `room` characters. Past that the last, which are the mildest, are
   bare. #}
{% macro _findings_sql(dialect, table, columns, rows, room) %}
    {% set typed, cells, used = [], tidegauge._tuples(rows) if rows else [], namespace(length=0, rows=0) %}
    {% for column in columns %} {% do typed.append([column.sql, column.type]) %} {% endfor %}
    {% for own in cells %}
        {% set used.length = used.length + own | map("length") | sum + (2 if dialect["values"] else 32) * own | length
            + 12 %}
        {% if used.length > room - 5000 %} {% break %} {% endif %}
        {% set used.rows = loop.index %}
    {% endfor %}
    {% set selects = [tidegauge._select_tuples(dialect, typed, cells[:used.rows] | list)] %}
    {% set rest = rows[used.rows:] | map("first") | list %}
    {% set why = table ~ ": one of " ~ tidegauge._counted(rest | length, "more finding")
        ~ " than a statement can hold on this engine;"
        ~ " `tidegauge backtest --csv` lists them all." if rest else none %}
    {% for level in ["fail", "warn"] if level in rest %}
        {% set bare = tidegauge._literal_rows(dialect, typed, [[level, why] + [none] * (columns | length - 2)]) %}
        {% do selects.append(
            "select bare.* from (" ~ bare ~ ") bare cross join " ~ tidegauge._many_rows(rest.count(level))
        ) %}
    {% endfor %}
    {% do return(selects | join("\nunion all\n")) %}
{% endmacro %}
