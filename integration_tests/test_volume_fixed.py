"""`volume` against a number: levels, limits, buckets and bad arguments."""

import datetime as dt

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, daily, declare

pytestmark = pytest.mark.stand_in
BOUNDS = ("fail_low", "warn_low", "warn_high", "fail_high")


def volume(table, **arguments):
    table = table if isinstance(table, Table) else daily(table)
    return Case("volume", table, **{"timestamp_column": "created_at", "baseline": 100, **arguments})


def whole(count, **arguments):
    return Case("volume", daily([count]), **{"baseline": 100, **arguments})


def level(result):
    assert result.status != "error", result.error
    assert [found for (found,) in result.findings("level")] in ([], [result.status])
    return result.status


COUNTS = {
    91: "pass",
    90: "warn",
    110: "warn",
    76: "warn",
    75: "fail",
    125: "fail",
    200: "fail",
    0: "fail",
}


@cases(
    {
        **{f"{n} in a day": (volume([100, n]), status) for n, status in COUNTS.items()},
        **{f"{n} in the table": (whole(n), status) for n, status in COUNTS.items()},
        "0 against 0": (volume([0], baseline=0), "pass"),
        "5 against 0": (volume([5], baseline=0), "fail"),
        "empty table against 0": (whole(0, baseline="0"), "pass"),
        "limits are exact": (volume([95], warn="0.05", fail="6%"), "warn"),
        "limits are exact at fail": (volume([94], warn=0.05, fail=0.06), "fail"),
        "only warn doubles fail": (volume([60], warn=0.3), "warn"),
        "only warn, at twice": (volume([40], warn=0.3), "fail"),
        "only a small warn": (volume([80], warn=0.02), "warn"),
        "only a small fail": (volume([95], fail=0.05), "fail"),
        "only a large fail": (volume([60], fail=0.5), "warn"),
        "empty whatever the limits": (volume([100, 0], warn=2, fail=3), "fail"),
        "min_rows is inclusive": (volume([95], min_rows=95, max_rows=95), "pass"),
        "under min_rows": (volume([95], min_rows=96, direction="spike"), "fail"),
        "over max_rows": (volume([101], max_rows=100, direction="DROP"), "fail"),
        "drop ignores a spike": (volume([300], direction="drop"), "pass"),
        "spike ignores an empty table": (volume([], direction="spike"), "pass"),
        "excluded": (volume([100, 0], exclude=[YESTERDAY]), "pass"),
        "excluded empty table": (
            volume([], exclude={"from": "2024-03-01", "to": "2024-03-12"}),
            "pass",
        ),
        "excluded whole table": (whole(0, exclude="2024-03-13"), "pass"),
        "holiday": (volume([100, 0], holidays=[YESTERDAY]), "pass"),
        "today is never judged": (volume(daily([100, 3], last=dt.date(2024, 3, 13))), "pass"),
        "delay": (volume([100, 40], delay="13 hours"), "pass"),
        "delay has passed": (volume([100, 40], delay="11h 30min"), "fail"),
        "future and null rows": (
            volume(
                Table("created_at timestamp", ["2024-03-12", "2031-01-01", None], [100, 50, 50])
            ),
            "pass",
        ),
        "iso text": (
            volume(Table("created_at text", ["2024-03-12", "2024-03-13T00:30:00+02:00"], [50, 50])),
            "pass",
        ),
        "where": (volume([100], config={"where": "1 = 0"}), "fail"),
        "on a column": (
            Case("volume", daily([7, 100]), column_name="created_at", baseline=100),
            "pass",
        ),
    }
)
def test_level(result, given, expected):
    assert level(result) == expected


@pytest.mark.real_dbt
@case(volume([100, 200]))
def test_a_finding_has_its_numbers(result):
    assert result.findings("bucket_start", "observed", "expected", "score", *BOUNDS) == [
        ("2024-03-12", 200, 100, 1.0, 75, 90, 110, 125)
    ]
    assert result.said == [
        "FAIL orders: 200 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 100% high."
    ]


@cases(
    {
        "whole table": (
            whole(8800, baseline=10000),
            "orders: 8,800 rows, expected 10,000 (normal: 9,001 to 10,999); 12% low.",
        ),
        "hard bound": (
            volume([1], min_rows=5),
            "orders: 1 row on Tue 2024-03-12, under min_rows (5).",
        ),
        "against 0": (
            volume([5], baseline=0),
            "orders: 5 rows on Tue 2024-03-12, expected 0 (normal: up to 0).",
        ),
        "empty": (whole(0), "orders: 0 rows; the table is empty."),
        "empty with groups": (
            whole(0, group_by="created_at"),
            "orders: 0 rows; the table is empty.",
        ),
        "unfitted": (
            volume([5], baseline="Fitted"),
            "orders: 5 rows on Tue 2024-03-12, but no baseline has been fitted. Run"
            " `tidegauge refit`.",
        ),
        "count_column": (
            volume(
                Table("created_at date, sold decimal(9,2)", [(YESTERDAY, 30.25)] * 2),
                count_column="sold",
            ),
            "orders: 60.5 sold on Tue 2024-03-12, expected 100 (normal: 90 to 110); 40% low.",
        ),
        "week": (
            volume(daily([10] * 30), bucket="week"),
            "orders: 70 rows in the week of Mon 2024-03-04, expected 100 (normal:"
            " 91 to 109); 30% low.",
        ),
        "month": (
            volume(daily([2] * 60), bucket="month"),
            "orders: 58 rows in the month from Thu 2024-02-01, expected 100 (normal:"
            " 91 to 109); 42% low.",
        ),
    }
)
def test_the_sentence(result, given, expected):
    assert result.messages == [expected], result.error


