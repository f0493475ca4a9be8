"""The project's declared tests, and the verdicts that their own SQL gives."""

import datetime as dt
import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tidegauge.calendars import calendar
from tidegauge.dbt import Json
from tidegauge.errors import CannotRun, notify
from tidegauge.project import Project
from tidegauge.times import from_seconds

BOUNDS = ("warn_low", "warn_high", "fail_low", "fail_high")


@dataclass(slots=True)
class Verdict:
    """One bucket of one group; for a whole-table test, one run."""

    series: str
    bucket: float
    wall: float
    holiday: bool
    begun: bool
    level: str
    observed: float
    expected: float | None
    warn_low: float | None
    warn_high: float | None
    fail_low: float | None
    fail_high: float | None

    @classmethod
    def parse(cls, line: str) -> "Verdict":
        """Read a line of the macro _verdict_line."""
        bucket, wall, holiday, begun, level, observed, *numbers, series = line.split("|", 11)
        flags = holiday == "true", begun == "true"
        bounds = [float(number) if number else None for number in numbers]
        return cls(series, float(bucket), float(wall), *flags, level, float(observed), *bounds)

    @property
    def flagged(self) -> bool:
        return self.level in ("warn", "fail")

    @property
    def judged(self) -> bool:
        return self.level not in ("learning", "excluded")

    @property
    def start(self) -> dt.datetime:
        return from_seconds(self.wall)


def group_name(series: str) -> str:
    """A series' group values (macros/series/groups.sql) as people read them."""
    return ", ".join(part[1:] if part else "NULL" for part in series.split("\x1f")[1:])


def by_series(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    grouped = defaultdict(list)
    for verdict in verdicts:
        grouped[verdict.series].append(verdict)
    return grouped


class Declared:
    """A test, as it answered a task."""

    def __init__(self, answer: Json) -> None:
        self.answer = answer
        self.name: str = answer["test"]
        self.kind: str = answer["kind"]
        self.table: str = answer["table"]
        self.notes: Json = answer["notes"]
        self.rule: Json = answer.get("rule", {})
        self.grid: Json | None = answer.get("grid")
        self.outcome: Json | None = answer.get("outcome")

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """In order of time. Buckets from before the table had any rows are left out."""
        verdicts = sorted(map(Verdict.parse, self.answer.get("rows", [])), key=lambda v: v.bucket)
        first = next((i for i, v in enumerate(verdicts) if v.begun), 0)
        return verdicts[first:]

    @cached_property
    def current(self) -> list[Verdict]:
        """What `dbt test` would say now."""
        if not self.grid:
            return [Verdict.parse(line) for line in self.answer.get("current", [])]
        return [v for v in self.verdicts if v.bucket > self.answer["last"] - self.answer["judged"]]

    def label(self, verdict: Verdict) -> str:
        """A bucket's start in ISO 8601; a time carries its offset from UTC."""
        if self.grid and self.grid["whole_days"]:
            return verdict.start.date().isoformat()
        offset = round(verdict.wall - self.instant(verdict))
        zone = dt.timezone(dt.timedelta(seconds=offset))
        return verdict.start.replace(tzinfo=zone).isoformat(timespec="seconds")

    def instant(self, verdict: Verdict) -> float:
        """When an hourly bucket began, or a run was made, in seconds since 1970."""
        if not self.grid:
            return verdict.bucket
        return float(verdict.bucket * self.grid["seconds"] - self.grid["shift"])

    def note(self, note_id: str, kind: str, /, **body: Any) -> Json:
        """A row of tidegauge_notes under this test's key."""
        return {
            "history_key": self.answer["key"],
            "source_schema": self.answer["schema"],
            "node_id": self.answer["node_id"],
            "note_id": note_id,
            "kind": kind,
            "body": json.dumps(body),
        }


def declared(
    project: Project, kinds: Iterable[str], *, required: bool = True, **task: Any
) -> list[Declared]:
    """The selected tests of these kinds. `buckets` says how many verdicts to bring for each
    kind of baseline. Tests that turn out to need a holiday calendar are asked again with it."""
    task = {"kinds": list(kinds), "buckets": {}, **task}
    answers = _ask(project, task, {})
    waiting = {id_: answer for id_, answer in answers.items() if answer.get("needs_calendar")}
    if waiting:
        env = {
            f"TIDEGAUGE_CALENDAR_{code.replace('-', '_')}": json.dumps(calendar(code))
            for code in {answer["country"] for answer in waiting.values()}
        }
        answers |= _ask(
            project, {**task, "only": list(waiting) if len(waiting) <= 500 else None}, env
        )

    tests = []
    for answer in sorted(answers.values(), key=lambda answer: (answer["table"], answer["test"])):
        if answer.get("unbuilt"):
            notify(f"{answer['table']} is left out: it has not been built in this target")
        else:
            tests.append(Declared(answer))
    if required and not tests:
        which = "selected" if project.select else "declared"
        raise CannotRun(f"no {' or '.join(task['kinds'])} test is {which} on a table that exists")
    return tests


def _ask(project: Project, task: Json, env: dict[str, str]) -> dict[str, Json]:
    answers = {}
    for answer in project.ask(task, env):
        answers[answer["id"]] = answer
        if task.get("progress") and not answer.get("needs_calendar"):
            total = len(task.get("only") or []) or answer["selected"]
            print(f"[{len(answers)}/{total}] {answer['table']}", file=sys.stderr, flush=True)
    return answers
