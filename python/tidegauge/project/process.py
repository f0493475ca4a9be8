"""Run the user's own dbt in a child process."""

import contextlib
import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from tidegauge.text import progress
from tidegauge.text.errors import CannotRun, without_stack

PROGRESS = "tidegauge progress "
# The log is text: dbt blanks secrets out of it, and a secret such as 1 would leave JSON unreadable.
LOGGING = (
    *("--log-format=text", "--log-level=info", "--log-level-file=error"),
    *("--no-quiet", "--no-debug", "--no-use-colors"),
)
# Asking for tests of a kind that a project lacks is a warning to dbt, and no fault of the user's.
STRICTNESS = re.compile(r"DBT_(ENGINE_)?WARN_ERROR")
# The script that an installer writes for dbt-core, whose first line names its interpreter.
DBT_CORE = re.compile(r"#!(\S+)\n(?:(?:#|import ).*\n)*from dbt.cli.main import cli\n")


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


class _Dbt(contextlib.ExitStack):
    """The user's dbt. It runs in a child process, so that DuckDB's lock on its file ends when this
    is closed. dbt-core is started once, as worker.py; any other program, for each command."""

    def run(
        self, args: Sequence[str], env: Mapping[str, str], parse: Sequence[str]
    ) -> tuple[int, list[str]]:
        """The exit code and the messages."""
        if not self._worker:
            with _start([find_dbt(), *args], env, subprocess.DEVNULL) as process:
                messages = _messages(process.stdout or [])
            return process.returncode, messages
        assert self._worker.stdin and self._worker.stdout
        end = secrets.token_hex(8)
        request = {"args": args, "env": env, "parse": parse, "end": end}
        with contextlib.suppress(BrokenPipeError):  # its last words say why it ended
            print(json.dumps(request), file=self._worker.stdin, flush=True)
        messages = _messages(iter(self._worker.stdout.readline, ""), end)
        if messages[-1].startswith(end):
            return int(messages.pop().removeprefix(end)), messages
        return self._worker.wait() or 2, messages

    @cached_property
    def _worker(self) -> subprocess.Popen[str] | None:
        with open(find_dbt(), errors="replace") as script:
            found = DBT_CORE.match(script.read(1000))
        if not found:
            return None
        command = [found[1], str(Path(__file__).with_name("worker.py"))]
        worker = _start(command, _environment({}), subprocess.PIPE)
        self.callback(worker.communicate)  # ends its input, and waits for it
        return worker


_current: ContextVar[_Dbt | None] = ContextVar("dbt", default=None)


@contextlib.contextmanager
def started_once() -> Iterator[_Dbt]:
    """All that is run inside this shares one dbt."""
    with contextlib.ExitStack() as stack:
        dbt = _current.get() or stack.enter_context(_Dbt())
        stack.callback(_current.reset, _current.set(dbt))
        yield dbt


def run(
    args: Sequence[str],
    env: Mapping[str, str] | None = None,
    fine: Sequence[int] = (0,),
    parse: Sequence[str] = (),
    doing: str | None = None,
) -> list[str]:
    """The messages that dbt logs. `fine` are the exit codes that are no error. For a project whose
    SQL never changes, `parse` is the command that parses it, once for all runs. A user who has to
    wait is told what it is `doing`."""
    with started_once() as dbt, progress.waiting(doing or f"running dbt {args[0]}"):
        code, messages = dbt.run(
            [*args, *LOGGING], _environment(env or {}), [*parse, *LOGGING] if parse else []
        )
    if code < 0:
        raise CannotRun(f"dbt was ended by a signal: {signal.strsignal(-code)}")
    if code not in fine:
        errors = [
            text for text in messages if text.startswith(("Encountered an error", "[error] "))
        ]
        last = "".join(messages).strip().rpartition("\n")[2]
        raise DbtFailed(errors[-1] if errors else last or "dbt was stopped")
    return [text.strip() for text in messages]


def _environment(more: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not STRICTNESS.match(name)}
    return {**inherited, "PYTHONUNBUFFERED": "1", **more}


def _start(command: Sequence[str], env: Mapping[str, str], stdin: int) -> subprocess.Popen[str]:
    return subprocess.Popen(
        command,
        env=env,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def _messages(lines: Iterable[str], end: str | None = None) -> list[str]:
    """dbt's messages without their time stamps, up to and with the line that begins with `end`."""
    messages = [""]
    for line in lines:
        if end and line.startswith(end):
            return [*messages, line]
        text, stamped = re.subn(r"^(\x1b\[0m)?[\d*]+:[\d*]+:[\d*]+  ", "", line)
        begins = stamped or re.match(r"\[error\] |tidegauge |Summary: |={9}", text)  # dbt 2
        messages.append(text if begins else messages.pop() + text)
        if text.startswith(PROGRESS):
            progress.say(text.removeprefix(PROGRESS).rstrip())
    return messages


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
