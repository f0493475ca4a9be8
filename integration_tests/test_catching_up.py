"""Every bucket is judged: those that finished between two runs, and those that changed since."""

import datetime as dt

import pytest

from harness import CLOCK, YESTERDAY, Table, declare

pytestmark = pytest.mark.stand_in
DAY = dt.timedelta(1)
ACCEPT = " If that is meant, run `tidegauge accept`."
TIME = {"timestamp_column": "t"}
COMPLETE = {"metric": "completeness", "column": "price", "min": 0.9}
MEAN = {"metric": "mean", "column": "price", "anomaly": "auto"}


def march(day):
    return dt.datetime(2024, 3, 1, 6) + (day - 1) * DAY


def sales(before, rows=lambda day: 720, price=lambda day: 20, days=91):
    """The days before a day of March, which numbers them: 0 is the last of February."""
    numbers = range(before - days, before)
    listed = [(march(day).replace(hour=12), price(day)) for day in numbers]
    return Table("t timestamp, price double", listed, [rows(day) for day in numbers])


def flagged(run, table="orders"):
    return [line for line in run.about(table) if not line.startswith("NOTE")]


def test_the_days_between_two_runs_are_judged(project):
    project.test_sources(
        orders=[
            declare("volume", "rows", **TIME),
            declare("column_anomaly", "columns", **TIME),
            declare("metrics", "checks", **TIME, checks=[COMPLETE]),
        ],
        newest=[declare("volume", "newest", **TIME, judge_last=1)],
    )
    project.load(orders=sales(3), newest=sales(3))
    assert project.dbt("test", at=march(3)).said == []
    table = sales(9, lambda day: 360 if day == 5 else 720, lambda day: None if day == 5 else 20)
    project.load(orders=table, newest=table)
    for _ in range(2):
        run = project.dbt("test", at=march(9), code=1)
        assert sorted(run.about("orders")) == [
            "FAIL raw.orders: 360 rows on Tue 2024-03-05, expected 720 (normal: 649 to 791); 50% low.",
            "FAIL raw.orders: completeness of price is 0% on Tue 2024-03-05, under min (90%).",
            "WARN raw.orders.price: NULL in 360 of 360 rows (100%) on Tue 2024-03-05, expected 0%.",
        ]
        assert run.about("newest") == [
            "NOTE raw.newest: 5 days went unjudged since the last run (2024-03-03 to 2024-03-07)."
            " Raise judge_last, or run `tidegauge backtest --from 2024-03-03 --to 2024-03-07`."
        ]

    project.load(orders=sales(19, lambda day: 360 if day == 5 else 720, days=101))
    assert set(project.dbt("test", "--exclude", "newest", at=march(19)).said) == {
        "NOTE raw.orders: 3 days went unjudged since the last run (2024-03-09 to 2024-03-11)."
        " Run `tidegauge backtest --from 2024-03-09 --to 2024-03-11`."
    }


def test_a_day_that_comes_late_is_judged_when_it_arrives(project):
    project.test_sources(
        orders=[
            declare("column_anomaly", "columns", **TIME),
            declare("metrics", "checks", **TIME, checks=[COMPLETE]),
            declare("volume", "rows", **TIME),
        ]
    )
    project.load(orders=sales(5))
    assert project.dbt("test", at=march(6), code=1).statuses == {
        "columns": "pass",
        "checks": "pass",
        "rows": "fail",
    }
    late = (lambda day: 72 if day == 5 else 720), (lambda day: None if day == 5 else 20)
    project.load(orders=sales(7, *late, days=93))
    for _ in range(2):
        assert sorted(project.dbt("test", at=march(7), code=1).said) == [
            "FAIL raw.orders: 72 rows on Tue 2024-03-05, expected 720 (normal: 649 to 791); 90% low.",
            "FAIL raw.orders: completeness of price is 0% on Tue 2024-03-05, under min (90%).",
            "WARN raw.orders.price: NULL in 72 of 72 rows (100%) on Tue 2024-03-05, expected 0%.",
        ]
    project.load(orders=sales(8, *late, days=94))
    assert project.dbt("test", at=march(8)).said == []


