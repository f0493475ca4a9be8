"""What the store holds of one target, read with one start of dbt and no parse of the project."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tidegauge.artifacts.invocation import BUILT
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.streaks import FLAGGED, Event
from tidegauge.gate.verdicts import LEVELS, plain_error
from tidegauge.judging.slow import RUNS_BEYOND_WINDOW
from tidegauge.project import findings, store
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun, notify
from tidegauge.text.times import from_seconds

DAYS = 30
INCIDENTS = "incidents"
# So many series that were never flagged are read, shared among the tests.
QUIET_SERIES = 1500


@dataclass(frozen=True)
class Target:
    """The settings that dbt rendered. `now` is the tests' clock, and `zone` their default one."""

    schema: str
    place: str
    database: str | None
    reads_any_schema: bool
    is_recording: bool
    now: float
    is_backfill: bool
    zone: str
    remind_before: float | None


@dataclass(frozen=True, slots=True)
class Run:
    """`written` and `compiled` are digests of its SQL. `clock` is the tests'."""

    node_id: str
    place: str | None
    invocation: str | None
    is_success: bool
    is_refresh: bool
    seconds: float | None
    rows: float | None
    null_rate: float | None
    started: float
    clock: float
    recorded: float
    written: str | None
    compiled: str | None


@dataclass(frozen=True)
class Note:
    kind: str
    id: str
    history_key: str
    node_id: str | None
    recorded: float
    body: Json


@dataclass(frozen=True, slots=True)
class Point:
    """A row of tidegauge_verdicts. Its `bucket` starts at a wall time."""

    series: str
    bucket: float
    judged: float
    level: str
    reason: str | None
    observed: float | None
    expected: float | None
    low: float | None
    high: float | None

    @property
    def is_flagged(self) -> bool:
        return self.level in FLAGGED

    def allows(self, value: float | None) -> bool:
        """Whether a value lies within its bounds. With none, any does."""
        is_low = value is not None and self.low is not None and value < self.low
        return not (is_low or (value is not None and self.high is not None and value > self.high))

    def starts_at(self, start: str | None) -> bool:
        """Whether it is of the bucket that a finding names, by a date or a time."""
        return str(from_seconds(self.bucket)).startswith(str(start)[:19].replace("T", " "))


