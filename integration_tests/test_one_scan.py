"""Most warehouses work a `with` step out wherever it is read, so one read twice scans twice."""

from collections import Counter

import pytest
import sqlglot
from sqlglot import exp

from harness import CLOCK, daily, declare
from harness.variants import scans

pytestmark = pytest.mark.stand_in


def read_twice(query, dialect):
    """Of `orders` and the steps that lead from it, those that are not read exactly once."""
    tree = sqlglot.parse(query, dialect)[-1]
    reads = Counter(table.name.lower() for table in tree.find_all(exp.Table))
    leading = {"orders"}
    for step in tree.ctes:
        if any(table.name.lower() in leading for table in step.find_all(exp.Table)):
            leading.add(step.alias.lower())
    assert len(leading) > 1 or not tree.ctes
    return {name: reads[name] for name in leading if reads[name] != 1}


def test_each_step_on_the_way_from_the_table_is_read_once(project):
    dialect = project.engine.dialect
    found = {name: read_twice(query, dialect) for name, query in scans(project).items()}
    assert found == {name: {} for name in found}


@pytest.mark.only("trino", reason="it inlines every step, and its plan shows each scan")
def test_the_plan_scans_the_table_once(project):
    def count(query):
        [plan] = project.engine.sql(f"explain {query}")
        return plan["Query Plan"].count(f"{project.schema}.orders$data")

    found = {name: count(query) for name, query in scans(project).items()}
    assert found == dict.fromkeys(found, 1)
    assert count(f"with o as (select id from {project.schema}.orders) table o union table o") == 2


def test_a_step_that_is_read_twice_is_found():
    query = """with observations as (select * from s.orders), own as (select 1),
    verdicts as (select * from observations, own, own where x = (select max(x) from observations))
    select * from verdicts"""
    assert read_twice(query, "duckdb") == {"observations": 2}


@pytest.mark.real_dbt
def test_a_default_volume_test_only_counts(project):
    project.load(orders=daily([100] * 20))
    project.test_sources(orders=[declare("volume", "v", timestamp_column="created_at")])
    project.dbt("test", at=CLOCK)
    query = project.statements("v")[-2]
    assert not sqlglot.parse(query, project.engine.dialect)[-1].find(exp.Window)
    assert "count(*)" in query and len([line for line in query.splitlines() if line.strip()]) < 80
