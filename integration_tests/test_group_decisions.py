"""`snooze --group` and `accept --group` clear one group, segment or column, and leave the others."""

import datetime as dt
import re

import pytest

from harness import CLOCK, ONCE, YESTERDAY, Table, declare

pytestmark = pytest.mark.stand_in
SHOPS = ["it's", "B", None, "d", "e", "f", "g", "h", "i", "j", "k", "l"]
TIME = {"timestamp_column": "created_at"}


def orders(gone=(), days=45):
    """Those shops have no rows for two days, in which `a` and `b` are NULL."""
    rows = [
        (CLOCK - dt.timedelta(back), shop, *[None if gone and back <= 2 else 1] * 2)
        for back in range(1, days)
        for shop in SHOPS
        if back > 2 or shop not in gone
    ]
    return Table("created_at timestamp, shop text, a integer, b integer", rows, [100] * len(rows))


def flagged(run, table):
    lines = [line for line in run.about(table) if not line.startswith("NOTE")]
    return sorted("".join(re.match(r"\w+ raw\.\w+(?:\.(\w+))?(?: \(shop = (.*?)\))?", line).groups("")) for line in lines)  # fmt: skip


@pytest.mark.parametrize("decision", ["snooze", "accept"])
def test_one_is_cleared_and_the_others_stand(project, decision):
    size = [{"metric": "size", "anomaly": {"relative": 0.2}}]
    tests = {
        "groups": declare("volume", "groups", **TIME, group_by="shop", judge_hours=False),
        "segments": declare("volume", "segments", **TIME, segments="shop", warn=0.4, fail=0.5),
        "columns": declare("column_anomaly", "columns", **TIME, columns=["a", "b"]),
        "fresh": declare("freshness", "fresh", **TIME, group_by="shop"),
        "whole": declare("volume", "whole", group_by="shop"),
        "checks": declare("metrics", "checks", group_by="shop", checks=size),
    }
    project.test_sources(**{name: [test] for name, test in tests.items()})
    project.load(whole=orders(days=11), checks=orders(days=11))
    project.dbt("test", "--select", "whole", "checks", at=CLOCK - dt.timedelta(3))
    project.load(**dict.fromkeys(["groups", "segments", "columns", "fresh"], orders(SHOPS[:3])))
    shrunk = Table("shop text", SHOPS, [100] * 3 + [1000] * 9)
    project.load(whole=shrunk, checks=shrunk)
    run = project.dbt("test", at=CLOCK, code=1)
    assert {name: flagged(run, name) for name in tests} == {
        name: ["a", "b"] if name == "columns" else ["B", "NULL", "it's"] for name in tests
    }

    days = ["--from", YESTERDAY, "--to", CLOCK.date()] if decision == "snooze" else []
    for group in "shop=IT'S", "SHOP=null", "column_name=a":
        said = project.tidegauge(decision, "--group", group, "--by", "Ana", *days, at=CLOCK).stdout
    run = project.dbt("test", at=CLOCK, code=1)
    assert {name: flagged(run, name) for name in tests} == {
        name: ["b"] if name == "columns" else ["B"] for name in tests
    }
    assert re.search(r"raw.columns +column_anomaly +column_name = a .* Ana ", project.tidegauge(decision, "--list", at=CLOCK).stdout)  # fmt: skip
    project.tidegauge(decision, "--undo", said.split()[-1], at=CLOCK)
    assert flagged(project.dbt("test", "--select", "columns", at=CLOCK), "columns") == ["a", "b"]


@pytest.mark.real_dbt
@pytest.mark.only("duckdb", reason=ONCE)
def test_a_group_that_vanished_is_forgiven_alone(project):
    project.test_sources(
        fresh=[declare("freshness", "fresh", **TIME, group_by="shop", warn_after="9 days")]
    )
    project.load(fresh=orders(days=3))
    project.dbt("test", at=CLOCK)
    project.load(fresh=orders(SHOPS[:2], days=3))
    assert flagged(project.dbt("test", at=CLOCK), "fresh") == ["B", "it's"]
    project.tidegauge("accept", "--group", "shop=B", at=CLOCK)
    for _ in range(2):
        assert flagged(project.dbt("test", at=CLOCK), "fresh") == ["it's"]
    error = project.tidegauge("accept", "--group", "land=DE", code=2).stderr
    assert "no selected test has groups or segments of land; they have shop" in error
