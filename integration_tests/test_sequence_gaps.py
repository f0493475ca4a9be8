import itertools
import math
import random
from decimal import Decimal
from fractions import Fraction

import pytest

from harness import Case, Table, case, cases

pytestmark = pytest.mark.stand_in
LOWEST, HIGHEST = -(2**63), 2**63 - 1


def sequence_gaps(values, kind="bigint", **arguments):
    table = values if isinstance(values, Table) else Table({"id": kind}, values)
    return Case("has_no_sequence_gaps", table, **{"column_name": "id", **arguments})


TENTHS = [i * 0.1 for i in range(1, 101)]


@cases(
    {
        "one": (sequence_gaps([1001, 1003]), [(1002, 1002, 1)]),
        "step": (sequence_gaps([100, 110, 115, 130], step=10), [(120, 120, 1)]),
        "step as text": (sequence_gaps([100, 130], step=" 10 "), [(110, 120, 2)]),
        "negative": (sequence_gaps([-3, -1, 0, 2]), [(-2, -2, 1), (1, 1, 1)]),
        "negative step": (sequence_gaps([-15, -5, 5], step=10), []),
        "tenths": (sequence_gaps(TENTHS, "double", step=0.1), []),
        "summed tenths": (sequence_gaps(itertools.accumulate([0.1] * 500), "double", step=0.1), []),
        "single floats": (sequence_gaps(TENTHS, "float", step=0.1), []),
        "nan": (sequence_gaps([1.0, math.nan, math.inf, 3.0], "double"), [(2, 2, 1)]),
        "past a float": (
            sequence_gaps([2**53, 2**53 + 2]),
            [(2**53 + 1, 2**53 + 1, 1)],
        ),
        "vast": (sequence_gaps([1, 9 * 10**18]), [(2, 9 * 10**18 - 1, 9 * 10**18 - 2)]),
        "whole range": (
            sequence_gaps([LOWEST, LOWEST, HIGHEST, HIGHEST]),
            [(LOWEST + 1, HIGHEST - 1, 2**64 - 2)],
        ),
        "empty": (sequence_gaps([]), []),
        "one row": (sequence_gaps([7]), []),
        "all null": (sequence_gaps([None, None]), []),
        "accepted": (
            sequence_gaps([1, 10], accepted_gaps=[2, {"from": 5, "to": "7"}]),
            [(3, 4, 2), (8, 9, 2)],
        ),
        "accepted ids": (
            sequence_gaps(["A-01", "A-03", "B-01", "B-03"], "text", accepted_gaps="A-02"),
            [(2, 2, 1)],
        ),
        "where": (sequence_gaps([1, 2, 3, 9], config={"where": "id <> 2 and id < 9"}), [(2, 2, 1)]),
    }
)
def test_gaps(result, given, expected):
    assert result.status == ("fail" if expected else "pass"), result.error
    assert result.findings("gap_start", "gap_end", "missing") == expected


@pytest.mark.core
@case(sequence_gaps([1, 2, 6]))
def test_a_gap_names_its_missing_range(result):
    assert result.findings("level", "gap_start", "gap_end", "missing") == [("fail", 3, 5, 3)]
    assert result.said == ["FAIL orders.id: 3 to 5 are missing (3 values), between 2 and 6."]


@pytest.mark.core
@case(sequence_gaps(["INV-000122", " INV-000124", "CRN-000007", "draft"], "text"))
def test_a_text_id_is_spelt_as_the_user_would(result):
    assert result.said == [
        "FAIL orders.id: INV-000123 is missing, between INV-000122 and INV-000124.",
        "NOTE orders: 1 values of id do not end in a number and were not checked.",
    ]


@case(sequence_gaps(["a", "b"], "text"))
def test_text_without_numbers_does_not_pass_silently(result):
    assert result.status == "warn"
    assert result.messages == [
        "orders: all 2 values of id do not end in a number, so nothing was checked."
    ]


GROUPED = [("a", 1), ("a", 2), ("a", 4), ("b", 1), ("b", 2), ("b", 3), ("c", 10), ("c", 11)]


@case(sequence_gaps(Table("shop text, id integer", GROUPED), group_by="shop"))
def test_each_group_is_bounded_by_its_own_values(result):
    assert result.findings("shop", "gap_start") == [("a", 3)]
    assert result.messages == ["orders.id (shop = a): 3 is missing, between 2 and 4."]


AWKWARD = "it's \\ 100% */ ${x} {{ y }}"


@pytest.mark.core
@case(
    sequence_gaps(
        Table(
            {"level": "text", "Shop Näme": "integer", "order": "bigint"},
            [(name, 5, n) for name in (None, "", "NULL", AWKWARD) for n in (1, 3)],
        ),
        column_name="ORDER",
        group_by=["level", "shop näme"],
    )
)
def test_groups_keep_their_names_and_values(result, project):
    assert result.findings("source_level", project.engine.kept("Shop Näme"), "level") == [
        (name, 5, "fail") for name in ("", "NULL", AWKWARD, None)
    ]


NOTED = Table("id bigint, message text", [(1001, "a"), (1001, "b"), (1003, "c"), (None, "d")])


