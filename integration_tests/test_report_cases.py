"""What the report shows of a store, in a real browser. The job runs in this process."""

import datetime as dt
import json
import shlex

import pytest
from test_report import visit  # noqa: F401

from harness import CLOCK, ONCE, YESTERDAY, Table, daily
from harness.job import Job
from tidegauge.report import page as report_page

pytestmark = [
    pytest.mark.browser,
    pytest.mark.only("duckdb", reason=ONCE),
    pytest.mark.without("dbt2", reason="it runs no dbt"),
]
HOUR, DAY = dt.timedelta(hours=1), dt.timedelta(1)
TIME = {"timestamp_column": "created_at"}
HEALTHY = [500, 510, 490, 505, 495, 515, 485] * 8


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def cells(page, section):
    rows = page.locator(f"#{section} .found").all()
    return [[" ".join(text.split()) for text in row.locator("td").all_text_contents()] for row in rows]  # fmt: skip


def charts(page, test):
    figures = page.locator("article", has_text=f"· {test} ·").locator("figure").all()
    return [json.loads(figure.get_attribute("data-chart")) for figure in figures]


def readout(page, test, *keys):
    figure = page.locator("article", has_text=f"· {test} ·").locator("figure").first
    figure.scroll_into_view_if_needed()
    for key in "End", *keys:
        figure.locator(".plot").press(key)
    return figure.locator("output").text_content()


def snooze(job, name, first, last):
    job.decide(name, "snooze", job.at, reason=None, to=str(last), **{"from": str(first)})


def test_no_value_of_a_var_is_written_but_ours(job):
    secrets = ["hunter22", "postgres://ana:pw@db/shop", "https://hooks.example/T1/B2", 987654321]
    given = {"db": {"login": [secrets[0]], "pin": secrets[3]}, "dsn": secrets[1], "to": secrets[2]}
    job.table("m")
    job.build(CLOCK, m="error")
    job.sql(f"update store.tidegauge_runs set message = 'LINE 1: {' '.join(map(str, secrets))}'")
    file = job.folder / "report.html"
    job.command("report", "-o", file, "--vars", json.dumps({**given, "tidegauge_schema": "store"}))
    text = file.read_text()
    assert [secret for secret in secrets if str(secret) in text] == []
    assert "LINE 1: ***** ***** ***** *****" in text and "tidegauge_schema" in text


def test_what_is_watched_is_one_click_away_with_counts_that_sort(job, visit):  # noqa: F811
    job.table("codes", kind="seed")
    for name in "flaps", "left", "right", "spare":
        job.table(name)
    job.test("flapping", "flaps")
    job.test("coded", "codes")
    job.test("singular", "left", "right", generic=None)
    midnight = CLOCK.replace(hour=0)
    job.build(midnight, coded="warn")
    for run in range(23 * 4):
        job.build(midnight + 6 * HOUR * run + HOUR, flapping="pass" if run % 2 else "fail")
    page = visit(job.report())
    assert cells(page, "noisy")[0] == ["flapping", "flaps", "46", "23"]
    assert cells(page, "coverage") == [
        ["codes", "▲ warn", "1", "not_null", "23", "0", "1", "Thu 2024-04-04"],
        ["flaps", "", "1", "not_null", "23", "46", "0", "Thu 2024-04-04"],
        ["left", "", "1", "singular test", "0", "0", "0", ""],
        ["right", "", "1", "singular test", "0", "0", "0", ""],
        ["spare", "", "0", "nothing", "0", "0", "0", ""],
    ]
    assert page.locator("#unwatched code").text_content() == f"tidegauge suggest --select spare --project-dir {job.folder}"  # fmt: skip
    colour = "bar => getComputedStyle(bar).backgroundColor"
    assert len({page.locator(f".strip .{level}").first.evaluate(colour) for level in ("warn", "fail")}) == 2  # fmt: skip

    links = page.locator("header nav a").all()
    assert all(link.bounding_box()["y"] < page.viewport_size["height"] for link in links)
    assert all(page.locator(link.get_attribute("href")).count() == 1 for link in links)
    assert page.locator("nav.tables a").count() == 5
    page.get_by_role("link", name="What is watched").click()
    assert page.locator(":target").get_attribute("id") == "coverage"
    for first in "flaps", "codes":
        page.locator("#coverage").get_by_role("button", name="Failures").click()
        assert cells(page, "coverage")[0][0] == first


