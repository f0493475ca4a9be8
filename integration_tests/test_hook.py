"""The hook never fails a build that it could have foreseen failing, and dbt's configs hold."""

import contextlib
import json

import pytest

from harness import CLOCK, ONCE, Table, daily, declare
from harness.engines import DBT_2

pytestmark = pytest.mark.stand_in
STAMP = {"timestamp_column": "created_at"}


def test_a_bad_var_or_a_foreign_table_gives_one_line(project):
    project.models(m="select 1 as i")
    for name, value, allowed in [
        ("tags", "nightly", "a mapping such as {env: prod}"),
        ("as_of", "soon", "a real date, year first, such as 2024-12-25"),
        ("record", "maybe", "true or false"),
        ("schema", "a.b", "one plain name"),
    ]:
        assert project.dbt("run", **{f"tidegauge_{name}": value}).said == [
            f'nothing was recorded: tidegauge_{name} must be {allowed}; got "{value}".'
        ]
    project.load(tidegauge_runs=Table("mine integer", [7]))
    assert project.dbt("run").said == [
        f"nothing was recorded: tidegauge_runs in schema {project.schema} is not tidegauge's table;"
        " rename it, or set the var tidegauge_schema."
    ]
    assert project.engine.tables(project.schema) == ["m", "tidegauge_runs"]


def test_a_bad_var_stops_the_volume_tests_and_no_other(project):
    """With several of them, the hook renders their model before anything runs."""
    project.load(orders=daily([100]))
    filled = {"not_null": {"name": "filled", "arguments": {"column_name": "created_at"}}}
    ours = [declare("volume", name, **STAMP, max_rows=n) for name, n in [("a", 500), ("b", 600)]]
    project.test_sources(orders=[*ours, filled])
    for name in "timezone", "stored_timezone", "as_of":
        run = project.dbt("test", code=1, **{f"tidegauge_{name}": "Mars"})
        assert run.statuses == {"a": "error", "b": "error", "filled": "pass"}
        assert ("mars" if DBT_2 and name != "as_of" else "Mars") in run.results["a"]["message"]


def test_a_store_that_was_cut_short_or_has_gained_a_column_is_written(project):
    project.models(m="select 1 as i")
    project.dbt("run")
    project.engine.sql(f"drop table {project.schema}.tidegauge_clocks")
    stored = f"{project.schema}.tidegauge_runs"
    project.load(copied=f"select 1 as added, runs.* from {stored} runs")
    project.load(tidegauge_runs=f"select * from {project.schema}.copied")
    assert project.dbt("run", at=CLOCK).said == []
    assert project.rows(f"select count(*) a, count(added) b from {stored}") == [(2, 1)]
    assert project.rows("select count(*) from {schema}.tidegauge_clocks") == [(1,)]


@pytest.mark.real_dbt
@pytest.mark.without("dbt2", reason="it lets no hook amend a test's config")
def test_our_levels_hold_beside_a_users_test_of_the_same_name(project):
    project.write("tests/generic/own.sql", "{% test freshness(model) %}select 1{% endtest %}")
    project.load(
        orders=daily([1]), whole=Table("id integer", [1, 2, 3]), cut=Table("id integer", [1, 2, 6])
    )
    summed = {"fail_calc": "sum(missing)"}
    project.test_sources(
        orders=[declare("freshness", "ours", **STAMP, warn_after="1 hour")],
        **{
            name: [declare("has_no_sequence_gaps", name, summed, column_name="id")]
            for name in ("whole", "cut")
        },
    )
    results = project.dbt("test", at=CLOCK, code=1).results
    assert {name: (one["status"], one["failures"]) for name, one in results.items()} == {
        "ours": ("warn", 1),
        "whole": ("pass", 0),
        "cut": ("fail", 3),
    }


