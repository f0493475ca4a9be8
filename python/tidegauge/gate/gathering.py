"""Gather streaks into incidents, by replaying in order each time that one began or began to fail.

An incident's id comes from the table and the invocation that opened it, so every command finds the
same one. What is noted of an incident overrides the replay, since lineage changes and old runs are
pruned.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.incidents import Incident
from tidegauge.gate.streaks import DAY, Event, Streak, digest

# On one table, which explains which. The empty kind is a build's or a source's own result.
CAUSES = ("", "schema_changes", "freshness", "volume")
MOST_DAYS = 400


def incident_id(event: Event) -> str:
    return digest(f"{event.table} {event.invocation}")


@dataclass
class Cause:
    """What is known, at some time, of an open incident on one of the tables that caused it."""

    incident: Incident
    table: str
    rises: list[Event] = field(default_factory=list)
    days: set[int] = field(default_factory=set)

    def explains(self, rise: Event, days: set[int]) -> bool:
        """Whether it is as grave as another result's `rise`, and is about the same `days` or began
        within a day of it."""
        grave_enough = [one for one in self.rises if one.level in ("fail", rise.level)]
        is_close = any(abs(rise.clock - one.clock) <= DAY for one in grave_enough)
        return is_close or bool(grave_enough and self.days & days)


def gather(
    streaks: Iterable[Streak], manifest: Manifest, noted: Mapping[tuple[str, str], str]
) -> list[Incident]:
    """Oldest first. `noted` has the incident's id for some streaks, by their key and a level."""
    incidents: dict[str, Incident] = {}
    homes: dict[Streak, Incident] = {}
    rises = [(streak, rise) for streak in streaks for rise in streak.rises]
    rises.sort(key=lambda one: _order(one[1], manifest))
    still_open: dict[Incident, None] = {}
    for now, together in groupby(rises, key=lambda one: one[1].at):
        still_open = {incident: None for incident in still_open if incident.end > now}
        causes: dict[tuple[Incident, str], Cause] = {}
        for incident in still_open:
            for member in incident.members:
                _add_cause(causes, incident, member, now)
        for streak, rise in together:
            home, id_ = homes.get(streak), noted.get((streak.key, rise.level))
            if home and (id_ == home.id if id_ else _may_fail_in(home, streak, rise)):
                continue
            if home:
                home.members.remove(streak)
                causes.pop((home, rise.table), None)
            id_ = id_ or _joined(streak, rise, causes.values(), manifest) or incident_id(rise)
            home = incidents.setdefault(id_, Incident(id_, rise.table, rise.at, rise.clock))
            home.members.append(streak)
            homes[streak], still_open[home] = home, None
            _add_cause(causes, home, streak, now)
    return [incident for incident in incidents.values() if incident.members]


def _add_cause(
    causes: dict[tuple[Incident, str], Cause], incident: Incident, member: Streak, now: float
) -> None:
    if incident.is_cause(member) and not _is_apart(member.first):
        table = member.first.table
        cause = causes.setdefault((incident, table), Cause(incident, table))
        cause.rises += [rise for rise in member.rises if rise.at <= now]
        cause.days |= _each_day(member.days(now))


def _each_day(ranges: Iterable[Sequence[int]]) -> set[int]:
    return {day for first, last in ranges for day in range(max(first, last - MOST_DAYS), last + 1)}


def _order(rise: Event, manifest: Manifest) -> tuple[object, ...]:
    """In one invocation, the likeliest causes first: failures, and then upstream."""
    tables, kind = manifest.reads(rise.result) or [rise.table], manifest.kind_of(rise.result)
    return (
        (rise.at, rise.invocation, rise.level != "fail"),
        (max(map(manifest.depth, tables)), len(tables) > 1, rise.table),
        (_is_apart(rise), CAUSES.index(kind) if kind in CAUSES else len(CAUSES), rise.result),
    )


def _is_apart(rise: Event) -> bool:
    """A broken test or a slow run says nothing of any other table's data."""
    return rise.is_broken or rise.is_slow_run


def _may_fail_in(incident: Incident, streak: Streak, rise: Event) -> bool:
    """Whether a member that has begun to fail stays: a warning is never the cause of a failure."""
    cause = incident.members[0]
    return cause is streak or (cause.worst == "fail" and cause.rises[-1].at <= rise.at)


def _joined(streak: Streak, rise: Event, causes: Iterable[Cause], manifest: Manifest) -> str | None:
    """The id of the open incident that explains it. One upstream is preferred, then a failure."""
    upstream, days = manifest.upstream_of(rise.result, rise.table), _each_day(rise.days)
    may_be_peer = streak.is_short
    fitting: list[tuple[bool, bool, int, str]] = []
    for cause in [] if _is_apart(rise) else causes:
        is_peer = cause.table == rise.table or (may_be_peer and cause.incident.is_cause(streak))
        if days and cause.days and days.isdisjoint(cause.days) and not is_peer:
            continue  # it is about other days
        if (is_peer or cause.table in upstream) and cause.explains(rise, days):
            is_warning = all(one.level != "fail" for one in cause.rises)
            fitting.append((is_peer, is_warning, len(fitting), cause.incident.id))
    return min(fitting)[-1] if fitting else None
