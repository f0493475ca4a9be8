{# The state of these metrics is how often each value occurs: one pass for each set of
   columns, whatever the checks' `where`. Returns the `pass`, whose columns are key_1,
   key_2, ..., and the name of this check's count `n` in it. #}
{% macro _frequencies(plan, check, keep_nulls=false) %}
    {% set columns = check.columns | map(attribute="sql") | sort %}
    {% set pass = plan.passes.setdefault(
        columns | join(", "),
        {
            "name": "frequencies_" ~ (plan.passes | length + 1),
            "columns": columns,
            "counts": {},
            "margins": {},
            "sums": {},
        },
    ) %}
    {% set present = (
        none if keep_nulls else "not (" ~ columns | join(" is null and ") ~ " is null)"
    ) %}
    {% set count = "nullif(count(" ~ tidegauge._where(check, 1, present) ~ "), 0)" %}
    {% do return({"pass": pass, "n": pass.counts.setdefault(count, "n_" ~ (pass.counts | length + 1))}) %}
{% endmacro %}


{# The name of one aggregate over a pass's frequencies. #}
{% macro _over_frequencies(found, aggregate) %}
    {% set sums = found.pass.sums %}
    {% do return(sums.setdefault(aggregate.format(n=found.n), found.pass.name ~ "_" ~ (sums | length + 1))) %}
{% endmacro %}


{% macro _from_frequencies(plan, check) %}
    {% set formula = {
        "count_distinct": "{values}",
        "uniqueness": "{singles} / {rows}",
        "distinctness": "{values} / {rows}",
        "unique_value_ratio": "{singles} / nullif({values}, 0)",
        "entropy": "case when {values} = 1 then 0 else ln({rows}) - {weights} / {rows} end",
    }[check.metric] %}
    {% set found = tidegauge._frequencies(plan, check) %}
    {% set names = {} %}
    {% for name, aggregate in {
        "rows": "sum({n})",
        "values": "count({n})",
        "singles": "count(case when {n} = 1 then 1 end)",
        "weights": "sum({n} * ln({n}))",
    }.items() if "{" ~ name ~ "}" in formula %}
        {% do names.update({name: tidegauge._over_frequencies(found, aggregate)}) %}
    {% endfor %}
    {% do return(formula.format(**names)) %}
{% endmacro %}


{% macro _mutual_information(plan, check) %}
    {% set found = tidegauge._frequencies(plan, check) %}
    {% for key in ["key_1", "key_2"] %}
        {% do found.pass.margins.update(
            {found.n ~ "_" ~ key: "sum(" ~ found.n ~ ") over (partition by " ~ key ~ ")"}
        ) %}
    {% endfor %}
    {% do return(
        "abs(ln({0}) + {1} / {0})".format(
            tidegauge._over_frequencies(found, "sum({n})"),
            tidegauge._over_frequencies(
                found, "sum({n} * ln({n} / {n}_key_1 / {n}_key_2))"
            ),
        )
    ) %}
{% endmacro %}


{# The value is the number of bins. The 1,000 largest come back as facts. #}
{% macro _histogram(plan, check) %}
    {% set found = tidegauge._frequencies(plan, check, keep_nulls=true) %}
    {% set label = "substr(cast(key_1 as " ~ plan.sql.text ~ "), 1, 1000)" %}
    {% set rest %}
        from
            (
                select key_1, {{ found.n }} as n from {{ found.pass.name }} where {{ found.n }} > 0 order by 2 desc, 1 limit 1000
            ) largest
        cross join measured
    {% endset %}
    {% do plan.facts.update(
        {
            "bins_"
            ~ check.position: [
                [label, "n", tidegauge._over_frequencies(found, "sum({n})")],
                rest,
            ]
        }
    ) %}
    {% do return(tidegauge._over_frequencies(found, "count({n})")) %}
{% endmacro %}
