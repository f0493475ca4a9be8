"""Whether a run was slow. The macro _slow_bounds applies the same rule in the warehouse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

FEWEST_RUNS = 3


@dataclass(frozen=True)
class Limits:
    """None is unset."""

    warn_z: float | None = None
    fail_z: float | None = None
    warn_seconds: float | None = None
    fail_seconds: float | None = None
    window: int = 30


def mean_and_deviation(values: Sequence[float]) -> tuple[float, float]:
    """The sample deviation is exactly 0 for fewer than two values, or equal ones."""
    if not values or min(values) == max(values):
        return (values[0] if values else 0.0), 0.0
    mean = math.fsum(values) / len(values)
    return mean, math.dist(values, [mean] * len(values)) / math.sqrt(len(values) - 1)


def bounds(history: Sequence[float], limits: Limits) -> tuple[float, float]:
    """The durations at which a run warns and fails against `history`, oldest first."""
    history = history[-limits.window :]
    if len(history) < FEWEST_RUNS:
        return math.inf, math.inf
    mean, deviation = mean_and_deviation(history)
    warn = mean + max((limits.warn_z or 3) * deviation, 1)
    if not limits.warn_z:
        log_mean, log_deviation = mean_and_deviation([math.log(s + 0.001) for s in history])
        times = 3 if len(history) < 5 else 1.2
        warn = max(warn, times * mean, math.exp(log_mean + 2.7 * log_deviation))
    return warn, mean + max(limits.fail_z * deviation, 1) if limits.fail_z else math.inf


def judge(seconds: float, history: Sequence[float], limits: Limits) -> tuple[str, str] | None:
    """The level and the sentence, if the run was slow."""
    warn, fail = bounds(history, limits)
    took = f"the run took {seconds:.1f} s"
    for level, bound, limit in (
        ("fail", fail, limits.fail_seconds),
        ("warn", warn, limits.warn_seconds),
    ):
        if seconds >= bound:
            mean, deviation = mean_and_deviation(history[-limits.window :])
            z = f" (duration_z {(seconds - mean) / deviation:.1f})" if deviation else ""
            return level, f"{took}, against a usual {mean:.1f} s{z}."
        if limit and seconds >= limit:
            return level, f"{took}, and the limit is {limit:g} s."
    return None
