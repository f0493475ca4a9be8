"""What changed since last time: deploys, deletions and repairs, over many runs."""

import pytest

from harness import ONCE
from harness.lives import COUNTED, TIME, Life, at, counts, date, orders, usual

pytestmark = [pytest.mark.only("duckdb", reason=ONCE), pytest.mark.without("dbt2", reason=ONCE)]
VOLUME = ("volume", COUNTED)
ACCEPT = " If that is meant, run `tidegauge accept`."
MEAN = {"metric": "mean", "column": "price", "anomaly": "auto"}
HEALTHY = {"price": "5.8 + i % 7", "email": "case when i % 50 > 0 then 'a' || i % 9 end"}


def flat(day):
    return 500


def values():
    return Life(columns=("column_anomaly", TIME), checks=("metrics", {**TIME, "checks": [MEAN]}))


def test_a_table_that_begins_empty_is_judged_once_it_has_rows():
    life = Life(
        volume=("volume", TIME),
        columns=("column_anomaly", TIME),
        checks=("metrics", {**TIME, "checks": [MEAN]}),
    )
    assert life.on(0, orders(lambda _: 0, 0, **HEALTHY))["volume"].reasons == ["empty_table"]
    for _ in range(2):
        assert [
            (one.status, one.notes) for one in life.on(1, orders(usual, 1, **HEALTHY)).values()
        ] == [("pass", [])] * 3
    assert life.on(2)["volume"].reasons == ["too_few"]


@pytest.mark.parametrize(
    ("deploy", "sentence"),
    [
        ({"email": "cast(null as text)"}, "email: 70 past days were restated, from 2% NULL to 100%."),
        ({"email": "''"}, "email: 70 past days were restated, from 0% blank to 100%."),
        ({"price": "0.0"}, "price: 70 past days were restated, from 0% zero to 100%."),
        ({"price": "-5.8 - i % 7"}, "price: 70 past days were restated, from 0% negative to 100%."),
        ({"price": "(5.8 + i % 7) * 10"}, "price: 70 past days were restated, typically from 8.55 to 85.5; 10 times as large."),
    ],
)  # fmt: skip
def test_a_deploy_warns_until_it_is_back(deploy, sentence):
    life = Life(columns=("column_anomaly", TIME))
    life.on(0, orders(flat, 0, **HEALTHY))
    for today in 1, 1, 2, 3, 4:
        found = life.on(today, orders(flat, today, **HEALTHY | deploy))["columns"]
        assert (found.status, found.messages) == ("warn", [f"raw.orders.{sentence}{ACCEPT}"])
    assert life.flagged([5, 6], lambda today: orders(flat, today, **HEALTHY)) == {"columns": []}


def test_a_changed_average_warns_until_it_is_accepted():
    life, cheaper = values(), HEALTHY | {"price": "3.8 + i % 7"}
    assert life.flagged(range(20), lambda today: orders(flat, today, **HEALTHY)) == {
        "columns": [],
        "checks": [],
    }
    found = life.on(20, orders(flat, 20, **cheaper))
    assert found["checks"].messages == [
        f"raw.orders (mean of price): 89 past days were restated, typically from 8.79 to 6.79; 23% lower.{ACCEPT}"
    ]
    assert (found["columns"].status, found["columns"].reasons) == ("warn", ["rewritten"])
    life.decide("checks", "accept", at(20, 9))
    assert life.flagged([21, 22], lambda today: orders(flat, today, **cheaper)) == {
        "columns": [21, 22],
        "checks": [],
    }
    assert life.flagged([23], lambda today: orders(flat, today, **HEALTHY)) == {
        "columns": [],
        "checks": [23],
    }


def test_one_deploy_is_one_finding_and_a_later_one_another():
    life = Life(
        columns=("column_anomaly", TIME),
        off=("column_anomaly", {**TIME, "rewrites": "pass", "history_key": "off"}),
    )
    life.on(0, orders(flat, 0, a="1.5", b="2.5", c="3.5"))
    found = life.on(1, orders(flat, 1, a="3.0", b="5.0", c="3.5", added="1"))
    assert found["columns"].messages == [
        f"raw.orders.a: 70 past days were restated, typically from 1.5 to 3; 2 times as large. So was b.{ACCEPT}"
    ]
    assert found["off"].status == "pass"
    found = life.on(2, orders(flat, 2, a="3.0", b="5.0", c="7.0", added="1"))
    assert [one["column_name"] for one in found["columns"].findings] == ["a", "c"]


def changed(before, after, days=1, history=4):
    """What `volume` says when the rows of each day go from `before(day, today)` to `after`."""
    life = Life(volume=VOLUME)
    assert life.flagged(
        range(history + 1), lambda today: counts(lambda day: before(day, today), today)
    ) == {"volume": []}
    today = history + days
    return life.on(today, counts(lambda day: after(day, today), today))["volume"]


def steady(day, today):
    return usual(day)


def dripping(day, today):
    return usual(day) - (day < today - 30)


