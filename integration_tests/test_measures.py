"""What the warehouse counts, against plain Python. The judging is the same on every engine, so
this and the gap tests are what the short pass is for."""

import collections
import datetime as dt
import json
import math
import random
import statistics
from zoneinfo import ZoneInfo

import pytest

from harness import Table, declare

pytestmark = pytest.mark.core

UTC, BERLIN, NEW_YORK = dt.timezone.utc, ZoneInfo("Europe/Berlin"), ZoneInfo("America/New_York")
# New York's clocks changed on the 10th of March, and Berlin's on the 31st.
NOW = dt.datetime(2024, 4, 3, 12, tzinfo=UTC)
AT = "2024-04-03 12:00"
AWKWARD = ["O'Brien", 'a "b" \\ 100%', "é;\n--|,", "{{ x }}", None]


def wall(zone):
    return lambda at: at.astimezone(zone).replace(tzinfo=None)


def day(at):
    return at.astimezone(BERLIN).date()


# Each way to hold a time: its type, how an instant is written in it, and the test's arguments.
HELD = {
    "zoneless": ("timestamp", wall(UTC), {}),
    "local": ("timestamp", wall(NEW_YORK), {"stored_timezone": "America/New_York"}),
    "zoned": ("timestamptz", lambda at: at, {}),
    "dated": ("date", day, {}),
    "written": ("text", lambda at: at.astimezone(NEW_YORK).isoformat(), {}),
    "millis": ("bigint", lambda at: int(at.timestamp()) * 1000, {"timestamp_format": "milliseconds"}),
    "digits": ("integer", lambda at: f"{day(at):%Y%m%d}", {"timestamp_format": "yyyymmdd"}),
}  # fmt: skip


def test_each_type_of_time_is_counted_and_aged(project):
    rng, midnight = random.Random(1), dt.datetime(2024, 4, 2, tzinfo=BERLIN)
    edges = [(midnight - dt.timedelta(back)).astimezone(UTC) for back in range(1, 28)]
    times = [at - dt.timedelta(seconds=s) for at in edges for s in (0, 1, rng.randrange(86400))]
    times = rng.sample(times, 60)
    columns = {name: kind for name, (kind, _, _) in HELD.items()}
    project.load(
        orders=Table(columns, [tuple(spell(at) for _, spell, _ in HELD.values()) for at in times])
    )
    tests = []
    for name, (_, _, more) in HELD.items():
        given = {"timestamp_column": name, "timezone": "Europe/Berlin", **more}
        tests += [declare("volume", f"count_{name}", baseline=2, **given)]
        tests += [declare("freshness", f"age_{name}", fail_after="1 hour", **given)]
    project.test_sources(orders=tests)

    counted = collections.defaultdict(dict)
    for row in project.backtest("-s", "test_name:volume", "--from", "2024-03-04", at=AT):
        if float(row["observed"]):
            counted[row["test"]][row["bucket_start"]] = float(row["observed"])
    expected = collections.Counter(str(day(at)) for at in times)
    assert counted == {f"count_{name}": expected for name in HELD}

    project.dbt("test", "-s", "test_name:freshness", "--store-failures", at=AT, code=1)
    days_end = dt.datetime.combine(day(max(times)) + dt.timedelta(1), dt.time(), BERLIN)
    for name in HELD:
        newest = days_end if name in ("dated", "digits") else max(times)
        assert project.rows(f"select age_seconds from {{schema}}_dbt_test__audit.age_{name}") == [
            ((NOW - newest).total_seconds(),)
        ], name


def random_rows(rng):
    def maybe(*values):
        return rng.choice([None, *values])

    return [
        (
            dt.date(2024, 4, 1 + i % 2),
            AWKWARD[i % 5],
            maybe(0, 1, -7, rng.randrange(10**12)),
            maybe(0, math.nan, math.inf, -rng.random() / 1e7, rng.gauss(1e9, 1e8)),
            maybe("0.00", "-0.25", f"{rng.uniform(0, 999):.2f}"),
            maybe("", "  ", "a", "A", "é"),
            maybe(True, False),
        )
        for i in range(150)
    ]


