"""The verdicts that a volume test's own SQL gives."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tidegauge.text.times import from_seconds

BOUNDS = ("warn_low", "warn_high", "fail_low", "fail_high")


@dataclass(slots=True)
class Verdict:
    """One bucket of one group; for a whole-table test, one run. An unknown sum is NaN."""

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

    @classmethod
    def parse(cls, line: str) -> "Verdict":
        """Read a line of the macro _verdict_line."""
        holiday, begun, level, bucket, wall, observed, *numbers, series = line.split("|", 11)
        flags = holiday == "true", begun == "true"
        bounds = [float(number) if number else None for number in numbers]
        return cls(
            series, float(bucket), float(wall), *flags, level, float(observed or "nan"), *bounds
        )

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.observed)

    @property
    def flagged(self) -> bool:
        return self.level in ("warn", "fail")

    @property
    def judged(self) -> bool:
        return self.level not in ("learning", "excluded")

    @property
    def start(self) -> dt.datetime:
        return from_seconds(self.wall)


def group_name(series: str) -> str:
    """A series' group values (macros/sql/series.sql) as people read them."""
    return ", ".join(part[1:] if part else "NULL" for part in series.split("\x1f")[1:])


def by_series(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    grouped = defaultdict(list)
    for verdict in verdicts:
        grouped[verdict.series].append(verdict)
    return grouped
