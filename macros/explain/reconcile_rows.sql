{# The query of a `reconcile` finding: the rows where its `verdict` is that are missing, extra or repeated, or whose
   summed column has changed. Rows are told apart by their key, or else by the columns that all sides have. Where
   neither serves, as in a table that aggregates, it selects the rows of `to` that should add up. #}
{% macro _odd_rows_query(dialect, plan, shared, verdict) %}
    {% set sides, steps, parts = plan.sides, [], [] %}
    {% set has_keys = sides[0]["keys"] | length > 0 %}
    {% set is_matched = has_keys or plan.rule.rows and shared[0] %}
    {% set shown = tidegauge._sides_at_fault(plan, verdict) if is_matched else range(1, sides | length) | list %}
    {% set sum = sides[0].sums | map(attribute="name") | list if has_keys and verdict.kind == "sum" else [] %}
    {% for side, own in zip(sides, shared) %}
        {% set cell = tidegauge._side_cell(dialect, side, plan.grid, verdict.bucket, verdict.group) %}
        {% set name, listed = "tidegauge_" ~ ("own" if loop.first else "to_" ~ loop.index0), [] %}
        {% for column, named in zip(side["keys"] + own, sides[0]["keys"] + shared[0]) if shown[1:] %}
            {% do listed.append(
                column.value ~ " as " ~ tidegauge._identifier(tidegauge._as_folded(dialect, named.name))
            ) %}
        {% endfor %}
        {% if is_matched %}
            {% set amount = side.sums[sum.index(verdict.measure)].sql if sum else "0" %}
            {% do steps.append({
                "sql": name ~ " as (\nselect *, " ~ tidegauge._key_text(dialect, side["keys"] or own)
                    ~ " as tidegauge_key\n"
                    ~ cell ~ "\n)",
                "counted": "select tidegauge_key, " ~ (1 if loop.first else 0) ~ " as own, " ~ (0 if loop.first else 1)
                    ~ " as other, " ~ amount ~ " as amount from " ~ name
            }) %}
        {% endif %}
        {% if loop.index0 in shown %}
            {% do parts.append(
                "select tidegauge_problem, " ~ (listed | join(", ") or name ~ ".*") ~ "\nfrom " ~ name
                    ~ " join tidegauge_odd on " ~ name ~ ".tidegauge_key = tidegauge_odd.tidegauge_key"
                    ~ "\nwhere tidegauge_problem " ~ ("<>" if loop.first else "=") ~ " 'missing'" if is_matched
                else "select " ~ (listed | join(", ") or "*") ~ " " ~ cell
            ) %}
        {% endif %}
    {% endfor %}
    {% do steps.extend([{"sql": tidegauge._odd_rows_step(plan, verdict, steps, sum)}] if is_matched else []) %}
    {% do return(
        ("with " ~ steps | map(attribute="sql") | join(",\n") ~ "\n" if steps else "") ~ parts | join("\nunion all\n")
    ) %}
{% endmacro %}


{# The step `tidegauge_odd`: each key of the sides' `steps` with its problem, which is NULL if it has none. #}
{% macro _odd_rows_step(plan, verdict, steps, has_sum) %}
    {% set problems = [["sum(own) = 0", "missing"], ["sum(other) = 0", "extra"]] %}
    {% do problems.extend(
        [["sum(own) < sum(other)", "missing"], ["sum(own) > sum(other)", "repeated"]] if plan.rule.rows else []
    ) %}
    {% set rounding = (plan.measures | selectattr("index", "eq", verdict.index_of_amount) | first).rounding %}
    {% set allowed = rounding ~ " * sum(abs(amount))" if rounding else "0" %}
    {% set sum_differs = "abs(coalesce(sum((own - other) * amount), 0)) > " ~ allowed %}
    {% do problems.extend([[sum_differs, "changed"]] if has_sum else []) %}
    {% set cases = [] %}
    {% for condition, problem in problems %}
        {% do cases.append("when " ~ condition ~ " then '" ~ problem ~ "'") %}
    {% endfor %}
    {% do return(
        "tidegauge_odd as (\nselect tidegauge_key, case " ~ cases | join("\n") ~ " end as tidegauge_problem\nfrom ("
            ~ steps | map(attribute="counted") | join("\nunion all ") ~ ") sides\ngroup by tidegauge_key\n)"
    ) %}
{% endmacro %}


{# The places of the sides whose rows explain a `verdict`: those of `to` if some are missing, and the tested table's for
   anything else. #}
{% macro _sides_at_fault(plan, verdict) %}
    {% set odd = tidegauge._odd_keys(plan, verdict.amounts) %}
    {% set has_fewer_rows = plan.rule.rows and (verdict.amounts[0] or 0) < (verdict.amounts[1] or 0) %}
    {% set has_lost = odd.get("missing") or has_fewer_rows %}
    {% set has_gained = odd.get("extra") or plan.rule.rows and odd.get("repeated") %}
    {% do return(
        ([0] if has_gained or not has_lost else []) + (range(1, plan.sides | length) | list if has_lost else [])
    ) %}
{% endmacro %}


{# For each of the `sides`, the first columns but for the key that they all have, made alike. The time counts, whatever
   each side calls it. #}
{% macro _shared_columns(dialect, sides) %}
    {% set shared, keys = [], sides[0]["keys"] | map(attribute="name") | map("lower") | list %}
    {% for _ in sides %} {% do shared.append([]) %} {% endfor %}
    {% for name, _ in sides[0].columns if name | lower not in keys %}
        {% set columns = [] %}
        {% set is_time = sides[0].column and sides[0].column.name | lower == name | lower %}
        {% for side in sides %}
            {% set found = tidegauge._own_column(side.columns, name) %}
            {% do columns.extend(
                [side.column] if is_time
                    else [{
                        "name": tidegauge._as_written(dialect, found[0]), "sql": tidegauge._identifier(found[0]),
                        "type": found[1], "family": tidegauge._type_family(found[1])
                    }] if found else []
            ) %}
        {% endfor %}
        {% set is_shared = columns | length == sides | length
            and tidegauge._common_kind(columns) not in ["mixed", "other"] %}
        {% for own, column in zip(shared, tidegauge._alike(dialect, columns) if is_shared else []) %}
            {% do own.append(column) %}
        {% endfor %}
        {% if shared[0] | length == 10 %} {% break %} {% endif %}
    {% endfor %}
    {% do return(shared) %}
{% endmacro %}
