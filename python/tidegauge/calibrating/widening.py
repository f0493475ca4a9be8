"""What to change in a suggested test that would have alarmed too often."""

import math
from collections import Counter
from collections.abc import Iterable

from tidegauge.judging import calendars
from tidegauge.judging.verdicts import Verdict, group_name
from tidegauge.project.declared import Declared
from tidegauge.text import Json
from tidegauge.text.times import HOUR

# A test may alarm on this share of days. One on a mart's numbers may alarm less, since with wider
# bounds it still sees a restated past.
MOST_ALARMS, MOST_ALARMS_OF_FIGURES = 0.05, 0.02
# A smaller bucket cannot be expected to show a doubled load.
ROWS_TO_SHOW_DOUBLING = 20
# The `anomaly` rules of a metric, from the strictest.
RULES = "auto", {"deviations": 10}, {"relative": 5}
# The margins over the longest pause seen, and over the errors of `volume`.
PAUSE_FACTOR, PAUSE_HOURS = 1.25, 2
WARN_MARGIN = 0.05


def most_alarms(arguments: Json) -> float:
    can_widen = any(check.get("anomaly") == "auto" for check in arguments.get("checks", []))
    return MOST_ALARMS_OF_FIGURES if can_widen else MOST_ALARMS


def alarm_share(test: Declared, verdicts: Iterable[Verdict] | None = None) -> float:
    """The share of its judged days on which these verdicts, or any, are flagged."""
    days = {v.start.date() for v in test.verdicts if v.judged}
    flagged = {
        v.start.date() for v in (test.verdicts if verdicts is None else verdicts) if v.flagged
    }
    return len(flagged) / len(days) if days else 0


def misses_doubling(test: Declared) -> bool:
    """Whether twice the rows would too often have passed, on buckets with enough to tell."""
    judged = [v for v in test.verdicts if v.judged and v.observed >= ROWS_TO_SHOW_DOUBLING]
    missed = sum(v.warn_high is None or 2 * v.observed < v.warn_high for v in judged)
    return missed > MOST_ALARMS * len(judged)


def holidays_of(test: Declared) -> str | None:
    """The calendar that explains the days on which a `volume` test found no rows."""
    days = [v for v in test.verdicts if v.judged and test.kind == "volume"]
    return calendars.explaining(
        {v.start.date() for v in days if v.flagged and not v.observed},
        {v.start.date() for v in days if v.observed},
    )


def widened(test: Declared, arguments: Json) -> Json | None:
    """Arguments that should be quieter, or None if nothing sensible is."""
    flagged = [v for v in test.verdicts if v.flagged]
    empty = [v for v in flagged if test.kind == "volume" and not v.observed]
    if test.is_sparse or alarm_share(test, empty) > MOST_ALARMS:
        longer = {"day": "week", "week": "month"}.get(arguments.get("bucket", "day"))
        kept = {name: value for name, value in arguments.items() if name != "day_ends"}
        return kept | {"bucket": longer} if longer else None
    widen = {
        "freshness": _longer_pause,
        "metrics": _wider_checks,
        "column_anomaly": _fewer_columns,
        "volume": _wider_volume,
    }.get(test.kind)
    return widen(test, arguments, flagged) if widen else None


def _longer_pause(test: Declared, arguments: Json, _: list[Verdict]) -> Json | None:
    longest = max((v.observed for v in test.verdicts if v.is_known), default=math.inf)
    is_alive = test.verdicts[-1].observed < longest
    if not is_alive:
        return None
    hours = math.ceil(PAUSE_FACTOR * longest / HOUR) + PAUSE_HOURS
    return arguments | {"warn_after": f"{hours} hours"}


def _fewer_columns(test: Declared, arguments: Json, flagged: list[Verdict]) -> Json | None:
    totals = [v for v in flagged if not v.segments]
    if alarm_share(test, totals) <= MOST_ALARMS:
        return _fewer_slices(test, arguments, flagged, totals)
    noisy = _noisiest(test, [(group_name(v.series), v) for v in flagged], [])
    quiet = {group_name(v.series) for v in test.verdicts} - set(noisy)
    if not quiet:
        return None
    if "columns" in arguments:
        return arguments | {"columns": [name for name in arguments["columns"] if name in quiet]}
    return arguments | {"exclude_columns": [*arguments.get("exclude_columns", []), *noisy]}


def _wider_checks(test: Declared, arguments: Json, flagged: list[Verdict]) -> Json | None:
    """A noisy check gets the next of the RULES, and after the last it is left out."""
    causes = [(group_name(v.series), v) for v in flagged]
    noisy = _noisiest(test, causes, [], most_alarms(arguments))
    names = {label.split(" of ", 1)[-1] for label in noisy}
    checks = []
    for check in arguments["checks"]:
        if check.get("anomaly") and check.get("name", check.get("column")) not in names:
            checks.append(check)
        elif check.get("anomaly") in RULES[:-1]:
            checks.append(check | {"anomaly": RULES[RULES.index(check["anomaly"]) + 1]})
    return arguments | {"checks": checks} if checks else None


def _wider_volume(test: Declared, arguments: Json, flagged: list[Verdict]) -> Json | None:
    totals = [v for v in flagged if v.level == v.worst]
    if alarm_share(test, totals) > MOST_ALARMS:
        scores = sorted(
            abs(v.observed / v.expected - 1) for v in test.verdicts if v.judged and v.expected
        )
        limit = scores[int((1 - MOST_ALARMS / 2) * len(scores))] + WARN_MARGIN if scores else 1
        return (
            arguments | {"warn": round(limit, 2)} if limit < 1 and "warn" not in arguments else None
        )

    return _fewer_slices(test, arguments, flagged, totals)


def _fewer_slices(
    test: Declared, arguments: Json, flagged: list[Verdict], totals: list[Verdict]
) -> Json:
    """Without the noisiest segments, or hours. `totals` are flagged whatever those do."""
    segments = arguments.get("segments", [])
    causes = [(name, v) for v in flagged if v not in totals for name in dict(v.segments)]
    noisy = _noisiest(test, causes, totals)
    quieter = {name: value for name, value in arguments.items() if name != "segments"}
    if kept := [name for name in segments if name not in noisy]:
        quieter["segments"] = kept
    if "" in noisy:
        quieter["judge_hours"] = False
    return quieter


def _noisiest(
    test: Declared,
    causes: list[tuple[str, Verdict]],
    others: list[Verdict],
    most: float = MOST_ALARMS,
) -> list[str]:
    """The fewest of the `causes` of alarms without which it is quiet enough."""
    dropped: list[str] = []
    for name, _ in Counter(name for name, _ in causes).most_common():
        if alarm_share(test, others + [v for own, v in causes if own not in dropped]) <= most:
            break
        dropped.append(name)
    return dropped
