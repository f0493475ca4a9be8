"""A project and a store that each released commit made, on this code."""

import contextlib
import datetime as dt
import io
import json
import subprocess
import tarfile
import time

import pytest

from harness import CLOCK, ROOT, YESTERDAY, Table, daily, declare
from harness.engines import ENGINE

pytestmark = [
    pytest.mark.only(
        "duckdb", "postgres", reason="the first release ran on no other that is quick"
    ),
    pytest.mark.without("dbt2", reason="the first release did not run on it"),
]
RELEASES = ["6e505ba", "bfb1e89", "337b1e4"]
STAMP = {"timestamp_column": "created_at"}
DAY = dt.timedelta(1)
ACCEPT = " If that is meant, run `tidegauge accept`."


def install(project, package):
    link = project.folder / "dbt_packages/tidegauge"
    link.unlink()
    link.symlink_to(package)


def parts(old, new):
    return Table("day integer, shop text", [(1, "é"), (2, "é")], [old, new])


def unpacked(commit, project, folder, monkeypatch):
    """A release's files, and a way to run its command."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")

    def old_command(*args, code=0):
        with monkeypatch.context() as patch:
            patch.setenv("RELEASE_SOURCE", str(folder / "python"))
            return project.tidegauge(*args, at=CLOCK, code=code).stdout

    return folder, old_command


@pytest.mark.parametrize("commit", RELEASES)
def test_all_that_a_release_stored_still_holds(project, commit, tmp_path_factory, monkeypatch):
    release, old_command = unpacked(commit, project, tmp_path_factory.mktemp("old"), monkeypatch)
    size = [{"metric": "size", "where": "shop = 'é'", "anomaly": {"relative": 0.1}}]
    project.load(
        fitted=daily([100] * 20),
        snoozed=daily([100] * 20 + [5]),
        accepted=daily([100] * 40 + [500]),
        parts=parts(60, 40),
        shrunk=daily([100] * 30),
    )
    project.test_sources(
        fitted=[declare("volume", "fitted", **STAMP, baseline="fitted", holidays="US")],
        snoozed=[declare("volume", "snoozed", **STAMP)],
        accepted=[declare("volume", "accepted", **STAMP)],
        shrunk=[declare("volume", "shrunk", **STAMP)],
        parts=[
            declare("metrics", "sizes", checks=size, partition_by="day"),
            declare("volume", "whole", {"where": "shop <> '€'"}, group_by="shop"),
        ],
    )
    project.models(orders=daily([1000]))
    project.test_models(orders=[declare("run_anomaly", "runs", null_columns=["created_at"])])
    install(project, release)
    project.dbt("build", at=CLOCK, code=1)
    old_command("refit")
    old_command("snooze", "-s", "snoozed", "--from", "2024-03-12", "--to", "2024-03-12")
    old_command("accept", "-s", "accepted")

    # Only the stored state of partition 1 still knows its 60 rows.
    project.load(fitted=daily([100] * 19 + [50]), parts=parts(10, 10))
    project.load(shrunk=daily([100] * 19 + [0] + [100] * 10))
    project.models(orders=daily([400]))
    expected = [
        "FAIL raw.fitted: 50 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 50% low.",
        "FAIL orders: 400 rows after this run, against 1,000 in the last good run; 60% fewer.",
        "FAIL raw.parts: size where shop = 'é' is 70, expected 100 (normal: 90 to 110).",
        "FAIL raw.parts (shop = é): 20 rows, expected 100 (normal: 91 to 109); 80% low.",
    ]
    install(project, ROOT)
    for builds in 2, 3:
        run = project.dbt("build", at=CLOCK, code=1)
        assert [line for line in run.said if line.startswith("FAIL")] == expected
        assert run.about("snoozed") == ["NOTE raw.snoozed: excluded or snoozed, so not judged."]
        assert run.about("shrunk") == [
            "WARN raw.shrunk: lost the rows of 1 day that an earlier run saw (2024-03-02)." + ACCEPT
        ]
        assert project.rows("select count(*) from {schema}.tidegauge_run_features") == [(builds,)]
    assert project.rows("select * from {schema}.tidegauge_format") == [(1,)]


@pytest.mark.parametrize("commit", RELEASES[1:])
def test_what_later_releases_added_still_holds(project, commit, tmp_path_factory, monkeypatch):
    release, old_command = unpacked(commit, project, tmp_path_factory.mktemp("old"), monkeypatch)

    def prices(*each):
        days = [(CLOCK - DAY * back, price) for back, price in enumerate(reversed(each), 1)]
        return Table("created_at timestamp, price double", days, [50] * len(days))

    def incidents(said):
        return {one["node_id"]: one for one in json.loads(said)["incidents"]}

    noisy = [100, 101, 99] * 15 + [100, 130, 100, 100, 100, 75, 100, 100, 100, 100] * 6
    mean = [{"metric": "mean", "column": "price", "anomaly": "auto"}]
    project.load(
        sums=daily([100] * 30),
        priced=prices(*[20] * 30),
        down=daily([100] * 30 + [0]),
        noisy=daily(noisy),
        shape=Table("id integer, email text", []),
    )
    project.test_sources(
        sums=[declare("volume", "sums", **STAMP)],
        priced=[
            declare("column_anomaly", "columns", **STAMP),
            declare("metrics", "mean", **STAMP, checks=mean),
        ],
        down=[declare("volume", "down", **STAMP)],
        noisy=[declare("volume", "noisy", **STAMP)],
        shape=[declare("schema_changes", "shape")],
    )
    install(project, release)
    old_command("refit", "-s", "noisy", "--false-alarms", "1%")
    project.dbt("test", at=CLOCK, code=1)
    down = "source.shop.raw.down"
    old = incidents(old_command("check", "--format", "json", code=1))[down]
    old_command("ack", old["id"], "--by", "ann")

    # Only the store still knows the earlier prices, and what each day had.
    install(project, ROOT)
    project.tidegauge("report", at=CLOCK)
    project.load(sums=daily([50] * 27 + [100] * 3))
    project.load(
        priced=Table(
            "created_at timestamp, price double",
            [(CLOCK - DAY * back, 20 if back else 2000) for back in range(4)],
            [50] * 4,
        )
    )
    run = project.dbt("test", "-s", "columns", "mean", at=CLOCK + DAY, code=1)
    assert sorted(line for line in run.said if not line.startswith("NOTE")) == [
        "FAIL raw.priced: mean of price is 2,000 on Wed 2024-03-13, expected 20 (normal: 18 to 22).",
        "WARN raw.priced.price: typically 2,000 on Wed 2024-03-13, expected 20; about 100 times as large.",
    ]
    project.load(shape=Table("id integer", []))
    run = project.dbt("test", "-s", "sums", "down", "shape", at=CLOCK, code=1)
    assert "column email" in run.about("shape")[0]
    [rewrite] = run.about("sums")
    assert "1,350 rows from 2024-02-12 to 2024-03-09, where an earlier run saw 2,700" in rewrite
    new = incidents(project.tidegauge("check", "--format", "json", at=CLOCK, code=1).stdout)[down]
    assert (new["id"], new["ack"]["by"]) == (old["id"], "ann")

    def normal_from():
        return float(project.backtest("-s", "noisy", at=CLOCK)[-1]["warn_low"])

    calibrated = normal_from()
    project.engine.sql(f"delete from {project.schema}.tidegauge_notes where kind = 'calibration'")
    assert normal_from() != pytest.approx(calibrated, rel=0.01)


KILL = """
import os
from dbt.adapters.sql import SQLConnectionManager as Manager
def add_query(self, sql, *more, send=Manager.add_query, **options):
    answer = send(self, sql, *more, **options)
    if "insert into" in sql and "tidegauge_observations" in sql:
        os.kill(os.getpid(), 9)
    return answer
