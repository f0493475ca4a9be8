"""A target's incidents, from what the store holds and what a command has in hand."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.changes import Change, changes_in, just_before
from tidegauge.gate.decisions import Test
from tidegauge.gate.gathering import gather
from tidegauge.gate.incidents import Ack, Incident, distinct
from tidegauge.gate.notes import IncidentNotes
from tidegauge.gate.records import INCIDENTS, Records
from tidegauge.gate.streaks import Event, Streak, streaks_in, timelines
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.times import UTC, from_seconds, stored


class Tracker:
    """`in_hand` are the events that the store may lack: those of dbt's artifacts, and slow runs.
    `incidents` has the failing ones first, and in each level those upstream."""

    def __init__(self, manifest: Manifest, records: Records, in_hand: Sequence[Event] = ()) -> None:
        self.manifest, self.records = manifest, records
        self.in_hand = self._on_the_stores_clock(in_hand)
        self.timelines = timelines([*records.events, *self.in_hand])
        self.streaks = {id_: streaks_in(own, manifest) for id_, own in self.timelines.items()}
        streaks = [streak for own in self.streaks.values() for streak in own]
        self.notes = IncidentNotes(records.notes, streaks)
        self._acks = {note.id: note for note in records.notes if note.kind == "ack"}
        found = gather(streaks, manifest, self.notes.homes)
        self.incidents = sorted(
            found, key=lambda i: (i.level, manifest.depth(i.node_id), i.node_id)
        )
        self.open = [incident for incident in self.incidents if incident.is_open]
        for incident in self.incidents:
            self._describe(incident)
        self._add_skips()

    def _on_the_stores_clock(self, events: Sequence[Event]) -> list[Event]:
        """Without the passes that the store knows to say nothing."""
        kept = {(event.result, event.invocation): event for event in self.records.events}
        by_invocation = {event.invocation: event for event in self.records.events}
        target, found = self.records.target, []
        for event in events:
            own = kept.get((event.result, event.invocation))
            if beside := own or by_invocation.get(event.invocation):
                place = own.place if own else event.place
                event = replace(event, at=beside.at, clock=beside.clock, place=place)
            elif target and target.is_backfill and event.at == event.clock:
                event = replace(event, clock=target.now)
            if not (own and own.level == "unjudged"):
                found.append(event)
        return found

    def test(self, id_: str) -> Test:
        return Test.of(id_, self.manifest, self.records, self._history_keys.get(id_))

    @cached_property
    def _history_keys(self) -> dict[str, str]:
        events = sorted(self.records.events, key=lambda event: event.at)
        return {event.result: event.history_key for event in events if event.history_key}

    @cached_property
    def changes(self) -> dict[str, list[Change]]:
        """By model, for those that have any."""
        found = {
            node: list(changes_in(runs, self.manifest.may_be_incremental(node)))
            for node, runs in self.records.runs.items()
        }
        return {node: own for node, own in found.items() if own}

    def changes_upstream(self, result: str, table: str) -> list[Change]:
        upstream = self.manifest.upstream_of(result, table)
        return [change for node, own in self.changes.items() if node in upstream for change in own]

    def cleared_by(self, streak: Streak) -> str | None:
        """`snoozed` or `accepted`, if that has been done to all of its last findings."""
        if not self.records.decisions:
            return None
        test, last = self.test(streak.first.result), streak.last
        cleared = [test.cleared_by(finding, last) for finding in last.findings]
        if last.is_slow_run:
            judges = self.manifest.tests_of_kind("run_anomaly")
            own = (self.test(id_) for id_ in judges if self.manifest.table_of(id_) == last.table)
            cleared = ["snoozed" for one in own if one.is_snoozed_on(one.day_at(last.clock), [])]
        return cleared[0] if cleared and all(cleared) else None

    def _describe(self, incident: Incident) -> None:
        manifest, cause = self.manifest, incident.members[0]
        if noted := self.notes.noted.get(incident.id):
            incident.node_id, incident.owners = noted.node_id, noted.owners
            incident.opened, incident.since = noted.opened, noted.since
            incident.changes = [Change(**one) for one in noted.changes]
        causes = [one.first.result for one in incident.members if incident.is_cause(one)]
        if not all(map(manifest.is_gone, causes)):
            incident.owners = distinct(name for id_ in causes for name in manifest.owners(id_))
        if not (incident.changes or cause.is_pruned):
            has_passes = manifest.kind_of(cause.first.result) != "other"
            upstream = self.changes_upstream(cause.first.result, cause.first.table)
            newest = {one.node_id: one for one in just_before(cause, upstream, has_passes)}
            incident.changes = sorted(newest.values(), key=lambda c: (c.kind != "sql", c.started))
        incident.exposures = manifest.exposures(incident.node_id)
        incident.description = manifest.description(incident.lead.first.result)[:1000]
        if incident.is_open:
            incident.is_snoozed = all(self.cleared_by(one) == "snoozed" for one in incident.flagged)
        if ack := self._acks.get(incident.id):
            failures = (
                one.rises[-1]
                for one in incident.members
                if one.worst == "fail" and not (one.is_pruned and one.first.level == "fail")
            )
            if not any(rise.at > ack.recorded for rise in failures):
                incident.ack = Ack(ack.body["by"], ack.body["reason"], ack.body["at"], ack.recorded)

    @cached_property
    def last_runs(self) -> dict[str, Event]:
        """Of each result, judged or not. The store's event has more to say than one in hand."""
        events = sorted([*self.in_hand, *self.records.events], key=lambda event: event.at)
        return {event.result: event for event in events if event.level != "skipped"}

    @cached_property
    def skips(self) -> dict[str, Event]:
        """The results that have not run since they were skipped."""
        events = sorted([*self.records.events, *self.in_hand], key=lambda event: event.at)
        latest = {event.result: event for event in events}
        return {
            id_: event
            for id_, event in latest.items()
            if event.level == "skipped" and not self.manifest.is_gone(id_, event.at)
        }

    def _add_skips(self) -> None:
        """A skip goes to a result upstream that was flagged in the same invocation: if it can, to
        a failure."""
        flagged = defaultdict(list)
        for incident in self.open:
            for member in incident.flagged:
                flagged[member.last.invocation].append((member.last, incident))
        for own in flagged.values():
            own.sort(key=lambda one: one[0].level)
        for id_, skip in sorted(
            self.skips.items(), key=lambda one: (self.manifest.depth(one[1].table), one[0])
        ):
            upstream = self.manifest.upstream_of(id_, skip.table)
            for event, incident in flagged[skip.invocation]:
                if event.table in upstream:
                    incident.skipped.append(id_)
                    break

    def touched_by(self, events: Sequence[Event]) -> list[Incident]:
        """The incidents of those that are flagged."""
        flagged = {(event.result, event.invocation) for event in events if event.is_flagged}
        return [
            incident
            for incident in self.incidents
            if any((e.result, e.invocation) in flagged for m in incident.members for e in m.events)
        ]

    def unrecorded(self) -> list[Event]:
        """The flagged events in hand, and the passes that end them, which the store lacks."""
        kept = {(e.result, e.invocation, e.is_flagged) for e in self.records.events}
        in_hand = {(event.result, event.invocation): event for event in self.in_hand}
        found = []
        for result, streaks in self.streaks.items():
            events = [e for streak in streaks for e in (*streak.events, streak.after) if e]
            for event in reversed(events):
                if (result, event.invocation, event.is_flagged) in kept and event.is_flagged:
                    break
                if (result, event.invocation, event.is_flagged) not in kept:
                    found.append(in_hand[result, event.invocation])
        return found

    def save(self, project: Project, notes: Sequence[tuple[str, str, Json]] = ()) -> None:
        """Store what the next command must know, and `notes` given as kind, id and body."""
        target = self.records.target
        assert target
        results = [
            {
                "source_schema": event.place or target.schema,
                "recorded_at": stored(from_seconds(event.at).replace(tzinfo=UTC)),
                "measured_at": stored(from_seconds(event.clock).replace(tzinfo=UTC)),
                "invocation_id": event.invocation,
                "result_id": event.result,
                "node_id": event.table,
                "status": event.status,
                "message": event.message[:4000] or None,
            }
            for event in self.unrecorded()
        ]
        # Without lineage, what was gathered is no more than a guess.
        changed = self.notes.changed(self.incidents) if self.manifest.nodes else []
        rows = [self._row(*note) for note in (*(("incident", b["id"], b) for b in changed), *notes)]
        if results or rows:
            store.operate(project, "store_incidents", results=results, notes=rows)

    def claim(self, project: Project, tokens: dict[str, str | None]) -> list[str]:
        """Of the ids of some `told` notes, each with the token that was read, those whose message
        no other run is sending."""
        rows = [self._row("claim", id_, {"after": token}) for id_, token in tokens.items()]
        return list(store.operate(project, "claim_news", notes=rows)["claimed"])

    def _row(self, kind: str, id_: str, body: Json) -> Json:
        assert self.records.target
        place = {"source_schema": self.records.target.schema, "history_key": INCIDENTS}
        return {**place, "kind": kind, "note_id": id_, "body": json.dumps(body)}
