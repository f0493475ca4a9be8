import datetime as dt
import random
from statistics import mean, pstdev

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, declare

pytestmark = pytest.mark.stand_in
COLUMNS = "day date, shop text, amount double"
MEAN = {"metric": "mean", "column": "amount"}
NEXT_DAY = CLOCK + dt.timedelta(1)


def sales(last=YESTERDAY, **amounts):
    """A row a day for each shop, ending on `last`; None is no row."""
    rows = [
        (last - dt.timedelta(back), shop, amount)
        for shop, own in amounts.items()
        for back, amount in enumerate(reversed(own))
        if amount is not None
    ]
    return Table(COLUMNS, rows)


def daily(table, *checks, **arguments):
    return Case("metrics", table, **{"checks": checks, "timestamp_column": "day", **arguments})


def held(amounts, anomaly, **more):
    return daily(sales(a=amounts), {**MEAN, "anomaly": anomaly, **more})


@pytest.mark.real_dbt
@case(
    daily(
        sales(a=[10] * 10 + [30], b=[50] * 11),
        {**MEAN, "anomaly": "auto"},
        {"metric": "uniqueness", "column": "amount", "min": 1},
        {"metric": "maximum", "column": "amount", "max": 40, "level": "warn"},
        group_by="shop",
    )
)
def test_each_group_is_judged_on_its_newest_bucket(result):
    assert result.said == [
        "FAIL orders (shop = a): mean of amount is 30 on Tue 2024-03-12, expected 10 (normal: 9 to 11).",
        "WARN orders (shop = b): maximum of amount is 50 on Tue 2024-03-12, over max (40).",
    ], result.error
    assert result.findings("shop", "bucket_start", "metric", "value") == [
        ("a", "2024-03-12", "mean", 30),
        ("b", "2024-03-12", "maximum", 50),
    ]


HALF = {"relative": 0.5}


@cases(
    {
        "only the newest": (daily(sales(a=[99, 1]), {**MEAN, "max": 5}), []),
        "judge_last": (daily(sales(a=[99, 1]), {**MEAN, "max": 5}, judge_last=2), [99]),
        "today is unfinished": (daily(sales(CLOCK.date(), a=[1, 99]), {**MEAN, "max": 5}), []),
        "a week": (
            daily(sales(a=[7] * 9), {"metric": "sum", "column": "amount", "max": 5}, bucket="week"),
            [49],
        ),
        "relative": (held([100, 30], HALF), [30]),
        "the third day": (held([100] * 10 + [30] * 3, HALF), [30]),
        "the third day of auto": (held([100] * 10 + [30] * 3, "auto"), [30]),
        "the day after": (held([100] * 10 + [30] * 3 + [100], HALF), []),
        "what broke a bound is not learnt": (held([100, 1000, 1000, 100], HALF, max=500), []),
        "growth": (held(list(range(100, 500, 10)), {"absolute": 15}), []),
        "weekends": (
            daily(
                sales(a=[100, 100, 100, 30, 30, 100, 100] * 6),
                {**MEAN, "anomaly": "auto"},
                judge_last=7,
            ),
            [],
        ),
        "deviations": (held([9, 10, 11, 10, 20], {"deviations": 3}), [20]),
        "excluded days are not learnt": (
            daily(sales(a=[100, 30, 100]), {**MEAN, "anomaly": HALF}, exclude="2024-03-11"),
            [],
        ),
        "a date's maximum": (
            daily(sales(a=[1]), {"metric": "maximum", "column": "day", "max": "2024-03-11"}),
            [1710201600],
        ),
        "groups of a whole table": (
            Case(
                "metrics",
                sales(a=[1, 3], b=[9]),
                checks=[
                    {**MEAN, "max": 1.5},
                    {"metric": "histogram", "column": "amount", "max": 1},
                ],
                group_by="shop",
            ),
            [2, 2, 9],
        ),
    }
)
def test_what_is_flagged(result, given, expected):
    assert result.status == ("fail" if expected else "pass"), result.error
    assert [value for (value,) in result.findings("value")] == expected


@cases(
    {
        "empty": (
            daily(sales(a=[1, None]), {**MEAN, "min": 5}),
            "NOTE orders: 2024-03-12 is empty, so not judged.",
        ),
        "learning": (
            held([1, 99], "auto"),
            "NOTE orders: still learning, so not judged against history: mean of amount.",
        ),
        "no groups": (
            Case("metrics", sales(), checks=[MEAN], group_by="shop"),
            "WARN orders: has no rows, so no group was judged.",
        ),
    }
)
def test_what_is_not_judged_is_said(result, given, expected):
    assert result.said == [expected], result.error


GONE, TEXT = {"metric": "completeness", "column": "email"}, {"metric": "sum", "column": "shop"}


