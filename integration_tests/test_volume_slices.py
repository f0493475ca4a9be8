"""`volume`'s hours, segments and `day_ends`."""

import datetime as dt
import random
from zoneinfo import ZoneInfo

import pytest

from harness import CLOCK, YESTERDAY, Case, Table, case, cases, declare, oracles

pytestmark = pytest.mark.stand_in
DAY, HOUR = dt.timedelta(1), dt.timedelta(hours=1)
MIDNIGHT = dt.datetime.combine(YESTERDAY, dt.time())
SPRING = dt.date(2024, 3, 10)  # New York's clocks skip 02:00
COUNTED = {"timestamp_column": "t", "count_column": "n"}
COUNTRIES = {"UK": 600, "FR": 304, "DE": 96}
NORMAL = "the day's total is normal."


def hours(changes, usual=lambda at: 50 * (8 <= at.hour < 20), days=22, last=YESTERDAY):
    """600 rows a day, from 08:00 to 20:00. `changes` gives the last day's other hours."""
    end = dt.datetime.combine(last, dt.time())
    times = [end - DAY * back + HOUR * hour for back in range(days) for hour in range(24)]
    rows = [(at, changes.get(at.hour, usual(at)) if at >= end else usual(at)) for at in times]
    return Table("t timestamp, n integer", [row for row in rows if row[1]])


def countries(*changes, usual=COUNTRIES, days=22, kind="date", last=YESTERDAY):
    """`changes` are those of the last days, the oldest first."""
    listed = [{}] * (days - len(changes)) + list(changes)
    rows = [
        (last - DAY * (days - 1 - i), country, n)
        for i, changed in enumerate(listed)
        for country, n in (usual | changed).items()
    ]
    return Table(f"t {kind}, country text, n integer", [row for row in rows if row[2]])


def volume(table, **arguments):
    return Case("volume", table, **COUNTED, **arguments)


def by_country(table, **arguments):
    return volume(table, segments="country", **arguments)


def on_spring_day(usual, **arguments):
    return volume(hours({}, usual, days=45), delay="2 days", **arguments)


def new_yorks_day(at):
    """UTC times of a shop that opens sharply at 08:00 in New York, and trails off."""
    local = at.replace(tzinfo=dt.timezone.utc).astimezone(ZoneInfo("America/New_York"))
    return max(900 - 90 * (local.hour - 8), 0) * (local.hour >= 8)


def batch(at):
    return 20 + 900 * (at.hour == 2)


HOLE = {12: 0, 13: 0}
WIDE = {"warn": 0.3}  # so that the total passes


@cases(
    {
        "an ordinary day": (volume(hours({})), []),
        "a hole": (
            volume(hours(HOLE), **WIDE),
            [f"WARN orders: 0 n from 12:00 to 14:00 on Tue 2024-03-12, expected 100; {NORMAL}"],
        ),
        "a load that stopped": (
            volume(hours(dict.fromkeys(range(16, 20), 0))),
            ["FAIL orders: 400 n on Tue 2024-03-12, expected 600 (normal: 540 to 660); 33% low. None after 16:00, where 200 were expected."],
        ),
        "a load that began late": (
            volume(hours({8: 0, 9: 0, 10: 5}), **WIDE),
            [f"WARN orders: 5 n before 11:00 on Tue 2024-03-12, expected 150; {NORMAL}"],
        ),
        "hours twice": (
            volume(hours({12: 100, 13: 100})),
            ["WARN orders: 700 n on Tue 2024-03-12, expected 600 (normal: 540 to 660); 17% high. 200 from 12:00 to 14:00, where 100 were expected."],
        ),
        "every hour halved": (
            volume(hours(dict.fromkeys(range(8, 20), 25))),
            ["FAIL orders: 300 n on Tue 2024-03-12, expected 600 (normal: 540 to 660); 50% low."],
        ),
        "turned off": (volume(hours(HOLE), judge_hours=False, **WIDE), []),
        "only spikes": (volume(hours(HOLE), direction="spike", **WIDE), []),
        "only drops": (volume(hours({12: 100, 13: 100}), direction="drop"), []),
        "a holiday": (volume(hours(HOLE), holidays=[YESTERDAY], **WIDE), []),
        "excluded": (
            volume(hours(HOLE), exclude=YESTERDAY),
            ["NOTE orders: excluded or snoozed, so not judged."],
        ),
        "too few to matter": (volume(hours(HOLE, lambda at: 4 * (8 <= at.hour < 20)), **WIDE), []),
        "a late batch": (volume(hours({2: 20, 7: 920}, batch)), []),
        "a late batch and nothing else": (volume(hours({2: 0, 5: 900}, lambda at: 900 * (at.hour == 2))), []),
        "no time of day": (volume(hours({}, lambda at: 900 * (at.hour == 0))), []),
        "utc times over a clock change": (on_spring_day(new_yorks_day), []),
        "a zone's skipped hour": (on_spring_day(lambda at: 900, timezone="America/New_York"), []),
        "local times that skip an hour": (
            on_spring_day(lambda at: 900 * ((at.date(), at.hour) != (SPRING, 2))), [],
        ),
        "a zone's hours": (
            volume(hours(HOLE), timezone="Asia/Dubai", **WIDE),
            [f"WARN orders: 0 n from 16:00 to 18:00 on Tue 2024-03-12, expected 100; {NORMAL}"],
        ),
    }
)  # fmt: skip
def test_hours(result, given, expected):
    assert (result.error if result.status == "error" else result.said) == expected


