{% macro _sequence_gaps(t, column, step, accepted, whole_rows) %}
    {% set numbering = tidegauge._sequence_numbering(t, column, step) %}
    {% set is_id = column.family == "text" %}
    {% set keys = tidegauge._grouping(t).names + (["prefix"] if is_id else []) %}
    {% set type = (
        "decimal(38, " ~ step.places ~ ")"
        if step.places
        else "bigint" if numbering.small else t.sql.wide
    ) %}
    {% set ending = tidegauge._gaps_between(t, accepted) ~ tidegauge._sequence_findings(
        t, column, step, type
    ) %}
    {% set sorting = (
        tidegauge._sequence_numbers(t, column, numbering.n)
        ~ tidegauge._neighbours_by_sorting("numbers", keys, ["width"] if is_id else [])
        ~ ending
    ) %}
    {% set probe = t.sql.probe_sparse and t.live and not accepted %}
    {% set folding = (
        numbering.small
        and t.sql.word
        and (
            tidegauge._sequence_numbers(t, column, numbering.n, once=probe)
            ~ tidegauge._neighbours_by_words(t, keys, probe)
            ~ ending
        )
    ) %}

    {% set unnumbered = [
        ["sum(case when n is null then amount end)", "count(n)"],
        "from id_counts",
    ] %}
    {% set scan = tidegauge._scan(
        t,
        folding or sorting,
        [["gap_start", type], ["gap_end", type], ["missing", t.sql.wide]],
        {"ids": unnumbered} if is_id else {},
    ) %}
    {% for skipped, numbered in scan.facts.get("ids", []) if skipped | int %}
        {% set sentence = "{0:,} values of {1} do not end in a number".format(
            skipped | int, column.name
        ) %}
        {% if numbered | int %} {% do tidegauge._notice(t, sentence ~ " and were not checked.") %}
        {% else %}
            {% do tidegauge._add_finding(
                t, scan, "warn", "all " ~ sentence ~ ", so nothing was checked."
            ) %}
        {% endif %}
    {% endfor %}
    {% set rows = (
        whole_rows
        and not scan.added
        and tidegauge._rows_before_gaps(t, column, numbering.n, scan, sorting)
    ) %}
    {% do return(tidegauge._conclude(t, scan, other_steps=sorting, whole_rows=rows)) %}
{% endmacro %}


{% macro _sequence_findings(t, column, step, type) %}
    {% set digits = step.units | string %}
    {% set digits = digits.zfill(step.places + 1) %}
    {% set size = (
        digits[: -step.places] ~ "." ~ digits[-step.places :] if step.places else digits
    ) %}
    {% set value, spelt = {}, {} %}
    {% for name in ["before_gap", "first_missing", "last_missing", "after_gap"] %}
        {% set wide = "decimal(28, 0)" if step.places else t.sql.wide %}
        {% set number = name if size == "1" else "cast(" ~ name ~ " as " ~ wide ~ ") * " ~ size %}
        {% set text = "cast(" ~ number ~ " as " ~ t.sql.text ~ ")" %}
        {% set id = "prefix || lpad({0}, cast(greatest(width, length({0})) as integer), '0')".format(
            text
        ) %}
        {% do value.update({name: "cast(" ~ number ~ " as " ~ type ~ ")"}) %}
        {% do spelt.update({name: id if column.family == "text" else text}) %}
    {% endfor %}
    measured as (
        select
            *,
            {{ tidegauge._series_sql(t, tidegauge._grouping(t).names) }} as series,
            cast(last_missing as {{ t.sql.wide }}) - first_missing + 1 as missing
        from gaps
    ),
    findings as (
        select
            *,
            'fail' as level,
            first_missing as sort_key,
            {{ value.first_missing }} as gap_start,
            {{ value.last_missing }} as gap_end,
            {{ tidegauge._subject(t, column) }}
            || {{ spelt.first_missing }}
            || case
                when missing = 1
                then ' is missing'
                else
                    ' to '
                    || {{ spelt.last_missing }}
                    || ' are missing ('
                    || cast(missing as {{ t.sql.text }})
                    || ' values)'
            end
            || ', between '
            || {{ spelt.before_gap }}
            || ' and '
            || {{ spelt.after_gap }}
            || '.' as message
        from measured
    )
{% endmacro %}


{# For `report: rows`: each row of the last bucket before a gap, with its own columns. #}
{% macro _rows_before_gaps(t, column, n, scan, steps) %}
    {% set is_id = column.family == "text" %}
    {% set columns = scan.columns[:5] %}
    {% set own, selected = [], [] %}
    {% for name, type in t.get("columns", []) %}
        {% set alias = "column_" ~ loop.index %}
        {% do own.append(tidegauge._identifier(name) ~ " as " ~ alias) %}
        {% do columns.append(tidegauge._carried(t, {"name": name, "type": type}, columns, alias)) %}
    {% endfor %}
    {% for shown in columns %}
        {% do selected.append(shown.value ~ " as " ~ shown.sql) %}
    {% endfor %}
    {% set own = own + [tidegauge._series_sql(t) ~ " as row_series"] %}
    {% set query %}
        with
            {{ steps }},
            table_rows as (
                select
                    {{ own | join(", ") }},
                    {{ tidegauge._id_parts(t, column) if is_id else n ~ " as row_n" }}
                from {{ t.source }}
                where {{ tidegauge._has_number(t, column) }}
            ),
            -- Accepted values can cut a gap in several. Its rows are listed once.
            first_findings as (
                select *
                from
                    (
                        select
                            *,
                            row_number() over (
                                partition by series, {{ "prefix," if is_id }} before_gap order by sort_key
                            ) as piece
                        from findings
                    ) pieces
                where piece = 1
            )
        select {{ selected | join(", ") }}
        from table_rows
        join
            first_findings
            on row_series = series
            and before_gap = {{ n ~ " and prefix = " ~ tidegauge._id_prefix() if is_id else "row_n" }}
    {% endset %}
    {% do return({"query": query, "columns": columns}) %}
{% endmacro %}
