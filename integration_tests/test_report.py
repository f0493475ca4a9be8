"""The demo and its report, in a real browser."""

import os
import shutil

import pytest

from harness import CLOCK, ONCE, YESTERDAY, Project, Table, declare

pytestmark = [
    pytest.mark.only("duckdb", reason=ONCE),
    pytest.mark.without("dbt2", reason="the page does not depend on the version of dbt"),
    pytest.mark.browser,
]


@pytest.fixture
def visit():
    from playwright.sync_api import sync_playwright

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

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        yield visit
    assert problems == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = Project(tmp_path_factory.mktemp("demo"))
    assert "already holds other files" in home.tidegauge("demo", "models/..", code=2).stderr
    return home.folder / "a demo", home.tidegauge("demo", "a demo", cold=True).stdout


def test_the_demo_shows_every_test(demo):
    _, printed = demo
    for sentence in [
        "FAIL departures: 149 rows on Fri 2013-02-08, expected 282",
        "FAIL departures: 61 rows on Sat 2013-02-09, expected 172",
        "FAIL departures.scheduled_at (dest = DCA): no rows on Sat 2013-02-09.",
        "WARN departures (carrier = YV): the newest scheduled_at is Thu 2013-02-07 16:02",
        "FAIL last_day: 118 of 179 rows are rejected (65.9%)",
        "WARN last_day: completeness of dep_delay is 0.340782, under min (0.9).",
        "47% low. None after 16:00, where 90 were expected.",
        "11% low. None from 13:00 to 15:00, where 33 were expected.",
        "WARN planted_loads (carrier = B6): 0 rows on Sat 2013-02-09, expected 17;",
        "FAIL planted_nightly: 90 rows on Sat 2013-02-09",
        "WARN planted_units.dest: NULL in 179 of 179 rows (100%) on Sat 2013-02-09, expected 0%.",
        "FAIL planted_units: column flight (bigint) is gone; it was likely renamed to flight_no.",
        "FAIL planted_rebuild: history was rewritten: 17,848 rows",
        "FAIL log_with_planted_gap.entry: LGA-010101 to LGA-010103 are missing",
    ]:
        assert sentence in printed


def test_it_opens_on_the_worst_and_shows_numbers_on_hover(demo, visit):
    page = visit(demo[0] / "tidegauge-report.html", permissions=["clipboard-read"])
    badges = page.locator("section").first.locator("h3 .badge").all_text_contents()
    assert [badge.split()[-1] for badge in badges] == ["fail"] * 7 + ["warn"] * 4
    card = page.locator("article", has_text="departures_volume").first
    card.scroll_into_view_if_needed()
    plot = card.locator(".u-over")
    box = plot.bounding_box()
    plot.hover(position={"x": box["width"] * 20.5 / 40, "y": 40})
    card.locator("output", has_text="holiday").wait_for()
    assert card.locator("output").text_content().startswith("Mon 2013-01-21: 272 · expected ")
    card.get_by_role("button").first.click()
    command = "tidegauge snooze --select departures_volume --from 2013-02-08 --to 2013-02-08"
    assert page.evaluate("navigator.clipboard.readText()") == command

    # The metric fell under a `min`, which accepting would not move.
    accepting = "departures_volume history_stands last_day_runs last_night_came loads_are_whole"
    assert sorted(page.locator("code", has_text="accept").all_text_contents()) == [
        f"tidegauge accept --select {name}" for name in accepting.split()
    ]

    page.get_by_role("searchbox").fill("PLANTED missing LGA")
    assert page.locator("article:visible td").all_text_contents() == ["10101", "10103", "3"]
    page.get_by_role("searchbox").fill("zzz")
    assert page.get_by_text("Nothing matches").is_visible()


def test_it_fits_a_phone_in_the_dark(demo, visit):
    page = visit(
        demo[0] / "tidegauge-report.html",
        viewport={"width": 360, "height": 700},
        color_scheme="dark",
    )
    page.wait_for_selector("canvas")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 27)"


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
    project.tidegauge("report", at=CLOCK)
    page = visit(project.folder / "tidegauge-report.html")
    page.wait_for_selector("canvas")
    assert page.locator("img").count() == 0
    captions = page.locator("figcaption").all_text_contents()
    assert (len(captions), captions[0], captions[-1]) == (
        6,
        f"{attack}: rows per day",
        f"size of {attack}",
    )
