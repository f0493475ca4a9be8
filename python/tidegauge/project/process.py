"""Run the user's own dbt in a child process."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from tidegauge.text.errors import CannotRun, without_stack

PROGRESS = "tidegauge progress "
# Asking for tests of a kind that a project lacks is a warning to dbt, and no fault of the user's.
STRICTNESS = re.compile(r"DBT_(ENGINE_)?WARN_ERROR")


class DbtFailed(CannotRun):
    """`error` is dbt's own text, on one line."""

    def __init__(self, error: str) -> None:
        self.error = " ".join(without_stack(error).split())
        super().__init__(_cause(self.error))


def find_dbt() -> str:
    """The dbt beside this interpreter, else the one on PATH."""
    found = shutil.which("dbt", path=str(Path(sys.executable).parent)) or shutil.which("dbt")
    if not found:
        raise CannotRun("dbt was not found; install tidegauge beside it, or put it on PATH")
    return found


def run(
    args: Sequence[str], env: Mapping[str, str] | None = None, fine: Sequence[int] = (0,)
) -> list[str]:
    """The messages that dbt logs. A child process, because DuckDB's file lock would outlive a
    call made inside this one. The log is text: dbt blanks secrets out of it, and a secret such
    as 1 would leave JSON unreadable."""
    command = [find_dbt(), *args, "--log-format", "text", "--log-level", "info"]
    command += ["--log-level-file", "error", "--no-quiet", "--no-debug", "--no-use-colors"]
    inherited = {name: value for name, value in os.environ.items() if not STRICTNESS.match(name)}
    messages = [""]
    with subprocess.Popen(
        command,
        env={**inherited, "PYTHONUNBUFFERED": "1", **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdout
        for line in process.stdout:
            text, stamped = re.subn(r"^(\x1b\[0m)?[\d*]+:[\d*]+:[\d*]+  ", "", line)
            begins = stamped or re.match(r"\[error\] |tidegauge |Summary: |={9}", text)  # dbt 2
            messages.append(text if begins else messages.pop() + text)
            if text.startswith(PROGRESS):
                print(text.removeprefix(PROGRESS), end="", file=sys.stderr, flush=True)
    if process.returncode < 0:
        raise CannotRun(f"dbt was ended by a signal: {signal.strsignal(-process.returncode)}")
    if process.returncode not in fine:
        errors = [
            text for text in messages if text.startswith(("Encountered an error", "[error] "))
        ]
        last = "".join(messages).strip().rpartition("\n")[2]
        raise DbtFailed(errors[-1] if errors else last or "dbt was stopped")
    return [text.strip() for text in messages]


def as_logged(text: str) -> str:
    """Text as dbt's log would show it."""
    for name, secret in os.environ.items():
        if name.startswith("DBT_ENV_SECRET") and secret.strip():
            text = text.replace(secret, "*****")
    return text


def _cause(error: str) -> str:
    """dbt's error without its headings."""
    if "Could not set lock" in error:
        return "the database is locked by another process; close it and try again"
    if ours := re.search(r"tidegauge(?:: |\.(?=\w+ on ))(.*)", error):
        return ours[1][:400]
    headings = r"^(Encountered an error[\w ]*: ?|Runtime Error ?|\[error\] \[.*?\]: )+"
    return "dbt: " + re.sub(headings, "", error)[:400]
