"""A `group_by` that can be left on, with long tails and tiny groups."""

import datetime as dt
import random

import numpy as np
import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, declare

pytestmark = pytest.mark.stand_in
GROUPED = {"timestamp_column": "t", "count_column": "n", "group_by": "shop"}
BIG = [1000] * 40


def shops(**counts):
    rows = [
        (YESTERDAY - dt.timedelta(back), shop, int(n))
        for shop, listed in counts.items()
        for back, n in enumerate(reversed(listed))
    ]
    return Table("t date, shop text, n integer", [row for row in rows if row[2]])


def volume(other, **arguments):
    return Case("volume", shops(big=BIG, other=other), **GROUPED, **arguments)


SPARSE = "NOTE orders: 1 group is too sparse for a drop to show by the day; try `bucket: {}`."


@cases(
    {
        "it ordered once": (volume([500] + [0] * 30), "pass"),
        "usually absent": (volume([40, 0, 0, 40, 0] * 8), "pass"),
        "young and regular": (volume([40] * 9 + [0]), "fail"),
        "it missed one Tuesday": (volume([40] * 25 + [0] + [40] * 13 + [0]), "fail"),
        "it missed two": (volume([40] * 18 + ([0] + [40] * 6) * 3 + [0]), "pass"),
        "tiny and halved": (volume([8] * 39 + [4]), "pass"),
        "tiny and tripled": (volume([3] * 39 + [9]), "pass"),
        "a limit that was set is exact": (volume([8] * 39 + [4], warn=0.5), "warn"),
        "min_rows holds for all": (volume([500] + [0] * 30, min_rows=1), "fail"),
        "silent for a week": (volume([40] * 33 + [0] * 7), "fail"),
        "large and long silent": (volume([400] * 30 + [0] * 20), "fail"),
        "tiny groups of an empty table": (
            Case("volume", shops(**{f"s{i}": [5] * 20 + [0] for i in range(12)}), **GROUPED),
            "fail",
        ),
    }
)
def test_level(result, given, expected):
    assert result.status == expected, result.error or result.said


@case(volume([40] * 32 + [0] * 8))
def test_a_small_group_that_stays_silent_is_noted(result):
    assert result.said == ["NOTE orders: 1 group is long silent, so no longer expected."]


@case(volume([4] * 40))
def test_a_group_too_small_to_judge_is_noted(result):
    assert result.said == [SPARSE.format("week")]


@pytest.mark.real_dbt
@case(
    Case(
        "volume",
        shops(**{c: [200 * i] * 20 + [100 * i] for i, c in enumerate("abcdefg", 1)}),
        **GROUPED,
    )
)
def test_the_most_rows_lost_come_first(result):
    assert [line[len("FAIL orders (shop = ")] for line in result.said[:5]] == list("gfedc")


def test_no_day_of_tiny_random_groups_fails(project):
    rng = np.random.default_rng(7)
    tables = {
        f"p{size}": shops(**{f"s{i}": rng.poisson(size, 60) for i in range(20)})
        for size in (2, 5, 10)
    }
    project.load(**tables)
    project.test_sources(
        **{name: [declare("volume", name, **GROUPED, judge_last=6)] for name in tables}
    )
    assert set(project.dbt("test", at=CLOCK).statuses.values()) == {"pass"}


def test_what_is_expected_lies_between_its_bounds(project):
    rng, counts = random.Random(2), {}
    for shop in "abc":
        counts[shop] = [100 * rng.lognormvariate(0, 0.04) for _ in range(30)]
        counts[shop] += [
            n * share for share in (rng.choice([0.1, 0.5]), 1) for n in counts[shop][:7]
        ]
    project.load(orders=shops(**counts), one=shops(a=counts["a"]))
    project.test_sources(
        orders=[declare("volume", "groups", **GROUPED)],
        one=[declare("volume", "one", timestamp_column="t", count_column="n")],
    )
    rows = project.backtest("--from", YESTERDAY - dt.timedelta(13), at=CLOCK)
    assert len(rows) == 4 * 14 and sum(row["level"] == "fail" for row in rows) >= 12
    for row in rows:
        bounds = [
            float(row[name])
            for name in ("fail_low", "warn_low", "expected", "warn_high", "fail_high")
        ]
        assert bounds == sorted(bounds), row


def test_a_tiny_group_of_a_whole_table_may_change_by_a_few_rows(project):
    project.test_sources(orders=[declare("volume", "v", group_by="shop", count_column="n")])
    for counts, code in ((3, 5), 0), ((6, 5), 0), ((6, 50), 1):
        project.load(orders=shops(a=[counts[0]], b=[counts[1]]))
        run = project.dbt("test", code=code)
    assert [line[:27] for line in run.said] == ["FAIL raw.orders (shop = b):"]


def test_refit_names_the_regions_that_have_more_holidays(project):
    project.load(orders=shops(a=[5]))
    project.test_sources(orders=[declare("volume", "v", timestamp_column="t", holidays="GB")])
    assert (
        "its regions have more: GB-ENG, GB-NIR, GB-SCT, GB-WLS."
        in project.tidegauge("refit").stderr
    )