@pytest.mark.real_dbt
def test_an_ephemeral_model_is_rendered_as_itself(project):
    ephemeral = "{{ config(materialized='ephemeral', meta={'last': 6}) }}"
    project.models(
        named=ephemeral + "select 1 as id union all select {{ 3 if this.name == 'named' else 2 }}",
        noded=ephemeral + "select 1 as id union all select {{ 3 if model.name == 'noded' else 2 }}",
        configured=ephemeral + "select {{ config.get('meta', {}).get('last', 1) }} as id",
    )
    project.test_models(
        **{
            name: [declare("has_no_sequence_gaps", f"{name}_ids", column_name="id")]
            for name in ("named", "noded", "configured")
        }
    )
    run = project.dbt("test", code=1)
    assert run.said == [
        f"FAIL {name}.id: 2 is missing, between 1 and 3." for name in ("named", "noded")
    ]
    assert "configured reads its own config" in run.results["configured_ids"]["message"]


@pytest.mark.real_dbt
@pytest.mark.only("duckdb", reason=ONCE)
def test_a_model_and_the_store_in_attached_databases(project):
    attach = [{"path": str(project.folder / f"{name}.duckdb")} for name in ("other", "kept")]
    project.targets(dev={"attach": attach})
    project.test_models(orders=[declare("volume", "whole"), declare("run_anomaly", "runs")])
    for store in {}, {"tidegauge_database": "kept"}:
        for rows, code in (100, 0), (40, 1):
            select = project.engine.select(daily([rows]))
            project.models(orders="{{ config(database='other') }}" + select)
            run = project.dbt("build", code=code, **store)
        assert run.statuses == {"orders": "success", "whole": "fail", "runs": "fail"}
    places = f"select distinct source_schema from kept.{project.schema}.tidegauge_runs"
    assert project.engine.sql(f"attach '{attach[1]['path']}'", places) == [
        {"source_schema": f"other.{project.schema}"}
    ]
    assert project.dbt("run", tidegauge_database="absent").said == [
        "nothing was recorded: no database called absent is attached."
    ]


@pytest.mark.real_dbt
@pytest.mark.only("postgres", reason="it is about the roles, locks and settings of PostgreSQL")
def test_an_unquoted_schema_in_mixed_case_is_set_up_once(project):
    project.configure(quoting={"schema": False})
    project.targets(dev={"schema": project.schema.upper()})
    project.models(orders=daily([100]))
    project.test_models(orders=[declare("volume", "whole")])
    project.dbt("build")
    assert project.dbt("build").said == []
    assert not [sql for sql in project.statements("master") if sql.startswith("create")]


@pytest.mark.core
def test_after_a_run_it_sends_three_statements_at_most(project):
    project.models(m="select 1 as i")
    for _ in range(2):
        project.dbt("run")
    sent = [sql for sql in project.statements("master") if "tidegauge" in sql or sql == "select 1"]
    assert sent[-1].startswith("insert") and len(sent) <= 3, sent


@pytest.mark.only("postgres", reason="it is about the roles, locks and settings of PostgreSQL")
def test_a_backslash_stays_text_whatever_the_server_makes_of_it(project):
    role = f"{project.schema}_old"
    project.engine.sql(
        f"create role {role} login superuser",
        f"alter role {role} set standard_conforming_strings = off",
    )
    project.targets(dev={"user": role})
    project.load(orders=Table("shop text", ["a\\"]))
    project.test_sources(orders=[declare("volume", "whole", baseline=9, group_by="shop")])
    assert project.dbt("test", code=1).said[0].startswith("FAIL raw.orders (shop = a\\): 1 row")
    assert project.rows("select series from {schema}.tidegauge_measurements") == [("\x1f=a\\",)]


