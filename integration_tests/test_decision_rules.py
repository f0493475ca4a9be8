"""What the macros snooze, accept and prune refuse and do, and what a reused test counts for."""

import re

import pytest

from harness import ONCE
from harness.inprocess import Refused
from harness.lives import COUNTED, TIME, Life, at, counts, date

pytestmark = [pytest.mark.only("duckdb", reason=ONCE), pytest.mark.without("dbt2", reason=ONCE)]
DAY = {"from": date(-1), "to": date(-1)}


def halved(today=0):
    return counts(lambda day: 500 if day < -1 else 250, today)


def stored(life):
    tables = "notes", "outcomes"
    return [life.sql(f"select count(*) from store.tidegauge_{name}") for name in tables]


@pytest.fixture(scope="module")
def failing():
    life = Life(
        rows=("volume", COUNTED),
        days=("has_no_time_gaps", {"column_name": "t"}),
        fresh=("freshness", {**TIME, "fail_after": "1 hour"}),
    )
    life.on(0, halved())
    life.declare("new", "volume", **TIME)
    return life


@pytest.mark.parametrize(
    ("macro", "arguments", "error"),
    [
        ("snooze", {"select": "rwos", **DAY}, '"rwos" is neither one of our tests nor a table'),
        ("snooze", {"select": ["rows", "order"], **DAY}, '"order" is neither'),
        ("snooze", {"select": [], **DAY}, "select must be the name of a test or a table"),
        ("accept", {"select": ""}, "select must be the name of a test or a table"),
        ("snooze", {"selcet": "rows", **DAY}, 'each argument must be select, from, to, .*; got "selcet"'),
        ("accept", {"select": "rows", **DAY}, 'each argument must be .*; got "to"'),
        ("snooze", {"select": "rows", "from": date(-1)}, "a snooze needs both from and to"),
        ("snooze", {**DAY, "from": "2024-02-30"}, "from must be a real date, year first"),
        ("accept", {"from": "03/04/2024"}, "from must be a real date, year first"),
        ("snooze", {**DAY, "to": "2024-03-05 10:00"}, "to must be a date without a time"),
        ("snooze", {**DAY, "from": date(1)}, "from 2024-03-05 is after to 2024-03-03"),
        ("snooze", {"select": ["rows", "new"], **DAY}, "no run of new on record"),
        ("accept", {"select": "new"}, "no run of new on record"),
        ("snooze", {"select": "days", **DAY}, "days is a gap test"),
        ("snooze", {"select": "fresh", **DAY}, "a fixed limit on freshness cannot be snoozed"),
        ("accept", {"select": "fresh"}, "a fixed limit on freshness cannot be accepted"),
        ("accept", {"group": "DE"}, "group must be COLUMN=VALUE"),
        ("accept", {"group": ["a=1", "A=2"]}, "one value for each column"),
        ("accept", {"group": {"land": "DE"}}, "no selected test has groups or segments of land"),
        ("accept", {"undo": "1234abcd"}, "no selected test has the id 1234abcd"),
        ("accept", {"undo": "1234abcd", "list": True}, "list or undo, not both"),
        ("prune", {}, "keep must be a duration"),
        ("prune", {"keep": "1 second", "select": "rows"}, '"rows" is no table'),
        ("prune", {"keep": "1 second", "select": []}, "select must be the name"),
        ("prune", {"keep": "1 second", "only": "orders"}, "each argument must be keep or select"),
    ],
)  # fmt: skip
def test_a_wrong_argument_is_named_and_changes_nothing(failing, macro, arguments, error):
    before = stored(failing)
    with pytest.raises(Refused, match=error):
        failing.operate(macro, at(1), arguments)
    assert stored(failing) == before


def test_another_targets_run_is_not_this_ones(failing):
    with pytest.raises(Refused, match="this target has no run of rows"):
        failing.operate("accept", at(0), {"select": "rows"}, target="dev")


@pytest.mark.parametrize("select", ["rows", "orders", "raw.orders", ["source:raw.orders"], None])
def test_a_snooze_by_any_name_holds_until_it_is_undone(select):
    life = Life(rows=("volume", COUNTED))
    assert life.on(0, halved())["rows"].status == "fail"
    life.declare("new", "volume")
    said = life.operate("snooze", at(0), {"select": select, "reason": "it's", "by": "Ana", **DAY})
    assert said[0] == "Snoozed 2024-03-03 to 2024-03-03 for 1 test: volume on raw.orders."
    assert ("NOTE left out, since no run is on record: new." in said) == (select != "rows")
    assert life.run(at(0), "rows")["rows"].status == "pass"
    [id_] = re.findall(r'undo: "(\w+)"', said[-1])
    [_, listed] = life.operate("snooze", at(0), {"list": True})
    assert re.match(rf"{id_} . raw.orders . volume .* it's . Ana ", listed)
    life.operate("snooze", at(0), {"undo": id_})
    assert life.run(at(0), "rows")["rows"].status == "fail"
    assert life.operate("snooze", at(0), {"list": True}) == ["No snooze is in force."]


