"""What each destination has yet to be sent."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tidegauge.alerts.destinations import Destination
from tidegauge.gate.endings import Ending
from tidegauge.gate.incidents import Incident
from tidegauge.gate.notes import CHECKPOINT, Notified
from tidegauge.gate.streaks import Streak
from tidegauge.gate.tracker import NewNote, Tracker

OPENED, WORSENED, STILL_OPEN, ENDED = "opened", "worsened", "is still open", "ended"
GREW, FLAGGED_AGAIN = "has a new result", "is flagged again"


@dataclass
class News:
    """A `change` in an incident that a destination should be sent.

    `notified` is what it has been sent so far. `new` are the members that are routed to it and that
    it has not been sent at their worst level, or since they were accepted. An incident whose runs
    are no longer in the store has no members.
    """

    destination: Destination
    incident: Incident
    change: str
    notified: Notified
    new: list[Streak] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)

    @property
    def state(self) -> str:
        return ENDED if self.change == ENDED else self.incident.level

    def once_sent(self, now: float) -> Notified:
        return replace(
            self.notified,
            node_id=self.incident.node_id,
            message=self.incident.message if self.incident.members else self.notified.message,
            levels=self.notified.levels | {member.key: member.worst for member in self.new},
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
        new = [
            member
            for member in (incident.members if incident in wanted else [])
            if destination.key in routed[member]
            and (not notified.has(member) or tracker.is_flagged_again(member, notified.through))
            and (member.is_open or member.onsets[-1].at > checkpoint)
        ]
        remind_before = target.remind_before if target and incident in wanted else None
        if change := _change(incident, notified, new, remind_before):
            yield News(destination, incident, change, notified, new)
    for notified in notes.values():
        if target and notified.awaits_ending:
            yield News(
                destination, Incident(notified.incident, notified.node_id, 0, None), ENDED, notified
            )


def _change(
    incident: Incident, notified: Notified, new: Sequence[Streak], remind_before: float | None
) -> str | None:
    if not incident.is_open:
        return ENDED if new or notified.awaits_ending else None
    if notified.at is None:
        return OPENED if new else None
    if new and all(map(notified.has, new)):
        return FLAGGED_AGAIN
    if new:
        return WORSENED if all(member.key in notified.levels for member in new) else GREW
    is_time = remind_before is not None and notified.at <= remind_before
    return STILL_OPEN if is_time and not (incident.ack or incident.is_snoozed) else None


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
