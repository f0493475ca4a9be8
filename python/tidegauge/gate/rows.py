"""The store's rows, as the macro _read_records gives them (macros/command/incidents.sql).

Times are seconds since 1970. A row's `place` is the schema, or database and schema, of the target
that it belongs to.
"""

import datetime as dt
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypedDict

from tidegauge.judging.verdicts import FLAGGED
from tidegauge.text.times import from_seconds


@dataclass(frozen=True)
class Target:
    """The settings that dbt rendered. `now` is the tests' clock, and `zone` their default one."""

    schema: str
    place: str
    now: float
    zone: str
    reads_any_schema: bool = False
    is_recording: bool = False
    is_backfill: bool = False
    database: str | None = None
    remind_before: float | None = None


class EventRow(TypedDict):
    """`findings`, `notices` and `memo` are JSON. The first of its `recent_runs` was at
    `earlier_at`."""

    result_id: str
    node_id: str | None
    place: str | None
    invocation_id: str
    status: str
    message: str | None
    history_key: str | None
    failures: str | None
    findings: str | None
    notices: str | None
    memo: str | None
    recent_runs: float
    happened_at: float
    measured_at: float
    earlier_at: float


@dataclass(slots=True)
class Run:
    """One build of a model, or one run of a pipeline outside dbt, which has no `invocation_id`.
    `measured_at` is on the tests' clock. `raw_sql` and `compiled_sql` are digests."""

    pipeline_name: str
    status: str
    is_full_refresh: str
    start_time: float
    measured_at: float
    recorded_at: float
    place: str | None = None
    invocation_id: str | None = None
    duration_seconds: float | None = None
    rows_processed: float | None = None
    null_rate_max: float | None = None
    tags: str = ""
    is_success: bool = field(init=False)
    is_refresh: bool = field(init=False)
    raw_sql: str = field(init=False)
    compiled_sql: str = field(init=False)

    def __post_init__(self) -> None:
        self.is_success, self.is_refresh = self.status == "success", self.is_full_refresh == "true"
        digests = json.loads(self.tags or "{}").get("tidegauge_sql", "")
        self.raw_sql, _, self.compiled_sql = digests.partition(" ")


@dataclass
class Note:
    """A row of tidegauge_notes. Its `body` is JSON, whose fields depend on its `kind`."""

    kind: str
    note_id: str
    recorded_at: float
    history_key: str = ""
    body: str = ""
    source_schema: str | None = None
    node_id: str | None = None

    @cached_property
    def values(self) -> Any:
        return json.loads(self.body)


# The body of a snooze, which has the day `to`, or of an acceptance, which has the last three: when
# it was made, since when the new level holds, and when it takes effect.
Decision = TypedDict(
    "Decision",
    {
        "test": str,
        "group": list[list[str]],
        "by": str,
        "reason": str | None,
        "from": str,
        "to": str,
        "made": float,
        "since": float | None,
        "due": float,
    },
    total=False,
)


@dataclass(frozen=True, slots=True)
class Point:
    """A row of tidegauge_verdicts. `bucket` is its start, as the clocks of its zone showed."""

    series: str
    bucket: float
    judged: float
    level: str
    reason: str | None
    observed: float | None
    expected: float | None
    low: float | None
    high: float | None

    @property
    def is_flagged(self) -> bool:
        return self.level in FLAGGED

    @property
    def day(self) -> dt.date:
        return from_seconds(self.bucket).date()

    def allows(self, value: float | None) -> bool:
        """Whether a value lies within its bounds. With none, any does."""
        if value is None:
            return True
        is_low = self.low is not None and value < self.low
        is_high = self.high is not None and value > self.high
        return not (is_low or is_high)

    def starts_at(self, start: str | None) -> bool:
        """Whether it is of the bucket that a finding names, by a date or a time."""
        return str(from_seconds(self.bucket)).startswith(str(start)[:19].replace("T", " "))


# A verdict's test, history key, table, place, series, level and reason, and then six numbers.
PointRow = list[Any]


class Answer(TypedDict):
    """Its `target`, `runs` and `notes` become the dataclasses above."""

    target: dict[str, object]
    events: list[EventRow]
    runs: list[dict[str, object]]
    notes: list[dict[str, object]]
    verdicts: list[PointRow]
    rendered: dict[str, str]
