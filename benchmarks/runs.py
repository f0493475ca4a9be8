"""run_anomaly on simulated histories, and on 30 real builds of the demo.

For the simulation dbt compiles the test once. Its own scan is then replayed on DuckDB for
each run, and each verdict is stored as the hook would store it.
"""

import contextlib
import datetime as dt
import random
from collections import Counter

from benchmarks.measure import scratch, show
from harness import declare
from tidegauge.commands.demo import CALM_MORNING

PIPELINES, DAYS, WARM_UP = 30, 80, 10
# The scan's last columns.
FACTS = """run_id status rows rejected timed_runs is_refresh seconds usual deviation warn_seconds
fail_seconds null_rate previous_rows""".split()  # noqa: SIM905
FAULTS = {
    "5 times the duration": lambda run: {"seconds": 5 * run["seconds"]},
    "rows halved": lambda run: {"rows": run["rows"] // 2},
    "rows doubled": lambda run: {"rows": 2 * run["rows"]},
    "null rate up 20 points": lambda run: {"nulls": run["nulls"] + 0.2},
    "10% rejected": lambda run: {"rejected": 0.1},
}


def simulate(seed):
    """Daily runs with skewed durations, growth and, for a third of pipelines, quiet weekends."""
    rng = random.Random(seed)
    seconds, skew = rng.choice([2, 20, 300]), rng.choice([0.1, 0.2, 0.35])
    size, growth, noise = (
        rng.choice([2000, 20000]),
        rng.choice([0, 0.003, 0.01]),
        rng.choice([0.005, 0.03, 0.08]),
    )
    weekend, nulls, rejected = (
        [1, 1, rng.uniform(0.3, 0.8)][seed % 3],
        rng.uniform(0, 0.3),
        rng.choice([0, 0.01]),
    )
    for day in range(DAYS):
        start = dt.datetime(2024, 1, 1, 6) + dt.timedelta(day)
        load = (1 + growth) ** day * (weekend if start.weekday() > 4 else 1)
        run = {
            "seconds": seconds * load**0.5 * rng.lognormvariate(0, skew),
            "rows": round(size * load * rng.lognormvariate(0, noise)),
            "nulls": max(rng.gauss(nulls, 0.01), 0),
            "rejected": rejected * rng.uniform(0.5, 1.5),
        }
        fault = rng.choice(list(FAULTS)) if day >= WARM_UP and rng.random() < 0.1 else None
        yield start, fault, run | (FAULTS[fault](run) if fault else {})


def verdict(rows):
    """What checks/run_anomaly.sql makes of its scan: the run's measures, and its level."""
    [facts] = [dict(zip(FACTS, row[-len(FACTS) :], strict=True)) for row in rows if row[1]]
    levels = [row[2] for row in rows if row[2]]
    levels += ["warn"] * (float(facts["seconds"]) >= float(facts["warn_seconds"] or "inf"))
    measured = [facts[name] for name in ("run_id", "rows", "rejected", "null_rate")]
    return measured, min(levels, default="pass")


def simulated():
    seen, flagged = Counter(), Counter()
    with scratch() as project:
        project.models(m="select 1 as name, false as bad")
        project.test_models(m=[declare("run_anomaly", "judge", rejected="bad")])
        project.dbt("build")
        project.dbt("test")
        scan = project.statements("judge")[1]
        [(key,)] = project.rows("select distinct history_key from {schema}.tidegauge_run_measures")
        with contextlib.closing(project.engine.connect()) as db:
            db.execute(f"use {project.schema}")
            for seed in range(PIPELINES):
                db.execute("truncate tidegauge_runs; truncate tidegauge_run_measures")
                for start, fault, run in simulate(seed):
                    db.execute(
                        "create or replace table m as select case when range >= $rows * $nulls then"
                        " 1 end as name,"
                        " range < $rows * $rejected as bad from range($rows)",
                        {name: run[name] for name in ("rows", "nulls", "rejected")},
                    )
                    db.execute(
                        "insert into tidegauge_runs (run_id, pipeline_name, start_time,"
                        " recorded_at, duration_seconds, status)"
                        " values ($1, 'model.shop.m', $2, $2, $3, 'success')",
                        [str(start), start, run["seconds"]],
                    )
                    measured, level = verdict(db.execute(scan).fetchall())
                    db.execute(
                        "insert into tidegauge_run_measures (run_id, rows_processed, rows_rejected,"
                        " null_rate_max,"
                        " level, history_key, measured_at, recorded_at) values ($1, $2, $3, $4,"
                        " $5, $6, $7, $7)",
                        [*measured, level, key, start],
                    )
                    for name in [fault, "all planted faults"] if fault else ["clean runs"]:
                        seen[name] += 1
                        flagged[name] += level != "pass"
    names = [*FAULTS, "all planted faults", "clean runs"]
    rows = [[name, seen[name], f"{100 * flagged[name] / seen[name]:.1f}"] for name in names]
    show(f"{PIPELINES} simulated pipelines of {DAYS} daily runs", rows, ["", "Runs", "Flagged %"])


def real():
    with scratch() as project:
        project.tidegauge("demo", "demo", cold=True)
        project.folder /= "demo"
        statuses = Counter()
        for _ in range(30):
            run = project.dbt("build", "--vars", CALM_MORNING, code=None)
            statuses[run.statuses["last_day_runs"]] += 1
            statuses["slow-run warnings"] += sum("the run took" in line for line in run.said)
    show("run_anomaly on 30 real builds of the unchanged demo", statuses.items(), ["", "Builds"])


if __name__ == "__main__":
    simulated()
    real()