def measures(values, kind):
    """What `column_anomaly` measures of a column's values."""
    filled, rows = [value for value in values if value is not None], len(values)
    found = {"null_share": 1 - len(filled) / rows}
    if kind in ("text", "boolean"):
        counted = [value if kind == "boolean" else not value.strip() for value in filled]
        share = "true_share" if kind == "boolean" else "blank_share"
        return found | {share: sum(counted) / rows, "variety": len(set(filled))}
    numbers = [float(value) for value in filled]
    sizes = [math.log(abs(number)) for number in numbers if number and math.isfinite(number)]
    return found | {
        "zero_share": numbers.count(0) / rows,
        "negative_share": sum(number < 0 for number in numbers) / rows,
        "nan_share": sum(not math.isfinite(number) for number in numbers) / rows,
        "magnitude": math.exp(statistics.fmean(sizes)) if sizes else 0,
        "spread": statistics.pstdev(sizes) if len(sizes) >= 20 else 0,
    }


def test_each_measure_of_a_column_is_stored_for_each_segment(project):
    kinds = {"whole": "bigint", "fraction": "double", "price": "decimal(12,2)"}
    kinds |= {"note": "text", "paid": "boolean"}
    rows = random_rows(random.Random(2))
    project.load(orders=Table({"t": "date", "shop": "text", **kinds}, rows))
    watch = {"timestamp_column": "t", "columns": list(kinds), "segments": "shop"}
    project.test_sources(orders=[declare("column_anomaly", "c", **watch)])
    project.dbt("test", at=AT)

    def amounts(own, segment=""):
        found = {segment: len(own)}
        for (name, kind), values in zip(
            kinds.items(), list(zip(*own, strict=True))[2:], strict=True
        ):
            for metric, amount in measures(values, kind).items():
                if not segment or metric in ("null_share", "zero_share", "magnitude"):
                    found[f"{name}\x1e{metric}{segment}"] = amount
        return {name: amount for name, amount in found.items() if amount}

    expected = {}
    for date in {row[0] for row in rows}:
        own = [row for row in rows if row[0] == date]
        seen = amounts(own)
        for shop in AWKWARD:
            segment = "\x1dshop\x1f" + ("" if shop is None else f"={shop}")
            seen |= amounts([row for row in own if row[1] == shop], segment)
        expected[(date - dt.date(1970, 1, 1)).days] = pytest.approx(seen, rel=1e-9)
    stored = project.rows("select bucket, body from {schema}.tidegauge_observations where part > 0")
    found = {bucket: json.loads(body)[1]["seen"] for bucket, body in stored}
    assert {
        bucket: {name: amount for name, amount in seen.items() if amount}
        for bucket, seen in found.items()
        if seen[""]
    } == expected


def test_hours_and_segments_are_counted_for_each_group(project):
    """A day like all those before it but for a few slices, whose counts the findings give."""
    rng, shops = random.Random(3), AWKWARD[:3]
    usual = {(hour, shop): rng.randrange(400, 600) for hour in range(1, 24, 2) for shop in shops}
    odd = {(hour, shop): n // 9 if shop == shops[2] else n for (hour, shop), n in usual.items()}
    holed = {(hour, shop): n // 50 if hour == 13 else n for (hour, shop), n in usual.items()}
    rows = [
        (dt.datetime(2024, 4, 2, hour, 30) - dt.timedelta(back), site, shop, n)
        for site, last in [("odd", odd), ("holed", holed)]
        for back in range(16)
        for (hour, shop), n in (usual if back else last).items()
    ]
    project.load(orders=Table("t timestamp, site text, shop text, n integer", rows))
    given = {"count_column": "n", "group_by": "site", "segments": "shop", "warn": 0.4, "fail": 0.9}
    project.test_sources(orders=[declare("volume", "v", timestamp_column="t", **given)])
    project.dbt("test", "--store-failures", at=AT)

    def total(counts, wanted):
        return sum(n for slot, n in counts.items() if wanted in slot)

    assert sorted(
        project.rows("select site, slice_value, observed, expected from {schema}_dbt_test__audit.v")
    ) == [
        ("holed", "12:00-15:00", total(holed, 13), pytest.approx(total(usual, 13), rel=0.1)),
        ("odd", shops[2], total(odd, shops[2]), pytest.approx(total(usual, shops[2]), rel=0.1)),
    ]
