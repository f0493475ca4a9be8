import pytest

from harness import Case, Table, case, cases

pytestmark = pytest.mark.stand_in


def freshness(values, kind="timestamp", **arguments):
    table = values if isinstance(values, Table) else Table({"at": kind}, values)
    limits = {"timestamp_column": "at", "warn_after": "6 hours", "fail_after": "2 days"}
    return Case("freshness", table, **{**limits, **arguments})


@pytest.mark.real_dbt
@cases(
    {
        "fresh": (freshness(["2024-03-13 06:00:01", "2020-01-01", None]), []),
        "warn": (freshness(["2024-03-13 06:00"]), [("warn", "2024-03-13 06:00:00", 21600)]),
        "fail": (freshness(["2024-03-11 12:00"]), [("fail", "2024-03-11 12:00:00", 172800)]),
        "only warn": (
            freshness(["2024-03-11 12:00"], fail_after=None),
            [("warn", "2024-03-11 12:00:00", 172800)],
        ),
        "zoned": (
            freshness(["2024-03-13 02:00:00+00:00"], "timestamptz", timezone="Europe/Berlin"),
            [("warn", "2024-03-13 03:00:00", 36000)],
        ),
        "a date ages from its end": (
            freshness(["2024-03-12"], "date"),
            [("warn", "2024-03-12", 43200)],
        ),
        "in its zone": (freshness(["2024-03-12"], "date", timezone="America/Los_Angeles"), []),
        "today": (freshness(["2024-03-13"], "date"), []),
        "text": (
            freshness(["2024-03-13T13:00:00+09:00"], "text"),
            [("warn", "2024-03-13 04:00:00", 28800)],
        ),
        "a future row hides nothing": (
            freshness(["2024-03-11 12:00", "2099-01-01"]),
            [("fail", "2024-03-11 12:00:00", 172800)],
        ),
    }
)
def test_age(result, given, expected):
    assert result.status == (expected[0][0] if expected else "pass"), result.error
    assert result.findings("level", "newest", "age_seconds") == expected


@cases(
    {
        "empty": (freshness([]), "."),
        "all null": (freshness([None]), "."),
        "where": (freshness(["2024-03-13 11:00"], config={"where": "1 = 0"}), "."),
        "no groups": (freshness([], group_by="at"), "."),
        "all future": (freshness(["2099-01-01"]), ", except in the future."),
    }
)
def test_no_timestamp_fails(result, given, expected):
    assert result.status == "fail"
    assert result.messages == [f"orders: no timestamp was found in at{expected}"]


@case(
    freshness(
        Table("at timestamp, shop text", [("2024-03-13 11:00", "a"), ("2024-03-13 02:30", "b")]),
        group_by="shop",
    )
)
def test_each_group_is_judged(result):
    assert result.said == [
        "WARN orders (shop = b): the newest at is Wed 2024-03-13 02:30, 9.5 hours ago;"
        " warn_after is 6 hours."
    ]


@cases(
    {
        "order": (
            freshness([], warn_after="3 days"),
            "warn_after must be at most fail_after (2 days)",
        ),
        "no column": (
            freshness([], timestamp_column=None),
            "timestamp_column must be a column name",
        ),
    }
)
def test_a_wrong_argument_is_named(result, given, expected):
    assert f"tidegauge.freshness on orders: {expected}" in result.error
