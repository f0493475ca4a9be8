"""run_anomaly on simulated histories, and on 30 real builds of the demo's flights.

The simulated runs go to the macros of its judge, each with the verdicts on those before.
"""

import datetime as dt
import json
import random
from collections import Counter

from benchmarks.measure import scratch, show
from harness import every_test
from tidegauge.commands.demo import CALM_MORNING

PIPELINES, DAYS, WARM_UP = 30, 80, 10
REPLAY = """{% macro replay() %}
{% set limits = tidegauge._run_limits("", none) %}
{% for runs in fromjson(PIPELINES) %}
    {% set earlier = [] %}
    {% for run in runs %}
        {% set durations = tidegauge._ordinary_durations(earlier, 30, limits.duration_z) %}
        {% set slow = tidegauge._slow_bounds(durations, limits.duration_z) %}
        {% set verdicts = tidegauge._run_verdicts(tidegauge._compared_run(run, earlier), limits)
            + tidegauge._slow_verdicts(run.seconds, slow, limits.duration_seconds) %}
        {% set level = (verdicts | map(attribute="level") | sort + ["pass"])[0] %}
        {% do earlier.insert(0, dict(run, verdict=level)) %}
    {% endfor %}
    {% do log("tidegauge " ~ earlier | reverse | map(attribute="verdict") | join(" "), info=true) %}
{% endfor %}
{% endmacro %}"""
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


def as_measured(start, run):
    rows = run["rows"]
    null_rate = round(rows * run["nulls"]) / rows
    return {
        "rows": rows,
        "rejected": round(rows * run["rejected"]),
        "null_rate": null_rate,
        "nulls": {"email": null_rate},
        "listed_nulls": [["email", null_rate]],
        "seconds": run["seconds"],
        "measured": start.timestamp(),
        "weekday": start.weekday(),
        "is_refresh": False,
        "accepted": False,
    }


def simulated():
    seen, flagged = Counter(), Counter()
    pipelines = [list(simulate(seed)) for seed in range(PIPELINES)]
    measured = [[as_measured(start, run) for start, _, run in runs] for runs in pipelines]
    with scratch() as project:
        project.write("macros/replay.sql", REPLAY.replace("PIPELINES", repr(json.dumps(measured))))
        said = project.dbt("run-operation", "replay").said
    for runs, levels in zip(pipelines, said, strict=True):
        for (_, fault, _), level in zip(runs, levels.split(), strict=True):
            for name in [fault, "all planted faults"] if fault else ["clean runs"]:
                seen[name] += 1
                flagged[name] += level != "pass"
    names = [*FAULTS, "all planted faults", "clean runs"]
    rows = [[name, seen[name], f"{100 * flagged[name] / seen[name]:.1f}"] for name in names]
    show(f"{PIPELINES} simulated pipelines of {DAYS} daily runs", rows, ["", "Runs", "Flagged %"])


def real():
    with scratch() as project:
        every_test.build(project)
        statuses = Counter()
        for _ in range(30):
            run = project.dbt("build", "--vars", CALM_MORNING, code=None)
            statuses[run.statuses["last_day_runs"]] += 1
            statuses["slow-run warnings"] += sum("the run took" in line for line in run.said)
    show("run_anomaly on 30 real builds of unchanged flights", statuses.items(), ["", "Builds"])


if __name__ == "__main__":
    simulated()
    real()
