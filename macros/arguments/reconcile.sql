{# How `reconcile` compares: its `baseline`, whether `rows` are, and the `warn` and `fail` limits. #}
{% macro _reconcile_rule(who, given) %}
    {% set rule = dict(
        tidegauge._limits(who, given.warn, given.fail), kind="tables", rows=tidegauge._flag(who, "rows", given.rows),
        baseline=tidegauge._choice(who, "baseline", given.baseline, ["exact", "auto"])
    ) %}
    {% if not (rule.rows or given.sums or given.key) %}
        {% do tidegauge._stop(who, "with `rows: false` it needs sums or a key to compare") %}
    {% elif rule.baseline == "auto" and not given.timestamp_column %}
        {% do tidegauge._stop(who, "`baseline: auto` needs a timestamp_column, to learn the usual ratio") %}
    {% elif rule.baseline == "auto" and given.bucket | lower == "hour" %}
        {% do tidegauge._refuse(who, "with `baseline: auto`, bucket", "day, week or month", given.bucket) %}
    {% endif %}
    {% do return(dict(rule, fail=rule.fail or [0.01, 2 * (rule.warn or 0)] | max)) %}
{% endmacro %}


{# The arguments for the table at a `place` among the `count` that `to` names. `to_where` and `to_columns` serve them
   all, or are lists with an item for each. #}
{% macro _for_other_table(who, given, place, count) %}
    {% set own = dict(given) %}
    {% for name in ["to_where", "to_columns"]
        if given[name] is iterable and given[name] is not string and given[name] is not mapping and given[name] %}
        {% if given[name] | length != count %}
            {% do tidegauge._refuse(who, name, "one value, or a list with one for each table of to", given[name]) %}
        {% endif %}
        {% do own.update({name: given[name][place]}) %}
    {% endfor %}
    {% do return(tidegauge._in_other_table(who, own)) %}
{% endmacro %}


{# What `to_columns` maps a column to, as SQL for one row. Summing a 1 for each row counts them. #}
{% macro _row_value(who, value) %}
    {% set text = value | string | lower | replace(" ", "") %}
    {% if text in ["count(*)", "count(1)", "1"] %} {% do return("(1)") %} {% endif %}
    {% if modules.re.search("^(count|sum|avg)[(]", text) %}
        {% do tidegauge._refuse(
            who, "each value of to_columns", "a column, SQL for one row's value, or count(*)", value
        ) %}
    {% endif %}
    {% do return(value) %}
{% endmacro %}


{# The arguments that name columns, as `to` spells them. #}
{% macro _in_other_table(who, given) %}
    {% set mapping, renamed, used = {}, dict(given), [] %}
    {% if given.to_columns is not none and given.to_columns is not mapping %}
        {% do tidegauge._refuse(who, "to_columns", "a mapping such as {created_at: ordered_at}", given.to_columns) %}
    {% endif %}
    {% for name, other in (given.to_columns or {}).items() %}
        {% do mapping.update({tidegauge._key_names(name)[0]: tidegauge._row_value(who, other)}) %}
    {% endfor %}
    {% for argument in ["timestamp_column", "partition_filter_on", "group_by", "key", "sums", "segments"]
        if given[argument] %}
        {% set own = [] %}
        {% for item in tidegauge._listed(given[argument]) %}
            {% do used.append(tidegauge._key_names(item.get("name") if item is mapping else item)[0]) %}
            {% do own.append(mapping.get(used[-1], item)) %}
        {% endfor %}
        {% do renamed.update({argument: own[0] if argument in ["timestamp_column", "partition_filter_on"] else own}) %}
    {% endfor %}
    {% for name in mapping if name not in used %}
        {% do tidegauge._refuse(who, "each key of to_columns", "a column that another argument names", name) %}
    {% endfor %}
    {% do return(renamed) %}
{% endmacro %}


{# One side, as measure/reconcile.sql describes it. `timestamp_format` is for whichever holds its time as a number. #}
{% macro _reconciled_side(table, given, grid) %}
    {% set side = {"column": none, "groups": [], "keys": [], "segments": [], "sums": []} %}
    {% for name, argument in [["groups", "group_by"], ["keys", "key"], ["segments", "segments"]] %}
        {% for item in tidegauge._listed(given[argument]) %}
            {% do side[name].extend(tidegauge._groups(table, argument, [item])) %}
        {% endfor %}
    {% endfor %}
    {% for name in tidegauge._listed(given.sums) %}
        {% do side.sums.append(tidegauge._column(table, "each of sums", name, ["integer", "decimal", "float"])) %}
    {% endfor %}
    {% if given.timestamp_column %}
        {% set is_time = tidegauge._column(table, "timestamp_column", given.timestamp_column).family
            in ["date", "timestamp", "instant"] %}
        {% do side.update(column=tidegauge._time_column(
            table, "timestamp_column", given.timestamp_column, dict(given, timestamp_format=none) if is_time
                else given, grid
        )) %}
    {% endif %}
    {% do return(dict(
        side, name=table.name, source=table.source, columns=table.columns or [],
        partition=tidegauge._partition_filter(table, given.partition_filter_on)
    )) %}
{% endmacro %}
