"""What the hook records and when, and how the tests behave under dbt's commands."""

import datetime as dt
import json
import re

import pytest

from harness import CLOCK, ONCE, ROOT, Table, daily, declare
from harness.cases import plain
from harness.engines import DBT_2

pytestmark = pytest.mark.stand_in
STAMP = {"timestamp_column": "created_at"}
SIZE = [{"metric": "size", "anomaly": "auto"}]


def all_six(column="created_at"):
    return [
        declare("volume", "volume", timestamp_column=column),
        declare("freshness", "freshness", **STAMP, fail_after="9 days"),
        declare("has_no_time_gaps", "days", column_name="created_at"),
        declare("has_no_sequence_gaps", "ids", column_name="id"),
        declare("run_anomaly", "runs"),
        declare("metrics", "metrics", checks=SIZE),
    ]


ORDERS = Table(
    "id integer, created_at timestamp", [(i, CLOCK - dt.timedelta(i)) for i in range(20)]
)


@pytest.mark.real_dbt
def test_only_commands_that_ran_something_are_recorded(project):
    project.models(orders=ORDERS, features="select * from {{ ref('tidegauge_run_features') }}")
    project.models(history="select * from {{ ref('tidegauge_metric_history') }}")
    project.test_models(orders=all_six())
    # No stand-in has its warehouse's catalog.
    for command in ["compile"], ["ls"], *[["docs", "generate", "--empty-catalog"]] * (not DBT_2):
        assert "Deprecat" not in project.dbt(*command).output
    assert project.engine.tables(project.schema) == []

    project.dbt("build", "--empty")
    project.dbt("build", "--sample", "3 days")
    project.dbt("run", tidegauge_record=False)
    assert project.engine.tables(project.schema) == ["features", "history", "orders"]

    project.dbt("build", "--threads", "4", at=CLOCK)
    assert len(project.rows("select * from {schema}.tidegauge_runs")) == 3
    assert project.rows("select status, count(*) from {schema}.tidegauge_outcomes group by 1") == [
        ("pass", 6)
    ]
    project.dbt("run", "--select", "features", "history", "--full-refresh")
    assert project.rows(
        "select pipeline_name from {schema}.features where rows_processed_log1p > 3"
    ) == [("model.shop.orders",)]
    assert project.rows("select node_id, metric, value from {schema}.history") == [
        ("model.shop.orders", "size", 20)
    ]

    project.test_models(orders=all_six("creatd_at"))
    assert '"creatd_at"' in project.dbt("build", "--empty", code=1).results["volume"]["message"]


@pytest.mark.real_dbt
def test_a_project_wide_materialization_leaves_the_views_alone(project):
    project.configure(models={"+materialized": "table"})
    project.models(m="select 1 as i")
    project.dbt("run")
    project.dbt("run")
    assert (
        project.rows("select pipeline_name from {schema}.tidegauge_run_features")
        == [("model.shop.m",)] * 2
    )


@pytest.mark.real_dbt
def test_a_passing_test_sends_three_statements_and_reads_its_table_once(project):
    project.models(orders=ORDERS)
    filtered = declare("has_no_sequence_gaps", "filtered", {"where": "id > 0"}, column_name="id")
    project.test_models(orders=[*all_six(), filtered])
    project.dbt("build", at=CLOCK)
    project.dbt("test", at=CLOCK)
    for name in "volume", "freshness", "days", "ids", "runs", "metrics", "filtered":
        *looks, scan, verdict = map(plain, project.statements(name))
        assert [sql.count(f"{project.schema}.orders") for sql in (scan, verdict)] == [1, 0], name
        if project.engine.dialect == "bigquery":  # a table's types come from the catalog
            assert len(looks) <= 1 and "where false" not in "".join(looks), name
        else:
            [look] = looks
            assert re.search("describe select|where 1 = 0|from pg_attribute", look)
    bound = r"\bcreated_at >= (timestamp |datetime |timestamp_ntz |cast\()'2023-12-07 00:00:00'"
    assert re.search(bound, plain(project.statements("volume")[-2]))


@pytest.mark.real_dbt
def test_checks_share_a_scan_whatever_their_where(project):
    checks = [
        {"metric": name, "column": "id", "where": f"id > {i}"}
        for i, name in enumerate(["mean", "sum", "maximum", "uniqueness", "entropy"])
    ]
    checks += [
        {"metric": "distinctness", "columns": columns}
        for columns in (["id", "created_at"], ["created_at", "id"])
    ]
    project.models(orders=ORDERS)
    project.test_models(orders=[declare("metrics", "shared", checks=checks)])
    project.dbt("build")
    assert plain(project.statements("shared")[-2]).count(f"{project.schema}.orders") == 3


