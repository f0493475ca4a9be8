"""History that changed between two runs."""

import datetime as dt

import pytest

from harness import CLOCK, YESTERDAY, Table, declare

pytestmark = pytest.mark.stand_in
DAY = dt.timedelta(1)
COUNTED = {"timestamp_column": "t", "count_column": "n"}
ADVICE = " If that is meant, run `tidegauge accept`."
SETTLED = "from 2024-02-12 to 2024-03-12, where an earlier run saw"


def orders(count=lambda shop, back: 100, ahead=0):
    """Shops a, b and c for 30 days, and for `ahead` more. `back` counts the days before yesterday."""
    rows = [
        (YESTERDAY - DAY * back, shop, count(shop, back))
        for shop in "abc"
        for back in range(-ahead, 30)
    ]
    return Table("t date, shop text, n integer", [row for row in rows if row[2]])


def times(**factors):
    return orders(lambda shop, _: round(100 * factors.get(shop, factors.get("all", 1))))


def test_each_kind_of_change(project):
    changes = {
        "deleted": (times(all=0.1), {}),
        "doubled": (times(all=2), {}),
        "a_tenth": (times(all=0.9), {}),
        "less": (times(all=0.91), {}),
        "capped": (times(all=2), {"rewrites": "warn"}),
        "off": (times(all=2), {"rewrites": "pass"}),
        "drops": (times(all=2), {"direction": "drop"}),
        "excluded": (
            orders(lambda _, back: 900 if back in (10, 11) else 100),
            {"exclude": {"from": "2024-03-01", "to": "2024-03-02"}},
        ),
        "late_rows": (orders(lambda _, back: 120 if back in (1, 2) else 100), {"baseline": 330}),
        "updated": (
            orders(lambda _, back: 70 if back >= 3 else 900 if back < 0 else 100, 1),
            {"baseline": 300},
        ),
        "one_group": (times(c=0), {"group_by": "shop"}),
        "small_share": (times(c=0.75), {"group_by": "shop"}),
        "regrouped": (times(b=1.5, c=0.5), {"group_by": "shop"}),
    }
    project.test_sources(
        **{
            name: [declare("volume", name, **COUNTED, **more)]
            for name, (_, more) in changes.items()
        }
    )
    project.load(**dict.fromkeys(changes, orders()))
    project.dbt("test", at=CLOCK)
    project.load(**{name: table for name, (table, _) in changes.items()})
    said = "raw.{}: history was rewritten: {} n " + SETTLED + " {}" + ADVICE
    for _ in range(2):
        assert project.dbt("test", at=CLOCK, code=1).said == [
            "WARN " + said.format("a_tenth", "8,100", "9,000; 10% fewer."),
            "WARN " + said.format("capped", "18,000", "9,000; 100% more."),
            "FAIL " + said.format("deleted", "900", "9,000; 90% fewer."),
            "FAIL " + said.format("doubled", "18,000", "9,000; 100% more."),
            "FAIL "
            + said.format(
                "one_group", "6,000", "9,000; 33% fewer. Of those, shop = c went from 3,000 to 0."
            ),
            "WARN " + said.format("small_share (shop = c)", "2,250", "3,000; 25% fewer."),
        ]


def test_it_stands_until_it_is_repaired_or_accepted(project):
    names = "repaired", "accepted"
    project.test_sources(**{name: [declare("volume", name, **COUNTED)] for name in names})
    project.load(**dict.fromkeys(names, orders()))
    project.dbt("test", at=CLOCK)
    project.load(**dict.fromkeys(names, orders(lambda *_: 70, 20)))
    for days in 0, 20:
        assert project.dbt("test", at=CLOCK + DAY * days, code=1).statuses == dict.fromkeys(
            names, "fail"
        )
    later = CLOCK + DAY * 20
    project.load(repaired=orders(ahead=20))
    project.tidegauge("accept", "-s", "accepted", at=later)
    assert project.dbt("test", at=later).statuses == dict.fromkeys(names, "pass")
    project.load(accepted=orders(lambda *_: 140, 20))
    assert project.dbt("test", at=later, code=1).statuses == {
        "repaired": "pass",
        "accepted": "fail",
    }


@pytest.mark.real_dbt
def test_a_group_that_vanishes_from_a_rebuilt_table_is_named(project):
    project.test_sources(
        orders=[
            declare(
                "freshness", "fresh", timestamp_column="t", group_by="shop", fail_after="2 days"
            ),
            declare("volume", "rows", **COUNTED, group_by="shop", baseline=100),
        ]
    )
    project.load(orders=orders())
    project.dbt("test", at=CLOCK)
    project.load(orders=times(c=0))
    run = project.dbt("test", "--store-failures", at=CLOCK, code=1)
    assert (
        run.said[0]
        == f"WARN raw.orders (shop = c): has lost all the rows that an earlier run saw.{ADVICE}"
    )
    assert "shop = c went from 3,000 to 0." in run.said[1]
    assert project.rows("select level, shop from {schema}_dbt_test__audit.fresh") == [("warn", "c")]


def test_a_vanished_group_fails_when_stale_until_it_is_accepted(project):
    project.test_sources(
        orders=[
            declare(
                "freshness", "fresh", timestamp_column="t", group_by="shop", fail_after="2 days"
            )
        ]
    )
    project.load(orders=orders())
    project.dbt("test", at=CLOCK)
    project.load(orders=orders(lambda shop, _: shop != "c" and 100, 3))
    assert project.dbt("test", at=CLOCK + DAY).statuses == {"fresh": "warn"}
    assert project.dbt("test", at=CLOCK + 2 * DAY, code=1).statuses == {"fresh": "fail"}
    assert "freshness on raw.orders" in project.tidegauge("accept", at=CLOCK + 2 * DAY).stdout
    assert project.dbt("test", at=CLOCK + 2 * DAY).said == []
