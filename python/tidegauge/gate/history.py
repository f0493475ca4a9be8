"""Each model's earlier durations and declared limits, from a folder or from the store."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from tidegauge.artifacts.files import NotOurs, files_in
from tidegauge.artifacts.invocation import Invocation, name_of, status_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.decisions import Test
from tidegauge.gate.records import Records
from tidegauge.gate.rows import Run
from tidegauge.gate.streaks import Event
from tidegauge.gate.verdicts import LEVELS
from tidegauge.judging import slow
from tidegauge.judging.verdicts import FLAGGED
from tidegauge.text.errors import CannotRun, notify


@dataclass
class History:
    """One model's durations, oldest first, of the runs that are like the judged one in being a
    full refresh or not. The oldest so many were `accepted`."""

    durations: list[float] = field(default_factory=list)
    accepted: int = 0


class Timing:
    """Judges durations by the limits and decisions of each model's run_anomaly test, or else by
    the `default` limits."""

    def __init__(self, manifest: Manifest, records: Records, default: slow.Limits) -> None:
        self.manifest, self.runs = manifest, records.runs
        self.limits: dict[str, slow.Limits] = defaultdict(lambda: default)
        self.tests: dict[str, Test] = {}
        self._events: dict[tuple[str, int, str | None], list[Event]] = {}
        for id_ in manifest.tests_of_kind("run_anomaly"):
            node = manifest.table_of(id_)
            self.tests[node] = Test.of(id_, manifest, records)
            try:
                self.limits[node] = _declared_limits(manifest, id_)
            except (ValueError, TypeError, AttributeError):
                notify(f"the limits of {name_of(id_)} are not plain numbers, so the flags apply")

    def is_snoozed(self, node: str, clock: float) -> bool:
        test = self.tests.get(node)
        return bool(test and test.is_snoozed_at(clock))

    def history(self, node: str, runs: Sequence[Run], is_refresh: bool) -> History:
        history, test = History(), self.tests.get(node)
        has_refreshes = self.manifest.may_be_incremental(node)
        for run in runs:
            is_alike = run.is_refresh == is_refresh or not has_refreshes
            if is_alike and run.is_success and run.duration_seconds is not None:
                is_kept, is_accepted = test.kept_and_accepted(run) if test else (True, False)
                if is_kept:
                    history.durations.append(run.duration_seconds)
                    history.accepted += is_accepted
        return history

    def judge(self, node: str, seconds: float, history: History) -> tuple[str, str] | None:
        """The level and the sentence of a slow run."""
        verdict = slow.judge(seconds, history.durations, self.limits[node], history.accepted)
        return verdict and (verdict[0], f"{name_of(node)}: {verdict[1]}")

    def events(self, node: str, fewest: int, before: str | None = None) -> list[Event]:
        """A model's stored runs with their verdicts, newest first: at least the `fewest`, and then
        back to one that was not slow. With `before`, only runs before that invocation."""
        runs, test = self.runs[node], self.tests.get(node)
        events = self._events.setdefault((node, fewest, before), [])
        if events:
            return events
        if before:
            runs = list(takewhile(lambda run: run.invocation_id != before, runs))
        for at, run in reversed(list(enumerate(runs))):
            level, message = "pass" if run.is_success else "fail", ""
            is_kept, is_accepted = test.kept_and_accepted(run) if test else (True, False)
            if run.is_success and self.is_snoozed(node, run.measured_at):
                level = "unjudged"
            elif (
                run.is_success and run.duration_seconds is not None and is_kept and not is_accepted
            ):
                history = self.history(node, runs[:at], run.is_refresh)
                level, message = self.judge(node, run.duration_seconds, history) or (level, message)
            invocation = run.invocation_id or str(run.start_time)
            times = run.start_time, run.measured_at
            event = Event(
                node,
                node,
                invocation,
                level,
                *times,
                message,
                is_slow_run=bool(message),
                place=run.place,
            )
            events.append(event)
            if len(events) >= fewest and not message:
                break
        return events


def from_folder(
    folder: Path, current: Invocation, manifest: Manifest
) -> tuple[dict[str, History], list[Event]]:
    """Each model's history, and each result's events from when it was first flagged."""
    if not folder.is_dir():
        raise CannotRun(f"--history: {folder} is not a folder")
    earlier = {}
    for path in files_in(folder):
        try:
            one = Invocation.read(path)
        except NotOurs as error:
            notify(f"skipped: {error}")
            continue
        if one.id != current.id and one.finished <= current.finished:
            levels = {
                sys.intern(r["unique_id"]): LEVELS.get(status_of(r), "warn") for r in one.results
            }
            if one.is_partial:  # what passes on no rows, or on a sample, has not recovered
                levels = {result: level for result, level in levels.items() if level in FLAGGED}
            earlier[one.id] = (one.finished.timestamp(), one.full_refresh, one.durations(), levels)

    histories: dict[str, History] = defaultdict(History)
    events, seen = [], set[str]()
    for id_, (at, is_refresh, durations, levels) in sorted(earlier.items(), key=lambda e: e[1][0]):
        for node, seconds in durations.items():
            if is_refresh == current.full_refresh or not manifest.may_be_incremental(node):
                histories[node].durations.append(seconds)
        seen.update(result for result, level in levels.items() if level in FLAGGED)
        events += [
            Event(result, manifest.table_of(result), id_, levels[result], at, at)
            for result in seen & levels.keys()
        ]
    return histories, events


def _declared_limits(manifest: Manifest, id_: str) -> slow.Limits:
    given = manifest.argument(id_, "limits") or {}
    numbers = [
        given.get(feature, {}).get(level)
        for feature in ("duration_z", "duration_seconds")
        for level in ("warn", "fail")
    ]
    warn_z, fail_z, warn_seconds, fail_seconds = (None if n is None else float(n) for n in numbers)
    window = int(manifest.argument(id_, "window") or slow.WINDOW)
    return slow.Limits(warn_z, fail_z, warn_seconds, fail_seconds, window)
