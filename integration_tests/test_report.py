"""The demo and its report, in a real browser."""

import datetime as dt
import json
import os
import re
import shlex
import shutil

import pytest

from harness import CLOCK, ONCE, YESTERDAY, Project, Table, daily, declare, every_test

pytestmark = [
    pytest.mark.browser,
]
once = pytest.mark.only("duckdb", reason=ONCE)
TIME = {"timestamp_column": "created_at"}


@pytest.fixture
def visit():
    playwright = pytest.importorskip("playwright.sync_api", reason="only the [dev] extra has it")

    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    )
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium was not found; put it on PATH or name it in CHROMIUM")
    problems = []

    def visit(file, **options):
        page = browser.new_context(offline=True, **options).new_page()
        page.on("pageerror", problems.append)
        page.on("console", problems.append)
        page.on("request", lambda request: request.url == file.as_uri() or problems.append(request))
        page.goto(file.as_uri())
        return page

    with playwright.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = driver.chromium.launch(executable_path=program, args=quiet)
        yield visit
    assert problems == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The report on every kind of test, and what the hook printed."""
    project = Project(tmp_path_factory.mktemp("demo"))
    said = every_test.build(project)
    project.tidegauge("report", "--backtest")
    return project.folder, "\n".join(said)


@once
def test_the_demo_tells_its_story_and_prints_no_line_twice(project):
    assert "already holds other files" in project.tidegauge("demo", "models/..", code=2).stderr
    done = project.tidegauge("demo", "a demo")
    lines = list(filter(None, (done.stdout + done.stderr).splitlines()))
    assert len(lines) == len(set(lines)) < 25
    assert [line for line in lines if line.startswith("tidegauge ")] == [
        "tidegauge WARN flights.dep_delay: NULL in 118 of 179 rows (66%) on Sat 2013-02-09, expected 1%. Also: NULL in 136 of 285 rows (48%) on Fri 2013-02-08.",
        "tidegauge FAIL departures: 149 rows on Fri 2013-02-08, expected 284 (normal: 234 to 333); 48% low. None after 16:00, where 92 were expected. Also: 61 rows on Sat 2013-02-09.",
        "tidegauge FAIL planted_join: 168 rows on Sat 2013-02-09, where flights has 179; 6.1% fewer. 11 flight_id are missing; all have carrier = WN. Also: 168 different flight_id on Sat 2013-02-09.",
    ]  # fmt: skip
    assert (project.folder / "a demo/tidegauge-report.html").is_file()


@once
def test_every_kind_of_test_finds_its_fault_in_real_flights(demo):
    _, printed = demo
    for sentence in [
        "FAIL departures: 149 rows on Fri 2013-02-08, expected 285",
        "Also: 61 rows on Sat 2013-02-09.",
        "FAIL departures.scheduled_at (dest = DCA): no rows on Sat 2013-02-09.",
        "WARN departures (carrier = YV): the newest scheduled_at is Thu 2013-02-07 16:02",
        "FAIL last_day: 118 of 179 rows are rejected (65.9%)",
        "WARN last_day: completeness of dep_delay is 34%, under min (90%).",
        "48% low. None after 16:00, where 92 were expected.",
        "WARN planted_loads: 0 rows from 13:00 to 15:00 on Fri 2013-02-08, expected 33;",
        "WARN planted_loads (carrier = B6): 0 rows on Sat 2013-02-09, expected 16;",
        "FAIL planted_nightly: 90 rows on Sat 2013-02-09",
        "WARN planted_units.dest: NULL in 179 of 179 rows (100%) on Sat 2013-02-09, expected 0%.",
        "FAIL planted_units: column flight (bigint) is gone; it was likely renamed to flight_no.",
        "FAIL planted_rebuild: history was rewritten: 19,544 rows",
        "WARN planted_deploy.dep_delay: 38 past days were restated",
        "FAIL planted_lag: 0 rows on Thu 2013-02-07",
        "FAIL planted_join: ",
        "all have carrier = WN.",
        "FAIL log_with_planted_gap.entry: LGA-010101 to LGA-010103 are missing",
    ]:
        assert sentence in printed


@once
def test_it_opens_on_the_worst_and_shows_numbers_on_hover(demo, visit):
    page = visit(demo[0] / "tidegauge-report.html", permissions=["clipboard-read"])
    causes = page.locator(".incident strong").all_text_contents()
    assert [cause.split(":")[0] for cause in (causes[0], causes[-1])] == ["planted_rebuild", "planted_deploy.dep_delay"]  # fmt: skip
    assert " ".join(page.locator("#tests").text_content().split()) == "16 tests: ✕ 8 fail ▲ 5 warn ✓ 3 pass"  # fmt: skip
    assert page.locator("figcaption", has_text="planted_units.dest").count()
    card = page.locator("article", has_text="departures_volume").first
    card.scroll_into_view_if_needed()
    plot = card.locator(".u-over").first
    box = plot.bounding_box()
    plot.hover(position={"x": box["width"] * 20.5 / 40, "y": 40})
    card.locator("output", has_text="holiday").wait_for()
    assert card.locator("output").first.text_content().startswith("Mon 2013-01-21: 272 · expected ")
    card.get_by_role("button").first.click()
    command = "tidegauge snooze --select departures_volume --from 2013-02-08 --to 2013-02-08"
    assert page.evaluate("navigator.clipboard.readText()") == command

    # The metric fell under a `min`, which accepting would not move.
    offered = page.locator("code", has_text="accept").all_text_contents()
    assert {text.split()[3] for text in offered if "--select" in text} == {
        *("columns_stay", "departures_volume", "history_stands", "last_day_runs"),
        *("last_night_came", "loads_are_whole", "no_flight_is_lost", "values_look_alike"),
        "delays_keep_their_unit",
    }

    page.get_by_role("searchbox").fill("PLANTED missing LGA")
    assert page.locator("article:visible td").all_text_contents() == [
        "LGA-010101",
        "LGA-010103",
        "3",
    ]
    page.get_by_role("searchbox").fill("zzz")
    assert page.get_by_text("Nothing matches").is_visible()


@once
def test_it_fits_a_phone_in_the_dark(demo, visit):
    page = visit(
        demo[0] / "tidegauge-report.html",
        viewport={"width": 360, "height": 700},
        color_scheme="dark",
    )
    page.wait_for_selector("canvas")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 27)"


@once
@pytest.mark.stand_in
def test_html_in_names_stays_text(project, visit):
    attack = "'></script><img src=x onerror=alert(1)>"
    shops = [attack] + [f"big{i}" for i in range(9)]
    project.load(
        orders=Table(
            "created_at date, shop text", [(YESTERDAY, shop) for shop in shops], [1] + [10] * 9
        )
    )
    checks = [{"metric": "size", "name": attack, "max": 1}]
    project.test_sources(
        orders=[
            declare("volume", "a", timestamp_column="created_at", group_by="shop", baseline=10),
            declare("metrics", "b", checks=checks),
        ]
    )
    project.tidegauge("snooze", "--from", "2020-01-01", "--to", "2020-01-01", "--reason", attack)
    project.dbt("test", at=CLOCK, code=1)
    page = written(project, visit, "--backtest")
    page.wait_for_selector("canvas")
    assert page.locator("img").count() == 0
    assert (
        f"raw.orders (shop = {attack}), per day" in page.locator("figcaption").all_text_contents()
    )


@once
def test_it_prints_its_charts_and_follows_a_finger(demo, visit):
    size = {"width": 360, "height": 700}
    page = visit(demo[0] / "tidegauge-report.html", viewport=size, has_touch=True, is_mobile=True)
    figure = page.locator("figure").first
    figure.scroll_into_view_if_needed()
    box, touch = figure.locator(".u-over").bounding_box(), page.context.new_cdp_session(page)
    for kind, share in ("touchStart", 0.9), ("touchMove", 0.5), ("touchMove", 0.01):
        point = {"x": box["x"] + share * box["width"], "y": box["y"] + 50}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    figure.locator("output", has_text="Tue 2013-01-01: ").wait_for()

    assert page.locator("canvas").count() < page.locator("figure").count()
    page.pdf()
    inked = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    drawn = page.evaluate(f"[...document.querySelectorAll('canvas')].map({inked})")
    assert drawn == [True] * page.locator("figure").count()


def statuses(page):
    """Each card's status by its test's name, or else its table's."""
    found = {}
    for card in page.locator("h3").all_text_contents():
        status, table, details = re.fullmatch(r". +(not run|\w+)\s+(\S+) (.*?) *", card.strip(), re.S).groups()  # fmt: skip
        found[table if details.startswith("runs") else details.split(" · ")[1]] = status
    return found