@pytest.mark.real_dbt
@case(volume([0, 100, 80, 100, 50], judge_last=4, config={"limit": 1}))
def test_limit_cannot_hide_a_failure(result):
    assert (result.status, result.findings("level", "observed")) == ("fail", [("fail", 50)])


@pytest.mark.real_dbt
@case(volume([50], config={"severity": "warn"}))
def test_severity_warn_never_fails(result):
    assert (result.status, result.findings("level")) == ("warn", [("fail",)])


SHOPS = Table(
    "created_at date, shop text",
    [("2024-03-11", "a"), ("2024-03-12", "a"), ("2024-03-01", "gone"), ("2024-03-12", None)],
    [100, 100, 100, 85],
)


@case(volume(SHOPS, group_by="shop"))
def test_a_group_that_vanishes_counts_0(result):
    assert result.findings("shop", "level", "observed") == [("gone", "fail", 0), (None, "warn", 85)]


@case(volume(Table("created_at date, shop text", []), group_by="shop"))
def test_a_grouped_table_with_no_rows_fails(result):
    assert result.findings("shop", "level", "observed") == [(None, "fail", 0)]


EDGES = ["2024-03-12 03:59", "2024-03-12 04:00", "2024-03-13 03:59", "2024-03-13 04:00"]


@cases(
    {
        "naive": (
            Case(
                "volume",
                Table("created_at timestamp", EDGES, [1, 2, 4, 8]),
                timestamp_column="created_at",
                baseline=100,
                timezone="America/New_York",
            ),
            6,
        ),
        "zoned": (
            volume(
                Table("created_at timestamptz", [f"{at}:00+00:00" for at in EDGES], [1, 2, 4, 8]),
                timezone="America/New_York",
            ),
            6,
        ),
        "zoned in utc": (
            volume(
                Table("created_at timestamptz", [f"{at}:00+00:00" for at in EDGES], [1, 2, 4, 8])
            ),
            3,
        ),
        "date": (
            volume(
                Table("created_at date", ["2024-03-11", "2024-03-12"], [1, 2]),
                timezone="America/New_York",
            ),
            2,
        ),
    }
)
def test_a_day_is_the_zones_day(result, given, expected):
    assert result.findings("bucket_start", "observed") == [("2024-03-12", expected)]


@case(
    volume(
        Table("created_at timestamp", ["2024-03-13 10:30"]),
        bucket="hour",
        baseline=1,
        judge_last=2,
        timezone="Asia/Kolkata",
    )
)
def test_hours_begin_on_the_zones_hour(result):
    assert result.findings("bucket_start", "observed") == [("2024-03-13 15:00:00", 0)]


@cases(
    {
        "bucket": (
            volume([], bucket="daily"),
            'bucket must be hour, day, week or month; got "daily".',
        ),
        "baseline": (
            volume([], baseline=-1),
            "baseline must be auto, fitted or a number, 0 or more",
        ),
        "order": (volume([], warn=0.5, fail=0.2), "warn must be at most fail (0.2); got 0.5."),
        "bounds": (volume([], min_rows=9, max_rows=2), "min_rows must be at most max_rows (2)"),
        "judge_last": (volume([], judge_last=1.5), "judge_last must be a whole number, 1 or more"),
        "norway": (volume([], holidays=False), 'YAML reads NO as false, so quote it: "NO"'),
        "country": (volume([], holidays="Germany"), "holidays must be a country code such as US"),
        "no timestamp": (whole(1, bucket="hour"), "bucket needs a timestamp_column"),
        "misspelt": (
            volume([], timestamp_column="creatd"),
            "must be one of its columns (created_at)",
        ),
        "not a time": (
            volume(Table("created_at bigint", [])),
            "must be a column of dates or timestamps",
        ),
    }
)
def test_a_wrong_argument_is_named(result, given, expected):
    assert result.status == "error"
    assert "tidegauge.volume on orders: " in result.error and expected in result.error


@pytest.mark.without("bigquery here", reason="the stand-in works a window out anew for each row")
def test_too_many_groups_are_refused(project):
    project.load(
        orders=f"select date '2024-03-12' as created_at, i from {project.engine.integers(10001)}"
    )
    project.test_sources(
        orders=[declare("volume", "wide", timestamp_column="created_at", group_by="i")]
    )
    run = project.dbt("test", at=CLOCK, code=1)
    assert (
        "at most 10,000 groups (the var tidegauge_max_groups); got 10001"
        in run.results["wide"]["message"]
    )