def test_an_acceptance_begins_at_the_flagged_day_of_the_tests_own_zone():
    life = Life(
        rows=("volume", {**COUNTED, "timezone": "Asia/Tokyo"}), shape=("schema_changes", {})
    )
    assert life.on(0, halved())["rows"].status == "fail"
    assert "1 test: volume on raw.orders" in life.operate("accept", at(0), {})[0]
    [(since,)] = life.sql("select body::json->>'since' from store.tidegauge_notes")
    assert float(since) == 1709391600  # 2024-03-03 00:00 in Tokyo
    assert life.on(1, halved(1))["rows"].status == "pass"
    assert life.operate("accept", at(1), {})[0].startswith("Nothing to accept")


def test_columns_are_accepted_as_the_last_run_saw_them():
    life = Life(shape=("schema_changes", {}))
    many = ", ".join(f"1 as c{i}" for i in range(30))
    life.on(0, f"select 1 as id, 1 as kept, {many}")
    assert len(life.on(1, "select 'a' as id, 1 as kept")["shape"].findings) == 20  # of 31
    life.load(orders="select 'a' as id")
    life.operate("accept", at(1), {"select": "shape"})
    assert [one["column_name"] for one in life.on(2)["shape"].findings] == ["kept"]


def test_every_flagged_group_gets_a_new_fitted_baseline_or_only_the_one_named():
    life = Life(shops=("volume", {"baseline": "fitted", "group_by": "shop"}))
    life.on(0, "select 's' || i % 30 as shop from range(3000) r(i)")
    medians = {f"\x1f=s{i}": 300 for i in range(30)}
    life.decide("shops", "baseline", at(0), medians=medians)
    life.on(1)
    life.operate("accept", at(1), {"group": {"shop": "s0"}})
    life.on(2)
    flagged = "select series from store.tidegauge_measurements where level = 'fail' and measured_at = '{}'"
    assert {series for (series,) in life.sql(flagged.format(at(2)))} == medians.keys() - {"\x1f=s0"}
    life.operate("accept", at(2), {})
    assert life.on(3)["shops"].status == "pass"


def test_prune_keeps_to_the_named_table():
    life = Life(mine=("volume", {}), other=("volume", {"table": "others"}))
    life.load(others="select 1 as id")
    life.on(0, "select 1 as id")
    [said] = life.operate("prune", at(9), {"keep": "1 week", "select": "orders"})
    assert re.match(
        r"Removed \d rows older than 2024-03-06 06:00 UTC: 1 from tidegauge_outcomes", said
    )
    assert life.sql("select test_name from store.tidegauge_outcomes") == [("other",)]


@pytest.mark.parametrize("status", ["reused", "no-op", "pass"])
def test_a_test_that_dbt_reused_without_compiling_it_is_no_pass(status):
    life = Life(rows=("volume", {}), fresh=("freshness", TIME))
    life.load(orders=halved())
    life.run(at(0), "rows", reported={"fresh": status})
    assert "WARN dbt reused 1 test, which judged nothing: fresh." in life.said[-1]
    assert life.sql("select test_name from store.tidegauge_outcomes") == [("rows",)]


def test_one_that_dbt_compiled_first_is_recorded_with_its_own_verdict():
    life = Life(rows=("volume", COUNTED))
    life.on(0, halved(), reported={"rows": "reused"})
    assert life.said[0].startswith("tidegauge FAIL raw.orders: 250 ")
    assert life.sql("select status from store.tidegauge_outcomes") == [("fail",)]


def test_undoing_an_acceptance_takes_back_the_runs_that_it_let_pass():
    mean = {"metric": "mean", "column": "price", "anomaly": {"relative": 0.2}}
    life = Life(checks=("metrics", {"checks": [mean]}), columns=("column_anomaly", {}))

    def statuses(day, price):
        found = life.on(day, f"select {price} as price from range(30)")
        return [one.status for one in found.values()]

    statuses(0, 12)
    assert statuses(1, 36) == ["fail", "warn"]
    life.operate("accept", at(1), {})
    assert statuses(2, 36) == ["pass", "pass"]
    [(id_,)] = life.sql("select distinct note_id from store.tidegauge_notes")
    life.operate("accept", at(2), {"undo": id_})
    assert [statuses(3, 36), statuses(4, 12)] == [["fail", "warn"], ["pass", "pass"]]


def test_an_acceptance_says_from_when_and_what_it_left_out():
    life = Life(
        rows=("volume", {**COUNTED, "group_by": "shop"}),
        fresh=("freshness", {**TIME, "fail_after": "1 hour"}),
    )
    table = f"select *, 'a' as shop from ({halved()})"
    life.on(0, table)
    life.operate("accept", at(0), {"select": ["rows", "fresh"], "from": "3rd March 2024"})
    assert life.said[:3] == [
        "tidegauge: Accepted the new level from 2024-03-03 for 1 test: volume on raw.orders.",
        "tidegauge: Limits set in YAML still apply.",
        "tidegauge: NOTE left out, since its limit is fixed in YAML: fresh.",
    ]
    after = life.on(0)["rows"]
    assert (after.status, after.notes) == ("pass", [])
