"""Whether a run was slow, where there may be no warehouse. macros/judge/slow.sql explains the
rule, and a test keeps the two in step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

WINDOW = 30
FEWEST_RUNS = 3
WARN_Z = 3
LEAST_SECONDS = 1
LEAST_FACTOR = 1.2
YOUNG_RUNS, YOUNG_FACTOR = 5, 3
LOG_DEVIATIONS = 2.7
JUMP_FACTOR = 2
RUNS_BEYOND_WINDOW = 120


@dataclass(frozen=True)
class Limits:
    """A limit of None is not set."""

    warn_z: float | None = None
    fail_z: float | None = None
    warn_seconds: float | None = None
    fail_seconds: float | None = None
    window: int = WINDOW


def mean_and_deviation(values: Sequence[float]) -> tuple[float, float]:
    """The sample deviation is exactly 0 for fewer than two values, or equal ones."""
    if not values or min(values) == max(values):
        return (values[0] if values else 0.0), 0.0
    mean = math.fsum(values) / len(values)
    return mean, math.dist(values, [mean] * len(values)) / math.sqrt(len(values) - 1)


def ordinary(history: Sequence[float], limits: Limits, accepted: int = 0) -> list[float]:
    """The newest durations of `history` that may be learnt from, oldest first. A sudden slowdown is
    left out for as long as it lasts, unless it is among the oldest, `accepted` runs."""
    start = max(len(history) - limits.window - RUNS_BEYOND_WINDOW, 0)
    quickest = min(history[start:], default=0)
    could_jump = max(JUMP_FACTOR * quickest, quickest + LEAST_SECONDS)
    kept: list[float] = []
    quickest_since = math.inf
    for i in reversed(range(start, len(history))):
        quickest_since, jump = min(quickest_since, history[i]), math.inf
        if history[i] >= could_jump and i >= max(accepted, start + FEWEST_RUNS):
            earlier = history[max(i - limits.window, start) : i]
            jump = JUMP_FACTOR * math.fsum(earlier) / len(earlier)
            jump = max(jump, bounds(earlier, limits)[0]) if history[i] >= jump else jump
        if quickest_since >= jump:
            kept = []
        elif history[i] < jump:
            kept.append(history[i])
    return kept[: limits.window][::-1]


def bounds(history: Sequence[float], limits: Limits) -> tuple[float, float]:
    """The durations at which a run warns and fails against these ordinary ones."""
    if len(history) < FEWEST_RUNS:
        return math.inf, math.inf
    mean, deviation = mean_and_deviation(history)
    warn = mean + max((limits.warn_z or WARN_Z) * deviation, LEAST_SECONDS)
    if not limits.warn_z:
        log_mean, log_deviation = mean_and_deviation([math.log(s + 0.001) for s in history])
        times = YOUNG_FACTOR if len(history) < YOUNG_RUNS else LEAST_FACTOR
        warn = max(warn, times * mean, math.exp(log_mean + LOG_DEVIATIONS * log_deviation))
    return warn, mean + max(limits.fail_z * deviation, LEAST_SECONDS) if limits.fail_z else math.inf


def judge(
    seconds: float, history: Sequence[float], limits: Limits, accepted: int = 0
) -> tuple[str, str] | None:
    """The level and the sentence, if the run was slow against `history`, oldest first."""
    usual = ordinary(history, limits, accepted)
    warn, fail = bounds(usual, limits)
    took = f"the run took {seconds:.1f} s"
    for level, bound, limit in (
        ("fail", fail, limits.fail_seconds),
        ("warn", warn, limits.warn_seconds),
    ):
        if seconds >= bound:
            mean, deviation = mean_and_deviation(usual)
            z = f" (duration_z {(seconds - mean) / deviation:.1f})" if deviation else ""
            return level, f"{took}, against a usual {mean:.1f} s{z}."
        if limit and seconds >= limit:
            return level, f"{took}, and the limit is {limit:g} s."
    return None
