"""Learnt `freshness` on real event tables: python -m benchmarks.pauses FOLDER."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import events
from benchmarks.measure import show

HOUR = pd.Timedelta(hours=1)
STOP_EVERY = 11 * 24 + 5


def hourly(table, rows, **arguments):
    [found] = events.backtest(table, rows, "freshness", pauses=arguments).values()
    return found.assign(tested=pd.to_datetime(found.bucket_start.str[:19]))


def hours_to_notice(table, times):
    """Each stop is a group, with the rows up to then. Time counts from the first missed row."""
    stops = pd.date_range(table.days[events.SKIPPED], table.days[-8], freq=STOP_EVERY * HOUR)
    copies = [pd.DataFrame({"at": times[times < stop], "stop": i}) for i, stop in enumerate(stops)]
    found = hourly(table, pd.concat(copies), group_by="stop")
    waits = []
    for i, stop in enumerate(stops):
        missed = table.rows["at"][table.rows["at"] >= stop].iloc[0]
        alarms = found.tested[(found.group == i) & found.flagged & (found.tested >= missed)]
        waits.append((alarms.min() - missed) / HOUR if len(alarms) else np.inf)
    return waits


def main(folder):
    rows, shares = [], []
    for table in events.read(folder):
        # An age needs only each hour's newest row.
        times = table.rows["at"].groupby(table.rows["at"].dt.ceil("h")).max().reset_index(drop=True)
        found = hourly(table, times.to_frame())
        found = found[found.tested <= times.iloc[-1]]
        shares.append(100 * found.flagged.mean())
        waits = hours_to_notice(table, times)
        failed = 100 * (found.level == "fail").mean()
        rows.append([table.name, f"{shares[-1]:.2f}", f"{failed:.2f}", f"{np.median(waits):.1f}"])
    show(
        "Stops planted in real event tables",
        [*rows, ["Mean", f"{np.mean(shares):.2f}", "", ""]],
        ["Table", "Hours flagged %", "Hours failed %", "Median hours to notice"],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