@pytest.mark.parametrize("history", [0, 4, 20])
def test_lost_rows_are_not_excused_by_a_guess(history):
    def said(before, after, days=1):
        return [
            (one["level"], one["reason"], one["bucket_start"])
            for one in changed(before, after, days, history).findings
        ]

    assert said(steady, lambda day, _: 0 if day == -20 else usual(day) - (-12 <= day < -4)) == [
        ("warn", "lost", date(-20))
    ]
    assert said(steady, lambda day, _: usual(day) / (1 + (history - 2 <= day < history))) == [
        ("fail", "changed", date(history - 2))
    ]
    assert said(steady, lambda day, _: usual(day) * (0.7 if -15 <= day < -5 else 1), 3) == [
        ("fail", "changed", date(-15))
    ]
    assert said(dripping, lambda day, today: dripping(day, today) * (day != -9)) == [
        ("warn", "lost", date(-9))
    ]


def test_a_small_table_that_doubles_is_seen():
    found = changed(lambda *_: 4, lambda *_: 8)
    assert found.messages == [
        f"raw.orders: history was rewritten: 592 n from 2023-12-25 to 2024-03-07, where an earlier run saw 296; 100% more.{ACCEPT}"
    ]


def test_small_losses_add_up():
    flagged = Life(volume=VOLUME).flagged(
        range(7),
        lambda today: counts(lambda day: usual(day) * (0.97**today if day < -5 else 1), today),
    )
    assert flagged == {"volume": [4, 5, 6]}


@pytest.mark.parametrize(
    "rows",
    [
        lambda day, today: usual(day) * (day >= today - 40),
        lambda day, today: usual(day) * min(max(day - today + 40.75, 0), 1),
        lambda day, today: 300 + 200 * 0.9 ** (today - day),
        lambda day, today: usual(day) / (1 + (day == -9 and today < 3)),
        lambda day, today: usual(day) * (day != -9 or today > 3),
    ],
    ids=["retention", "retention to the hour", "updated_at", "a repair", "a backfill"],
)
def test_healthy_changes_pass(rows):
    assert Life(volume=VOLUME).flagged(
        range(18), lambda today: counts(lambda day: rows(day, today), today)
    ) == {"volume": []}


def test_an_age_in_days_is_soon_left_alone():
    flagged = Life(columns=("column_anomaly", TIME)).flagged(
        range(20), lambda today: orders(flat, today, waited="age + 1")
    )
    assert max(flagged["columns"]) == 2


def test_a_model_that_begins_to_repeat_its_last_days_is_not():
    def table(today):
        return counts(lambda day: usual(day) * (1 + (today >= 16 and 12 <= day < today - 3)), today)

    assert Life(volume=VOLUME).flagged(range(40), table) == {"volume": list(range(16, 40))}


def test_an_accepted_rewrite_is_not_taken_for_lateness():
    life = Life(volume=VOLUME)
    assert life.flagged(
        range(9), lambda today: counts(lambda day: usual(day) * (1 + (today == 8)), today)
    ) == {"volume": [8]}
    life.decide("volume", "accept", at(8, 9))
    for today in range(9, 12):
        found = life.on(today, counts(lambda day: 2 * usual(day), today))["volume"]
        assert (found.status, found.notes) == ("pass", [])


def test_each_target_has_its_own_history_of_a_source():
    life = Life(volume=VOLUME)

    def without_friday(today):
        return counts(lambda day: usual(day) * (day != 4), today)

    assert life.on(4, without_friday(4))["volume"].status == "pass"
    life.on(6, without_friday(6), target="dev")
    assert [one["bucket_start"] for one in life.on(7, without_friday(7))["volume"].findings] == [
        date(4)
    ]


def test_a_pull_request_only_warns_of_restated_rows():
    life = Life(volume=VOLUME)
    life.on(0, counts(usual, 0))
    found = life.on(
        0,
        counts(lambda day: 2 * usual(day), 0),
        target="pr",
        tidegauge_read_schema="store",
        tidegauge_record=False,
    )
    assert (found["volume"].status, found["volume"].reasons) == ("warn", ["rewritten"])


def test_what_a_test_reads_and_stores_does_not_grow_with_its_runs():
    life = Life(volume=VOLUME)
    life.load(orders=counts(usual, 0))
    for quarter in range(24):
        life.on(0, hour=6 + quarter / 4)
    assert life.sql(
        "select part, count(*) from store.tidegauge_observations group by 1 order by 1"
    ) == [(0, 6), (1, 70)]
    assert life.sql("select count(*) from store.tidegauge_judgements") == [(70,)]


