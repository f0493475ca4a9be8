"""An incident as people read of it: its cause, whom it concerns and what it reaches."""

import math
from dataclasses import dataclass, field

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.changes import Change
from tidegauge.gate.streaks import Streak
from tidegauge.text.display import distinct, minute, plural, some

MOST_CHANGES_LISTED = 3


@dataclass(frozen=True)
class Ack:
    """The body of an `ack` note. `at` is on the tests' clock."""

    by: str
    reason: str | None
    at: float


@dataclass(eq=False)
class Incident:
    """The streaks that have one cause.

    Its first member is the cause, on the table `node_id`. `opened` is a real time, and `since` the
    same moment on the tests' clock. `skipped` are the results that it kept from running, and
    `description` is that of its lead's test.
    """

    id: str
    node_id: str
    opened: float
    since: float | None
    members: list[Streak] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    exposures: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    description: str = ""
    ack: Ack | None = None
    is_snoozed: bool = False

    def is_cause(self, streak: Streak) -> bool:
        """Whether it is on the cause's table, or is another short table of the cause's source."""
        table = streak.first.table
        if table == self.node_id or not table.startswith("source."):
            return table == self.node_id
        is_same_source = table.split(".")[:3] == self.node_id.split(".")[:3]
        return is_same_source and streak.is_short and self.members[0].is_short

    @property
    def end(self) -> float:
        return max((member.end for member in self.members), default=-math.inf)

    @property
    def is_open(self) -> bool:
        return self.end == math.inf

    @property
    def flagged(self) -> list[Streak]:
        """The members that are still flagged, or all once it has ended. Failures come first."""
        members = [one for one in self.members if one.is_open] or self.members
        return sorted(members, key=lambda one: one.last.level)

    @property
    def lead(self) -> Streak:
        """The member that describes it: its cause, until that has passed."""
        return self.flagged[0]

    @property
    def level(self) -> str:
        return self.lead.last.level

    @property
    def message(self) -> str:
        return self.lead.last.sentence

    @property
    def results(self) -> list[str]:
        return distinct([*(one.first.result for one in self.flagged), *self.skipped])

    @property
    def stopped(self) -> list[str]:
        return [name_of(id_) for id_ in self.skipped if id_.startswith(("model.", "snapshot."))]

    @property
    def reach(self) -> str:
        """What came with its lead, as a sentence; empty if nothing did."""
        others, parts = self.flagged[1:], []
        if others:
            tables = distinct(name_of(one.first.table) for one in others)
            parts.append(f"{plural(len(others), 'more result')} flagged, on {some(tables)}")
        if self.skipped:
            parts.append(f"{len(self.skipped):,} skipped")
        return f"With it: {'; '.join(parts)}." if parts else ""

    @property
    def facts(self) -> list[str]:
        """All but its message, in sentences."""
        facts = [change.sentence for change in self.changes[:MOST_CHANGES_LISTED]]
        if more := [name_of(change.node_id) for change in self.changes[MOST_CHANGES_LISTED:]]:
            facts.append(f"Also changed or fully refreshed: {some(more)}.")
        reason = f": {self.ack.reason.rstrip('.')}" if self.ack and self.ack.reason else ""
        facts += [
            self.description,
            f"Open since {minute(self.since)}." if self.since is not None else "",
            f"Owned by {some(self.owners)}." if self.owners else "",
            f"{self.ack.by} is on it{reason}." if self.ack else "",
            "It is snoozed." if self.is_snoozed else "",
            self.reach,
            f"It stopped {some(self.stopped)}." if self.stopped else "",
            f"It reaches {some(self.exposures)}." if self.exposures else "",
        ]
        return [fact for fact in facts if fact]
