"""Which tables deserve tests, and from a table's profile the few that it might be given."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tidegauge.calibrating.profiles import DAY, Column, Profile
from tidegauge.text import Json

FEWEST_ROWS = 10
MOST_SEGMENTS, MOST_VALUES, MOST_CHECKS, MOST_TELLING = 3, 200, 10, 6
RESHAPING = (
    r"\b(join|group\s+by|union|distinct|unnest|explode|flatten|qualify|pivot|except|intersect)\b"
)


@dataclass
class Suggestion:
    test: str
    arguments: Json
    reason: str
    stands_in_for_volume: bool = False

    @property
    def column(self) -> str | None:
        return self.arguments.get("column_name")


def role_of(node: Json) -> str:
    """Whether data `enters` at a node, is `reshaped` there, or only `passes`."""
    parents = set(node.get("depends_on", {}).get("nodes", []))
    if node["resource_type"] != "model" or not parents:
        return "reshaped" if parents else "enters"
    code = re.sub(r"--.*|/\*[\s\S]*?\*/|\{#[\s\S]*?#\}", "", node.get("raw_code") or "")
    keeps_rows = (
        node["config"].get("materialized") == "incremental" or node.get("language") == "python"
    )
    return (
        "reshaped"
        if len(parents) > 1 or keeps_rows or re.search(RESHAPING, code, re.I)
        else "passes"
    )


def suggest(profile: Profile, enters: bool) -> Iterator[Suggestion]:
    """Where data enters, all is watched. Further on, only that no rows were lost or made."""
    counted = [
        c
        for c in (profile.happened, profile.loaded)
        if c and min(c.high, profile.now) - c.low >= DAY
    ]
    if counted:
        timing = _timing(profile, counted[0])
        segments = {"segments": names} if enters and (names := _segments(profile)) else {}
        kind = "load" if counted[0] is profile.loaded else "event"
        yield Suggestion(
            "volume", timing | segments, f"{counted[0].name} looks like the {kind} time"
        )
    else:
        yield Suggestion("volume", {}, "no time that stays put, so the whole table is counted")
    if not enters:
        return

    if arrival := next(filter(None, [profile.loaded, *profile.updated, profile.happened]), None):
        yield Suggestion(
            "freshness", {"timestamp_column": arrival.name}, "learns how long it usually pauses"
        )
    if counted and profile.columns[1:]:
        yield Suggestion(
            "column_anomaly", _timing(profile, counted[-1]), "NULLs, zeros, units and variety"
        )
        if facts := _telling_columns(profile):
            check = {"metric": "distinctness", "columns": facts, "min": 0.75, "level": "warn"}
            check["name"] = "rows (which a doubled load halves)"
            arguments = _timing(profile, counted[-1]) | {"checks": [check]}
            yield Suggestion(
                "metrics", arguments, "its count is too noisy to show a doubled load", True
            )
    elif not counted and (
        filled := [c.name for c in profile.columns if c.filled >= profile.rows / 2]
    ):
        checks = [
            {"metric": "completeness", "column": name, "anomaly": "auto"}
            for name in filled[:MOST_CHECKS]
        ]
        yield Suggestion("metrics", {"checks": checks}, "NULLs, from run to run")
    yield Suggestion("schema_changes", {}, "dropped, retyped and added columns")
    for column in profile.columns:
        if _is_sequence(column, profile.rows):
            yield Suggestion("has_no_sequence_gaps", {"column_name": column.name}, "it counts up")


def _timing(profile: Profile, column: Column) -> Json:
    """A batch that comes once a day is judged that day, three hours on or as soon as now is."""
    arguments: Json = {"timestamp_column": column.name}
    busy = column.days / max((min(column.high, profile.now) - column.low) / DAY, 1)
    if busy < 0.5:
        return arguments | {"bucket": "week" if busy >= 0.125 else "month"}
    if column is profile.loaded and (hour := column.batch_hour) is not None:
        ends = (hour + min((profile.hour - hour) % 24 or 3, 3)) % 24
        arguments |= {"day_ends": f"{ends:02}:00"} if ends else {}
    return arguments


def _segments(profile: Profile) -> list[str]:
    """Texts, and whole numbers that are keys, with a few values that each have many rows."""
    most = min(MOST_VALUES, profile.rows / 100)
    few = [
        c
        for c in profile.columns
        if (c.family == "text" or c.is_key)
        and 2 <= c.distinct <= most
        and c.filled >= 0.9 * profile.rows
    ]
    return [c.name for c in sorted(few, key=lambda c: c.distinct)[:MOST_SEGMENTS]]


def _telling_columns(profile: Profile) -> list[str]:
    """Those that best tell rows apart, and that a second load of a row would give it again."""
    own = [
        c
        for c in profile.columns
        if c.family != "other"
        and c is not profile.loaded
        and c not in profile.updated
        and not _is_sequence(c, profile.rows)
        and c.filled
    ]
    return [c.name for c in sorted(own, key=lambda c: (not c.hours, -c.distinct))[:MOST_TELLING]]


def _is_sequence(column: Column, rows: float) -> bool:
    """Counts of distinct values are estimates, so the trial has the last word."""
    unique = column.distinct >= max(0.8 * column.filled, FEWEST_ROWS)
    span = column.high - column.low + 1
    counts_up = math.isfinite(span) and column.distinct >= max(0.8 * span, FEWEST_ROWS)
    if column.family == "integer":
        return counts_up and (unique or (column.is_key and column.distinct >= rows / 20))
    return unique and column.ids == column.filled
