{# Compare the rows of a `scope` in their `shared` columns. It gives the counts of `rows`, those `columns` with what has
   changed in each, the `key` and `matchings` by which rows were paired, and any `segment` that has all the changed
   ones. #}
{% macro _compare_rows(dialect, model, scope, shared) %}
    {% set rows = {"before": scope.counts[0], "after": scope.counts[1], "added": 0, "removed": 0, "changed": 0} %}
    {% set compared = {"rows": rows, "columns": shared, "key": none, "matchings": [], "segment": none} %}
    {% set may_be_same = rows.before == rows.after and not shared | selectattr("change") | list %}
    {% if may_be_same and not tidegauge._checksums_differ(dialect, scope.sources, [shared]) %}
        {% do return(compared) %}
    {% endif %}

    {% set key, changes = tidegauge._diff_key(dialect, model, scope, shared), [] %}
    {% set declared, segments = tidegauge._key_names(model.segments), [] %}
    {% for column in shared if column.name | lower in declared %} {% do segments.append(column) %} {% endfor %}
    {% for matching in tidegauge._matchings(scope.sources, shared, key) %}
        {% set own = tidegauge._count_changes(dialect, dict(matching, tolerance=model.tolerance), segments) %}
        {% do changes.append(tidegauge._with_close_numbers(dialect, own, segments) if matching.is_whole else own) %}
    {% endfor %}
    {% for name in ["added", "removed", "changed"] %}
        {% do rows.update({name: changes | map(attribute=name) | sum}) %}
    {% endfor %}

    {% set columns = [] %}
    {% for column in shared %}
        {% set counts = [] %}
        {% for own in changes %} {% do counts.append(own.by_column.get(column.name, 0)) %} {% endfor %}
        {% do columns.append(dict(
            column, changed_rows=counts | sum if key.columns or rows.changed else none,
            change=column.change or ("values" if counts | sum else none)
        )) %}
    {% endfor %}
    {% do return(dict(
        compared, columns=tidegauge._with_sums(dialect, changes[0], columns, rows), key=key,
        matchings=changes | map(attribute="matching") | list,
        segment=tidegauge._changed_segment(dialect, changes[0], segments, rows.changed)
    )) %}
{% endmacro %}


{# The places of those `groups` of columns whose checksums differ between the `sources`; all, on an engine without.
   Those of rows that `are_distinct` are quicker. #}
{% macro _checksums_differ(dialect, sources, groups, are_distinct=false) %}
    {% if not dialect.checksum or not groups %} {% do return(range(groups | length) | list) %} {% endif %}
    {% set amounts, places = [[], []], [] %}
    {% for columns in groups %}
        {% for own in amounts %}
            {% do own.append(tidegauge._checksum_sql(dialect, columns, loop.index0, are_distinct)) %}
        {% endfor %}
    {% endfor %}
    {% set before, after = tidegauge._on_each_side(sources, amounts) %}
    {% for one, other in zip(before, after) %}
        {% do places.extend([loop.index0] if one != other else []) %}
    {% endfor %}
    {% do return(places) %}
{% endmacro %}


{# How many rows of a `matching` were `added`, `removed` and `changed`, the last also `by_column`; and the `ends` of
   each of the `segments` among the changed. If the keys agree, checksums keep unchanged columns out of the join. #}
{% macro _count_changes(dialect, matching, segments) %}
    {% set groups, suspects = [], [] %}
    {% for column in matching.columns %} {% do groups.append((matching["keys"] + [column]) | list) %} {% endfor %}
    {% for place in (
        tidegauge._checksums_differ(dialect, matching.sources, groups, true) if matching.is_one_to_one
            else range(groups | length)
    ) %}
        {% do suspects.append(matching.columns[place]) %}
    {% endfor %}
    {% set matching = dict(matching, columns=suspects) %}
    {% set counts = tidegauge._fetch(tidegauge._changes_sql(dialect, matching, segments))[0] | list %}
    {% do return({
        "matching": matching, "added": counts[0] | int, "removed": counts[1] | int, "changed": counts[2] | int,
        "by_column": dict(zip(
            suspects | map(attribute="name") | list, counts[3:3 + suspects | length] | map("int") | list
        )),
        "ends": counts[3 + suspects | length:] | batch(3) | list
    }) %}
{% endmacro %}


{# Whole rows match only if their numbers are exactly equal. So where such `changes` have rows on both sides, pair rows
   by their other columns and the order of the numbers that may differ a little, and keep that if it leaves fewer. #}
{% macro _with_close_numbers(dialect, changes, segments) %}
    {% set matching, exact = changes.matching, [] %}
    {% for column in matching.columns if not tidegauge._allowance_sql(dialect, column, "a", matching.tolerance) %}
        {% do exact.append(column) %}
    {% endfor %}
    {% if not (changes.added and changes.removed) or exact | length == matching.columns | length %}
        {% do return(changes) %}
    {% endif %}
    {% set close = tidegauge._count_changes(dialect, dict(matching, keys=exact), segments) %}
    {% do return(close if close.added + close.changed < changes.added else changes) %}
{% endmacro %}


{# The `columns` with the `sums` of those that have changed, over the rows that both sides have. Where rows are compared
   whole that would show nothing, so there each number is summed over all rows, and has changed if its sum has. #}
{% macro _with_sums(dialect, changes, columns, rows) %}
    {% set matching, has_moved = changes.matching, changes.added or changes.removed %}
    {% set is_joined, amounts, summed = has_moved and not matching.is_whole, [[], []], [] %}
    {% set sums_all = matching.is_whole and has_moved %}
    {% for column in columns
        if column.is_number and (column.change or sums_all and not tidegauge._is_id(column.name)) %}
        {% do summed.append(column.name) %}
        {% for bare, prefix, own in zip([column.before, column.after], ["a.", "b."], amounts) %}
            {% set side = dict(bare, sql=prefix ~ bare.sql) if is_joined else bare %}
            {% do own.extend([
                tidegauge._sum_sql(dialect, side), tidegauge._sum_sql(dialect, side, true),
                "cast(" ~ dialect.count_if.format(side.sql ~ " <> 0") ~ " as " ~ dialect.float ~ ")"
            ]) %}
        {% endfor %}
    {% endfor %}
    {% if not summed %} {% do return(columns) %} {% endif %}
    {% set sides = tidegauge._on_matched_rows(dialect, matching, amounts) if is_joined
        else tidegauge._on_each_side(matching.sources, amounts) %}
    {% set found = [] %}
    {% for column in columns %}
        {% if column.name in summed %}
            {% set at = 3 * summed.index(column.name) %}
            {% set before, size, count_before = tidegauge._floats(sides[0][at:at + 3]) %}
            {% set after, _, count_after = tidegauge._floats(sides[1][at:at + 3]) %}
            {% set differ = tidegauge._sums_differ(
                before, after, size, rows.before, tidegauge._rounding_of([column.before, column.after])
            ) %}
            {% do found.append(dict(column, change=column.change or ("values" if differ else none), sums={
                "before": before, "after": after, "differ": differ,
                "is_of_few": [count_before, count_after] | select | select("lt", 5) | list | length > 0
            })) %}
        {% else %} {% do found.append(column) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# "region = canada", if all the `changed` rows have one value of an unchanged column of `segments`, and others do
   not. #}
{% macro _changed_segment(dialect, changes, segments, changed) %}
    {% for column, ends in zip(segments, changes.ends) if changed >= 3 and changed == changes.changed %}
        {% set is_unchanged = not column.change and not changes.by_column.get(column.name) %}
        {% set is_one_value = ends[0] == ends[1] and ends[2] | int in [0, changed] %}
        {% set text = tidegauge._as_text(dialect, column.after.sql, column.after) %}
        {% set has_another = text ~ " is not null" if ends[0] is none
            else "coalesce(" ~ text ~ " <> " ~ tidegauge._text(ends[0]) ~ ", true)" %}
        {% if is_unchanged and is_one_value and tidegauge._count(changes.matching.sources[1], has_another) %}
            {% do return(column.name ~ " = " ~ ("NULL" if ends[0] is none else ends[0] | truncate(80, true))) %}
        {% endif %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}


{# At `most` so many of the rows that differ, as the `Listing` of records.py. #}
{% macro _list_differing_rows(dialect, compared, most) %}
    {% set keys = compared.key.columns | map(attribute="name") | list if compared.key else [] %}
    {% set listed, rows = [], [] %}
    {% for column in compared.columns %}
        {% do listed.append({
            "name": column.name, "is_key": column.name in keys, "is_number": column.is_number,
            "has_changed": true if column.changed_rows else false
        }) %}
    {% endfor %}
    {% for matching in compared.matchings if rows | length < most %}
        {% do rows.extend(
            tidegauge._fetch(tidegauge._differing_rows_sql(dialect, matching, compared.columns, most - rows | length))
        ) %}
    {% endfor %}
    {% do return({"columns": listed, "rows": rows}) %}
{% endmacro %}
