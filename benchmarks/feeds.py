"""Real feeds, replayed as they were delivered: python -m benchmarks.feeds FOLDER.

The folder holds SOURCES.tsv and NAME.parquet, whose rows are each a `change` to a `day` and when it
was `delivered_at`. The tests are the real macros, run by the stand-in for dbt.
docs/detection.md defines the scores.
"""

import sys
from collections import Counter
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.measure import show
from harness.inprocess import Warehouse

MORNINGS, FIRST_SCORED, FAULT_EVERY = 98, 15, 6
FACTORS = {"stopped": 0, "halved": 0.5, "twice": 2}
DAY = pd.Timedelta(days=1)


class Feed:
    """A feed's deliveries, and a warehouse in which it is tested."""

    def __init__(self, file):
        query = "select delivered_at, day, sum(change) as change from read_parquet(?) group by all"
        self.changes = duckdb.execute(query, [str(file)]).df()
        self.start = self.changes.delivered_at.min().normalize() + DAY + pd.Timedelta(hours=6)
        self.changes["morning"] = -((self.start - self.changes.delivered_at) // DAY)
        self.warehouse = Warehouse()
        self.warehouse.adapter.connection.register("changes", self.changes)
        self.warehouse.sql("create table deliveries as select * from changes")
        self.warehouse.declare("volume", "volume", timestamp_column="day", count_column="n")
        self.warehouse.declare("freshness", "freshness", timestamp_column="day")

    def test(self, morning, fault=None, planted=0):
        """Both outcomes on a morning, with any fault in what the morning `planted` first saw."""
        hit = f"morning {'>=' if fault == 'stopped' else '='} {planted}" if fault else "false"
        change = f"case when {hit} then round(change * {FACTORS.get(fault, 1)}) else change end"
        self.warehouse.load(
            orders=f"select cast(day as date) as day, cast(sum({change}) as bigint) as n"
            f" from deliveries where morning <= {morning} group by 1 having n > 0"
        )
        return self.warehouse.run(self.start + morning * DAY)

    def try_fault(self, morning, fault):
        """Whether `volume` flags it on that morning, and on the next. The store forgets both."""
        self.warehouse.sql("begin")
        found = [self.test(morning + later, fault, morning)["volume"] for later in (0, 1)]
        self.warehouse.sql("rollback")
        return [outcome.status != "pass" for outcome in found]

    def fault_mornings(self):
        """From every sixth morning, the first whose load is half a usual one of those weeks."""
        loads, found = self.changes.groupby("morning").change.sum(), set()
        for morning in range(FIRST_SCORED + 6, MORNINGS - 8, FAULT_EVERY):
            near = loads.loc[morning - 7 : morning + 14]
            large = near[(near >= near[near > 0].median() / 2) & (near.index >= morning)]
            found |= (
                {int(large.index[0])} if len(large) and large.index[0] < MORNINGS - 1 else set()
            )
        return found


def scores(feed, faults=FACTORS):
    flagged, tried, reasons, planted = (
        {"volume": [], "freshness": []},
        {},
        Counter(),
        feed.fault_mornings(),
    )
    for morning in range(MORNINGS):
        if morning in planted:
            tried[morning] = {fault: feed.try_fault(morning, fault) for fault in faults}
        for name, outcome in feed.test(morning).items():
            flagged[name].append(outcome.status != "pass")
            reasons.update(set(outcome.reasons) if morning >= FIRST_SCORED else [])
    row = [100 * pd.Series(own[FIRST_SCORED:]).mean() for own in flagged.values()]
    for fault in faults:
        caught = [
            any(
                hit and not real
                for hit, real in zip(hits[fault], flagged["volume"][morning:], strict=False)
            )
            for morning, hits in tried.items()
        ]
        row.append(100 * pd.Series(caught).mean())
    return row, ", ".join(f"{reason} {count}" for reason, count in reasons.most_common())


def incident(file, day):
    """What `volume` and `freshness` say after a real incident, with three weeks of history."""
    feed = Feed(file)
    first = (pd.Timestamp(day) - feed.start.normalize()).days
    outcomes = [feed.test(morning) for morning in range(max(first - 21, 0), first + 3)][-3:]
    return [" / ".join(one.status for one in both.values()) for both in outcomes]


def main(folder):
    names = pd.read_csv(folder / "SOURCES.tsv", sep="\t").name
    found = {name: scores(Feed(folder / f"{name}.parquet")) for name in names}
    figures = pd.DataFrame({name: row for name, (row, _) in found.items()}).T
    rows = [[name, *(f"{n:.1f}" for n in row), why] for name, (row, why) in found.items()]
    rows.append(["Mean", *(f"{n:.1f}" for n in figures.mean()), ""])
    headers = [
        "Feed",
        "volume flagged %",
        "freshness %",
        *(f"{f} caught %" for f in FACTORS),
        "Why",
    ]
    show("Real feeds as they were delivered, with planted faults", rows, headers)

    real = {"italy_doses": "2021-05-19", "austin_permits": "2016-04-21"}
    rows = [
        [name, day, *incident(folder / f"{name}.parquet", day)]
        for name, day in real.items()
        if name in set(names)
    ]
    show(
        "Real incidents (volume / freshness)",
        rows,
        ["Feed", "From", "That morning", "Second", "Third"],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
