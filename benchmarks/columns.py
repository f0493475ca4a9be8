"""`column_anomaly` on real event tables: python -m benchmarks.columns FOLDER."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import events
from benchmarks.measure import show

FAULTS = ["nulls", "zeros", "cents", "one_value"]


def with_faults(table, fault):
    """The rows with a fault in one column on every 11th day, and for each such day that column."""
    rows, planted = table.rows.astype(dict.fromkeys(table.numbers, float)), {}
    choices = {"nulls": table.numbers + table.texts, "one_value": table.texts}.get(
        fault, table.numbers
    )
    for turn, day, own in events.fault_days(table):
        planted[day] = column = choices[turn % len(choices)]
        if fault == "cents":
            rows.loc[own.index, column] *= 100
        elif fault == "one_value":
            rows.loc[own.index, column] = "unknown"
        else:
            rows.loc[own.index[::5], column] = 0 if fault == "zeros" else None
    return rows, planted


def main(folder):
    scores = defaultdict(dict)
    for table in (table for table in events.read(folder) if table.numbers):
        for fault in ["none", *FAULTS]:
            rows, planted = (table.rows, {}) if fault == "none" else with_faults(table, fault)
            watched = {"columns": table.numbers + table.texts}
            [found] = events.backtest(table, rows, "column_anomaly", columns=watched).values()
            flagged = found[found.flagged]
            caught = set(zip(flagged.day, flagged.group, strict=True))
            scores[table.name][fault] = (
                np.mean([pair in caught for pair in planted.items()])
                if planted
                else flagged.day.nunique() / len(table.days[events.SKIPPED :])
            )
    shares = 100 * pd.DataFrame(scores).T
    shares.loc["Mean"] = shares.mean()
    rows = [[name, *(f"{share:.1f}" for share in own)] for name, own in shares.iterrows()]
    show("Columns of real event tables, with planted faults", rows, ["Table", "Alarms %", *FAULTS])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
