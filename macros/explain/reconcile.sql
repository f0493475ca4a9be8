{# The finding on a flagged `verdict` of `reconcile`, which has its `measure` and what the `other` tables have. #}
{% macro _reconcile_finding(verdict, plan) %}
    {% set bucket = {"when": "", "start": none} if not plan.grid
        else {"when": " without a time in " ~ plan.column.name, "start": none} if verdict.bucket is none
        else tidegauge._named_bucket(plan.grid, verdict.bucket) %}
    {% set observed, expected, kind, said = verdict.observed, verdict.expected, verdict.kind, {} %}
    {% for name in ["observed", "other", "expected"] %}
        {% set number = verdict[name] %}
        {% do said.update({
            name: "NULL" if number is none else tidegauge._sum_name(number) if kind == "sum"
                else tidegauge._thousands((number + 0.5) | int)
        }) %}
    {% endfor %}
    {% if kind == "matching_keys" %}
        {% set sentence = said.observed ~ " of " ~ said.other ~ " " ~ plan.key_name ~ bucket.when ~ " match those in "
            ~ plan.to_name %}
    {% else %}
        {% set seen = "the sum of " ~ verdict.measure ~ " is " ~ said.observed if kind == "sum"
            else said.observed ~ " different " ~ plan.key_name if kind == "keys"
            else tidegauge._counted(observed | int, "row") %}
        {% set change = (observed or 0) - (expected or 0) %}
        {% set words = ["lower", "higher"] if kind == "sum" else ["fewer", "more"] %}
        {% set sentence = seen ~ bucket.when ~ ", where " ~ plan.to_name ~ (" have " if plan.sides[2:] else " has ")
            ~ said.other ~ (", which usually makes " ~ said.expected if verdict.is_learnt else "")
            ~ (
                "; " ~ tidegauge._share_name((change / expected) | abs) ~ " " ~ words[0 if change < 0 else 1]
                    if expected and observed is not none else ""
            ) %}
    {% endif %}
    {% do return({
        "level": verdict.level, "series": verdict.group,
        "reason": "ratio" if verdict.is_learnt else "empty_table" if verdict.is_emptied else "differs",
        "bucket_start": bucket.start, "measure": verdict.measure, "observed": observed, "expected": expected,
        "sentence": sentence ~ ".", "query": none
    }) %}
{% endmacro %}


{# A sum to its cents, however large; a small one to six digits. #}
{% macro _sum_name(number) %}
    {% do return(
        tidegauge._number_name(number) if number | abs < 1000 or number | abs >= 1e13
            else tidegauge._thousands(("%.2f" | format(number | float)).replace(".00", ""))
    ) %}
{% endmacro %}


{# A share to a tenth of a percent, which never shows a difference as none. #}
{% macro _share_name(share) %}
    {% do return(
        "under 0.1%" if share < 0.0005 else tidegauge._percent(share) if share >= 0.0995
            else "%.1f%%" | format(100.0 * share)
    ) %}
{% endmacro %}


{# "1", "1 and 2" or "1, 2 and 3". #}
{% macro _listing(words, link="and") %}
    {% do return((words[:-1] | join(", ") ~ " " ~ link ~ " " if words[1:] else "") ~ words[-1]) %}
{% endmacro %}


{# The clauses on how many keys are missing, extra or repeated. The keys themselves are for the finding's query to
   show. #}
{% macro _odd_key_clauses(odd_keys, key_name) %}
    {% set clauses = [] %}
    {% for kind in ["missing", "extra", "repeated"] if odd_keys.get(kind) %}
        {% set count = odd_keys[kind] | int %}
        {% do clauses.append(
            tidegauge._thousands(count) ~ " " ~ key_name ~ (" is " if count == 1 else " are ") ~ kind
        ) %}
    {% endfor %}
    {% do return(clauses) %}
{% endmacro %}


{# The clause, if any, on the fewest values of one of the `segments` that account for most of a difference, and for
   clearly more of it than of the table. `rows` are those of their query. #}
{% macro _differing_value_clauses(rows, segments, after_keys) %}
    {% set found = [] %}
    {% for segment in segments %}
        {% set own, shares = rows | selectattr("0", "eq", loop.index) | selectattr("3") | list, [] %}
        {% for row in own %}
            {% do shares.append([
                0 - (row[2] / row[3]) | float | abs, row[4] | float, row[1][1:] if row[1] else "NULL"
            ]) %}
        {% endfor %}
        {% set ordered = shares | sort(case_sensitive=true) | selectattr("0", "le", -0.1) | list %}
        {% set share, of_rows = 0 - ordered | map("first") | sum, ordered | map(attribute="1") | sum %}
        {% if share > 0.5 and share >= of_rows + 0.2 %}
            {% do found.append([
                share - of_rows, share, segment.name ~ " = " ~ tidegauge._listing(ordered | map("last") | list, "or")
            ]) %}
        {% endif %}
    {% endfor %}
    {% for _, share, named in found | sort(reverse=true) %}
        {% set is_all = share > 0.9995 %}
        {% do return([
            ("all" if is_all else "most") ~ " have " ~ named if after_keys
                else ("All" if is_all else tidegauge._percent(share)) ~ " of the difference is in " ~ named
        ]) %}
    {% endfor %}
    {% do return([]) %}
{% endmacro %}


{# What `reconcile` says of a learnt ratio that was restated. #}
{% macro _word_restated_ratio(plan, summary, others, groups) %}
    {% do return({
        "slice": summary.series.measure, "measure": summary.series.about.measure,
        "sentence": tidegauge._restated_sentence(
            summary, tidegauge._from_and_to(summary) | replace("from ", "from a ratio of "), others, plan.grid, groups
        )
    }) %}
{% endmacro %}
