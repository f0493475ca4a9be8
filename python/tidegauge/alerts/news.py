"""What each destination has yet to be sent."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from tidegauge.alerts.destinations import Destination
from tidegauge.gate.endings import Ending
from tidegauge.gate.incidents import Incident
from tidegauge.gate.notes import CHECKPOINT, NOTIFIED, Notified
from tidegauge.gate.streaks import Streak
from tidegauge.gate.tracker import NewNote, Tracker
from tidegauge.project.findings import Finding

OPENED, WORSENED, STILL_OPEN, ENDED = "opened", "worsened", "is still open", "ended"
GREW, FLAGGED_AGAIN, NEW_FINDING = "has a new result", "is flagged again", "has a new finding"


@dataclass
class News:
    """A `change` in an incident that a destination should be sent.

    `notified` is what it has been sent so far. `new` are the members that are routed to it and that
    it has not been sent at their worst level, since they were accepted, or with their present
    `subjects`. An incident whose runs are no longer in the store has no members.
    """

    destination: Destination
    incident: Incident
    change: str
    notified: Notified
    new: list[Streak] = field(default_factory=list)
    subjects: dict[Streak, dict[str, Finding]] = field(default_factory=dict)
    endings: list[Ending] = field(default_factory=list)

    @property
    def state(self) -> str:
        return ENDED if self.change == ENDED else self.incident.level

    def gained(self, member: Streak) -> list[str]:
        """The messages of its findings on what it was not about when it was sent."""
        subjects = self.subjects.get(member, {})
        return [subjects[one]["message"] for one in self.notified.lacks(member, subjects)]

    def once_sent(self, now: float) -> Notified:
        subjects = {one.key: list(self.subjects[one]) for one in self.new if one in self.subjects}
        return replace(
            self.notified,
            node_id=self.incident.node_id,
            message=self.incident.message if self.incident.members else self.notified.message,
            levels=self.notified.levels | {member.key: member.worst for member in self.new},
            subjects=self.notified.subjects | subjects,
            has_ended=self.change == ENDED,
            at=now,
            through=max((member.last.at for member in self.incident.members), default=0),
        )


def due(
    tracker: Tracker,
    destination: Destination,
    incidents: Sequence[Incident],
    routed: Mapping[Streak, set[str]],
) -> Iterator[News]:
    """News of these `incidents`, and the ending of any other that it was sent. `routed` has the
    keys of the destinations of each of their members."""
    every_note = tracker.notes.notified.values()
    notes = {note.incident: note for note in every_note if note.destination == destination.key}
    checkpoint = tracker.notes.checkpoint(destination.key)
    target, wanted = tracker.records.target, set(incidents)
    for incident in tracker.incidents:
        notified = notes.pop(incident.id, Notified(incident.id, destination.key))
        if notified.has_ended and incident.is_open:
            notified = Notified(incident.id, destination.key, token=notified.token)
        members = incident.members if incident in wanted else []
        own = [member for member in members if destination.key in routed[member]]
        subjects = {one: tracker.subjects(one) for one in own if one.is_open and one.last.findings}
        news = News(destination, incident, "", notified, subjects=subjects)
        news.new = [
            member
            for member in own
            if (member.is_open or member.onsets[-1].at > checkpoint)
            and (
                not notified.has(member)
                or tracker.is_flagged_again(member, notified.through)
                or news.gained(member)
            )
        ]
        remind_before = target.remind_before if target and incident in wanted else None
        if change := _change(news, remind_before):
            yield replace(news, change=change)
    for notified in notes.values():
        if target and notified.awaits_ending:
            yield News(
                destination, Incident(notified.incident, notified.node_id, 0, None), ENDED, notified
            )


def _change(news: News, remind_before: float | None) -> str | None:
    incident, notified, new = news.incident, news.notified, news.new
    if not incident.is_open:
        return ENDED if new or notified.awaits_ending else None
    if notified.at is None:
        return OPENED if new else None
    if new and all(map(notified.has, new)):
        return NEW_FINDING if any(map(news.gained, new)) else FLAGGED_AGAIN
    if new:
        return WORSENED if all(member.key in notified.levels for member in new) else GREW
    is_time = remind_before is not None and notified.at <= remind_before
    return STILL_OPEN if is_time and not (incident.ack or incident.is_snoozed) else None


def without_ended_subjects(tracker: Tracker, due: Sequence[News]) -> Iterator[NewNote]:
    """Forget the subjects that a member no longer has, so that their return is news."""
    members = {one.key: one for incident in tracker.open for one in incident.flagged}
    for id_ in tracker.notes.notified.keys() - {news.notified.note_id for news in due}:
        notified = tracker.notes.notified[id_]
        kept = dict(notified.subjects)
        for key in kept.keys() & members.keys():
            present = tracker.subjects(members[key])
            kept[key] = [one for one in kept[key] if one in present] or kept[key]
        if kept != notified.subjects:
            yield NOTIFIED, id_, asdict(replace(notified, subjects=kept))


def checkpoints(
    tracker: Tracker, destinations: Sequence[Destination], unsent: Sequence[News]
) -> Iterator[NewNote]:
    """Move each destination's checkpoint past all that has begun, but not past what is unsent."""
    onsets = (member.onsets[-1] for incident in tracker.incidents for member in incident.members)
    newest = max((onset.at for onset in onsets), default=0)
    for destination in destinations:
        unsent_members = (
            member for news in unsent if news.destination is destination for member in news.new
        )
        checkpoint = min([newest, *(member.onsets[-1].at - 1 for member in unsent_members)])
        known = tracker.notes.checkpoint(destination.key)
        if known == math.inf or checkpoint > known:
            yield CHECKPOINT, destination.key, {"through": checkpoint}
