"""The numbers that people read, and ordinary edits that must not be flagged, in-process."""

import calendar
import datetime as dt
import random

import duckdb
import pytest

from harness import ONCE
from harness.inprocess import Refused, macros
from harness.lives import COUNTED, FIRST, TIME, Life, at, orders, usual

pytestmark = [pytest.mark.only("duckdb", reason=ONCE), pytest.mark.without("dbt2", reason=ONCE)]


def expression(name, sql, **more):
    return {"metric": "expression", "name": name, "sql": sql, **more}


def test_a_ratio_that_falls_through_a_few_large_rows_is_flagged():
    check = expression("markup", "sum(revenue) / sum(cost)", anomaly="auto")
    life = Life(checks=("metrics", {**TIME, "checks": [check, {"metric": "size"}]}))
    healthy = {"revenue": "20", "cost": "10"}
    assert life.flagged(range(2), lambda today: orders(lambda _: 200, today, **healthy)) == {
        "checks": []
    }
    dear = healthy | {"cost": "case when age = 0 and i < 10 then 95.7 else 10 end"}
    found = life.on(2, orders(lambda _: 200, 2, **dear))["checks"]
    assert found.messages == [
        "raw.orders: markup is 1.4 on Tue 2024-03-05, expected 2 (normal: 1.8 to 2.2)."
    ]


def test_an_expression_is_tried_alone_only_when_it_or_the_table_has_changed():
    checks = [expression("a", "sum(x)"), expression("b", "max(x) - min(y)")]
    life = Life(checks=("metrics", {"checks": checks}))
    statements = [len(life.on(day, "select 1 as x, 2 as y")["checks"].scans) for day in range(3)]
    assert statements == [3, 1, 1]
    with pytest.raises(Refused, match=r"check 2 \(b\): the warehouse refused its sql"):
        life.on(3, "select 1 as x, 2 as z")


@pytest.mark.parametrize("seed", range(3))
def test_a_division_gives_what_python_does(seed):
    chance, connection = random.Random(seed), duckdb.connect()
    connection.execute("set integer_division = true")

    def divided(a, b):
        return a / b if a is not None and b else None

    def term(depth):
        """SQL that needs no brackets as a divisor, and its value."""
        n = chance.randrange(4)
        if not depth:
            return chance.choice([(f"{n}", n), (f"-{n}", -n), (f"{n}::int", n), ("len('/%(')", 3)])
        sql, value = quotient(depth - 1)
        return chance.choice(
            [
                (f"({sql})", value),
                (f"abs({sql} /* a / b */)", value and abs(value)),
                (f"CASE WHEN 1 < 2 THEN {sql} ELSE 1 / 0 END", value),
                (f"coalesce({sql}, 7)", 7 if value is None else value),
            ]
        )

    def quotient(depth):
        (a, x), (b, y), (c, z) = term(depth), term(depth), term(0)
        part = divided(x, y)
        return chance.choice(
            [
                (f"{a}/{b}", part),
                (f"{a} / {b} / {c}", divided(part, z)),
                (f"{a} / {b} * {c}", None if part is None else part * z),
                (f"{a} / -- by /\n {b} + {c}", None if part is None else part + z),
            ]
        )

    for _ in range(200):
        sql, value = quotient(chance.randrange(3))
        safe = macros()._with_safe_divisors(f"({sql})")
        assert connection.execute(f"select {safe}").fetchone()[0] == pytest.approx(value), sql


def prices(rows=60, **changed):
    columns = {
        "price": "5 + i % 17",
        "name": "'item ' || i",
        "size": "['s', 'm', 'l'][i % 3 + 1]",
        "is_deleted": "false",
    }
    listed = ", ".join(f"{sql} as {name}" for name, sql in (columns | changed).items())
    return f"select {listed} from range({rows}) r(i)"


def whole(**arguments):
    life = Life(columns=("column_anomaly", arguments))
    return life, lambda day, table: life.on(day, table)["columns"]


