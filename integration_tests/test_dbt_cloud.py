"""A job that runs only dbt, and a project that the dbt beside the command cannot parse."""

import json
import re

import pytest

from harness import CLOCK, ONCE, daily, declare

pytestmark = pytest.mark.only("duckdb", "postgres", reason=ONCE)
BROKEN = {"orders_volume": "fail", "shape": "fail"}


@pytest.fixture
def failing(project):
    project.models(orders=daily([100] * 30 + [10]))
    project.load(prices="select 1 as id, 2 as price")
    project.test_models(orders=[declare("volume", "orders_volume", timestamp_column="created_at")])
    project.test_sources(prices=[declare("schema_changes", "shape")])
    project.dbt("build", at=CLOCK, code=1)
    project.load(prices="select 1 as id")
    assert project.dbt("test", at=CLOCK, code=1).statuses == BROKEN
    return project


def test_a_job_can_snooze_accept_and_prune(failing):
    def operate(macro, arguments, code=0, at=CLOCK):
        return failing.dbt("run-operation", f"tidegauge.{macro}", "--args", arguments, at=at, code=code)  # fmt: skip

    refused = operate("snooze", "{selcet: orders, from: 2024-03-11, to: 2024-03-12}", 1)
    assert re.search('each argument must be select, .*; got "selcet"', refused.output)
    said = operate("snooze", "{select: orders_volume, from: 2024-03-11, to: 2024-03-12, reason: outage}").said  # fmt: skip
    assert said[0] == "Snoozed 2024-03-11 to 2024-03-12 for 1 test: volume on orders."
    operate("accept", "{select: [raw.prices]}")
    assert set(failing.dbt("test", at=CLOCK).statuses.values()) == {"pass"}
    assert "| outage |" in operate("snooze", "{list: true}").said[1]
    operate("snooze", re.search("--args '(.*)'", said[-1])[1])
    assert failing.dbt("test", at=CLOCK, code=1).statuses == BROKEN | {"shape": "pass"}
    assert "from tidegauge_outcomes" in operate("prune", "{keep: 1 day, select: orders}", at="2024-04-01").said[0]  # fmt: skip
    assert failing.rows("select distinct test_name from {schema}.tidegauge_outcomes") == [("shape",)]  # fmt: skip


def test_a_project_that_does_not_parse_is_served_from_its_artifacts(failing):
    foreign = failing.write("models/mesh.sql", "select * from {{ ref('finance', 'revenue') }}")
    assert "finance" in failing.tidegauge("backtest", code=2).stderr

    checked = json.loads(failing.tidegauge("check", "--format", "json", at=CLOCK, code=1).stdout)
    assert len(checked["incidents"]) == 2
    told = failing.tidegauge("notify", "--to", "json://127.0.0.1:9", "--dry-run", at=CLOCK).stdout
    assert "10 rows on Tue 2024-03-12" in told and "column price" in told
    assert "2 needing attention" in failing.tidegauge("report", at=CLOCK).stdout
    refused = failing.tidegauge("accept", "--select", "tag:daily", code=2).stderr
    assert "going by the manifest" in refused and '"tag:daily" is neither' in refused
    failing.tidegauge("snooze", "--select", "orders", "--from", "2024-03-12", "--to", "2024-03-12")
    failing.tidegauge("accept", "--select", "shape", at=CLOCK)

    foreign.unlink()
    assert failing.dbt("test", at=CLOCK).statuses == dict.fromkeys(BROKEN, "pass")
