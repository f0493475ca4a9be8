"""Names and kinds of node as warehouses really have them."""

import datetime as dt

import pytest

from harness import CLOCK, Table, declare
from harness.engines import ENGINE

COLUMNS = {
    "Created At": "timestamp",
    "order": "bigint",
    "level": "text",
    "message": "text",
    "value": "double",
    "GrößE": "integer",
}
ROWS = Table(COLUMNS, [(CLOCK - dt.timedelta(back), back, "ä", None, 1.5, 1) for back in (1, 3)])


def six(prefix):
    stamp, group = {"timestamp_column": "created at"}, {"group_by": ["level", "value", "größe"]}
    checks = [
        {"metric": "mean", "column": "value", "min": 2},
        {"metric": "uniqueness", "columns": ["level", "message"], "max": 0},
    ]
    return [
        declare("volume", f"{prefix}_volume", **stamp, **group, baseline=9, count_column="GrößE"),
        declare("freshness", f"{prefix}_fresh", **stamp, **group, fail_after="1 hour"),
        declare("has_no_time_gaps", f"{prefix}_days", column_name='"Created At"', **group),
        declare("has_no_sequence_gaps", f"{prefix}_ids", column_name="order", report="rows"),
        declare("metrics", f"{prefix}_metrics", checks=checks, partition_by="order"),
    ]


@pytest.mark.core
def test_awkward_columns_on_an_ephemeral_model(project):
    project.load(base=ROWS)
    ephemeral = "{{ config(materialized='ephemeral') }}\n"
    project.models(
        inner=ephemeral
        + "with a as (select * from {{ source('raw', 'base') }}) select * from a -- end",
        outer=ephemeral + "select * from {{ ref('inner') }}",
    )
    project.test_sources(base=[])
    project.test_models(outer=six("e"))
    run = project.dbt("test", "--store-failures", at=CLOCK, code=1)
    assert [(r["status"], r["failures"]) for r in run.results.values()] == [("fail", 1)] * 5, (
        run.output
    )
    kept = project.engine.kept
    subject = kept("outer.Created At (level = ä, value = 1.5, GrößE = 1)")
    assert f"FAIL {subject}: no rows on Mon 2024-03-11." in run.said
    [finding] = project.engine.sql(f"select * from {project.schema}_dbt_test__audit.e_volume")
    names = "level", "source_level", "value", kept("GrößE")
    assert [finding[name] for name in names] == ["fail", "ä", 1.5, 1]


def test_versions_seeds_snapshots_and_a_custom_schema(project):
    project.write(
        "macros/schemas.sql",
        "{% macro generate_schema_name(name, node) %}{{ target.schema }}_{{ name or 'Main'"
        " }}{% endmacro %}",
    )
    project.models(orders_v1=ROWS, orders_v2=ROWS)
    project.write("seeds/ids.csv", "Id\n1\n3\n")
    # dbt-spark makes no snapshot without Delta, Iceberg or Hudi, and the test server has none.
    has_snapshot = ENGINE != "spark"
    project.write(
        "snapshots/kept.yml",
        {
            "snapshots": [
                {
                    "name": "kept",
                    "relation": "ref('ids')",
                    "config": {
                        "unique_key": project.engine.name("Id"),
                        "enabled": has_snapshot,
                        "strategy": "check",
                        "check_cols": "all",
                    },
                    "data_tests": [
                        declare("run_anomaly", "kept_runs"),
                        declare("volume", "kept_volume", baseline=2),
                    ],
                }
            ]
        },
    )
    gaps = declare("has_no_sequence_gaps", "seed_ids", {"severity": "warn"})
    project.write(
        "seeds/ids.yml",
        {
            "seeds": [
                {
                    "name": "ids",
                    "config": {"quote_columns": True},
                    "columns": [{"name": "Id", "quote": True, "data_tests": [gaps]}],
                }
            ]
        },
    )
    # dbt-snowflake quotes no name, and Spark's catalog takes no space in one.
    spelt = {"snowflake": '"Order Lines"', "spark": "Order_Lines", "databricks": "Order_Lines"}
    alias = spelt.get(project.engine.dialect, "Order Lines")
    versions = [
        {
            "v": 1,
            "config": {"alias": alias},
            "data_tests": [*six("v"), declare("run_anomaly", "v_runs")],
        },
        {"v": 2},
    ]
    project.write("models/schema.yml", {"models": [{"name": "orders", "versions": versions}]})

    run = project.dbt("build", at=CLOCK, code=1)
    tests = {name: status for name, status in run.statuses.items() if "_" in name}
    assert tests == {
        **{f"v_{name}": "fail" for name in ("volume", "fresh", "days", "ids", "metrics")},
        "v_runs": "pass",
        "seed_ids": "warn",
        **({"kept_runs": "pass", "kept_volume": "pass"} if has_snapshot else {}),
    }, run.output
    assert f"WARN {project.engine.kept('ids.Id')}: 2 is missing, between 1 and 3." in run.said
    assert "FAIL orders.v1: mean of value is 1.5, under min (2)." in run.said
    assert project.rows(
        "select pipeline_name, source_schema from {schema}.tidegauge_runs order by 1"
    ) == [
        (node, f"{project.schema}_Main")
        for node in (
            "model.shop.orders.v1",
            "model.shop.orders.v2",
            "seed.shop.ids",
            *(["snapshot.shop.kept"] if has_snapshot else []),
        )
    ]
    assert project.backtest("-s", "v_volume", at=CLOCK)[-1]["group"] == "ä, 1.5, 1"
