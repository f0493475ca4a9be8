"""Which buckets are due: tables whose rows come late, over many runs."""

import pytest

from harness import ONCE
from harness.lives import COUNTED, TIME, Life, arriving, counts, date, orders, usual

pytestmark = [pytest.mark.only("duckdb", reason=ONCE), pytest.mark.without("dbt2", reason=ONCE)]
VOLUME, FRESHNESS = ("volume", COUNTED), ("freshness", TIME)
FILLING = [0.4, 0.75, 0.88, 0.94, 0.97, 0.99]


def three_days_late(today):
    return counts(arriving(lambda age: age >= 3, today), today)


def filled(age):
    return FILLING[age] if 0 <= age < len(FILLING) else age >= 0


def filling(today):
    return counts(arriving(filled, today), today)


def test_rows_that_come_three_days_later_are_waited_for():
    life = Life(volume=VOLUME, freshness=FRESHNESS)
    first = life.on(0, three_days_late(0))
    assert (
        first["volume"]
        .messages[0]
        .endswith("100% low. Rows that always come this late will be learnt.")
    )
    assert life.flagged(range(1, 10), three_days_late) == {"volume": [], "freshness": []}
    assert life.on(9)["volume"].notes == [
        "raw.orders: waiting for 2024-03-10 to 2024-03-12, whose rows usually come later."
    ]
    missed = life.on(10)
    assert missed["volume"].messages[0].startswith("raw.orders: 0 n on Sun 2024-03-10, expected")
    assert missed["freshness"].reasons == ["overdue"]
    assert life.flagged(range(11, 19), three_days_late) == {"volume": [], "freshness": []}


def test_a_day_that_fills_for_a_week_is_judged_on_what_it_will_hold():
    life = Life(volume=VOLUME)
    assert life.flagged(range(24), filling)["volume"] == [0, 1]
    halved = counts(lambda day: usual(day) * (filled(22 - day) + filled(23 - day)) / 2, 24)
    assert life.on(24, halved)["volume"].messages == [
        "raw.orders: 296 n so far on Tue 2024-03-26, expected 362.75 by now (about 75% of a day's rows have usually arrived); 18% low."
    ]


@pytest.mark.parametrize(
    ("delivered", "from_day"),
    [(lambda today: today - (today - 2) % 7, 7), (lambda today: today - max(today % 7 - 4, 0), 14)],
    ids=["on Wednesdays", "on weekdays"],
)
def test_deliveries_on_some_days_of_the_week(delivered, from_day):
    life = Life(volume=VOLUME, freshness=FRESHNESS)
    flagged = life.flagged(range(30), lambda today: counts(usual, delivered(today)))
    assert flagged["volume"] and max(flagged["volume"] + flagged["freshness"]) < from_day
    assert {one.status for one in life.on(30).values()} == {"fail"}  # a Wednesday


def test_an_hourly_job_waits_for_the_nightly_load():
    life, failed = Life(volume=VOLUME), []
    for day in range(4):
        for hour in [0, 1, 2, 3, 4, 12, 23]:
            has_come = hour >= 3 and day < 3
            if life.on(day, counts(usual, day - 1 + has_come), hour)["volume"].status != "pass":
                failed.append((day, hour))
    assert failed == [(0, 0), (0, 1), (0, 2), (3, 3), (3, 4), (3, 12), (3, 23)]


def test_one_late_load_teaches_nothing():
    life = Life(volume=VOLUME, freshness=FRESHNESS)
    flagged = life.flagged(range(13), lambda today: counts(usual, min(today - (today == 3), 9)))
    assert flagged == {"volume": [3, 10, 11, 12], "freshness": [3, 10, 11, 12]}


def test_a_table_that_was_dead_at_its_first_run_keeps_failing():
    flagged = Life(volume=VOLUME, freshness=FRESHNESS).flagged(
        range(16), lambda _: counts(usual, -3)
    )
    assert flagged == {"volume": list(range(16)), "freshness": list(range(16))}


def test_a_load_that_is_missed_while_days_are_waited_for_is_a_finding():
    """Most of a day comes on its second morning, and a fifth of it on the first."""

    def table(today):
        return counts(arriving(lambda age: [0.1, 0.95, 1][min(age, 2)], today), today)

    life = Life(volume=("volume", {**COUNTED, "warn": 0.95, "fail": 0.99}))
    assert life.flagged(range(1, 12), table) == {"volume": []}
    assert life.on(12)["volume"].messages == [
        "raw.orders: no row has arrived since the run of Fri 2024-03-15 06:00, though some usually do by now."
    ]
    pull_request = life.on(12, target="pr", tidegauge_read_schema="store", tidegauge_record=False)
    assert pull_request["volume"].status == "pass"


def test_each_group_has_its_own_lateness():
    def shops(today, punctual=0):
        late = three_days_late(today)
        return f"select *, 'late' as shop from ({late}) union all select *, 'prompt' from ({counts(usual, today - punctual)})"

    life = Life(volume=("volume", {**COUNTED, "group_by": "shop"}))
    assert life.flagged(range(6), shops) == {"volume": [0]}
    [missed] = life.on(6, shops(6, punctual=1))["volume"].messages
    assert missed.startswith("raw.orders (shop = prompt): 0 n on Sat 2024-03-09")


