"""The verdicts that a test's own SQL gives."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tidegauge.text import Json
from tidegauge.text.times import from_seconds

BOUNDS = ("warn_low", "warn_high", "fail_low", "fail_high")
LEVELS = ("fail", "warn", "learning", "pass", "excluded")


@dataclass(slots=True)
class Verdict:
    """One bucket of one group; for a whole-table test, one run. An unknown sum is NaN. `level` is
    the total's, and `stray` says how far its oddest hours or segment are out: 1 is just odd."""

    series: str
    bucket: float
    wall: float
    holiday: bool
    begun: bool
    level: str
    observed: float
    expected: float | None
    warn_low: float | None
    warn_high: float | None
    fail_low: float | None
    fail_high: float | None
    message: str = ""
    stray: float = 0

    @classmethod
    def parse(cls, line: str) -> "Verdict":
        """Read a line of the macro _verdict_line."""
        holiday, begun, level, bucket, wall, observed, *numbers, series = line.split("|", 11)
        flags = holiday == "true", begun == "true"
        bounds = [float(number) if number else None for number in numbers]
        expected, warn_low, warn_high, fail_low, fail_high = bounds
        return cls(
            series, float(bucket), float(wall), *flags, level, float(observed or "nan"),
            expected, warn_low, warn_high, fail_low, fail_high,
        )  # fmt: skip

    @property
    def worst(self) -> str:
        return "warn" if self.stray else self.level

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.observed)

    @property
    def flagged(self) -> bool:
        return self.worst in ("warn", "fail")

    @property
    def judged(self) -> bool:
        return self.worst not in ("learning", "excluded")

    @property
    def start(self) -> dt.datetime:
        return from_seconds(self.wall)


def with_sentences(lines: Sequence[str], said: Sequence[list[str]]) -> list[Verdict]:
    """Verdicts, and what was `said` of them: a flagged total's or slice's own line, its sentence,
    and for a slice how far it strays. The slices that are most rows off come first."""
    verdicts = list(map(Verdict.parse, lines))
    totals = {line: sentence for _, line, sentence, stray in said if not stray}
    slices = defaultdict(list)
    for _, line, sentence, stray in said:
        if stray:
            one = Verdict.parse(line)
            off = abs(one.observed - (one.expected or 0))
            slices[one.series, one.bucket].append((-off, sentence, float(stray)))
    for line, verdict in zip(lines, verdicts, strict=True):
        own = sorted(slices.get((verdict.series, verdict.bucket), []))
        verdict.message = totals.get(line) or " ".join(sentence for _, sentence, _ in own)
        verdict.stray = max((stray for _, _, stray in own), default=0)
    return verdicts


def worst_of_each(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """One verdict for each series and bucket, with the sentences of all that it had."""
    gathered = defaultdict(list)
    for verdict in verdicts:
        gathered[verdict.series, verdict.bucket].append(verdict)
    merged = []
    for own in gathered.values():
        own.sort(key=lambda v: (LEVELS.index(v.level), v.warn_low is None, v.message, -v.observed))
        merged.append(replace(own[0], message=" ".join(v.message for v in own if v.message)))
    return merged


def is_empty(finding: Json) -> bool:
    """Whether a finding of `volume` says that its table has no rows at all."""
    return "the table is empty" in finding["message"].rpartition(": ")[2].lower()


def group_name(series: str) -> str:
    """A series' group values (macros/sql/series.sql) as people read them."""
    return ", ".join(part[1:] if part else "NULL" for part in series.split("\x1f")[1:])


def by_series(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    grouped = defaultdict(list)
    for verdict in verdicts:
        grouped[verdict.series].append(verdict)
    return grouped
