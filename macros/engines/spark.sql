{# Spark's TIMESTAMP is an instant and TIMESTAMP_NTZ a wall-clock time. No entry here depends on
   spark.sql.session.timeZone. `$` is escaped because Spark substitutes ${...} even inside a string. #}
{% macro spark__dialect() %}
    {% set origin = "timestamp_ntz '1970-01-01 00:00:00'" %}
    {% set seconds = "timestamp_seconds(cast({0} as bigint))" %}
    {% do return(dict(
        tidegauge._standard_dialect(), text="string", float="double", tiny="tinyint", timestamp="timestamp_ntz",
        escapes=[["\\", "\\\\"], ["'", "\\'"], ["$", "\\u0024"], [";", "\\u003b"]], nul="chr(0)", quote="`",
        instant="timestamp '{0}Z'", parse_instant="cast({0} as timestamp)",
        epoch="(case when typeof({0}) = 'timestamp' then unix_micros(cast({0} as timestamp))"
            ~ " else timestampdiff(microsecond, " ~ origin ~ ", cast({0} as timestamp_ntz)) end / 1e6)",
        timestamp_at="(" ~ origin ~ " + cast({0} as bigint) * interval '1' second)",
        date_at="date_from_unix_date(cast({0} as int))",
        to_local="unix_seconds(from_utc_timestamp(" ~ seconds ~ ", {1}))",
        to_utc="unix_seconds(to_utc_timestamp(" ~ seconds ~ ", {1}))", timestamp_text="cast({0} as string)",
        thousands="format_number(cast({0} as double), 0)", series="explode(sequence({0}, {1}))",
        quotient="({0} div {1})", exact_sum="sum(cast({0} as double))", finite="abs({0}) < cast('Infinity' as double)",
        first_match="nullif(regexp_extract({0}, {1}, 0), '')", raise="raise_error({0})",
        approx_count_distinct="approx_count_distinct({0}, 0.01)", rough_count_distinct="approx_count_distinct({0})",
        approx_quantile="approx_percentile({0}, {1})", hash="mod(xxhash64({0}), 16777216)",
        exact_text={"other": "(to_json(array({0})) || cast({0} as string))"},
        word={
            "size": 32, "number": "shiftright({0}, 5)", "bit": "shiftleft(cast(1 as bigint), cast({0} & 31 as int))",
            "full": "4294967295"
        },
        longest_query=50000000, transactions=false,
        table_suffix="using " ~ tidegauge._setting("tidegauge_file_format", "parquet")
    )) %}
{% endmacro %}


{# Each way of connecting to Spark describes types differently, so ask Spark itself. It answers struct<a:int,b:string>,
   which the column names cut apart. #}
{% macro spark__inspect(source, rows_sql) %}
    {% set query %}
        select stored.*, typeof(struct(tested.*)) as tidegauge_types, tested.*
        from (
            select '' as tidegauge_kind, '' as tidegauge_id, '' as tidegauge_body
            {% if rows_sql %}
                union all
                select *
                from ({{ rows_sql }}) notes
            {% endif %}
        ) stored
        left join (select * from {{ source }} where 1 = 0) tested on true
    {% endset %}
    {% set answer = tidegauge._query(query) %}
    {% set names = answer.names[4:] %}
    {% set found = {"columns": [], "rows": []} %}
    {% set rest = namespace(text=answer.rows[0][3][7:-1], type="") %}
    {% for name in names %}
        {# A nested field may have the next column's name, so cut only outside brackets. #}
        {% set mark = "\u0000" if loop.last else "," ~ names[loop.index] ~ ":" %}
        {% set pieces = rest.text[name | length + 1 :].split(mark) %}
        {% set rest.type = "" %}
        {% for piece in pieces %}
            {% set type = pieces[: loop.index] | join(mark) %}
            {% if not rest.type and type.count("<") == type.count(">") %}
                {% set rest.type = type %}
            {% endif %}
        {% endfor %}
        {% set rest.text = rest.text[(name ~ rest.type) | length + 2 :] %}
        {% do found.columns.append([name, "timestamp_ltz" if rest.type == "timestamp" else rest.type]) %}
    {% endfor %}
    {% for row in answer.rows if row[0] %} {% do found.rows.append(row[:3]) %} {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# One window over the whole table would sort it on one executor. So sort blocks of 65,536 numbers, then only the two
   ends of each block in blocks 65,536 times as wide, and so on: no partition holds more than about 131,000 rows. #}
{% macro spark__next_values(source, keys, value, carried) %}
    {% set columns = (keys + [value] + carried) | join(", ") %}
    sorted_0 as (
        select distinct {{ columns }}, cast(null as bigint) as next_value, true as on_edge
        from {{ source }}
    ),
    {% for width in [65536, 4294967296, 281474976710656, none] %}
        {% set wider = value ~ " div " ~ width if width else "0" %}
        {{ "next_values" if loop.last else "sorted_" ~ loop.index }} as (
            select
                {{ columns }},
                coalesce(next_value, lead({{ value }}) over block) as next_value,
                on_edge
                and (lead({{ value }}) over block is null or lag({{ value }}) over block is null) as on_edge
            from sorted_{{ loop.index0 }}
            window
                block as (
                    partition by
                        {{ (keys + ["on_edge"]) | join(", ") }},
                        case when on_edge then {{ wider }} else {{ value }} div 65536 end
                    order by {{ value }}, next_value is null
                )
        ),
    {% endfor %}
{% endmacro %}


{# Parquet tables have no DELETE, and cannot be overwritten from themselves. If this is cut short, what was to be kept
   is still in the _kept table, and a second try stops rather than replace it. #}
{% macro spark__delete(relation, condition) %}
    {% set kept = tidegauge._relation(relation.database, relation.schema, relation.identifier ~ "_kept") %}
    {% do tidegauge._execute(
        "create table " ~ kept ~ " " ~ tidegauge._dialect().table_suffix ~ " as select * from " ~ relation
            ~ " where not coalesce(" ~ condition ~ ", false)"
    ) %}
    {% do tidegauge._execute("insert overwrite table " ~ relation ~ " select * from " ~ kept) %}
    {% do tidegauge._execute("drop table " ~ kept) %}
{% endmacro %}
