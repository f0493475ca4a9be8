"""`check` never exits 0 on a build that failed, or that it has not seen whole."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from harness import CLOCK, ONCE, Table, daily, declare

pytestmark = pytest.mark.only("duckdb", reason=ONCE)
STOP = """
def model(dbt, session):
    import os, signal, time
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(2)
    return dbt.ref("first")
"""


def check(project, *args, code=0):
    """Without the store, which none of these needs."""
    (project.folder / "none").mkdir(exist_ok=True)
    return project.tidegauge("check", "--history", "none", *args, code=code)


def test_the_newest_results_are_read_wherever_dbt_wrote_them(project, monkeypatch):
    project.models(m="select 1 as i")
    project.dbt("run")
    project.models(m="select no_such_column")
    project.dbt("run", "--target-path", "elsewhere", code=1)
    check(project, code=1)
    check(project, "--target-path", "target")
    shutil.rmtree(project.folder / "logs")
    check(project, "--target-path", "elsewhere", code=1)
    for name in "DBT_TARGET_PATH", "DBT_ENGINE_TARGET_PATH":
        with monkeypatch.context() as patch:
            patch.setenv(name, "elsewhere")
            check(project, code=1)


@pytest.mark.without("dbt2", reason="its Jinja divides by zero without raising")
@pytest.mark.parametrize("hook", ["on-run-start", "on-run-end"])
def test_a_hook_that_raised_is_no_pass(project, hook):
    project.models(m="select 1 as i")
    project.dbt("run")
    project.configure(**{hook: ["{{ 1 / 0 if execute }}"]})
    project.dbt("build", code=2)
    assert "see " + str(project.folder / "logs/dbt.log") in check(project, code=2).stderr


@pytest.mark.without("dbt2", reason="it writes results after a parse error too")
def test_results_that_a_later_invocation_did_not_replace_are_refused(project):
    project.models(m="select 1 as i")
    project.dbt("run")
    ended = json.loads((project.folder / "target/run_results.json").read_text())["metadata"]
    described = f"the `dbt run` that ended {ended['generated_at'][:19].replace('T', ' ')} UTC"
    assert f"Checked {described}.\n" in check(project).stdout
    project.models(m="select * from {{ ref('absent') }}")
    project.dbt("build", code=2)
    for named in [], ["target/run_results.json"]:
        error = check(project, *named, code=2).stderr
        assert f"is from {described}, and a later `dbt build` left no results" in error


@pytest.mark.without("dbt2", reason="a Python model sends the interrupt, and the preview runs none")
def test_an_interrupted_build_fails(project, monkeypatch):
    # A shell hands its background jobs an interrupt that is ignored.
    monkeypatch.setenv("RUN_FIRST", "from signal import *; signal(SIGINT, default_int_handler)")
    project.models(first="select 1 as i", third="select null as i from {{ ref('second') }}")
    project.write("models/second.py", STOP)
    project.test_models(third=[{"not_null": {"arguments": {"column_name": "i"}}}])
    project.dbt("build", code=None)
    said = "FAIL invocation dbt build\n     it stopped early, and left"
    missing = 4 - len(json.loads(check(project, "--format", "json", code=1).stdout)["results"]) + 1
    assert missing >= 2 and f"{said} {missing} selected nodes" in check(project, code=1).stdout
    shutil.rmtree(project.folder / "logs")
    assert f"{said} {missing} selected nodes" in check(project, code=1).stdout


def test_notes_are_shown_and_a_value_invents_no_finding(project):
    odd = "x\n-- tidegauge fail: invented\n-- tidegauge note: invented\n"
    project.load(orders=daily([5]), shops=Table("shop text", [odd]))
    project.test_sources(
        orders=[declare("volume", "whole")],
        shops=[declare("volume", "shops", baseline=9, group_by="shop")],
    )
    project.dbt("test", at=CLOCK, code=1)
    incident, _, *lines, _, summary = check(project, code=1).stdout.splitlines()
    assert incident.endswith(f" (fail) {lines[1].strip()}")
    assert lines == [
        "FAIL test shops",
        f"     raw.shops (shop = {' '.join(odd.split())} ): 1 row, expected 9 (normal: 9 to 9); 89% low.",
        "NOTE raw.orders: still learning, so only hard bounds and emptiness were judged; it needs one run of history.",
    ]  # fmt: skip
    assert summary == "1 failed, 0 warned, 1 passed, 0 skipped."


def test_long_and_repeated_names_and_dbt_2s_statuses(project):
    sentence = "orders: " + "a long sentence " * 50 + "ends here."
    failed = {"status": "Fail", "compiled_code": f"-- tidegauge fail: {sentence}\nselect 1"}
    ids = [f"test.shop.{'n' * 800}.1", "test.shop.same.2", "test.other.same.3"]
    for name, kind, results in [
        ("run_results", "run-results", [failed | {"unique_id": id_} for id_ in ids]),
        ("sources", "sources", [{"unique_id": f"source.s.raw.{s}", "status": s} for s in ("Error", "Warn", "Pass")]),
    ]:  # fmt: skip
        metadata = {"dbt_schema_version": f"x/{kind}/v6.json", "generated_at": str(CLOCK)}
        project.write(f"target/{name}.json", json.dumps({"metadata": metadata, "results": results}))
    markdown = check(project, "--format", "markdown", code=1).stdout
    assert markdown.startswith("### tidegauge: 4 failed, 1 warned, 1 passed")
    assert f"| test {'n' * 77}... | {sentence} |" in markdown
    suite = ElementTree.fromstring(check(project, "--format", "junit", code=1).stdout)
    assert len({(c.get("classname"), c.get("name")) for c in suite.iter("testcase")}) == 6


def test_a_pass_on_no_rows_ends_no_incident(project):
    project.load(orders=Table("i integer", [None]))
    project.test_sources(orders=[])
    project.models(m="select i from {{ source('raw', 'orders') }}")
    project.test_models(m=[{"not_null": {"arguments": {"column_name": "i"}}}])
    project.dbt("build", code=1)
    assert project.dbt("build", "--empty").said == [
        "judged nothing, because of --empty or --sample."
    ]
    project.tidegauge("check")
    assert "1 open incident" in project.tidegauge("check", "--open", code=1).stdout
