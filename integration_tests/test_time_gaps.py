import datetime as dt
import itertools
import random
from zoneinfo import ZoneInfo

import pytest

from harness import Case, Table, case, cases
from harness.engines import DBT_2

pytestmark = pytest.mark.stand_in
UTC = dt.timezone.utc
WORKDAYS = ["mon", "tue", "wed", "thu", "fri"]


def time_gaps(values, kind="date", **arguments):
    table = values if isinstance(values, Table) else Table({"at": kind}, values)
    return Case("has_no_time_gaps", table, column_name="at", **arguments)


def december(*days):
    return [dt.date(2023, 12, day) for day in days]


def march(*days):
    return [dt.date(2024, 3, day) for day in days]


def hours(start, count, less=()):
    first = dt.datetime.fromisoformat(start)
    return [first + dt.timedelta(hours=i) for i in range(count) if i not in less]


@cases(
    {
        "accepted": (time_gaps(december(23, 24, 26, 27, 28), accepted_gaps=december(25)), []),
        "beside an accepted day": (
            time_gaps(december(23, 24, 27, 28), accepted_gaps=["2023-12-25"]),
            [("2023-12-26", "2023-12-26", 1)],
        ),
        "dates as people type them": (
            time_gaps(
                december(1, 7),
                accepted_gaps=[
                    "2023/12/2",
                    "3 Dec 2023",
                    "December 4, 2023",
                    20231205,
                    "2023-12-06",
                ],
            ),
            [],
        ),
        "wednesdays": (time_gaps(december(6, 13, 20, 27), bucket="week"), []),
        "weeks start on monday": (
            time_gaps(december(3, 11), bucket="Week"),
            [("2023-12-04", "2023-12-04", 1)],
        ),
        "17 past": (time_gaps(hours("2024-01-01 00:17", 50), "timestamp", bucket="hour"), []),
        "duration": (
            time_gaps(["2024-01-01 00:10", "2024-01-01 04:40"], "timestamp", bucket="90 minutes"),
            [("2024-01-01 01:30:00", "2024-01-01 03:00:00", 2)],
        ),
        "quarter": (
            time_gaps(["2023-03-31", "2023-10-01"], bucket="quarter"),
            [("2023-04-01", "2023-07-01", 2)],
        ),
        "year": (
            time_gaps(["1968-12-31", "1970-01-01"], bucket="year"),
            [("1969-01-01", "1969-01-01", 1)],
        ),
        "a date is not shifted": (
            time_gaps(december(1, 3), timezone="america/los angeles"),
            [("2023-12-02", "2023-12-02", 1)],
        ),
        "iso text": (
            time_gaps(
                ["2023-12-01", "2023-12-03T02:00:00Z", "2023-12-04 12:00", "", None],
                "text",
                timezone="America/New_York",
            ),
            [("2023-12-03", "2023-12-03", 1)],
        ),
        "weekend": (time_gaps(march(1, 4), weekdays=WORKDAYS), []),
        "over a weekend": (
            time_gaps(march(7, 12), weekdays="Mon, Tue, Wed, Thu, Friday"),
            [("2024-03-08", "2024-03-11", 2)],
        ),
        "not trailing": (time_gaps(march(8, 9)), []),
        "trailing": (time_gaps(march(8, 9), trailing="true"), [("2024-03-10", "2024-03-12", 3)]),
        "trailing with delay": (time_gaps(march(10, 11), trailing=True, delay="13 hours"), []),
        "trailing past a future row": (
            time_gaps(march(11, 30), trailing=True),
            [("2024-03-12", "2024-03-12", 1)],
        ),
        "trailing and empty": (time_gaps([], trailing=True), [(None, None, None)]),
        "empty": (time_gaps([None]), []),
    }
)
def test_gaps(result, given, expected):
    assert result.status == ("fail" if expected else "pass"), result.error
    assert result.findings("gap_start", "gap_end", "missing") == expected


@pytest.mark.core
@cases(
    {
        "day": (time_gaps(december(25, 27)), "no rows on Tue 2023-12-26."),
        "days": (
            time_gaps(december(24, 28)),
            "no rows from Mon 2023-12-25 to Wed 2023-12-27 (3 days).",
        ),
        "month": (
            time_gaps(["2024-01-31", "2024-03-01"], bucket="month"),
            "no rows in the month from Thu 2024-02-01.",
        ),
        "hour, over a clock change": (
            time_gaps(
                hours("2023-10-28 20:00+00:00", 12, less=[8]),
                "timestamptz",
                bucket="hour",
                timezone="Europe/Berlin",
            ),
            "no rows in the hour from Sun 2023-10-29 05:00.",
        ),
    }
)
def test_the_sentence(result, given, expected):
    assert result.said == [f"FAIL orders.at: {expected}"], result.error