def test_a_day_that_changes_is_flagged_until_it_is_repaired(project):
    changes = {
        "six_back": lambda day: 1440 if day == 7 else 720,
        "three_back": lambda day: 1440 if day == 10 else 720,
        "halved": lambda day: 360 if -12 <= day < -5 else 720,
        "doubled": lambda day: 1440 if 3 <= day < 10 else 720,
    }
    project.test_sources(**{name: [declare("volume", name, **TIME)] for name in changes})
    project.load(**dict.fromkeys(changes, sales(13)))
    assert project.dbt("test", at=march(13)).said == []
    for today in 14, 15:
        project.load(**{name: sales(today, rows) for name, rows in changes.items()})
        assert sorted(project.dbt("test", at=march(today), code=1).said) == [
            "FAIL raw.doubled: Sun 2024-03-03 to Sat 2024-03-09 had 5,040 rows and now have 10,080." + ACCEPT,
            "FAIL raw.halved: Sat 2024-02-17 to Fri 2024-02-23 had 5,040 rows and now have 2,520." + ACCEPT,
            "FAIL raw.six_back: Thu 2024-03-07 had 720 rows and now has 1,440." + ACCEPT,
            "FAIL raw.three_back: Sun 2024-03-10 had 720 rows and now has 1,440." + ACCEPT,
        ]  # fmt: skip
    project.load(six_back=sales(15))
    project.tidegauge("accept", "-s", "doubled", at=march(15))
    project.tidegauge("snooze", "-s", "three_back", "--from", "2024-03-10", "--to", "2024-03-10")
    assert [line.split(":")[0] for line in project.dbt("test", at=march(15), code=1).said] == [
        "FAIL raw.halved"
    ]


def test_small_losses_add_up_to_a_rewrite(project):
    project.test_sources(orders=[declare("volume", "rows", **TIME)])
    for rebuild in range(6):
        today, kept = 3 + rebuild, round(720 * 0.92**rebuild)
        project.load(orders=sales(today, lambda day: 720 if day == today - 1 else kept))  # noqa: B023
        said = flagged(project.dbt("test", at=march(today), code=None))
        assert ["history was rewritten" in line for line in said] == [True] * (rebuild >= 2)


def test_a_slow_slide_is_noted(project):
    project.test_sources(orders=[declare("volume", **TIME)])
    project.load(orders=sales(13, lambda day: round(720 * 0.97 ** max(day + 33, 0))))
    assert project.dbt("test", at=CLOCK).said == [
        "NOTE raw.orders: down 71% in 6 weeks, a little each day."
    ]


def test_rewritten_values_are_judged_as_they_are_now(project):
    project.test_sources(
        taxed=[declare("metrics", "taxed", **TIME, checks=[MEAN])],
        orders=[declare("column_anomaly", "cents", **TIME)],
    )
    project.load(taxed=sales(5), orders=sales(5))
    project.dbt("test", at=march(5))
    moved = [
        "WARN raw.orders.price: 89 past days were restated, typically from 20 to 2,000; 100 times as large."
        + ACCEPT,
        "WARN raw.taxed (mean of price): 89 past days were restated, typically from 20 to 23.8; 19% higher."
        + ACCEPT,
    ]
    for today in 6, 7:
        project.load(
            taxed=sales(today, price=lambda day: 23.8), orders=sales(today, price=lambda day: 2000)
        )
        assert project.dbt("test", at=march(today)).said == moved
    assert {row["level"] for row in project.backtest("--from", "2024-03-01", at=march(7))} == {
        "pass"
    }
    project.tidegauge("accept", at=march(7))
    assert project.dbt("test", at=march(7)).said == []


def test_a_fault_that_was_stored_and_repaired_is_no_baseline(project):
    project.test_sources(orders=[declare("column_anomaly", "columns", **TIME)])
    project.load(orders=sales(5, price=lambda day: 2000 if -9 <= day < 1 else 20))
    project.dbt("test", at=march(5))
    project.load(orders=sales(6, price=lambda day: 2000 if day == 5 else 20))
    said = "raw.orders.price: typically 2,000 on Tue 2024-03-05, expected 20; about 100 times as large."
    assert project.dbt("test", at=march(6)).said == [f"WARN {said}"]
    assert [row["message"] for row in project.backtest("--from", "2024-03-05", at=march(6))] == [
        said
    ]


