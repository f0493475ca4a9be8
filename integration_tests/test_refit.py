import datetime as dt
import re

import pytest

from harness import CLOCK, Table, daily, declare

pytestmark = pytest.mark.stand_in
STAMP = {"timestamp_column": "created_at"}
FITTED = {**STAMP, "baseline": "fitted"}


def baselines(output):
    return {
        table: (old, new)
        for table, old, new in re.findall(r"raw\.(\w+(?: +\w+)?) +baseline +(\S+) +(\S+)", output)
    }


def test_a_baseline_is_the_median_and_survives_tuning(project):
    shops = Table(
        "created_at date, shop text",
        [(dt.date(2024, 3, 12) - dt.timedelta(i), shop) for i in range(20) for shop in ("a", None)],
        [10, 40] * 20,
    )
    project.load(
        orders=daily([900] * 40 + [100] * 26 + [5000, 0, 100, 88]),
        excluded=daily([7] * 16 + [100] * 14),
        shops=shops,
        whole=daily([1234]),
    )
    others = {
        "excluded": [
            declare("volume", "b", **FITTED, exclude={"from": "2024-01-01", "to": "2024-02-27"})
        ],
        "shops": [declare("volume", "c", **FITTED, group_by="shop")],
        "whole": [declare("volume", "d", baseline="fitted")],
    }
    project.test_sources(orders=[declare("volume", "a", **FITTED)], **others)

    dry = project.tidegauge("refit", "--dry-run", at=CLOCK).stdout
    assert project.engine.tables(project.schema) == ["excluded", "orders", "shops", "whole"]
    assert {" ".join(name.split()): new for name, (_, new) in baselines(dry).items()} == {
        "orders": "100",
        "excluded": "100",
        "shops a": "10",
        "shops NULL": "40",
        "whole": "1,234",
    }
    assert "today's count; provisional" in dry

    project.tidegauge("refit", at=CLOCK)
    project.test_sources(orders=[declare("volume", "renamed", **FITTED, fail=0.11)], **others)
    run = project.dbt("test", at=CLOCK, code=1)
    assert run.statuses == {"renamed": "fail", "b": "pass", "c": "pass", "d": "pass"}

    window = project.tidegauge(
        "refit", "-s", "renamed", "--from", "2024-01-05", "--to", "5 Feb 2024", at=CLOCK
    )
    assert baselines(window.stdout) == {"orders": ("100", "900")}
    assert "the old baseline of 100 had gone stale" in window.stderr
    assert "the new baseline is already stale" in window.stderr


@pytest.mark.real_dbt
def test_refit_says_why_a_baseline_is_refused_or_useless(project):
    project.load(
        young=daily([100] * 13), weekly=daily([1000, 1000, 1000, 100, 100, 1000, 1000] * 5)
    )
    project.test_sources(
        young=[declare("volume", "a", **FITTED)], weekly=[declare("volume", "b", **FITTED)]
    )
    done = project.tidegauge("refit", at=CLOCK, code=2)
    assert (
        "raw.young is not fitted: a baseline needs 14 finished days, and its window has 13"
        in done.stderr
    )
    assert (
        "raw.weekly has a weekly pattern" in done.stderr and "Saturdays run at 100" in done.stderr
    )
    assert baselines(done.stdout) == {"weekly": ("-", "1,000")}


def test_a_whole_table_is_fitted_to_its_recorded_counts(project):
    project.load(orders=daily([100]))
    project.test_sources(orders=[declare("volume", "a", baseline="fitted", max_rows=500)])
    project.dbt("test", at=CLOCK - dt.timedelta(20))
    project.copy_last_run("measurements", {day: 200 + day for day in range(1, 16)})
    project.load(orders=daily([999]))
    project.dbt("test", at=CLOCK, code=1)
    printed = project.tidegauge("refit", at=CLOCK).stdout
    assert baselines(printed) == {"orders": ("-", "208")} and "16 runs on 16 days" in printed


def test_false_alarms_calibrates_only_what_comes_after(project):
    counts = [1000 + (i * 7919 % 401) - 200 for i in range(200)]
    project.load(orders=daily(counts))
    project.test_sources(
        orders=[
            declare("volume", "learnt", **STAMP),
            declare("volume", "fitted", **FITTED, count_column=None, timezone="Europe/London"),
            declare("volume", "pinned", **STAMP, warn=0.5, timezone="Europe/Paris"),
        ]
    )
    before = project.backtest("--all", at=CLOCK)
    done = project.tidegauge(
        "refit", "--false-alarms", "10%", "--from", "2023-08-01", "--to", "2023-12-31", at=CLOCK
    )
    assert "its warn limit is set in YAML, which always wins" in done.stderr
    after = project.backtest("--all", at=CLOCK)

    def of(rows, test, later):
        return [r for r in rows if r["test"] == test and (r["bucket_start"] >= "2024") == later]

    assert of(after, "learnt", later=False) == of(before, "learnt", later=False)
    assert of(after, "pinned", later=True) == of(before, "pinned", later=True)
    for test in "learnt", "fitted":
        flagged = [row["level"] != "pass" for row in of(after, test, later=True)]
        assert 0.04 <= sum(flagged) / len(flagged) <= 0.16, test


def test_a_country_gets_its_calendar(project):
    christmas = dt.date(2023, 12, 25)
    project.load(orders=daily(([1000] * 5 + [100] * 2) * 6 + [120], christmas))
    project.test_sources(
        orders=[declare("volume", "a", **STAMP, holidays="{{ var('land', 'de-by') }}")]
    )
    at = "2023-12-26 08:00"
    assert project.backtest(at=at)[-1]["level"] == "pass"
    assert "judged without holidays" in project.dbt("test", at=at, code=1).said[-1]
    project.tidegauge("refit", at=at)
    assert project.dbt("test", at=at).said == []

    for command in "refit", "backtest":
        refused = project.tidegauge(command, "--vars", "{land: XQ}", code=2)
        assert refused.stderr.startswith('tidegauge: holidays: "XQ" is not a known country code')
