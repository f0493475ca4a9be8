import datetime as dt
import math
import random
from statistics import geometric_mean

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, declare

pytestmark = pytest.mark.stand_in
COLUMNS = "created_at timestamp, price double, email text, shop text, customer_id bigint"
NEXT_DAY = CLOCK + dt.timedelta(1)
NORMAL = {"price": [10, 40], "email": ["a", "b", "c", "d"], "shop": ["x", "y"], "customer_id": [7]}
CENTS = {"price": [1000, 4000]}


def shop(*newest, days=20, last=YESTERDAY, rows=25):
    """So many normal days, then one for each of the `newest`: the values that differ, or None for
    a day without rows. A day has 4 rows, each repeated."""
    listed = []
    for back, changes in enumerate(reversed([{}] * days + list(newest))):
        noon = dt.datetime.combine(last - dt.timedelta(back), dt.time(12))
        if changes is not None:
            columns = (NORMAL | changes).values()
            listed += [(noon, *(own[i % len(own)] for own in columns)) for i in range(4)]
    return Table(COLUMNS, listed, [rows] * len(listed))


def watch(table, **arguments):
    return Case("column_anomaly", table, **{"timestamp_column": "created_at", **arguments})


def watched(project, table, **arguments):
    project.load(orders=table)
    test = declare("column_anomaly", "columns", timestamp_column="created_at", **arguments)
    project.test_sources(orders=[test])


@case(watch(shop({**CENTS, "email": [None, "a", "b", "c"], "shop": ["x"]})))
def test_each_finding_says_what_is_wrong(result):
    assert result.status == "warn", result.error
    assert result.said == [
        "WARN orders.price: typically 2,000 on Tue 2024-03-12, expected 20; about 100 times as large.",
        "WARN orders.email: NULL in 25 of 100 rows (25%) on Tue 2024-03-12, expected 0%.",
        "WARN orders.shop: one value in 100 rows on Tue 2024-03-12, expected 2.",
    ]
    assert result.findings("column_name", "bucket_start", "metric", "observed", "expected") == [
        ("email", "2024-03-12", "null_share", 0.25, 0),
        ("price", "2024-03-12", "magnitude", pytest.approx(2000), pytest.approx(20)),
        ("shop", "2024-03-12", "variety", 1, pytest.approx(2)),
    ]


NULLS = {"email": [None]}
WEEK = [{}, {}, {}, NULLS, NULLS, {}, {}]  # Wednesday to Tuesday
PRICE, EMAIL = [("warn", "price", "magnitude")], [("warn", "email", "null_share")]


@cases(
    {
        "normal": (watch(shop({})), []),
        "a few values that wander down to one": (
            watch(
                shop(
                    *[{"shop": list("wxyz")[: 2 + i % 3]} for i in range(40)],
                    {"shop": ["x"]},
                    days=0,
                )
            ),
            [],
        ),
        "zeros": (watch(shop({"price": [0, 0, 10, 40]})), [("warn", "price", "zero_share")]),
        "all zeros": (watch(shop({"price": [0]})), [("warn", "price", "zero_share")]),
        "all NULL": (watch(shop(NULLS)), EMAIL),
        "smaller": (watch(shop({"price": [0.1, 0.4]})), PRICE),
        "under the floor": (watch(shop({"price": [14, 56]})), []),
        "a NaN hides nothing": (
            watch(shop({"price": [1000, 4000, math.nan, math.inf]})),
            [*PRICE, ("warn", "price", "nan_share")],
        ),
        "a key's size is not watched": (watch(shop({"customer_id": [70000]})), []),
        "its NULLs are": (
            watch(shop({"customer_id": [None]})),
            [("warn", "customer_id", "null_share")],
        ),
        "the third day": (watch(shop(CENTS, CENTS, CENTS)), PRICE),
        "the tenth day": (watch(shop(*[NULLS] * 10, days=30)), EMAIL),
        "the day after": (watch(shop(CENTS, CENTS, CENTS, {})), []),
        "a lasting change is followed": (watch(shop(*[CENTS] * 20, days=30)), []),
        "a weekly pattern": (watch(shop(*WEEK * 5, days=0), judge_last=7), []),
        "on the wrong weekday": (watch(shop(*(WEEK * 5)[:-1], NULLS, days=0)), EMAIL),
        "one row says little": (watch(shop({"email": [None, "a", "b", "c"]}, rows=1)), []),
        "level": (watch(shop(CENTS), level="FAIL"), [("fail", "price", "magnitude")]),
        "columns": (watch(shop(CENTS | NULLS), columns=["EMAIL"]), EMAIL),
        "on a column": (watch(shop(CENTS | NULLS), column_name="price"), PRICE),
        "exclude_columns": (watch(shop(CENTS | NULLS), exclude_columns=["Price", "gone"]), EMAIL),
        "delay": (watch(shop(CENTS, {}), delay="1 day"), PRICE),
        "judge_last": (watch(shop(CENTS, {}), judge_last=2), PRICE),
        "day_ends": (watch(shop({}, CENTS, last=CLOCK.date()), day_ends="11:00"), []),
        "timezone": (watch(shop({}, CENTS), timezone="Pacific/Kiritimati"), PRICE),
        "weeks": (watch(shop(*[CENTS] * 9, days=70), bucket="week"), PRICE),
    }
)
def test_what_is_flagged(result, given, expected):
    assert result.status == (expected[0][0] if expected else "pass"), result.error
    assert result.findings("level", "column_name", "metric") == expected


