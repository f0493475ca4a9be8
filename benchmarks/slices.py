"""Hours and segments on real event tables: python -m benchmarks.slices FOLDER [FAULT...]."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import events
from benchmarks.detection import with_the_judged_day
from benchmarks.measure import show

FAULTS = events.IN_TIME + events.IN_A_SEGMENT + ["shifted"] + events.NAMED
OURS = "tidegauge, with hours and segments"


def by_deviations(table, rows, deviations):
    """The days on which the total or any segment is off, by Elementary's rule."""
    day = rows["at"].dt.normalize()
    counts = [rows.groupby(day).n.sum().to_frame()]
    counts += [rows.groupby([day, column]).n.sum().unstack() for column in table.segments]
    flagged = pd.Series(False, table.days)
    for _, series in pd.concat(counts, axis=1).reindex(table.days).fillna(0).items():
        low, high = with_the_judged_day(1, deviations)(series)
        flagged |= (series <= low) | (series >= high)
    return flagged.iloc[events.SKIPPED :]


def main(folder, *only):
    faults = [fault for fault in FAULTS if fault in only or not only]
    scores, named = defaultdict(lambda: defaultdict(list)), []
    for table in events.read(folder):
        for fault in ["none", *faults]:
            if not table.segments and fault not in ["none", *events.IN_TIME, "shifted"]:
                continue
            rows, planted = (
                (table.rows, {}) if fault == "none" else events.with_faults(table, fault)
            )
            if fault != "none" and not planted:
                continue
            tests = {"totals": {"judge_hours": False}, "all": {"segments": table.segments or None}}
            found = {
                name: one.set_index("day")
                for name, one in events.backtest(table, rows, **tests).items()
            }
            flags = {
                "3 deviations of 14 days, on total and segments (Elementary)": by_deviations(
                    table, rows, 3
                ),
                "The same at 3.45 deviations": by_deviations(table, rows, 3.45),
                "tidegauge, totals alone": found["totals"].flagged,
                OURS: found["all"].flagged,
            }
            if fault in events.NAMED:  # it counts only where the value is named
                said = found["all"].message.fillna("")
                flags[OURS] = pd.Series({day: name in said[day] for day, name in planted.items()})
            for rule, flagged in flags.items():
                scores[rule][fault].append(flagged[list(planted) or slice(None)].mean())
            if fault == "gone":
                caught = found["all"].message[list(planted)].dropna()
                named += [planted[day] in said for day, said in caught.items()]
    rows = [
        [rule, *(f"{100 * np.mean(shares):.1f}" for shares in map(own.get, ["none", *faults]))]
        for rule, own in scores.items()
    ]
    show("Real event tables, with planted faults", rows, ["Rule", "Alarms %", *faults])
    if named:
        print(f"\nOf the `gone` days caught, the segment is named on {100 * np.mean(named):.1f}%.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
