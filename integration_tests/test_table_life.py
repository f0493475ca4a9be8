"""A table's life, played at random against a plain oracle of what each run must say."""

import random

import pytest

from harness import ONCE
from harness.lives import TIME, Life, at, date

pytestmark = [pytest.mark.only("duckdb", reason=ONCE), pytest.mark.without("dbt2", reason=ONCE)]
USUAL, FIRST_DAY = 200, -40
CHECKS = [{"metric": "completeness", "column": "price", "min": 0.9}]
CHECKS += [{"metric": "mean", "column": "price", "anomaly": "auto"}]
# When a day's rows come, in days; and from which day that must have been learnt.
DELIVERIES = {
    "punctual": (lambda day: day + 1.1, 0),
    "two days late": (lambda day: day + 3.1, 3),
    "weekdays only": (lambda day: day + 1.1 + {4: 2, 5: 1}.get(day % 7, 0), 15),
}


class Shop:
    """Each day has a count of `rows`, and is `spoilt` if its prices are NULL. Faults are over a
    week apart, so that each is plain to a forecast, and begin once lateness has been learnt."""

    def __init__(self, rng, delivery):
        self.arrives, self.learnt = DELIVERIES[delivery]
        self.rows, self.spoilt = dict.fromkeys(range(FIRST_DAY, 60), USUAL), set()
        for day in range(self.learnt + 2, 60, 9):
            self.rows[day] = rng.choice([USUAL // 2, 2 * USUAL, USUAL])
            self.spoilt |= {day} if self.rows[day] == USUAL else set()
        self.keeps, self.price, self.doubled = rng.choice([None, 35]), 20, None

    def days(self, now):
        first = int(now) - self.keeps if self.keeps else FIRST_DAY
        return [day for day in self.rows if day >= first and self.arrives(day) <= now]

    def table(self, now):
        listed = [
            f"(date '{date(day)}', {self.rows[day] * (1 + (day == self.doubled))},"
            f" {'null' if day in self.spoilt else self.price})"
            for day in self.days(now)
        ]
        days = f"(values {', '.join(listed)}) v(t, n, price)"
        return f"select t, cast(price as double) as price from {days}, range(800) r(i) where i < n"


def days_with(outcome, *reasons):
    return {one["bucket_start"] for one in outcome.findings if one["reason"] in reasons}


@pytest.mark.parametrize("delivery", DELIVERIES)
@pytest.mark.parametrize("seed", range(2))
def test_each_day_is_judged_when_it_has_come(seed, delivery):
    rng = random.Random(f"{seed} {delivery}")
    shop, hours = Shop(rng, delivery), [[6], [1, 4]][seed]
    life = Life(
        rows=("volume", TIME),
        columns=("column_anomaly", TIME),
        checks=("metrics", {**TIME, "checks": CHECKS}),
    )
    if seed:  # it begins empty
        life.on(-1, f"select * from ({shop.table(0)}) where false")
    told, today, is_deployed = {name: set() for name in life.tests}, 0, False
    while today < shop.learnt + 14:
        is_learnt = today >= shop.learnt + seed
        # A deploy, or a day loaded again, stands for a day and is then mended.
        is_deployed = is_learnt and today > 0 and not is_deployed and rng.random() < 0.3
        shop.price = rng.choice([20, 24]) if is_deployed else 20
        plain = [
            day
            for day in shop.days(today)
            if today - 25 < day < today - 9 and shop.rows[day] == USUAL
        ]
        shop.doubled = rng.choice(plain) if is_deployed and shop.price == 20 else None
        for hour in hours:
            found = life.on(today, shop.table(today + hour / 24), hour)
            if not is_learnt:
                continue
            assert days_with(found["rows"], "changed", "rewritten", "lost") == {
                date(day) for day in [shop.doubled] if day is not None
            }
            for name in "columns", "checks":
                assert ("rewritten" in found[name].reasons) == (shop.price != 20)
            for name, outcome in found.items():
                told[name] |= days_with(outcome, *set(outcome.reasons) - {"changed", "rewritten"})
        if rng.random() < 0.15:  # a backfill, and a run again, change nothing
            life.on(today - 12)
            again = life.on(today, hour=hours[-1])
            assert [one.messages for one in again.values()] == [
                one.messages for one in found.values()
            ]
        last, today = (
            today,
            today + (rng.choice([1, 1, 3]) if delivery == "punctual" and not seed else 1),
        )

    come = shop.days(last + hours[-1] / 24)
    assert told["rows"] == {date(day) for day in come if shop.rows[day] != USUAL}
    assert told["columns"] == told["checks"] == {date(day) for day in come if day in shop.spoilt}


@pytest.mark.parametrize("seed", range(6))
def test_no_life_makes_a_test_error(seed):
    """Tables that are emptied, cut, doubled, late and spoilt in any order, at any times."""
    rng = random.Random(seed)
    bucket = ["day", "hour", "week", "month", "day", "day"][seed]
    timing = {**TIME, "timezone": rng.choice(["UTC", "America/New_York"]), "bucket": bucket}
    timing |= rng.choice([{}, {"delay": "1 day"}, {"judge_last": 2}, {"holidays": [date(2)]}])
    daily = timing | {"bucket": "day" if bucket == "hour" else bucket}
    groups = {"group_by": "shop"} if seed % 2 else {}
    checks = [*CHECKS, {"metric": "size", "anomaly": {"relative": 0.5}}]
    life = Life(
        rows=("volume", {**timing, **groups, "segments": ["kind"]}),
        sums=("volume", {**timing, "count_column": "price", "direction": "drop"}),
        columns=("column_anomaly", {**daily, "segments": ["kind"]}),
        checks=("metrics", {**daily, **groups, "checks": checks}),
        agrees=(
            "reconcile",
            {**daily, **groups, "to": "parent", "sums": ["price"], "baseline": "auto"},
        ),
        fresh=("freshness", {**TIME, **groups}),
    )
    now, statuses = 0, set()
    for _ in range(9):
        now += rng.choice([0, 1, 24, 24, 24, 170]) * (7 if bucket in ("week", "month") else 1)
        price = rng.choice(
            ["5 + i % 7"] * 3
            + ["0", "null", "-3", "case when i % 999 = 0 then cast('nan' as double) else 2 end"]
        )
        every = f"select timestamp '{date(-25)}' + interval 40 minutes * i as t, i % 3 as shop, i % 2 as kind, cast({price} as double) as price, i from range(40000) r(i)"
        lag = rng.choice([0, 0, 30, 60])
        life.load(
            parent=f"select * from ({every}) where t < timestamp '{date(0)}' + interval '{now - lag} hours'"
        )
        kept = rng.choice(
            ["true", "true", "false", "i % 5 > 0", "shop > 0", "i > 400", "i > now"]
        ).replace("now", str(now))
        table = (
            f"select p.* exclude (i) from raw.parent p, range({rng.choice([1, 1, 2])}) where {kept}"
        )
        statuses |= {one.status for one in life.on(0, table, hour=now).values()}
        if rng.random() < 0.3:
            life.decide(rng.choice(list(life.tests)), "accept", at(0, now))
    assert statuses >= {"pass", "fail"}
