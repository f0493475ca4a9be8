"""An invocation's results with their verdicts, and as events for the tracker."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict, cast

from tidegauge.artifacts import secrets
from tidegauge.artifacts.files import NotOurs, read_beside
from tidegauge.artifacts.invocation import Invocation, Result
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate import history, latest, records, verdicts
from tidegauge.gate.history import History, Timing
from tidegauge.gate.records import Records
from tidegauge.gate.streaks import Event, digest
from tidegauge.gate.tracker import Tracker
from tidegauge.gate.verdicts import Checked
from tidegauge.judging import slow
from tidegauge.project import findings
from tidegauge.project.project import Project
from tidegauge.text.display import plural
from tidegauge.text.errors import CannotRun, notify
from tidegauge.text.times import parse_time


class Sources(TypedDict, total=False):
    """dbt's sources.json."""

    metadata: dict[str, str]
    results: list[Result]


@dataclass
class Checking:
    """An invocation's results: the nodes that `ran`, the `sources` whose freshness was checked, and
    the invocation itself if it `stopped` early. `selected` are the ids that --select names."""

    invocation: Invocation
    manifest: Manifest
    ran: list[Checked]
    sources: list[Checked]
    stopped: list[Checked]
    source_events: list[Event]
    selected: set[str] | None
    crashed: bool
    notices: list[str] = field(default_factory=list)

    @property
    def checked(self) -> list[Checked]:
        return self.ran + self.sources + self.stopped

    @property
    def events(self) -> list[Event]:
        """An event for each result. The invocation and its hooks also get one when they pass, so
        that their incidents can end."""
        invocation, listed = self.invocation, {one.unique_id for one in self.checked}
        ids = [_name(invocation), *(result["unique_id"] for result in invocation.results)]
        passes = [
            Checked(id_, id_, "", "success", "pass")
            for id_ in ids
            if id_.startswith(("invocation.", "operation.")) and id_ not in listed
        ]
        own = _events(
            self.ran + self.stopped + passes, invocation.id, invocation.finished.timestamp()
        )
        # What passes on no rows, or on a sample, has not recovered.
        return [e for e in own if e.is_flagged or not invocation.is_partial] + self.source_events


def load(project: Project, run_results: Path | None) -> Checking:
    path, invocation, logged = latest.find(project, run_results)
    manifest, selected = Manifest(_beside(path, "manifest")), selected_ids(project)
    ran = verdicts.from_results(invocation, manifest)
    sources, events = _sources(path)
    if selected is not None:
        ran, sources = ([one for one in own if one.unique_id in selected] for own in (ran, sources))
        events = [event for event in events if event.result in selected]
    masked = secrets.masker(secrets.values_of(project.given_vars))  # in case dbt 2's log is gone
    for one in ran:
        one.node_id = manifest.table_of(one.unique_id)
        one.messages = one.messages if one.findings else list(map(masked, one.messages))

    missing = latest.count_missing(invocation, logged, manifest)
    crashed = bool(logged and logged.crashed)
    stopped = []
    if missing or crashed:
        left = f"early, and left {plural(missing, 'selected node')} with no result"
        message = f"it stopped {left if missing else 'on an error that its results do not show'}."
        name = f"dbt {invocation.command}"
        stopped = [
            Checked(_name(invocation), name, "invocation", "stopped", "fail", None, [message])
        ]
    return Checking(invocation, manifest, ran, sources, stopped, events, selected, crashed)


def selected_ids(project: Project) -> set[str] | None:
    ids = project.selected_ids("test", "unit_test")
    return None if ids is None else set(ids)


