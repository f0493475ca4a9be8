import datetime as dt
import json
import math
import random
import re
from collections import Counter

import pytest

from harness import CLOCK, YESTERDAY, Table, declare

pytestmark = pytest.mark.stand_in
DAY = dt.timedelta(1)
COLUMNS = "id integer, t timestamp, shop text, amount decimal(12,2)"
TIME = {"timestamp_column": "t"}
WHEN = "on Tue 2024-03-12"
# Ten days of 20 orders. The newest day's ids are 0 to 19, and shop c has every fourth.
ROWS = [(i, CLOCK - DAY * (1 + i // 20), "abbc"[i % 4], 10) for i in range(200)]


def orders(keep=lambda row: True, more=(), columns=COLUMNS):
    return Table(columns, [*filter(keep, ROWS), *more])


def compared(project, tests):
    """Each test is (its table, that of `to` or a list of them, arguments)."""
    names, tables, declared = {}, {}, {}
    for name, (table, to, arguments) in tests.items():
        listed = to if isinstance(to, list) else [to]
        for one in listed:
            tables[names.setdefault(id(one), f"to_{len(names)}")] = one
        sources = [f"source('raw', '{names[id(one)]}')" for one in listed]
        tables[name] = table
        given = sources if isinstance(to, list) else sources[0]
        declared[name] = [declare("reconcile", name, to=given, **arguments)]
    project.load(**tables)
    project.test_sources(**{name: declared.get(name, []) for name in tables})
    return project.dbt("test", "--store-failures", at=CLOCK, code=None)


def sentences(run, name):
    if run.statuses[name] == "error":
        return [" ".join(run.results[name]["message"].split())]
    return [
        re.sub(r"raw\.to_\d+", "to", line).replace(f" raw.{name}", "") for line in run.about(name)
    ]


def said_of(project, **tests):
    run = compared(project, tests)
    return {name: sentences(run, name) for name in tests}


def findings(run, name):
    found = re.search(r"^-- tidegauge values: (.*)", run.results[name]["compiled_code"], re.M)
    return json.loads(found[1])["findings"] if found else []


@pytest.mark.core
def test_each_way_to_disagree(project):
    full, empty, key = orders(), orders(lambda row: False), {**TIME, "key": "id"}
    assert said_of(
        project,
        same=(full, full, {**key, "sums": "amount", "group_by": "shop"}),
        dropped=(orders(lambda row: row[0] >= 20 or row[2] != "c"), full, {**key, "segments": ["shop"]}),
        swapped=(orders(lambda row: row[0] != 5, [ROWS[6]]), full, key),
        days=(orders(lambda row: not 20 <= row[0] < 80), full, {**TIME, "judge_last": 3}),
        whole=(orders(more=[(None, None, None, None)]), full, {"key": ["id", "shop"]}),
        null_group=(orders(more=[(900, CLOCK - DAY, None, 1)]), full, {"group_by": "shop"}),
        no_group=(orders(lambda row: row[2] != "a"), full, {"group_by": "shop"}),
        no_rows=(empty, full, {}),
        no_parent=(full, empty, {**TIME, "judge_last": 1}),
        neither=(empty, empty, {}),
        keeps_less=(full, orders(lambda row: row[0] < 90), TIME),
        allowed=(orders(lambda row: row[0] != 5), full, {"warn": "1%"}),
        never=(orders(more=[(900 + day, dt.datetime(9999, 12, day), "a", 1) for day in (1, 31)]), full, TIME),
    ) == {
        "same": [],
        "dropped": [
            f"FAIL: 15 rows {WHEN}, where to has 20; 25% fewer. 5 id are missing; all have shop = c."
            f" Also: 15 different id {WHEN}.",
        ],
        "swapped": [f"FAIL: 19 different id {WHEN}, where to has 20; 5.0% fewer. 1 id is missing; 1 id is repeated."],
        "days": [
            "FAIL: 0 rows on Mon 2024-03-11, where to has 20; 100% fewer. 1 other day disagrees."
            " Also: 0 rows on Sun 2024-03-10.",
        ],
        "whole": [
            "WARN: 201 rows, where to has 200; 0.5% more. 1 (id, shop) is extra."
            " Also: 201 different (id, shop).",
        ],
        "null_group": ["FAIL (shop = NULL): 1 row, where to has 0."],
        "no_group": ["FAIL (shop = a): 0 rows, where to has 50; 100% fewer."],
        "no_rows": ["FAIL: 0 rows, where to has 200; 100% fewer."],
        "no_parent": [f"FAIL: 20 rows {WHEN}, where to has 0."],
        "neither": ["NOTE: it and to are both empty, so nothing was compared."],
        "keeps_less": ["NOTE: to keeps less than it does, so what is before 2024-03-09 was not compared."],
        "allowed": [],
        "never": ["FAIL: 2 rows without a time in t, where to has 0."],
    }  # fmt: skip
    audit = "select level, measure, observed, expected, shop from {schema}_dbt_test__audit.no_group"
    assert project.rows(audit) == [("fail", "rows", 0, 50, "a")]


@pytest.mark.core
def test_sums_of_each_kind(project):
    def amounts(values, kind="double"):
        return Table(f"amount {kind}", values)

    rng = random.Random(1)
    noisy = [round(rng.uniform(-1e6, 1e6), 2) for _ in range(300)]
    noisy += [-value for value in noisy]
    sums, money = {"rows": False, "sums": "amount"}, "decimal(14,2)"
    daily = Table("day date, revenue double", [(YESTERDAY - DAY * back, 50) for back in range(10)])
    mart = {"timestamp_column": "day", "rows": False, "sums": "revenue", "to_where": "shop = 'a'"}
    assert said_of(
        project,
        reordered=(amounts(sorted(noisy)), amounts(noisy), sums),
        mixed=(amounts(noisy), amounts(noisy, money), sums),
        a_cent=(amounts([10**11, 0.01], money), amounts([10**11, 0.02], money), sums),
        negative=(amounts([-110]), amounts([-100]), sums),
        near_0=(amounts([5, -4.5]), amounts([5, -5]), sums),
        nulls=(amounts([None]), amounts([None, None]), sums),
        one_null=(amounts([None]), amounts([7]), sums),
        nan=(amounts([math.nan, 1]), amounts([7, 1]), sums),
        mart=(daily, orders(), {**mart, "to_columns": {"Day": "t", "revenue": "amount * 1"}}),
    ) == {
        "reordered": [],
        "mixed": [],
        "a_cent": ["WARN: the sum of amount is 100,000,000,000.01, where to has 100,000,000,000.02; under 0.1% lower."],
        "negative": ["FAIL: the sum of amount is -110, where to has -100; 10% lower."],
        "near_0": ["FAIL: the sum of amount is 0.5, where to has 0."],
        "nulls": [],
        "one_null": ["FAIL: the sum of amount is NULL, where to has 7."],
        "nan": ["FAIL: the sum of amount is 1, where to has 8; 88% lower."],
        "mart": [],
    }  # fmt: skip


@pytest.mark.core
def test_what_counts_alone_would_miss_or_mistake(project):
    full, key = orders(), {**TIME, "key": "id"}
    timeless = [(900 + i, None, "a", 1) for i in range(50)]
    with_timeless = orders(more=timeless)
    replaced = Table(COLUMNS, [(i + 1000, *rest) for i, *rest in ROWS])
    midnight = dt.datetime.combine(YESTERDAY, dt.time())
    whole = Table("n integer, day date", [(1, YESTERDAY), (20, YESTERDAY), (None, None)])
    kinds = "n decimal(8,2), day timestamp"
    exact = Table(kinds, [(1, midnight), (20, CLOCK - DAY), (None, None)])
    grouped = {"group_by": ["n", "day"], "key": ["n", "day"]}
    daily = Table("day date, total integer", [(YESTERDAY - DAY * back, 20) for back in range(10)])
    counted = {"timestamp_column": "day", "rows": False, "sums": "total"}
    halves = [orders(lambda row: row[2] == "b"), orders(lambda row: row[2] != "b")]
    assert said_of(
        project,
        lost_timeless=(full, with_timeless, TIME),
        kept_timeless=(with_timeless, with_timeless, {**key, "sums": "amount", "bucket": "week"}),
        replaced=(replaced, full, {**key, "judge_last": 1}),
        one_replaced=(orders(lambda row: row[0] != 5, [(999, *ROWS[5][1:])]), full, {"key": "id"}),
        same_hash=(Table("id text", ["inv-00-0000006"]), Table("id text", ["inv-06-000000l"]), {"key": "id"}),
        retyped=(whole, exact, grouped),
        floats=(whole, Table("n double", [1, 20, None]), {"group_by": "n", "key": "n"}),
        fraction=(Table("n integer", [1]), Table("n decimal(8,2)", [1, 1.5]), {"group_by": "n"}),
        total=(daily, full, {**counted, "to_columns": {"day": "t", "total": "count(*)"}}),
        ones=(daily, orders(lambda row: row[0]), {**counted, "to_columns": {"day": "t", "total": 1}}),
        united=(full, halves, {**key, "sums": "amount"}),
        half_united=(orders(lambda row: row[0] != 1), halves, {"to_where": ["id < 100", None], "key": "id", "fail": 0.9}),
    ) == {
        "lost_timeless": ["FAIL: 0 rows without a time in t, where to has 50; 100% fewer."],
        "kept_timeless": [],
        "replaced": [f"FAIL: 0 of 20 id {WHEN} match those in to. 20 id are missing; 20 id are extra."],
        "one_replaced": ["WARN: 199 of 200 id match those in to. 1 id is missing; 1 id is extra."],
        "same_hash": ["FAIL: 0 of 1 id match those in to. 1 id is missing; 1 id is extra."],
        "retyped": [],
        "floats": [],
        "fraction": ["FAIL (n = 1.5): 0 rows, where to has 1; 100% fewer."],
        "total": [],
        "ones": [f"FAIL: the sum of total is 20 {WHEN}, where to has 19; 5.3% higher."],
        "united": [],
        "half_united": [
            "WARN: 199 rows, where to and to have 150; 33% more. 1 id is missing; 50 id are extra."
            " Also: 199 different id; 149 of 150 id match those in to and to.",
        ],
    }  # fmt: skip


@pytest.mark.core
def test_only_the_query_gives_the_rows(project):
    def phones(rows):
        return Table(COLUMNS.replace("id integer", "id text"), [(f"+4477009{i:05}", *rest) for i, *rest in rows])  # fmt: skip

    full, key = orders(), {**TIME, "key": "id"}
    lost = orders(lambda row: row[0] not in (3, 7, 43))
    dearer = orders(
        lambda row: row[0] != 2, [(*ROWS[2][:3], 99)], COLUMNS.replace("decimal(12,2)", "double")
    )
    daily = Table("t date, amount integer", [(YESTERDAY, 1)])
    halves = [orders(lambda row: row[2] == "b"), orders(lambda row: row[2] != "b")]
    tests = {
        "lost": (lost, full, key),
        "keyless": (lost, full, {"group_by": "shop"}),
        "mixed": (orders(lambda row: row[0] != 5, [ROWS[6], (999, *ROWS[0][1:])]), full, key),
        "dearer": (dearer, full, {**key, "sums": "amount"}),
        "timeless": (full, orders(more=[(None, None, "a", 1)]), key),
        "united": (orders(lambda row: row[0] > 1), halves, key),
        "mart": (daily, full, {**TIME, "rows": False, "sums": "amount", "judge_last": 1}),
        "phones": (phones(ROWS[1:]), phones(ROWS), key),
    }
    run = compared(project, tests)
    assert "4477009" not in run.output + json.dumps(run.results["phones"])
    assert "4477009" not in str(project.rows("select * from {schema}.tidegauge_outcomes"))
    selected = {name: project.engine.sql(findings(run, name)[0]["query"]) for name in tests}
    assert {
        name: Counter((row.get("tidegauge_problem"), row["id"]) for row in rows)
        for name, rows in selected.items()
    } == {
        "lost": {("missing", 3): 1, ("missing", 7): 1},
        "keyless": {("missing", 3): 1, ("missing", 7): 1, ("missing", 43): 1},
        "mixed": {("missing", 5): 1, ("repeated", 6): 2, ("extra", 999): 1},
        "dearer": {("changed", 2): 1},
        "timeless": {("missing", None): 1},
        "united": {("missing", 0): 1, ("missing", 1): 1},
        "mart": {(None, i): 1 for i in range(20)},
        "phones": {("missing", "+447700900000"): 1},
    }
    assert {row["shop"] for row in selected["lost"]} == {"c"}


def test_it_passes_only_where_an_oracle_finds_no_difference(project):
    def changed(rng, rows):
        at, rows = rng.randrange(len(rows)), list(rows)
        fresh = (rng.choice([None, 77]), rng.choice([None, CLOCK - DAY]), "a", 5)
        part = rng.randrange(4)
        edited = tuple(fresh[n] if n == part else value for n, value in enumerate(rows[at]))
        rows[at : at + 1] = rng.choice([[], [rows[at]], [rows[at]] * 2, [edited], [edited]])
        return rng.sample(rows, len(rows))

    def totals(rows):
        cells = {(t, shop) for _, t, shop, _ in rows}
        own = {cell: [row for row in rows if row[1:3] == cell] for cell in cells}
        return {
            cell: (len(rows), {row[0] for row in rows}, sum(row[3] for row in rows))
            for cell, rows in own.items()
        }

    rng = random.Random(31)
    times = [None, CLOCK - DAY, CLOCK - 2 * DAY]
    parent = [
        (rng.choice([None, *range(20)]), rng.choice(times), rng.choice(["a", "", None]), rng.randrange(1, 9))
        for _ in range(40)
    ]  # fmt: skip
    children = {f"m{n}": changed(rng, parent) for n in range(16)}
    to, given = Table(COLUMNS, parent), {**TIME, "key": "id", "sums": "amount", "group_by": "shop"}
    run = compared(project, {n: (Table(COLUMNS, rows), to, given) for n, rows in children.items()})
    agree = {name: totals(rows) == totals(parent) for name, rows in children.items()}
    assert {name: status == "pass" for name, status in run.statuses.items()} == agree
    assert set(agree.values()) == {True, False} and "error" not in run.statuses.values()


def test_rows_without_a_time_are_counted_where_they_cannot_be_compared(project):
    timeless = [(900, None, "a", 1)]
    auto = {**TIME, "baseline": "auto"}
    replaced = Table(COLUMNS, [(i + 1000, *rest) for i, *rest in ROWS])
    said = said_of(
        project,
        learnt=(orders(), orders(more=timeless), auto),
        older=(orders(more=timeless), orders(lambda row: row[0] < 100), TIME),
        lost=(orders(), orders(lambda row: row[0] < 100, timeless), TIME),
        partitioned=(orders(), orders(more=timeless), {**TIME, "partition_filter_on": "t"}),
        replaced=(replaced, orders(), {**auto, "key": "id"}),
    )
    note = "NOTE: rows without a time in t were not compared: it has {}, against {} in to."
    failure = "FAIL: 0 rows without a time in t, where to has 1; 100% fewer."
    assert said["learnt"] == [note.format(0, 1)] and note.format(1, 0) in said["older"]
    assert failure in said["lost"] and said["partitioned"] == [failure]
    assert said["replaced"][0].startswith(f"FAIL: 0 of 20 id {WHEN} match")


def test_the_usual_ratio_is_learnt(project):
    def counts(*each):
        return Table("t date", [YESTERDAY - DAY * back for back in range(len(each))], list(each))

    parent, auto = counts(*[2000] * 30), {**TIME, "baseline": "auto"}
    assert said_of(
        project,
        usual=(counts(1945, *[1940] * 29), parent, auto),
        lost=(counts(1785, *[1940] * 29), parent, auto),
        over=(counts(2001, *[1998] * 29), parent, auto),
        fanned=(counts(9000, *[6000] * 29), parent, auto),
        young=(counts(5, 1940), counts(2000, 2000), auto),
    ) == {
        "usual": [],
        "lost": [f"FAIL: 1,785 rows {WHEN}, where to has 2,000, which usually makes 1,940; 8.0% fewer."],
        "over": [f"WARN: 2,001 rows {WHEN}, where to has 2,000, which usually makes 1,998; 0.2% more."],
        "fanned": [f"FAIL: 9,000 rows {WHEN}, where to has 2,000, which usually makes 6,000; 50% more."],
        "young": ["NOTE: still learning its usual ratio to to; it needs 7 days of history."],
    }  # fmt: skip


def test_a_wrong_argument_is_named(project):
    full = orders()
    said = said_of(
        project,
        a=(full, full, {"rows": False}),
        b=(full, full, {"baseline": "auto"}),
        c=(full, Table("n integer", [1]), {"sums": "amount"}),
        d=(full, full, {"to_columns": {"total": "amount"}}),
        e=(full, full, {"sums": "amount", "to_columns": {"amount": "count(distinct id)"}}),
        f=(full, [full, orders()], {"to_where": ["id > 1"]}),
    )
    assert "must be a column, SQL for one row's value, or count(*)" in said["e"][0]
    assert "to_where must be one value, or a list with one for each table of to" in said["f"][0]
    assert "with `rows: false` it needs sums or a key" in said["a"][0]
    assert "`baseline: auto` needs a timestamp_column" in said["b"][0]
    assert (
        "(if a column has another name there, give that in to_columns): each of sums must be one of its columns (n)"
        in said["c"][0]
    )
    assert (
        'each key of to_columns must be a column that another argument names; got "total"'
        in said["d"][0]
    )


def pipeline(project, condition="true", **arguments):
    project.load(raw_orders=orders())
    project.models(
        staged=f"{{{{ config(materialized='ephemeral') }}}} select * from {project.schema}.raw_orders",
        parent="select * from {{ ref('staged') }}",
        fact=f"select * from {{{{ ref('parent') }}}} where {condition}",
        mart="select count(*) as n from {{ ref('fact') }}",
    )
    project.test_models(
        parent=[declare("reconcile", "first", to="ref('staged')")],
        fact=[declare("reconcile", "agrees", to="ref('parent')", **arguments)],
    )


@pytest.mark.real_dbt
def test_in_a_build_it_stops_what_is_downstream(project):
    pipeline(project, "id <> 3", **TIME)
    run = project.dbt("build", at=CLOCK, code=1)
    assert [run.statuses[name] for name in ("first", "agrees", "mart")] == [
        "pass",
        "fail",
        "skipped",
    ]
    assert run.said[0].startswith(f"FAIL fact: 19 rows {WHEN}, where parent has 20; 5.0% fewer.")
    assert project.dbt("build", "-s", "parent", at=CLOCK).said == [
        "NOTE fact: not compared with parent, because this invocation left fact out."
    ]


@pytest.mark.real_dbt
def test_a_parents_task_leaves_the_comparing_to_the_childs(project):
    project.load(raw_orders=orders())
    project.test_sources(raw_orders=[])
    project.write("models/staging/stg.sql", "{{ config(tags='early') }} select * from {{ source('raw', 'raw_orders') }}")  # fmt: skip
    project.models(fact="select * from {{ ref('stg') }} where id <> 3")
    project.test_models(
        stg=[declare("reconcile", "first", to="source('raw', 'raw_orders')")],
        fact=[declare("reconcile", "agrees", to=["ref('stg')"], **TIME)],
    )
    note = "NOTE {0}: not compared with {1}, because this invocation left {0} out."
    built = project.dbt("build", "-s", "source:raw", at=CLOCK)
    assert built.said == [note.format("stg", "raw.raw_orders")]
    project.dbt("run", "-s", "stg", at=CLOCK)
    for selectors in ["stg"], ["+stg", "tag:early", "models/staging", "fqn:shop.staging"]:
        tested = project.dbt("test", "-s", *selectors, at=CLOCK)
        assert tested.about("fact") == [note.format("fact", "stg")]
    project.dbt("run", "-s", "fact", at=CLOCK)
    for selectors in ["fact"], ["stg+"], ["stg", "agrees"], ["test_name:reconcile"]:
        assert project.dbt("test", "-s", *selectors, at=CLOCK, code=1).statuses["agrees"] == "fail"


def test_it_can_be_replayed_snoozed_and_accepted(project):
    pipeline(project, "id not in (3, 43)", **TIME)
    project.dbt("build", at=CLOCK, code=1)
    replayed = project.backtest("-s", "agrees", at=CLOCK)
    assert [row["bucket_start"] for row in replayed if row["level"] == "fail"] == [
        "2024-03-10",
        "2024-03-12",
    ]
    project.tidegauge("snooze", "-s", "agrees", "--from", "2024-03-12", "--to", "2024-03-12")
    assert project.dbt("test", at=CLOCK, code=1).said == [
        "FAIL fact: 19 rows on Sun 2024-03-10, where parent has 20; 5.0% fewer."
    ]
    project.tidegauge("accept", at=CLOCK)
    assert project.dbt("test", at=CLOCK).said == []
    pipeline(project, "false", **TIME)  # only the accepted difference is allowed
    assert project.dbt("build", at=CLOCK, code=1).results["agrees"]["failures"] == 9

    pipeline(project, "id not in (3, 43)")
    project.dbt("test", at=CLOCK, code=1)
    project.tidegauge("accept", at=CLOCK)
    assert project.dbt("test", at=CLOCK).said == []
    pipeline(project, "id > 2")
    assert project.dbt("build", at=CLOCK, code=1).said == [
        "FAIL fact: 197 rows, where parent has 200; 1.5% fewer."
    ]
