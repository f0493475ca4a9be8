"""Why a streak ended. A pass alone does not show a repair: the test may have moved on to newer
days, or have learnt the fault."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.decisions import SERIES_KINDS, Test
from tidegauge.gate.rows import Point, Run
from tidegauge.gate.streaks import Streak
from tidegauge.text.display import distinct, some
from tidegauge.text.times import DAY

# From the least reassuring to the most.
KINDS = NORMAL, PAST, REMOVED, REPAIRED = "normal", "past", "removed", "repaired"
# A forecast needs this many buckets to learn a new level.
FEWEST_LEARNT = 3
FEATURES = {
    "duration_z": "duration_seconds",
    "row_count_delta_pct": "rows_processed",
    "null_rate_delta": "null_rate_max",
}


@dataclass(frozen=True)
class Ending:
    kind: str
    sentence: str


def ending(streak: Streak, test: Test, points: Sequence[Point], runs: Sequence[Run]) -> Ending:
    """`points` are its test's verdicts, and `runs` its table's."""
    table, after = name_of(streak.first.table), streak.after
    if not after:
        return Ending(REMOVED, f"{name_of(streak.first.result)} was deleted or disabled.")
    if any(streak.first.at <= note["made"] <= after.at for note in test.acceptances):
        return Ending(NORMAL, f"{table}: this was accepted, and is now taken for normal.")

    own = [point for point in points if _is_about(streak, point)]
    bad = [point for point in own if point.is_flagged or _is_as_found(streak, point)]
    fewest = FEWEST_LEARNT if streak.days() else 1
    is_restated = any(point.reason == "rewritten" for point in own)
    could_learn = any(test.can_accept(finding) for finding in streak.last.findings)
    is_learnt = could_learn and _is_learnt(bad, points, fewest)
    if is_restated or is_learnt or _runs_stayed(streak, runs):
        return Ending(NORMAL, f"{table}: the values did not go back; this is now taken for normal.")

    # The next load is judged by itself, so it passes whether or not this one was put right.
    is_of_a_load = any(one["tidegauge_reason"] == "odd_load" for one in streak.last.findings)
    newest = {point.series: point.observed for point in own}
    if is_of_a_load and not (bad and bad[-1].allows(newest[bad[-1].series])):
        text = "newer loads pass, but the load that was flagged was not seen to change"
        return Ending(PAST, f"{table}: {text}.")
    if streak.days() and test.kind in SERIES_KINDS:
        if bad:
            state = "empty" if all(point.observed == 0 for point in bad) else "as flagged"
            return Ending(PAST, f"{table}: {_days(bad)} still {state}; newer days pass.")
        if not any(point.level == "pass" and point.judged >= after.clock - 1 for point in own):
            text = "newer days pass, but the days that were flagged were not seen to change"
            return Ending(PAST, f"{table}: {text}.")
    return Ending(REPAIRED, "It was repaired.")


def _is_about(streak: Streak, point: Point) -> bool:
    if days := streak.days():
        return any(first <= point.bucket // DAY <= last for first, last in days)
    assert streak.after
    return streak.first.clock - 1 <= point.judged <= streak.after.clock + 1


def _is_as_found(streak: Streak, point: Point) -> bool:
    """Whether a bucket that now passes still holds the value that a finding quoted."""
    return any(
        point.starts_at(finding.get("bucket_start"))
        and (observed := finding.get("observed")) is not None
        and float(observed) == point.observed
        for event in streak.events
        for finding in event.findings
    )


def _is_learnt(bad: Sequence[Point], points: Sequence[Point], fewest: int) -> bool:
    """Whether a series' first pass would have been flagged at the start, and is more like the
    flagged values than like any before them."""
    flagged, passing = defaultdict(list), defaultdict(list)
    for point in bad:
        flagged[point.series].append(point)
    for point in set(points) - set(bad):
        if point.level in ("pass", "learning"):
            passing[point.series].append(point)
    for series, own in flagged.items():
        others = sorted(passing[series], key=lambda one: one.bucket)
        good = [own[0].expected, *(one.observed for one in others if one.bucket < own[0].bucket)]
        after = next((one.observed for one in others if one.bucket > own[-1].bucket), None)
        is_lasting = len(own) >= fewest and not own[0].allows(after)
        if is_lasting and _is_nearer(after, [one.observed for one in own], good):
            return True
    return False


def _runs_stayed(streak: Streak, runs: Sequence[Run]) -> bool:
    """Whether the run that passed is more like the flagged runs than like those before them."""
    assert streak.after
    reasons = [finding["tidegauge_reason"] for finding in streak.last.findings]
    first, last, passed = (
        sum(run.start_time <= event.at for run in runs) - 1
        for event in (streak.first, streak.last, streak.after)
    )
    for reason in ["duration_z"] if streak.last.is_slow_run else reasons:
        if reason in FEATURES and first > 0:
            values = [getattr(run, FEATURES[reason]) for run in runs]
            if _is_nearer(values[passed], values[first : last + 1], values[:first]):
                return True
    return False


def _is_nearer(
    value: float | None, bad: Sequence[float | None], good: Sequence[float | None]
) -> bool:
    def distance(others: Sequence[float | None]) -> float:
        known = [abs(one - value) for one in others if one is not None and value is not None]
        return min(known, default=float("inf"))

    return distance(bad) < distance(good)


def _days(points: Sequence[Point]) -> str:
    names = distinct(f"{point.day:%a %Y-%m-%d}" for point in points)
    return f"{some(names, 3)} {'are' if names[1:] else 'is'}"
