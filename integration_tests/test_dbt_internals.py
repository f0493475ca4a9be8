"""dbt-core under dbt Cloud's version, and without each private object that macros/host uses."""

import pytest

from harness import CLOCK, daily, declare

pytestmark = [
    pytest.mark.only("duckdb", reason="the objects are dbt's, whatever the engine"),
    pytest.mark.without("dbt2", reason="it has none of dbt-core's objects"),
]
HIDE = """
import jinja2.sandbox
import dbt.context.base

for name in "getattr", "getitem":
    def hiding(self, owner, key, found=getattr(jinja2.sandbox.SandboxedEnvironment, name)):
        if (type(owner).__name__, key) in {hidden}:
            open("asked.txt", "w").close()
            return self.undefined(obj=owner, name=key)
        return found(self, owner, key)
    setattr(jinja2.sandbox.SandboxedEnvironment, name, hiding)
if {version!r}:
    dbt.context.base.dbt_version = {version!r}
"""


@pytest.mark.parametrize(
    ("version", "hidden"),
    [
        ("2024.10.8+996c6a8", []),
        (None, [("RuntimeRefResolver", "manifest"), ("MacroGenerator", "macro")]),
        (None, [("RuntimeRefResolver", "model")]),
        (None, [("RuntimeDatabaseWrapper", "config")]),
    ],
)
def test_a_build_still_gives_its_verdicts(project, monkeypatch, version, hidden):
    monkeypatch.setenv("RUN_FIRST", HIDE.format(version=version, hidden=hidden))
    project.models(
        orders=daily([100]),
        passing="{{ config(materialized='ephemeral') }} select * from {{ ref('orders') }}",
    )
    calc = {"fail_calc": "sum(observed)"} if version else None
    project.test_models(
        orders=[declare("volume", "clean", calc, baseline=100), declare("run_anomaly", "runs")],
        passing=[declare("volume", "low", baseline=115)],
    )
    project.write(
        "macros/version.sql",
        "{% macro version() %}{{ log('tidegauge ' ~ dbt_version, true) }}{% endmacro %}",
    )
    run = project.dbt("build", at=CLOCK)
    assert run.statuses == {"orders": "success", "clean": "pass", "runs": "pass", "low": "warn"}
    assert project.rows("select count(*) from {schema}.tidegauge_outcomes") == [(3,)]
    assert (project.folder / "asked.txt").exists() == bool(hidden)
    assert not version or project.dbt("run-operation", "version").said == [version]