@pytest.mark.real_dbt
def test_a_warning_lets_the_build_go_on_and_a_failure_stops_it(project):
    project.test_models(
        orders=[
            declare("volume", "volume", **STAMP, baseline=100),
            {"not_null": {"arguments": {"column_name": "created_at"}}},
        ]
    )
    project.models(orders=daily([88]), below="select * from {{ ref('orders') }}")
    assert project.dbt("build", at=CLOCK).statuses["below"] == "success"
    if not DBT_2:  # whose --warn-error leaves tests alone
        assert project.dbt("test", "--warn-error", at=CLOCK, code=1).statuses["volume"] == "fail"
    project.models(orders=daily([200]))
    # What dbt 2's --fail-fast cancels is a race, which the next model and the hook may each win.
    hasty = [] if DBT_2 else ["--fail-fast", "--threads", "1"]
    run = project.dbt("build", *hasty, at=CLOCK, code=1)
    assert run.statuses["below"] == "skipped"
    assert run.said[0].startswith("FAIL orders: 200 rows")
    assert project.dbt("retry", at=CLOCK, code=1).said == run.said


@pytest.mark.core
def test_any_error_is_stored_intact(project):
    text = 'line one\nit\'s "quoted" \\ 100% {{ x }}'
    project.models(
        odd="{{ exceptions.raise_compiler_error(var('text')[0]) if execute else '' }}select 1 as i"
    )
    project.configure(vars={**project.settings["vars"], "text": [text + "x" * 100_000]})
    run = project.dbt("run", code=1)
    [(status, message)] = project.rows("select status, message from {schema}.tidegauge_runs")
    assert status == "failed" and len(message) <= 4000
    assert (
        message[:-3] == run.results["odd"]["message"][: len(message) - 3]
        and '\'s "quoted" \\ 100% {{ x }}' in message
    )


@pytest.mark.real_dbt
def test_the_hook_costs_the_same_in_a_large_project(project):
    counts = []
    project.models(m="select 1 as i")
    project.dbt("run")
    for others in 0, 499:
        project.models(**{f"other{i}": "select 1 as i" for i in range(others)})
        project.dbt("run", "--select", "m")
        counts.append(len(project.statements("master")))
    assert counts[0] == counts[1] > 0


@pytest.mark.real_dbt
def test_2000_results_are_stored_in_short_statements(project):
    project.write(
        "macros/replay.sql",
        """{% macro replay() %}{% set results = [] %}
        {% for i in range(2000) %}{% do results.append({
            "node": {"database": none, "schema": "s", "unique_id": "model.shop.m" ~ i,
                     "resource_type": "model",
                     "config": {"materialized": "table", "full_refresh": none}},
            "status": "error", "timing": [], "execution_time": 1,
            "message": "x" * (100000 if i == 0 else 1000),
            "adapter_response": [{"rows_affected": "-1"}, {"rows_affected": -1},
                                 {}, {"rows_affected": 3000000000}][i % 4],
        }) %}{% endfor %}{% set builds = tidegauge._plain_results(results).builds %}
        {% do tidegauge._write({"runs": tidegauge._run_records(builds, "i", {})}) %}
        {% endmacro %}""",
    )
    project.dbt("run-operation", "replay")
    assert project.rows(
        "select count(*) a, count(rows_affected) b, max(rows_affected) c, count(rows_processed) d,"
        " max(length(message)) e from {schema}.tidegauge_runs"
    ) == [(2000, 500, 3_000_000_000, 0, 4000)]
    sizes = [len(sql) for sql in project.statements("macro_replay")]
    assert sum(sizes) > 2_000_000 and max(sizes) < 1_000_000


@pytest.mark.real_dbt
@pytest.mark.without("dbt2 on postgres", reason="it defers no test there, not even its own")
def test_two_targets_share_a_store_and_ci_reads_it(project):
    store, prod = f"{project.schema}_store", f"{project.schema}_prod"
    project.targets(dev={}, prod={"schema": prod}, ci={"schema": f"{project.schema}_ci"})
    # Scoped under the package's name, which only the hook would see through var().
    project.configure(vars={"tidegauge": {"tidegauge_schema": store}})
    size = "{{ {'dev': 10, 'prod': 1000, 'ci': 400}[target.name] }}"
    project.models(orders=f"select i from {project.engine.integers(size)}")
    project.test_models(orders=[declare("volume", "whole")])
    project.dbt("build", "--target", "prod", "--target-path", "state")
    assert "still learning" in project.dbt("build").said[0]
    assert project.dbt("build", "--target", "prod").said == []
    assert project.rows("select count(*) from {schema}_store.tidegauge_run_features") == [(3,)]

    ci = {"tidegauge_schema": f"{project.schema}_ci", "tidegauge_read_schema": store}
    project.engine.delete(f"{store}.tidegauge_measurements", "value = 10")
    assert project.dbt("test", "--target", "ci", "--defer", "--state", "state", **ci).said == []
    assert (
        "400 rows, expected 1,000" in project.dbt("build", "--target", "ci", code=1, **ci).said[0]
    )
    assert project.rows("select count(*) from {schema}_store.tidegauge_outcomes") == [(3,)]


