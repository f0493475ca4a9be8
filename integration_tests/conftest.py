from importlib import metadata

import pytest
from packaging.version import Version

from harness import Project
from harness.cases import run_cases
from harness.engines import ENGINE


def pytest_collection_modifyitems(config, items):
    """Leave out the tests that are for other engines, and skip those that this one cannot run."""
    version = Version(metadata.version("dbt-core"))
    for item in items:
        lacking = [m for m in item.iter_markers("without") if ENGINE in m.args]
        lacking += [m for m in item.iter_markers("dbt_from") if version < Version(m.args[0])]
        for marker in lacking:
            item.add_marker(pytest.mark.skip(reason=marker.kwargs["reason"]))
    kept = [item for item in items if all(ENGINE in m.args for m in item.iter_markers("only"))]
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = kept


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
def results():
    return {}


@pytest.fixture
def result(request, results, tmp_path):
    wanted = case_of(request.node)
    if wanted not in results:
        neighbours = (case_of(i) for i in request.session.items if i.module is request.module)
        batch = list(dict.fromkeys(one for one in neighbours if one and one.at == wanted.at))
        results.update(dict.fromkeys(batch))
        results.update(run_cases(Project(tmp_path), batch))
    assert results[wanted], "the dbt invocation of this case's batch failed"
    return results[wanted]