def test_the_view_has_the_newest_verdict_on_each_bucket():
    life = Life(volume=VOLUME)
    life.on(0, counts(lambda day: 250 if day == -1 else 500, 0))
    query = "select series, cast(bucket_start as date)::text, observed, expected, level, reason from store.tidegauge_verdicts order by 2 desc limit 3"
    assert life.sql(query)[:2] == [
        ("raw.orders", date(-1), 250, 500, "fail", "too_few"),
        ("raw.orders", date(-2), 500, 500, "learning", "look_back"),
    ]
    life.on(1, counts(lambda day: 1000 if day == -5 else 500, 1))
    said = "select cast(bucket_start as date)::text, observed, level, reason from store.tidegauge_verdicts where level <> 'learning' order by 1"
    assert life.sql(said) == [
        (date(-5), 1000, "fail", "rewritten"),
        (date(-1), 500, "pass", None),
        (date(0), 500, "pass", None),
    ]
    life.on(2, counts(flat, 2))
    assert life.sql(said)[0] == (date(-5), 500, "pass", None)


def reconciled(life, today, child, **options):
    life.load(parent=orders(usual, today, n="i"))
    return life.on(today, f"select * from raw.parent where {child}", **options)["agrees"]


@pytest.mark.parametrize("has_run", [True, False])
def test_an_emptied_model_fails_its_learnt_ratio(has_run):
    life = Life(agrees=("reconcile", {**TIME, "to": "parent", "baseline": "auto"}))
    assert not has_run or reconciled(life, 0, "n % 5 > 0").status == "pass"
    assert reconciled(life, 1, "false").messages == [
        f"raw.orders: 0 rows on Mon 2024-03-04, where raw.parent has {usual(0)}; 100% fewer."
    ]


def test_a_learnt_ratio_that_a_join_doubles_fails():
    life = Life(agrees=("reconcile", {**TIME, "to": "parent", "baseline": "auto"}))
    reconciled(life, 0, "n % 5 > 2")
    found = reconciled(life, 1, "n % 5 > 0")
    assert found.status == "fail"
    assert found.messages == [
        f"raw.orders (rows against raw.parent): 70 past days were restated, typically from a ratio of 0.399 to 0.799; 2 times as large.{ACCEPT}"
    ]
    assert reconciled(life, 2, "n % 5 > 2").status == "pass"


def test_undoing_a_deploy_is_no_change_to_the_day_that_it_also_spoilt():
    life = Life(volume=VOLUME)
    life.on(4, counts(usual, 4))
    fridays_cut = counts(lambda day: usual(day) * (0.3 if day % 7 == 4 else 1), 5)
    assert life.on(5, fridays_cut)["volume"].status == "fail"
    assert life.flagged([6, 7], lambda today: counts(usual, today)) == {"volume": []}


def test_changes_that_cancel_out_are_said_to():
    life = Life(volume=VOLUME)
    life.on(0, counts(flat, 0))
    assert life.on(0, counts(lambda day: 650 if day % 2 else 350, 0))["volume"].messages[0] == (
        "raw.orders: history was rewritten: 35,000 n from 2023-12-25 to 2024-03-03, where an earlier"
        f" run saw 35,000; some days have more and some fewer.{ACCEPT}"
    )


def test_a_change_to_old_days_alone_is_found_within_a_week():
    life = Life(columns=("column_anomaly", TIME), cheap=("column_anomaly", {**TIME, "rescan_last": 3, "history_key": "k"}))  # fmt: skip

    def table(today):
        lost = f"t < date '{date(-30)}'" if today >= 2 else "false"
        return orders(flat, today, price=f"case when not {lost} then 5.8 + i % 7 end")

    assert life.flagged(range(10), table) == {"columns": [7, 8, 9], "cheap": []}


@pytest.mark.parametrize(
    ("edited", "is_flagged"),
    [
        ("age = 20 and i = 0 then 'new'", False),
        ("age = 20 then 'k' || i % 2", False),  # a planted fault that this rule lets through
        ("age = 20 then 'same'", True),
        ("i < 100 then 'new'", True),
    ],
)
def test_one_edited_row_restates_no_variety_but_a_lost_day_or_a_deploy_does(edited, is_flagged):
    life = Life(columns=("column_anomaly", TIME))
    life.on(0, orders(flat, 0, kind="'k' || i % 4"))
    found = life.on(7, orders(flat, 7, kind=f"case when {edited} else 'k' || i % 4 end"))
    assert found["columns"].reasons == ["rewritten"] * is_flagged


@pytest.mark.parametrize(
    ("seats", "is_flagged"),
    [
        ("age in (20, 30) and i = 0 then 6", False),
        ("age = 20 and i = 0 then null", False),
        ("age = 20 then null", False),  # a planted fault that this rule lets through
        ("age = 20 then 200", True),
        ("i = 0 then 6", True),
        ("i = 0 then null", True),
    ],
)
def test_a_few_edited_rows_restate_no_small_day_but_a_deploy_does(seats, is_flagged):
    life = Life(columns=("column_anomaly", TIME))
    life.on(0, orders(lambda _: 7, 0, seats="2"))
    found = life.on(7, orders(lambda _: 7, 7, seats=f"case when {seats} else 2 end"))
    assert ("rewritten" in found["columns"].reasons) == is_flagged
