"""What a test's history costs: python -m benchmarks.history.

The stores are filled by the stand-in for dbt. What is timed is the test in a real `dbt test`, by
dbt's own clock, with the macros already compiled.
"""

import contextlib
import statistics

from benchmarks.measure import ratio, scratch, show
from harness import declare
from harness.lives import TIME, Life, arriving, at, orders, usual

DAYS, ROUNDS = 30, 5
KINDS = ("volume", "column_anomaly")
FILLED = [0.4, 0.75, 0.88, 0.94, 0.97, 0.99, 1]
COLUMNS = {f"price_{n}": f"{n} + i % 7" for n in range(1, 6)} | {"shop": "'s' || i % 9"}


def lived(is_late):
    """A table that has been tested on 30 mornings, with the next morning's rows loaded."""
    life = Life(**{kind: (kind, TIME) for kind in KINDS})
    for today in range(DAYS + 1):
        rows = arriving(lambda age: FILLED[min(age, 6)], today) if is_late else usual
        life.load(orders=orders(rows, today, **COLUMNS))
        if today < DAYS:
            life.on(today)
    return life


def with_runs(life, count):
    """Copy its last run back in time, every 15 minutes. A run's summary is stored once an hour."""
    earlier = f"timestamp '{at(DAYS)}' - interval 15 minutes * i"
    day = f"cast(epoch({earlier}) // 86400 - 1 as bigint)"
    body = f"json_merge_patch(body, json_object('at', epoch({earlier}), 'finished', {day}))"
    last = f"measured_at = '{at(DAYS - 1)}'"
    life.sql(
        f"insert into store.tidegauge_outcomes select o.* replace ({earlier} as measured_at)"
        f" from store.tidegauge_outcomes o, range(1, {count}) r(i) where {last}"
    )
    life.sql(
        f"insert into store.tidegauge_observations select o.* replace ({earlier} as measured_at,"
        f" {day} as bucket, {body} as body) from store.tidegauge_observations o,"
        f" range(100, {count}, 4) r(i) where {last} and part = 0"
    )
    return life


def rows_read(life):
    life.on(DAYS, tidegauge_record=False)
    return len(life.sql(life.adapter.sent[0]))


def main():
    lives = {"whole": lived(False), "late": lived(True)}
    lives |= {count: with_runs(lived(False), count) for count in (3_000, 30_000)}
    seconds = {kind: {name: [] for name in lives} for kind in KINDS}
    with contextlib.ExitStack() as stack:
        projects = {name: stack.enter_context(scratch()) for name in lives}
        for name, project in projects.items():
            lives[name].sql(f"attach '{project.engine.profile()['path']}' as copy")
            lives[name].sql("copy from database memory to copy; detach copy")
            project.schema = "raw"
            project.targets(prod={"schema": "prod", "threads": 1})
            project.test_sources(orders=[declare(kind, kind, **TIME) for kind in KINDS])
        for _ in range(ROUNDS):
            for name, project in projects.items():
                run = project.dbt(
                    "test", at=at(DAYS), tidegauge_schema="store", tidegauge_record=False
                )
                assert set(run.statuses.values()) == {"pass"}, run.output
                for kind in KINDS:
                    seconds[kind][name].append(run.results[kind]["execution_time"])
    rows = []
    for kind, own in seconds.items():
        medians = {name: statistics.median(times) for name, times in own.items()}
        rows.append(
            ratio(f"{kind} after 30,000 runs against 3,000", medians, 30_000, 3_000, "at most 1.3")
        )
        rows.append(
            ratio(
                f"{kind} on a late table against a whole one",
                medians,
                "late",
                "whole",
                "at most 1.5",
            )
        )
    many, few = rows_read(lives[30_000]), rows_read(lives[3_000])
    rows.append(
        [
            "Rows of the store read after 30,000 runs against 3,000",
            f"{many} / {few}",
            f"{many / few:.2f}",
            "at most 1.3",
        ]
    )
    show("A test's history", rows)


if __name__ == "__main__":
    main()
