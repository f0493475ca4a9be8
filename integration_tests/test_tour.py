"""Every test and most commands once, on any engine and version of dbt."""

import csv
import datetime as dt
import json
import re

import pytest
import yaml

from harness import CLOCK, Table, daily, declare

pytestmark = pytest.mark.core

NEXT_DAY = "2024-03-14 12:00"


def items(count, nulls=0):
    rows = [(i, i % 2, None if i <= nulls else i * 1.5) for i in range(1, count + 1)]
    return Table("id bigint, part integer, price double", rows)


def test_volume_and_its_commands(project):
    project.load(orders=daily([100] * 30 + [50]))
    stamp = {"timestamp_column": "created_at"}
    project.test_sources(
        orders=[
            declare("volume", "learnt", **stamp, holidays="US", judge_hours=False),
            declare("volume", "fitted", **stamp, baseline="fitted", timezone="Europe/Berlin"),
        ]
    )
    assert re.search(r"raw.orders +baseline +- +100 ", project.tidegauge("refit", at=CLOCK).stdout)
    run = project.dbt("test", at=CLOCK, code=1)
    sentence = (
        "FAIL raw.orders: 50 rows on Tue 2024-03-12, expected 100 (normal: {} to 109); 50% low."
    )
    assert run.said == [sentence.format(91), sentence.format(90)]

    project.tidegauge(
        "backtest", "-s", "learnt", "--from", "2024-03-11", "--csv", "b.csv", at=CLOCK
    )
    rows = csv.DictReader((project.folder / "b.csv").read_text().splitlines())
    assert [(r["bucket_start"], r["level"]) for r in rows] == [
        ("2024-03-11", "pass"),
        ("2024-03-12", "fail"),
    ]

    project.tidegauge("snooze", "-s", "learnt", "--from", "2024-03-12", "--to", "2024-03-12")
    project.tidegauge("accept", "-s", "fitted", at=CLOCK)
    assert project.dbt("test", at=CLOCK).statuses == {"learnt": "pass", "fitted": "pass"}
    # BigQuery's stand-in takes many minutes to replay a learnt baseline for a whole chart.
    only = ["-s", "fitted"] if project.engine.dialect == "bigquery" else []
    said = project.tidegauge("report", *only, at=CLOCK).stdout
    assert f"{'1 test' if only else '2 tests'}, 0 needing attention" in said


def test_runs_and_metrics_and_their_commands(project):
    checks = [
        {"metric": "standard_deviation", "column": "id"},
        {"metric": "uniqueness", "column": "id", "min": 1},
        {"metric": "size", "anomaly": {"relative": 0.25}},
        {"metric": "mean", "column": "price", "anomaly": "auto"},
    ]
    project.models(items=items(100))
    project.test_models(
        items=[
            declare("volume", "whole"),
            declare("run_anomaly", "runs"),
            declare("metrics", "checks", checks=checks, partition_by="part", rescan_last=2),
        ]
    )
    first = project.dbt("build", at=CLOCK)
    assert len([line for line in first.said if "still learning" in line]) == 3

    project.models(items=items(40, nulls=20))
    second = project.dbt("build", at=NEXT_DAY, code=1)
    assert [line for line in second.said if line.startswith("FAIL")] == [
        "FAIL items: size is 40, expected 100 (normal: 75 to 125).",
        "FAIL items: price is NULL in 50% of rows, against 0% in the last good run.",
        "FAIL items: 40 rows after this run, against 100 in the last good run; 60% fewer.",
        "FAIL items: 40 rows, expected 100 (normal: 91 to 109); 60% low.",
    ]
    assert project.rows(
        "select row_count_delta_pct from {schema}.tidegauge_run_features order by 1"
    ) == [(-60,), (0,)]
    assert project.rows(
        "select value from {schema}.tidegauge_metric_history where metric = 'size' order by 1"
    ) == [(40,), (100,)]

    checked = json.loads(project.tidegauge("check", "--format", "json", code=1).stdout)
    assert checked["counts"]["fail"] == 3
    assert (
        "Stored 0 new runs from 1 file; 1 already there."
        in project.tidegauge("ingest", "target/run_results.json").stdout
    )

    project.tidegauge("prune", "--keep", "1 hour", at=NEXT_DAY)
    assert project.rows("select count(*) from {schema}.tidegauge_outcomes") == [(3,)]

    [model] = yaml.safe_load(project.tidegauge("suggest").stdout)["models"]
    assert model["data_tests"] == [{"tidegauge.column_anomaly": {"name": "items_columns"}}]


def nightly(last_day, price):
    """40 loads of 100 rows at 02:00, the newest on that day of March and at that price."""
    newest = dt.datetime(2024, 3, last_day, 2)
    rows = [(newest - dt.timedelta(back), 20 if back else price) for back in range(40)]
    return Table("created_at timestamp, price double", rows, [100] * 40)


def test_columns_schema_and_freshness_and_their_incidents(project):
    stamp = {"timestamp_column": "created_at"}
    mean = [{"metric": "mean", "column": "price", "anomaly": "auto"}]
    project.test_sources(
        sales=[
            declare("column_anomaly", "columns", **stamp),
            declare("metrics", "checks", **stamp, checks=mean),
            declare("freshness", "fresh", **stamp),
        ],
        shops=[
            declare("schema_changes", "shape"),
            {"not_null": {"arguments": {"column_name": "i"}}},
        ],
    )
    project.load(sales=nightly(12, 20), shops=Table("i integer, day date", []))
    assert set(project.dbt("test", at="2024-03-13 01:00").statuses.values()) == {"pass"}

    project.load(sales=nightly(13, 2000), shops=Table("i integer", [None]))
    assert sorted(project.dbt("test", at=NEXT_DAY, code=1).said) == [
        "FAIL raw.sales: mean of price is 2,000 on Wed 2024-03-13, expected 20 (normal: 18 to 22).",
        "FAIL raw.sales: the newest created_at is Wed 2024-03-13 02:00, 34 hours ago; at this time of the week up to 14.5 hours is normal, and a whole usual load or day of rows is overdue.",
        "FAIL raw.shops: column day (date) is gone. If that is meant, run `tidegauge accept`.",
        "WARN raw.sales.price: typically 2,000 on Wed 2024-03-13, expected 20; about 100 times as large.",
    ]  # fmt: skip
    incidents = json.loads(project.tidegauge("check", "--format", "json", code=1).stdout)[
        "incidents"
    ]
    assert sorted((one["node_id"], len(one["results"]), one["since"]) for one in incidents) == [
        ("source.shop.raw.sales", 3, "2024-03-14T12:00:00+00:00"),
        ("source.shop.raw.shops", 2, "2024-03-14T12:00:00+00:00"),
    ]
