"""`group_by` on each small segment column of real event tables.

Usage: python -m benchmarks.long_tails FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks import events
from benchmarks.measure import show


def scores(verdicts):
    """A test is red if any group is, so days are counted. Recall is over group-days of 20 rows."""
    days = (
        verdicts.assign(failed=verdicts.level == "fail").groupby("day")[["failed", "flagged"]].any()
    )
    busy = verdicts[verdicts.observed >= 20]
    return [*days.mean(), *((busy.observed * share <= busy.warn_low).mean() for share in (0, 0.5))]


def main(folder):
    found = {}
    for table in events.read(folder):
        tests = {c: {"group_by": c} for c in table.segments if table.rows[c].nunique() <= 40}
        for column, verdicts in (
            events.backtest(table, table.rows, **tests) if tests else {}
        ).items():
            found[f"{table.name}.{column}"] = scores(verdicts)
    found["Mean"] = np.mean(list(found.values()), axis=0)
    show(
        "Groups of real event tables",
        [[name, *(f"{100 * share:.1f}" for share in shares)] for name, shares in found.items()],
        ["Column", "Days failed %", "Days flagged %", "gone", "halved"],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
