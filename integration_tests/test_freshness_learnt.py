import datetime as dt
import random
from zoneinfo import ZoneInfo

import pytest

from harness import CLOCK, Case, Table, case, cases, declare

pytestmark = pytest.mark.stand_in
HOUR, DAY = dt.timedelta(hours=1), dt.timedelta(1)
WORKDAYS = ["mon", "tue", "wed", "thu", "fri"]


def times(last, step, count, keep=lambda time: True):
    return [time for i in range(count) if keep(time := last - i * step)]


def stream(stopped=0, weeks=5):
    return times(CLOCK - stopped * HOUR - HOUR / 6, HOUR, 168 * weeks)


def nightly(missed=0, days=40):
    return times(CLOCK.replace(hour=2) - missed * DAY, DAY, days)


def office(last):
    """Every two hours from 09:00 to 17:00 on workdays."""
    return times(last, 2 * HOUR, 420, lambda time: time.weekday() < 5 and 9 <= time.hour <= 17)


def monthly(last):
    return [dt.datetime(2023, month, 1, 3) for month in range(4, 13)] + [
        dt.datetime(2024, month, 1, 3) for month in range(1, last + 1)
    ]


def fresh(values, at=CLOCK, kind="timestamp", **arguments):
    return Case(
        "freshness", Table({"seen": kind}, values), at=at, timestamp_column="seen", **arguments
    )


MONDAY = dt.datetime(2024, 3, 11, 8)
FRIDAY = dt.datetime(2024, 3, 8, 17)


@case(fresh(nightly(1)))
def test_a_missed_load_fails_that_same_day(result):
    assert result.said == [
        "FAIL orders: the newest seen is Tue 2024-03-12 02:00, 34 hours ago; at this time of the week"
        " up to 14.5 hours is normal, and a whole usual load or day of rows is overdue."
    ], result.error
    assert result.findings("newest", "age_seconds") == [("2024-03-12 02:00:00", 34 * 3600)]


@pytest.mark.real_dbt
@cases(
    {
        "a stream": (fresh(stream()), "pass"),
        "that rests an hour": (fresh(stream(1)), "pass"),
        "that stopped": (fresh(stream(4)), "warn"),
        "for most of a day": (fresh(stream(20)), "warn"),
        "for a day": (fresh(stream(25)), "fail"),
        "for months": (fresh(stream(24 * 100)), "fail"),
        "for years": (fresh(stream(24 * 500)), "fail"),
        "nightly": (fresh(nightly()), "pass"),
        "of dates": (fresh([t.date() for t in nightly(1)], kind="date"), "pass"),
        "of stale dates": (fresh([t.date() for t in nightly(2)], kind="date"), "fail"),
        "after a holiday": (fresh(nightly(1), holidays=["2024-03-12"]), "pass"),
        "an office on Monday morning": (fresh(office(FRIDAY), MONDAY), "pass"),
        "that stopped on Thursday": (fresh(office(FRIDAY - DAY), MONDAY), "fail"),
        "a stream that may rest at weekends": (
            fresh(
                times(MONDAY - 2 * DAY, HOUR, 900, lambda t: t.weekday() or t.hour > 8),
                MONDAY,
                weekdays=WORKDAYS,
            ),
            "pass",
        ),
        "monthly": (fresh(monthly(3)), "pass"),
        "at the month's end": (fresh([t - 18 * DAY for t in monthly(3)]), "pass"),
        "that missed a month": (fresh(monthly(2)), "fail"),
        "young and long dead": (fresh(nightly(20, days=6)), "fail"),
        "a fixed limit over a weekend": (
            fresh([FRIDAY], MONDAY, warn_after="16 hours", weekdays=WORKDAYS),
            "pass",
        ),
        "and a holiday": (
            fresh(
                [FRIDAY - DAY],
                MONDAY,
                warn_after="16 hours",
                weekdays=WORKDAYS,
                holidays="2024-03-08",
            ),
            "pass",
        ),
    }
)
def test_each_rhythm(result, given, expected):
    assert result.status == expected, (result.error, result.said)
    assert len(result.said) == (expected != "pass")


def nights(last, count, hour=2.5):
    return times(dt.datetime.combine(last, dt.time()) + hour * HOUR, DAY, count)


def in_utc(values, zone="Europe/Berlin"):
    return [
        one.replace(tzinfo=ZoneInfo(zone)).astimezone(dt.UTC).replace(tzinfo=None) for one in values
    ]