def test_a_whole_table_warns_until_it_is_back():
    _, on = whole()
    assert on(0, prices()).notes == [
        "raw.orders: still learning its columns; it needs one run of history."
    ]
    for day in 1, 1, 30:
        found = on(day, prices(price="(5 + i % 17) * 100"))
        assert (found.status, found.messages, len(found.scans)) == (
            "warn",
            ["raw.orders.price: typically 1,140, expected 11.4; about 100 times as large."],
            1,
        )
    assert on(31, prices(0)).notes == ["raw.orders: has no rows, so its columns were not judged."]
    assert (on(32, prices()).messages, on(32, prices()).notes) == ([], [])


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (prices(), prices(price="(5 + i % 17) / 220"), ["price: typically 0.0518, expected 11.4; about 1/220 of that."]),
        (prices(), prices(price="(5 + i % 17) / 2"), ["price: typically 5.7, expected 11.4; about 50% lower."]),
        (prices(), prices(price="if(i % 5 > 0, 5 + i % 17, null)"), ["price: NULL in 12 of 60 rows (20%), expected 0%."]),
        (prices(), prices(size="'s'"), ["size: one value in 60 rows, expected 3."]),
        (prices(), prices(is_deleted="true"), ["is_deleted: true in 60 of 60 rows (100%), expected 0%."]),
        (prices(5), prices(5, price="(5 + i) * 10"), ["price: typically 68.5, expected 6.85; about 10 times as large."]),
        (prices(1), prices(1, name="null::text"), ["name: NULL in 1 of 1 row (100%), expected 0%."]),
        (prices(), prices(is_deleted="i = 7"), []),
        (prices(), prices(price="(5 + i % 17) * 1.1"), []),
        (prices(), prices(600), []),
        (prices(), prices(colour="'red'"), []),
        (prices(20), prices(21, price="if(i < 20, 5 + i % 17, 90)", name="if(i < 20, 'item ' || i, null)"), []),
        (prices(3), prices(4, price="if(i < 3, 5 + i, 500)", size="if(i < 3, 's', '')"), []),
        (prices(5), prices(5, price="(5 + i) * 3"), []),
    ],
    ids=range(14),
)  # fmt: skip
def test_a_whole_tables_faults_and_ordinary_edits(before, after, said):
    _, on = whole()
    on(0, before)
    assert on(1, after).messages == [f"raw.orders.{one}" for one in said]


@pytest.mark.parametrize("rows", [25, 300])
def test_a_table_whose_rows_are_all_replaced_at_each_run_passes(rows):
    _, on = whole()
    for day in range(15):
        draws = [f"(hash(i, {day}, {n}) % 1000 / 1000)" for n in range(3)]
        price = f"if({draws[0]} < 0.2, null, exp(4 * {draws[1]}))"
        assert on(day, prices(rows, price=price, is_deleted=f"{draws[2]} < 0.5")).messages == []


def test_one_column_of_a_whole_table_is_snoozed_or_accepted():
    life, on = whole()
    broken = prices(price="0.0", size="'s'")
    on(0, prices())
    assert [one["column_name"] for one in on(1, broken).findings] == ["price", "size"]
    since = at(1).replace(tzinfo=dt.timezone.utc).timestamp()
    life.decide("columns", "group_accept", at(1), since=since, group=[["column_name", "size"]])
    assert [one["column_name"] for one in on(2, broken).findings] == ["price"]
    day = str(at(3).date())
    snooze = {"from": day, "to": day, "group": [["column_name", "price"]]}
    life.decide("columns", "group_snooze", at(2), **snooze)
    assert on(3, broken).findings == []
    assert [one["column_name"] for one in on(4, broken).findings] == ["price"]


def counted_whole(counts, days=None):
    life = Life(volume=("volume", {}))
    runs = zip(days or range(len(counts)), counts, strict=True)
    return " ".join(life.on(day, f"from range({n})")["volume"].status for day, n in runs)


def test_a_small_table_may_gain_or_lose_a_few_rows():
    assert counted_whole([3, 4, 4, 3]) == counted_whole([10, 11, 11, 19]) == "pass pass pass pass"
    assert counted_whole([10, 20]) == counted_whole([3, 0]) == "pass fail"


def test_a_lookup_table_has_no_pace_and_a_daily_mart_has():
    assert counted_whole([3, 4, 5, 6, 6, 6], [0, 1, 2, 3, 4, 30]) == "pass " * 5 + "pass"
    assert counted_whole([*range(30, 40), 39]) == "pass " * 10 + "warn"


def working(day, step):
    while day.weekday() > 4:
        day += dt.timedelta(step)
    return day


def month_end(day):
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


PEAKS = {
    "15th": lambda day: day.day == 15,
    "last working day": lambda day: day == working(month_end(day), -1),
    "first working day": lambda day: day == working(day.replace(day=1), 1),
    "15th or before, and last": lambda day: (
        day in (working(day.replace(day=15), -1), working(month_end(day), -1))
    ),
}


