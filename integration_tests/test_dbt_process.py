"""How the command starts dbt, and what it shows while it waits."""

import io
import os
import sys
import time
from pathlib import Path
from unittest import mock

import duckdb
import pytest

from harness import ONCE
from tidegauge.project import process, store
from tidegauge.project.project import Project
from tidegauge.text import progress

pytestmark = [pytest.mark.only("duckdb", reason=ONCE), pytest.mark.without("dbt2", reason=ONCE)]


def two_steps(project):
    """Two operations in one command. It gives the programs that were started."""
    started = mock.Mock(wraps=process.subprocess.Popen)
    with (
        mock.patch.dict(os.environ, project.environment()),
        mock.patch.object(process.subprocess, "Popen", started),
        Project(project.folder) as opened,
    ):
        for _ in range(2):
            said = store.operate(opened, "prune", keep="1 day", nodes=None)["said"]
            assert said.startswith("Removed 0 rows")
    duckdb.connect(project.engine.profile()["path"]).close()  # the lock is gone
    return [Path(call.args[0][1]).name for call in started.call_args_list]


def test_dbt_core_is_started_once(project):
    assert two_steps(project) == ["worker.py"]


def test_any_other_dbt_is_started_for_each_step(project, monkeypatch):
    wrapper = project.write("bin/dbt", f'#!/bin/sh\nexec {process.find_dbt()} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setattr(process, "find_dbt", lambda: str(wrapper))
    assert two_steps(project) == ["compile", "compile"]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_wait_is_shown_and_a_quick_step_is_not(monkeypatch, is_terminal):
    monkeypatch.setattr(sys, "stderr", shown := io.StringIO())
    monkeypatch.setattr(shown, "isatty", lambda: is_terminal)
    with progress.waiting("a quick step"):
        pass
    monkeypatch.setattr(progress, "QUIET_SECONDS", 1)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    with progress.waiting("reading"):
        while "reading" not in shown.getvalue():
            time.sleep(0.01)
    text = shown.getvalue()
    assert "tidegauge: reading (" in text and "quick" not in text
    assert text.endswith(progress.ERASE_LINE if is_terminal else " s)\n")
