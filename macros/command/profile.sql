{# For `tidegauge suggest`: a `table`'s profile, if it exists. #}
{% macro _profile(dialect, table) %}
    {% set now = tidegauge._settings().now %}
    {% set local = tidegauge._wall(tidegauge._zone("tidegauge", "timezone", none), now) %}
    {% set stored = tidegauge._wall(tidegauge._zone("tidegauge", "stored_timezone", none), now) %}
    {% set exists = table.is_source or tidegauge._existing(table.database, table.schema, [table.identifier]) %}
    {% set profile = tidegauge._table_profile(dialect, table, now) if exists else {"values": none} %}
    {% do return(dict(profile, now=now, offsets={"instant": local - now, "timestamp": local - stored})) %}
{% endmacro %}


{# What `tidegauge suggest` wants to know of a `table` at the instant `now`: its first 250 `columns`, each with the
   names of its measures, and the `values` of them all after the count of rows. #}
{% macro _table_profile(dialect, table, now) %}
    {% set profiles, values, times = [], ["cast(count(*) as " ~ dialect.float ~ ") as row_count"], {} %}
    {% set columns = tidegauge._inspect(table.relation, none).columns %}
    {% set source, is_whole = tidegauge._profiled_rows(dialect, table, columns, now) %}
    {% set columns = columns[:250] %}
    {% for name, type in columns if tidegauge._type_family(type) in ["timestamp", "instant", "date"] %}
        {% if loop.index <= 8 %}
            {% do times.update({
                name: tidegauge._epoch(dialect, tidegauge._identifier(name), tidegauge._type_family(type))
            }) %}
        {% endif %}
    {% endfor %}
    {% for name, type in columns %}
        {% set family = tidegauge._type_family(type) %}
        {% set measures = tidegauge._profile_measures(dialect, tidegauge._identifier(name), family) %}
        {% do measures.extend(tidegauge._time_measures(dialect, name, times, now) if name in times else []) %}
        {% do profiles.append({
            "name": tidegauge._as_written(dialect, name), "family": family, "measures": measures | map("first") | list
        }) %}
        {% for measure, value in measures %}
            {% do values.append("cast(" ~ value ~ " as " ~ dialect.float ~ ") as measure_" ~ values | length) %}
        {% endfor %}
    {% endfor %}
    {% set numbers = [] %}
    {% for number in tidegauge._floats(
        tidegauge._fetch("select " ~ values | join(",\n") ~ "\nfrom " ~ source)[0] | list
    ) %}
        {% do numbers.append(number if number is not none and number | abs < 1e308 else none) %}
    {% endfor %}
    {% do return({"columns": profiles, "values": numbers, "is_whole": is_whole}) %}
{% endmacro %}


{# What to select from, and whether that is the whole table. Of one with over `most_rows` it is the last four weeks, or
   if those are empty that many rows. Days begin at midnight, so that a model and its parent give the same rows. #}
{% macro _profiled_rows(dialect, table, columns, now) %}
    {% set ranked = [] %}
    {% for name, type in columns + [["_PARTITIONTIME", "timestamptz"]] * (1 if table.partition else 0)
        if tidegauge._type_family(type) in ["timestamp", "instant", "date"] %}
        {% set family, is_partition = tidegauge._type_family(type), name | lower == table.partition | lower %}
        {% set rank = 0 if is_partition else 1 if modules.re.search(table.time_words, name | lower) else 2 %}
        {% do ranked.append([rank, loop.index, {
            "sql": name if name == "_PARTITIONTIME" else tidegauge._identifier(name), "family": family,
            "stored_as": family, "is_date": family == "date", "zone": "UTC"
        }]) %}
    {% endfor %}
    {% set rank, _, time = (ranked | sort)[0] if ranked else [none, none, none] %}
    {% set whole = tidegauge._whole_source(dialect, table.relation, time if rank == 0 else none) %}
    {% set limit = " limit " ~ table.most_rows ~ ") first_rows" %}
    {% if tidegauge._count("(select 1 as one from " ~ whole ~ limit) < table.most_rows %}
        {% do return([whole, true]) %}
    {% endif %}
    {% set recent = time and "(select * from " ~ table.relation ~ " where "
        ~ tidegauge._time_between(dialect, time, time.sql, "UTC", (now // 86400 - 28) * 86400, none) ~ ") recent" %}
    {% set is_alive = time and tidegauge._count("(select 1 as one from " ~ recent ~ limit) %}
    {% do return([recent if is_alive else "(select * from " ~ whole ~ limit, false]) %}
{% endmacro %}


{% macro _profile_measures(dialect, column, family) %}
    {% set measures = [["filled", "count(case when " ~ column ~ " is not null then 1 end)"]] %}
    {% set text = "cast(" ~ column ~ " as " ~ dialect.text ~ ")" %}
    {% if family in ["integer", "text"] %}
        {% do measures.append([
            "distinct", dialect.rough_count_distinct.format(text if family == "text" else column)
        ]) %}
    {% endif %}
    {% if family == "text" %}
        {% for name, pattern in [
            ["ids", "^[^0-9 ]{0,12}([0-9]{1,4}[-/])?[0-9]+$"], ["codes", "^([a-z0-9_-]*|[A-Z0-9_-]*)$"], ["emails", "@"]
        ] %}
            {% do measures.append([
                name, dialect.count_if.format(dialect.matches.format(text, tidegauge._text(pattern)))
            ]) %}
        {% endfor %}
        {% set prefix = dialect.first_match.format(text, tidegauge._text("^[^0-9]+")) %}
        {% do measures.append(["prefixes", dialect.rough_count_distinct.format(prefix)]) %}
    {% elif family not in ["other", "boolean"] %}
        {% for name, pick in [["low", "min("], ["high", "max("]] %}
            {% set value = pick ~ column ~ ")" %}
            {% do measures.append([
                name, value if family in ["integer", "decimal", "float"] else tidegauge._epoch(dialect, value, family)
            ]) %}
        {% endfor %}
    {% endif %}
    {% if family in ["integer", "decimal", "float"] %}
        {% do measures.append([
            "total",
            tidegauge._sum_sql(dialect, {"sql": "cast(" ~ column ~ " as " ~ dialect.float ~ ")", "family": "float"})
        ]) %}
    {% endif %}
    {% do return(measures) %}
{% endmacro %}


{# Of one of the `times`, which map names to SQL for their seconds: the `days` on which it has rows, its rows in the
   `future`, and for the last four weeks its rows at `midnight`, in each `hour` of the day, and soon `after` each
   other. #}
{% macro _time_measures(dialect, name, times, now) %}
    {% set own = times[name] %}
    {% set recent = own ~ " between " ~ (now // 1 - 28 * 86400) ~ " and " ~ (now // 1 + 86400) %}
    {% set within_day = "(" ~ own ~ " - 86400 * floor(" ~ own ~ " / 86400))" %}
    {% set conditions = [["midnight", within_day ~ " = 0"]] %}
    {% for hour in range(24) %}
        {% do conditions.append(["hour " ~ hour, "floor(" ~ within_day ~ " / 3600) = " ~ hour]) %}
    {% endfor %}
    {% for other, seconds in times.items() if other != name %}
        {% do conditions.append([
            "after " ~ tidegauge._as_written(dialect, other), own ~ " - " ~ seconds ~ " between 0 and 129600"
        ]) %}
    {% endfor %}
    {% set measures = [["days", dialect.rough_count_distinct.format("floor(" ~ own ~ " / 86400)")]] %}
    {% do measures.append(["future", "count(case when " ~ own ~ " > " ~ (now // 1 + 2 * 86400) ~ " then 1 end)"]) %}
    {% for measure, condition in conditions %}
        {% do measures.append([
            measure, "count(case when " ~ recent ~ " then case when " ~ condition ~ " then 1 end end)"
        ]) %}
    {% endfor %}
    {% do return(measures) %}
{% endmacro %}
