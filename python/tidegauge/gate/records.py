"""What the store holds of one target, read with one start of dbt and no parse of the project."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from tidegauge.artifacts.files import from_json
from tidegauge.artifacts.invocation import BUILT
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.rows import Answer, EventRow, Note, Point, PointRow, Run, Target
from tidegauge.gate.streaks import Event
from tidegauge.gate.verdicts import LEVELS, plain_error
from tidegauge.judging.slow import RUNS_BEYOND_WINDOW, WINDOW
from tidegauge.judging.verdicts import FLAGGED
from tidegauge.project import findings, store
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, notify

DAYS = 30
INCIDENTS = "incidents"
# The report charts this many of a test's series, and shares the quiet ones among all tests.
MOST_SERIES, QUIET_SERIES = 10, 1500
# Enough verdicts to hold the days before, in and after a streak.
STREAK_POINTS, STREAK_SERIES = 400, 200


@dataclass
class Records:
    """Without a `target`, no store was read. `runs` are by model and `points` by test, oldest
    first. `notes` are about incidents. `decisions` are the snoozes and acceptances in force."""

    target: Target | None = None
    events: list[Event] = field(default_factory=list)
    runs: dict[str, list[Run]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    decisions: list[Note] = field(default_factory=list)
    points: dict[str, list[Point]] = field(default_factory=dict)

    @cached_property
    def history_keys(self) -> dict[str, str]:
        """The newest of each of our tests."""
        events = sorted(self.events, key=lambda event: event.at)
        return {event.result: event.history_key for event in events if event.history_key}


def read(
    project: Project, manifest: Manifest, remind: str | None = None, points: int = 0
) -> Records:
    """With so many `points` of each series. It also renders the arguments in the `manifest`."""
    answer = _ask(project, manifest, remind, points)
    manifest.rendered.update(answer["rendered"])
    target = from_json(Target, answer["target"])
    is_here, records = partial(_is_here, target, manifest), Records(target)
    for row in answer["events"]:
        table = row["node_id"] or manifest.table_of(row["result_id"])
        if is_here(table, row["place"]):
            records.events.append(_event(row, table))

    runs = [from_json(Run, row) for row in answer["runs"]]
    for run in sorted(runs, key=lambda run: run.start_time):
        if is_here(run.pipeline_name, run.place):
            records.runs.setdefault(run.pipeline_name, []).append(run)

    notes = [from_json(Note, row) for row in answer["notes"]]
    undone = {note.note_id for note in notes if note.kind == "undo"}
    shared_kinds = ("ack", "incident") if target.reads_any_schema else ("ack",)
    for note in sorted(notes, key=lambda note: note.recorded_at):
        if note.history_key == INCIDENTS:
            if note.kind in shared_kinds or note.source_schema == target.schema:
                records.notes.append(note)
        elif note.note_id not in undone and is_here(note.node_id, note.source_schema):
            records.decisions.append(note)
    records.points = _points(answer["verdicts"], manifest, records)
    return records


def _ask(project: Project, manifest: Manifest, remind: str | None, points: int) -> Answer:
    quiet = min(max(QUIET_SERIES // max(len(manifest.our_tests), 1), 1), MOST_SERIES)
    verdicts = {"tests": None, "points": points, "quiet": quiet, "flagged": MOST_SERIES}
    windows = [manifest.argument(id_, "window") for id_ in manifest.tests_of_kind("run_anomaly")]
    window = max([WINDOW, *(n for n in windows if isinstance(n, int))])
    ask = partial(
        store.operate,
        project,
        "read_records",
        days=DAYS + 1,
        remind=remind,
        verdicts=verdicts if points else None,
        runs=2 * window + RUNS_BEYOND_WINDOW,
    )
    texts = manifest.templates()
    try:
        answer: Answer = ask(texts=texts)
    except CannotRun as error:
        if not texts:
            raise
        answer = ask(texts=[])
        notify(f"the tests' arguments could not be rendered: {error}")
    return answer


def read_points(
    project: Project, manifest: Manifest, records: Records, tests: Sequence[str]
) -> dict[str, list[Point]]:
    """Some tests' verdicts around their last streak."""
    most = {"points": STREAK_POINTS, "quiet": STREAK_SERIES, "flagged": STREAK_SERIES}
    answer = store.operate(project, "read_verdicts", tests=tests, **most)
    return _points(answer["verdicts"], manifest, records)


def _is_here(target: Target, manifest: Manifest, table: str | None, place: str | None) -> bool:
    """Whether a row belongs to this target, since others may share the store."""
    node = manifest.nodes.get(table or "")
    if target.reads_any_schema or not node or place is None:
        return True
    own = store.place(node.database, node.schema, target.database)
    return place.lower() in (str(own).lower(), target.schema.lower(), target.place.lower())


def _event(row: EventRow, table: str) -> Event:
    found = [findings.parse(one) for one in json.loads(row["findings"] or "[]")]
    notices, status = json.loads(row["notices"] or "[]"), row["status"]
    is_broken = status == "error" and row["result_id"] != table
    message = found[0]["message"] if found else row["message"] or "".join(map(str, notices[:1]))
    intervals = row["recent_runs"] - 1
    return Event(
        result=row["result_id"],
        table=table,
        invocation=row["invocation_id"],
        level="unjudged" if status == "unjudged" else LEVELS.get(status, "fail"),
        at=row["happened_at"],
        clock=row["measured_at"],
        message=plain_error(message) if status == "error" else message,
        findings=found,
        days=json.loads(row["memo"] or "{}").get("days", []),
        is_broken=is_broken,
        is_slow_run=row["result_id"].startswith(BUILT) and status in FLAGGED,
        place=row["place"],
        history_key=row["history_key"],
        notices=[] if is_broken else notices,
        failures=int(float(row["failures"] or 0)),
        interval=(row["measured_at"] - row["earlier_at"]) / intervals if intervals else None,
    )


def _points(
    rows: Iterable[PointRow], manifest: Manifest, records: Records
) -> dict[str, list[Point]]:
    """Editing a test changes its id, so the verdicts of a test that is gone go to the tests that
    now have its history key."""
    assert records.target
    tests_with_key = defaultdict(set)
    for event in records.events:
        if event.result in manifest.nodes:
            tests_with_key[event.history_key].add(event.result)
    found: dict[str, dict[tuple[str, float], Point]] = defaultdict(dict)
    for test, key, table, place, series, level, reason, *texts in rows:
        if _is_here(records.target, manifest, table, place):
            bucket, judged, *values = (None if text is None else float(text) for text in texts)
            values = [n if n is None or math.isfinite(n) else None for n in values]
            point = Point(series, bucket or 0, judged or 0, level, reason, *values)
            for id_ in tests_with_key[key] if manifest.is_gone(test) else [test]:
                known = found[id_].setdefault((series, point.bucket), point)
                found[id_][series, point.bucket] = max(known, point, key=lambda one: one.judged)
    return {id_: sorted(own.values(), key=lambda one: one.bucket) for id_, own in found.items()}
