"""A result's runs over time, and the streaks of them in which it stayed flagged."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from tidegauge.artifacts.invocation import BUILT, name_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.project.findings import is_short
from tidegauge.text import Json

FLAGGED = ("fail", "warn")
DAY = 86400


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True, slots=True)
class Event:
    """A result in one invocation, `at` a real time and at the tests' `clock`.

    Its `level` is fail, warn, pass, skipped, or `unjudged` for a pass that says nothing of the
    table. `days` are the ranges that its `findings` are about, counted from 1970. A test that
    `is_broken` could not run. It has lately run `every` so many seconds.
    """

    result: str
    table: str
    invocation: str
    level: str
    at: float
    clock: float
    message: str = ""
    findings: Sequence[Json] = ()
    days: Sequence[Sequence[int]] = ()
    is_broken: bool = False
    is_slow_run: bool = False
    place: str | None = None
    history_key: str | None = None
    notices: Sequence[str] = ()
    failures: int = 0
    every: float | None = None

    @property
    def is_flagged(self) -> bool:
        return self.level in FLAGGED

    @property
    def status(self) -> str:
        """As tidegauge_results has it, where a model that `fail`s was too slow."""
        is_failed_build = self.result.startswith(BUILT) and self.level == "fail"
        return (
            "error" if self.is_broken or (is_failed_build and not self.is_slow_run) else self.level
        )

    @property
    def sentence(self) -> str:
        """Our sentences name their table. dbt's own name nothing."""
        table = name_of(self.table)
        said = " ".join((self.message or f"dbt gave it the status {self.level}").split())[:2000]
        if self.findings or said.startswith((f"{table}:", f"{table}.", f"{table} (", "tidegauge.")):
            return said
        subject = table if self.result == self.table else f"{table}: {name_of(self.result)}"
        return f"{subject}: {said.rstrip('.')}."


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
    def rises(self) -> list[Event]:
        """The run in which it began, and that in which a warning first became a failure."""
        failure = next((event for event in self.events if event.level == "fail"), self.first)
        return [self.first] if failure is self.first else [self.first, failure]

    @property
    def worst(self) -> str:
        return self.rises[-1].level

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
        for earlier, event in zip(self.events, self.events[1:], strict=False):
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