def volume_on(day, rows):
    """The status on the morning after a day, of a table with `rows(date)` on each."""
    dates = [day - dt.timedelta(back) for back in range(120)]
    listed = [f"(date '{one}', {rows(one) * usual(one.toordinal())})" for one in dates]
    table = f"from (values {', '.join(listed)}) v(t, n) where n > 0"
    return Life(volume=("volume", COUNTED)).on((day - FIRST.date()).days + 1, table)["volume"]


@pytest.mark.parametrize("name", PEAKS)
def test_a_monthly_peak_passes_on_its_day_alone(name):
    """The 15th and 30th of June 2024 are a Saturday and a Sunday, and the 1st is a Saturday."""
    days = [dt.date(2024, 5, 31) + dt.timedelta(n) for n in (0, 1, 3, 14, 15, 17, 28, 30, 31)]
    for day in days:
        assert volume_on(day, lambda one: 3 if PEAKS[name](one) else 1).messages == [], day
    early = dt.date(2024, 7, 10)
    found = volume_on(early, lambda one: 3 if PEAKS[name](one) or one == early else 1)
    assert found.reasons == ["too_many"]


@pytest.mark.parametrize(
    ("name", "day"), [("15th", dt.date(2024, 7, 15)), ("last working day", dt.date(2024, 7, 31))]
)
def test_a_monthly_peak_that_is_missing_or_doubled_fails(name, day):
    for times, reason in (1, "too_few"), (6, "too_many"):
        found = volume_on(day, lambda one, n=times: n if one == day else 1 + 2 * PEAKS[name](one))
        assert (found.status, found.reasons) == ("fail", [reason])


def test_a_peak_that_was_seen_once_is_flagged():
    day = dt.date(2024, 7, 15)
    found = volume_on(day, lambda one: 3 if one.day == 15 and one.month > 5 else 1)
    assert found.reasons == ["too_many"]


def segment_on(today, value, rows=usual):
    life = Life(volume=("volume", {**TIME, "segments": ["label"]}))
    return life.on(today, orders(rows, today, label=value))["volume"]


@pytest.mark.parametrize("label", ["strftime(t, '%Y%m')", "strftime(t, '%B') || i % 2", "t::text"])
def test_a_segment_that_changes_by_the_calendar_passes(label):
    for today in 28, 29, 30, 35:  # April begins on day 28
        assert segment_on(today, label).messages == [], today


def test_faults_in_such_a_segment_are_still_flagged():
    month = "strftime(t, '%Y%m')"
    assert segment_on(33, f"if(age = 0 and i < 100, 'x', {month})").reasons == ["new_value"]
    assert segment_on(33, "if(age = 0, 'b', 'a')").reasons == ["respelt"]
    assert segment_on(33, "case when age = 0 then 'B' when age < 30 then 'b' else 'a' end").reasons == ["respelt"]  # fmt: skip
    lost = segment_on(33, f"{month} || if(i % 4 = 0 and age > 0, 'a', 'b')")
    assert [one["slice_value"] for one in lost.findings] == ["202404a"]


def test_a_value_that_takes_the_place_of_the_only_one_is_named():
    assert segment_on(0, "if(age = 0, 'eur', 'gbp')").findings[0]["slice_value"] == "eur"


@pytest.mark.parametrize("seed", range(8))
def test_a_rare_value_that_grows_is_named(seed):
    status = f"if(if(age = 0, i < {{}}, hash(i, age, {seed}) % 100 < 6), 'failed', 'paid')"
    found = segment_on(0, status.format(20), lambda _: 77)
    assert (found.status, [one["slice_value"] for one in found.findings]) == ("warn", ["failed"])
    assert segment_on(0, status.format(11), lambda _: 77).messages == []


def test_a_named_share_is_said_as_a_person_would():
    checks = [
        {"metric": "compliance", "name": "decline_rate", "condition": "i < 20", "max": 0.1},
        {"metric": "compliance", "condition": "i > 0", "min": 0.99},
    ]
    found = Life(checks=("metrics", {"checks": checks})).on(0, "from range(77) r(i)")["checks"]
    assert found.messages == [
        "raw.orders: decline_rate is 26%, over max (10%).",
        "raw.orders: compliance of i > 0 is 98.7%, under min (99%).",
    ]