@cases(
    {
        "bucket": (time_gaps([], bucket="daily"), "bucket must be hour, day, week, month, quarter"),
        "hours of a date": (time_gaps([], bucket="hour"), "bucket must be a day or longer"),
        "zone": (
            time_gaps([], timezone="Europe/Berln"),
            "Invalid timezone" if DBT_2 else "timezone must be a zone name such as",
        ),
        "weekday": (time_gaps([], weekdays=["mo"]), "weekdays must be a list of mon, tue"),
        "weekly weekdays": (
            time_gaps([], bucket="week", weekdays=WORKDAYS),
            "with weekdays, bucket must be a day or",
        ),
        "ambiguous date": (time_gaps([], accepted_gaps="03/04/2024"), "a real date, year first"),
        "impossible date": (time_gaps([], accepted_gaps="2023-02-29"), "a real date, year first"),
        "delay": (time_gaps([], delay=6), "delay must be a duration such as"),
        "ambiguous text": (
            time_gaps(["03/04/2024"], "text"),
            "orders.at must hold ISO 8601 dates such as 2024-12-25, but has 03/04/2024",
        ),
    }
)
def test_bad_input_is_named(result, given, expected):
    assert result.status == "error"
    assert expected in result.error


@case(
    time_gaps(Table("at date, shop integer", [(day, 7) for day in december(1, 3)]), group_by="shop")
)
def test_a_group_keeps_its_type(result):
    assert result.findings("shop", "gap_start") == [(7, "2023-12-02")]


def oracle(instants, bucket, zone, weekdays):
    """Walk the calendar in small steps and list the runs of buckets without a row."""

    def start_of(instant):
        local = instant.astimezone(ZoneInfo(zone))
        if bucket == "hour":
            hour = local.replace(minute=0)
            return hour.astimezone(UTC), hour.replace(tzinfo=None)
        day = local.date()
        start = {"day": day, "week": day - dt.timedelta(day.weekday()), "month": day.replace(day=1)}
        return start[bucket], start[bucket]

    present = {start_of(instant) for instant in instants}
    step = dt.timedelta(minutes=15 if bucket == "hour" else 360)
    steps = (max(instants) - min(instants)) // step
    walk = [*(min(instants) + step * i for i in range(steps + 1)), max(instants)]
    gaps = []
    for has_rows, run in itertools.groupby(
        dict.fromkeys(map(start_of, walk)), present.__contains__
    ):
        needed = [start for _, start in run if not weekdays or start.weekday() < 5]
        if needed and not has_rows:
            gaps.append((str(needed[0]), str(needed[-1]), len(needed)))
    return gaps


def random_case(seed):
    rng = random.Random(seed)
    bucket, days = [("hour", 9), ("day", 60), ("week", 300), ("month", 900)][seed % 4]
    zone = ["America/New_York", "Europe/Berlin", "Asia/Kathmandu", "Australia/Sydney", "UTC"][
        seed % 5
    ]
    change = {"America/New_York": ["03-12", "11-05"], "Australia/Sydney": ["04-02", "10-01"]}
    middle = f"2023-{rng.choice(change.get(zone, ['03-26', '10-29']))} 00:00+00:00"
    first = dt.datetime.fromisoformat(middle) - dt.timedelta(days // 2)
    weekdays = WORKDAYS if bucket in ("hour", "day") and seed % 3 == 0 else None
    rows, expected = [], []
    for shop in ["a", None]:
        count = 200 if bucket == "hour" else 45
        instants = [
            first + dt.timedelta(minutes=15 * rng.randrange(days * 96)) for _ in range(count)
        ]
        rows += [(shop, at if seed % 2 else at.replace(tzinfo=None)) for at in instants]
        expected += [(shop, *gap) for gap in oracle(instants, bucket, zone, weekdays)]
    table = Table({"shop": "text", "at": "timestamptz" if seed % 2 else "timestamp"}, rows)
    given = time_gaps(table, bucket=bucket, timezone=zone, group_by="shop", weekdays=weekdays)
    return given, expected


@cases({f"seed {seed}": random_case(seed) for seed in range(24)}, core=4)
def test_gaps_agree_with_the_oracle(result, given, expected):
    found = result.findings("shop", "gap_start", "gap_end", "missing")
    assert expected
    assert sorted(found, key=str) == sorted(expected, key=str), result.error