def test_a_history_key_survives_a_new_name(project):
    project.models(old=daily([100]))
    project.test_models(old=[declare("volume", "whole")])
    project.dbt("build")
    [(key,)] = project.rows("select history_key from {schema}.tidegauge_outcomes")
    project.models(new=daily([40]))
    project.test_models(new=[declare("volume", "whole", history_key=key)])
    assert "40 rows, expected 100" in project.dbt("build", code=1).said[0]


def test_a_store_from_a_newer_release_is_refused_and_left_alone(project):
    project.models(orders=daily([5]))
    project.test_models(orders=[declare("volume", "whole")])
    project.dbt("build")
    project.engine.sql(f"insert into {project.schema}.tidegauge_format select 99")
    problem = f"the store in schema {project.schema} has format 99, and this release reads up to 1"

    assert project.dbt("run").said == [f"nothing was recorded: {problem}; upgrade tidegauge."]
    assert problem in project.dbt("test", code=1).results["whole"]["message"]
    for command in ["prune", "--keep", "1 second"], ["refit"], ["report"]:
        assert problem in project.tidegauge(*command, code=2).stderr
    assert project.rows("select count(*) from {schema}.tidegauge_runs") == [(1,)]
    assert project.rows("select count(*) from {schema}.tidegauge_outcomes") == [(1,)]


@pytest.mark.real_dbt
@pytest.mark.only("duckdb", reason=ONCE)
@pytest.mark.without("dbt2", reason="it ignores a profile's access_mode")
def test_a_read_only_database_is_still_judged(project):
    project.load(orders=daily([50]))
    project.test_sources(orders=[declare("volume", "whole", baseline=100)])
    project.targets(dev={"config_options": {"access_mode": "READ_ONLY"}})
    assert project.dbt("test", code=1).said[1:] == [
        "nothing was recorded: the database is open read-only."
    ]


def test_prune_removes_only_old_history(project):
    project.load(orders=daily([100] * 20), stuck=daily([100]))
    project.test_sources(
        orders=[
            declare("metrics", "sizes", checks=SIZE, partition_by="created_at"),
            declare("volume", "fitted", **STAMP, baseline="fitted"),
        ],
        stuck=[declare("volume", "stuck")],
    )
    assert project.tidegauge("prune", "--keep", "30 days").stdout.startswith("Removed 0 rows")
    assert project.engine.tables(project.schema) == ["orders", "stuck"]
    project.tidegauge("refit", at=CLOCK)
    project.dbt("test", "-s", "sizes", at=CLOCK - dt.timedelta(400))
    project.copy_last_run("measurements", {400 - age: age for age in (1, 29, 31)})
    project.dbt("test", "-s", "stuck", at=CLOCK - dt.timedelta(40))
    project.load(stuck=daily([10]))
    project.dbt("test", "-s", "stuck", at=CLOCK, code=1)

    assert project.tidegauge("prune", "--keep", "30 days", at=CLOCK).stdout.startswith(
        "Removed 6 rows"
    )
    assert project.rows("select value from {schema}.tidegauge_metric_history order by 1") == [
        (1,),
        (29,),
    ]
    assert project.tidegauge("prune", "--keep", "30 Days", at=CLOCK).stdout.startswith(
        "Removed 0 rows"
    )
    assert project.rows("select count(*) from {schema}.tidegauge_states") == [(20,)]
    assert project.dbt("test", at=CLOCK, code=1).statuses == {
        "sizes": "pass",
        "fitted": "pass",
        "stuck": "fail",
    }
    assert (
        "keep must be a duration such as"
        in project.tidegauge("prune", "--keep", "30", code=2).stderr
    )


def test_a_store_of_format_1_still_opens(project):
    """Stored data must outlive the release that wrote it, so this one is spelt out here."""
    project.load(orders=daily([50]), whole=daily([50]))
    fixture = json.loads((ROOT / "integration_tests/store_format_1.json").read_text())
    project.load(
        **{
            name: Table(t["columns"], [tuple(row) for row in t["rows"]])
            for name, t in fixture.items()
        }
    )
    project.test_sources(
        orders=[declare("volume", "fitted", **STAMP, baseline="fitted")],
        whole=[
            declare("volume", "whole"),
            declare(
                "metrics",
                "sizes",
                checks=[{"metric": "size", "anomaly": {"relative": 0.1}}],
                partition_by="created_at",
                rescan_last=0,
            ),
        ],
    )
    # The partitions' states are of a table in another schema, so they are not merged.
    assert project.dbt("test", at=CLOCK, code=1, tidegauge_read_schema=project.schema).said == [
        "FAIL raw.orders: 50 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 50% low.",
        "WARN raw.orders: lost the rows of 19 days that an earlier run saw (2024-02-22 to"
        " 2024-03-11). If that is meant, run `tidegauge accept`.",
        "FAIL raw.whole: size is 50, expected 100 (normal: 90 to 110).",
        "FAIL raw.whole: 50 rows, expected 100 (normal: 91 to 109); 50% low.",
    ]
