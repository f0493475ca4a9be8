"""What `column_anomaly` sees inside the rows, and in which segment."""

import datetime as dt
import math

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, declare

pytestmark = pytest.mark.stand_in
COLUMNS = "t date, region text, amount double, note text, paid boolean, quantity integer"
REGIONS = ["canada", "chile", "france", "japan", "kenya"]
WHEN = "on Tue 2024-03-12"


def orders(change=lambda row, i: {}, days=21, last=YESTERDAY, changed=1):
    """100 rows a day, 20 to a region. `change` gives the values that differ on the last days."""
    rows = []
    for back in range(days):
        for i in range(100 if back < changed else 20):
            row = {
                "region": REGIONS[i % 5],
                "amount": [1, 4][i // 5 % 2],
                "note": "abcd"[i % 4],
                "paid": i % 20 != 0,
                "quantity": 1 + i // 5 % 4,
            }
            row |= change(row, i) if back < changed else {}
            rows.append((last - dt.timedelta(back), *row.values()))
    return Table(COLUMNS, rows, [1] * 100 * changed + [5] * 20 * (days - changed))


def watch(change, **arguments):
    return Case("column_anomaly", orders(change), timestamp_column="t", **arguments)


def in_canada(factor):
    return lambda row, i: (
        {"amount": factor and row["amount"] * factor} if row["region"] == "canada" else {}
    )


def blank(row, i):
    return {"note": ["", "  "][i % 2]} if i < 40 else {}


@cases(
    {
        "nothing": (watch(lambda row, i: {}, segments=["region", "note"]), []),
        "blank": (watch(blank), [f"note: blank in 40 of 100 rows (40%) {WHEN}, expected 0%."]),
        "left alone": (watch(blank, exclude_metrics="Blank_Share"), []),
        "all NaN": (
            watch(lambda row, i: {"amount": math.nan}),
            [f"amount: NaN or infinite in 100 of 100 rows (100%) {WHEN}, expected 0%."],
        ),
        "half infinite": (
            watch(lambda row, i: {"amount": math.inf} if i < 50 else {}),
            [f"amount: NaN or infinite in 50 of 100 rows (50%) {WHEN}, expected 0%."],
        ),
        "flipped": (
            watch(lambda row, i: {"paid": not row["paid"]}),
            [f"paid: true in 5 of 100 rows (5%) {WHEN}, expected 95%."],
        ),
        "negated": (
            watch(lambda row, i: {"amount": -row["amount"]}),
            [f"amount: negative in 100 of 100 rows (100%) {WHEN}, expected 0%."],
        ),
        "one number": (
            watch(lambda row, i: {"amount": 2}),
            [f"amount: one size for all 100 rows {WHEN}, where they usually scatter by a factor of 2."],
        ),
        "cents, somewhere": (
            watch(in_canada(100)),
            [f"amount: typically 5.02 {WHEN}, expected 2; about 2.5 times as large."],
        ),
        "cents, in a segment": (
            watch(in_canada(100), segments=["note", "region"]),
            [f"amount (region = canada): typically 200 {WHEN}, expected 2; about 100 times as large. Other regions are normal."],
        ),
        "a third dearer": (
            watch(in_canada(1.35), segments="region"),
            [f"amount (region = canada): typically 2.7 {WHEN}, expected 2; about 1.4 times as large. Other regions are normal."],
        ),
        "NULL in a segment": (
            watch(in_canada(None), segments="region"),
            [f"amount (region = canada): NULL in 20 of 20 rows (100%) {WHEN}, expected 0%. Other regions are normal."],
        ),
        "cents everywhere": (
            watch(lambda row, i: {"amount": 100 * row["amount"]}, segments="region"),
            [f"amount: typically 200 {WHEN}, expected 2; about 100 times as large."],
        ),
    },
    core=2,
)  # fmt: skip
def test_one_fault_is_one_finding(result, given, expected):
    assert result.status != "error", result.error
    assert result.said == [f"WARN orders.{sentence}" for sentence in expected]


@case(watch(in_canada(100), segments="region"))
def test_a_finding_has_its_segment(result):
    assert result.findings("column_name", "metric", "slice_column", "slice_value", "observed") == [
        ("amount", "magnitude", "region", "canada", pytest.approx(200))
    ]


@cases(
    {
        "metric": (
            watch(blank, exclude_metrics="blanks"),
            "each of exclude_metrics must be nan_share,",
        ),
        "segments": (
            watch(blank, segments=["t", "region", "amount", "note", "paid", "quantity"]),
            "segments must be at most 5 columns; got 6",
        ),
    }
)
def test_a_wrong_argument_is_named(result, given, expected):
    assert expected in result.error


def test_too_many_columns_times_values_are_refused(project):
    columns = ", ".join(f"c{i} integer" for i in range(60))
    rows = [(YESTERDAY, *[i] * 60) for i in range(100)]
    project.load(orders=Table(f"t date, {columns}", rows, [10] * 100))
    project.test_sources(
        orders=[declare("column_anomaly", "c", timestamp_column="t", segments="c0")]
    )
    message = project.dbt("test", at=CLOCK, code=1).results["c"]["message"]
    assert "must be at most 5,000; got 60 times 100." in " ".join(message.split())


def test_one_segment_can_be_snoozed_and_accepted(project):
    def two_faults(row, i):
        return {"amount": row["amount"] * 100} if row["region"] in ("canada", "japan") else {}

    def named(at):
        said = project.dbt("test", at=at).said
        return [line.split("(")[1].split(")")[0] for line in said if line.startswith("WARN")]

    project.load(orders=orders(two_faults, last=CLOCK.date(), changed=2))
    project.test_sources(
        orders=[declare("column_anomaly", timestamp_column="t", segments="region")]
    )
    assert named(CLOCK) == ["region = canada", "region = japan"]
    [replayed] = [row for row in project.backtest(at=CLOCK) if row["level"] == "warn"]
    assert "(region = canada)" in replayed["message"] and "(region = japan)" in replayed["message"]

    day = str(YESTERDAY)
    project.tidegauge("snooze", "--group", "region=japan", "--from", day, "--to", day, at=CLOCK)
    assert named(CLOCK) == ["region = canada"]
    project.tidegauge(
        "accept", "--group", "column_name=amount", "--group", "region=canada", at=CLOCK
    )
    assert named(CLOCK + dt.timedelta(1)) == ["region = japan"]
