"""A test that finds nothing has either judged, or says that it has not."""

import datetime as dt
import hashlib
import math

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, daily
from harness.oracles import lowest_normal

pytestmark = pytest.mark.stand_in
NOON = dt.datetime.combine(YESTERDAY, dt.time(12))
DAY, HOUR = dt.timedelta(1), dt.timedelta(hours=1)
FIRST = dt.date(2024, 3, 1)


def volume(table, **arguments):
    table = table if isinstance(table, Table) else daily(table)
    return Case("volume", table, timestamp_column="created_at", **arguments)


def sums(amounts):
    days = [(NOON - DAY * i, amount) for i, amount in enumerate(reversed(amounts))]
    return volume(Table("created_at timestamp, sold double", days), count_column="sold")


def firsts(last):
    """1,000 rows on the 1st of each month for two years, and `last` on the 1st of March."""
    days = [dt.date(2022 + (month + 2) // 12, (month + 2) % 12 + 1, 1) for month in range(25)]
    return Table("created_at date, n integer", zip(days, [1000] * 24 + [last], strict=True))


def office_hours(at_night):
    hours = [CLOCK - HOUR * i for i in range(1, 24 * 35)]
    rows = [(hour, 100) for hour in hours if 8 <= hour.hour < 18]
    return Table("created_at timestamp, n integer", [*rows, (CLOCK.replace(hour=3), at_night)])


def ids(values, kind="text", config=None, **arguments):
    table = Table(f"id {kind}", values)
    return Case("has_no_sequence_gaps", table, config, column_name="id", **arguments)


def days(values, config=None, **arguments):
    table = Table("created_at timestamp", values)
    return Case("has_no_time_gaps", table, config, column_name="created_at", **arguments)


GROSS = "still learning, so only gross changes were judged; it needs 14 days of history."
YEARS = ["0001/2024", "0002/2024", "0007/2024"]
HASHES = [hashlib.md5(bytes([i])).hexdigest()[:-1] + str(i) for i in range(9)]


@cases(
    {
        "after an excused incident": (
            volume([100] * 7 + [10, 10] + [100] * 5 + [10], exclude=["2024-03-05", "2024-03-06"]),
            ["FAIL orders: 10 rows on Tue 2024-03-12, expected 100 (normal: 90 to 109); 90% low."],
        ),
        "gross, after a week": (
            volume([100, 102, 98, 101, 99, 100, 100, 1000]),
            ["FAIL orders: 1,000 rows on Tue 2024-03-12, expected 100 (normal: 33 to 315); 900% high."],
        ),
        "a first weekend": (
            volume(daily([20, 20] + [100] * 5 + [20], dt.date(2024, 3, 9)), delay="3 days"),
            [f"NOTE orders: {GROSS}"],
        ),
        "a monthly load that is missing": (
            volume(firsts(0), count_column="n", delay="11 days"),
            ["WARN orders: 0 n on Fri 2024-03-01, expected 1,000 (normal: 333.33 or more); 100% low. Rows that always come this late will be learnt."],
        ),
        "a monthly load": (volume(firsts(1000), count_column="n", delay="11 days"), []),
        "between monthly loads": (
            volume(firsts(1000), count_column="n"),
            ["NOTE orders: too sparse for a drop to show by the day; try `bucket: month`."],
        ),
        "a NaN 20 days back": (
            sums([100.0] * 30 + [math.nan] + [100.0] * 19 + [50.0]),
            [f"FAIL orders: 50 sold on Tue 2024-03-12, expected 100 (normal: {lowest_normal([100] * 30 + [None] + [100] * 20):.2f} to 110); 50% low."],
        ),
        "a NaN today": (
            sums([100.0] * 30 + [math.nan]),
            ["FAIL orders: an unknown sold on Tue 2024-03-12: one of its values is NaN or infinite."],
        ),
        "a negative sum": (
            sums([100.0] * 30 + [-50.0]),
            [f"FAIL orders: -50 sold on Tue 2024-03-12, expected 100 (normal: {lowest_normal([100] * 31):.2f} to 110); 150% low."],
        ),
        "only negative sums": (
            sums([-100.0] * 30),
            ["NOTE orders: below 0, where no baseline is learnt, so only hard bounds were judged."],
        ),
        "an idle hour": (volume(office_hours(0), bucket="hour", count_column="n"), []),
        "a burst in an idle hour": (
            volume(office_hours(10000), bucket="hour", count_column="n"),
            ["WARN orders: 10,000 n in the hour from Wed 2024-03-13 03:00, expected 0 (normal: up to 20)."],
        ),
        "limits meant as percentages": (
            volume([100] * 20 + [10], warn=10, fail=25),
            ['NOTE orders: warn is 10, and no drop can reach 1,000%; for a percentage, write "10%".'],
        ),
        "a listed holiday may be empty": (volume([100] * 90 + [0], holidays=[str(YESTERDAY)]), []),
        "ids that end in a year": (
            ids(YEARS),
            ["FAIL orders.id: 0003/2024 to 0006/2024 are missing (4 values), between 0002/2024 and 0007/2024."],
        ),
        "the same, accepted": (
            ids(YEARS, accepted_gaps=[{"from": "0003/2024", "to": "0006/2024"}]),
            [],
        ),
        "hashes": (
            ids(HASHES),
            ["NOTE orders: no two values of id belong to one sequence, so nothing was compared."],
        ),
        "ids that are all NULL": (
            ids([None, None], "integer"),
            ["NOTE orders: id has no value in any row, so nothing was compared."],
        ),
        "no ids": (ids([], "integer"), ["NOTE orders: it has no rows, so nothing was compared."]),
        "a where that keeps no id": (
            ids([1, 5], "integer", {"where": "id > 9"}),
            ["NOTE orders: no row meets the test's `where`, so nothing was compared."],
        ),
        "ids that were compared": (ids([1, 2, None], "integer"), []),
        "times that are all NULL": (
            days([None]),
            ["NOTE orders: created_at has no value in any row, so nothing was compared."],
        ),
        "a where that keeps no time": (
            days([NOON], {"where": "1 = 0"}),
            ["NOTE orders: no row meets the test's `where`, so nothing was compared."],
        ),
        "one day": (
            days([NOON, NOON]),
            ["NOTE orders: created_at has rows in only one day, so nothing was compared."],
        ),
        "two days": (days([NOON, NOON - DAY]), []),
        "days that reach today": (days([CLOCK, CLOCK - DAY], trailing=True), []),
        "only today": (
            days([CLOCK], trailing=True),
            ["NOTE orders: created_at has no rows before the last finished day, so nothing was compared."],
        ),
    }
)  # fmt: skip
def test_what_is_said(result, given, expected):
    assert (result.error if result.status == "error" else result.said) == expected


@pytest.mark.real_dbt
@case(volume([100] * 20, warn=10, fail=25, direction="drop"))
def test_a_limit_that_no_drop_can_reach_is_an_error(result):
    assert 'warn must be at most 1 with `direction: drop`, as in 0.1 or "10%"' in result.error


def with_placeholders(values, kind="timestamp"):
    """20 days of 100 rows, less the 10th back and half of the last; and a row for each value."""
    times = [NOON - DAY * i for i in range(20) if i != 10]
    return Table(f"created_at {kind}", [*times, *values], [50] + [100] * 18 + [1] * len(values))


def in_each_test(table):
    left_out = (
        "NOTE orders: left out 2 rows whose created_at is a placeholder for never or for ever."
    )
    newest = {"metric": "maximum", "column": "created_at", "max": "2024-03-11"}
    return {
        "volume": (
            volume(table, baseline=100),
            ["FAIL orders: 50 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 50% low.", left_out],
        ),
        "freshness": (
            Case("freshness", table, timestamp_column="created_at", warn_after="6 hours"),
            ["WARN orders: the newest created_at is Tue 2024-03-12 12:00, 24 hours ago; warn_after is 6 hours.", left_out],
        ),
        "gaps": (
            Case("has_no_time_gaps", table, column_name="created_at"),
            ["FAIL orders.created_at: no rows on Sat 2024-03-02.", left_out],
        ),
        "metrics": (
            Case("metrics", table, checks=[newest]),
            ["FAIL orders: maximum of created_at is 2024-03-12 12:00:00, over max (2024-03-11 23:59:59).", left_out],
        ),
    }  # fmt: skip


@cases(in_each_test(with_placeholders(["0001-01-01 00:00:00", "9999-12-31 00:00:00"])))
def test_the_ends_of_the_calendar_are_left_out(result, given, expected):
    assert result.said == expected


@pytest.mark.only("duckdb", "postgres", reason="no other engine has infinite times")
@cases(in_each_test(with_placeholders(["-infinity", "infinity"])))
def test_infinite_times_are_left_out(result, given, expected):
    assert result.said == expected


@case(days([dt.datetime(1900, 1, 1), NOON - DAY, NOON]))
def test_the_day_that_a_system_counts_from_opens_no_gap(result):
    assert result.said == [
        "NOTE orders: left out 1 row whose created_at is a placeholder for never or for ever."
    ]
