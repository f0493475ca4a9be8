{# How `diff` tells which row is which. #}


{# The key that is declared, or else a guess at one:

   columns  those of the `shared` ones; none if rows must be compared whole
   nulls    how many rows have a NULL in it, on the side with more
   apart    whether those repeat, and so are compared whole, apart from the others
   agrees   whether both sides have the same keys
   why      why the declared key does not serve, or none #}
{% macro _diff_key(dialect, model, scope, shared) %}
    {% set named, declared = tidegauge._key_names(model.key), [] %}
    {% for column in shared if column.name | lower in named or column.before.name | lower in named %}
        {% do declared.append(column) %}
    {% endfor %}
    {% set name = "its key " ~ model.key | join(", ") %}
    {% set is_declared = named and declared | length >= named | unique | list | length %}
    {% set why = none if is_declared else name ~ " is not in both" if named else "it declares no key" %}
    {% for columns in ([declared] if is_declared else tidegauge._likely_keys(model.name, shared)) %}
        {% set repeats, null_repeats, nulls, removed, added = tidegauge._key_counts_by_join(dialect, scope, columns)
            or tidegauge._key_counts(dialect, scope.sources, columns) %}
        {% if not repeats and (is_declared or not null_repeats) %}
            {% do return({
                "columns": columns, "nulls": nulls, "apart": null_repeats > 0, "agrees": not (removed or added),
                "why": why
            }) %}
        {% endif %}
    {% endfor %}
    {% do return({"columns": [], "nulls": 0, "apart": false, "agrees": false, "why": why or name ~ " repeats"}) %}
{% endmacro %}


{% macro _key_counts(dialect, sources, keys) %}
    {% do return(tidegauge._fetch(tidegauge._key_counts_sql(dialect, sources, keys))[0] | map("int") | list) %}
{% endmacro %}


{# The same more quickly, where an engine joins faster than it groups; or none. A join that has each row once proves
   that no row has two partners. A sample comes first, since a key that repeats a lot would make that join huge. #}
{% macro _key_counts_by_join(dialect, scope, keys) %}
    {% if not dialect.is_sampled %} {% do return(none) %} {% endif %}
    {% set samples = [] %}
    {% for source in scope.sources %}
        {% do samples.append("(select * from " ~ source ~ " where " ~ dialect.is_sampled ~ ") sampled_rows") %}
    {% endfor %}
    {% if tidegauge._key_counts(dialect, samples, keys)[0] %} {% do return(none) %} {% endif %}
    {% set pairs, before, after, nulls = tidegauge._fetch(
        tidegauge._key_join_sql(dialect, tidegauge._matching(scope.sources, keys, []))
    )[0] | map("int") | list %}
    {% set has_each_row_once = before == scope.counts[0] and after == scope.counts[1] %}
    {% do return([0, 0, 0, pairs - after, pairs - before] if has_each_row_once and not nulls else none) %}
{% endmacro %}


{# Keys to try: an id, and then the columns that are no measures. A whole number may be either, so the first few are
   added to those one by one. #}
{% macro _likely_keys(table, shared) %}
    {% set own_ids, other_ids, dimensions, integers = [], [], [], [] %}
    {% for column in shared if column.after.family != "other" %}
        {% set name = column.name | lower %}
        {% set is_id = tidegauge._is_id(name) %}
        {% if is_id %}
            {% do (
                own_ids if name == "id" or name.rpartition("_")[0] in table | lower else other_ids
            ).append([column]) %}
        {% endif %}
        {% if is_id or not column.is_number %} {% do dimensions.append(column) %}
        {% elif column.after.family == "integer" %} {% do integers.append(column) %}
        {% endif %}
    {% endfor %}
    {% set keys = (own_ids + other_ids)[:2] | list %}
    {% for count in range([integers | length, 3] | min + 1) %}
        {% set key = (dimensions + integers[:count] | list) | list %}
        {% do keys.extend([key] if key and key | length < shared | length and key not in keys else []) %}
    {% endfor %}
    {% do return(keys) %}
{% endmacro %}


{% macro _is_id(name) %}
    {% do return(true if modules.re.search("(^|_)(id|key|uuid)$", name | lower) else false) %}
{% endmacro %}


{# The matchings, as queries.sql describes them, that between them hold every row of the `sources`. #}
{% macro _matchings(sources, shared, key) %}
    {% if not key.columns %}
        {% do return([tidegauge._matching(sources, shared, shared, as_text=true, is_whole=true)]) %}
    {% endif %}
    {% set others = shared | reject("in", key.columns) | list %}
    {% if not key.apart %}
        {% do return(
            [tidegauge._matching(sources, key.columns, shared if key.nulls else others, key.agrees, key.nulls > 0)]
        ) %}
    {% endif %}
    {% set keyed, keyless = [], [] %}
    {% for source, side in zip(sources, ["before", "after"]) %}
        {% set has_null = key.columns | map(attribute=side ~ ".sql") | join(" is null or ") ~ " is null" %}
        {% do keyed.append("(select * from " ~ source ~ " where not (" ~ has_null ~ ")) keyed_rows") %}
        {% do keyless.append("(select * from " ~ source ~ " where " ~ has_null ~ ") keyless_rows") %}
    {% endfor %}
    {% do return([
        tidegauge._matching(keyed, key.columns, others, key.agrees),
        tidegauge._matching(keyless, shared, shared, as_text=true, is_whole=true)
    ]) %}
{% endmacro %}
