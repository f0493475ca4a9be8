{% macro _check_reconcile(test, given) %}
    {% set dialect, who = test.dialect, test.who %}
    {% set rule = tidegauge._reconcile_rule(who, given) %}
    {% set others = tidegauge._other_tables(who, test.node_id, given.to, test.live) %}
    {% set ids = others | map(attribute="id") | list %}
    {% set to_name = tidegauge._listing(others | map(attribute="table") | list) %}
    {% set timing = tidegauge._timing(who, given, test.zone, test.now, ["hour", "day", "week", "month"], ["exclude"]) %}
    {% set grid = timing.grid if given.timestamp_column else none %}

    {# A table that was left behind may not exist yet, so it is not even looked at. #}
    {% set is_left_behind = test.scans and not test.task and tidegauge._is_left_behind(test.node_id, ids) %}
    {% set test = dict(
        tidegauge._inspected(
            dict(test, live=test.live and not is_left_behind), given,
            [
                ids if ids[1:] else ids[0], given.to_where, tidegauge._key_names(given.timestamp_column),
                timing.grid.name, test.zone
            ],
            [given.timestamp_column, given.key, given.sums, given.segments],
            tidegauge._bucket_wants(test, timing) if grid else {}
        ),
        live=test.live
    ) %}
    {% set own = [
        ["bucket_start", "date" if timing.grid.whole_days else dialect.timestamp], ["measure", dialect.text],
        ["observed", dialect.float], ["expected", dialect.float]
    ] %}
    {% if is_left_behind %}
        {% do return(tidegauge._conclude(
            test, tidegauge._finding_columns(dialect, own, test.groups, test.columns), none,
            {"is_unjudged": true, "notices": [
                "not compared with " ~ to_name ~ ", because this invocation left " ~ test.name ~ " out."
            ]}
        )) %}
    {% endif %}
    {% for other in others if test.task and other.identifier
        and not tidegauge._existing(other.database, other.schema, [other.identifier]) %}
        {% do return(tidegauge._answer(test, {"unbuilt": true, "key": none, "table": other.table})) %}
    {% endfor %}

    {% set sides = tidegauge._reconciled_sides(test, others, given, grid) %}
    {% set test = dict(test, groups=sides[0].groups) %}
    {% set plan = dict(
        tidegauge._bucket_plan(
            test,
            dict(
                given,
                timestamp_format=given.timestamp_format if sides[0].column.stored_as in ["number", "yyyymmdd"] else none
            ),
            timing
        ) if grid else {"grid": none, "decisions": test.history.of_groups},
        rule=rule, sides=sides, to_name=to_name,
        most_groups=tidegauge._most_groups(grid is not none) if test.groups else none,
        **tidegauge._reconciled_measures(sides, rule)
    ) %}
    {% do plan.update(
        measure=tidegauge._measure_sides, judge=tidegauge._judge_sides, word=tidegauge._reconcile_findings,
        word_change=tidegauge._word_restated_ratio, waits=rule.baseline == "auto",
        judges_all=rule.baseline == "exact" and not given.judge_last
    ) %}
    {% if test.task %}
        {% do return(tidegauge._run_backtest(test, plan) if grid else tidegauge._answer(test, {"rule": rule})) %}
    {% endif %}

    {% set outcome = tidegauge._run_pipeline(test, plan) if grid else tidegauge._compare_whole_tables(test, plan) %}
    {% set cells = outcome.get("findings", []) | selectattr("cell", "defined") | map(attribute="cell") | list %}
    {% set differences = tidegauge._as_many_as_fit(
        cells | rejectattr("is_learnt") | map(attribute="difference") | list
    ) %}
    {% do return(tidegauge._conclude(
        test, tidegauge._finding_columns(dialect, own, test.groups, test.columns), outcome.query, dict(
            outcome, carryover={"differences": differences} if differences else outcome.get("carryover"),
            is_unjudged=not outcome.judged.get("verdicts", []) | selectattr("level", "eq", "pass") | list
        )
    )) %}
{% endmacro %}


{# Without a timestamp column both tables are one bucket, which has no past. #}
{% macro _compare_whole_tables(test, plan) %}
    {% set measured = tidegauge._measure_sides(test, plan, {"oldest": 0, "last": 0}, none) %}
    {% if not test.scans %} {% do return({"query": measured.query, "judged": {}}) %} {% endif %}
    {% set judged = tidegauge._judge_sides(test, plan, none, measured, {"": {"buckets": [0]}}) %}
    {% do return({
        "query": measured.query, "judged": judged, "notices": judged.notices, "rows": {},
        "findings": tidegauge._reconcile_findings(test, plan, judged.verdicts | selectattr("findings") | list),
        "verdict_rows": tidegauge._whole_table_rows(test, judged.verdicts)
    }) %}
{% endmacro %}


{# The sides, as measure/reconcile.sql describes them. #}
{% macro _reconciled_sides(test, others, given, grid) %}
    {% set sides = [tidegauge._reconciled_side(test, given, grid)] %}
    {% for other in others %}
        {% set renamed = tidegauge._for_other_table(test.who, given, loop.index0, others | length) %}
        {% do sides.append(tidegauge._other_side(test, other, renamed, grid)) %}
    {% endfor %}
    {% do return(tidegauge._aligned_sides(test.dialect, sides)) %}
{% endmacro %}


{# The side of one table of `to`, whose rows are those that meet `to_where`. `given` names the columns as it does. #}
{% macro _other_side(test, other, given, grid) %}
    {% set condition = tidegauge._condition(test.who, "to_where", given.to_where) %}
    {% set source = "(select * from " ~ other.source ~ " where " ~ condition ~ ") other_rows" if condition
        else other.source %}
    {% set table = dict(
        test, name=other.table, source=source,
        who=test.who ~ ", in " ~ other.table ~ " (if a column has another name there, give that in to_columns)",
        columns=tidegauge._inspect(source, none).columns if test.live else none
    ) %}
    {% set is_partitioned = table.columns is none or tidegauge._own_column(table.columns, given.partition_filter_on) %}
    {% set named = [given.timestamp_column, given.group_by, given.key, given.sums, given.segments] %}
    {% do return(tidegauge._reconciled_side(
        dict(table, expressions=tidegauge._expression_types(table, table.columns, named)),
        given if is_partitioned else dict(given, partition_filter_on=none), grid
    )) %}
{% endmacro %}


{# The `measures` that are compared, each with its `kind`, and its `index` among the pairs of amounts; each sum's
   `roundings`; and what a sentence calls the key. The counts of keys cannot see one that was replaced by another, so
   `matching_keys` holds those that both sides have against the fewer of those counts. #}
{% macro _reconciled_measures(sides, rule) %}
    {% set keys, roundings, sums = sides[0]["keys"] | map(attribute="name") | list, [], [] %}
    {% for column in sides[0].sums %}
        {% set index, versions = 1 + roundings | length + roundings | select | list | length, [] %}
        {% for side in sides %} {% do versions.append(side.sums[roundings | length]) %} {% endfor %}
        {% do roundings.append(tidegauge._rounding_of(versions)) %}
        {% do sums.append({"measure": column.name, "kind": "sum", "index": index, "rounding": roundings[-1]}) %}
    {% endfor %}
    {% set measures = [{"measure": "rows", "kind": "rows", "index": 0, "rounding": 0}] if rule.rows else [] %}
    {% for kind in ["keys", "matching_keys"] if keys %}
        {% set index = loop.index + roundings | length + roundings | select | list | length %}
        {% do measures.append({"measure": kind, "kind": kind, "index": index, "rounding": 0}) %}
    {% endfor %}
    {% do return({
        "measures": (measures + sums) | list, "roundings": roundings,
        "key_name": "(" ~ keys | join(", ") ~ ")" if keys[1:] else keys | join
    }) %}
{% endmacro %}


{# The findings of some flagged `verdicts`: the worst level first, and in it the newest bucket, and last the rows
   without a time. The first twenty have a query, and the very first says where its difference lies. #}
{% macro _reconcile_findings(test, plan, verdicts) %}
    {% set flagged = verdicts | map(attribute="findings") | map("first") | map(attribute="cell") | list %}
    {% if not flagged %} {% do return([]) %} {% endif %}
    {% set dated = flagged | rejectattr("bucket", "none") | list %}
    {% set flagged = (tidegauge._largest_first(dated, "bucket") | list + flagged | selectattr("bucket", "none") | list)
        | sort(attribute="level") | list %}
    {% set findings, shared = [], tidegauge._shared_columns(test.dialect, plan.sides) %}
    {% for verdict in flagged %}
        {% set finding = dict(tidegauge._reconcile_finding(verdict, plan), cell=verdict) %}
        {% if loop.index <= 20 %}
            {% do finding.update(query=tidegauge._odd_rows_query(test.dialect, plan, shared, verdict)) %}
        {% endif %}
        {% do findings.append(finding) %}
    {% endfor %}
    {% set others = dated | map(attribute="bucket") | reject("eq", flagged[0].bucket) | unique | list | length %}
    {% set more = tidegauge._counted(others, "other " ~ plan.grid.name)
        ~ (" disagrees." if others == 1 else " disagree.")
        if others else none %}
    {% do findings[0].update(
        sentence=[findings[0].sentence, tidegauge._where_it_differs(test.dialect, plan, flagged[0]), more] | select
            | join(" ")
    ) %}
    {% do return(findings) %}
{% endmacro %}


{# The sentence, if any, on a `verdict`'s keys and segments. For segments it reads those rows again. #}
{% macro _where_it_differs(dialect, plan, verdict) %}
    {% set segments = plan.sides[0].segments %}
    {% set clauses = tidegauge._odd_key_clauses(tidegauge._odd_keys(plan, verdict.amounts), plan.key_name) %}
    {% if segments and verdict.kind != "matching_keys" %}
        {% set rows = tidegauge._fetch(tidegauge._differing_values_sql(dialect, plan, verdict)) %}
        {% do clauses.extend(
            tidegauge._differing_value_clauses(rows, segments, clauses != [] and verdict.kind != "sum")
        ) %}
    {% endif %}
    {% do return(clauses | join("; ") | replace("; All of", "; all of") ~ "." if clauses else none) %}
{% endmacro %}