def test_each_link_keeps_its_finding_and_a_snooze_says_so(job, visit):  # noqa: F811
    job.declare("rows", "volume", **TIME, judge_last=2)
    job.load(orders=daily([*HEALTHY, 10, 20]))
    job.run(CLOCK)
    page = visit(job.report())
    sentence = page.locator(".incident strong").text_content()
    assert page.locator("main").text_content().count(sentence) == 1
    first, second = (link.get_attribute("href") for link in page.locator(".finding a").all())

    snooze(job, "rows", YESTERDAY - DAY, YESTERDAY - DAY)
    page = visit(job.report())
    assert "20 rows on Tue 2024-03-12" in page.locator(second).text_content()
    assert page.locator(first).count() == 0

    snooze(job, "rows", YESTERDAY, YESTERDAY)
    for _ in "before its next run", "and after":
        page = visit(job.report())
        assert page.locator(".calm").first.text_content() == "Nothing is flagged but what is snoozed: raw.orders."  # fmt: skip
        assert cells(page, "coverage")[0][1] == "□ snoozed"
        assert charts(page, "rows")[0]["marks"].endswith(" ss")
        job.run(CLOCK + HOUR)


def test_a_skip_is_no_stopped_job(job, visit):  # noqa: F811
    job.load(orders=daily(HEALTHY))
    job.declare("skipped", "volume")
    job.declare("idle", "volume", min_rows=1)
    for day in range(3):
        job.run(CLOCK + day * DAY)
    job.nodes["skipped"] = job._node("skipped")
    job.build(CLOCK + 7 * DAY, skipped="skipped")
    page = visit(job.report())
    notes = {name: page.locator("article", has_text=f"· {name} ·").locator(".note").first.text_content() for name in job.tests}  # fmt: skip
    assert notes == {
        "skipped": "It was skipped on Wed 2024-03-20 12:00 UTC, and has not run since.",
        "idle": "Its job, which ran daily, has stopped: it last ran 5 days ago.",
    }


@pytest.mark.parametrize("runs", [[3], [0, 1, 2, 3]], ids=["at a first run", "each morning"])
def test_a_drift_says_since_when_and_its_snooze_covers_it(job, visit, runs):  # noqa: F811
    job.declare("mean", "metrics", **TIME, checks=[{"metric": "mean", "column": "price", "anomaly": "auto"}])  # fmt: skip
    for day in runs:
        rows = [(YESTERDAY + DAY * at, 20 if at < 0 else 40) for at in range(-40, day + 1)]
        job.load(orders=Table("created_at date, price double", rows, [50] * len(rows)))
        job.run(CLOCK + day * DAY)
    page = visit(job.report())
    assert "Flagged since Tue 2024-03-12." in page.locator(".finding").last.text_content()
    words = shlex.split(
        page.locator("article .command code", has_text="snooze").last.text_content()
    )
    assert words[1:8] == [
        "snooze",
        "--select",
        "mean",
        "--from",
        "2024-03-12",
        "--to",
        "2024-03-15",
    ]


