"""The notes that keep an incident as it was first found, and say who has been notified of it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from tidegauge.gate.gathering import incident_id
from tidegauge.gate.incidents import Incident
from tidegauge.gate.rows import Note
from tidegauge.gate.streaks import Streak, digest

MOST_CHANGES_STORED = 100
# The kinds of note, as the store names them.
INCIDENT, ACK, NOTIFIED, CHECKPOINT, CLAIM = "incident", "ack", "told", "heard", "claim"


class StoredChange(TypedDict):
    node_id: str
    kind: str
    at: float


@dataclass
class IncidentNote:
    """The body of an INCIDENT note. `levels` has each member's worst level, by its key, and
    `closed` the keys of those that have ended."""

    id: str
    node_id: str
    opened: float
    since: float | None
    levels: dict[str, str]
    closed: list[str] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    changes: list[StoredChange] = field(default_factory=list)

    @classmethod
    def of(cls, incident: Incident) -> "IncidentNote":
        changes = incident.changes[:MOST_CHANGES_STORED]
        return cls(
            incident.id,
            incident.node_id,
            incident.opened,
            incident.since,
            {member.key: member.worst for member in incident.members},
            [member.key for member in incident.members if not member.is_open],
            incident.owners,
            [{"node_id": c.node_id, "kind": c.kind, "at": c.at} for c in changes],
        )


@dataclass
class Notified:
    """The body of a NOTIFIED note: what one destination has been sent about one incident.

    `levels` has the level at which each member was sent, by its key, and `subjects` what its
    findings were about. `at` is when, on the tests' clock, or None if nothing was sent yet. Each
    note has a new `token`, by which a concurrent `notify` sees that it was replaced. `through` is
    the real time of the newest run behind it.
    """

    incident: str
    destination: str
    node_id: str = ""
    message: str = ""
    levels: dict[str, str] = field(default_factory=dict)
    has_ended: bool = False
    at: float | None = None
    token: str | None = None
    through: float = 0
    subjects: dict[str, list[str]] = field(default_factory=dict)

    @property
    def note_id(self) -> str:
        return f"{self.incident}:{self.destination}"

    def has(self, member: Streak) -> bool:
        """Whether it was sent at its worst level."""
        return self.levels.get(member.key) in ("fail", member.worst)

    def lacks(self, member: Streak, subjects: Iterable[str]) -> list[str]:
        """Those that it has gained since it was sent."""
        sent = self.subjects.get(member.key)
        return [one for one in subjects if sent and one not in sent]

    @property
    def awaits_ending(self) -> bool:
        return self.at is not None and not self.has_ended


class IncidentNotes:
    """The notes of `incidents`, `acks` and what was `notified`, each by its id. Reading them also
    gives each of the `streaks` whose first runs were pruned the key that it had before."""

    def __init__(self, notes: Sequence[Note], streaks: Iterable[Streak]) -> None:
        def of_kind(*kinds: str) -> dict[str, Note]:
            return {note.note_id: note for note in notes if note.kind in kinds}

        self._streaks: dict[str, list[Streak]] = defaultdict(list)
        for streak in streaks:
            self._streaks[digest(streak.first.result)].append(streak)
        self._stored = {id_: IncidentNote(**one.values) for id_, one in of_kind(INCIDENT).items()}
        self.incidents = dict(self._stored)
        self.notified = {id_: Notified(**one.values) for id_, one in of_kind(NOTIFIED).items()}
        self.acks, self._checkpoints = of_kind(ACK), of_kind(CHECKPOINT)
        for incident in self._stored.values():
            for key in incident.levels.keys() - incident.closed:
                self._restore_key(key, incident.opened)
        for note in of_kind("sent", "unsent").values():
            self._convert_message(note)
        for note in self.acks.values():
            if note.note_id not in self.incidents:
                self._convert_ack(note)

    @property
    def incident_ids(self) -> dict[tuple[str, str], str]:
        """The id of each member's incident, by its key and level."""
        return {
            member: incident.id
            for incident in reversed(self.incidents.values())
            for member in incident.levels.items()
        }

    def checkpoint(self, destination: str) -> float:
        """The real time up to which a destination has been sent everything. What began later is
        sent even if it has passed again. A new destination gets only what is open."""
        note = self._checkpoints.get(destination)
        return float(note.values["through"]) if note else math.inf

    def changed(self, incidents: Iterable[Incident]) -> list[IncidentNote]:
        """The notes to store. An incident that ended before it was first seen needs none."""
        notes = [IncidentNote.of(i) for i in incidents if i.is_open or i.id in self.incidents]
        return [note for note in notes if note != self._stored.get(note.id)]

    def _restore_key(self, key: str, opened: float) -> None:
        """A streak's key begins with the digest of its result."""
        streaks = self._streaks.get(key[:8], [])
        if streaks and all(streak.key != key for streak in streaks):
            oldest = streaks[0]
            if not oldest.before and oldest.first.at > opened:
                oldest.key, oldest.is_pruned = key, True

    def _convert_message(self, note: Note) -> None:
        """Releases up to 0.3.0 kept an incident only in the notes of its messages."""
        body = note.values
        old, level = body["incident"], body["told"]
        if level == "ended":
            return
        levels: dict[str, str] = {}
        for result in old["flagged"]:
            streaks = self._streaks.get(digest(result), [])
            levels |= _levels_at([s for s in streaks if s.first.at <= note.recorded_at][-1:], note)
        id_, node_id = old["id"], old["node_id"]
        opened = old["opened"] or note.recorded_at
        incident = IncidentNote(id_, node_id, opened, old["since"], {}, owners=old["owners"])
        if id_ not in self._stored:
            self.incidents.setdefault(id_, incident).levels |= levels
        if level:
            sent = dict.fromkeys(levels, "warn") if level == "warn" else levels
            one = Notified(id_, body["destination"], node_id, old["message"], sent, at=body["at"])
            one.through = note.recorded_at
            self.notified.setdefault(one.note_id, one)

    def _convert_ack(self, note: Note) -> None:
        """Up to 0.3.0 an incident had all that was flagged on its table, whenever that began."""
        id_, streaks = note.note_id, [one for own in self._streaks.values() for one in own]
        if first := next((s.first for s in streaks if incident_id(s.first) == id_), None):
            own = [s for s in streaks if s.first.table == first.table and s.first.at >= first.at]
            levels = _levels_at(own, note)
            self.incidents[id_] = IncidentNote(id_, first.table, first.at, first.clock, levels)


def _levels_at(streaks: Iterable[Streak], note: Note) -> dict[str, str]:
    return {s.key: one.level for s in streaks for one in s.onsets if one.at <= note.recorded_at}