def test_delay_is_the_least_wait_and_judge_last_counts_from_what_is_due():
    def table(today):
        return counts(lambda day: usual(day) * (day < today - 3) / (1 + (day == 2)), today)

    life = Life(
        delayed=("volume", {**COUNTED, "delay": "5 days"}),
        three=("volume", {**COUNTED, "judge_last": 3, "history_key": "three"}),
    )
    assert life.flagged(range(11), table) == {"delayed": [8], "three": [0, 6, 7, 8]}


def test_values_that_settle_are_judged_once_they_have():
    def table(today, email="'a' || i % 9"):
        pending = "age = 0 and i % 10 < 7"
        return orders(
            usual,
            today,
            status=f"case when {pending} then 'pending' when i % 2 = 0 then 'shipped' else 'collected' end",
            shipped_at=f"case when not ({pending}) then t end",
            email=email,
        )

    checks = [{"metric": "completeness", "column": "shipped_at", "min": 0.9}]
    life = Life(
        columns=("column_anomaly", TIME),
        volume=("volume", {**TIME, "segments": ["status"]}),
        checks=("metrics", {**TIME, "checks": checks}),
    )
    assert life.flagged(range(20), table) == {name: [0, 1, 2] for name in life.tests}
    found = life.on(20, table(20, "case when age > 0 then 'a' || i % 9 end"))
    assert found["columns"].messages == [
        f"raw.orders.email: NULL in {usual(19)} of {usual(19)} rows (100%) on Sat 2024-03-23, expected 0%."
    ]
    assert found["volume"].notes == [
        "raw.orders: status is judged later, as the newest days usually still change."
    ]

    stuck = table(21).replace("age = 0", "age <= 1")
    assert {
        name: one.findings[0]["bucket_start"] for name, one in life.on(21, stuck).items()
    } == dict.fromkeys(life.tests, date(19))


def test_a_late_table_is_still_scanned_once():
    life = Life(columns=("column_anomaly", TIME))
    for today in range(8):
        found = life.on(today, orders(arriving(filled, today), today, price="5 + i % 7"))["columns"]
    assert (found.status, len(found.scans)) == ("pass", 1)
    assert f""">= date '{date(-1)}' and "t" < date '{date(7)}'""" in found.scans[0]


def test_hours_that_come_late_are_waited_for():
    def table(hours):
        each = f"select timestamp '{date(-30)}' + interval 1 hour * i as t, 100 as n from range(2000) r(i)"
        return f"select * from ({each}) where t < timestamp '{date(0)}' + interval '{hours} hours'"

    life = Life(volume=("volume", {**COUNTED, "bucket": "hour"}))
    assert life.flagged(range(4), lambda today: table(24 * today + 3)) == {"volume": [0]}
    assert [one["bucket_start"] for one in life.on(4, table(97))["volume"].findings] == [
        f"{date(4)} 01:00:00",
        f"{date(4)} 02:00:00",
    ]


def test_a_week_that_is_delivered_on_wednesday_is_waited_for():
    life = Life(volume=("volume", {**COUNTED, "bucket": "week"}))
    flagged = life.flagged(range(17), lambda today: counts(usual, min((today - 2) // 7 * 7, 7)))
    assert flagged == {"volume": [0, 1, 16]}


def test_past_200_groups_the_largest_and_the_flagged_are_kept():
    def shops(today):
        small = f"select *, 'late' as shop from ({counts(arriving(lambda age: 0.2 * (age >= 2), today), today)})"
        return f"select c.*, 's' || i as shop from ({counts(usual, today)}) c, range(205) r(i) where t > '{date(-20)}' union all {small} where t > '{date(-20)}'"

    life = Life(volume=("volume", {**COUNTED, "group_by": "shop"}))
    assert life.flagged(range(5), shops) == {"volume": [0, 1]}
    assert life.sql("select count(distinct series) from store.tidegauge_verdicts") == [(201,)]


@pytest.mark.parametrize("left", [0, 0.3, 0.8])
def test_rows_that_were_lost_and_put_back_do_not_teach_a_wait(left):
    def table(today, share=1, newest=1):
        rows = lambda day: usual(day) * (newest if day == today - 1 else share)  # noqa: E731
        return counts(rows, today)

    life = Life(volume=VOLUME)
    life.flagged(range(3), table)
    life.flagged(range(3, 18), lambda today: table(today, share=left))
    assert life.on(18, table(18))["volume"].notes == []
    cut = life.on(19, table(19, newest=0.3))["volume"]
    assert cut.status == "fail"
    assert any(f"{date(18)}, expected" in message for message in cut.messages)


def test_late_rows_that_never_come_are_missed_and_a_straggling_batch_is_no_restatement():
    life = Life(volume=VOLUME)
    life.flagged(range(8), filling)

    def mornings(days, share):
        life.sql("begin")
        tables = {
            today: counts(lambda day, t=today: usual(day) * share(day, t), today) for today in days
        }
        found = [life.on(today, table)["volume"].reasons for today, table in tables.items()]
        life.sql("rollback")
        return found

    def stuck(day, today):
        return min(filled(today - 1 - day), 0.75 if day == 6 else 1)

    def grown(factor):
        return lambda day, today: filled(today - 1 - day) * (factor if day == -2 else 1)

    assert mornings(range(8, 13), stuck).count(["too_few"]) == 1
    assert mornings([8, 9], grown(1.2)) == [["too_many"], []]
    assert mornings([8, 9], grown(1.3)) == [["changed"], ["changed"]]
