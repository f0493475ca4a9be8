"""snooze and accept, and what a test remembers of its last run."""

import datetime as dt
import re

import pytest

from harness import CLOCK, YESTERDAY, Table, daily, declare

pytestmark = pytest.mark.stand_in
STAMP = {"timestamp_column": "created_at"}
DAY = dt.timedelta(1)


def id_in(done):
    return re.search(r"--undo (\w+)", done.stdout)[1]


@pytest.mark.real_dbt
def test_a_snooze_can_be_listed_and_undone(project):
    project.load(orders=daily([100] * 30 + [10, 10]), other=daily([100] * 30 + [10]))
    project.test_sources(
        orders=[declare("volume", "a", **STAMP)], other=[declare("volume", "b", **STAMP)]
    )
    reason = "it's {{ broken }} \\ 100%"
    made = project.tidegauge(
        "snooze",
        "-s",
        "source:raw.orders",
        "--from",
        "2024-03-11",
        "--to",
        "2024/03/12",
        "--reason",
        reason,
    )
    run = project.dbt("test", at=CLOCK, code=1)
    assert run.statuses == {"a": "pass", "b": "fail"}
    assert run.about("orders") == ["NOTE raw.orders: excluded or snoozed, so not judged."]
    assert re.search(
        rf"{id_in(made)} .* 2024-03-11 +2024-03-12 +{re.escape(reason)}",
        project.tidegauge("snooze", "--list").stdout,
    )

    project.tidegauge("snooze", "--undo", id_in(made))
    assert project.dbt("test", at=CLOCK, code=1).statuses == {"a": "fail", "b": "fail"}
    assert (
        "no selected test has the id"
        in project.tidegauge("snooze", "--undo", id_in(made), code=2).stderr
    )


def test_accept_makes_a_step_normal_and_keeps_watch(project):
    def shops(days):
        rows = [(YESTERDAY + DAY * (days - i), "a") for i in range(30 + days)]
        rows += [(YESTERDAY - DAY * i, "closed") for i in range(3, 30)]
        return Table("created_at date, shop text", rows, [50] * len(rows))

    def load(*more):
        last = YESTERDAY + DAY * len(more)
        project.load(
            up=daily([100] * 40 + [300] * 2 + [3 * n for n in more], last),
            down=daily([400] * 40 + [100, *more], last),
            fitted=daily([400] * 40 + [100, *more], last),
            steady=daily([100] * 41 + list(more), last),
            shops=shops(len(more)),
        )

    load()
    project.test_sources(
        **{name: [declare("volume", name, **STAMP)] for name in ("up", "down", "steady")},
        fitted=[declare("volume", "fitted", **STAMP, baseline="fitted")],
        shops=[declare("volume", "shops", **STAMP, group_by="shop")],
    )
    project.tidegauge("refit", at=CLOCK)
    stepped = dict.fromkeys(["up", "down", "fitted", "shops"], "fail") | {"steady": "pass"}
    assert project.dbt("test", at=CLOCK, code=1).statuses == stepped

    made = project.tidegauge("accept", at=CLOCK)
    assert "4 tests" in made.stdout
    assert set(project.dbt("test", at=CLOCK).statuses.values()) == {"pass"}
    load(101)
    assert set(project.dbt("test", at=CLOCK + DAY).statuses.values()) == {"pass"}
    load(101, 50)
    halved = dict.fromkeys(["up", "down", "fitted", "steady"], "fail") | {"shops": "pass"}
    assert project.dbt("test", at=CLOCK + 2 * DAY, code=1).statuses == halved

    assert project.tidegauge("accept", "--list").stdout.count("2024-03-12") == 4
    project.tidegauge("accept", "--undo", id_in(made))
    assert project.dbt("test", at=CLOCK, code=1).statuses == stepped


def test_lost_days_warn_until_accepted(project):
    project.load(orders=daily([100] * 60), rolling=daily([100] * 60))
    project.test_sources(
        **{name: [declare("volume", name, **STAMP)] for name in ("orders", "rolling")}
    )
    project.dbt("test", at=CLOCK - 3 * DAY)
    project.load(orders=daily([100] * 30 + [0] * 2 + [100] * 28), rolling=daily([100] * 30))
    run = project.dbt("test", at=CLOCK)
    assert run.about("orders") == [
        "WARN raw.orders: lost the rows of 2 days that an earlier run saw (2024-02-12 to"
        " 2024-02-13)."
        " If that is meant, run `tidegauge accept`.",
    ]
    assert project.dbt("test", at=CLOCK).statuses == {"orders": "warn", "rolling": "warn"}

    project.tidegauge("accept", at=CLOCK)
    assert project.dbt("test", at=CLOCK).said == []
    project.load(rolling=daily([100] * 30, YESTERDAY + DAY))
    assert project.dbt("test", "-s", "rolling", at=CLOCK + DAY).said == []
    project.load(rolling=daily([100] * 20, YESTERDAY + DAY))
    assert project.dbt("test", "-s", "rolling", at=CLOCK + DAY).statuses == {"rolling": "warn"}


def test_tests_judged_run_by_run_can_be_snoozed_and_accepted(project):
    def build(count, day, code=0):
        project.models(items=f"select i from {project.engine.integers(count)}")
        statuses = project.dbt("build", at=CLOCK + day * DAY, code=code).statuses
        return {statuses[name] for name in ("whole", "runs", "checks")}

    checks = [{"metric": "size", "anomaly": {"relative": 0.3}}]
    project.test_models(
        items=[
            declare("volume", "whole"),
            declare("run_anomaly", "runs"),
            declare("metrics", "checks", checks=checks),
        ]
    )
    assert build(1000, 0) == {"pass"}
    project.tidegauge("snooze", "--from", "2024-03-14", "--to", "2024-03-14")
    assert build(10, 1) == {"pass"}
    assert build(1000, 2) == {"pass"}  # the snoozed run taught nothing
    assert build(400, 3, code=1) == {"fail"}
    project.tidegauge("accept")
    assert set(project.dbt("test", at=CLOCK + 3 * DAY).statuses.values()) == {"pass"}
    assert build(400, 4) == {"pass"}
    assert build(100, 5, code=1) == {"fail"}
