"""A target's incidents, from what the store holds and what dbt's artifacts add."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property

from tidegauge.artifacts.invocation import LONGEST_STORED_MESSAGE
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.changes import Change, changes_in, just_before
from tidegauge.gate.decisions import Test
from tidegauge.gate.gathering import gather
from tidegauge.gate.incidents import Ack, Incident
from tidegauge.gate.notes import CLAIM, INCIDENT, IncidentNotes
from tidegauge.gate.records import INCIDENTS, Records
from tidegauge.gate.rows import Note
from tidegauge.gate.streaks import Event, Streak, streaks_in, timelines
from tidegauge.project import store
from tidegauge.project.findings import Finding
from tidegauge.project.project import Project
from tidegauge.text.display import distinct
from tidegauge.text.times import from_seconds

LONGEST_DESCRIPTION = 1000
# A note to store: its kind, its id and its body.
NewNote = tuple[str, str, Mapping[str, object]]


class Tracker:
    """`local_events` are those that the store may lack: the results in dbt's artifacts, and slow
    runs. `incidents` has the failing ones first, and within a level those upstream first."""

    def __init__(
        self, manifest: Manifest, records: Records, local_events: Sequence[Event] = ()
    ) -> None:
        self.manifest, self.records = manifest, records
        self.local_events = self._on_the_stores_clock(local_events)
        self.timelines = timelines([*records.events, *self.local_events])
        self.streaks = {id_: streaks_in(own, manifest) for id_, own in self.timelines.items()}
        streaks = [streak for own in self.streaks.values() for streak in own]
        self.notes = IncidentNotes(records.notes, streaks)
        found = gather(streaks, manifest, self.notes.incident_ids, self._changes_before)
        self.incidents = sorted(
            found, key=lambda i: (i.level, manifest.depth(i.node_id), i.node_id)
        )
        self.open = [incident for incident in self.incidents if incident.is_open]
        for incident in self.incidents:
            self._describe(incident)
        self._add_skips()

    def _on_the_stores_clock(self, events: Sequence[Event]) -> list[Event]:
        """The events with the times that the store has for their invocations. A pass that the
        store knows to be unjudged is left out."""
        stored = {(event.result, event.invocation): event for event in self.records.events}
        by_invocation = {event.invocation: event for event in self.records.events}
        target, found = self.records.target, []
        for event in events:
            own = stored.get((event.result, event.invocation))
            if beside := own or by_invocation.get(event.invocation):
                place = own.place if own else event.place
                event = replace(event, at=beside.at, clock=beside.clock, place=place)
            elif target and target.is_backfill and event.at == event.clock:
                event = replace(event, clock=target.now)
            if not (own and own.level == "unjudged"):
                found.append(event)
        return found

    def test(self, id_: str) -> Test:
        return Test.of(id_, self.manifest, self.records)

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

    def _changes_before(self, streak: Streak) -> list[Change]:
        result, table = streak.first.result, streak.first.table
        has_passes = self.manifest.kind_of(result) != "other"
        return just_before(streak, self.changes_upstream(result, table), has_passes)

    def cleared_by(self, streak: Streak) -> str | None:
        """`snoozed` or `accepted`, if that has been done to all of its last findings."""
        if not self.records.decisions:
            return None
        test, last = self.test(streak.first.result), streak.last
        cleared = [test.cleared_by(finding, last) for finding in last.findings]
        if last.is_slow_run:
            judges = self.manifest.tests_of_kind("run_anomaly")
            own = (self.test(id_) for id_ in judges if self.manifest.table_of(id_) == last.table)
            cleared = ["snoozed" for one in own if one.is_snoozed_at(last.clock)]
        return cleared[0] if cleared and all(cleared) else None

    def _describe(self, incident: Incident) -> None:
        manifest, cause = self.manifest, incident.members[0]
        if note := self.notes.incidents.get(incident.id):
            incident.node_id, incident.owners = note.node_id, note.owners
            incident.opened, incident.since = note.opened, note.since
            incident.changes = [Change(**one) for one in note.changes]
        causes = [one.first.result for one in incident.members if incident.is_cause(one)]
        if not all(map(manifest.is_gone, causes)):
            incident.owners = distinct(name for id_ in causes for name in manifest.owners(id_))
        if not (incident.changes or cause.is_pruned):
            newest = {one.node_id: one for one in self._changes_before(cause)}
            incident.changes = sorted(newest.values(), key=lambda c: (c.kind != "sql", c.started))
        incident.exposures = manifest.exposures(incident.node_id)
        incident.description = manifest.description(incident.lead.first.result)[
            :LONGEST_DESCRIPTION
        ]
        if incident.is_open:
            incident.is_snoozed = all(self.cleared_by(one) == "snoozed" for one in incident.flagged)
        ack = self.notes.acks.get(incident.id)
        if ack and not self._has_outgrown(incident, ack):
            incident.ack = Ack(ack.values["by"], ack.values["reason"], ack.values["at"])

    def _has_outgrown(self, incident: Incident, ack: Note) -> bool:
        """Whether it has a failure that whoever took it had not seen."""
        failing, since = self.failing_subjects(incident), ack.recorded_at
        return not failing.issubset(ack.values.get("subjects", failing)) or any(
            one.began_to_fail_after(since) or self.is_flagged_again(one, since)
            for one in incident.members
        )

    def is_flagged_again(self, streak: Streak, since: float) -> bool:
        """Whether it was accepted `since` a real time, and a later run flagged it all the same."""
        acceptances = self.test(streak.first.result).acceptances if self.records.decisions else []
        return any(since < one["made"] < streak.last.at for one in acceptances)

    def subjects(self, streak: Streak) -> dict[str, Finding]:
        """What its last findings are about, each with the worst of them."""
        test, found = self.test(streak.first.result), dict[str, Finding]()
        for finding in streak.last.findings:
            found.setdefault(test.subject_of(finding), finding)
        return found

    def failing_subjects(self, incident: Incident) -> set[str]:
        return {
            member.key + subject
            for member in incident.flagged
            if member.last.level == "fail" and member.last.findings
            for subject, finding in self.subjects(member).items()
            if finding["level"] == "fail"
        }

    @cached_property
    def last_runs(self) -> dict[str, Event]:
        """Each result's last run, judged or not. A stored event wins, as it has more details."""
        events = sorted([*self.local_events, *self.records.events], key=lambda event: event.at)
        return {event.result: event for event in events if event.level != "skipped"}

    @cached_property
    def skips(self) -> dict[str, Event]:
        """The results that have not run since they were skipped."""
        events = sorted([*self.records.events, *self.local_events], key=lambda event: event.at)
        latest = {event.result: event for event in events}
        return {
            id_: event
            for id_, event in latest.items()
            if event.level == "skipped" and not self.manifest.is_gone(id_, event.at)
        }

    def _add_skips(self) -> None:
        """Blame each skip on a result upstream that was flagged in the same invocation, and on a
        failure before a warning."""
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
        """The flagged local events, and the passes that end them, which the store lacks."""
        stored = {(e.result, e.invocation, e.is_flagged) for e in self.records.events}
        local_events = {(event.result, event.invocation): event for event in self.local_events}
        found = []
        for result, streaks in self.streaks.items():
            events = [e for streak in streaks for e in (*streak.events, streak.after) if e]
            for event in reversed(events):
                if (result, event.invocation, event.is_flagged) not in stored:
                    found.append(local_events[result, event.invocation])
                elif event.is_flagged:
                    break
        return found

    def save(self, project: Project, notes: Sequence[NewNote] = ()) -> None:
        """Store what the next command must know, and these `notes`."""
        target = self.records.target
        assert target
        results = [
            {
                "source_schema": event.place or target.schema,
                "recorded_at": str(from_seconds(event.at)),
                "measured_at": str(from_seconds(event.clock)),
                "invocation_id": event.invocation,
                "result_id": event.result,
                "node_id": event.table,
                "status": event.status,
                "message": event.message[:LONGEST_STORED_MESSAGE] or None,
            }
            for event in self.unrecorded()
        ]
        # Without lineage, what was gathered is no more than a guess.
        changed = self.notes.changed(self.incidents) if self.manifest.nodes else []
        rows = [self._row(INCIDENT, note.id, asdict(note)) for note in changed]
        rows += [self._row(*note) for note in notes]
        if results or rows:
            store.operate(project, "store_incidents", results=results, notes=rows)

    def claim(self, project: Project, tokens: dict[str, str | None]) -> list[str]:
        """Claim some messages, each by its note's id and the token that was read. Returns the ids
        of those that no other run is sending."""
        rows = [self._row(CLAIM, id_, {"after": token}) for id_, token in tokens.items()]
        return list(store.operate(project, "claim_news", notes=rows)["claimed"])

    def _row(self, kind: str, id_: str, body: Mapping[str, object]) -> dict[str, str]:
        assert self.records.target
        place = {"source_schema": self.records.target.schema, "history_key": INCIDENTS}
        return {**place, "kind": kind, "note_id": id_, "body": json.dumps(body)}