@cases(
    {
        "young": (
            watch(shop(CENTS, days=6)),
            "still learning its columns; it needs 7 days of history.",
        ),
        "empty": (watch(shop(None)), "2024-03-12 is empty, so not judged."),
        "no rows at all": (watch(Table(COLUMNS, [])), "2024-03-12 is empty, so not judged."),
        "excluded": (
            watch(shop(CENTS), exclude="2024-03-12"),
            "2024-03-12 is excluded or snoozed, so not judged.",
        ),
        "a column that was NULL until now": (
            watch(shop(*[{"price": [None]}] * 9, {}, days=0)),
            "still learning price; it needs 7 days of history.",
        ),
        "placeholders": (
            watch(Table(COLUMNS, [*shop({}).rows, ("9999-12-31", 1, "a", "x", 1)])),
            "left out 1 row whose created_at is a placeholder for never or for ever.",
        ),
    }
)
def test_what_is_not_judged_is_said(result, given, expected):
    assert (result.status, result.said) == ("pass", [f"NOTE orders: {expected}"]), result.error


@cases(
    {
        "no time": (
            watch(shop(), timestamp_column=None, segments=["shop"]),
            "segments needs a timestamp_column",
        ),
        "hours": (watch(shop(), bucket="hour"), 'bucket must be day, week or month; got "hour"'),
        "column": (watch(shop(), columns="cost"), "columns must be one of its columns"),
        "none left": (
            watch(shop(), columns="price", exclude_columns="price"),
            "it takes from 1 to 1,000 columns, and has 0",
        ),
    }
)
def test_a_wrong_argument_is_named(result, given, expected):
    assert f"tidegauge.column_anomaly on orders: {expected}" in result.error


@pytest.mark.real_dbt
def test_stored_buckets_spare_the_scan_until_the_past_changes(project):
    def run(table, *more):
        project.load(orders=table)
        said = project.dbt("test", *more, at=NEXT_DAY).said
        return len(
            [
                sql
                for sql in project.statements("columns")
                if "table_rows" in sql and "The query that" not in sql
            ]
        ), said

    today = CLOCK.date()
    watched(project, shop())
    project.dbt("test", at=CLOCK)

    # Only the store can know that prices used to be 20.
    recent = shop({}, {}, CENTS, days=0, last=today)
    sentence = "WARN raw.orders.price: typically 2,000 on Wed 2024-03-13, expected 20; about 100 times as large."
    assert run(recent) == (2, [sentence])  # a flagged test reads again, to be sure

    assert run(shop({}, {}, {}, days=0, last=today)) == (1, [])
    assert run(shop({}, {}, {}, days=0, last=today)) == (1, [])
    scans, [said] = run(shop(*[CENTS] * 21, days=0, last=today))
    assert (scans, said[:67]) == (
        2,
        "WARN raw.orders.price: 21 past days were restated, typically from 2",
    )