@pytest.mark.core
def test_late_rows_are_waited_for_and_a_deploy_is_seen(project):
    """Both rules on the past, through each engine's store and each dbt's Jinja."""
    project.test_sources(
        orders=[
            declare("volume", "rows", **TIME, judge_hours=False),
            declare("column_anomaly", "columns", **TIME),
            declare("freshness", "fresh", **TIME),
        ]
    )

    def morning(today, price=20):
        def rows(day):
            return {2: 0, 3: 30, 4: 36}.get(today - day, 40 * (today - day > 4))

        project.load(orders=sales(today, rows, lambda day: price, days=today + 20))
        return project.dbt("test", at=march(today), code=None)

    assert morning(3).statuses == {"rows": "fail", "columns": "pass", "fresh": "fail"}
    morning(4)
    run = morning(5, price=25)
    assert run.statuses == {"rows": "pass", "columns": "warn", "fresh": "pass"}
    assert set(run.said) == {
        "NOTE raw.orders: waiting for 2024-03-03 to 2024-03-04, whose rows usually come later.",
        "WARN raw.orders.price: 20 past days were restated, typically from 20 to 25; 25% higher." + ACCEPT,
    }  # fmt: skip
    assert project.rows(
        "select series, observed, level, reason from {schema}.tidegauge_verdicts"
        f" where test_name = 'rows' and bucket_start >= {project.engine.cast(repr('2024-03-02 00:00:00'), 'timestamp')} order by bucket_start"
    ) == [("raw.orders", 30, "pass", None), *[("raw.orders", 0, "waiting", "late")] * 2]


def test_a_group_that_has_closed_is_fresh_until_it_has_rows_and_stops(project):
    def shops(closed_last, today):
        rows = [(march(today - 1), "open"), (march(closed_last), "closed")]
        project.load(orders=Table("t timestamp, shop text", rows))
        return project.dbt("test", at=march(today), code=None).statuses["fresh"]

    project.test_sources(
        orders=[declare("freshness", "fresh", **TIME, group_by="shop", fail_after="3 days")]
    )
    assert shops(1, 10) == "fail"
    project.tidegauge("accept", at=march(10))
    assert [shops(1, 12), shops(13, 20)] == ["pass", "fail"]


def test_a_child_that_was_left_out_is_compared_on_every_day_that_it_missed(project):
    def build(today, *selected):
        parent = project.engine.select(sales(today, days=today + 30))
        lost = f"t = {project.engine.cast(repr('2024-03-08 12:00:00'), 'timestamp')} and n <= 360"
        numbered = "(select *, row_number() over (partition by t order by price) as n from {{ ref('parent') }}) numbered"
        project.models(parent=parent, child=f"select t from {numbered} where not ({lost})")
        return project.dbt("build", *selected, at=march(today), code=None)

    project.test_models(
        child=[declare("reconcile", "agrees", **TIME, to="ref('parent')", baseline="auto")]
    )
    assert build(8).said == []
    build(11, "-s", "parent")
    assert build(11, "-s", "child").said == [
        "FAIL child: 360 rows on Fri 2024-03-08, where parent has 720, which usually makes 720; 50% fewer."
    ]


def test_a_group_without_rows_has_a_size_of_0(project):
    rows = [
        (YESTERDAY - DAY * back, shop) for back in range(5) for shop in "ab" if back or shop == "a"
    ]
    project.load(orders=Table("t date, shop text", rows))
    checks = [{"metric": "size", "min": 1}]
    project.test_sources(orders=[declare("metrics", **TIME, group_by="shop", checks=checks)])
    assert project.dbt("test", at=CLOCK, code=1).said == [
        "FAIL raw.orders (shop = b): size is 0 on Tue 2024-03-12, under min (1)."
    ]
