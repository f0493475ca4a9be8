"""Choose how far to stretch a test's bounds so that it raises so many alarms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tidegauge.judging.verdicts import FLAGGED, Verdict

# Narrower would flag rounding on a flat table; wider would flag nothing but emptiness.
NARROWEST, WIDEST = 0.25, 25.0


@dataclass(frozen=True)
class Calibrated:
    """The share of buckets that is flagged `before` and `after` the bounds are scaled."""

    scale: float
    before: float
    after: float


def distance(verdict: Verdict) -> float:
    """The scale up to which a bucket is flagged: 1 on its warn bound, 0 at what was expected.

    The package stretches a bound to expected * (bound / expected) ** scale, and asks that much more
    of hours and segments.
    """
    observed, expected = verdict.observed, verdict.expected
    bound = verdict.warn_low if expected and observed < expected else verdict.warn_high
    if not expected or not bound or observed <= 0 or bound == expected:
        return math.inf if verdict.level in FLAGGED else verdict.score
    return max(math.log(observed / expected) / math.log(bound / expected), verdict.score)


def calibrate(verdicts: Sequence[Verdict], rate: float) -> Calibrated:
    """The scale at which at most `rate` of these buckets are flagged, as near as may be."""
    distances = sorted(map(distance, verdicts), reverse=True)
    allowed = int(rate * len(distances))
    first_quiet = next((d for d in distances[allowed:] if d < math.inf), 0.0)
    scale = min(max(first_quiet * 1.001, NARROWEST), WIDEST)
    return Calibrated(
        scale,
        before=sum(d >= 1 for d in distances) / len(distances),
        after=sum(d >= scale for d in distances) / len(distances),
    )