@cases(
    {
        "whole": (
            Case("metrics", sales(a=[9]), checks=[GONE, {**MEAN, "max": 5}]),
            ["completeness", "mean"],
        ),
        "by bucket": (
            daily(sales(a=[9]), GONE, TEXT, {**MEAN, "max": 5}),
            ["completeness", "mean", "sum"],
        ),
        "alone": (daily(sales(a=[9]), GONE, group_by="shop"), ["completeness"]),
    }
)
def test_a_broken_check_fails_alone(result, given, expected):
    assert result.findings("metric", "level") == [(metric, "fail") for metric in expected], (
        result.error
    )
    assert (
        result.messages[0]
        == "orders: completeness of email cannot be measured: there is no column email."
    )


@cases(
    {
        "partitions": (
            daily(sales(), MEAN, partition_by="day"),
            "timestamp_column and partition_by cannot be used together",
        ),
        "no time": (
            Case("metrics", sales(), checks=[MEAN], delay="1 day"),
            "delay needs a timestamp_column",
        ),
    }
)
def test_a_wrong_argument_is_named(result, given, expected):
    assert f"tidegauge.metrics on orders: {expected}" in result.error


@pytest.mark.real_dbt
def test_each_bucket_and_group_has_the_values_of_its_own_rows(project):
    rng = random.Random(5)
    days = [YESTERDAY - dt.timedelta(back) for back in range(4)]
    rows = [(rng.choice(days), rng.choice(["a", "b'|,"]), rng.randrange(6)) for _ in range(120)]
    oracles = {
        "mean": mean,
        "standard_deviation": pstdev,
        "count_distinct": lambda values: len(set(values)),
        "minimum": min,
    }
    project.load(orders=Table(COLUMNS, rows))
    checks = [{"metric": metric, "column": "amount"} for metric in oracles]
    project.test_sources(
        orders=[declare("metrics", checks=checks, timestamp_column="day", group_by="shop")]
    )
    found = project.backtest(at=CLOCK)
    assert {(row["group"], row["bucket_start"]): float(row["observed"]) for row in found} == {
        (f"{metric} of amount, {shop}", str(day)): pytest.approx(
            oracle([row[2] for row in rows if row[:2] == (day, shop)])
        )
        for day, shop, _ in rows
        for metric, oracle in oracles.items()
    }


def test_earlier_buckets_come_from_the_store_and_a_change_can_be_accepted(project):
    checks = [{**MEAN, "anomaly": "auto"}]
    project.load(orders=sales(a=[10] * 12))
    project.test_sources(orders=[declare("metrics", "m", checks=checks, timestamp_column="day")])
    assert project.dbt("test", at=CLOCK).said == []
    project.load(orders=sales(CLOCK.date(), a=[10, 10, 30]))
    assert project.dbt("test", at=NEXT_DAY, code=1).said == [
        "FAIL raw.orders: mean of amount is 30 on Wed 2024-03-13, expected 10 (normal: 9 to 11)."
    ]
    assert project.rows("select value from {schema}.tidegauge_metric_history order by 1") == [
        (10,),
        (30,),
    ]
    project.tidegauge("accept", at=NEXT_DAY)
    assert project.dbt("test", at=NEXT_DAY).statuses == {"m": "pass"}


def test_each_group_of_a_whole_table_has_its_own_history(project):
    test = declare("metrics", checks=[{**MEAN, "anomaly": HALF}], group_by="shop")
    project.load(orders=sales(a=[10], b=[100]))
    project.test_sources(orders=[test])
    project.dbt("test", at=CLOCK)
    project.load(orders=sales(a=[100], b=[100]))
    assert project.dbt("test", at=NEXT_DAY, code=1).said == [
        "FAIL raw.orders (shop = a): mean of amount is 100, expected 10 (normal: 5 to 15)."
    ]
    instances = "select distinct instance from {schema}.tidegauge_metric_history order by 1"
    assert project.rows(instances) == [("amount (shop = a)",), ("amount (shop = b)",)]


def test_too_many_groups_are_refused(project):
    project.load(orders=sales(a=[1], b=[1], c=[1]))
    project.test_sources(
        orders=[
            declare("metrics", "whole", checks=[MEAN], group_by="shop"),
            declare("metrics", "daily", checks=[MEAN], group_by="shop", timestamp_column="day"),
            declare("freshness", "learnt", group_by="shop", timestamp_column="day"),
        ]
    )
    run = project.dbt("test", at=CLOCK, code=1, tidegauge_max_groups=2)
    refusal = "at most 2 groups (the var tidegauge_max_groups); got 3"
    assert {name for name, one in run.results.items() if refusal in one["message"]} == {
        "whole",
        "daily",
        "learnt",
    }
