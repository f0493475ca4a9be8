"""The command works in any project that `dbt build` works in."""

import json

import pytest

from harness import CLOCK, ONCE, ROOT, Table, daily, declare

pytestmark = pytest.mark.only("duckdb", reason=ONCE)
STAMP = {"timestamp_column": "created_at"}
RUN = {"run_id": "r", "pipeline_name": "etl", "status": "success"}


def use_every_route(project, *options):
    """Ask the tests, list nodes, run scratch tests, and write and read the store."""
    project.models(orders=daily([100] * 20 + [1]))
    project.test_models(orders=[declare("volume", "v1", **STAMP, baseline="fitted")])
    project.dbt("build", *options, at=CLOCK)
    project.tidegauge("refit", *options, at=CLOCK)
    rows = project.backtest("-s", "orders", *options, at=CLOCK)
    assert [rows[-1][name] for name in ("test", "observed", "expected")] == ["v1", "1", "100"]
    assert "1 test" in project.tidegauge("report", "-s", "orders", *options, at=CLOCK).stdout
    assert "name: orders" in project.tidegauge("suggest", *options, at=CLOCK).stdout
    assert "1 warned, 1 passed" in project.tidegauge("check", *options, at=CLOCK).stdout


def test_macros_that_need_docs_packages_and_a_query_comment(project):
    project.write("models/docs.md", "{% docs place %}Where it goes.{% enddocs %}")
    project.write(
        "macros/m.yml", {"macros": [{"name": "mark", "description": "{{ doc('place') }}"}]}
    )
    project.write(
        "macros/m.sql",
        "{% macro generate_schema_name(name, node) %}{{ helpers.place() }}{% endmacro %}"
        "{% macro mark() %}team sales{% endmacro %}",
    )
    declared = [{"local": str(ROOT)}, {"local": "dbt_packages/helpers"}]
    project.write("packages.yml", {"packages": declared})
    project.write("dbt_packages/helpers/dbt_project.yml", {"name": "helpers"})
    project.write(
        "dbt_packages/helpers/macros/h.sql", "{% macro place() %}{{ target.schema }}{% endmacro %}"
    )
    project.configure(**{"query-comment": {"comment": "{{ mark() }}", "append": True}})
    use_every_route(project)
    # The database itself shows which comment came with the command's statements.
    spy = "select * from (select 1 as id where current_query() like '%team sales%')"
    project.models(spy="{{ config(materialized='view') }}" + spy)
    project.dbt("run", "-s", "spy")
    assert "name: spy_volume" in project.tidegauge("suggest", "-s", "spy").stdout  # it has a row


@pytest.mark.parametrize("secret", ["1", "orders"])
def test_a_secret_that_dbt_blanks_out_of_its_log(project, monkeypatch, secret):
    monkeypatch.setenv("DBT_ENV_SECRET_PASSWORD", secret)
    use_every_route(project)


def test_another_profile_and_warnings_as_errors(project, monkeypatch):
    project.configure(profile="absent")
    use_every_route(project, "--profile", "shop")
    days = ("--from", "2024-03-12", "--to", "2024-03-12")
    monkeypatch.setenv("DBT_PROFILE", "shop")
    with monkeypatch.context() as patch:
        patch.setenv("DBT_WARN_ERROR", "true")
        project.tidegauge("snooze", *days)
    for flags in {"warn_error": True}, {"warn_error_options": {"error": "all"}}:
        project.configure(flags=flags)
        project.tidegauge("snooze", *days)
    assert project.rows(
        "select count(*) from {schema}.tidegauge_notes where kind <> 'incident'"
    ) == [(4,)]


def test_vars_in_a_file_of_their_own(project):
    store = f"{project.schema}_store"
    project.configure(vars={})
    project.write("vars.yml", {"vars": {"tidegauge_schema": store}})
    project.write("runs.json", json.dumps([RUN | {"start_time": str(CLOCK)}]))
    project.tidegauge("ingest", "runs.json")
    assert project.rows(f"select run_id from {store}.tidegauge_runs") == [("r",)]