def track(
    found: Checking, stored: Records, flags: slow.Limits, folder: Path | None = None
) -> Tracker:
    """Judge its durations against the `folder`, or else the store, and gather incidents."""
    invocation, timing = found.invocation, Timing(found.manifest, stored, flags)
    durations = invocation.durations()
    timed = [one for one in found.ran if one.unique_id in durations]
    histories, earlier = (
        history.from_folder(folder, invocation, found.manifest) if folder else ({}, [])
    )
    snoozed = learning = 0
    for one in timed:
        node = one.unique_id
        if stored.target and timing.is_snoozed(node, stored.target.now):
            snoozed += 1
            continue
        own = histories.get(node) or _stored_history(timing, invocation, node)
        learning += len(own.durations) < slow.FEWEST_RUNS
        if verdict := timing.judge(node, durations[node], own):
            one.flag(*verdict)

    if snoozed:
        found.notices.append(f"Snoozed, so not timed: {plural(snoozed, 'model')}.")
    if learning and (folder or stored.target):
        found.notices.append(
            f"Still learning the duration of {plural(learning, 'model')}:"
            f" each needs {slow.FEWEST_RUNS} earlier runs."
        )
    elif learning:
        found.notices.append(
            "Durations were not judged against history: give --history,"
            " or run this in a dbt project."
        )
    built = {result["unique_id"] for result in invocation.succeeded()}
    if untimed := sum(one.seconds is None and one.unique_id in built for one in found.ran):
        found.notices.append(f"No execution_time to judge for {plural(untimed, 'model')}.")
    if not found.checked:
        found.notices.append("The invocation ran nothing, so there was nothing to check.")
    for node in timing.runs:
        earlier += timing.events(node, 1, before=invocation.id)
    tracker = Tracker(found.manifest, stored, [*found.events, *earlier])
    for incident in [] if stored.target or folder else tracker.incidents:
        # Nothing is known of earlier invocations, so only its table can keep its id the same.
        incident.id, incident.since = digest(f"{incident.node_id} "), None
    return tracker


def _stored_history(timing: Timing, invocation: Invocation, node: str) -> History:
    finished = invocation.finished.timestamp()
    runs = [
        run
        for run in timing.runs.get(node, [])
        if run.invocation_id != invocation.id and run.start_time < finished
    ]
    return timing.history(node, runs, invocation.refreshes(node, timing.manifest.nodes.get(node)))


def _run_events(timing: Timing, fewest: int) -> list[Event]:
    """The verdicts on the stored runs of each model that had a slow one, and of each pipeline
    outside dbt, whose failures the store's events lack."""
    found = []
    for node, runs in timing.runs.items():
        events = timing.events(node, fewest)
        if not runs[-1].invocation_id or any(event.is_slow_run for event in events):
            found += events
    return found


def from_store(project: Project, points: int = 0) -> tuple[Tracker, Timing]:
    """The incidents in the store, with so many `points` of each series and model."""
    results = project.run_results
    manifest = Manifest(_beside(results, "manifest"))
    if not manifest.document or project.select:
        try:
            manifest = project.manifest()
        except CannotRun as error:
            project.require_package()
            notify(f"lineage and owners are unknown, since there is no manifest.json: {error}")
    stored = records.read(project, manifest, points=points)
    timing = Timing(manifest, stored, slow.Limits())
    return Tracker(manifest, stored, [*_sources(results)[1], *_run_events(timing, points)]), timing


def _beside(path: Path, name: str) -> object:
    try:
        return read_beside(path, name)
    except NotOurs as error:
        notify(f"skipped: {error}")
        return None


def _sources(run_results: Path) -> tuple[list[Checked], list[Event]]:
    """Those of `dbt source freshness`, which was an invocation of its own."""
    document = cast(Sources, _beside(run_results, "sources") or {})
    checked = verdicts.from_sources(document.get("results") or [])
    about = document.get("metadata") or {}
    try:
        finished = parse_time(about.get("generated_at") or "").timestamp()
    except ValueError:
        finished = 0
    return checked, _events(checked, about.get("invocation_id") or str(finished), finished)


def _name(invocation: Invocation) -> str:
    return f"invocation.dbt {invocation.command}"


def _events(checked: Iterable[Checked], invocation: str, at: float) -> list[Event]:
    return [
        Event(
            result=one.unique_id,
            table=one.node_id,
            invocation=invocation,
            level=one.level,
            at=at,
            clock=at,
            message=str(one.findings[0]["message"]) if one.findings else "".join(one.messages[:1]),
            findings=list(map(findings.parse, one.findings)),
            days=one.days,
            is_broken=one.status.lower() == "error" and one.node_id != one.unique_id,
            is_slow_run=one.status.lower() == "success" and one.level != "pass",
        )
        for one in checked
    ]
