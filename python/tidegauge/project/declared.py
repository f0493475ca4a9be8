"""One of the project's tests, as it answers a task (macros/checks/answer.sql)."""

import datetime as dt
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypedDict

from tidegauge.judging.verdicts import Verdict, VerdictRow, worst_of_each


class Rule(TypedDict, total=False):
    """How a `volume` test gets its baseline, and the `warn` limit that its YAML sets."""

    kind: str
    direction: str
    warn: float | None


class Grid(TypedDict):
    """Bucket n begins n * `seconds` - `shift` after 1970, unless buckets are `whole_days`."""

    name: str
    whole_days: bool
    seconds: float
    shift: float


class Baseline(TypedDict):
    medians: dict[str, float]


class Calibration(TypedDict):
    """The bounds of a `kind` of baseline are stretched by `scale` after the bucket `through`."""

    kind: str
    scale: float
    through: float


class Notes(TypedDict, total=False):
    baseline: Baseline
    calibration: Calibration


@dataclass
class Declared:
    """Only a test with a history `key` could answer; another is `unbuilt`, or says why it is
    `broken`. One that counts its table whole has no `grid`. `first` is the oldest bucket that
    `dbt test` would judge now, and `accepted` has the buckets from which a change was accepted."""

    id: str
    name: str
    kind: str
    table: str
    node_id: str | None = None
    key: str | None = None
    schema: str | None = None
    about: object = None
    now: float = 0
    groups: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    rule: Rule = field(default_factory=Rule)
    grid: Grid | None = None
    first: int = 0
    accepted: list[float] = field(default_factory=list)
    rows: list[VerdictRow] = field(default_factory=list)
    current: list[VerdictRow] = field(default_factory=list)
    country: str = ""
    needs_calendar: bool = False
    is_sparse: bool = False
    store_problem: str = ""
    unbuilt: bool = False
    broken: str = ""

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """In order of time. Buckets from before the table had any rows are left out."""
        verdicts = list(map(Verdict.parse, self.rows))
        if self.kind == "column_anomaly":  # one verdict for a column, whatever was measured
            verdicts = worst_of_each(
                replace(v, series="\x1f".join(v.series.split("\x1f")[:2])) for v in verdicts
            )
        verdicts.sort(key=lambda v: v.bucket)
        first = next((i for i, v in enumerate(verdicts) if v.has_rows), 0)
        return verdicts[first:]

    @property
    def stored_medians(self) -> dict[str, float]:
        """The baseline that `refit` last stored for each series."""
        return self.notes["baseline"]["medians"] if "baseline" in self.notes else {}

    def label(self, verdict: Verdict) -> str:
        """A bucket's start in ISO 8601; a time carries its offset from UTC."""
        if self.grid and self.grid["whole_days"]:
            return verdict.start.date().isoformat()
        offset = round(verdict.wall - self.instant(verdict))
        zone = dt.timezone(dt.timedelta(seconds=offset))
        return verdict.start.replace(tzinfo=zone).isoformat(timespec="seconds")

    def instant(self, verdict: Verdict) -> float:
        """When an hourly bucket began, or a run was made, in seconds since 1970."""
        if not self.grid:
            return verdict.bucket
        return verdict.bucket * self.grid["seconds"] - self.grid["shift"]
