import os
from importlib import metadata

import pytest
from packaging.version import Version

from harness import Project, standin, templates
from harness.cases import run_cases
from harness.engines import DBT_2, ENGINE, LIVE

templates.keep_compiled()
templates.shorten_lookups()


def pytest_collection_modifyitems(config, items):
    """Skip what this target cannot run, always with the reason."""
    version = Version(metadata.version("dbt-core"))
    dbt = "dbt2" if DBT_2 else "dbt1"
    names = {ENGINE, dbt, f"{dbt} on {ENGINE}", "live" if LIVE else f"{ENGINE} here"}
    for item in items:
        lacking = [m for m in item.iter_markers("only") if ENGINE not in m.args]
        lacking += [m for m in item.iter_markers("without") if names & set(m.args)]
        lacking += [m for m in item.iter_markers("dbt_from") if version < Version(m.args[0])]
        for marker in lacking:
            item.add_marker(pytest.mark.skip(reason=marker.kwargs["reason"]))


def has_stand_in(item):
    """Whether harness/standin plays dbt. Other engines, dbt 2 and the short pass never have it."""
    marks = {marker.name for marker in item.iter_markers()}
    is_wanted = "stand_in" in marks and not marks & {"core", "real_dbt"}
    return is_wanted and ENGINE == "duckdb" and not (DBT_2 or LIVE or "REAL_DBT" in os.environ)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    Project.stand_in = standin if has_stand_in(item) else None


@pytest.fixture(scope="session", autouse=True)
def leave_a_live_warehouse_clean():
    yield
    for project in Project.made:
        for suffix in "", "_dbt_test__audit", "_store", "_prod", "_ci", "_pr", "_custom":
            project.engine.drop(project.schema + suffix)


def case_of(item):
    marker = item.get_closest_marker("case")
    return (
        marker.args[0]
        if marker
        else getattr(item, "callspec", None) and item.callspec.params.get("given")
    )


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def batches():
    """The results of a file's cases: from dbt, and from its stand-in."""
    return {False: {}, True: {}}


@pytest.fixture
def result(request, batches, tmp_path):
    wanted, results = case_of(request.node), batches[has_stand_in(request.node)]
    if wanted not in results:
        neighbours = (
            case_of(i)
            for i in request.session.items
            if i.module is request.module and not i.get_closest_marker("skip")
            if has_stand_in(i) == has_stand_in(request.node)
        )
        batch = list(dict.fromkeys(one for one in neighbours if one and one.at == wanted.at))
        results.update(dict.fromkeys(batch))
        results.update(run_cases(Project(tmp_path), batch))
    assert results[wanted], "the dbt invocation of this case's batch failed"
    return results[wanted]
