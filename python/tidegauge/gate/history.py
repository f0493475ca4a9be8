"""Each model's earlier durations and declared limits, from a folder or from the store."""

import datetime as dt
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from tidegauge.artifacts.files import NotOurs, files_in
from tidegauge.artifacts.invocation import Invocation, place_of, status_of
from tidegauge.gate.verdicts import LEVELS
from tidegauge.judging.slow import RUNS_BEYOND_WINDOW, Limits
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.project.tests import Declared, declared
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun, notify


@dataclass
class History:
    """Durations are oldest first, and of runs like the one judged: full refreshes or not."""

    durations: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    accepted: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    limits: dict[str, Limits] = field(default_factory=dict)
    snoozed: set[str] = field(default_factory=set)
    levels: list[tuple[str, float, dict[str, str]]] = field(default_factory=list)

    def flagged_and_after(self) -> Iterator[tuple[str, str, str, float]]:
        """From a folder's `levels`: each result from when it was first flagged, as its id, its
        invocation's, its level and the time."""
        seen: set[str] = set()
        for invocation, at, levels in sorted(self.levels, key=lambda one: one[1]):
            seen.update(id_ for id_, level in levels.items() if level in ("warn", "fail"))
            yield from ((id_, invocation, levels[id_], at) for id_ in seen & levels.keys())


def from_folder(folder: Path, current: Invocation, manifest: Json | None) -> History:
    if not folder.is_dir():
        raise CannotRun(f"--history: {folder} is not a folder")
    earlier, levels = {}, {}
    for path in files_in(folder):
        try:
            one = Invocation.read(path)
        except NotOurs as error:
            notify(f"skipped: {error}")
            continue
        if one.id != current.id and one.finished <= current.finished:
            earlier[one.id] = (one.finished, one.full_refresh, one.durations())
            own = {
                sys.intern(r["unique_id"]): LEVELS.get(status_of(r), "warn") for r in one.results
            }
            levels[one.id] = (one.id, one.finished.timestamp(), own)

    history = History(limits=_manifest_limits(manifest or {}), levels=list(levels.values()))
    for _, full_refresh, durations in sorted(earlier.values(), key=lambda run: run[0]):
        for node, seconds in durations.items():
            if full_refresh == current.full_refresh or not _is_incremental(node, manifest):
                history.durations[node].append(seconds)
    return history


def from_store(project: Project, current: Invocation, manifest: Json | None) -> History:
    tests = {t.answer["node_id"]: t for t in declared(project, ["run_anomaly"], required=False)}
    history = History(limits={node: declared_limits(test.rule) for node, test in tests.items()})
    history.snoozed = {node for node, test in tests.items() if is_snoozed(test, test.answer["now"])}

    window = max((limits.window for limits in history.limits.values()), default=30)
    newest = 2 * window + RUNS_BEYOND_WINDOW
    stored = store.operate(project, "read_runs", newest=newest, before=current.finished.timestamp())
    known = (manifest or {}).get("nodes", {})
    places = {
        result["unique_id"]: store.place(
            *place_of(result, known.get(result["unique_id"])), stored["database"]
        )
        for result in current.results
    }
    for run in sorted(stored["rows"], key=lambda run: float(run["start_time"])):
        node = run["pipeline_name"]
        is_refresh = current.refreshes(node, known.get(node))
        alike = (run["is_full_refresh"] == "true") == is_refresh or not _is_incremental(
            node, manifest
        )
        here = stored["any_schema"] or len({run["place"], places.get(node)} - {None}) < 2
        timed = run["status"] == "success" and run["duration_seconds"] is not None
        if alike and here and timed and run["invocation_id"] != current.id:
            kept, accepted = standing(tests[node], run) if node in tests else (True, False)
            if kept:
                history.durations[node].append(float(run["duration_seconds"]))
                history.accepted[node] += accepted
    return history


def _is_incremental(node: str, manifest: Json | None) -> bool:
    """Without a manifest, any model may be."""
    known = (manifest or {}).get("nodes", {}).get(node)
    return not known or known.get("config", {}).get("materialized") == "incremental"


def is_snoozed(test: Declared, seconds: float) -> bool:
    day = str(dt.datetime.fromtimestamp(seconds, ZoneInfo(test.answer["zone"])).date())
    return any(note["from"] <= day <= note["to"] for note in test.notes["snooze"])


def standing(test: Declared, run: Json) -> tuple[bool, bool]:
    """Whether a run is kept as history, and whether it was accepted (macros/store/history.sql)."""
    measured, recorded = float(run["measured_at"]), float(run["recorded_at"])
    due = [note for note in test.notes["accept"] if note["due"] <= test.answer["now"]]
    last = max(due, key=lambda note: note["made"], default=None)
    if not last:
        return not is_snoozed(test, measured), False
    since, later = measured >= last["since"] - 0.001, recorded > last["made"]
    kept = since or (later and not last["due"])
    return kept and not is_snoozed(test, measured), since and not later


def _manifest_limits(manifest: Json) -> dict[str, Limits]:
    limits = {}
    for node in manifest.get("nodes", {}).values():
        test = node.get("test_metadata") or {}
        if (test.get("namespace"), test.get("name")) == ("tidegauge", "run_anomaly"):
            try:
                limits[node["attached_node"]] = declared_limits(test["kwargs"])
            except (ValueError, TypeError, AttributeError):
                notify(
                    f"the limits of {node['name']} are not plain numbers in the manifest,"
                    " so the flags apply"
                )
    return limits


def declared_limits(arguments: Json) -> Limits:
    given = arguments.get("limits") or {}
    numbers = [
        given.get(feature, {}).get(level)
        for feature in ("duration_z", "duration_seconds")
        for level in ("warn", "fail")
    ]
    warn_z, fail_z, warn_seconds, fail_seconds = (None if n is None else float(n) for n in numbers)
    return Limits(warn_z, fail_z, warn_seconds, fail_seconds, int(arguments.get("window") or 30))
