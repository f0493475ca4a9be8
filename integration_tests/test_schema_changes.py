import datetime as dt

import pytest

from harness import CLOCK, Table, declare

pytestmark = pytest.mark.stand_in
BEFORE = {"id": "integer", "email": "text", "price": "decimal(9, 2)", "day": "date"}


def load(project, **changes):
    project.load(orders=Table({n: kind for n, kind in (BEFORE | changes).items() if kind}, []))


def findings(project, name, at=CLOCK):
    project.dbt("test", "--store-failures", "-s", name, at=at, code=None)
    audit = f"{project.schema}_dbt_test__audit.{name}"
    return project.rows(f"select level, column_name, change from {audit} order by 2")


@pytest.mark.core
def test_a_rename_stays_flagged_until_it_is_accepted(project):
    load(project)
    project.test_sources(orders=[declare("schema_changes", "shape")])
    said = project.dbt("test", at=CLOCK).said
    assert said == [
        "NOTE raw.orders: recorded its 4 columns; changes are judged from the next run."
    ]

    load(project, day=None, sold_on="date")
    gone = "FAIL raw.orders: column day (date) is gone; it was likely renamed to sold_on. If that is meant, run `tidegauge accept`."
    new = "WARN raw.orders: column sold_on (date) is new; it is likely day, renamed."
    assert project.dbt("test", at=CLOCK, code=1).said == [gone, new]
    later = CLOCK + dt.timedelta(2)
    assert project.dbt("test", at=later, code=1).said == [gone]

    project.tidegauge("accept", at=later)
    assert project.dbt("test", at=later).said == []


def test_each_kind_of_change(project):
    load(project)
    project.test_sources(
        orders=[
            declare("schema_changes", "strict"),
            declare("schema_changes", "lenient", dropped="warn", retyped="pass", added="pass"),
            declare("schema_changes", "partial", exclude_columns=["EMAIL", "price", "note"]),
        ]
    )
    project.dbt("test", at=CLOCK)
    load(project, id="bigint", price="decimal(12, 3)")
    assert project.dbt("test", at=CLOCK).said == []

    load(project, email=None, price="double", note="boolean")
    assert findings(project, "strict") == [
        ("fail", "email", "dropped"),
        ("warn", "note", "added"),
        ("fail", "price", "retyped"),
    ]
    assert findings(project, "lenient") == [("warn", "email", "dropped")]
    assert findings(project, "partial") == []

    load(project)
    assert findings(project, "strict") == []


@pytest.mark.without(
    "redshift", "bigquery", "snowflake here", reason="the driver or stand-in gives no sizes"
)
def test_a_narrower_type_is_a_change(project):
    load(project, id="bigint")
    project.test_sources(orders=[declare("schema_changes", "shape")])
    project.dbt("test", at=CLOCK)
    load(project, price="decimal(9, 3)")
    assert findings(project, "shape") == [("fail", "id", "retyped"), ("fail", "price", "retyped")]


def test_an_acceptance_covers_only_what_was_seen_and_can_be_undone(project):
    load(project)
    project.test_sources(orders=[declare("schema_changes", "shape")])
    project.dbt("test", at=CLOCK)
    load(project, email=None)
    project.dbt("test", at=CLOCK, code=1)
    note = project.tidegauge("accept", "-s", "shape", at=CLOCK).stdout.split()[-1]
    load(project, email=None, day=None)
    assert findings(project, "shape") == [("fail", "day", "dropped")]

    project.tidegauge("accept", "--undo", note)
    later = CLOCK + dt.timedelta(30)
    project.tidegauge("prune", "--keep", "1 day", at=later)
    assert findings(project, "shape", later) == [
        ("fail", "day", "dropped"),
        ("fail", "email", "dropped"),
    ]

    project.tidegauge("snooze", "--from", later.date(), "--to", later.date())
    assert project.dbt("test", at=later).said == [
        "NOTE raw.orders: snoozed, so its columns were not judged."
    ]


def test_a_rename_that_is_undone_passes(project):
    project.test_sources(orders=[declare("schema_changes", "shape")])
    renamed = {"email": None, "mail": "text"}
    for days, changes, status in (
        (0, {}, "pass"),
        (1, renamed, "fail"),
        (3, {}, "pass"),
        (4, {}, "pass"),
    ):
        load(project, **changes)
        assert project.dbt("test", at=CLOCK + dt.timedelta(days), code=None).statuses == {
            "shape": status
        }


@pytest.mark.only("postgres", reason="its types that users make")
def test_types_that_users_made_are_told_apart_by_name(project):
    def load_as(kind):
        own = f"{project.schema}.{kind}"
        project.load(orders="select 1 as id")
        project.engine.sql(f"drop type if exists {own}", f"create type {own} as enum ('a')")
        project.load(orders=f"select cast('a' as {own}) as state")

    load_as("mood")
    project.test_sources(orders=[declare("schema_changes", "shape")])
    project.dbt("test", at=CLOCK)
    load_as("mood")
    assert findings(project, "shape") == []
    load_as("colour")
    assert findings(project, "shape") == [("fail", "state", "retyped")]


@pytest.mark.core
@pytest.mark.only("bigquery", "duckdb", reason="their structs")
def test_a_field_that_leaves_a_struct_is_a_change(project):
    def load_with(*fields):
        struct = "struct({})" if project.engine.dialect == "bigquery" else "struct_pack({})"
        field = "1 as {}" if project.engine.dialect == "bigquery" else "{} := 1"
        project.load(orders=f"select {struct.format(', '.join(map(field.format, fields)))} as home")

    load_with("street", "zip")
    project.test_sources(orders=[declare("schema_changes", "shape")])
    project.dbt("test", at=CLOCK)
    load_with("street")
    assert findings(project, "shape") == [("fail", "home", "retyped")]
