"""Gather streaks into incidents, by replaying in order each time that one began or began to fail.

An incident's id comes from the table and the invocation that opened it, so every command finds the
same one. What is noted of an incident overrides the replay, since lineage changes and old runs are
pruned.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.incidents import Incident
from tidegauge.gate.streaks import DAY, Event, Streak, digest

# On one table, which explains which. The empty kind is a build's or a source's own result.
CAUSES = ("", "schema_changes", "freshness", "volume")


def incident_id(event: Event) -> str:
    return digest(f"{event.table} {event.invocation}")


def gather(
    streaks: Iterable[Streak], manifest: Manifest, noted: Mapping[tuple[str, str], str]
) -> list[Incident]:
    """Oldest first. `noted` has the incident's id for some streaks, by their key and a level."""
    incidents: dict[str, Incident] = {}
    homes: dict[Streak, Incident] = {}
    causes: list[tuple[Streak, Incident]] = []
    rises = [(streak, rise) for streak in streaks for rise in streak.rises]
    now = None
    for streak, rise in sorted(rises, key=lambda one: _order(one[1], manifest)):
        if rise.at != now:
            now = rise.at
            still_open = {one for one in {one for _, one in causes} if one.end > rise.at}
            causes = [(cause, one) for cause, one in causes if one in still_open]
        home = homes.get(streak)
        id_ = noted.get((streak.key, rise.level))
        if home and (id_ == home.id if id_ else _may_fail_in(home, streak, rise)):
            continue
        if home:
            home.members.remove(streak)
            causes = [pair for pair in causes if pair[0] is not streak]
        id_ = id_ or _joined(streak, rise, causes, manifest) or incident_id(rise)
        if id_ not in incidents:
            incidents[id_] = Incident(id_, rise.table, rise.at, rise.clock)
        home = homes[streak] = incidents[id_]
        home.members.append(streak)
        if home.is_cause(streak) and not _is_apart(rise):
            causes.append((streak, home))
    return [incident for incident in incidents.values() if incident.members]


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


def _joined(
    streak: Streak, rise: Event, causes: Sequence[tuple[Streak, Incident]], manifest: Manifest
) -> str | None:
    """The id of the open incident that explains it. One upstream is preferred, then a failure."""
    if _is_apart(rise):
        return None
    upstream = manifest.upstream_of(rise.result, rise.table)
    candidates = defaultdict(list)
    for cause, incident in causes:
        if cause.first.table in upstream or incident.is_cause(streak):
            candidates[incident, cause.first.table].append(cause)
    fitting: list[tuple[bool, bool, int, str]] = []
    for (incident, _), own in candidates.items():
        is_peer = incident.is_cause(streak)
        known = [one for cause in own for one in cause.rises if one.at <= rise.at]
        if _explains(known, [span for cause in own for span in cause.days(rise.at)], rise, is_peer):
            is_warning = all(one.level != "fail" for one in known)
            fitting.append((is_peer, is_warning, len(fitting), incident.id))
    return min(fitting)[-1] if fitting else None


def _explains(
    known: Sequence[Event], days: Sequence[Sequence[int]], rise: Event, is_peer: bool
) -> bool:
    """Whether a table with those rises, about those days, explains another result's `rise`."""
    grave_enough = [one for one in known if one.level in ("fail", rise.level)]
    if not grave_enough:
        return False
    if any(a <= last and first <= b for a, b in days for first, last in rise.days):
        return True
    is_about_other_days = bool(days and rise.days) and not is_peer
    return not is_about_other_days and any(
        abs(rise.clock - one.clock) <= DAY for one in grave_enough
    )
