"""Run the user's own dbt in a child process, and listen to its log."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tidegauge.errors import CannotRun

Json = dict[str, Any]
ANSWER = "tidegauge answer "


def find_dbt() -> str:
    """The dbt beside this interpreter, else the one on PATH."""
    found = shutil.which("dbt", path=str(Path(sys.executable).parent)) or shutil.which("dbt")
    if not found:
        raise CannotRun("dbt was not found; install tidegauge beside it, or put it on PATH")
    return found


def events(
    args: Sequence[str], env: Mapping[str, str], fine: Sequence[int] = (0,)
) -> Iterator[Json]:
    """Each event that dbt logs, as it comes. A child process, because DuckDB's file lock
    would outlive a call made inside this one."""
    command = [find_dbt(), *args, "--log-format", "json", "--log-level", "info"]
    command += ["--log-level-file", "none", "--no-quiet", "--no-debug", "--no-use-colors"]
    errors, last = [], ""
    with subprocess.Popen(
        command,
        env={**os.environ, **env},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdout
        for line in process.stdout:
            if not line.startswith('{"'):
                last = line.strip() or last
                continue
            event = json.loads(line)
            info = event.get("info", {})
            if info.get("level") == "error" and info.get("name") != "MainStackTrace":
                errors.append(info["msg"])
            yield event
    if process.returncode not in fine:
        raise CannotRun(_cause(errors[-1] if errors else last or "dbt was stopped"))


def answers(args: Sequence[str], env: Mapping[str, str]) -> Iterator[Json]:
    """What the package's macros answer."""
    for event in events(args, env):
        message = event.get("info", {}).get("msg", "")
        if message.startswith(ANSWER):
            yield json.loads(message[len(ANSWER) :])


def _cause(error: str) -> str:
    """dbt's error as one line, without its headings and call stack."""
    text = " ".join(error.split("> in macro")[0].split())
    if "Could not set lock" in text:
        return "the database is locked by another process; close it and try again"
    if ours := re.search(r"tidegauge(?:: |\.(?=\w+ on ))(.*)", text):
        return ours[1][:400]
    headings = r"^(Encountered an error[\w ]*: ?|Runtime Error ?)+"
    return "dbt: " + re.sub(headings, "", text)[:400]
