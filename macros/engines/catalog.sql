{# The relations that `lock_store` looks for. macros/store/migrations.sql makes them. #}
{% macro _store_names() %}
    {% set names = "format notes outcomes measurements run_measures states runs run_features metric_history clocks buckets results"
        ~ " observations judgements verdicts" %}
    {% do return(("tidegauge_" ~ names | replace(" ", " tidegauge_")).split()) %}
{% endmacro %}


{# Rows that begin with a relation's name and one of its columns, as a mapping. #}
{% macro _columns_by_relation(rows) %}
    {% set columns = {} %}
    {% for row in rows if row[0] %}
        {% do columns.setdefault(row[0] | lower, []).append(row[1] | lower) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# The family of a type, whichever engine named it. #}
{% macro _type_family(type) %}
    {% set name, own = type | lower, tidegauge._dialect().families %}
    {% if name in own %} {% do return(own[name]) %} {% endif %}
    {% for family, pattern in [
        ["instant", "timestamp(tz|_tz|_ltz|.* with time zone)$"], ["timestamp", "timestamp|datetime"],
        ["date", "date$"], ["integer", "(u?(tiny|small)?int(eger)?|bigint|int[248]|int64|long)$"],
        ["decimal", "decimal|numeric|number|u?hugeint|ubigint|bignum"], ["float", "double|float|real"],
        ["text", "n?(var)?char|text|string|enum"], ["boolean", "bool"]
    ] if modules.re.search("^(?:" ~ pattern ~ ")", name) and not name.endswith("]") %}
        {% do return(family) %}
    {% endfor %}
    {% do return("other") %}
{% endmacro %}


{# For `inspect`: a query's rows of the kind `column`, as `columns` without that word, and its other `rows`. #}
{% macro _columns_and_rows(query) %}
    {% set found = {"columns": [], "rows": []} %}
    {% for row in tidegauge._fetch(query) %}
        {% if row[0] == "column" %} {% do found.columns.append(row[1:] | list) %}
        {% else %} {% do found.rows.append(row) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# The full name of the table or view that `source` is, or that dbt has put a `where` around; else none. #}
{% macro _relation_in(source) %}
    {% set part = '(?:"[^"]+"|`[^`]+`|[\\w$]+)' %}
    {% set pattern = "(?:[(]select [*] from )*((?:" ~ part ~ "[.]){1,2}" ~ part ~ ")(?: where .*)?" %}
    {% set found = tidegauge._captures(pattern, source | string | replace("\n", " "), 1) %}
    {% do return(found and found[0]) %}
{% endmacro %}


{# What `inspect` gives, with the types as the adapter names them: a table's or a view's from the catalog, and a query's
   from a statement that reads no rows, in the form that dbt sends for `--empty`. #}
{% macro _inspect_by_adapter(source, rows_sql) %}
    {% set names = modules.re.sub('["`]', "", tidegauge._relation_in(source) or "").split(".") %}
    {% set listed = names | length == 3 and tidegauge._catalog_columns(names[0], names[1], names[2]) %}
    {% set header = "" if tidegauge._dialect().sessions else tidegauge._sql_header() %}
    {% do return({
        "columns": listed or tidegauge._described(header ~ "select * from " ~ source ~ " where false limit 0"),
        "rows": tidegauge._fetch(rows_sql) if rows_sql else []
    }) %}
{% endmacro %}


{# Those `columns` with their types in lower case, under any other of these `names`. Only the `sized` ones keep their
   sizes. #}
{% macro _renamed_types(columns, names, sized) %}
    {% set renamed = [] %}
    {% for name, type in columns %}
        {% set base, bracket, size = (type | lower).partition("(") %}
        {% set own = names.get(base, base) %}
        {% do renamed.append([name, own ~ (bracket ~ size | replace(" ", "") if own in sized else "")]) %}
    {% endfor %}
    {% do return(renamed) %}
{% endmacro %}


{# In one statement, the `rows` of `rows_sql` and the driver's `description` of the columns of `source`. None where dbt
   gives no cursor. #}
{% macro _inspect_by_cursor(source, rows_sql) %}
    {% set query %}
        select notes.kind as tidegauge_kind, notes.id as tidegauge_id, notes.body as tidegauge_body, tested.*
        from ({{ rows_sql or "select 1 as kind, 2 as id, 3 as body from (select 1 as one) no_notes where 1 = 0" }}) notes
        left join (select * from {{ source }} where 1 = 0) tested on true
    {% endset %}
    {% set answer, rows = tidegauge._query_by_cursor(query), [] %}
    {% if not answer %} {% do return(none) %} {% endif %}
    {% for row in answer.rows %} {% do rows.append(row[:3]) %} {% endfor %}
    {% do return({"description": answer.description[3:], "rows": rows}) %}
{% endmacro %}


{# Numbers that grow with what a type of some `family` can hold. With no size given, it has no limit. #}
{% macro _type_sizes(type, family) %}
    {% set name, limitless = type | lower, 10000000000 %}
    {% set given = modules.re.findall("\\d+", name.partition("(")[2]) | map("int") | list %}
    {% if family == "integer" %}
        {% set bits = 8 if "tiny" in name
            else (
                16 if "small" in name or name == "int2" else 64 if modules.re.search("big|long|8|64", name) else 32
            ) %}
        {% do return([bits, 0] if name.startswith("u") else [bits - 1, 1]) %}
    {% elif family == "decimal" %}
        {% set digits = given
            or (
                [limitless * 2, limitless] if name.startswith("bignum") or name == "decimal"
                    else ([limitless, limitless // 2] if name == "numeric" else [20 if name == "ubigint" else 39])
            ) %}
        {% do return([digits[0] - (digits + [0])[1], (digits + [0])[1]]) %}
    {% elif family == "float" %} {% do return([64 if "double" in name or "64" in name else 32]) %}
    {% elif family == "text" %}
        {% do return([name.count(",") + 1] if name.startswith("enum") else given or [limitless]) %}
    {% endif %}
    {% do return(given or [{"_s": 0, "ms": 3, "ns": 9}.get(name[name | length - 2:], 6)]) %}
{% endmacro %}