def written(project, visit, *args, at=CLOCK):
    project.tidegauge("report", *args, at=at)
    return visit(project.folder / "tidegauge-report.html")


@once
@pytest.mark.stand_in
def test_what_was_not_judged_is_not_called_well(project, visit):
    filled = {"not_null": {"name": "filled", "arguments": {"column_name": "i"}}}
    project.load(old=daily([100]), renamed=daily([100]), items=Table("i integer", [None]))
    project.models(below="select * from {{ source('raw', 'items') }}", bad="select no_such_column")
    project.test_models(below=[declare("volume", "below_rows")])
    sources = {name: [declare("volume", name, **TIME, baseline=100)] for name in ("old", "renamed")}
    project.test_sources(items=[filled], **sources)
    project.dbt("run", "--select", "below")
    project.dbt("build", at=CLOCK, code=1)
    project.load(renamed=Table("made_at timestamp", [CLOCK]))
    project.test_sources(items=[filled, declare("volume", "new")], **sources)
    project.dbt("test", "--select", "renamed", at=CLOCK, code=1)
    page = written(project, visit, at=CLOCK + dt.timedelta(21))
    assert statuses(page) == {
        "filled": "fail",
        "bad": "fail",
        "renamed": "error",
        "below": "skipped",
        "below_rows": "skipped",
        "new": "not run",
        "old": "stale",
    }
    assert page.get_by_text("It last ran 21 days ago.").count() == 3
    assert page.locator("#tests").text_content().startswith("5 tests")

    (project.folder / "models/bad.sql").unlink()
    project.test_sources(items=[], old=sources["old"])
    project.dbt("parse")
    page = written(project, visit)
    assert statuses(page) == {"below": "skipped", "below_rows": "skipped", "old": "pass"}
    assert (
        page.locator(".calm").first.text_content().startswith("Nothing is flagged, but 2 of these")
    )


