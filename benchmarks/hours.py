"""`bucket: hour` on real event tables, against deviations by hour of week.

Usage: python -m benchmarks.hours FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import events
from benchmarks.detection import around, flagged, rates
from benchmarks.measure import show

WEEK = 168


def by_hour_of_week(counts, deviations):
    same = pd.concat([counts.shift(WEEK * weeks) for weeks in range(1, 9)], axis=1)
    return around(same.mean(axis=1), deviations * same.std(axis=1))


def scores(counts, bounds):
    """The shares of days and of hours that are flagged, and of planted faults."""
    hours, *recalls = rates(counts, bounds, 8 * WEEK)
    days = flagged(counts.iloc[8 * WEEK :], bounds).resample("D").max().mean()
    return [days, hours, np.mean(recalls), recalls[0]]


def main(folder):
    found = {}
    for table in events.read(folder):
        hours = pd.date_range(table.days[0], periods=24 * len(table.days), freq="h")
        counts = (
            table.rows.groupby(table.rows["at"].dt.floor("h")).n.sum().reindex(hours, fill_value=0)
        )
        [ours] = events.backtest(table, table.rows, hours={"bucket": "hour"}).values()
        ours.index = pd.to_datetime(ours.bucket_start.str[:19])
        rules = {
            f"{n} deviations of 8 same hours of the week": by_hour_of_week(counts, n)
            for n in (3, 12, 30)
        }
        rules["tidegauge"] = ours.warn_low, ours.warn_high
        rules["tidegauge at its fail level"] = ours.fail_low, ours.fail_high
        for rule, bounds in rules.items():
            found.setdefault(rule, []).append(scores(counts, bounds))
    show(
        "Hourly buckets of real event tables, with planted faults",
        [[rule, *(f"{100 * s:.1f}" for s in np.mean(own, axis=0))] for rule, own in found.items()],
        ["Rule", "Days flagged %", "Hours flagged %", "Recall %", "Empty hours caught %"],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