SHOP_DAY = [0] * 7 + [10, 30, 60, 80, 90, 70, 50, 60, 70, 80, 60, 40, 20, 10, 0, 0, 0]


def shifted(by, usual=SHOP_DAY, **arguments):
    return volume(
        hours({hour: usual[(hour - by) % 24] for hour in range(24)}, lambda at: usual[at.hour]),
        **arguments,
    )


@cases(
    {
        "five hours early": (
            shifted(-5),
            ["WARN orders: the rows of Tue 2024-03-12 came about 5 hours earlier than usual; check the time zone."],
        ),
        "a holiday's late start": (shifted(4, holidays=[YESTERDAY]), []),
        "a batch that ran late": (shifted(5, [600 * (hour == 2) for hour in range(24)]), []),
    }
)  # fmt: skip
def test_shifted_hours(result, given, expected):
    assert (result.error if result.status == "error" else result.said) == expected


GONE = f"WARN orders (country = DE): 0 n on Tue 2024-03-12, expected 96; {NORMAL}"


def after_empty_days(count):
    """DE's usual share of the total that the oracle expects."""
    return list(oracles.follow_counts([1000] * (21 - count) + [904] * (count + 1)))[-1][0] * 0.096


@cases(
    {
        "an ordinary day": (by_country(countries()), []),
        "gone": (by_country(countries({"DE": 0})), [GONE]),
        "gone for three days": (by_country(countries(*[{"DE": 0}] * 3), **WIDE), [GONE.replace("96", f"{after_empty_days(2):.2f}")]),
        "halved and doubled": (
            by_country(countries({"DE": 192, "FR": 152})),
            [
                f"WARN orders (country = FR): 152 n on Tue 2024-03-12, expected 304; {NORMAL}",
                f"WARN orders (country = DE): 192 n on Tue 2024-03-12, expected 96; {NORMAL}",
            ],
        ),
        "it explains the total": (
            by_country(countries({"UK": 0})),
            ["FAIL orders: 400 n on Tue 2024-03-12, expected 1,000 (normal: 900 to 1,100); 60% low. None with country = UK, where 600 were expected."],
        ),
        "the largest, halved": (
            by_country(countries({"UK": 300})),
            ["FAIL orders: 700 n on Tue 2024-03-12, expected 1,000 (normal: 900 to 1,100); 30% low. 300 with country = UK, where 600 were expected."],
        ),
        "the others only seem high": (
            by_country(countries({"FR": 0}), warn=0.5),
            [f"WARN orders (country = FR): 0 n on Tue 2024-03-12, expected 304; {NORMAL}"],
        ),
        "all halved": (
            by_country(countries({"UK": 300, "FR": 152, "DE": 48})),
            ["FAIL orders: 500 n on Tue 2024-03-12, expected 1,000 (normal: 900 to 1,100); 50% low."],
        ),
        "null": (
            by_country(countries({None: 0}, usual={"UK": 904, None: 96})),
            [GONE.replace("DE", "NULL")],
        ),
        "too small to matter": (by_country(countries({"LI": 0}, usual=COUNTRIES | {"LI": 8})), []),
        "new": (
            by_country(countries({"LI": 50})),
            ["WARN orders (country = LI): 50 n on Tue 2024-03-12, and none before."],
        ),
        "respelt": (
            by_country(countries({"DE": 0, "de": 96})),
            ["WARN orders (country = de): 96 n on Tue 2024-03-12, and none before; it is likely DE, respelt."],
        ),
        "new for one day only": (by_country(countries({"LI": 50}, {"LI": 50})), []),
        "new values are off": (by_country(countries({"LI": 50}), new_values=False), []),
        "only spikes": (by_country(countries({"DE": 0}), direction="spike"), []),
        "against a number": (by_country(countries({"DE": 0}), baseline=1000), [GONE]),
        "young": (
            by_country(countries({"DE": 0}, days=9), baseline=1000),
            ["NOTE orders: still learning its segments; it needs 14 days of history."],
        ),
        "in a zone": (
            by_country(countries({"DE": 0}, kind="timestamp", last=CLOCK.date()), timezone="America/New_York"),
            [GONE],
        ),
        "by the week": (
            by_country(countries(*[{"DE": 0}] * 7, days=140, last=SPRING), bucket="week"),
            ["WARN orders (country = DE): 0 n in the week of Mon 2024-03-04, expected 672; the week's total is normal."],
        ),
    }
)  # fmt: skip
def test_segments(result, given, expected):
    assert (result.error if result.status == "error" else result.said) == expected


