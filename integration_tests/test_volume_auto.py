"""`volume` with its default baseline, on a first run with nothing stored."""

import datetime as dt
import random

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, daily

pytestmark = pytest.mark.stand_in
SATURDAY = dt.date(2024, 3, 9)


def volume(table, last=YESTERDAY, **arguments):
    """The day `last` is judged: `delay` moves the test back to it."""
    table = table if isinstance(table, Table) else daily(table, last)
    delay = f"{(YESTERDAY - last).days} days"
    return Case("volume", table, **{"timestamp_column": "created_at", "delay": delay, **arguments})


def days_before(last, count):
    return [last - dt.timedelta(i) for i in range(count, 0, -1)]


def weekly(count, last=YESTERDAY, weekend=100):
    return [1000 if day.weekday() < 5 else weekend for day in days_before(last, count)]


def month_ends(last, day):
    return [
        1000 if (d + dt.timedelta(day == "last")).day == 1 else 100 for d in days_before(last, 182)
    ]


LEAP_DAY, FIRST = dt.date(2024, 2, 29), dt.date(2024, 3, 1)
NO_TUESDAYS = [0 if i >= 56 and i % 7 == 0 else 100 for i in range(92)]
SHUT_SUNDAYS = [0 if day.weekday() == 6 else 100 for day in days_before(dt.date(2024, 3, 10), 56)]
CHRISTMAS = dt.date(2023, 12, 25)
TREND = [round(100 * 1.03**i) for i in range(61)]


