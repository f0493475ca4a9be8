{# What a pull request does to one `model`. python/tidegauge/comparing/records.py describes that, and the answer. #}
{% macro _diff_model(dialect, model) %}
    {% set tables = {
        "before": tidegauge._diffed_table(dialect, model.before), "after": tidegauge._diffed_table(dialect, model.after)
    } %}
    {% if not model.after %}
        {% set count = tidegauge._count(tables.before.source) if tables.before else none %}
        {% do return(tidegauge._diff_answer(
            model, "removed",
            "removed" ~ ("" if count is none else "; production has " ~ tidegauge._counted(count, "row")),
            {"before": count, "removed": count}
        )) %}
    {% elif not tables.after %}
        {% do return(dict(tidegauge._not_compared(model, "this target has not built it"), is_built=false)) %}
    {% elif not tables.before %}
        {% set count = tidegauge._count(tables.after.source) %}
        {% do return(tidegauge._diff_answer(
            model, "new", "new, with " ~ tidegauge._counted(count, "row"), {"after": count, "added": count}
        )) %}
    {% elif model.before.relation == model.after.relation %}
        {% do return(tidegauge._not_compared(model, "it is the same table in both")) %}
    {% endif %}

    {% set columns = tidegauge._paired_columns(tables, model.excluded) %}
    {% if not columns.shared %}
        {% do return(tidegauge._not_compared(model, "it has no column in common with production")) %}
    {% endif %}
    {% set scope = tidegauge._diff_scope(dialect, model, tables) %}
    {% if scope.problem %}
        {% do return(dict(tidegauge._not_compared(model, scope.problem), is_filtered=scope.is_filtered)) %}
    {% endif %}

    {% set compared = tidegauge._compare_with_rename(dialect, model, scope, columns) %}
    {% set differing = compared.columns | selectattr("change") | list %}
    {# What is too new to compare may have grown since production was built, but not shrunk. #}
    {% set has_lost_newest = scope.left_out and scope.left_out.after < scope.left_out.before %}
    {% set rows_differ = compared.rows.added or compared.rows.removed or compared.rows.changed %}
    {% set is_changed = differing or rows_differ or has_lost_newest %}
    {% set answer = tidegauge._diff_answer(
        model, "changed" if is_changed else "same", tidegauge._diff_message(model, scope, compared, differing),
        compared.rows
    ) %}
    {% for column in differing %}
        {% do answer.columns.append(tidegauge._reported_column(column, model.shows_values)) %}
    {% endfor %}
    {% do return(dict(
        answer, left_out=scope.left_out, is_filtered=scope.is_filtered,
        listing=tidegauge._list_differing_rows(dialect, compared, model.most_rows) if is_changed and model.most_rows
            else none
    )) %}
{% endmacro %}


{% macro _diff_answer(model, status, sentence, rows={}) %}
    {% do return({
        "node_id": model.node_id, "status": status, "message": model.name ~ ": " ~ sentence ~ ".",
        "rows": dict(dict.fromkeys(["before", "after", "added", "removed", "changed"]), **rows), "columns": [],
        "left_out": none, "is_built": true, "is_filtered": none, "listing": none
    }) %}
{% endmacro %}


{% macro _not_compared(model, reason) %}
    {% do return(tidegauge._diff_answer(model, "not_compared", "not compared, because " ~ reason)) %}
{% endmacro %}


{# A changed `column` as the JSON has it. The sum of a few values would show them. #}
{% macro _reported_column(column, shows_values) %}
    {% set sums = column.sums if column.sums and (shows_values or not column.sums.is_of_few) else {} %}
    {% do return(dict(
        {
            "name": column.name, "change": column.change, "changed_rows": column.changed_rows,
            "sum_before": sums.get("before"), "sum_after": sums.get("after")
        },
        **({"old_name": column.before.name} if column.change == "renamed" else {})
    )) %}
{% endmacro %}


{# The table at a `place`, if it exists: its `columns`, and a `source` that has any partition filter that it needs. #}
{% macro _diffed_table(dialect, place) %}
    {% if not (place and tidegauge._existing(place.database, place.schema, [place.identifier])) %}
        {% do return(none) %}
    {% endif %}
    {% set found, columns = tidegauge._inspect(place.relation, none), [] %}
    {% for column, declared in zip(found.columns, found.get("declared", found.columns)) %}
        {% do columns.append({
            "name": tidegauge._as_written(dialect, column[0]), "sql": tidegauge._identifier(column[0]),
            "type": column[1], "declared": declared[1] | lower, "family": tidegauge._type_family(column[1])
        }) %}
    {% endfor %}
    {% do return({"columns": columns, "source": tidegauge._every_partition(dialect, place, columns)}) %}
{% endmacro %}


{# The columns that are `shared`, and the `lone` ones, less those `excluded`. Case matters only between two columns of
   one table. #}
{% macro _paired_columns(tables, excluded) %}
    {% set unwanted, paired, twins = tidegauge._key_names(excluded), {}, [] %}
    {% for table in tables.values() %}
        {% set names = table.columns | map(attribute="name") | map("lower") | list %}
        {% for name in names if names.count(name) > 1 %} {% do twins.append(name) %} {% endfor %}
    {% endfor %}
    {% for side in ["after", "before"] %}
        {% for column in tables[side].columns if column.name | lower not in unwanted %}
            {% set name = column.name if column.name | lower in twins else column.name | lower %}
            {% do paired.setdefault(name, {}).update({side: column}) %}
        {% endfor %}
    {% endfor %}
    {% set found = {"shared": [], "lone": []} %}
    {% for sides in paired.values() %}
        {% do found["shared" if sides | length == 2 else "lone"].append(
            tidegauge._diffed_column(sides.get("before"), sides.get("after"))
        ) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# A column as it was `before` and is `after`, either of which may be none. Comparing the rows gives it its
   `changed_rows` and `sums`, and may make its `change` "values". #}
{% macro _diffed_column(before, after) %}
    {% set change = "added" if not before else "dropped" if not after
        else "renamed" if before.name | lower != after.name | lower
        else "retyped" if before.declared != after.declared else none %}
    {% do return({
        "name": (after or before).name, "before": before, "after": after, "change": change,
        "is_number": tidegauge._common_kind([before, after] | select | list) == "number", "changed_rows": none,
        "sums": none
    }) %}
{% endmacro %}


{# Compare the rows, as rows.sql does, and add the lone `columns`. If one went and one came they are tried as one
   column, and stay so if most of their values match. #}
{% macro _compare_with_rename(dialect, model, scope, columns) %}
    {% set gone, came = columns.lone | selectattr("before") | list, columns.lone | selectattr("after") | list %}
    {% if gone | length == 1 and came | length == 1 %}
        {% set renamed = tidegauge._diffed_column(gone[0].before, came[0].after) %}
        {% set compared = tidegauge._compare_rows(dialect, model, scope, (columns.shared + [renamed]) | list) %}
        {% if tidegauge._mostly_matches(dialect, compared, compared.columns[-1]) %}
            {% do return(compared) %}
        {% endif %}
    {% endif %}
    {% set compared = tidegauge._compare_rows(dialect, model, scope, columns.shared) %}
    {% do return(dict(compared, columns=(compared.columns + columns.lone) | list)) %}
{% endmacro %}


{# Whether most values of a `column` match, in the rows that were `compared`. NULLs say nothing of that. #}
{% macro _mostly_matches(dialect, compared, column) %}
    {% set matching, rows = compared.matchings[0], compared.rows %}
    {% set counts = [["count(a." ~ column.before.sql ~ ")"], ["count(b." ~ column.after.sql ~ ")"]] %}
    {% set filled = tidegauge._on_matched_rows(dialect, matching, counts) | map("first") | map("int") | max %}
    {% set is_in_key = column.name in matching["keys"] | map(attribute="name") | list %}
    {% do return(filled > ([rows.added, rows.removed] | min if is_in_key else 2 * (column.changed_rows or 0))) %}
{% endmacro %}
