{# What `tidegauge diff` says of a `model` whose rows in a `scope` were `compared`. `columns` are those that differ. #}
{% macro _diff_message(model, scope, compared, columns) %}
    {% set rows, moves = compared.rows, [] %}
    {% for word in ["added", "removed"] if rows[word] %}
        {% do moves.append(tidegauge._thousands(rows[word]) ~ " " ~ word) %}
    {% endfor %}
    {% set sentences = [
        tidegauge._counted(rows.after, "row") ~ (" under --where" if scope.is_filtered else "")
        ~ (", as before" if rows.after == rows.before else ", where there were " ~ tidegauge._thousands(rows.before))
        ~ ("; " ~ moves | join(" and ") if moves else "")
    ] %}
    {% for column in columns[:10] %} {% do sentences.append(tidegauge._column_change(column, compared)) %} {% endfor %}
    {% do sentences.extend([
        columns[10:] and tidegauge._counted(columns | length - 10, "more column") ~ " changed",
        (moves or rows.changed) and tidegauge._matching_sentence(compared.key),
        model.where and not scope.is_filtered and "It lacks a column of --where, so no row was filtered out",
        scope.left_out and tidegauge._left_out_sentence(scope.left_out)
    ]) %}
    {% do return(sentences | select | join(". ")) %}
{% endmacro %}


{# How rows were paired, unless it was simply by the declared `key`. #}
{% macro _matching_sentence(key) %}
    {% if not key.columns %} {% do return("Rows were compared whole, because " ~ key.why) %} {% endif %}
    {% if key.apart %}
        {% do return(tidegauge._thousands(key.nulls) ~ " rows have no key, and were compared whole") %}
    {% endif %}
    {% set names = key.columns | map(attribute="name") | list %}
    {% set named = names if names | length <= 5 else names[:4] | list + [(names | length - 4) ~ " more columns"] %}
    {% do return(key.why and "Rows were matched by " ~ tidegauge._listing(named | list) ~ ", because " ~ key.why) %}
{% endmacro %}


{% macro _left_out_sentence(left_out) %}
    {% do return(
        "Left out as too new: " ~ tidegauge._counted(left_out.after, "row") ~ " here and "
            ~ tidegauge._thousands(left_out.before) ~ " in production, from its newest time, on " ~ left_out.since
    ) %}
{% endmacro %}


{% macro _column_change(column, compared) %}
    {% if column.change in ["added", "dropped"] %}
        {% do return(column.name ~ (" is new" if column.change == "added" else " is gone")) %}
    {% endif %}
    {% set count, rows, before, after = column.changed_rows, compared.rows, column.before, column.after %}
    {% set parts = [
        column.change == "renamed" and "was renamed from " ~ before.name,
        before.declared != after.declared and "was " ~ before.declared ~ " and is " ~ after.declared,
        count and "changed in " ~ tidegauge._thousands(count) ~ " ("
            ~ tidegauge._share_name(count / (rows.after - rows.added))
            ~ ")" ~ (", all with " ~ compared.segment if compared.segment else "")
    ] | select | list %}
    {% set sum = tidegauge._sum_change(column.sums) %}
    {% if not parts %} {% do return("The sum of " ~ column.name ~ " " ~ sum) %} {% endif %}
    {% set has_key = compared.key and compared.key.columns %}
    {% set is_of_some = has_key and (rows.added or rows.removed or compared.key.apart) %}
    {% do return(
        column.name ~ " " ~ parts | join(", and ")
            ~ ("; its sum " ~ sum ~ (" in the rows that both have" if is_of_some else "") if sum else "")
    ) %}
{% endmacro %}


{# "is 3.0% lower", or none. #}
{% macro _sum_change(sums) %}
    {% if not (sums and sums.differ) %} {% do return(none) %} {% endif %}
    {% if not sums.before %} {% do return("was 0 or NULL") %} {% endif %}
    {% if sums.after is none %} {% do return("is NULL") %} {% endif %}
    {% do return(
        "is " ~ tidegauge._share_name(((sums.after - sums.before) / sums.before) | abs)
            ~ (" lower" if sums.after < sums.before else " higher")
    ) %}
{% endmacro %}
