"""What the page shows of one test or model: its status, its findings and its charts."""

from dataclasses import dataclass, field

from tidegauge.gate.streaks import digest
from tidegauge.report.charts import Chart

FLAGGED = ("fail", "error", "warn")
UNJUDGED = ("skipped", "not run", "stale")
STATUSES = (*FLAGGED, *UNJUDGED, "snoozed", "accepted", "pass")


def anchor(*parts: object) -> str:
    """An address that stays the same from one report to the next."""
    return "f" + digest(repr(parts))


@dataclass
class ShownFinding:
    """`offers` are the commands that clear it, each after what it is for. `query` selects its
    rows."""

    level: str
    message: str
    anchor: str
    since: str = ""
    offers: list[tuple[str, str]] = field(default_factory=list)
    query: str = ""


@dataclass
class Card:
    """`id` is dbt's for the result, and `node_id` for its table. `table` has its headings first.
    It last ran `when`, and had `more` findings than the store keeps."""

    id: str
    node_id: str
    title: str
    kind: str
    name: str
    status: str
    when: float | None = None
    has_stopped: bool = False
    zone: str = ""
    severity: float = 0
    findings: list[ShownFinding] = field(default_factory=list)
    more: int = 0
    notes: list[str] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return anchor(self.id)

    @property
    def is_test(self) -> bool:
        return self.kind not in ("runs", "invocation", "operation")

    @property
    def needs_attention(self) -> bool:
        return self.status in FLAGGED
