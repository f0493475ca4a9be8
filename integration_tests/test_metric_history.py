"""Stored metrics: history checks, partition states, and reading it all back."""

import datetime as dt
import json

import numpy as np
import pytest

from harness import CLOCK, Table, declare
from harness.programs import call
from tidegauge.metrics import load_history

pytestmark = pytest.mark.stand_in
DAY = dt.timedelta(1)


def names(project, rows, nulls=0):
    return (
        f"select i, case when i > {nulls} then 'x' end as name from {project.engine.integers(rows)}"
    )


def test_history_rules(project):
    def filled(anomaly):
        return {"metric": "completeness", "column": "name", "anomaly": anomaly}

    checks = {
        "few": filled({"absolute": 0.01}),
        "many": filled({"absolute": 0.01}),
        "flat": filled({"deviations": 3}),
        "same": filled({"deviations": 3}),
        "auto_few": filled("auto"),
        "auto_many": filled("auto"),
    }
    project.test_sources(
        **{name: [declare("metrics", name, checks=[check])] for name, check in checks.items()}
    )
    project.load(**dict.fromkeys(checks, names(project, 1000)))
    first = project.dbt("test", at=CLOCK - 14 * DAY)
    assert first.said == [
        "NOTE 6 tests are still learning; `tidegauge check` says what each needs."
    ]
    project.copy_last_run("measurements", dict.fromkeys(range(1, 14), 1))

    nulls = {"few": 5, "many": 200, "flat": 1, "same": 0, "auto_few": 5, "auto_many": 200}
    project.load(**{name: names(project, 1000, count) for name, count in nulls.items()})
    for _ in range(2):  # a flagged value is not history
        run = project.dbt("test", at=CLOCK, code=1)
        assert {name for name, status in run.statuses.items() if status != "pass"} == {
            "many",
            "flat",
            "auto_many",
        }
    assert run.about("many") == [
        "FAIL raw.many: completeness of name is 80%, expected 100% (normal: 99% to 100%)."
    ]


def test_auto_follows_growth_and_weekdays(project):
    checks = [{"metric": "sum", "column": "n", "anomaly": "auto"}]
    shapes = {
        "growth": lambda day: 1000 + 200 * day,
        "weekly": lambda day: 100 if day % 7 == 0 else 1000,
    }
    tables = [f"{shape}_{state}" for shape in shapes for state in ("normal", "doubled")]
    project.test_sources(**{name: [declare("metrics", name, checks=checks)] for name in tables})
    project.load(**{name: Table("n integer", [shapes[name[:6]](0)]) for name in tables})
    project.dbt("test", at=CLOCK - 35 * DAY)
    for shape, value in shapes.items():
        project.copy_last_run(
            "measurements", {day: value(day) for day in range(1, 35)}, f"node_id like '%{shape}%'"
        )
    project.load(
        **{
            name: Table("n integer", [shapes[name[:6]](35) * (2 if "doubled" in name else 1)])
            for name in tables
        }
    )
    assert project.dbt("test", at=CLOCK, code=1).statuses == {
        name: "fail" if "doubled" in name else "pass" for name in tables
    }


@pytest.mark.real_dbt
def test_history_follows_the_check_and_its_tags(project):
    size = {"metric": "size", "anomaly": {"relative": 1.0}}
    tags = {"who": 'o\'neil "x"', "n": 1}
    project.load(orders=names(project, 2))
    project.test_sources(
        orders=[
            declare(
                "metrics", "a", checks=[size, {"metric": "sum", "column": "i"}], metric_tags=tags
            )
        ]
    )
    project.dbt("test", at=CLOCK - DAY, tidegauge_tags={"job": "nightly"})

    project.load(orders=names(project, 5))
    edited = [{"metric": "mean", "column": "i"}, {**size, "max": 100}]
    project.test_sources(
        orders=[
            declare("metrics", "edited", checks=edited, metric_tags=tags),
            declare("metrics", "other_tags", checks=[size], metric_tags={"n": 2}),
        ]
    )
    assert project.dbt("test", at=CLOCK, code=1).statuses == {
        "edited": "fail",
        "other_tags": "pass",
    }

    [(stored,)] = project.rows(
        "select tags from {schema}.tidegauge_metric_history where metric = 'sum'"
    )
    assert json.loads(stored) == {"job": "nightly", "n": "1", "who": 'o\'neil "x"'}
    place = {"project_dir": project.folder, "profiles_dir": project.folder}
    frame = call(load_history, **place, metric="size", tags={"n": 1})
    assert list(frame) == [
        "measured_at",
        "tags",
        "node_id",
        "metric",
        "entity",
        "instance",
        "value",
    ]
    assert [(str(at), value) for at, value in zip(frame.measured_at, frame.value, strict=True)] == [
        ("2024-03-12 12:00:00+00:00", 2),
        ("2024-03-13 12:00:00+00:00", 5),
    ]
    assert list(call(load_history, **place, until="2024-03-13").metric) == ["size", "sum"]