@pytest.mark.core
@pytest.mark.only("duckdb", "postgres", "trino", reason="the page is the same from every engine")
def test_the_worst_comes_first_and_a_copied_command_clears_it_alone(project, visit, monkeypatch):
    shops = {name: 70 - 8 * n for n, name in enumerate("abcdefg")}
    rows = [(YESTERDAY - dt.timedelta(back), shop) for back in range(9) for shop in shops]
    counts = [shops[shop] if day > YESTERDAY - dt.timedelta(3) else 100 for day, shop in rows]
    project.load(
        orders=Table("created_at date, shop text", rows, counts),
        void=Table("created_at date", []),
        items=Table("i integer", [1], [1000]),
    )
    project.test_sources(
        orders=[declare("volume", "shops", **TIME, group_by="shop", baseline=100)],
        void=[declare("volume", "void", **TIME, baseline=100)],
        items=[declare("metrics", "full", checks=[{"metric": "completeness", "column": "i"}])],
    )
    project.dbt("test", "--select", "full", at=CLOCK - dt.timedelta(1))
    project.load(items=Table("i integer", [1, None], [996, 4]))
    project.dbt("test", at=CLOCK, code=1)
    page = written(project, visit, "--project-dir", project.folder, "--backtest")
    assert list(statuses(page)) == ["void", "shops", "full"]
    assert page.locator("article", has_text="raw.void").get_by_text("accept").count() == 0

    card = page.locator("article", has_text="raw.orders")
    worst = card.locator(".finding").first
    assert " ".join(worst.text_content().split()).endswith("(shop = g): 22 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 78% low. Flagged since Sun 2024-03-10.")  # fmt: skip
    assert [text[19] for text in card.locator("figcaption").all_text_contents()[:5]] == list(
        "gfedc"
    )
    address = card.locator(".finding a").nth(4).get_attribute("href")
    linked = page.context.new_page()
    linked.goto(page.url + address)
    assert "(shop = c)" in linked.locator(":target").text_content()
    assert 0 <= linked.locator(":target").bounding_box()["y"] < linked.viewport_size["height"]

    _, *words = shlex.split(card.locator(".command code").first.text_content())
    assert words == ["snooze", "--select", "shops", "--group", "shop=g", "--from", "2024-03-10", "--to", "2024-03-12", "--project-dir", str(project.folder)]  # fmt: skip
    project.tidegauge(*words, at=CLOCK)
    card = written(project, visit, "--backtest").locator("article", has_text="raw.orders")
    assert re.findall(r"shop = (.)\)", " ".join(card.locator(".finding").all_text_contents())) == list("fedcba")  # fmt: skip
    chart = json.loads(card.locator("figure", has_text="shop = g").get_attribute("data-chart"))
    assert chart["marks"] == "      sss"


@once
@pytest.mark.stand_in
def test_a_snoozed_slow_run_is_not_flagged(project, visit):
    project.models(m="select 1 as i")
    project.test_models(m=[declare("run_anomaly", "runs", limits={"duration_seconds": {"warn": 1e-6}})])  # fmt: skip
    project.dbt("run", at=CLOCK)
    assert statuses(written(project, visit))["m"] == "warn"
    project.tidegauge("snooze", "--from", CLOCK.date(), "--to", CLOCK.date(), at=CLOCK)
    assert statuses(written(project, visit))["m"] == "pass"


@once
def test_a_finding_has_its_rows_its_chart_and_a_lasting_address(demo, visit):
    page = visit(demo[0] / "tidegauge-report.html")
    joined = page.locator("article", has_text="no_flight_is_lost")
    assert joined.locator("figcaption").first.text_content().startswith("planted_join: rows")
    assert joined.locator(".query code").count()
    assert "`" not in page.locator("main").text_content()
    ids = page.locator("[id]").evaluate_all("parts => parts.map((part) => part.id)")
    assert len(ids) == len(set(ids))
    page.fill("#search", "history_stands")
    assert re.fullmatch(r"1 of \d+ incidents", page.locator("#incidents").text_content())
