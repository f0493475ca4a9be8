"""The notes that keep an incident as it was first found, and say who has been told of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

from tidegauge.gate.gathering import incident_id
from tidegauge.gate.incidents import Incident
from tidegauge.gate.records import Note
from tidegauge.gate.streaks import Streak, digest
from tidegauge.text import Json


@dataclass
class Noted:
    """The body of an `incident` note. `levels` has each member's worst, by its key, and `closed`
    the keys of those that have ended."""

    id: str
    node_id: str
    opened: float
    since: float | None
    levels: dict[str, str]
    closed: list[str] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    changes: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, incident: Incident) -> "Noted":
        return cls(
            incident.id,
            incident.node_id,
            incident.opened,
            incident.since,
            {member.key: member.worst for member in incident.members},
            [member.key for member in incident.members if not member.is_open],
            incident.owners,
            [{"node_id": c.node_id, "kind": c.kind, "at": c.at} for c in incident.changes[:100]],
        )

    @property
    def is_open(self) -> bool:
        return len(self.closed) < len(self.levels)


@dataclass
class Told:
    """The body of a `told` note: what one destination has heard of one incident, and `at` what
    time of the tests' clock. `levels` are by each member's key. A `token` tells one note from the
    next."""

    incident: str
    destination: str
    node_id: str = ""
    message: str = ""
    levels: dict[str, str] = field(default_factory=dict)
    has_ended: bool = False
    at: float | None = None
    token: str | None = None

    @property
    def note_id(self) -> str:
        return f"{self.incident}:{self.destination}"


class IncidentNotes:
    """`noted` are by id, and `told` by their note's. Reading them gives each of the `streaks`
    whose first runs were pruned the key that it had."""

    def __init__(self, notes: Sequence[Note], streaks: Iterable[Streak]) -> None:
        self._streaks: dict[str, list[Streak]] = defaultdict(list)
        for streak in streaks:
            self._streaks[digest(streak.first.result)].append(streak)
        self.stored = {note.id: Noted(**note.body) for note in notes if note.kind == "incident"}
        self.noted = dict(self.stored)
        self.told = {note.id: Told(**note.body) for note in notes if note.kind == "told"}
        for noted in self.stored.values():
            for key in noted.levels.keys() - noted.closed:
                self._restore(key, noted.opened)
        older = {note.id: note for note in notes if note.kind in ("sent", "unsent")}
        for note in older.values():
            self._convert_message(note)
        for note in notes:
            if note.kind == "ack" and note.id not in self.noted:
                self._convert_ack(note)

    @property
    def homes(self) -> dict[tuple[str, str], str]:
        """The id of each member's incident, by its key and level."""
        return {
            member: noted.id
            for noted in reversed(self.noted.values())
            for member in noted.levels.items()
        }

    def changed(self, incidents: Iterable[Incident]) -> list[Json]:
        """The bodies to store. An incident that ended before it was first seen needs none."""
        found = [Noted.of(one) for one in incidents if one.is_open or one.id in self.noted]
        return [asdict(one) for one in found if one != self.stored.get(one.id)]

    def _restore(self, key: str, opened: float) -> None:
        own = self._streaks.get(key[:8], [])
        is_pruned = own and not own[0].before and all(one.key != key for one in own)
        if is_pruned and own[0].first.at > opened:
            own[0].key, own[0].is_pruned = key, True

    def _convert_message(self, note: Note) -> None:
        """Releases up to 0.3.0 kept an incident only in the notes of its messages."""
        old, level = note.body["incident"], note.body["told"]
        if level == "ended":
            return
        levels: dict[str, str] = {}
        for result in old["flagged"]:
            own = self._streaks.get(digest(result), [])
            levels |= _levels_at([one for one in own if one.first.at <= note.recorded][-1:], note)
        id_, node_id = old["id"], old["node_id"]
        opened = old["opened"] or note.recorded
        noted = Noted(id_, node_id, opened, old["since"], {}, owners=old["owners"])
        if id_ not in self.stored:
            self.noted.setdefault(id_, noted).levels |= levels
        told = Told(id_, note.body["destination"], node_id, old["message"], at=note.body["at"])
        told.levels = {key: "warn" if level == "warn" else own for key, own in levels.items()}
        if level:
            self.told.setdefault(told.note_id, told)

    def _convert_ack(self, note: Note) -> None:
        """Up to 0.3.0 an incident had all that was flagged on its table, whenever that began."""
        streaks = [one for own in self._streaks.values() for one in own]
        if first := next((s.first for s in streaks if incident_id(s.first) == note.id), None):
            own = [s for s in streaks if s.first.table == first.table and s.first.at >= first.at]
            levels = _levels_at(own, note)
            self.noted[note.id] = Noted(note.id, first.table, first.at, first.clock, levels)


def _levels_at(streaks: Iterable[Streak], note: Note) -> dict[str, str]:
    return {s.key: rise.level for s in streaks for rise in s.rises if rise.at <= note.recorded}
