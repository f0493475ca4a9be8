"""From a table's profile to the tests that it might be given."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tidegauge.text import Json

NUMBERS = ("integer", "decimal", "float")
TIMES = ("timestamp", "instant", "date")
LOAD_WORDS = (
    "load|ingest|sync|extract|insert|import",
    "creat|event|occur|order|sent",
    "updat|modif",
)
FEWEST_ROWS = 10


@dataclass
class Column:
    name: str
    family: str
    filled: float
    distinct: float = 0
    ids: float = 0
    low: float = math.nan
    high: float = math.nan


@dataclass
class Suggestion:
    """A test with its arguments; for `metrics`, one check."""

    test: str
    arguments: Json
    reason: str
    column: str | None = None


def suggest(profile: Json) -> list[Suggestion]:
    """`profile` is an answer of the operation _profile."""
    values = (math.nan if value is None else float(value) for value in profile["values"])
    rows = next(values)
    columns = [
        Column(
            column["name"], column["family"], **{name: next(values) for name in column["measures"]}
        )
        for column in profile["columns"]
    ]
    if not rows:
        return []
    found = [Suggestion("metrics", {"metric": "size", "min": 1}, f"it has {rows:,.0f} rows")]
    for column in columns:
        found += _for_column(column, rows)
    return found + list(_for_load_time(columns, rows, profile["now"]))


def _for_column(column: Column, rows: float) -> Iterator[Suggestion]:
    def check(metric: str, reason: str, **bounds: float) -> Suggestion:
        return Suggestion("metrics", {"metric": metric, "column": column.name, **bounds}, reason)

    share = column.filled / rows
    if share == 1:
        yield check("completeness", "never NULL", min=1)
    elif share >= 0.5:
        margin = 0.02 + 3 * math.sqrt(share * (1 - share) / rows)
        floor = max(math.floor(100 * (share - margin)) / 100, 0.01)
        yield check("completeness", f"filled in {share:.1%} of rows", min=floor)

    unique = column.distinct == column.filled >= FEWEST_ROWS
    span = column.high - column.low + 1
    is_key = bool(re.search(r"(^|[_ ])(id|no|nr|num|number|key|seq)$", column.name.lower()))
    counts_up = column.family == "integer" and column.distinct >= max(0.9 * span, FEWEST_ROWS)
    sequence = (counts_up and (unique or (is_key and column.distinct >= rows / 20))) or (
        unique and column.ids == column.filled
    )
    if unique:
        yield check("uniqueness", "no value repeats", min=1)
    if sequence:
        reason = (
            f"it counts up from {column.low:.0f} to {column.high:.0f}"
            if counts_up
            else "its ids count up"
        )
        yield Suggestion("has_no_sequence_gaps", {}, reason, column.name)
    elif column.family in NUMBERS and math.isfinite(span) and not is_key:
        room = max(column.high - column.low, abs(column.high) / 2, 1)
        lowest = 0 if column.low >= 0 else -_round_up(room - column.low)
        yield check("minimum", f"the lowest is {column.low:g}", min=lowest)
        yield check(
            "maximum", f"the highest is {column.high:g}", max=_round_up(max(column.high, 0) + room)
        )


def _for_load_time(columns: list[Column], rows: float, now: float) -> Iterator[Suggestion]:
    def rank(column: Column) -> tuple[int, float]:
        words = [
            i for i, pattern in enumerate(LOAD_WORDS) if re.search(pattern, column.name.lower())
        ]
        return min(words, default=len(LOAD_WORDS)), -min(column.high, now)

    times = [
        c
        for c in columns
        if c.family in TIMES and c.filled >= 0.9 * rows and math.isfinite(c.high - c.low)
    ]
    column = min(times, key=rank, default=None)
    if not column:
        yield Suggestion(
            "volume", {}, "no load timestamp, so the whole table is counted at each run"
        )
        return

    days = (min(column.high, now) - column.low) / 86400
    stamp = {"timestamp_column": column.name}
    if days < 1:
        yield Suggestion(
            "volume", {}, f"{column.name} spans under a day, so the whole table is counted"
        )
    else:
        bucket = {} if rows / days >= 1 else {"bucket": "week" if rows / days >= 0.5 else "month"}
        yield Suggestion(
            "volume",
            stamp | bucket,
            f"about {rows / days:,.3g} rows a day"
            if rows / days < 1000
            else f"about {rows / days:,.0f} rows a day",
        )
        yield Suggestion(
            "has_no_time_gaps", bucket, f"every {bucket.get('bucket', 'day')} has rows", column.name
        )
    wait = max(2, math.ceil(5 * days / rows))
    limits = {"warn_after": f"{wait} days", "fail_after": f"{2 * wait} days"}
    yield Suggestion("freshness", stamp | limits, f"{column.name} looks like the load time")


def _round_up(value: float) -> int:
    """The next of 1, 2, 5, 10, 20, ..."""
    power = 10 ** max(math.floor(math.log10(value)), 0)
    return int(next(step * power for step in (1, 2, 5, 10) if step * power >= value))
