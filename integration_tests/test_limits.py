"""Input that once took all the memory. The benchmarks time these; here they must only work."""

import datetime as dt
import json

import pytest

from harness import CLOCK, ONCE, Case, Table, case, declare

SHOPS = range(1000)


@case(
    Case(
        "has_no_time_gaps",
        Table(
            "d date, shop integer", [(d, s) for s in SHOPS for d in ("0001-01-03", "2024-01-03")]
        ),
        column_name="d",
        group_by="shop",
        weekdays=["mon", "tue", "wed", "thu", "fri"],
    )
)
def test_missing_weekdays_are_counted_and_never_listed(result):
    weeks = (dt.date(2024, 1, 3) - dt.date(1, 1, 3)).days // 7
    assert result.findings("shop", "missing") == [(shop, 5 * weeks - 1) for shop in SHOPS]


@case(
    Case(
        "volume",
        Table("t timestamp, shop integer", [(CLOCK.replace(hour=1), s) for s in range(1001)]),
        timestamp_column="t",
        bucket="hour",
        group_by="shop",
    )
)
def test_hours_take_fewer_groups(result):
    assert "at most 1,000 groups (the var tidegauge_max_groups); got 1001" in result.error


@pytest.mark.only("duckdb", reason=ONCE)
def test_the_report_reads_only_the_runs_that_it_draws(project):
    project.load(orders=Table("shop integer", range(100)))
    project.test_sources(orders=[declare("volume", "whole", group_by="shop")])
    project.dbt("test", at=CLOCK - dt.timedelta(200))
    project.copy_last_run("measurements", dict.fromkeys(range(1, 200), 1))
    task = {
        "kinds": ["volume"],
        "buckets": {"auto": 90},
        "done": [],
        "points": 90,
        "most_groups": 4,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIDEGAUGE_TASK", json.dumps(task))
        project.dbt("compile", "-s", "whole", at=CLOCK)
    compiled = next((project.folder / "target/compiled").rglob("whole*.sql")).read_text()
    answer = json.loads(compiled.split("-- tidegauge answer ")[1].split("\n")[0])
    assert len(answer["rows"]) == 4 * 90


@pytest.mark.only("duckdb", reason=ONCE)
def test_too_many_runs_are_refused_before_they_are_parsed(project):
    project.write("runs.jsonl", '{"run_id": 1}\n' * 1_000_001 + "not JSON")
    assert "at most 1,000,000 runs" in project.tidegauge("ingest", "runs.jsonl", code=2).stderr
