"""For --backtest: what each test would say of its past buckets, from its table as it is now."""

from collections.abc import Sequence

from tidegauge.gate.rows import Point
from tidegauge.judging.verdicts import Verdict, values_of
from tidegauge.project.declared import Declared
from tidegauge.project.project import Project
from tidegauge.project.tests import REPLAYED_KINDS, declared, of_each_rule
from tidegauge.report.charts import HOURS, POINTS

# A test of many columns or metrics is replayed over fewer buckets.
WIDE_POINTS = 28


def points(project: Project, stored: dict[str, list[Point]]) -> dict[str, list[Point]]:
    """The `stored` points with each replayed test's in their place. A replay cannot see that a day
    was restated or late, so the series that were stay."""
    buckets = of_each_rule(POINTS) | {
        "pauses": HOURS,
        "columns": WIDE_POINTS,
        "checks": WIDE_POINTS,
    }
    found = dict(stored)
    for test in declared(project, REPLAYED_KINDS, required=False, buckets=buckets, progress=True):
        own = stored.get(test.id, [])
        if test.grid or (test.kind == "freshness" and test.rows):
            special = {point.series for point in own if point.reason in ("rewritten", "late")}
            replayed = [one for one in _replayed(test) if one.series not in special]
            found[test.id] = [one for one in own if one.series in special] + replayed
    return found


def _replayed(test: Declared) -> Sequence[Point]:
    verdicts = sorted(map(Verdict.parse, test.rows), key=lambda verdict: verdict.bucket)
    first = next((verdict.bucket for verdict in verdicts if verdict.has_rows), 0)
    return [
        Point(
            series=_series_name(test, one.series),
            bucket=one.wall,
            judged=one.wall,
            level=one.worst,
            reason="holiday" if one.on_holiday else None,
            observed=one.observed if one.is_known else None,
            expected=one.expected,
            low=one.warn_low,
            high=one.warn_high,
        )
        for one in verdicts
        if one.bucket >= first
    ]


def _series_name(test: Declared, series: str) -> str:
    values, subject, measure = values_of(series), test.table, ""
    if test.kind in ("metrics", "reconcile"):
        measure, *values = values
    labels = [" = ".join(pair) for pair in zip(test.groups, values, strict=False)]
    if test.kind == "column_anomaly":
        column, measure, *segment = values if values[1:] else [*values, ""]
        subject, labels = f"{subject}.{column}", [" = ".join(segment)] if segment else []
    return subject + (f" ({', '.join(labels)})" if labels else "") + (measure and f": {measure}")
