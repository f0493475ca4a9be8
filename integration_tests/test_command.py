"""The command when it cannot run: one line, and exit 2."""

import contextlib
import re
import sys

import pytest

from harness import CLOCK, ONCE, ROOT, Project, daily, declare
from tidegauge import __version__, cli
from tidegauge.project import package

pytestmark = pytest.mark.only("duckdb", reason=ONCE)


def refusal(project, *args, cold=False):
    error = project.tidegauge(*args, code=2, cold=cold).stderr
    assert error.count("\n") == 1, error
    return error


@pytest.fixture
def fitted(project):
    project.load(orders=daily([100] * 20))
    project.test_sources(
        orders=[declare("volume", "a", timestamp_column="created_at", baseline="fitted")]
    )
    return project


def test_the_cause_is_named(fitted):
    assert "no dbt_project.yml in models" in refusal(fitted, "refit", "--project-dir", "models")
    no_profile = refusal(fitted, "refit", "--profiles-dir", "models")
    assert re.search("not find profile named 'shop'|No profiles.yml found", no_profile)
    assert re.search("target (named )?'prod'", refusal(fitted, "backtest", "--target", "prod"))
    assert "no volume test is selected" in refusal(fitted, "refit", "--select", "nothing")
    assert "--from 2024-03-02 is after --to" in refusal(
        fitted, "refit", "--from", "2024-03-02", "--to", "2024-03-01"
    )
    assert "option --formt; see `tidegauge check --help`" in refusal(fitted, "check", "--formt")
    assert "could be more than one day" in refusal(fitted, "snooze", "--from", "03/04/2024")
    assert "a share between 0 and 0.5" in refusal(fitted, "refit", "--false-alarms", "2")
    assert "tidegauge_as_of must be a real date" in refusal(
        fitted, "refit", "--vars", "{tidegauge_as_of: soon}"
    )
    fitted.test_sources(orders=[declare("volume", "a", bucket="daily")])
    assert (
        refusal(fitted, "refit")
        == "tidegauge: volume on raw.orders: bucket must be hour, day, week or month;"
        ' got "daily".\n'
    )


def test_a_locked_database_loses_nothing(fitted):
    fitted.tidegauge("refit", at=CLOCK)
    with contextlib.closing(fitted.engine.connect()):
        assert "the database is locked" in refusal(fitted, "refit", cold=True)
        assert "the database is locked" in refusal(fitted, "prune", "--keep", "1 day")
    assert fitted.dbt("test", at=CLOCK).said == []


def test_without_dbt(fitted, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(fitted.folder))
    monkeypatch.setattr(sys, "executable", str(fitted.folder / "python"))
    assert cli.main(["refit", "--project-dir", str(fitted.folder)]) == 2
    assert capsys.readouterr().err.startswith("tidegauge: dbt was not found")


def test_a_dbt_that_is_killed_is_not_quoted_as_the_cause(fitted, monkeypatch, capsys):
    fitted.write("dbt", "#!/bin/sh\necho Finished hook\nkill -KILL $$\n").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(fitted.folder / "python"))
    assert cli.main(["refit", "--project-dir", str(fitted.folder)]) == 2
    assert capsys.readouterr().err == "tidegauge: dbt was ended by a signal: Killed.\n"


def test_a_missing_or_different_package_is_noticed(tmp_path):
    project = Project(tmp_path, package=False)
    assert "add it to packages.yml and run `dbt deps`" in refusal(project, "backtest")
    project.write(
        "dbt_packages/tidegauge/dbt_project.yml", {"name": "tidegauge", "version": "0.0.1"}
    )
    assert f"has version 0.0.1 of the dbt package, and this command is {__version__}" in refusal(
        project, "report"
    )


def test_the_package_and_the_command_are_one_version():
    assert package.read_settings(ROOT)["version"] == __version__


def test_the_docs_name_every_option(project):
    manual = (ROOT / "docs/command.md").read_text() + (ROOT / "docs/diff.md").read_text()
    commands = re.findall(r"^    (\w+) ", project.tidegauge("--help").stdout, re.MULTILINE)
    assert len(commands) == 14
    for command in commands:
        options = set(re.findall(r"--[a-z-]+", project.tidegauge(command, "--help").stdout)) - {
            "--help"
        }
        assert [word for word in [f"tidegauge {command}", *options] if word not in manual] == []


def test_a_var_may_have_dates_for_keys(project):
    project.configure(vars={"closures": {CLOCK.date(): "stocktaking"}})
    project.dbt("parse")
    prune = "prune", "--keep", "1 day", "--vars", "{sales: {2024-12-26: true}}"
    assert project.tidegauge(*prune).stdout.startswith("Removed 0 rows")
