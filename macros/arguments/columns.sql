{# The column that `value` names: its `name`, `sql`, `type` and `family`. `table` is as checks/open.sql describes it.
   Under `dbt compile` the table is not looked at, and the column is taken to be of the first family allowed. #}
{% macro _column(table, argument, value, families=none) %}
    {% if value is not string and value is not number or value is boolean %}
        {% do tidegauge._refuse(table.who, argument, "a column name", value) %}
    {% endif %}
    {% set text = value | string | trim %}
    {% set found = tidegauge._own_column(table.columns, value) %}
    {% set is_sql = not found and tidegauge._is_sql(text) %}
    {% set name, type = found or [text if is_sql else text | trim('"`'), table.expressions.get(text)] %}
    {% if table.columns is none %}
        {% set type = {
            "integer": "bigint", "timestamp": table.dialect.timestamp
        }.get(families and families[0], table.dialect.text) %}
    {% elif not type %}
        {% set names = [] %}
        {% for column in table.columns %}
            {% do names.append(tidegauge._as_written(table.dialect, column[0])) %}
        {% endfor %}
        {% set names = names | join(", ") | truncate(300) %}
        {% do tidegauge._refuse(table.who, argument, "one of its columns (" ~ names ~ ")", value) %}
    {% endif %}

    {% set family = tidegauge._type_family(type) %}
    {% set shown = tidegauge._as_written(table.dialect, name) %}
    {% if families and family not in families %}
        {% set kinds = "numbers" if families[0] == "integer" else "dates or timestamps" %}
        {% set hint = "; for a time held as a number, set timestamp_format"
            if families[0] == "timestamp" and family in ["integer", "decimal", "float"]
            else "" %}
        {% do tidegauge._stop(
            table.who,
            argument ~ " must be a column of " ~ kinds ~ (", or text" if "text" in families else "") ~ "; " ~ shown
                ~ " is " ~ type ~ hint
        ) %}
    {% endif %}
    {% do return({
        "name": shown,
        "sql": tidegauge._condition(table.who, argument, text) if is_sql else tidegauge._identifier(name), "type": type,
        "family": family, "is_sql": true if is_sql else false
    }) %}
{% endmacro %}


{# The [name, type] among `columns` that is meant: an exact match, then one that ignores quotes, then case. #}
{% macro _own_column(columns, value) %}
    {% set wanted = modules.re.sub('^"(.*)"$|^`(.*)`$', "\\1\\2", value | string | trim) %}
    {% for column in columns or [] if column[0] in [value, wanted] %}
        {% do return(column) %}
    {% endfor %}
    {% for column in columns or [] if column[0].lower() == wanted.lower() %}
        {% do return(column) %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}


{# Whether text that is none of the table's columns is SQL: it has a dot, bracket or operator. #}
{% macro _is_sql(text) %}
    {% set is_quoted = modules.re.search('^("[^"]*"|`[^`]*`)$', text) %}
    {% do return(
        true if not is_quoted and modules.re.search("[-.()\\[\\]+*/%|&<>=:^~]|(?i:^case\\s.*\\send$)", text) else false
    ) %}
{% endmacro %}


{# One column or a list of them, without repeats. #}
{% macro _columns(table, argument, value) %}
    {% set columns = [] %}
    {% for name in tidegauge._listed(value) %}
        {% set column = tidegauge._column(table, argument, name) %}
        {% if column not in columns %} {% do columns.append(column) %} {% endif %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# The same for columns that findings carry, which need names. An item may be {name, sql}, and a struct's field is named
   after its last part. #}
{% macro _groups(table, argument, value) %}
    {% set groups = [] %}
    {% for item in tidegauge._listed(value) %}
        {% if item is mapping %}
            {% do tidegauge._only_keys(table.who, argument, item, ["name", "sql"]) %}
            {% if not (item.get("name") and item.get("sql")) %}
                {% do tidegauge._refuse(table.who, "each item of " ~ argument, "a column or {name, sql}", item) %}
            {% endif %}
        {% endif %}
        {% set column = tidegauge._column(
            table, argument, tidegauge._column_texts(item)[0] if item is mapping else item
        ) %}
        {% if item is mapping %} {% do column.update(name=item.name | string) %}
        {% elif column.is_sql %}
            {% set field = tidegauge._captures(
                '[\\w"`.:]*?[\\w"`][.:]["`]?(\\w+)["`]?(?:::[\\w(), ]+)?', column.name, 1
            ) %}
            {% do column.update(name=field[0] if field else modules.re.sub("\\W+", "_", column.name) | trim("_")) %}
        {% endif %}
        {% if column not in groups %} {% do groups.append(column) %} {% endif %}
    {% endfor %}
    {% do return(groups) %}
{% endmacro %}


{# The text of each column in an argument. The `sql` of {name, sql} is SQL whatever it holds. #}
{% macro _column_texts(value) %}
    {% set texts = [] %}
    {% for item in tidegauge._listed(value) if item is not none %}
        {% if item is mapping and item.get("sql") %}
            {% do texts.append(
                item.sql | string | trim if modules.re.search("^\\w+$", item.sql | string)
                    else "(" ~ item.sql | string | trim ~ ")"
            ) %}
        {% elif item is not mapping %} {% do texts.append(item | string) %}
        {% endif %}
    {% endfor %}
    {% do return(texts) %}
{% endmacro %}


{# Column names as a history key holds them, so that case and quotes make no difference. #}
{% macro _key_names(value) %}
    {% do return([] if value is none else tidegauge._column_texts(value) | map("trim", ' "`') | map("lower") | list) %}
{% endmacro %}


{# A column of times, with how it holds them. `given` has the test's arguments.

   stored_as  date, timestamp, instant, text (ISO 8601), number (since 1970) or yyyymmdd
   per_second how many of a number make a second
   is_date    it has no time of day, and no zone shifts it
   zone       the zone in which a zoneless time was written
   partition  the column of `partition_filter_on`, or none

   It must be fine enough for the `grid`. #}
{% macro _time_column(table, argument, value, given, grid=none) %}
    {% set sizes = {"seconds": 1, "milliseconds": 1000, "microseconds": 1000000, "yyyymmdd": none} %}
    {% set format = given.timestamp_format
        and tidegauge._choice(table.who, "timestamp_format", given.timestamp_format, sizes) %}
    {% set column = tidegauge._column(
        table, argument ~ (", with timestamp_format," if format else ""), value,
        ["integer", "decimal", "float", "text"] if format else ["timestamp", "instant", "date", "text"]
    ) %}
    {% set stored_as = format if format == "yyyymmdd" else "number" if format else column.family %}
    {% if grid and not grid.whole_days and stored_as in ["date", "yyyymmdd"] %}
        {% do tidegauge._stop(table.who, "bucket must be a day or longer, because " ~ column.name ~ " is a DATE") %}
    {% endif %}
    {% if grid and grid.get("day_ends") and stored_as in ["date", "yyyymmdd"] %}
        {% do tidegauge._stop(table.who, "day_ends needs a time of day, and " ~ column.name ~ " is a DATE") %}
    {% endif %}
    {% set zone = tidegauge._zone(table.who, "stored_timezone", given.stored_timezone) %}
    {% do return(dict(
        column, stored_as=stored_as, per_second=sizes[format] if format else none,
        is_date=stored_as in ["date", "yyyymmdd"], zone=zone if stored_as in ["timestamp", "text"] else "UTC",
        partition=tidegauge._partition_filter(table, given.partition_filter_on), table=table.name
    )) %}
{% endmacro %}


{% macro _partition_filter(table, value) %}
    {% if value is none %} {% do return(none) %} {% endif %}
    {% set column = tidegauge._ingestion_time(table, value | string | trim | upper)
        or tidegauge._column(table, "partition_filter_on", value, ["date", "timestamp", "instant"]) %}
    {% do return(dict(column, stored_as=column.family, is_date=column.family == "date", zone="UTC")) %}
{% endmacro %}


{# The hidden column of this `name` by which an engine partitions rows as they arrive, or none. No subquery passes it
   on. #}
{% macro _ingestion_time(table, name) %}
    {% set type = table.dialect.ingestion_times.get(name) %}
    {% if type and table.scans and table.source.startswith("(") %}
        {% do tidegauge._stop(
            table.who, "partition_filter_on cannot reach " ~ name
                ~ " through a `where` or an ephemeral model; leave it out, and put a bound on " ~ name ~ " there"
        ) %}
    {% endif %}
    {% do return(
        type and {"name": name, "sql": name, "type": type, "family": tidegauge._type_family(type), "is_sql": true}
    ) %}
{% endmacro %}


{# The columns that `column_anomaly` watches: those `named`, or else all but its `time`, less the `excluded`. One that
   is excluded may be gone already. #}
{% macro _watched_columns(table, named, excluded, time) %}
    {% set unwanted = tidegauge._key_names(excluded) + ([time.name | lower] if time and not named else []) %}
    {% set every = named is none or named | lower == "all" and not tidegauge._own_column(table.columns, named) %}
    {% set columns = [] %}
    {% set names = (table.columns or [["each_column"]]) | map("first") | list if every else tidegauge._listed(named) %}
    {% for name in names %}
        {% if name | string | trim(' "`') | lower not in unwanted %} {% do columns.append(name) %} {% endif %}
    {% endfor %}
    {% if not columns or columns | length > 1000 %}
        {% do tidegauge._stop(
            table.who,
            "it takes from 1 to 1,000 columns, and has " ~ columns | length
                ~ "; choose them with columns or exclude_columns"
        ) %}
    {% endif %}
    {% do return(tidegauge._columns(table, "columns", columns)) %}
{% endmacro %}


{% macro _segments(table, value, most) %}
    {% set segments = tidegauge._groups(table, "segments", value) %}
    {% if segments | length > most %}
        {% do tidegauge._refuse(table.who, "segments", "at most " ~ most ~ " columns", segments | length) %}
    {% endif %}
    {% do return(segments) %}
{% endmacro %}
