"""When each table's results began and ceased to be flagged, which gives an incident its id.

A table's *episode* lasts from the invocation that first flags any of its results until all of those
have passed. The incident that the table leads is named after the invocation that opened it.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.incidents import Incident
from tidegauge.gate.verdicts import LEVELS, SEVERITY
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.times import UTC, from_seconds, stored

MOST_CHANGES = 50
KEY = "incidents"


@dataclass(frozen=True)
class Event:
    """A result in one invocation, `at` a real time and at the tests' `clock`."""

    result: str
    table: str
    invocation: str
    level: str
    at: float
    clock: float
    message: str = ""

    @property
    def is_flagged(self) -> bool:
        return self.level in ("warn", "fail")


@dataclass
class Episode:
    opener: Event
    closed: float | None = None

    @property
    def id(self) -> str:
        return incident_id(self.opener.table, self.opener.invocation)


def incident_id(table: str, invocation: str = "") -> str:
    return hashlib.sha256(f"{table} {invocation}".encode(errors="replace")).hexdigest()[:8]


def wanted(remind: str | None = None, runs: int = 0) -> Json:
    """What to ask the store for. `runs` adds so many of each model's."""
    return {"changes": MOST_CHANGES, "remind": remind, "runs": runs}


@dataclass
class Ledger:
    """`kept` are the events that the store or a folder holds, and `present` those of the
    invocation in hand. `about` is what the store said of itself, if one was read."""

    manifest: Manifest
    kept: Sequence[Event] = ()
    present: Sequence[Event] = ()
    notes: Sequence[Json] = ()
    about: Json = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        project: Project,
        manifest: Manifest,
        present: Sequence[Event] = (),
        remind: str | None = None,
    ) -> "Ledger":
        return cls.of(store.operate(project, "read_incidents", **wanted(remind)), manifest, present)

    @classmethod
    def of(cls, about: Json, manifest: Manifest, present: Sequence[Event]) -> "Ledger":
        """From what the store gave for `wanted`."""
        ledger = cls(manifest, present=present, about=about)
        ledger.kept = [
            Event(
                row["result_id"],
                row["node_id"] or manifest.table_of(row["result_id"]),
                row["invocation_id"],
                LEVELS.get(row["status"], "fail"),
                float(row["happened_at"]),
                float(row["measured_at"]),
                row["message"] or "",
            )
            for row in about.pop("events")
            if ledger.is_here(row["node_id"] or row["result_id"], row["place"])
        ]
        ledger.notes = [
            {**json.loads(row["body"]), "kind": row["kind"]}
            for row in about.pop("notes")
            if row["kind"] == "ack" or row["source_schema"] == about["schema"]
        ]
        return ledger

    def is_here(self, table: str, place: str | None) -> bool:
        """Whether a record is of this target. Others may share its store."""
        node = self.manifest.nodes.get(table, {})
        own = store.place(node.get("database"), node.get("schema"), self.about["database"])
        places = {str(name).lower() for name in (own, self.about["schema"], None)}
        return bool(self.about["any_schema"]) or str(place).lower() in places or not node

    @cached_property
    def _by_invocation(self) -> dict[str, list[dict[str, Event]]]:
        """For each table, its invocations in order, each with every result at its worst."""
        tables: dict[str, dict[str, dict[str, Event]]] = defaultdict(lambda: defaultdict(dict))
        for event in sorted([*self.kept, *self.present], key=lambda e: SEVERITY.index(e.level)):
            if event.level != "skipped":
                tables[event.table][event.invocation].setdefault(event.result, event)
        return {
            table: sorted(own.values(), key=lambda events: min(e.at for e in events.values()))
            for table, own in tables.items()
        }

    @cached_property
    def latest(self) -> dict[str, Event]:
        """Of each result, when it last ran."""
        invocations = (events for own in self._by_invocation.values() for events in own)
        return {result: event for events in invocations for result, event in events.items()}

    def episodes(self, table: str) -> list[Episode]:
        """Oldest first. A result that has been deleted stops counting after its last run."""
        episodes: list[Episode] = []
        flagged: dict[str, Event] = {}
        for events in self._by_invocation.get(table, []):
            waiting = {id_: e for id_, e in flagged.items() if not self._is_last(e)}
            before, flagged = flagged, {i: e for i, e in (waiting | events).items() if e.is_flagged}
            if flagged and not before:
                episodes.append(Episode(min(flagged.values(), key=lambda event: event.at)))
            elif before and not flagged:
                episodes[-1].closed = min(event.at for event in events.values())
        if flagged and all(map(self.manifest.is_gone, flagged)):
            episodes[-1].closed = max(event.at for event in flagged.values())
        return episodes

    def _is_last(self, event: Event) -> bool:
        return self.manifest.is_gone(event.result) and self.latest[event.result] is event

    def open_episodes(self) -> list[Episode]:
        lasts = (episode for table in self._by_invocation for episode in self.episodes(table)[-1:])
        return [episode for episode in lasts if episode.closed is None]

    def name(self, incidents: Iterable[Incident]) -> None:
        """Give each its id, its beginning and its `ack`. Where nothing is known of earlier
        invocations, the id is its table's, so that it at least stays the same."""
        acks = {note["id"]: note for note in self.notes if note["kind"] == "ack"}
        times = {event.result: event.at for event in self.present}
        for incident in incidents:
            at = times.get(incident.results[0], float("inf"))
            begun = [
                episode for episode in self.episodes(incident.node_id) if episode.opener.at <= at
            ]
            incident.id = incident_id(incident.node_id)
            if self.about and begun and (begun[-1].closed or at) >= at:
                incident.id = begun[-1].id
                incident.opened, incident.since = begun[-1].opener.at, begun[-1].opener.clock
            if ack := acks.get(incident.id):
                incident.ack = {name: ack[name] for name in ("by", "reason", "at")}

    def closed_at(self, incident: Incident) -> float | None:
        """When its own table first came clear again, if it has."""
        closings = (episode.closed for episode in self.episodes(incident.node_id))
        found = next((at for at in closings if at and at >= (incident.opened or 0)), None)
        return found or (incident.opened if self.manifest.is_gone(incident.node_id) else None)

    def has_ended(self, incident: Incident) -> bool:
        """Its cause has passed, and all that it flagged has run again or is gone."""
        closed = self.closed_at(incident)
        causes = self._by_invocation.get(incident.node_id, [])
        later = {
            e.invocation for events in causes for e in events.values() if e.at >= (closed or 0)
        }
        lasts = (self.latest.get(result) for result in incident.flagged)
        return closed is not None and not any(
            last.is_flagged and last.at < closed and last.invocation not in later
            for last in lasts
            if last and not self.manifest.is_gone(last.result)
        )

    def unrecorded(self) -> list[Event]:
        """What only the command can know, such as a slow run, and what the hook did not record."""
        last = {e.result: e for e in sorted(self.kept, key=lambda e: e.at) if e.level != "skipped"}
        found = []
        for event in self.present:
            known = last.get(event.result)
            is_same = known is not None and known.invocation == event.invocation
            was_flagged = known is not None and known.is_flagged
            if is_same:
                found += [event] * (event.is_flagged and not was_flagged)
            elif event.level != "skipped" and (not known or known.at < event.at):
                found += [event] * (event.is_flagged or was_flagged)
        return found

    def write(self, project: Project, notes: Sequence[tuple[str, str, Json]] = ()) -> None:
        """Store those events, and notes given as kind, id and body."""
        place = {"source_schema": self.about["schema"]}
        results = [
            {
                **place,
                "recorded_at": stored(from_seconds(event.at).replace(tzinfo=UTC)),
                "measured_at": stored(from_seconds(event.clock).replace(tzinfo=UTC)),
                "invocation_id": event.invocation,
                "result_id": event.result,
                "node_id": event.table,
                "status": event.level,
                "message": event.message[:4000] or None,
            }
            for event in self.unrecorded()
        ]
        rows = [
            {**place, "history_key": KEY, "kind": kind, "note_id": id_, "body": json.dumps(body)}
            for kind, id_, body in notes
        ]
        if results or rows:
            store.operate(project, "store_incidents", results=results, notes=rows)


def snapshot(incident: Incident) -> Json:
    """An incident for a note, with no more of each list than a note holds."""
    return {
        name: value[:100] if isinstance(value, list) else value
        for name, value in asdict(incident).items()
    }
