"""The project's declared tests, as they answer a task."""

import datetime as dt
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from tidegauge.judging.calendars import calendar
from tidegauge.judging.verdicts import Verdict, values_of, worst_of_each
from tidegauge.project import answers
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun, notify

REPLAYED_KINDS = ("volume", "column_anomaly", "freshness", "metrics", "reconcile")
DECISION_KINDS = (*REPLAYED_KINDS, "run_anomaly", "schema_changes")
VOLUME_RULES = ("auto", "fitted", "fixed")


def of_each_rule(count: int) -> dict[str, int]:
    """A task's `buckets` for every test that can be replayed. Freshness counts days of hours."""
    return {
        **dict.fromkeys([*VOLUME_RULES, "columns", "checks", "tables"], count),
        "pauses": 24 * count,
    }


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

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """In order of time. Buckets from before the table had any rows are left out."""
        verdicts = list(map(Verdict.parse, self.answer.get("rows", [])))
        if self.kind == "column_anomaly":  # for the report, each series ends with its metric
            verdicts = worst_of_each(
                replace(v, series="\x1f".join(v.series.split("\x1f")[:2])) for v in verdicts
            )
        verdicts.sort(key=lambda v: v.bucket)
        first = next((i for i, v in enumerate(verdicts) if v.begun), 0)
        return verdicts[first:]

    @cached_property
    def current(self) -> list[Verdict]:
        """What `dbt test` would say now."""
        if not self.grid:
            return list(map(Verdict.parse, self.answer.get("current", [])))
        return [v for v in self.verdicts if v.bucket >= self.answer["first"]]

    @property
    def is_replayed(self) -> bool:
        """Whether a backtest covers it."""
        return self.kind == "volume" or self.grid is not None

    def pairs_of(self, series: str) -> list[list[str]]:
        """A verdict's group or column, as [column, value]s. For `metrics` and `reconcile` its
        series begins with what is measured."""
        names = ["column_name"] if self.kind == "column_anomaly" else self.answer["groups"]
        values = values_of(series)
        own = values[1:] if self.kind in ("metrics", "reconcile") else values
        return [list(pair) for pair in zip(names, own, strict=False)]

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
            "body": body,
        }


def declared(
    project: Project, kinds: Iterable[str], *, required: bool = True, **task: Any
) -> list[Declared]:
    """The selected tests of these kinds that could answer."""
    return declared_and_broken(project, kinds, required=required, **task)[0]


def declared_and_broken(
    project: Project, kinds: Iterable[str], *, required: bool = True, **task: Any
) -> tuple[list[Declared], list[Json]]:
    """The same, and the answers for those that are broken. `buckets` says how many verdicts to
    bring for each kind of baseline. Tests that need a holiday calendar are asked again with it."""
    task = {"kinds": list(kinds), "buckets": {}, **task}
    found = answers.ask(project, task, {})
    waiting = {id_: answer for id_, answer in found.items() if answer.get("needs_calendar")}
    if waiting:
        env = {
            f"TIDEGAUGE_CALENDAR_{code.replace('-', '_')}": json.dumps(calendar(code))
            for code in {answer["country"] for answer in waiting.values()}
        }
        found |= answers.ask(project, task, env, found.keys() - waiting.keys())

    ordered = sorted(found.values(), key=lambda answer: (answer["table"], answer["test"]))
    tests = [Declared(answer) for answer in ordered if answer.get("key")]
    broken = [answer for answer in ordered if answer.get("broken")]
    if required and broken and not tests:
        raise CannotRun(broken[0]["broken"])
    for answer in ordered:
        if answer.get("unbuilt"):
            notify(f"{answer['table']} is left out: it has not been built in this target")
        elif answer.get("broken"):
            notify(f"{answer['test']} is broken, and left out: {answer['broken']}")
    for problem in {test.answer["store_problem"] for test in tests} - {None}:
        notify(f"nothing stored was read: {problem}")
    if required and not tests:
        which = "selected" if project.select else "declared"
        first, *others = task["kinds"]
        nor = f", nor any {' or '.join(others)}" if others else ""
        raise CannotRun(f"no {first} test is {which} on a table that exists{nor}")
    return tests, broken + [one for one in ordered if one.get("unbuilt") and task.get("unbuilt")]
