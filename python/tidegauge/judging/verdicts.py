"""The verdicts that a test's own macros give."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from tidegauge.text.times import from_seconds

BOUNDS = ("warn_low", "warn_high", "fail_low", "fail_high")
FLAGGED = ("fail", "warn")
# The fields of a Verdict in order, as the macro _verdict_rows lists them.
VerdictRow = list[Any]
LEVELS = (*FLAGGED, "learning", "pass", "excluded")


@dataclass(slots=True)
class Verdict:
    """One bucket of one group; for a whole-table test, one run.

    `wall` is the bucket's start in its own time zone. An unknown `observed` is NaN. `level` is that
    of the total. `segments` has the [column, value] of each flagged segment, with empty texts for
    hours, and `score` says how far out the worst of those is, where 1 is just flagged.
    """

    series: str
    bucket: float
    wall: float
    on_holiday: bool
    has_rows: bool
    level: str
    observed: float
    expected: float | None
    warn_low: float | None
    warn_high: float | None
    fail_low: float | None
    fail_high: float | None
    message: str = ""
    segments: list[list[str]] = field(default_factory=list)
    score: float = 0

    @classmethod
    def parse(cls, row: VerdictRow) -> "Verdict":
        observed, *bounds = (None if number is None else float(number) for number in row[6:12])
        numbers: VerdictRow = [math.nan if observed is None else observed, *bounds]
        return cls(*row[:6], *numbers, *row[12:])

    @property
    def worst(self) -> str:
        return "warn" if self.segments and self.level != "fail" else self.level

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.observed)

    @property
    def flagged(self) -> bool:
        return self.worst in FLAGGED

    @property
    def judged(self) -> bool:
        return self.worst not in ("learning", "excluded")

    @property
    def start(self) -> dt.datetime:
        return from_seconds(self.wall)


def worst_of_each(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """One verdict for each series and bucket, with the sentences of all that it had."""
    gathered = defaultdict(list)
    for verdict in verdicts:
        gathered[verdict.series, verdict.bucket].append(verdict)
    merged = []
    for own in gathered.values():
        own.sort(key=lambda v: (LEVELS.index(v.level), v.warn_low is None, v.message, -v.observed))
        message = " ".join(v.message for v in own if v.message)
        merged.append(
            replace(own[0], message=message, segments=[one for v in own for one in v.segments])
        )
    return merged


def values_of(series: str) -> list[str]:
    """A series' group values (macros/sql/series.sql) as people read them."""
    return [part[1:] if part else "NULL" for part in series.split("\x1f")[1:]]


def group_name(series: str) -> str:
    return ", ".join(values_of(series))


def by_series(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    grouped = defaultdict(list)
    for verdict in verdicts:
        grouped[verdict.series].append(verdict)
    return grouped
