"""Columns as users have them: local times, numbers, fields and expressions."""

import datetime as dt

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, daily, declare
from harness.engines import DBT_2

pytestmark = pytest.mark.stand_in
NOON = dt.datetime.combine(YESTERDAY, dt.time(12))
DAYS = [NOON - dt.timedelta(i) for i in range(20)]
HALVED = [50] + [100] * 19
LOW = "orders: 50 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 50% low."


def seconds(moment):
    return int(moment.replace(tzinfo=dt.timezone.utc).timestamp())


def held(kind, spell, column="t", **arguments):
    table = Table(f"t {kind}", map(spell, DAYS), HALVED)
    return Case("volume", table, timestamp_column=column, baseline=100, **arguments)


def tokyo(newest):
    return Case(
        "freshness",
        Table("t timestamp", [CLOCK.replace(hour=0) + newest]),
        timestamp_column="t",
        stored_timezone="Asia/Tokyo",
        fail_after="6 hours",
    )


def digits(moment):
    return f"{moment:%Y%m%d}"


@cases(
    {
        "seconds": (held("bigint", seconds, timestamp_format="seconds"), [LOW]),
        "milliseconds": (held("bigint", lambda t: seconds(t) * 1000, timestamp_format="Milliseconds"), [LOW]),
        "microseconds": (held("bigint", lambda t: seconds(t) * 10**6, timestamp_format="microseconds"), [LOW]),
        "seconds as text": (held("text", seconds, timestamp_format="seconds"), [LOW]),
        "yyyymmdd": (held("integer", digits, timestamp_format="yyyymmdd"), [LOW]),
        "yyyymmdd as text": (held("text", digits, timestamp_format="yyyymmdd"), [LOW]),
        "an expression": (held("text", lambda t: t.date(), "cast(t as date)"), [LOW]),
        # 02:00 on the next day in Tokyo is 17:00 UTC.
        "local times": (held("timestamp", lambda t: t + dt.timedelta(hours=14), stored_timezone="Asia/Tokyo"), [LOW]),
        "fresh in Tokyo": (tokyo(dt.timedelta(hours=20.5)), []),
        "stale in Tokyo": (
            tokyo(dt.timedelta(hours=11)),
            ["orders: the newest t is Wed 2024-03-13 02:00, 10 hours ago; fail_after is 6 hours."],
        ),
        "a month of February": (
            Case("freshness", Table("t timestamp", [dt.datetime(2024, 2, 13, 11)]), timestamp_column="t", fail_after="1 month"),
            ["orders: the newest t is Tue 2024-02-13 11:00, 29 days ago; fail_after is 1 month."],
        ),
        "within the month": (
            Case("freshness", Table("t timestamp", [dt.datetime(2024, 2, 13, 13)]), timestamp_column="t", fail_after="1 month"),
            [],
        ),
        "a month's delay": (
            Case("volume", daily([1] * 60), timestamp_column="created_at", baseline=2, delay="1 month"),
            ["orders: 1 row on Mon 2024-02-12, expected 2 (normal: 2 to 2); 50% low."],
        ),
        "gaps in seconds": (
            Case("has_no_time_gaps", Table("t bigint", map(seconds, DAYS[:3:2])), column_name="t", timestamp_format="seconds"),
            ["orders.t: no rows on Mon 2024-03-11."],
        ),
        "gaps past 32 bits of seconds": (
            Case("has_no_time_gaps", Table("t timestamp", [dt.datetime(1900, 1, d) for d in (1, 3)]), column_name="t"),
            ["orders.t: no rows on Tue 1900-01-02."],
        ),
        "bounds on a date": (
            Case(
                "metrics",
                Table("d date", ["2024-12-31", "2025-01-02"]),
                checks=[
                    {"metric": "maximum", "column": "d", "max": dt.date(2024, 12, 31)},
                    {"metric": "minimum", "column": "d", "min": "31 Dec 2024", "max": "2024-12-31"},
                ],
            ),
            ["orders: maximum of d is 2025-01-02, over max (2024-12-31)."],
        ),
        "a name that looks like SQL": (
            Case("has_no_sequence_gaps", Table({"a-b": "integer"}, [1, 3]), column_name="a-b"),
            ["orders.a-b: 2 is missing, between 1 and 3."],
        ),
    }
)  # fmt: skip
def test_findings(result, given, expected):
    assert result.status != "error", result.error
    assert result.messages == expected


@cases(
    {
        "a bare number": (held("bigint", seconds), "for a time held as a number, set timestamp_format"),
        "a misspelt name": (held("date", dt.datetime.date, "tt"), 'one of its columns (t); got "tt"'),
        "a format for a date": (held("date", dt.datetime.date, timestamp_format="seconds"), "with timestamp_format, must be a column of numbers"),
        "an unknown zone": (held("date", dt.datetime.date, stored_timezone="Tokio"), "Invalid timezone" if DBT_2 else "stored_timezone must be a zone name"),
    }
)  # fmt: skip
def test_errors(result, given, expected):
    assert expected in result.error


@case(held("bigint", seconds, timestamp_format="seconds"))
def test_a_number_is_bounded_bare(result):
    bound = f"t >= {seconds(dt.datetime(2023, 12, 7))} and t < {seconds(dt.datetime(2024, 3, 14))}"
    assert bound in result.plain_sql


@case(
    Case(
        "volume",
        Table("t timestamp, p date", [(t, t.date() + dt.timedelta(3)) for t in DAYS], HALVED),
        timestamp_column="t",
        baseline=100,
        partition_filter_on="p",
    )
)
def test_the_partition_column_is_bounded_too(result):
    assert result.messages == [LOW]
    assert "p >= date '2023-12-03' and p < date '2024-03-18'" in result.plain_sql


@case(
    Case(
        "volume",
        Table("shop text", ["a", "A", "b"]),
        baseline=1,
        group_by=[{"name": "store", "sql": "upper(shop)"}],
    )
)
def test_a_group_may_be_named_sql(result):
    assert result.findings("store", "observed") == [("A", 2)]


@pytest.mark.real_dbt
@pytest.mark.without("postgres", "redshift", reason="it has no structs")
def test_a_structs_field_is_a_column(project):
    rows = project.engine.select(Table("t timestamp, s text", [(t, "a") for t in DAYS], HALVED))
    meta = project.engine.struct(loaded=("t", "timestamp"), shop=("s", "text"))
    project.load(orders=f"select {meta} as meta from ({rows}) flat")
    loaded, shop = (
        project.engine.field("meta", *f) for f in [("loaded", "timestamp"), ("shop", "text")]
    )
    project.test_sources(
        orders=[declare("volume", "v", timestamp_column=loaded, group_by=shop, baseline=100)]
    )
    assert project.dbt("test", at=CLOCK, code=1).said == [
        "FAIL raw." + LOW.replace("orders", "orders (shop = a)")
    ]