TODAY, APRIL = CLOCK.date(), dt.datetime(2024, 4, 3, 6)
MORNING, AUTUMN = CLOCK.replace(hour=6), dt.datetime(2024, 10, 30, 6)


@cases(
    {
        "an early load": (fresh(nights(TODAY - DAY, 93) + nights(TODAY, 1, 1.5), MORNING), "pass"),
        "a late one": (fresh(nights(TODAY - DAY, 93) + nights(TODAY, 1, 4), MORNING), "pass"),
        "a missed one": (fresh(nights(TODAY - DAY, 93), MORNING), "fail"),
        "spring": (fresh(in_utc(nights(APRIL, 93)), APRIL, timezone="Europe/Berlin", stored_timezone="UTC"), "pass"),
        "spring, with no timezone": (fresh(in_utc(nights(APRIL, 93)), APRIL), "pass"),
        "autumn": (fresh(in_utc(nights(AUTUMN, 93)), AUTUMN), "pass"),
        "a stray old row": (fresh(nights(TODAY - 9 * DAY, 28) + nights(TODAY - 280 * DAY, 1), MORNING), "fail"),
        "after an outage": (fresh(nights(TODAY - 5 * DAY, 17) + nights(TODAY - 43 * DAY, 60), MORNING), "fail"),
        "three loads, then none": (fresh(nights(TODAY - 84 * DAY, 3), MORNING), "fail"),
        "long dead": (fresh(nights(TODAY - 399 * DAY, 60), MORNING), "fail"),
    }
)  # fmt: skip
def test_a_nightly_load(result, given, expected):
    assert result.status == expected, (result.error, result.said)


@case(fresh([FRIDAY], MONDAY, warn_after="15 hours", weekdays=WORKDAYS))
def test_closed_days_do_not_count_toward_a_fixed_limit(result):
    assert result.messages == [
        "orders: the newest seen is Fri 2024-03-08 17:00, 2.6 days ago (15 hours without closed days); warn_after is 15 hours."
    ]


@cases({"days": (fresh(nightly(1, days=9)), None), "one load": (fresh(monthly(1)[-1:]), None)})
def test_a_young_table_says_so(result, given, expected):
    assert result.said == [
        "NOTE orders: still learning how long it pauses, so only a stop of several days can be flagged;"
        " it needs 2 weeks of history, or two monthly loads."
    ]


@case(
    Case(
        "freshness",
        Table(
            "seen timestamp, shop text",
            [(t, "a") for t in nightly()] + [(t, "b") for t in stream(6, 3)],
        ),
        timestamp_column="seen",
        group_by="shop",
    )
)
def test_each_group_has_its_own_rhythm(result):
    assert result.findings("shop", "level") == [("b", "warn")]


def test_a_backtest_has_each_hours_age_and_the_live_verdict(project):
    rng = random.Random(2)
    rows = [
        t + rng.randrange(50) * HOUR / 60
        for t in times(CLOCK - 9 * HOUR, 3 * HOUR, 250)
        if rng.random() < 0.9
    ]
    project.load(orders=Table("seen timestamp", rows))
    project.test_sources(
        orders=[declare("freshness", "f", timestamp_column="seen", timezone="Asia/Kolkata")]
    )
    now = CLOCK + HOUR / 2  # a whole hour there
    found = project.backtest("--from", "2024-03-11", at=now)
    moments = [now - back * HOUR for back in range(len(found))][::-1]
    assert found[0]["bucket_start"] == "2024-03-11T00:00:00+05:30"
    assert [float(row["observed"]) for row in found] == [
        (moment - max(t for t in rows if t <= moment)).total_seconds() for moment in moments
    ]
    assert project.dbt("test", at=now).said == ["WARN " + found[-1]["message"]]


def test_snooze_and_accept(project):
    project.load(orders=Table("seen timestamp", nightly(1)))
    project.test_sources(orders=[declare("freshness", "f", timestamp_column="seen")])
    note = project.tidegauge("snooze", "--from", "2024-03-13", "--to", "2024-03-13").stdout.split()[
        -1
    ]
    assert project.dbt("test", at=CLOCK).said == [
        "NOTE raw.orders: snoozed, so its age was not judged."
    ]
    project.tidegauge("snooze", "--undo", note)
    project.dbt("test", at=CLOCK, code=1)
    project.tidegauge("accept", at=CLOCK)
    [said] = project.dbt("test", at=CLOCK).said
    assert said.startswith("NOTE raw.orders: still learning how long it pauses")
