"""Deploys, and healthy changes to the past: python -m benchmarks.changed_past FOLDER.

Each real event table is tested on many mornings in a row, as it would have stood then: whole, with
some of its rows up to 7 days late, or keeping only its last 60 days. The tests are the real macros,
run by the stand-in for dbt.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import events
from benchmarks.measure import show
from harness.inprocess import Warehouse

MORNINGS, KEPT_DAYS, LEARNING, DEPLOY_EVERY = 40, 60, 3, 8
# What share of a day's rows is late, by 1 to 7 days, and fewer with each day.
WAYS = {"whole": 0, "a tenth late": 0.1, "a third late": 0.33, "retention": 0}
DEPLOYS = {
    "a fifth NULL": "case when hash(rowid) % 5 > 0 then {0} end",
    "a tenth dearer": "1.1 * {0}",
    "negated": "-{0}",
}
PAST = {"rewritten", "changed", "lost"}


def arriving(table, share, rng):
    """The last months of a table, with the morning on which each row `came`."""
    rows = table.rows[table.rows["at"] >= table.days[-1] - pd.Timedelta(days=160)]
    days, delays = rows["at"].dt.normalize(), pd.Series(0, rows.index)
    for _, own in delays.groupby(days):
        late = share * rng.uniform(0.5, 1.5) * rng.dirichlet(20 * 0.6 ** np.arange(7))
        delays[own.index] = rng.choice(8, len(own), p=[1 - late.sum(), *late])
    return rows.assign(came=days + pd.to_timedelta(delays + 1, "D"))


def live(table, way, rng, flagged, caught):
    warehouse, time = Warehouse(), {"timestamp_column": "at"}
    warehouse.adapter.connection.register("given", arriving(table, WAYS[way], rng))
    warehouse.sql("create table events as select * from given")
    warehouse.declare("volume", "volume", **time, count_column="n", judge_hours=False)
    if table.numbers:
        checks = [{"metric": "mean", "column": name, "anomaly": "auto"} for name in table.numbers]
        warehouse.declare("columns", "column_anomaly", **time, columns=table.numbers + table.texts)
        warehouse.declare("checks", "metrics", **time, checks=checks)

    for number, morning in enumerate(
        pd.date_range(end=table.days[-2], periods=MORNINGS + LEARNING)
    ):
        kept = f"and \"at\" >= date '{morning.date()}' - {KEPT_DAYS}" * (way == "retention")
        rows, clock = (
            f"from events where came <= '{morning}' {kept}",
            morning + pd.Timedelta(hours=6),
        )
        for deploy, sql in DEPLOYS.items() if table.numbers and number % DEPLOY_EVERY == 4 else []:
            column = table.numbers[number // DEPLOY_EVERY % len(table.numbers)]
            warehouse.load(orders=f"select * replace ({sql.format(column)} as {column}) {rows}")
            found = warehouse.run(clock, "columns", tidegauge_record=False)["columns"]
            named = [one["column_name"] for one in found.findings if one["reason"] in PAST]
            caught[deploy].append(column in named)
        warehouse.load(orders=f"select * {rows}")
        for name, found in warehouse.run(clock).items():
            is_past = bool(found.reasons) and set(found.reasons) <= PAST
            flagged[way, name] += [is_past] if number >= LEARNING else []
            if is_past and number >= LEARNING:
                print(f"{table.name}, {way}, {morning.date()}: {found.messages[0]}", flush=True)


def main(folder):
    rng, flagged = np.random.default_rng(0), defaultdict(list)
    caught = {deploy: [] for deploy in DEPLOYS}
    for table in events.read(folder):
        for way in WAYS:
            live(table, way, rng, flagged, caught)
    rows = [[deploy, len(own), f"{100 * np.mean(own):.1f}"] for deploy, own in caught.items()]
    show(
        "Planted deploys that change one column of all history",
        rows,
        ["Deploy", "Mornings", "Caught %"],
    )
    flagged["All", ""] = [one for own in flagged.values() for one in own]
    rows = [[*key, len(own), f"{100 * np.mean(own):.2f}"] for key, own in flagged.items()]
    show("Mornings flagged only for a changed past", rows, ["Table", "Test", "Mornings", "%"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
