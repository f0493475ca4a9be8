"""What each destination has yet to be told."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tidegauge.alerts.destinations import Destination
from tidegauge.gate.endings import Ending
from tidegauge.gate.incidents import Incident
from tidegauge.gate.notes import Told
from tidegauge.gate.streaks import Streak
from tidegauge.gate.tracker import Tracker
from tidegauge.text import Json

OPENED, WORSENED, STILL_OPEN, ENDED = "opened", "worsened", "is still open", "ended"
GREW = "has a new result"


@dataclass
class News:
    """`told` is what the destination has heard of the incident so far, and `new` the members of
    its own that it has not heard of at their worst level. An incident whose runs are no longer in
    the store has no members."""

    destination: Destination
    incident: Incident
    change: str
    told: Told
    new: list[Streak] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)

    def once_sent(self, now: float) -> Told:
        return replace(
            self.told,
            node_id=self.incident.node_id,
            message=self.incident.message if self.incident.members else self.told.message,
            levels=self.told.levels | {member.key: member.worst for member in self.new},
            has_ended=self.change == ENDED,
            at=now,
        )


def heard_through(tracker: Tracker, destination: Destination) -> float:
    """The real time up to which it has had its news. What began later is told even if it has
    passed again; a destination that is new hears only of what is open."""
    own = (n for n in tracker.records.notes if n.kind == "heard" and n.id == destination.key)
    return next((float(note.body["through"]) for note in own), math.inf)


def due(
    tracker: Tracker,
    destination: Destination,
    incidents: Sequence[Incident],
    routed: Mapping[Streak, set[str]],
) -> Iterator[News]:
    """News of those `incidents`, and of any other that it has not seen end. `routed` has the keys
    of the destinations of each of their members."""
    notes = {t.incident: t for t in tracker.notes.told.values() if t.destination == destination.key}
    through, target, wanted = (
        heard_through(tracker, destination),
        tracker.records.target,
        set(incidents),
    )
    for incident in tracker.incidents:
        told = notes.pop(incident.id, Told(incident.id, destination.key))
        if told.has_ended and incident.is_open:
            told = Told(incident.id, destination.key, token=told.token)
        new = [
            member
            for member in (incident.members if incident in wanted else [])
            if destination.key in routed[member]
            and told.levels.get(member.key) not in ("fail", member.worst)
            and (member.is_open or member.rises[-1].at > through)
        ]
        remind_before = target.remind_before if target else None
        if change := _change(incident, told, new, remind_before):
            yield News(destination, incident, change, told, new)
    for told in notes.values():
        if target and told.at is not None and not told.has_ended:
            yield News(destination, Incident(told.incident, told.node_id, 0, None), ENDED, told)


def _change(
    incident: Incident, told: Told, new: Sequence[Streak], remind_before: float | None
) -> str | None:
    if not incident.is_open:
        is_waiting = told.at is not None and not told.has_ended
        return ENDED if new or is_waiting else None
    if told.at is None:
        return OPENED if new else None
    if new:
        return WORSENED if all(member.key in told.levels for member in new) else GREW
    is_time = remind_before is not None and told.at <= remind_before
    return STILL_OPEN if is_time and not (incident.ack or incident.is_snoozed) else None


def heard_notes(
    tracker: Tracker, destinations: Sequence[Destination], unsent: Sequence[News]
) -> Iterator[tuple[str, str, Json]]:
    """Move each destination's `heard_through` past all that has begun, but for what is unsent."""
    rises = (member.rises[-1] for incident in tracker.incidents for member in incident.members)
    newest = max((rise.at for rise in rises), default=0)
    for place in destinations:
        owed = (member for news in unsent if news.destination is place for member in news.new)
        through = min([newest, *(member.rises[-1].at - 1 for member in owed)])
        known = heard_through(tracker, place)
        if known == math.inf or through > known:
            yield "heard", place.key, {"through": through}
