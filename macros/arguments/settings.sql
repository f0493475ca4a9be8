{# Our vars, read once an invocation. Nothing here may raise, since the hook reads them too: a wrong one gives a
   `problem`, and for the clock a `clock_problem` as well. #}
{% macro _settings() %}
    {% set memory = tidegauge._memory() %}
    {% if "settings" in memory %} {% do return(memory.settings) %} {% endif %}
    {% set given = {} %}
    {% for name in "as_of timezone stored_timezone record schema read_schema database tags file_format max_groups".split() %}
        {% do given.update({name: tidegauge._setting("tidegauge_" ~ name)}) %}
    {% endfor %}
    {% set clock = tidegauge._parse_moment(given.as_of) if given.as_of else none %}
    {% set recording = true if given.record is none else tidegauge._parse_flag(given.record) %}
    {% set tags = tidegauge._parse_tags(given.tags) %}

    {% set wrong = [
        ["as_of", "a real date, year first, such as 2024-12-25", given.as_of and not clock],
        ["record", "true or false", recording is none],
        ["tags", "a mapping such as {env: prod}", tags is none],
        [
            "file_format", "a word such as parquet or delta",
            not modules.re.search("^[\\w.]+$", given.file_format | string)
        ]
    ] %}
    {% for name in ["schema", "read_schema", "database"] if given[name] %}
        {% set is_plain = (given[name] is string or given[name] is number) and given[name] is not boolean %}
        {% do wrong.append([
            name, "one plain name",
            not is_plain or modules.re.search('[."`;]', given[name] | string) and name != "database"
        ]) %}
    {% endfor %}
    {% set problems = {} %}
    {% for name, allowed, is_wrong in wrong if is_wrong %}
        {% do problems.update({name: tidegauge._must_be("tidegauge_" ~ name, allowed, given[name])}) %}
    {% endfor %}

    {% set schema = (given.schema or tidegauge._target_schema()) | string %}
    {% do memory.update(settings={
        "now": clock.wall - (clock.offset or 0) if clock else tidegauge._invocation().started,
        "is_backfill": clock is not none, "timezone": "UTC" if given.timezone is none else given.timezone,
        "stored_timezone": "UTC" if given.stored_timezone is none else given.stored_timezone,
        "recording": recording is not false, "tags": tags or {}, "database": tidegauge._store_database(),
        "names_database": true if given.database else false, "schema": schema,
        "read_schema": (given.read_schema or schema) | string, "reads_any_schema": true if given.read_schema else false,
        "max_groups": given.max_groups, "problem": (problems.values() | list + [none])[0],
        "clock_problem": problems.get("as_of")
    }) %}
    {% do return(memory.settings) %}
{% endmacro %}


{# A mapping, or its JSON, with text for keys and values; none if it is neither. #}
{% macro _parse_tags(value) %}
    {% set parsed = fromjson(value) if value and value is string else value or {} %}
    {% if parsed is not mapping %} {% do return(none) %} {% endif %}
    {% set tags = {} %}
    {% for name, given in parsed.items() %}
        {% do tags.update({name | string: given | lower if given is boolean else given | string}) %}
    {% endfor %}
    {% do return(tags) %}
{% endmacro %}


{# How many groups a test may judge. Hours have 24 times the buckets, so a tenth by default. #}
{% macro _most_groups(hourly=false) %}
    {% set given = tidegauge._settings().max_groups %}
    {% do return(
        tidegauge._number("tidegauge", "tidegauge_max_groups", given, "count") or (1000 if hourly else 10000)
    ) %}
{% endmacro %}
