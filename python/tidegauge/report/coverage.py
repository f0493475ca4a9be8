"""What watches each table, and how much trouble it has been in."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tidegauge.artifacts.invocation import name_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.records import DAYS
from tidegauge.gate.streaks import Streak
from tidegauge.gate.tracker import Tracker
from tidegauge.report.cards import Card, anchor
from tidegauge.text.times import DAY, from_seconds

MOST_NOISY = 10
MOST_SELECTORS = 50
TABLES = ("source", "seed", "model", "snapshot")


@dataclass
class Trouble:
    """In the last 30 days: how often results began to fail, or only to warn, and the worst level
    of each day on which any was flagged, by its place among those days."""

    failures: int
    warnings: int
    days: dict[int, str]


@dataclass
class Row:
    """One table. `watchers` counts its tests by kind, and `card` is its worst result."""

    id: str
    watchers: Counter[str]
    exposures: list[str]
    selector: str
    trouble: Trouble
    card: Card | None

    @property
    def name(self) -> str:
        return name_of(self.id)

    @property
    def anchor(self) -> str:
        return anchor("row", self.id)


@dataclass
class Coverage:
    """`noisy` has each test's name, its table, and its alarms and days flagged. `dates` are the
    last 30 days."""

    rows: list[Row]
    noisy: list[tuple[str, str, int, int]]
    dates: list[str]
    options: Sequence[str]

    @property
    def unwatched(self) -> list[Row]:
        return sorted((row for row in self.rows if not row.watchers), key=lambda r: not r.exposures)

    @property
    def command(self) -> str:
        selectors = [row.selector for row in self.unwatched[:MOST_SELECTORS]]
        return shlex.join(["tidegauge", "suggest", "--select", *selectors, *self.options])


def of(
    tracker: Tracker, cards: Sequence[Card], tables: set[str] | None, options: Sequence[str]
) -> Coverage:
    assert tracker.records.target
    manifest, now = tracker.manifest, tracker.records.target.now
    first = int(now // DAY) - DAYS + 1
    watchers, worst = _watchers(manifest), {card.node_id: card for card in reversed(cards)}

    def trouble(streaks: Sequence[Streak]) -> Trouble:
        found = Trouble(0, 0, {})
        for streak in sorted(streaks, key=lambda one: one.worst, reverse=True):
            days = _days(
                streak, now, is_cleared=streak.is_open and bool(tracker.cleared_by(streak))
            )
            if days := range(max(days.start, first), days.stop):
                found.failures += streak.worst == "fail"
                found.warnings += streak.worst == "warn"
                failing = min(streak.onsets[-1].clock, now) // DAY
                for day in days:
                    level = streak.worst if day >= failing else "warn"
                    found.days[day - first] = min(level, found.days.get(day - first, level))
        return found

    by_table: dict[str, list[Streak]] = defaultdict(list)
    noisy = []
    for result, streaks in tracker.streaks.items():
        if streaks and (tables is None or streaks[0].first.table in tables):
            table, own = streaks[0].first.table, trouble(streaks)
            by_table[table] += streaks
            if manifest.reads(result) and own.days:
                noisy.append(
                    (name_of(result), name_of(table), own.failures + own.warnings, len(own.days))
                )
    noisy.sort(key=lambda one: (-one[2], -one[3], one[0]))
    rows = [
        Row(
            id_,
            watchers[id_],
            manifest.exposures(id_),
            f"source:{name_of(id_)}" if id_.startswith("source.") else node.name,
            trouble(by_table[id_]),
            worst.get(id_),
        )
        for id_, node in sorted(manifest.nodes.items(), key=lambda item: name_of(item[0]))
        if node.resource_type in TABLES
        and node.package_name != "tidegauge"
        and (tables is None or id_ in tables)
    ]
    dates = [f"{from_seconds((first + day) * DAY):%a %Y-%m-%d}" for day in range(DAYS)]
    return Coverage(rows, noisy[:MOST_NOISY], dates, options)


def _watchers(manifest: Manifest) -> dict[str, Counter[str]]:
    """A singular test watches every table that it reads."""
    watchers: dict[str, Counter[str]] = defaultdict(Counter)
    for id_, node in manifest.nodes.items():
        limits = [node.freshness.get(name) for name in ("warn_after", "error_after")]
        if manifest.reads(id_) and not manifest.is_gone(id_):
            generic = node.test_name
            is_singular = id_.startswith("test.") and not generic
            for table in manifest.reads(id_) if is_singular else [manifest.table_of(id_)]:
                watchers[table][generic or ("singular test" if is_singular else "unit test")] += 1
        elif any(limit and limit.get("count") for limit in limits):
            watchers[id_]["source freshness"] += 1
    return watchers


def _days(streak: Streak, now: float, is_cleared: bool) -> range:
    """The day on which it passed again counts only if it was flagged on that day too."""
    start, last = (int(min(event.clock, now) // DAY) for event in (streak.first, streak.last))
    if streak.after:
        last = max(last, int(min(streak.after.clock, now) // DAY) - 1)
    elif streak.is_open and not is_cleared:
        last = int(now // DAY)
    return range(start, max(start, last) + 1)