def shops():
    """Shop a loses DE, and two hours of FR. The group's column has the name of one of ours."""
    rows = []
    for back in range(16):
        for hour, country, n in (9, "UK", 450), (10, "DE", 48), (11, "FR", 502):
            at = MIDNIGHT - DAY * back + HOUR * hour
            rows += [(at, "b", country, n), (at, "a", country, n * (back > 0 or country != "DE"))]
    return Table("t timestamp, slice_value text, country text, n integer", rows)


@pytest.mark.core
@case(by_country(shops(), group_by="slice_value"))
def test_a_groups_slices_are_findings_with_columns(result):
    columns = (
        "level",
        "slice_value",
        "slice_column",
        "tidegauge_slice_value",
        "observed",
        "expected",
    )
    assert result.findings(*columns) == [
        ("warn", "a", "country", "DE", 0, 48),
        ("warn", "a", None, "10:00-11:00", 0, 48),
    ], result.error
    assert result.messages[0].startswith("orders (slice_value = a): 0 n from 10:00 to 11:00 on")
    assert result.messages[1].startswith("orders (slice_value = a, country = DE): 0 n on Tue")


def nightly(last):
    loads = [(CLOCK.replace(hour=2) - DAY * back, 900 if back else last) for back in range(20)]
    return Table("t timestamp, n integer", loads)


HALVED = ["FAIL orders: 450 n on Tue 2024-03-12, expected 900 (normal: 810 to 990); 50% low."]


@cases(
    {
        **{repr(time): (volume(nightly(450), day_ends=time), HALVED) for time in ("05:00", 300, "5am", "4:45:00")},
        "in a zone": (volume(nightly(450), day_ends="12:00", timezone="Asia/Tokyo"), HALVED),
        "a date names its bucket": (volume(nightly(450), day_ends="05:00", exclude="2024-03-13"), HALVED),
        "excluded": (
            volume(nightly(450), day_ends="05:00", exclude="2024-03-12"),
            ["NOTE orders: excluded or snoozed, so not judged."],
        ),
        "it is suggested": (
            volume(nightly(450)),
            ['NOTE orders: t looks like a daily load at about 02:00, and today\'s is judged only tomorrow; set `day_ends: "05:00"` to judge it the same day.'],
        ),
        "hours count from it": (
            volume(hours(HOLE), day_ends="05:30", **WIDE),
            [f"WARN orders: 0 n from 11:30 to 13:30 on Tue 2024-03-12, expected 100; {NORMAL}"],
        ),
    }
)  # fmt: skip
def test_day_ends(result, given, expected):
    assert (result.error if result.status == "error" else result.said) == expected