@pytest.mark.core
@pytest.mark.dbt_from("1.12", reason="before it, dbt sends no sql_header with a test")
@pytest.mark.without("dbt2", reason="it sends no sql_header with a test")
def test_a_header_that_a_test_relies_on(project):
    header = "create temp macro is_real(t) as t is not null;"
    project.configure(flags={"require_sql_header_in_test_configs": True})
    project.load(orders=daily([100] * 20 + [1]))
    config = {"sql_header": header, "where": "is_real(created_at)"}
    project.test_sources(orders=[declare("volume", "v", config, **STAMP)])
    assert project.dbt("test", at=CLOCK, code=1).statuses == {"v": "fail"}
    assert project.backtest(at=CLOCK)[-1]["level"] == "fail"


def test_a_broken_test_does_not_hide_the_others(project):
    project.load(orders=daily([100] * 20))
    tests = [declare("volume", f"t{i:02}", **STAMP, baseline=100 + i) for i in range(58)]
    tests.insert(20, declare("volume", "misspelt", timestamp_column="creatd_at"))
    tests.insert(40, declare("volume", "unsound", {"where": "no_such_column > 1"}, **STAMP))
    project.test_sources(orders=tests)
    done = project.tidegauge("backtest", at=CLOCK)
    assert done.stdout.count("20 of 20") == 58 and done.stdout.count(" broken ") == 2
    assert (
        "tidegauge: misspelt is broken, and left out: volume on raw.orders: timestamp_column must"
        ' be one of its columns (created_at); got "creatd_at".'
    ) in done.stderr
    project.dbt("test", "--select", "misspelt", "unsound", "t00", at=CLOCK, code=1)
    assert "60 tests, 2 needing attention" in project.tidegauge("report", at=CLOCK).stdout
    page = (project.folder / "tidegauge-report.html").read_text()
    assert "<strong>tidegauge.volume on raw.orders: timestamp_column must be" in page


def test_a_group_value_does_not_reach_the_terminal(project):
    rows = [(row[0], "a\x1b[2J\x07") for row in daily([0] * 20).rows]
    project.load(orders=Table("created_at timestamp, shop text", rows, [100] * 19 + [1]))
    project.test_sources(
        orders=[declare("volume", "v", **STAMP, baseline="fitted", group_by="shop")]
    )
    for command in "refit", "backtest":
        done = project.tidegauge(command, at=CLOCK)
        assert r"a\x1b[2J\x07" in done.stdout
        assert not {"\x1b", "\x07"} & set(done.stdout + done.stderr)


@pytest.mark.without("dbt2", reason="its run_results.json does not tell of --full-refresh")
def test_the_hook_and_ingest_record_the_same(project, tmp_path_factory):
    kinds = {
        "grown": "'incremental'",
        "kept": "'incremental', full_refresh=false",
        "whole": "'table'",
    }
    project.models(
        **{
            n: f"{{{{ config(materialized={k}) }}}}select 1 as i,\n  '2024-03-01 06:00' as t"
            for n, k in kinds.items()
        }
    )
    project.write("seeds/listed.csv", "i\n1\n")
    project.dbt("build", "--full-refresh")
    alone = project.write(
        "alone/run_results.json", (project.folder / "target/run_results.json").read_text()
    )

    def runs(schema):
        rows = project.engine.sql(f"select * from {schema}.tidegauge_runs order by run_id")
        return [row | {"recorded_at": None} for row in rows]

    for store, path in ("beside", "target/run_results.json"), ("alone", alone):
        project.tidegauge("ingest", path, "--vars", f"{{tidegauge_schema: {store}}}")
        assert runs(store) == runs(project.schema)
    assert [row["full_refresh"] for row in runs("alone")] == [True, False, False, False]


def test_start_times_as_programs_write_them(project):
    times = ["Fri Mar 01 2024 10:00:00 GMT+0100 (Central European Standard Time)", 202403010900]
    times += ["2024-03-01 04:00 UTC-5", "20240301090000", 1709283600, 1709283600000]
    runs = [RUN | {"run_id": i, "start_time": time} for i, time in enumerate(times)]
    project.tidegauge("ingest", project.write("runs.json", json.dumps(runs)))
    [(start,)] = project.rows("select distinct start_time from {schema}.tidegauge_runs")
    assert str(start) == "2024-03-01 09:00:00"
    project.write("runs.json", json.dumps([RUN | {"start_time": 2024030109}]))
    assert "could be seconds or a date" in project.tidegauge("ingest", "runs.json", code=2).stderr
