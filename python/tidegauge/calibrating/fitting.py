"""Fit the median baselines of a `baseline: fitted` test."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from tidegauge.judging.verdicts import Verdict, by_series, group_name
from tidegauge.project.declared import Declared
from tidegauge.text.display import number, plural
from tidegauge.text.times import DAY

# A baseline is the median of the last WINDOW buckets, and needs FEWEST of them.
WINDOW, FEWEST = 30, 14
# It is stale if the median of this many newest buckets is past the warn limit.
RECENT = 7
DEFAULT_WARN = 0.1


@dataclass
class Fit:
    medians: dict[str, float] = field(default_factory=dict)
    basis: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    window: list[Verdict] = field(default_factory=list)


def reference_window(test: Declared, first: dt.date | None, last: dt.date | None) -> list[Verdict]:
    """The verdicts to learn from. Without dates, an accepted change starts the window."""
    verdicts = [v for v in test.verdicts if v.is_known and (not last or v.start.date() <= last)]
    if first:
        return verdicts if test.grid else [v for v in verdicts if v.start.date() >= first]
    accepted = max(test.accepted if test.rule["kind"] == "fitted" else [], default=-math.inf)
    end = test.now if not last or not verdicts else verdicts[-1].bucket
    oldest = accepted if test.grid else max(accepted, end - WINDOW * DAY)
    return [v for v in verdicts if v.bucket >= oldest]


def fit(test: Declared, window: Sequence[Verdict]) -> Fit:
    return _fit_buckets(test, window) if test.grid else _fit_runs(test, window)


def _fit_buckets(test: Declared, window: Sequence[Verdict]) -> Fit:
    assert test.grid
    unit, result = test.grid["name"], Fit()
    usable = [v for v in window if v.has_rows and v.level != "excluded" and not v.on_holiday]
    everything = by_series(v for v in test.verdicts if v.level != "excluded" and v.is_known)
    most = 0
    for series, verdicts in by_series(usable).items():
        most = max(most, len(verdicts))
        if len(verdicts) < FEWEST:
            result.remarks.append(
                f"{_name(test, series)} has only {plural(len(verdicts), unit)} of the {FEWEST}"
                " needed, so is not fitted"
            )
        elif not any(v.observed for v in verdicts):
            result.remarks.append(
                f"{_name(test, series)} has no rows in the window, so is not fitted"
            )
        else:
            result.medians[series] = median(v.observed for v in verdicts)
            result.basis[series] = (
                f"{plural(len(verdicts), unit)},"
                f" {test.label(verdicts[0])} to {test.label(verdicts[-1])}"
            )
            result.window += verdicts
            result.remarks += _weaknesses(test, verdicts, everything[series][-RECENT:])
    if most < FEWEST:
        result.remarks = [
            f"{test.table} is not fitted: a baseline needs {FEWEST} finished {unit}s, and its"
            f" window has {most}, counting from its first row or an accepted change and leaving"
            " out what is excluded; wait, or give --from and --to"
        ]
    return result


def _fit_runs(test: Declared, window: Sequence[Verdict]) -> Fit:
    result = Fit()
    earlier = by_series(v for v in window if v.level not in ("fail", "excluded"))
    for now in map(Verdict.parse, test.current):
        if not now.is_known or (test.groups and not now.observed):
            continue
        runs = earlier.get(now.series, [])
        days = len({run.start.date() for run in runs})
        if days >= FEWEST:
            result.medians[now.series] = median(run.observed for run in runs)
            result.basis[now.series] = f"{plural(len(runs), 'run')} on {days} days"
            result.window += runs
        else:
            result.medians[now.series] = now.observed
            result.basis[now.series] = (
                f"today's count; provisional, with {days} of {FEWEST} days recorded"
            )
    if not result.medians:
        result.remarks.append(f"{test.table} is not fitted: it has no rows")
    return result


def _weaknesses(
    test: Declared, verdicts: Sequence[Verdict], latest: Sequence[Verdict]
) -> list[str]:
    """Why this baseline will not serve."""
    assert test.grid
    series, middle = verdicts[0].series, median(v.observed for v in verdicts)
    name, limit, remarks = _name(test, series), test.rule["warn"] or DEFAULT_WARN, []

    def off(value: float, baseline: float) -> bool:
        return abs(value - baseline) >= limit * baseline and value != baseline

    old = test.stored_medians.get(series)
    if old is not None and off(middle, old):
        remarks.append(f"{name}: the old baseline of {number(old)} had gone stale")
    recent = median(v.observed for v in latest)
    if off(recent, middle):
        remarks.append(
            f"{name}: the new baseline is already stale, as the last {RECENT}"
            f" {test.grid['name']}s have a median of {number(recent)}; give a later --from,"
            " or use `baseline: auto`"
        )

    weekdays = defaultdict(list)
    for verdict in verdicts if test.grid["name"] == "day" else []:
        weekdays[f"{verdict.start:%A}"].append(verdict.observed)
    odd = [
        f"{day}s run at {number(median(counts))}"
        for day, counts in weekdays.items()
        if len(counts) > 1
        and off(median(counts), middle)
        and not min(counts) <= middle <= max(counts)
    ]
    if odd:
        remarks.append(
            f"{name} has a weekly pattern, so a baseline of {number(middle)} will raise an alarm"
            f" every week ({', '.join(odd)}); use `baseline: auto`"
        )
    return remarks


def _name(test: Declared, series: str) -> str:
    return f"{test.table} ({group_name(series)})" if series else test.table