@cases(
    {
        "a time": (volume(nightly(1), day_ends="25:00"), 'day_ends must be a time of day in quotes, such as "05:00"'),
        "weeks": (volume(nightly(1), day_ends="05:00", bucket="week"), "with day_ends, bucket must be day"),
        "a date": (volume(countries(), day_ends="05:00"), "day_ends needs a time of day, and t is a DATE"),
        "a column": (volume(countries(), segments=["contry"]), "segments must be one of its columns"),
        "no time": (Case("volume", countries(), segments="country"), "segments needs a timestamp_column"),
        "a level": (volume(countries(), rewrites="off"), "rewrites must be fail, warn or pass"),
    }
)  # fmt: skip
def test_a_wrong_argument_is_named(result, given, expected):
    assert expected in result.error


def test_a_slice_can_be_snoozed_and_accepted(project):
    project.load(orders=countries({"DE": 0}))
    project.test_sources(orders=[declare("volume", "v", **COUNTED, segments="country")])
    assert project.dbt("test", at=CLOCK).statuses == {"v": "warn"}
    made = project.tidegauge("snooze", "--from", YESTERDAY, "--to", YESTERDAY).stdout.split()[-1]
    assert project.dbt("test", at=CLOCK).statuses == {"v": "pass"}
    project.tidegauge("snooze", "--undo", made)
    assert project.dbt("test", at=CLOCK).statuses == {"v": "warn"}
    project.tidegauge("accept", at=CLOCK)
    assert project.dbt("test", at=CLOCK).said == []
    project.load(
        orders=countries(
            {"DE": 0}, {"DE": 0}, {"DE": 0, "FR": 0}, days=24, last=YESTERDAY + 2 * DAY
        )
    )
    assert project.dbt("test", at=CLOCK + DAY).said == []
    [said] = project.dbt("test", at=CLOCK + 2 * DAY, code=1).said
    assert said.endswith("None with country = FR, where 304 were expected.")


def noisy(seed, days=104):
    """Two countries by the hour, with a fault on most of the last days."""
    rng, rows = random.Random(seed), []
    for back in range(days):
        size, fault = (
            rng.lognormvariate(4, 0.15),
            back % 4 if back < 8 else rng.choice([*[0] * 20, 1, 2]),
        )
        for hour in 9, 11, 13, 15, 17:
            for country, share in ("UK", 4), ("DE", 1):
                lost = (fault, hour) == (1, 13) or (fault, country) == (2, "DE")
                n = (
                    size
                    * share
                    * rng.lognormvariate(0, 0.05)
                    * (not lost)
                    * (1 + ((fault, hour) == (3, 11)))
                )
                rows.append((MIDNIGHT - DAY * back + HOUR * hour, country, round(n)))
    return Table("t timestamp, country text, n integer", [row for row in rows if row[2]])


def test_a_backtest_says_the_same_of_slices_as_dbt_test(project):
    project.load(orders=noisy(1))
    project.test_sources(
        orders=[
            declare(
                "volume",
                "v",
                **COUNTED,
                segments="country",
                timezone="Europe/Berlin",
                rewrites="pass",
            )
        ]
    )
    rows = project.backtest("--from", "2024-03-04", at=CLOCK)
    past = {row["bucket_start"]: (row["level"], row["message"]) for row in rows}
    for back in 3, 2, 1, 0:
        run = project.dbt("test", at=CLOCK - DAY * back, code=None)
        sentences = " ".join(line[5:] for line in run.said)
        assert (run.statuses["v"], sentences) == past[str(YESTERDAY - DAY * back)]
    assert "DE" in past["2024-03-10"][1] and "13:00" not in past["2024-03-12"][1]
    assert past["2024-03-11"][0] != "pass" != past["2024-03-09"][0]
