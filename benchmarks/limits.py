"""Each stated limit on DuckDB: the time and peak memory at it, and the time to refuse one more.

Usage: python -m benchmarks.limits [NAME...]
"""

import datetime as dt
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import show
from benchmarks.scale import TIME, events, measured, of_columns, of_groups
from harness import CLOCK, ROOT, declare

LAST_RELEASE = "337b1e4"
HOURS = """select timestamp '{0}' - i * interval 1 hour as created_at, shop,
100 + hash(i, shop) % 5 as n from range({1}) hours(i), range({2}) shops(shop)"""


def of_hourly_groups(project, n):
    project.load(t=HOURS.format(CLOCK, 60 * 24, n))
    arguments = {"bucket": "hour", "count_column": "n", "group_by": "shop"}
    project.test_sources(t=[declare("volume", **TIME, **arguments)])


def of_judged_days(project, n):
    project.load(t=HOURS.format(CLOCK, 1200 * 24, 1))
    project.test_sources(t=[declare("volume", **TIME, count_column="n", judge_last=n)])


def of_segments(project, n):
    project.load(t=events(2_000_000, ", ".join(f"hash(i, {c}) % 50 as c{c}" for c in range(n))))
    project.test_sources(t=[declare("volume", **TIME, segments=[f"c{c}" for c in range(n)])])


def of_partitions(project, n):
    project.load(t=events(2_000_000, f"i % {n} as part, i"))
    checks = [{"metric": "mean", "column": "i", "min": 0}]
    project.test_sources(t=[declare("metrics", checks=checks, partition_by="part")])


def of_replayed_hours(project, n):
    project.load(t=HOURS.format(CLOCK - dt.timedelta(hours=1), n, 1))
    project.test_sources(t=[declare("volume", **TIME, count_column="n", bucket="hour")])
    return "tidegauge", "backtest", "--all"


def of_ingested_runs(project, n):
    runs = (
        {
            "run_id": f"r{i}",
            "pipeline_name": f"p{i % 100}",
            "start_time": str(CLOCK - dt.timedelta(seconds=i)),
            "status": "success",
            "duration_seconds": 60 + i % 7,
        }
        for i in range(n)
    )
    project.write("runs.jsonl", "\n".join(map(json.dumps, runs)))
    return "tidegauge", "ingest", "runs.jsonl"


LIMITS = {
    "groups": (of_groups, 10_000),
    "groups by the hour": (of_hourly_groups, 1000),
    "judged days": (of_judged_days, 1000),
    "segment columns": (of_segments, 20),
    "watched columns": (of_columns, 1000),
    "partitions": (of_partitions, 10_000),
    "hours in a backtest": (of_replayed_hours, 100_000),
    "runs in an ingest": (of_ingested_runs, 1_000_000),
}


def at_and_past(name, release):
    make, limit = LIMITS[name]
    seconds, peak = measured(make, limit)
    before, _ = measured(make, limit, release=release)
    refusal, _ = measured(make, limit + 1, refused=limit)
    figures = f"{seconds:.0f} s", f"{seconds / before:.2f}", f"{peak:.1f} GB", f"{refusal:.0f} s"
    print(name, *figures, file=sys.stderr)
    return [f"{limit:,} {name}", *figures]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", LAST_RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        found = [at_and_past(name, Path(folder)) for name in sys.argv[1:] or LIMITS]
    headers = ["", "time", "against the last release", "peak memory", "refusal"]
    show("At each limit; no slower than the last release, in under 1 GB", found, headers)