def test_stored_buckets_give_a_full_reads_verdict(project):
    rng = random.Random(13)
    days = [
        {
            "price": [rng.lognormvariate(3, 0.2) * rng.choice([1] * 9 + [100]) for _ in range(4)],
            "email": [rng.choice("abcdefgh") for _ in range(4)],
        }
        for _ in range(30)
    ]
    days[-1] = {"price": [5e6, 6e6, 7e6, 8e6], "email": [None]}
    watched(project, shop(*days, days=0, last=CLOCK.date()))
    project.dbt("test", at=CLOCK - dt.timedelta(5))
    query = (
        "select column_name, observed, expected from {schema}_dbt_test__audit.columns order by 1"
    )
    project.dbt("test", "--store-failures", at=NEXT_DAY)
    stored = project.rows(query)
    assert [row[:2] for row in stored] == [
        ("email", 1),
        ("price", pytest.approx(geometric_mean(days[-1]["price"]))),
    ]
    replayed = project.backtest("--from", "2024-03-13", at=NEXT_DAY)
    assert [
        (row["group"], pytest.approx(float(row["observed"])), pytest.approx(float(row["expected"])))
        for row in replayed
        if row["level"] == "warn"
    ] == stored
    assert [row["group"] for row in replayed] == ["customer_id", "email", "price", "shop"]


def test_snooze_accept_and_prune(project):
    watched(project, shop(CENTS, CENTS, last=CLOCK.date()))
    assert project.dbt("test", at=CLOCK).statuses == {"columns": "warn"}
    project.tidegauge("accept", at=CLOCK)
    assert project.dbt("test", at=NEXT_DAY).said == []

    project.tidegauge("snooze", "--from", "2024-03-13", "--to", "2024-03-13")
    said = project.dbt("test", at=NEXT_DAY).said
    assert said == ["NOTE raw.orders: 2024-03-13 is excluded or snoozed, so not judged."]


@pytest.mark.core
def test_a_whole_table_is_held_to_its_last_good_run(project):
    def run(cents, day):
        project.load(
            prices=Table("price double, size text", [(cents, "s"), (cents, "m")], [30, 30])
        )
        return project.dbt("test", at=CLOCK + dt.timedelta(day)).said

    project.test_sources(prices=[declare("column_anomaly", "columns")])
    run(5, 0)
    sentence = "WARN raw.prices.price: typically 500, expected 5; about 100 times as large."
    assert run(500, 1) == [sentence]


def test_a_whole_table_outlasts_a_prune_and_is_accepted(project):
    project.test_sources(prices=[declare("column_anomaly", "columns")])
    for price, at in (5, CLOCK - dt.timedelta(9)), (500, CLOCK):
        project.load(prices=Table("price double", [price], [60]))
        project.dbt("test", at=at)
    project.tidegauge("prune", "--keep", "1 day", at=CLOCK)
    assert project.dbt("test", at=CLOCK).statuses == {"columns": "warn"}
    project.tidegauge("accept", "--group", "column_name=price", at=CLOCK)
    assert project.dbt("test", at=NEXT_DAY).said == []


def test_prune_keeps_the_buckets_that_a_test_still_reads(project):
    count = "select count(*) as n, count(distinct bucket) as buckets from {schema}.tidegauge_observations where part > 0"
    watched(project, shop())
    project.dbt("test", at=CLOCK)
    project.dbt("test", at=CLOCK)
    assert project.rows(count) == [(20, 20)]
    project.tidegauge("prune", "--keep", "1 hour", at=CLOCK)
    assert project.rows(count) == [(20, 20)]
    project.tidegauge("prune", "--keep", "1 hour", at="2025-01-01")
    assert project.rows(count) == [(0, 0)]


@pytest.mark.only("duckdb", "postgres", "trino", reason="the stand-ins take minutes to parse it")
def test_500_columns_of_any_types(project):
    kinds = [
        "price",
        "email",
        "cast(price as decimal(9, 2))",
        "created_at",
        "price > 20",
        "customer_id",
    ]
    columns = [f"{kinds[i % 6]} as c{i}" for i in range(497)]
    project.load(rows_=shop(CENTS, days=8, rows=5))
    project.load(
        orders=f"select created_at, array[price] as prices, {', '.join(columns)}, price as final_price from {project.schema}.rows_"
    )
    project.test_sources(orders=[declare("column_anomaly", "wide", timestamp_column="created_at")])
    for _ in range(2):
        run = project.dbt("test", at=CLOCK)
        assert run.results["wide"]["failures"] == 83 * 3 + 1
    if project.engine.dialect != "postgres":  # where every type casts to text
        assert (
            run.said[-1]
            == "NOTE raw.orders: cannot judge the values of prices, which are not numbers or text; only their NULLs are watched."
        )
