"""`volume` without a timestamp column, across runs."""

import datetime as dt

import pytest

from harness import CLOCK, Table, declare

pytestmark = pytest.mark.stand_in


def sized(count):
    return Table("n bigint", [count])


def play(project, runs, hours, **arguments):
    """`runs` gives each table's count at each run. Returns each table's statuses, and the runs."""
    project.test_sources(
        **{name: [declare("volume", name, count_column="n", **arguments)] for name in runs}
    )
    done = []
    for i, hour in enumerate(hours):
        project.load(**{name: sized(counts[i]) for name, counts in runs.items()})
        done.append(project.dbt("test", at=CLOCK + dt.timedelta(hours=hour), code=None))
    return {name: " ".join(run.statuses[name] for run in done) for name in runs}, done


@pytest.mark.real_dbt
def test_the_baseline_is_the_last_run_that_did_not_fail(project):
    statuses, runs = play(
        project,
        {
            "dropped": [1000, 400, 400, 1010],
            "sagged": [1000, 880, 880, 880],
            "doubled": [1000, 2000, 1000, 1000],
            "emptied": [1000, 0, 0, 1000],
            "growing": [1000, 1090, 1180, 1270],
        },
        [0, 24, 25, 48],
    )
    assert statuses == {
        "dropped": "pass fail fail pass",
        "sagged": "pass warn warn warn",
        "doubled": "pass fail pass pass",
        "emptied": "pass fail fail pass",
        "growing": "pass pass pass pass",
    }
    assert runs[2].about("dropped") == [
        "FAIL raw.dropped: 400 n, expected 1,000 (normal: 900 to 1,100); 60% low."
    ]


def test_a_missed_or_doubled_load_shows_on_a_year_of_them(project):
    year = 365_000
    names = ["steady", "missed", "doubled", "late"]
    play(project, dict.fromkeys(names, (year,)), [-24 * 11])
    project.copy_last_run(
        "measurements", {day: year + 1000 * day + day % 3 * 20 for day in range(1, 11)}
    )
    end = year + 10_020
    statuses, runs = play(
        project,
        {
            "steady": [end + 1000, end + 1000, end + 2030],
            "missed": [end, end, end + 1000],
            "doubled": [end + 2000, end + 2000, end + 2000],
            "late": [end, end + 1000, end + 2000],
        },
        [0, 6, 24],
    )
    assert statuses == {
        "steady": "pass pass pass",
        "missed": "warn warn fail",
        "doubled": "fail fail fail",
        "late": "warn pass pass",
    }
    assert runs[0].about("missed") == [
        "WARN raw.missed: 375,020 n, and none added for 24 hours; it usually grows every 24 hours."
    ]
    assert runs[0].about("doubled") == [
        "FAIL raw.doubled: 377,020 n: 2,000 added in 24 hours, where it usually grows by 1,020."
    ]


def test_a_group_that_vanishes_fails_until_accepted(project):
    project.test_sources(orders=[declare("volume", "a", group_by="shop")])
    project.load(orders=Table("shop text", ["a", "b"], [50, 30]))
    project.dbt("test")
    project.load(orders=Table("shop text", ["a", "new"], [50, 5]))
    assert (
        project.dbt("test", code=1).said[0]
        == "FAIL raw.orders (shop = b): 0 rows, expected 30 (normal: 28 to 32); 100% low."
    )
    project.tidegauge("accept")
    assert project.dbt("test").said == []