@pytest.mark.only("postgres", reason="it is about the roles, locks and settings of PostgreSQL")
@pytest.mark.parametrize(
    "lock",
    [
        "select pg_advisory_lock(hashtext('tidegauge'), hashtext('{0}'))",
        "begin; lock table {0}.tidegauge_runs",
    ],
    ids=["ours", "on a table"],
)
def test_a_held_lock_is_waited_for_no_longer_than_the_timeout(project, lock):
    role = f"{project.schema}_hasty"
    project.engine.sql(
        f"create role {role} login superuser", f"alter role {role} set statement_timeout = '2s'"
    )
    project.targets(dev={"user": role})
    project.models(m="select 1 as i")
    project.dbt("run")
    with contextlib.closing(project.engine.connect()) as other:
        other.cursor().execute(lock.format(project.schema))
        assert project.dbt("run").said == [
            "nothing was recorded: another job held the lock on the store in schema"
            f" {project.schema} for too long."
        ]


@pytest.mark.only("postgres", reason="it is about the roles, locks and settings of PostgreSQL")
def test_a_role_that_may_not_read_the_store_is_told_the_grant(project):
    role = f"{project.schema}_stranger"
    project.load(orders=daily([100] * 20 + [50]))
    project.test_sources(orders=[declare("volume", "days", **STAMP), declare("volume", "whole")])
    project.targets(dev={}, stranger={"user": role})
    project.dbt("test", at=CLOCK, code=1)
    project.engine.sql(
        f"create role {role} login",
        f"grant usage on schema {project.schema} to {role}",
        f"grant select on {project.schema}.orders to {role}",
    )
    run = project.dbt("test", "-t", "stranger", at=CLOCK, code=1)
    assert run.statuses == {"days": "fail", "whole": "warn"}
    assert (
        "WARN raw.orders: not judged against its history, because this role may not read the store;"
        f" grant it usage on schema {project.schema} and select on the tidegauge_* tables there."
    ) in run.said


@pytest.mark.core
def test_a_var_that_an_error_quotes_is_neither_stored_nor_printed(project):
    project.models(m="{{ exceptions.raise_compiler_error('no ' ~ var('db').login[0]) if execute }} select 1 as i")  # fmt: skip
    project.dbt("run", code=1, db={"login": ["hunter22"], "port": 5.5, "none": None})
    [(stored,)] = project.rows("select message from {schema}.tidegauge_runs")
    for text in stored, project.tidegauge("check", code=1).stdout:
        assert "no *****" in text and "hunter22" not in text


@pytest.mark.real_dbt
def test_a_var_in_a_findings_query_is_not_stored(project):
    project.load(orders=daily([100] * 20 + [50]))
    where = {"where": "'{{ var('salt') }}' <> ''"}
    project.test_sources(orders=[declare("volume", "days", where, **STAMP)])
    project.dbt("test", at=CLOCK, code=1, salt="x-hunter22", place=project.schema)
    [(stored,)] = project.rows("select findings from {schema}.tidegauge_outcomes")
    assert "hunter22" not in stored
    query = json.loads(stored)[0]["tidegauge_query"]
    assert "'*****' <> ''" in query and len(project.engine.sql(query)) == 50


@pytest.mark.only("duckdb", reason="it is dbt's files that differ, and not the engines")
@pytest.mark.real_dbt
def test_an_ingested_run_is_as_the_hook_would_have_stored_it(project):
    incremental = "{{ config(materialized='incremental') }} select 1 as i"
    project.models(a=incremental, b="{{ exceptions.raise_compiler_error('no ' ~ var('key')) if execute }} select 1 as i")  # fmt: skip
    project.dbt("run", "--full-refresh", code=1, key="hunter22", tidegauge_record=False)
    project.tidegauge("ingest", project.folder / "target" / "run_results.json")
    stored = "select full_refresh, message from {schema}.tidegauge_runs order by pipeline_name"
    (is_refresh, _), (_, error) = project.rows(stored)
    assert is_refresh and "no *****" in error and "hunter22" not in error


@pytest.mark.only("duckdb", reason="it sends no SQL")
@pytest.mark.real_dbt
def test_a_run_on_no_rows_is_not_ingested(project):
    project.models(m="select 1 as i")
    project.dbt("run", "--empty")
    done = project.tidegauge("ingest", "target/run_results.json")
    assert done.stdout.startswith("Stored 0 new runs") and "--empty or --sample" in done.stderr