def test_charts_come_from_the_store_and_tell_days_apart(job, visit):  # noqa: F811
    job.declare("restated", "volume", **TIME)
    job.declare("late", "volume", "slow", **TIME)
    job.declare("fresh", "freshness", **TIME)
    job.declare("agrees", "reconcile", "slow", to="orders")
    job.declare("columns", "column_anomaly", "priced", **TIME)
    for n in range(26):
        job.declare(f"whole{n}", "volume", min_rows=n + 1)
    for day in range(5):
        counts = [*HEALTHY, *[500] * day]
        doubled = [count * (1 + (day == 4)) for count in counts[:-8]]
        job.load(
            orders=daily([*doubled, *counts[-8:]], YESTERDAY + day * DAY),
            slow=daily(counts, YESTERDAY + (day - 2) * DAY),
            priced="select *, 20 as price from raw.orders",
        )
        job.run(CLOCK + day * DAY, *([] if day == 4 else ["restated", "late", "fresh", "columns"]))
    job.sql("drop schema raw cascade")
    page = visit(job.report())
    assert page.locator("article:not(:has(figure))").count() == 0
    assert readout(page, "late").endswith("late")
    assert readout(page, "restated", "PageUp", "PageUp").endswith("1,010 · was 505 · restated")
    assert readout(page, "agrees").startswith("Sun 2024-03-17 12:00: raw.slow 30,000 · raw.orders 56,000")  # fmt: skip
    page.get_by_role("link", name="What is watched").click()
    assert 0 <= page.locator("#coverage").bounding_box()["y"] < page.viewport_size["height"]
    [ages] = charts(page, "fresh")
    assert (ages["title"], ages["columns"][0][-5:]) == ("raw.orders: hours since the newest row", [24] * 5)  # fmt: skip


def test_a_change_of_sql_is_marked(job, visit):  # noqa: F811
    job.table("stg")
    job.table("orders", "stg", kind="source")
    job.nodes["orders"]["schema"] = "raw"
    job.declare("rows", "volume", **TIME)
    for day in range(4):
        job.table("stg", sql=f"select {min(day, 2) // 2}")
        job.build(CLOCK + day * DAY, stg="success")
        job.load(orders=daily([*HEALTHY, *[500] * day], YESTERDAY + day * DAY))
        job.run(CLOCK + day * DAY)
    assert readout(visit(job.report()), "rows").endswith("SQL changed: stg on Fri 2024-03-15")


def test_a_card_is_laid_out_only_when_it_comes_near_the_screen(job, visit):  # noqa: F811
    names = [f"m{n:03}" for n in range(100)]
    for name in names:
        job.table(name)
    job.build(CLOCK, **dict.fromkeys(names, "success"))
    page = visit(job.report())
    is_laid_out = "[...document.querySelectorAll('h3')].at(-1).checkVisibility({contentVisibilityAuto: true})"  # fmt: skip
    page.wait_for_selector("canvas")
    assert not page.evaluate(is_laid_out)
    page.locator("nav.tables a").last.click()
    page.wait_for_selector(":target canvas")
    assert page.evaluate(is_laid_out)
    assert 0 <= page.locator(":target").bounding_box()["y"] < page.viewport_size["height"]


def test_a_page_that_would_be_too_large_shows_less_of_each_test(job, monkeypatch):
    shops = [(YESTERDAY, f"shop {n}") for n in range(20)]
    job.load(orders=Table("created_at date, shop text", shops))
    job.declare("rows", "volume", **TIME, group_by="shop", baseline=100)
    job.run(CLOCK)
    whole = job.report().stat().st_size
    monkeypatch.setattr(report_page, "LARGEST", whole - 1)
    assert job.report().stat().st_size < whole and "And 10 more." in job.report().read_text()


def test_the_rows_of_a_reconcile_finding_are_those_that_were_lost(job, visit):  # noqa: F811
    job.load(
        orders="select range as id from range(100)", kept="from raw.orders where id not in (3, 7)"
    )
    job.declare("agrees", "reconcile", "kept", to="orders", key="id")
    job.run(CLOCK)
    rows = job.sql(visit(job.report()).locator(".query code").first.text_content())
    assert len(rows) == 2 and {3, 7} <= {value for row in rows for value in row}