@cases(
    {
        "flat": (volume([10000] * 14 + [10010]), "pass"),
        "flat, halved": (volume([10000] * 14 + [5000]), "fail"),
        "flat, 10% low": (volume([10000] * 14 + [9000]), "warn"),
        "saturday": (volume([*weekly(56, SATURDAY), 100], SATURDAY), "pass"),
        "tuesday like a saturday": (volume([*weekly(56), 100]), "fail"),
        "empty saturday": (volume([*weekly(56, SATURDAY), 0], SATURDAY), "fail"),
        "doubled saturday": (volume([*weekly(56, SATURDAY), 200], SATURDAY), "fail"),
        "shut on sundays": (volume([*SHUT_SUNDAYS, 0], dt.date(2024, 3, 10)), "pass"),
        "shut, with limits": (volume([*SHUT_SUNDAYS, 0], dt.date(2024, 3, 10), warn=0.1), "pass"),
        "but not on mondays": (volume([*SHUT_SUNDAYS, 0, 0], dt.date(2024, 3, 11)), "fail"),
        **{
            f"stopped {n} days ago": (volume([100] * 60 + [0] * n), "fail")
            for n in (10, 30, 60, 365)
        },
        "five empty tuesdays": (volume(NO_TUESDAYS), "fail"),
        "small, after 7 busy days": (volume([2] * 7 + [0]), "fail"),
        "month end": (volume([*month_ends(LEAP_DAY, "last"), 1000], LEAP_DAY), "pass"),
        "month end missing": (volume([*month_ends(LEAP_DAY, "last"), 100], LEAP_DAY), "fail"),
        "after a month end": (volume([*month_ends(FIRST, "last"), 100], FIRST), "pass"),
        "month start": (volume([*month_ends(FIRST, "first"), 1000], FIRST), "pass"),
        "trend": (volume(TREND), "pass"),
        "trend, halved": (volume([*TREND[:-1], TREND[-1] // 2]), "fail"),
        "third day of an outage": (volume([1000] * 40 + [500] * 3), "fail"),
        "recovery": (volume([1000] * 40 + [500] * 3 + [1000]), "pass"),
        "after a doubled load": (volume([1000] * 40 + [2000, 1000]), "pass"),
        **{
            f"settles at {n}": (volume([1000] * 60 + [n] * 14), "pass")
            for n in (100, 500, 2000, 9000)
        },
        "holiday": (volume([*weekly(56, CHRISTMAS), 150], CHRISTMAS, holidays=[CHRISTMAS]), "pass"),
        "no holiday": (volume([*weekly(56, CHRISTMAS), 150], CHRISTMAS), "fail"),
        "excluded days teach nothing": (
            volume(
                [1000] * 30 + [100] * 20 + [1000],
                exclude={"from": "2024-02-21", "to": "2024-03-11"},
            ),
            "pass",
        ),
        "limits are exact on a noisy table": (
            volume([500, 1500] * 20 + [3000], warn=5, fail=6),
            "pass",
        ),
        "hard bounds while learning": (volume([100, 100, 3], min_rows=5), "fail"),
        "empty table": (volume([]), "fail"),
        "empty table, min_rows 0": (volume([], min_rows=0), "pass"),
        "only today's rows": (volume(daily([9], CLOCK.date())), "pass"),
    }
)
def test_level(result, given, expected):
    assert result.status == expected, result.error or result.said


def two_weeks(back, share):
    last = YESTERDAY - dt.timedelta(back)
    normal = 1000 if last.weekday() < 5 else 100
    return volume([*weekly(14, last), int(normal * share)], last), share < 1


@pytest.mark.real_dbt
@cases({f"{back} back, {share}": two_weeks(back, share) for back in range(7) for share in (1, 0.5)})
def test_two_weeks_teach_the_weekdays(result, given, expected):
    assert result.status in (("warn", "fail") if expected else ("pass",))


INCIDENT = [98, 102] * 3 + [98, 10, 10, 102, 98, 102, 98, 102, 10]


@cases(
    {f"{n} back": (volume(INCIDENT, YESTERDAY - dt.timedelta(n)), "fail") for n in range(0, 16, 2)}
)
def test_an_incident_does_not_become_the_baseline(result, given, expected):
    assert result.findings("level", "expected") == [(expected, pytest.approx(100, abs=8))]


@case(volume([20, 180, 40, 160, 30, 170, 100, 0]))
def test_an_empty_day_fails_while_learning(result):
    assert result.findings("level", "warn_low", "fail_low") == [("fail", 0, 0)]


@case(volume([100, 300, 5]))
def test_a_new_table_says_that_it_is_learning(result):
    assert result.status == "pass"
    assert result.said == [
        "NOTE orders: still learning, so only hard bounds and emptiness were judged;"
        " it needs 14 days of history."
    ]


@case(volume([100] * 20 + [0] * 100))
def test_a_stale_table_names_the_cause(result):
    assert result.messages == [
        "orders: 0 rows on Tue 2024-03-12; none in the 84 days before either."
        " The table is empty or stale, or created_at is NULL or in the future."
    ]


@case(volume([100] * 20, holidays="de-by"))
def test_a_missing_calendar_is_named(result):
    assert result.status == "pass"
    assert result.said[0].startswith("NOTE orders: no holiday calendar for DE-BY is stored")


def shops(**counts):
    rows = [
        ((day, shop), n)
        for shop, listed in counts.items()
        for day, n in zip(days_before(CLOCK.date(), len(listed)), listed, strict=True)
    ]
    return Table("created_at date, shop text", *zip(*rows, strict=True))


@case(
    volume(
        shops(big=[900] * 30, small=[50] * 29 + [25], gone=[70] * 25 + [0] * 5, new=[5, 500]),
        group_by="shop",
    )
)
def test_each_group_has_its_own_baseline(result):
    assert result.findings("shop", "level", "observed", "expected") == [
        ("gone", "fail", 0, 70),
        ("small", "fail", 25, 50),
    ]
    assert result.said[-1].startswith("NOTE orders: 1 group is still learning")


def hourly(changes, zone_hours=lambda at: 0):
    """Four weeks of a shop that is busy by day, quiet at weekends and shut at night."""
    rng, rows = random.Random(1), []
    for back in range(28 * 24, 0, -1):
        at = CLOCK - dt.timedelta(hours=back)
        local = at + dt.timedelta(hours=zone_hours(at))
        usual = (
            0 if local.hour < 6 else (40 + 15 * local.hour) * (1 if local.weekday() < 5 else 0.3)
        )
        rows.append((at, round(usual * rng.uniform(0.96, 1.04) * changes.get(str(at), 1))))
    return Table("created_at timestamp, n integer", [row for row in rows if row[1]])


def new_york(at):
    return -4 if at >= dt.datetime(2024, 3, 10, 7) else -5


@cases(
    {
        "ordinary": (volume(hourly({}), bucket="hour", count_column="n", judge_last=120), []),
        "faults": (
            volume(
                hourly({"2024-03-12 15:00:00": 0, "2024-03-13 09:00:00": 2}),
                bucket="hour",
                count_column="n",
            ),
            [("2024-03-12 15:00:00", "fail"), ("2024-03-13 09:00:00", "fail")],
        ),
        "over a clock change": (
            volume(
                hourly({}, new_york),
                bucket="hour",
                count_column="n",
                judge_last=120,
                timezone="America/New_York",
            ),
            [],
        ),
        "after 7 busy hours": (
            volume(
                Table("created_at timestamp", [f"2024-03-13 {h:02}:30" for h in range(4, 11)]),
                bucket="hour",
            ),
            [("2024-03-13 11:00:00", "fail")],
        ),
    }
)
def test_hours_are_judged_by_hour_of_week(result, given, expected):
    assert result.findings("bucket_start", "level") == expected, result.error


def totals(counts, last):
    return Table(
        "created_at date, n integer", list(zip(days_before(last, len(counts)), counts, strict=True))
    )


@cases(
    {
        "week": (volume(totals([100] * 140, CLOCK.date()), bucket="week", count_column="n"), []),
        "short week": (
            volume(
                totals([100] * 137 + [0] * 3, dt.date(2024, 3, 11)), bucket="week", count_column="n"
            ),
            [("2024-03-04", "fail", 400)],
        ),
        "february is short": (
            volume(
                totals([100] * 900, CLOCK.date()), bucket="month", count_column="n", judge_last=13
            ),
            [],
        ),
        "half a month": (
            volume(totals([100] * 885 + [0] * 15, FIRST), bucket="month", count_column="n"),
            [("2024-02-01", "fail", 1400)],
        ),
    }
)
def test_weeks_and_months(result, given, expected):
    assert result.findings("bucket_start", "level", "observed") == expected, result.error