@dataclass
class Records:
    """Without a `target`, no store was read. `runs` are by model and `points` by test, oldest
    first. `notes` are on incidents, and `decisions` the snoozes and acceptances in force."""

    target: Target | None = None
    events: list[Event] = field(default_factory=list)
    runs: dict[str, list[Run]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    decisions: list[Note] = field(default_factory=list)
    points: dict[str, list[Point]] = field(default_factory=dict)


def read(
    project: Project, manifest: Manifest, remind: str | None = None, points: int = 0
) -> Records:
    """With so many `points` of each series. It also renders the arguments in the `manifest`."""
    quiet = min(max(QUIET_SERIES // max(len(manifest.our_tests), 1), 1), 10)
    verdicts = {"tests": None, "points": points, "quiet": quiet, "flagged": 10} if points else None
    asked: Json = {"days": DAYS + 1, "remind": remind, "verdicts": verdicts}
    windows = [manifest.argument(id_, "window") for id_ in manifest.tests_of_kind("run_anomaly")]
    asked["runs"] = 2 * max([30, *(n for n in windows if isinstance(n, int))]) + RUNS_BEYOND_WINDOW
    texts = manifest.templates()
    try:
        answer = store.operate(project, "read_records", **asked, texts=texts)
    except CannotRun as error:
        if not texts:
            raise
        answer = store.operate(project, "read_records", **asked, texts=[])
        notify(f"the tests' arguments could not be rendered: {error}")
    manifest.rendered.update(answer["rendered"])
    target = Target(**answer["target"])

    is_here, records = partial(_is_here, target, manifest), Records(target)
    for row in answer["events"]:
        table = row["node_id"] or manifest.table_of(row["result_id"])
        if is_here(table, row["place"]):
            records.events.append(_event(row, table))
    for row in sorted(answer["runs"], key=lambda row: row["start_time"]):
        if is_here(row["pipeline_name"], row["place"]):
            records.runs.setdefault(row["pipeline_name"], []).append(_run(row))
    undone = {row["note_id"] for row in answer["notes"] if row["kind"] == "undo"}
    for row in sorted(answer["notes"], key=lambda row: row["recorded_at"]):
        if row["history_key"] == INCIDENTS:
            is_shared = row["kind"] == "ack" or (
                row["kind"] == "incident" and target.reads_any_schema
            )
            if is_shared or row["source_schema"] == target.schema:
                records.notes.append(_note(row))
        elif row["note_id"] not in undone and is_here(row["node_id"], row["source_schema"]):
            records.decisions.append(_note(row))
    records.points = _points(answer["verdicts"], manifest, records)
    return records


def read_points(
    project: Project, manifest: Manifest, records: Records, tests: Sequence[str]
) -> dict[str, list[Point]]:
    """Enough of some tests' verdicts to hold the days before, in and after a streak."""
    answer = store.operate(
        project, "read_verdicts", tests=tests, points=400, quiet=200, flagged=200
    )
    return _points(answer["verdicts"], manifest, records)


def _is_here(target: Target, manifest: Manifest, table: str | None, place: str | None) -> bool:
    """Other targets may share the store."""
    node = manifest.nodes.get(table or "")
    if target.reads_any_schema or not node or place is None:
        return True
    own = store.place(node.database, node.schema, target.database)
    return place.lower() in (str(own).lower(), target.schema.lower(), target.place.lower())


def _event(row: Json, table: str) -> Event:
    found = [findings.completed(one) for one in json.loads(row["findings"] or "[]")]
    notices, status = json.loads(row["notices"] or "[]"), row["status"]
    is_broken = status == "error" and row["result_id"] != table
    said = found[0]["message"] if found else row["message"] or "".join(map(str, notices[:1]))
    pauses = row["recent_runs"] - 1
    return Event(
        result=row["result_id"],
        table=table,
        invocation=row["invocation_id"],
        level="unjudged" if status == "unjudged" else LEVELS.get(status, "fail"),
        at=row["happened_at"],
        clock=row["measured_at"],
        message=plain_error(said) if status == "error" else said,
        findings=found,
        days=json.loads(row["memo"] or "{}").get("days", []),
        is_broken=is_broken,
        is_slow_run=row["result_id"].startswith(BUILT) and status in FLAGGED,
        place=row["place"],
        history_key=row["history_key"],
        notices=[] if is_broken else notices,
        failures=int(float(row["failures"] or 0)),
        every=(row["measured_at"] - row["earlier_at"]) / pauses if pauses else None,
    )


def _run(row: Json) -> Run:
    written, _, compiled = json.loads(row["tags"] or "{}").get("tidegauge_sql", "").partition(" ")
    return Run(
        node_id=row["pipeline_name"],
        place=row["place"],
        invocation=row["invocation_id"],
        is_success=row["status"] == "success",
        is_refresh=row["is_full_refresh"] == "true",
        seconds=row["duration_seconds"],
        rows=row["rows_processed"],
        null_rate=row["null_rate_max"],
        started=row["start_time"],
        clock=row["measured_at"],
        recorded=row["recorded_at"],
        written=written or None,
        compiled=compiled or None,
    )


def _note(row: Json) -> Note:
    names = ("kind", "note_id", "history_key", "node_id", "recorded_at")
    kind, id_, key, node_id, recorded = (row[name] for name in names)
    return Note(kind, id_, key, node_id, recorded, json.loads(row["body"]))


def _points(
    rows: Iterable[list[Any]], manifest: Manifest, records: Records
) -> dict[str, list[Point]]:
    """Editing a test changes its id, so the verdicts of one that is gone pass to its key."""
    assert records.target
    heirs = defaultdict(set)
    for event in records.events:
        if event.result in manifest.nodes:
            heirs[event.history_key].add(event.result)
    found: dict[str, dict[tuple[str, float], Point]] = defaultdict(dict)
    for test, key, table, place, series, level, reason, *texts in rows:
        if _is_here(records.target, manifest, table, place):
            bucket, judged, *values = (None if text is None else float(text) for text in texts)
            values = [n if n is None or math.isfinite(n) else None for n in values]
            point = Point(series, bucket or 0, judged or 0, level, reason, *values)
            for id_ in heirs[key] if manifest.is_gone(test) else [test]:
                known = found[id_].setdefault((series, point.bucket), point)
                found[id_][series, point.bucket] = max(known, point, key=lambda one: one.judged)
    return {id_: sorted(own.values(), key=lambda one: one.bucket) for id_, own in found.items()}
