import datetime as dt
import math
import random

import pytest

from harness import CLOCK, YESTERDAY, Table, daily, declare
from harness.oracles import lowest_normal

pytestmark = pytest.mark.stand_in
NUMBERS = ("observed", "expected", "warn_low", "warn_high", "fail_low", "fail_high")
STAMP = {"timestamp_column": "created_at", "count_column": "n"}


def random_days(rng, days=150):
    """A weekly pattern with noise, growth, outages and doubled loads, for two shops."""
    rows = []
    for shop in "a", None:
        size, weekend, noise = (
            rng.choice([8, 300, 50000]),
            rng.choice([0, 0.3, 1]),
            rng.choice([0.02, 0.2]),
        )
        for back in range(rng.randrange(days - 40, days), -1, -1):
            day = YESTERDAY - dt.timedelta(back)
            fault = rng.choices([1, 0, 0.5, 2], [30, 1, 2, 1])[0]
            count = (
                size
                * 0.997**back
                * (weekend if day.weekday() > 4 else 1)
                * rng.lognormvariate(0, noise)
            )
            rows.append((day, shop, round(count * fault)))
    return [row for row in rows if row[2]]


def table(rows, kind="date"):
    return Table(f"created_at {kind}, shop text, n integer", rows)


def numbers(row):
    return [math.nan if row[name] in ("", None) else float(row[name]) for name in NUMBERS]


def test_a_backtest_is_what_dbt_test_would_have_said(project):
    rng = random.Random(3)
    hours = [
        (CLOCK - dt.timedelta(hours=h), "a", rng.randrange(80, 120)) for h in range(1, 24 * 80)
    ]
    tables = {f"t{seed}": table(random_days(random.Random(seed))) for seed in range(3)}
    project.load(**tables, hours=table(hours, "timestamp"))
    options = {
        "t0": {"holidays": ["2024-01-01", "2024-02-19"]},
        "t1": {"exclude": {"from": "2024-01-20", "to": "2024-01-25"}, "fail": 0.4},
        "t2": {"bucket": "week"},
        "hours": {"bucket": "hour", "timezone": "America/New_York", "judge_last": 3},
    }
    # max_rows makes a finding of every bucket, so that passing ones show their bounds too.
    project.test_sources(
        **{
            name: [
                declare("volume", name, **STAMP, group_by="shop", **more),
                declare(
                    "volume", f"{name}_shown", **STAMP, group_by="shop", min_rows=10**9, **more
                ),
            ]
            for name, more in options.items()
        }
    )
    rows = project.backtest("--from", "2024-01-01", "-s", *options, at=CLOCK)
    backtest = {(r["test"], r["group"], r["bucket_start"][:19].replace("T", " ")): r for r in rows}

    compared = flagged = 0
    for back in [*rng.sample(range(1, 45), 3), 2]:  # 2: just after the clocks changed
        run = project.dbt("test", "--store-failures", at=CLOCK - dt.timedelta(back), code=1)
        for name in options:
            audit = f"select * from {project.schema}_dbt_test__audit.{name}"
            alarms = {
                (r["shop"], r["bucket_start"]): r["level"]
                for r in project.engine.sql(audit)
                if r["expected"] is not None
            }
            assert run.statuses[name] != "error"
            for live in project.engine.sql(f"{audit}_shown"):
                past = backtest[name, live["shop"] or "NULL", str(live["bucket_start"])]
                assert numbers(live) == pytest.approx(numbers(past), rel=1e-6, nan_ok=True)
                level = alarms.get((live["shop"], live["bucket_start"]), "pass")
                assert level == past["level"].replace("learning", "pass")
                compared, flagged = compared + 1, flagged + (level != "pass")
    assert compared >= 30 and flagged >= 1


def test_changing_a_day_changes_no_bound_on_or_before_it(project):
    tables, changed = {}, {}
    for seed in range(4):
        rng = random.Random(seed)
        rows = random_days(rng, 110)
        day = changed[seed] = YESTERDAY - dt.timedelta(rng.randrange(5, 50))
        others = [row for row in rows if row[0] != day]
        tables[f"old{seed}"] = table(rows)
        tables[f"new{seed}"] = table([*others, (day, "a", [0, 10**6][seed % 2])])
    project.load(**tables)
    project.test_sources(
        **{name: [declare("volume", name, **STAMP, group_by="shop")] for name in tables}
    )
    rows = project.backtest("--from", "2024-01-15", at=CLOCK)
    for seed, day in changed.items():
        old, new = (
            {
                (r["group"], r["bucket_start"]): numbers(r)[1:]
                for r in rows
                if r["test"] == f"{age}{seed}"
            }
            for age in ("old", "new")
        )
        moved = {
            start
            for group, start in old
            if old[group, start] != pytest.approx(new[group, start], nan_ok=True)
        }
        assert moved and min(moved) > str(day)


@pytest.mark.real_dbt
def test_it_prints_rates_and_alarms_and_writes_nothing(project):
    formulas = [(YESTERDAY, name, 1) for name in ("=1+1", "-5", "@x")]
    project.load(orders=daily([100] * 110 + [50] + [100] * 9), odd=table(formulas))
    project.test_sources(
        orders=[declare("volume", "daily", timestamp_column="created_at", exclude="2024-03-12")],
        odd=[declare("volume", "odd", **STAMP, group_by="shop")],
    )
    done = project.tidegauge("backtest", "-s", "daily", at=CLOCK)
    assert done.stderr == ""  # one test is too few to count off
    lines = [line.split() for line in done.stdout.splitlines()]
    assert lines[2] == ["raw.orders", "daily", "89", "of", "90", "0", "1", "1.1%", "11%"]
    assert lines[-1] == [
        "Sun",
        "2024-03-03",
        "fail",
        "50",
        "100",
        f"{lowest_normal([100] * 89):.2f}",
        "110",
    ]

    rows = project.backtest("--all", at=CLOCK)
    assert list(rows[0]) == ["test", "group", "bucket_start", *NUMBERS, "level", "message"]
    assert [row["message"] for row in rows if row["message"]] == [
        "raw.orders: 50 rows on Sun 2024-03-03, expected 100 (normal: 90 to 109); 50% low."
    ]
    levels = [row["level"] for row in rows if row["test"] == "daily"]
    assert levels == ["learning"] * 14 + ["pass"] * 96 + ["fail"] + ["pass"] * 8 + ["excluded"]
    assert [row["group"] for row in rows if row["test"] == "odd"] == ["-5", "'=1+1", "'@x"]
    assert project.engine.tables(project.schema) == ["odd", "orders"]
    assert not (project.folder / "target").exists() and not (project.folder / "logs").exists()
