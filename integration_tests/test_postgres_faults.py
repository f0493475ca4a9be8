"""Several writers at once, writers that are killed, and roles that may only read."""

import contextlib
import json
import os
import signal
import time

import pytest

from harness import CLOCK, daily, declare

pytestmark = pytest.mark.only(
    "postgres", reason="it is about the roles, locks and settings of PostgreSQL"
)
STAMP = {"timestamp_column": "created_at"}


def test_eight_builds_at_once_on_an_absent_store_then_a_present_one(project):
    strict = f"{project.schema}_strict"
    project.engine.sql(
        f"create role {strict} login superuser",
        f"alter role {strict} set default_transaction_isolation = 'serializable'",
    )
    kinds = [{}, {"autocommit": True}, {"user": strict}]
    names = [f"job{i}" for i in range(8)]
    project.targets(
        **{job: {"schema": f"{project.schema}_{i}", **kinds[i % 3]} for i, job in enumerate(names)}
    )
    project.configure(
        vars={"tidegauge_schema": project.schema},
        flags={"postgres_skip_autocommit_transaction_statements": True},
    )
    project.models(orders=daily([5]))
    project.test_models(orders=[declare("volume", "whole")])
    lock = f"select pg_advisory_lock(hashtext('tidegauge'), hashtext('{project.schema}'))"
    for builds in 8, 16:
        # Hold the writers' lock until all eight wait for it, so that they really do meet.
        with contextlib.closing(project.engine.connect()) as gate:
            gate.cursor().execute(lock)
            jobs = [
                project.fork(
                    "dbt",
                    "build",
                    "-t",
                    job,
                    "--target-path",
                    job,
                    "--log-path",
                    job,
                    out=f"{job}.txt",
                )
                for job in names
            ]
            wait_for(project, f"query like '%pg_advisory_xact_lock%{project.schema}%'", 8)
        codes = [job.wait() for job in jobs]
        assert codes == [0] * 8, [(project.folder / f"{job}.txt").read_text() for job in names]
        assert project.rows(
            "select count(*) a, count(distinct invocation_id) b from {schema}.tidegauge_runs"
        ) == [(builds, builds)]
        assert project.rows("select count(*) from {schema}.tidegauge_measurements") == [(builds,)]
    assert project.rows("select * from {schema}.tidegauge_format") == [(1,)]


def wait_for(project, condition, count=1):
    waiting = (
        f"select count(*) from pg_stat_activity where wait_event_type = 'Lock' and {condition}"
    )
    for _ in range(1500):
        if project.rows(waiting) == [(count,)]:
            return
        time.sleep(0.2)
    pytest.fail(f"never saw: {condition}")


def counts(project):
    tables = ("runs", "outcomes", "measurements", "notes")
    return [
        project.rows(f"select count(*) from {{schema}}.tidegauge_{name}")[0][0] for name in tables
    ]


@pytest.mark.parametrize(
    ("command", "table", "last_row", "added"),
    [
        (["dbt", "build"], "runs", "true", [1, 2, 1, 0]),
        (["tidegauge", "refit"], "notes", "new.kind = 'calendar'", [0, 0, 0, 2]),
        (["tidegauge", "ingest", "runs.json"], "runs", "new.run_id = '5999'", [6000, 0, 0, 0]),
    ],
    ids=["hook", "refit", "ingest"],
)
def test_a_killed_write_leaves_nothing(project, command, table, last_row, added):
    project.models(orders=daily([5] * 30))
    project.test_models(
        orders=[
            declare("volume", "whole"),
            declare("volume", "fitted", **STAMP, baseline="fitted", holidays="US"),
        ]
    )
    runs = [
        {"run_id": i, "pipeline_name": "p" * 100, "start_time": str(CLOCK), "status": "success"}
        for i in range(6000)
    ]
    project.write("runs.json", json.dumps(runs))
    project.dbt("build", at=CLOCK)
    before = counts(project)

    # A trigger stops the writer at its last row, when all the others are already in.
    key = f"hashtext('{project.schema}')"
    project.engine.sql(
        f"create function {project.schema}.pause() returns trigger language plpgsql as"
        f" $$ begin if {last_row} then perform pg_advisory_xact_lock({key}); end if;"
        " return new; end $$",
        f"create trigger pause before insert on {project.schema}.tidegauge_{table}"
        f" for each row execute function {project.schema}.pause()",
    )
    with contextlib.closing(project.engine.connect()) as gate:
        gate.cursor().execute(f"select pg_advisory_lock({key})")
        writer = project.fork(*command, at=CLOCK, own_session=True)
        wait_for(project, f"query like '%insert into%{project.schema}%'")
        os.killpg(writer.pid, signal.SIGKILL)
        assert writer.wait() == -signal.SIGKILL
    assert counts(project) == before

    assert project.fork(*command, at=CLOCK).wait() == 0
    assert counts(project) == [old + new for old, new in zip(before, added, strict=True)]


def test_a_role_that_may_only_read_still_gets_its_verdicts(project):
    role = f"{project.schema}_reader"
    project.load(orders=daily([100] * 20))
    project.test_sources(orders=[declare("volume", "a", **STAMP, baseline="fitted", max_rows=99)])
    project.targets(dev={}, reader={"user": role})
    grant = f"grant select on all tables in schema {project.schema} to {role}"
    project.engine.sql(
        f"create role {role} login", f"grant usage on schema {project.schema} to {role}", grant
    )
    said = [
        "FAIL raw.orders: 100 rows on Tue 2024-03-12, over max_rows (99).",
        f"nothing was recorded: this role may not write to schema {project.schema}.",
    ]
    assert project.dbt("test", "-t", "reader", at=CLOCK, code=1).said == said

    project.tidegauge("refit", at=CLOCK)
    project.engine.sql(grant)
    assert project.dbt("test", "-t", "reader", at=CLOCK, code=1).said == said
    assert (
        "nothing was stored: this role may not"
        in project.tidegauge("refit", "-t", "reader", at=CLOCK, code=2).stderr
    )
    assert counts(project) == [0, 0, 0, 1]


def test_the_plan_reads_only_the_look_back(project):
    project.load(orders=daily([200] * 1000))
    project.engine.sql(
        f"create index on {project.schema}.orders (created_at)", f"analyze {project.schema}.orders"
    )
    project.test_sources(orders=[declare("volume", "a", **STAMP)])
    project.dbt("test", at=CLOCK)
    scan = project.statements("a")[-2].removeprefix("set local jit = off;")
    [[[plan]]] = project.rows(f"explain (analyze, format json) {scan}")

    def reads(node):
        if node.get("Relation Name") == "orders":
            yield (
                node["Node Type"].split()[0],
                node["Actual Rows"] + node.get("Rows Removed by Filter", 0),
            )
        for child in node.get("Plans", []):
            yield from reads(child)

    # Yesterday is the 13th day of its block of 14, whose walk begins 84 days before it.
    rows = (84 + 13) * 200
    assert list(reads(plan["Plan"])) in ([("Index", rows)], [("Bitmap", rows)])
