"""A result's runs over time, and the streaks of them in which it stayed flagged."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from tidegauge.artifacts.invocation import BUILT, name_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.judging.verdicts import FLAGGED
from tidegauge.project.findings import Finding, is_short
from tidegauge.text.display import LONGEST_MESSAGE


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True, slots=True)
class Event:
    """The result of one node in one invocation.

    `at` is the real time. `clock` is the time that the tests took for now, which differs in a
    backfill. `level` is fail, warn, pass, skipped, or `unjudged` for a pass that says nothing of
    the table. `days` are the ranges of days, counted from 1970, that the `findings` are about. A
    test that `is_broken` could not run. `interval` is the usual seconds between its recent runs.
    """

    result: str
    table: str
    invocation: str
    level: str
    at: float
    clock: float
    message: str = ""
    findings: Sequence[Finding] = ()
    days: Sequence[Sequence[int]] = ()
    is_broken: bool = False
    is_slow_run: bool = False
    place: str | None = None
    history_key: str | None = None
    notices: Sequence[str] = ()
    failures: int = 0
    interval: float | None = None

    @property
    def is_flagged(self) -> bool:
        return self.level in FLAGGED

    @property
    def status(self) -> str:
        """As tidegauge_results has it: a build that broke is `error`, and a slow one `fail`."""
        is_failed_build = self.result.startswith(BUILT) and self.level == "fail"
        is_error = self.is_broken or (is_failed_build and not self.is_slow_run)
        return "error" if is_error else self.level

    @property
    def sentence(self) -> str:
        """Its message, with its table's name first. Ours have that already, and dbt's do not."""
        table = name_of(self.table)
        text = " ".join(self.message.split())[:LONGEST_MESSAGE] or f"its status is {self.level}"
        if self.findings or text.startswith((f"{table}:", f"{table}.", f"{table} (", "tidegauge.")):
            return text
        subject = table if self.result == self.table else f"{table}: {name_of(self.result)}"
        return f"{subject}: {text.rstrip('.')}."


@dataclass(eq=False)
class Streak:
    """The flagged `events` of one result, between the pass `before` them and the one `after`.
    Its `key` is how notes name it. It `is_removed` if it was deleted or disabled while flagged, and
    `is_pruned` if the store has lost its first runs."""

    events: list[Event]
    before: Event | None = None
    after: Event | None = None
    is_removed: bool = False
    is_pruned: bool = False
    key: str = field(init=False)

    def __post_init__(self) -> None:
        self.key = digest(self.first.result) + digest(self.first.invocation)

    @property
    def first(self) -> Event:
        return self.events[0]

    @property
    def last(self) -> Event:
        return self.events[-1]

    @property
    def end(self) -> float:
        """One that was removed ends just after its last run."""
        if self.after:
            return self.after.at
        return math.nextafter(self.last.at, math.inf) if self.is_removed else math.inf

    @property
    def is_open(self) -> bool:
        return self.end == math.inf

    @property
    def onsets(self) -> list[Event]:
        """The run in which it began, and that in which a warning first became a failure."""
        failure = next((event for event in self.events if event.level == "fail"), self.first)
        return [self.first] if failure is self.first else [self.first, failure]

    @property
    def worst(self) -> str:
        return self.onsets[-1].level

    def began_to_fail_after(self, moment: float) -> bool:
        """A pruned streak whose oldest known run fails may have begun to fail at any time."""
        is_unknown = self.is_pruned and self.first.level == "fail"
        return self.worst == "fail" and not is_unknown and self.onsets[-1].at > moment

    @property
    def is_short(self) -> bool:
        """Whether it says that a source's table is stale, or has too few rows."""
        is_freshness = self.first.result == self.first.table
        is_source = self.first.table.startswith("source.")
        return is_source and (is_freshness or any(map(is_short, self.first.findings)))

    def days(self, until: float = math.inf) -> list[Sequence[int]]:
        """The ranges of days that it has been about. The store gives only the ends of a run of
        equal levels, so the days between those count too."""
        ranges = list(self.first.days)
        for earlier, event in pairwise(self.events):
            if earlier.at < until and ranges and event.days:
                ranges += [*event.days, sorted([ranges[-1][1], event.days[0][0]])]
        return ranges


def timelines(events: Iterable[Event]) -> dict[str, list[Event]]:
    """Each result's judged events in order, one for each invocation: the worst, else the first
    given. All of an invocation's get one time, so that its causes can be put first."""
    worst: dict[tuple[str, str], Event] = {}
    times: dict[str, float] = defaultdict(float)
    levels = (*FLAGGED, "pass")
    for event in events:
        if event.level in levels:
            known = worst.setdefault((event.result, event.invocation), event)
            if levels.index(event.level) < levels.index(known.level):
                worst[event.result, event.invocation] = event
            times[event.invocation] = max(times[event.invocation], known.at)
    found = defaultdict(list)
    for event in sorted(worst.values(), key=lambda event: times[event.invocation]):
        found[event.result].append(replace(event, at=times[event.invocation]))
    return found


def streaks_in(timeline: Sequence[Event], manifest: Manifest) -> list[Streak]:
    streaks: list[Streak] = []
    for previous, event in zip([None, *timeline], timeline, strict=False):
        if previous and previous.is_flagged and event.is_flagged:
            streaks[-1].events.append(event)
        elif previous and previous.is_flagged:
            streaks[-1].after = event
        elif event.is_flagged:
            streaks.append(Streak([event], previous))
    if timeline[-1].is_flagged:
        streaks[-1].is_removed = manifest.is_gone(timeline[-1].result, timeline[-1].at)
    return streaks
