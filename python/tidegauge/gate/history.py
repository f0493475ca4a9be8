"""Each model's earlier durations and declared limits, from a folder or from the store."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from tidegauge import artifacts, store
from tidegauge.artifacts import Invocation
from tidegauge.dbt import Json
from tidegauge.errors import CannotRun, notify
from tidegauge.project import Project
from tidegauge.series import Declared, declared
from tidegauge.slow import Limits


@dataclass
class History:
    """Durations are oldest first, and of runs like the one judged: full refreshes or not."""

    durations: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    limits: dict[str, Limits] = field(default_factory=dict)
    snoozed: set[str] = field(default_factory=set)


def from_folder(folder: Path, current: Invocation, manifest: Json | None) -> History:
    if not folder.is_dir():
        raise CannotRun(f"--history: {folder} is not a folder")
    earlier = {}
    for path in artifacts.files_in(folder):
        try:
            one = Invocation.read(path)
        except artifacts.NotOurs as error:
            notify(f"skipped: {error}")
            continue
        if one.id != current.id and one.finished <= current.finished:
            earlier[one.id] = (one.finished, one.full_refresh, one.durations())

    history = History(limits=_manifest_limits(manifest or {}))
    for _, full_refresh, durations in sorted(earlier.values(), key=lambda run: run[0]):
        for node, seconds in durations.items():
            if full_refresh == current.full_refresh or not _is_incremental(node, manifest):
                history.durations[node].append(seconds)
    return history


def from_store(project: Project, current: Invocation, manifest: Json | None) -> History:
    tests = {t.answer["node_id"]: t for t in declared(project, ["run_anomaly"], required=False)}
    history = History(limits={node: declared_limits(test.rule) for node, test in tests.items()})
    history.snoozed = {
        node for node, test in tests.items() if _is_snoozed(test, test.answer["now"])
    }

    schemas = {result["unique_id"]: artifacts.schema_of(result) for result in current.results}
    window = max((limits.window for limits in history.limits.values()), default=30)
    runs = store.read(project, "runs", newest=2 * window + 30, before=current.finished.timestamp())
    for run in sorted(runs, key=lambda run: float(run["start_time"])):
        node = run["pipeline_name"]
        alike = (run["full_refresh"] == "true") == current.full_refresh or not _is_incremental(
            node, manifest
        )
        here = (
            run["any_schema"] == "true"
            or len({run["source_schema"], schemas.get(node)} - {None}) < 2
        )
        timed = run["status"] == "success" and run["duration_seconds"] is not None
        if alike and here and timed and run["invocation_id"] != current.id:
            test = tests.get(node)
            if not test or _counts(test, run):
                history.durations[node].append(float(run["duration_seconds"]))
    return history


def _is_incremental(node: str, manifest: Json | None) -> bool:
    """Without a manifest, any model may be."""
    known = (manifest or {}).get("nodes", {}).get(node)
    return not known or known.get("config", {}).get("materialized") == "incremental"


def _is_snoozed(test: Declared, seconds: float) -> bool:
    day = str(dt.datetime.fromtimestamp(seconds, ZoneInfo(test.answer["zone"])).date())
    return any(note["from"] <= day <= note["to"] for note in test.notes["snooze"])


def _counts(test: Declared, run: Json) -> bool:
    """Whether a run is still history, as the macro _acceptance decides it."""
    measured, recorded = float(run["measured_at"]), float(run["recorded_at"])
    due = [note for note in test.notes["accept"] if note["due"] <= test.answer["now"]]
    last = max(due, key=lambda note: note["made"], default=None)
    kept = (
        not last
        or measured >= last["since"] - 0.001
        or (not last["due"] and recorded > last["made"])
    )
    return kept and not _is_snoozed(test, measured)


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