@cases(
    {
        "duplicates": (sequence_gaps(NOTED, report="ROWS"), [(1001, 1002), (1001, 1002)]),
        "step": (
            sequence_gaps([100, 110, 115, 130], step=10, report="rows"),
            [(110, 120), (115, 120)],
        ),
        "ids": (sequence_gaps(["A1", "A3", "B1", "B2"], "text", report="rows"), [("A1", 2)]),
        "cut in two": (sequence_gaps([1, 9], report="rows", accepted_gaps=[5]), [(1, 2)]),
        "none": (sequence_gaps([1, 2], report="rows"), []),
    }
)
def test_report_rows_gives_the_rows_before_a_gap(result, given, expected):
    assert result.status == ("fail" if expected else "pass"), result.error
    assert result.findings("id", "gap_start") == expected


@pytest.mark.core
@case(sequence_gaps(NOTED, report="rows"))
def test_reported_rows_keep_a_clashing_column(result):
    assert result.findings("source_message") == [("a",), ("b",)]


@pytest.mark.core
@cases(
    {
        "sparse": (sequence_gaps(range(0, 300 * 70001, 70001)), 299),
        "after a dense start": (sequence_gaps([*range(2500), *range(2501, 2901, 2)]), 200),
    }
)
def test_past_100_findings_the_count_is_still_the_full_one(result, given, expected):
    assert result.failures == len(result.rows) == expected
    assert result.said[5] == f"orders: and {expected - 5} more; --store-failures keeps them all."


@cases(
    {
        "zero": (sequence_gaps([1], step=0), "step must be a positive number; got 0."),
        "negative": (sequence_gaps([1], step=-1), "step must be a positive number; got -1."),
        "true": (sequence_gaps([1], step=True), "step must be a positive number; got true."),
        "text": (sequence_gaps([1], step="abc"), 'step must be a positive number; got "abc".'),
        "report": (sequence_gaps([1], report="all"), 'report must be gaps or rows; got "all".'),
        "unknown": (
            sequence_gaps([1], steps=2),
            "each argument must be column_name, step, group_by, report, accepted_gaps or"
            ' partition_filter_on; got "steps".',
        ),
        "column": (
            sequence_gaps([1], group_by="shp"),
            'group_by must be one of its columns (id); got "shp".',
        ),
        "type": (sequence_gaps([], "date"), "column_name must be a column of numbers, or text"),
        "backwards": (
            sequence_gaps([1], accepted_gaps=[{"from": 5, "to": 2}]),
            "accepted_gaps must be ranges that run forwards",
        ),
    }
)
def test_a_wrong_argument_is_named(result, given, expected):
    assert result.status == "error"
    assert "Compilation Error" in result.error
    assert f"tidegauge.has_no_sequence_gaps on orders: {expected}" in result.error


def oracle(rows, step, accepted):
    """(group, first, last, how many) for each gap, by exact fractions."""
    step = Fraction(str(step))
    skipped = {math.floor(Fraction(str(value)) / step) for value in accepted}
    found = []
    for group in {group for group, _ in rows}:
        values = [value for g, value in rows if g == group and value is not None]
        present = sorted({math.floor(Fraction(str(value)) / step) for value in values})
        for low, high in itertools.pairwise(present):
            fences = [low, *sorted(n for n in skipped if low < n < high), high]
            found += [
                (group, (a + 1) * step, (b - 1) * step, b - a - 1)
                for a, b in itertools.pairwise(fences)
                if b - a > 1
            ]
    return found


def random_case(seed):
    rng = random.Random(seed)
    kind, step, starts = [
        ("bigint", 1, [-70, 0, 2**31, LOWEST, HIGHEST - 299]),
        ("bigint", rng.choice([2, 7, 10]), [-150, LOWEST, HIGHEST - 299]),
        ("integer", rng.choice([0.5, 2.5]), [-150]),
        ("decimal(12,2)", rng.choice([0.1, 0.25, 0.03, 1]), [-150, 10**7]),
        ("double", rng.choice([0.1, 0.05, 0.3]), [-150, 10**5]),
    ][seed % 5]
    scale = 1 if "int" in kind else Decimal("0.01")
    rows = []
    for group in ["a", "b", None]:
        for start in rng.sample(starts, min(2, len(starts))):
            keep = rng.choice([0.05, 0.6, 0.99])
            values = [(start + i) * scale for i in range(300) if rng.random() < keep]
            rows += [(group, value) for value in [*values, *values[:5], None]]
    rng.shuffle(rows)
    accepted = [str((rng.choice(starts) + rng.randrange(300)) * scale) for _ in range(seed % 3 * 8)]
    table = Table({"shop": "text", "id": kind}, rows)
    given = sequence_gaps(table, step=step, group_by="shop", accepted_gaps=accepted)
    return given, oracle(rows, step, accepted)


@cases({f"seed {seed}": random_case(seed) for seed in range(20)}, core=5)
def test_gaps_agree_with_the_oracle(result, given, expected):
    assert result.status != "error", result.error
    found = [
        (shop, Fraction(first), Fraction(last), int(missing))
        for shop, first, last, missing in result.findings("shop", "gap_start", "gap_end", "missing")
    ]
    assert sorted(found, key=str) == sorted(expected, key=str)
