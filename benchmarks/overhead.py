"""What the package adds to whole dbt commands, on the engine in TIDEGAUGE_ENGINE.

Usage: python -m benchmarks.overhead [TABLES], 50 by default.
"""

import datetime as dt
import itertools
import sys

from benchmarks.measure import paired, ratio, scratch, shell, show
from harness import CLOCK, declare
from harness.engines import ENGINE

NOT_NULL = {"not_null": {"arguments": {"column_name": "created_at"}}}
VOLUME = declare("volume", timestamp_column="created_at")
IS_CLUSTER = ENGINE in ("spark", "trino")
ROUNDS = 1 if IS_CLUSTER else 3
TARGET = "at most 3.5; aim 2" if IS_CLUSTER else "at most 2.3; aim 1.6"
PAST_RUNS = 30


def rows(project, count=200_000, seed=0, days=120):
    """About so many rows at random times of the `days` that end a week after the clock. They
    peak at noon, and weekends have two fifths fewer."""
    engine, midnight = project.engine, CLOCK.replace(hour=0) + dt.timedelta(7)  # a Wednesday
    n = f"cast(i + {seed * 1009} as bigint)"
    day, early, late, luck = (
        f"mod(mod(mod({n} * {n}, {prime}) * {factor} + {n}, {prime}), {size})"
        for factor, prime, size in [
            (7919, 1000003, days),
            (6007, 1000033, 43200),
            (5003, 1000037, 43200),
            (4001, 1000039, 5),
        ]
    )
    back = f"interval '1' second * cast(86400 * {day} + {early} + {late} + 1 as integer)"
    end = engine.cast(f"'{midnight}'", "timestamp")  # Spark's literal is in the session's zone
    return (
        f"select {end} - {back} as created_at from {engine.integers(count * 35 // 31)}"
        f" where mod({day}, 7) not in (2, 3) or {luck} > 1"
    )


def test_job(project, *args):
    job = shell(project, "dbt", "test", *args, at=CLOCK)
    job()  # parse once, and create the store
    return job


def volume_against_not_null(tables):
    names = [f"t{i}" for i in range(tables)]
    with scratch() as ours, scratch(package=False) as plain:
        for project, test in (ours, VOLUME), (plain, NOT_NULL):
            project.load(**{name: rows(project, seed=i) for i, name in enumerate(names)})
            project.test_sources(**{name: [test] for name in names})
        mornings = (CLOCK + dt.timedelta(day) for day in itertools.count(-PAST_RUNS))
        for _ in range(PAST_RUNS):
            ours.dbt("test", at=next(mornings), code=None)
        jobs = {
            "volume": lambda: shell(ours, "dbt", "test", at=next(mornings))(),
            "not_null": test_job(plain),
        }
        jobs["volume"]()
        seconds = paired(jobs, ROUNDS)
        # The last test, because the adapter lists the schema under whichever comes first.
        last = max(names)
        sent = ours.statements(rf"\w*_{last}_created_at")
    assert "-- tidegauge warn" not in sent[-1], sent[-1]  # a passing test is what is timed
    # The look-up names the table too, for its types, and counts rows of the store.
    counting = [sql for sql in sent if "count(*)" in sql and "tidegauge_notes" not in sql]
    scans = sum(last in sql.replace(f"raw.{last}", "") for sql in counting)
    return [
        ratio(
            f"{tables} volume tests against not_null without the package",
            seconds,
            "volume",
            "not_null",
            TARGET,
        ),
        ["statements per test; scans of its table", f"{len(sent)}; {scans}", "", "3; 1"],
    ]


def installed_and_unused(tables):
    names = [f"m{i}" for i in range(tables)]
    with scratch() as installed, scratch(package=False) as without:
        projects, found = {"installed": installed, "without": without}, []
        for project in projects.values():
            project.models(**dict.fromkeys(names, rows(project, 1000)))
            project.test_models(**{name: [NOT_NULL] for name in names})
            project.dbt("run")
        for command in "run", "test":
            seconds = paired(
                {name: shell(project, "dbt", command) for name, project in projects.items()},
                2 * ROUNDS + 1,  # the difference is small beside the noise
            )
            found.append(
                ratio(
                    f"dbt {command}, installed and unused against absent",
                    seconds,
                    "installed",
                    "without",
                    "at most 1.18; aim 1.05",
                )
            )
    return found


def large_store():
    """A million rows in each table that a test reads. A tenth are under the tests' own keys, as
    from a run every six minutes for 400 days; the rest under 900 others."""
    tests = [
        VOLUME,
        declare("volume"),
        declare("run_anomaly"),
        declare("metrics", checks=[{"metric": "size", "anomaly": "auto"}]),
    ]
    with scratch() as full, scratch() as empty:
        for project in full, empty:
            project.models(m=rows(project))
            project.test_models(m=tests)
            project.dbt("build", at=CLOCK)
        for table in "outcomes", "measurements", "runs", "run_measures":
            relation = f"{full.schema}.tidegauge_{table}"
            other = {
                name: f"case when i % 1000 < 100 then {name} else concat('key', i % 1000) end"
                for name in ("history_key", "pipeline_name", "test_id")
            }
            other["run_id"] = "concat('r', i)"
            for name in "measured_at", "recorded_at", "start_time":
                other[name] = (
                    f"timestamp '{CLOCK}' - interval '1' second * cast(34 * i + 60 as integer)"
                )
            stored = full.engine.sql(f"select * from {relation}")
            count, columns = len(stored), ", ".join(other.get(name, name) for name in stored[0])
            full.engine.sql(
                f"insert into {relation} select {columns} from (select *"
                f" from {relation}) own cross join {full.engine.integers(10**6 // count)}"
            )
        seconds = paired({"full": test_job(full), "empty": test_job(empty)}, ROUNDS)
    return [
        ratio(
            "4 history tests, a store of 4 million rows against a new one",
            seconds,
            "full",
            "empty",
            "at most 1.5",
        )
    ]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    title = f"Whole dbt commands on {ENGINE}, 4 threads"
    show(title, volume_against_not_null(count) + installed_and_unused(count))
    if not IS_CLUSTER:
        show(title, large_store())
