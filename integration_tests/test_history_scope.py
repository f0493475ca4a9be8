"""Whose history, notes and partition states a test reads, and up to when."""

import datetime as dt
import json

import pytest

from harness import CLOCK, Table, daily, declare

pytestmark = pytest.mark.stand_in
DAY = dt.timedelta(1)
WATCHED = {"anomaly": {"relative": 0.1}}


def amounts(*values):
    return Table("day integer, amount integer", list(enumerate(values)))


def test_a_decision_is_for_the_selected_test_alone(project):
    project.test_sources(
        orders=[
            declare("metrics", name, checks=[{"metric": metric, "column": "amount", **WATCHED}])
            for name, metric in [("means", "mean"), ("sums", "sum")]
        ]
    )
    project.load(orders=amounts(10))
    project.dbt("test", at=CLOCK - DAY)
    project.load(orders=amounts(99))
    project.dbt("test", at=CLOCK, code=1)
    days = ("--from", CLOCK.date(), "--to", CLOCK.date())
    snoozed = project.tidegauge("snooze", "-s", "means", *days, at=CLOCK).stdout.split()[-1]
    assert project.dbt("test", at=CLOCK, code=1).statuses == {"means": "pass", "sums": "fail"}
    project.tidegauge("snooze", "--undo", snoozed, at=CLOCK)
    project.tidegauge("accept", "-s", "sums", at=CLOCK)
    assert project.dbt("test", at=CLOCK, code=1).statuses == {"means": "fail", "sums": "pass"}


def test_states_are_dropped_when_the_table_is_rebuilt(project):
    checks = [{"metric": "maximum", "column": "amount", "max": 10}]
    kinds = {"grown": "incremental", "whole": "table"}

    def write(table):
        rows = project.engine.select(table)
        project.models(
            **{n: f"{{{{ config(materialized='{k}') }}}}{rows}" for n, k in kinds.items()},
            seen="{{ config(materialized='ephemeral') }}select * from {{ ref('grown') }}",
        )

    names = [*kinds, "seen"]
    project.test_models(
        **{n: [declare("metrics", f"{n}_max", checks=checks, partition_by="day")] for n in names}
    )
    write(amounts(1, 2, 3))
    project.dbt("build")
    write(amounts(99, 2, 3))
    project.dbt("run", "--full-refresh", "-s", *kinds)
    for tested in [list(kinds), ["seen"]] * 2:  # dbt 2 skips what is below a failed test
        assert project.dbt("test", "-s", *tested, code=1).said == [
            f"FAIL {name}: maximum of amount is 99, over max (10)." for name in tested
        ]


@pytest.mark.real_dbt
def test_a_pull_request_does_not_merge_productions_states(project):
    project.targets(prod={}, pr={"schema": f"{project.schema}_pr"})
    checks = [{"metric": "maximum", "column": "amount", "max": 10}]
    project.test_models(orders=[declare("metrics", "top", checks=checks, partition_by="day")])
    incremental = "{{ config(materialized='incremental') }}"
    project.models(orders=incremental + project.engine.select(amounts(1, 2, 3)))
    project.dbt("build")
    project.models(orders=incremental + project.engine.select(amounts(99, 2, 3)))
    run = project.dbt(
        "build", "-t", "pr", code=1, tidegauge_read_schema=project.schema, tidegauge_record=False
    )
    assert run.said == ["FAIL orders: maximum of amount is 99, over max (10)."]


def test_a_named_check_keeps_one_history_while_its_where_changes(project):
    check = {"metric": "sum", "column": "amount", "name": "today", "anomaly": {"deviations": 3}}
    check["where"] = "day = {{ var('day') }}"
    project.load(orders=amounts(10, 11, 9, 99))
    project.test_sources(orders=[declare("metrics", "m", checks=[check], history_key="k")])
    for day in range(3):
        project.dbt("test", at=CLOCK + DAY * day, day=day)
    assert project.dbt("test", at=CLOCK + DAY * 3, code=1, day=3).said == [
        "FAIL raw.orders: today is 99, expected 10 (normal: 7 to 13)."
    ]


def test_a_read_schema_without_a_store_is_named(project):
    project.load(orders=daily([100] * 20))
    project.test_sources(
        orders=[
            declare("volume", "whole"),
            declare("volume", "days", timestamp_column="created_at"),
        ]
    )
    run = project.dbt("test", at=CLOCK, tidegauge_read_schema="nowhere", tidegauge_record=False)
    problem = "because there is no store in schema nowhere, which tidegauge_read_schema names."
    assert run.statuses == {"whole": "warn", "days": "pass"}
    assert run.said[:2] == [
        f"NOTE raw.orders: snoozes and acceptances were not read, {problem}",
        f"WARN raw.orders: not judged against its history, {problem}",
    ]


def test_runs_after_the_clock_are_no_history(project):
    runs = [
        {
            "run_id": day,
            "pipeline_name": "model.shop.orders",
            "start_time": str(CLOCK + DAY * day),
            "status": "success" if day < 0 else "failed",
            "duration_seconds": 10,
            "rows_processed": 100 if day < 0 else 1000,
        }
        for day in (-5, -4, -3, -2, -1, 1, 2)
    ]
    project.tidegauge("ingest", project.write("runs.json", json.dumps(runs)))
    project.models(orders=daily([100]))
    project.test_models(orders=[declare("run_anomaly", "runs")])
    project.dbt("run", tidegauge_record=False)
    assert project.dbt("test", at=CLOCK).said == []


@pytest.mark.real_dbt
def test_a_sources_test_is_keyed_to_it_whatever_it_mentions(project):
    project.load(orders=amounts(1, 2))
    project.models(known="select 1 as amount")
    project.write("models/other.yml", {"sources": [{"name": "z", "tables": [{"name": "z"}]}]})
    check = {"metric": "size", "where": "amount < (select count(*) from {{ ref('known') }}) + 1"}
    project.test_sources(
        orders=[declare("metrics", "m", checks=[check | {"name": "few", "min": 2}])]
    )
    assert project.dbt("build", code=1).said == ["FAIL raw.orders: few is 1, under min (2)."]
    assert project.rows("select node_id from {schema}.tidegauge_outcomes") == [
        ("source.shop.raw.orders",)
    ]