def test_a_histogram_keeps_its_1000_commonest_values(project):
    values = [f"v{i:04}" for i in range(1200)] + ["it's", None]
    project.load(orders=Table("v text", values, [1] * 1200 + [7, 5]))
    project.test_sources(
        orders=[declare("metrics", "a", checks=[{"metric": "histogram", "column": "v"}])]
    )
    project.dbt("test")
    bins = dict(
        project.rows(
            "select instance, value from {schema}.tidegauge_metric_history"
            " where metric = 'histogram_bin'"
        )
    )
    assert len(bins) == 1001 and sum(bins.values()) == 1212
    assert (bins["v = it's"], bins["v is null"], bins["v (other values)"]) == (7, 5, 202)


def latest_values(project):
    history = "{schema}.tidegauge_metric_history"
    latest = f"(select max(measured_at) from {history})"
    return dict(project.rows(f"select metric, value from {history} where measured_at = {latest}"))


@pytest.mark.parametrize("kind", ["date", "text"])
def test_partitions_are_scanned_once_and_merged(project, kind):
    def build(rows, *args):
        table = Table(
            f"day {kind}, x bigint, y double",
            [(day and f"2024-03-{day:02}", x, x % 7 / 3) for day, x in rows],
        )
        project.load(orders=table)
        project.dbt("build", *args)
        return latest_values(project)

    def full_scan(rows, distinct=None):
        x = np.array([x for _, x in rows])
        values = {
            "size": len(x),
            "minimum": x.min(),
            "mean": x.mean(),
            "standard_deviation": x.std(),
        }
        more = {
            "correlation": np.corrcoef(x, x % 7 / 3)[0, 1],
            "count_distinct": distinct or len(set(x)),
        }
        # Redshift's covariance comes from the variance of x + y, which rounds y beside a large x.
        room = {"correlation": 1e-7} if project.engine.dialect == "redshift" else {}
        return {k: pytest.approx(v, rel=room.get(k, 1e-9)) for k, v in (values | more).items()}

    checks = [
        {"metric": name, "column": "x"}
        for name in ("minimum", "mean", "standard_deviation", "count_distinct")
    ]
    checks += [{"metric": "size"}, {"metric": "correlation", "columns": ["x", "y"]}]
    project.test_sources(orders=[declare("metrics", "a", checks=checks, partition_by="day")])
    big = 10**9
    first = [(2, big + 1), (4, big + 2), (5, big + 3)]
    assert build(first)["standard_deviation"] == pytest.approx(0.816496580927726, rel=1e-12)

    # Day 2 changes unseen. Day 5 is rescanned; days 1, 3 and 6 are new; NULL is always read.
    added = [(5, big + 9), (1, big + 20), (3, big - 4), (6, big + 50), (None, big + 6)]
    assert build([(2, 0), *first[1:], *added]) == full_scan(first + added)
    without_6 = [row for row in first + added if row[0] != 6]
    assert build(without_6) == full_scan(without_6)
    checks.reverse()
    project.test_sources(orders=[declare("metrics", "a", checks=checks, partition_by="day")])
    assert build(without_6[1:]) == full_scan(without_6, distinct=6)
    assert build(without_6[1:], "--full-refresh") == full_scan(without_6[1:])
    assert build(without_6[1:]) == full_scan(without_6[1:])


def test_a_full_refresh_drops_the_states_of_earlier_checks(project):
    def build(first_day, metrics, *args, partition_by="day"):
        project.load(orders=Table("day integer, x integer", [(1, first_day), (2, 10)]))
        project.test_sources(
            orders=[
                declare(
                    "metrics",
                    metric,
                    checks=[{"metric": metric, "column": "x"}],
                    partition_by=partition_by,
                )
                for metric in metrics
            ]
        )
        project.dbt("build", *args)
        return latest_values(project)

    all_three = ["sum", "minimum", "mean"]
    assert build(2, all_three) == {"sum": 12, "minimum": 2, "mean": 6}
    assert build(4, ["minimum", "mean"], "--full-refresh") == {"minimum": 4, "mean": 7}
    # Day 1 changes again, which only the test without stored states can see.
    assert build(6, all_three) == {"sum": 16, "minimum": 4, "mean": 7}
    assert build(8, ["sum"], "--full-refresh", partition_by=None) == {"sum": 18}
    assert build(8, all_three) == {"sum": 18, "minimum": 8, "mean": 9}
