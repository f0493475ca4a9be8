"""A suggested test, and those for a table where data enters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tidegauge.artifacts.nodes import Node
from tidegauge.calibrating.profiles import BATCH_HOURS, NEARLY_ALL, Column, Profile
from tidegauge.text import Json
from tidegauge.text.times import DAY, from_seconds

# Little can be inferred from a table with fewer rows.
FEWEST_ROWS = 100
# `volume` wants this many rows in a bucket.
ROWS_A_BUCKET = 10
# The share of days that have rows, in a table that is loaded weekly, on most days and every day.
WEEKLY, MOST_DAYS, EVERY_DAY = 0.125, 0.5, 0.85
# A table whose newest rows are older, in days, has stalled and is not just late.
LONGEST_DELAY = 14
# A segment column has at most so many values, each with so many rows on average.
MOST_SEGMENTS, MOST_VALUES, ROWS_A_VALUE = 3, 200, 100
# To catch a doubled load, so many columns are compared, and this share of rows must be distinct.
MOST_COMPARED, LEAST_DISTINCT = 6, 0.75
# A counter fills this share of its range. It repeats a value so often, or has so many prefixes.
COUNTER_DENSITY, MOST_REPEATS, MOST_PREFIXES = 0.8, 20, 5
UNIT_WORDS = r"currency|(^|_)(ccy|unit|uom)(_code)?$"
CATEGORY_WORDS = (
    rf"{UNIT_WORDS}|(status|state|type|kind|category|channel|source|medium|method|country|region"
    r"|area|market|segment|tier|plan|platform|brand|shop|store|department|reason)(_code|_name)?$"
)
STATUS_WORDS = r"status|(^|_)(state|stage)($|_)"
PERSON_WORDS = (
    r"name|mail|phone|mobile|address|login|user|customer|client|person|patient|member|contact"
    r"|owner|author|agent|assign|manager|employee|driver|(^|_)(rep|by|ip|ssn)($|_)"
)


@dataclass
class Suggestion:
    """A test of ours, or dbt's `unique`. If it is too noisy, the one `otherwise` is tried. `to`
    is the node that a `reconcile` compares with."""

    test: str
    arguments: Json
    reason: str
    stands_in_for_volume: bool = False
    otherwise: "Suggestion | None" = None
    to: Node | None = None

    @property
    def config(self) -> Json:
        """A test that was only seen to pass today just warns. `column_anomaly` does so by default,
        and each check of `metrics` has its own level."""
        is_whole_count = self.test == "volume" and "timestamp_column" not in self.arguments
        is_of_today = is_whole_count or self.test in ("unique", "reconcile") or "gaps" in self.test
        return {"severity": "warn"} if is_of_today else {}

    @property
    def column(self) -> str | None:
        return self.arguments.get("column_name")

    @property
    def full_name(self) -> str:
        return self.test if self.test == "unique" else f"tidegauge.{self.test}"


def whole_table_check(profile: Profile) -> Suggestion:
    """The one test for a table that is too small, or too still, to infer more from."""
    if profile.money or profile.ratios:
        return Suggestion("column_anomaly", {}, "its numbers and NULLs, from run to run")
    return Suggestion("volume", {}, "its count of rows, from run to run")


def where_data_enters(profile: Profile, key: Column | None) -> Iterator[Suggestion]:
    yield volume(profile, with_segments=True)
    if arrival := next(
        filter(None, [profile.load_time, *profile.update_times, profile.event_time]), None
    ):
        yield _freshness(profile, arrival)
    if profile.columns[1:]:
        yield columns(profile, None, "NULLs, blanks, signs, units and variety")
    if profile.bucket_times and (compared := _identifying_columns(profile, key)):
        check = {
            "metric": "distinctness",
            "columns": compared,
            "min": LEAST_DISTINCT,
            "level": "warn",
        }
        check["name"] = "the share of distinct rows (which a doubled load halves)"
        arguments = timing(profile, profile.bucket_times[-1]) | {"checks": [check]}
        yield Suggestion("metrics", arguments, "its count would not show a doubled load", True)
    yield Suggestion("schema_changes", {}, "dropped, retyped and added columns")
    counters = [column for column in profile.columns if _is_counter(column, profile.rows)]
    for column in counters:
        is_foreign_key = (
            column is not counters[0] and column is not key and column.is_called(r"_id$")
        )
        if not is_foreign_key:
            yield Suggestion("has_no_sequence_gaps", {"column_name": column.name}, "it counts up")


def _freshness(profile: Profile, time: Column) -> Suggestion:
    """Rows that come all day and are loaded at night look overdue to a test with no history, so a
    daily table falls back on a fixed limit."""
    arguments, late = {"timestamp_column": time.name}, _days_late(profile, time)
    reason = f"its newest rows are {late} days old" if late else "it has rows every day"
    fixed = Suggestion("freshness", arguments | {"warn_after": f"{max(late, 1) + 1} days"}, reason)
    if late:
        return fixed
    is_daily = time.days / _span(profile, time) >= EVERY_DAY
    reason = "learns how long it usually pauses"
    return Suggestion("freshness", arguments, reason, otherwise=fixed if is_daily else None)


def volume(profile: Profile, with_segments: bool = False) -> Suggestion:
    if not profile.bucket_times:
        return Suggestion("volume", {}, "no time at which rows arrive, so it is counted whole")
    time = profile.bucket_times[0]
    reason = f"{time.name} looks like the {'load' if time is profile.load_time else 'event'} time"
    tries = [
        timing(profile, time, ROWS_A_BUCKET)
        | (_segments(one, with_units=True) if with_segments else {})
        for one in (profile, _settled(profile))
    ]
    whole = Suggestion("volume", {}, f"it is counted whole, since by {time.name} it was not quiet")
    return _in_turn(tries, reason, whole)


def rows_of_model(profile: Profile) -> Suggestion:
    """With one row a day, `volume` would judge months. A gap test sees a missing day at once."""
    counted = volume(profile)
    if counted.arguments.get("bucket") != "month":
        return counted
    time = profile.bucket_times[0]
    late = _days_late(profile, time)
    arguments = {"column_name": time.name, "trailing": True}
    arguments |= {"delay": f"{late} days"} if late else {}
    return Suggestion("has_no_time_gaps", arguments, "it has a row every day", otherwise=counted)


def columns(profile: Profile, names: Sequence[str] | None, reason: str) -> Suggestion:
    named = {"columns": list(names)} if names else {}
    whole = Suggestion("column_anomaly", named, reason)
    if not profile.bucket_times:
        return whole
    time, settled = timing(profile, profile.bucket_times[-1]), _settled(profile)
    tries = [time | named | _segments(profile)]
    unsettled = [c.name for c in profile.columns if c not in settled.columns]
    if set(names or (c.name for c in profile.columns if not c.hours)) - set(unsettled):
        excluded = {"exclude_columns": unsettled} if unsettled else {}
        kept = {"columns": [one for one in names if one not in unsettled]} if names else excluded
        tries.append(time | kept | _segments(settled))
    return _in_turn(tries, reason, whole)


def _settled(profile: Profile) -> Profile:
    """Without the columns that may be filled in or moved on later, as `shipped_at` and `status`
    are. In those, the newest day never looks like the others."""
    kept = [c for c in profile.columns if c.filled == profile.rows]
    return replace(profile, columns=[c for c in kept if not c.is_called(STATUS_WORDS)])


def _in_turn(tries: Sequence[Json], reason: str, last: Suggestion) -> Suggestion:
    """The same test with each of those arguments that differ, and then the `last`."""
    for arguments in reversed(tries):
        if arguments != last.arguments:
            last = Suggestion(last.test, arguments, reason, otherwise=last)
    return last


def timing(profile: Profile, column: Column, fewest_rows: int = 0) -> Json:
    """Arguments for a bucket that is seldom empty. With one batch a day, the day ends a few hours
    after that batch, or now if that is sooner."""
    arguments: Json = {"timestamp_column": column.name}
    days = _span(profile, column)
    busy, rows = column.days / days, profile.rows / days
    if busy < MOST_DAYS or rows < fewest_rows:
        is_weekly = busy >= WEEKLY and 7 * rows >= fewest_rows
        return arguments | {"bucket": "week" if is_weekly else "month"}
    if late := _days_late(profile, column):
        return arguments | {"delay": f"{late} days"}
    if column is profile.load_time and (hour := column.batch_hour) is not None:
        ends = (hour + min((profile.hour - hour) % 24 or BATCH_HOURS, BATCH_HOURS)) % 24
        arguments |= {"day_ends": f"{ends:02}:00"} if ends else {}
    return arguments


def _span(profile: Profile, column: Column) -> float:
    return max((min(column.high, profile.now) - column.low) / DAY, 1)


def _days_late(profile: Profile, column: Column) -> int:
    """How many days old a daily table's newest rows are, if it lacks a day that it would usually
    have by now; else 0."""
    newest, today = (int((at + column.offset) // DAY) for at in (column.high, profile.now))
    busy = column.days / _span(profile, column)
    lacks_workday = any(from_seconds(day * DAY).weekday() < 5 for day in range(newest + 1, today))
    lacks_day = newest + 1 < today
    is_late = lacks_day if busy >= EVERY_DAY else busy >= MOST_DAYS and lacks_workday
    return today - newest if is_late and today - newest <= LONGEST_DELAY else 0


def _segments(profile: Profile, with_units: bool = False) -> Json:
    """Columns with a few values that each have many rows. A currency may have only one so far."""
    most = min(MOST_VALUES, profile.rows / ROWS_A_VALUE)
    safe = [
        c for c in profile.columns if c.filled >= NEARLY_ALL * profile.rows and _is_printable(c)
    ]
    few = sorted((c for c in safe if 2 <= c.distinct <= most), key=lambda c: c.distinct)
    units = [c for c in safe if with_units and c.is_called(UNIT_WORDS) and c.distinct <= most]
    names = list(dict.fromkeys(c.name for c in few[:MOST_SEGMENTS] + units))
    return {"segments": names} if names else {}


def _is_printable(column: Column) -> bool:
    """A segment's values are printed, so they must not be people. Unless its name says that it is a
    category, each value must be a code, such as `web` or `GB`, which `Ann Lee` is not."""
    if column.family != "text":
        return column.is_key and not column.is_called(PERSON_WORDS)
    if column.is_called(f"(^|[_ ])({CATEGORY_WORDS})"):
        return not column.emails
    return column.codes == column.filled and not column.is_called(PERSON_WORDS)


def _identifying_columns(profile: Profile, key: Column | None) -> list[str]:
    """The columns that best tell rows apart and would be the same if a row were loaded twice. A
    second load may give a row new ids, but keeps its foreign keys."""
    ids = [c for c in profile.columns if profile.seems_unique(c) and c not in profile.money]
    foreign_keys = [c for c in ids[1:] if c.is_called(r"_id$") and c is not key]
    new = [profile.load_time, *profile.update_times, *(c for c in ids if c not in foreign_keys)]
    varied = [c for c in profile.columns if c.filled and c.distinct != 1]
    own = [c for c in varied if c.family != "other" and c not in new]
    return [c.name for c in sorted(own, key=lambda c: (not c.hours, -c.distinct))[:MOST_COMPARED]]


def _is_counter(column: Column, rows: float) -> bool:
    """Whether it seems to count up without gaps. Only a trial can confirm it."""
    is_unique = column.distinct >= max(COUNTER_DENSITY * column.filled, FEWEST_ROWS)
    span = column.high - column.low + 1
    counts_up = math.isfinite(span) and column.distinct >= max(COUNTER_DENSITY * span, FEWEST_ROWS)
    if column.family == "integer":
        is_repeated_key = column.is_key and column.distinct >= rows / MOST_REPEATS
        return counts_up and (is_unique or is_repeated_key)
    return is_unique and column.ids == column.filled and column.prefixes <= MOST_PREFIXES
