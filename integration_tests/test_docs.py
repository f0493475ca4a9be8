"""The manual's examples run, its links lead somewhere, and dbt docs knows every public macro."""

import json
import re

import pytest
import yaml

from harness import CLOCK, ONCE, ROOT, Project
from harness.inprocess import macros

pytestmark = pytest.mark.only("duckdb", reason=ONCE)

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
TESTS = sorted(file.stem for file in (ROOT / "tests/generic").iterdir())
ORDERS = """
select
    'INV-' || lpad(cast(i as text), 6, '0') as invoice_no,
    i // 2 as order_no,
    ['a', 'b'][i % 2 + 1] as shop,
    timestamp '2024-03-13 12:00' - i * interval 15 minutes as created_at,
    cast(created_at as date) as order_date,
    10 + i % 7 as amount
from range(1, 10000) numbers(i)
"""


def examples(language):
    for page in PAGES:
        yield from re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A project with a healthy copy of `orders` for each YAML example, and each SQL example."""
    project = Project(tmp_path_factory.mktemp("docs"))
    listed = [
        model for text in examples("yaml") for model in yaml.safe_load(text).get("models", [])
    ]
    models = [dict(model, name=f"{model['name']}_{i}") for i, model in enumerate(listed)]
    project.write("models/schema.yml", {"models": models})
    project.models(stg_orders=ORDERS, **{model["name"]: ORDERS for model in models})
    project.models(**{f"query_{i}": sql for i, sql in enumerate(examples("sql"))})
    project.models(
        airflow_runs="select 'r' as run_id, 'p' as pipeline_name, timestamp '2024-01-01' as"
        " start_time, 1 as duration_seconds, 'success' as status, 1 as rows_processed,"
        " 0 as rows_rejected, 0 as null_rate_max"
    )
    return project, project.dbt("build", "--show-all-deprecations", at=CLOCK)


def manifest(project):
    project.dbt("parse", at=CLOCK)
    return json.loads((project.folder / "target/manifest.json").read_text())


def test_the_yaml_and_sql_examples_pass_on_healthy_data(built):
    project, run = built
    assert set(run.statuses.values()) == {"success", "pass"}
    assert "[WARNING]" not in run.output
    nodes = manifest(project)["nodes"].values()
    assert {node["test_metadata"]["name"] for node in nodes if "test_metadata" in node} == {*TESTS}


def test_the_python_examples_run(built, monkeypatch):
    project, _ = built
    for name, value in project.environment().items():
        monkeypatch.setenv(name, value)
    scope = {}
    for text in examples("python"):
        exec(text.replace("path/to/project", str(project.folder)), scope)
    assert scope["frame"]["value"].tolist() == [9999]
    assert scope["features"].index.tolist() == ["r2"]


def test_every_public_macro_and_argument_is_documented(built):
    public = {
        macro["name"]: macro
        for macro in manifest(built[0])["macros"].values()
        if macro["package_name"] == "tidegauge" and not re.search("^_|__", macro["name"])
    }
    assert set(public) == {
        "run_features",
        "snooze",
        "accept",
        "prune",
        *(f"test_{n}" for n in TESTS),
    }
    for name, macro in public.items():
        signature = re.search(r"\((.*?)\)", macro["macro_sql"], re.S)[1]
        arguments = re.findall(r"(?:^|,)\s*(\w+)", signature)
        assert macro["description"], name
        assert [one["name"] for one in macro["arguments"] if one["description"]] == arguments
        if name.startswith("test_"):
            page = (ROOT / f"docs/tests/{name.removeprefix('test_')}.md").read_text()
            assert {one for one in arguments if f"`{one}`" not in page} <= {"model", "column_name"}


def test_the_entries_that_a_dialect_may_have_are_those_documented():
    page = (ROOT / "docs/new-adapter.md").read_text().partition("## Types and literals")[2]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| ([^|]*)", page, re.M)))
    assert {*listed} == {*macros()._standard_dialect(), *macros()._other_dialect_entries()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / path if path else page
        assert file.is_file(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [one.lower().replace("`", "").replace(" ", "-") for one in headings]
