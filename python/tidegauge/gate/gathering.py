"""Gather streaks into incidents, by replaying in order each time that one began or began to fail.

An incident's id comes from the table and the invocation that opened it, so every command finds the
same one. An incident's stored note overrides the replay, since lineage changes and old runs are
pruned.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.changes import Change
from tidegauge.gate.incidents import Incident
from tidegauge.gate.streaks import Event, Streak, digest
from tidegauge.text.times import DAY

# Among the tests of one table, an earlier kind explains a later one. The empty kind is a build's
# or a source's own result.
CAUSES = ("", "schema_changes", "freshness", "volume")
MOST_DAYS = 400


def incident_id(event: Event) -> str:
    return digest(f"{event.table} {event.invocation}")


@dataclass
class Cause:
    """One table that caused an open incident, as far as the replay has got."""

    incident: Incident
    table: str
    onsets: list[Event] = field(default_factory=list)
    days: set[int] = field(default_factory=set)

    def explains(self, onset: Event, days: set[int], deployed: float) -> bool:
        """Whether it is as severe as another result's `onset`, and is about the same `days` or
        began within a day of it. New SQL that was `deployed` since is the likelier cause."""
        recent = (one for one in self.onsets if one.at >= deployed)
        severe_enough = [one for one in recent if one.level in ("fail", onset.level)]
        is_close = any(abs(onset.clock - one.clock) <= DAY for one in severe_enough)
        return is_close or bool(severe_enough and self.days & days)


def gather(
    streaks: Iterable[Streak],
    manifest: Manifest,
    stored_ids: Mapping[tuple[str, str], str],
    changes_before: Callable[[Streak], list[Change]],
) -> list[Incident]:
    """Oldest first. `stored_ids` has some streaks' incident ids, by their key and a level."""
    incidents: dict[str, Incident] = {}
    incident_of: dict[Streak, Incident] = {}
    onsets = [(streak, onset) for streak in streaks for onset in streak.onsets]
    onsets.sort(key=lambda one: _order(one[1], manifest))
    still_open: dict[Incident, None] = {}
    for now, together in groupby(onsets, key=lambda one: one[1].at):
        still_open = {incident: None for incident in still_open if incident.end > now}
        causes: dict[tuple[Incident, str], Cause] = {}
        for incident in still_open:
            for member in incident.members:
                _add_cause(causes, incident, member, now)
        for streak, onset in together:
            current, id_ = incident_of.get(streak), stored_ids.get((streak.key, onset.level))
            if current:
                stays = id_ == current.id if id_ else _may_fail_in(current, streak, onset)
                if stays:
                    continue
                current.members.remove(streak)
                causes.pop((current, onset.table), None)
            if causes and not id_:
                id_ = _joined(streak, onset, causes.values(), manifest, changes_before(streak))
            id_ = id_ or incident_id(onset)
            current = incidents.setdefault(id_, Incident(id_, onset.table, onset.at, onset.clock))
            current.members.append(streak)
            incident_of[streak], still_open[current] = current, None
            _add_cause(causes, current, streak, now)
    return [incident for incident in incidents.values() if incident.members]


def _add_cause(
    causes: dict[tuple[Incident, str], Cause], incident: Incident, member: Streak, now: float
) -> None:
    if incident.is_cause(member) and not _is_isolated(member.first):
        table = member.first.table
        cause = causes.setdefault((incident, table), Cause(incident, table))
        cause.onsets += [onset for onset in member.onsets if onset.at <= now]
        cause.days |= _each_day(member.days(now))


def _each_day(ranges: Iterable[Sequence[int]]) -> set[int]:
    return {day for first, last in ranges for day in range(max(first, last - MOST_DAYS), last + 1)}


def _order(onset: Event, manifest: Manifest) -> tuple[object, ...]:
    """In one invocation, the likeliest causes first: failures, and then upstream."""
    tables, kind = manifest.reads(onset.result) or [onset.table], manifest.kind_of(onset.result)
    return (
        (onset.at, onset.invocation, onset.level != "fail"),
        (max(map(manifest.depth, tables)), len(tables) > 1, onset.table),
        (_is_isolated(onset), CAUSES.index(kind) if kind in CAUSES else len(CAUSES), onset.result),
    )


def _is_isolated(onset: Event) -> bool:
    """A broken test or a slow run says nothing of any other table's data."""
    return onset.is_broken or onset.is_slow_run


def _may_fail_in(incident: Incident, streak: Streak, onset: Event) -> bool:
    """Whether a member that has begun to fail stays: a warning is never the cause of a failure."""
    cause = incident.members[0]
    return cause is streak or (cause.worst == "fail" and cause.onsets[-1].at <= onset.at)


def _joined(
    streak: Streak, onset: Event, causes: Iterable[Cause], manifest: Manifest, changes: list[Change]
) -> str | None:
    """The id of the open incident that explains it. One upstream is preferred, then a failure, then
    one about the same days."""
    upstream, days = manifest.upstream_of(onset.result, onset.table), _each_day(onset.days)
    may_be_peer = streak.is_short
    deployed = max((one.started for one in changes if one.kind == "sql"), default=0)
    fitting: list[tuple[bool, bool, bool, int, str]] = []
    for cause in [] if _is_isolated(onset) else causes:
        is_peer = cause.table == onset.table or (may_be_peer and cause.incident.is_cause(streak))
        shares_no_day = days.isdisjoint(cause.days)
        is_about_other_days = days and cause.days and shares_no_day
        is_related = is_peer or (not is_about_other_days and cause.table in upstream)
        if is_related and cause.explains(onset, days, deployed):
            is_warning = all(one.level != "fail" for one in cause.onsets)
            fitting.append((is_peer, is_warning, shares_no_day, len(fitting), cause.incident.id))
    return min(fitting)[-1] if fitting else None