Manager.add_query = add_query
"""


def test_the_conversion_survives_a_kill_and_a_second_job(project, tmp_path_factory, monkeypatch):
    release, _ = unpacked(RELEASES[-1], project, tmp_path_factory.mktemp("old"), monkeypatch)

    def shops(second, price):
        rows = [(YESTERDAY - DAY * back, shop, price) for back in range(30) for shop in "ab"]
        return Table("created_at date, shop text, price double", rows, [400, second] * 30)

    project.load(orders=shops(40, 20))
    project.test_sources(
        orders=[
            declare("volume", "rows", **STAMP, group_by="shop"),
            declare("column_anomaly", "columns", **STAMP),
        ]
    )
    install(project, release)
    project.dbt("test", at=CLOCK)
    install(project, ROOT)
    project.load(orders=shops(20, 22))
    expected = [
        "WARN raw.orders.price: 30 past days were restated, typically from 20 to 22; 10% higher." + ACCEPT,
        "WARN raw.orders (shop = b): history was rewritten: 540 rows from 2024-02-12 to 2024-03-09, where an earlier run saw 1,080; 50% fewer." + ACCEPT,
    ]  # fmt: skip
    observations = f"{project.schema}.tidegauge_observations"

    assert project.dbt("test", at=CLOCK, tidegauge_record=False).said == expected
    with monkeypatch.context() as patch:
        patch.setenv("RUN_FIRST", KILL)
        project.dbt("test", at=CLOCK, code=-9)
    assert "tidegauge_observations" not in project.engine.tables(project.schema)

    # An engine without transactions may be left with some of the rows, and with no run's summary.
    assert project.dbt("test", at=CLOCK).said == expected
    project.engine.sql(f"delete from {observations} where part = 0 or bucket % 2 = 0")
    if ENGINE == "postgres":
        meet(project, "one", "other")
    else:  # one process holds the file, so the second job's rows are a copy of the first's
        assert project.dbt("test", at=CLOCK).said == expected
        project.engine.sql(f"insert into {observations} select * replace ('other' as invocation_id) from {observations}")  # fmt: skip
    project.engine.sql(f"delete from {project.schema}.tidegauge_buckets")
    project.engine.sql(f"update {project.schema}.tidegauge_outcomes set memo = null")
    assert project.dbt("test", at=CLOCK).said == expected
    project.load(orders=shops(40, 20))
    assert project.dbt("test", at=CLOCK).said == []


def meet(project, *names):
    """Run the tests in several jobs, which all read the store before any may write it."""
    key = f"hashtext('tidegauge'), hashtext('{project.schema}')"
    waiting = f"select count(*) from pg_stat_activity where wait_event_type = 'Lock' and query like '%{project.schema}%'"
    with contextlib.closing(project.engine.connect()) as gate:
        gate.cursor().execute(f"select pg_advisory_lock({key})")
        jobs = [
            project.fork("dbt", "test", "--target-path", name, at=CLOCK, out=f"{name}.txt")
            for name in names
        ]
        while project.rows(waiting) != [(len(names),)]:
            assert all(job.is_alive() for job in jobs)
            time.sleep(0.2)
    assert [job.wait() for job in jobs] == [0] * len(names)
