"""The charts of tests and runs, as page.js draws them."""

import datetime as dt
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.changes import Change
from tidegauge.gate.decisions import Test
from tidegauge.gate.records import MOST_SERIES
from tidegauge.gate.rows import Point, Run
from tidegauge.gate.streaks import Event
from tidegauge.text.display import distinct, some
from tidegauge.text.times import DAY, HOUR, UTC, from_seconds

# How many points a chart has, and how many if they are the hours of a `freshness` test.
POINTS, HOURS = 90, 336
MARKS = {"fail": "f", "warn": "w", "excluded": "s", "unjudged": "s", "learning": "l"}
REASON_MARKS = {"rewritten": "r", "late": "a", "snoozed": "s", "look_back": " "}


class Chart(TypedDict):
    """`columns` are the values, and then optionally expected, low and high. `names` are what the
    first two are called. `marks` has a letter from MARKS or REASON_MARKS for each point, or a
    space; on a holiday it is a capital. `changes` has the models whose SQL changed, by a point's
    position. Times are shown to the `unit`, day or minute. The axis of `counts` starts from 0."""

    title: str
    times: list[int]
    columns: list[list[float | None]]
    names: tuple[str, str]
    marks: str
    changes: dict[int, str]
    unit: str
    counts: bool
    suffix: str


def for_test(test: Test, points: Sequence[Point], changes: Sequence[Change]) -> list[Chart]:
    """One for each series: those that were flagged last, and furthest out, first."""
    by_series = defaultdict(list)
    for point in points:
        by_series[point.series].append(point)

    def rank(own: list[Point]) -> tuple[float, float, float]:
        last = next((point for point in reversed(own) if point.is_flagged), None)
        if not last:
            return math.inf, 0, -abs(own[-1].observed or 0)
        error = abs((last.observed or 0) - (last.expected or 0)) / abs(last.expected or 1)
        return -last.judged, -error, 0

    first, *others = sorted(by_series.values(), key=rank) or [[]]
    # A share that has always been 0 is not worth a chart of its own.
    leading = [first, *(own for own in others if any(p.observed or p.is_flagged for p in own))]
    most = HOURS if test.kind == "freshness" else POINTS
    return [_of_series(test, own[-most:], changes) for own in leading[:MOST_SERIES] if own]


def _of_series(test: Test, points: Sequence[Point], changes: Sequence[Change]) -> Chart:
    series, names = points[0].series, ("", "expected")
    is_share = test.kind == "column_anomaly" and series.endswith("share")
    scale = 1 / HOUR if test.kind == "freshness" else 100 if is_share else 1
    title = f"{series}, per {test.bucket or 'run'}"
    if test.kind == "freshness":
        title = f"{series}: hours since the newest row"
    elif test.kind == "reconcile":
        own, *others = map(name_of, test.tables)
        other = " + ".join(others) or own
        title += "" if other in series else f", against {other}"
        names = own, f"expected from {other}" if test.baseline == "auto" else other
    if any(point.reason == "rewritten" for point in points):
        title += "; restated values now, against what an earlier run saw"

    times = [round(point.bucket) for point in points]
    is_count = test.kind == "volume" and all((point.observed or 0) % 1 == 0 for point in points)
    rows = [_values(point, is_count) for point in points]
    walls = [(_wall(test, change.at), change) for change in changes]
    return Chart(
        title=title,
        times=times,
        columns=[[_rounded(n and n * scale) for n in column] for column in zip(*rows, strict=True)],
        names=names,
        marks="".join(_mark(test, point) for point in points),
        changes=_placed(walls, times, bool(test.bucket)),
        unit="day" if test.bucket and not any(time % DAY for time in times) else "minute",
        counts=test.kind in ("volume", "freshness", "reconcile"),
        suffix="%" * is_share,
    )


def _values(point: Point, is_count: bool) -> tuple[float | None, ...]:
    """The value, what was expected and the normal range, as the test's sentence gives them."""
    expected, low, high = point.expected, point.low, point.high
    if point.level == "learning" and point.reason != "look_back":
        return point.observed, None, None, None
    if is_count:
        expected = expected and math.floor(expected + 0.5)
        low, high = None if low is None else math.floor(low) + 1, high and math.ceil(high) - 1
    return point.observed, expected, low, high


def _mark(test: Test, point: Point) -> str:
    """A snooze shows at once, though its test has not run since."""
    mark = REASON_MARKS.get(point.reason or "") or MARKS.get(point.level, " ")
    if mark != "r" and test.snoozes:
        groups = [pair for note in test.snoozes for pair in note.get("group") or []]
        own = [pair for pair in groups if is_of_group(point, [pair])]
        mark = "s" if test.is_snoozed_on(point.day, own) else mark
    return mark.replace(" ", "h").upper() if point.reason == "holiday" else mark


def is_of_group(point: Point, group: Sequence[Sequence[str]]) -> bool:
    """A series is named as in a sentence: `orders (shop = b)`, or `orders.price: magnitude`."""
    name = point.series.lower()
    return all(
        any(f".{value}{end}".lower() in name for end in (":", " ("))
        if column == "column_name"
        else any(f"{column} = {value}{end}".lower() in name for end in ",)")
        for column, value in group
    )


def for_runs(
    runs: Sequence[Run], events: Sequence[Event], changes: Sequence[Change]
) -> list[Chart]:
    """`events` are the verdicts on the `runs`."""
    times, charts = [round(run.start_time) for run in runs], []
    marks = "".join(MARKS.get(event.level, " ") for event in events)
    for title, values, shown in (
        ("seconds per run", [run.duration_seconds for run in runs], marks),
        ("rows after each run", [run.rows_processed for run in runs], marks.replace("w", " ")),
    ):
        if any(value is not None for value in values):
            chart = Chart(
                title=title,
                times=times,
                columns=[[_rounded(value, 4 if "seconds" in title else 7) for value in values]],
                names=("", ""),
                marks=shown,
                changes=_placed([(change.started, change) for change in changes], times, False),
                unit="minute",
                counts=True,
                suffix="",
            )
            charts.append(chart)
    return charts


def _placed(
    changes: Sequence[tuple[float, Change]], times: Sequence[int], is_by_bucket: bool
) -> dict[int, str]:
    """Each change of SQL goes to the bucket that it fell in, or else to the nearest run."""
    names = defaultdict(list)
    for time, change in changes:
        if change.kind == "sql" and time >= times[0] - 1:
            nearest = min(range(len(times)), key=lambda at: (abs(times[at] - time), -at))
            position = bisect_right(times, time + 1) - 1 if is_by_bucket else nearest
            day = from_seconds(change.at)
            names[position].append(f"{name_of(change.node_id)} on {day:%a %Y-%m-%d}")
    return {position: some(distinct(own), 3) for position, own in names.items()}


def _wall(test: Test, instant: float) -> float:
    return dt.datetime.fromtimestamp(instant, test.zone).replace(tzinfo=UTC).timestamp()


def _rounded(n: float | None, digits: int = 7) -> float | None:
    if n is None or not math.isfinite(n):
        return None
    return int(n) if n == int(n) else float(f"{n:.{digits}g}")
