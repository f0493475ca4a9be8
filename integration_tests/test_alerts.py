"""What opens, joins and ends an incident, and what is said of it."""

import datetime as dt
import json
from unittest import mock

import pytest
from test_notify import hook, letter  # noqa: F401

from harness import CLOCK, ONCE, YESTERDAY, Table, daily, declare
from harness.engines import DBT_2
from tidegauge.alerts import delivery, destinations, news

pytestmark = pytest.mark.stand_in
once = pytest.mark.only("duckdb", reason=ONCE)
DAY = dt.timedelta(1)
TIME = {"timestamp_column": "created_at"}


@pytest.fixture
def told(project, hook):  # noqa: F811
    def told(at=CLOCK, *select):
        project.dbt("test", *select, at=at, code=None)
        project.tidegauge("notify", "--to", hook.url("a"), at=at)
        return [sent["message"].splitlines() for _, sent in hook.take()]

    return told


def incidents(project, at=CLOCK):
    return json.loads(project.tidegauge("check", "--format", "json", at=at, code=1).stdout)[
        "incidents"
    ]


def prices(*newest, last=YESTERDAY):
    days = [
        (last - DAY * back, *row)
        for back, row in enumerate(reversed([(20, 5)] * 20 + list(newest)))
    ]
    return Table("created_at date, price double, tax double", days, [50] * len(days))


def test_only_a_judged_pass_ends_an_incident(project, told):
    project.test_sources(orders=[declare("column_anomaly", **TIME, level="fail", judge_last=1)])
    project.load(orders=prices((None, 5)))
    [opened] = told()
    [first] = incidents(project)
    assert told(CLOCK + DAY) == []  # the next day is empty
    assert told(CLOCK - 5 * DAY) == []  # a backfill passes
    assert told() == [] and incidents(project)[0]["id"] == first["id"]
    project.load(orders=prices((20, 5)))
    assert [lines[0] for lines in told(CLOCK + DAY / 24)] == [f"Ended: {opened[0]}"]


@once
def test_a_result_that_joins_is_told_and_leads_once_the_cause_has_passed(project, told):
    # dbt 2 takes no config key of a user's own.
    owner = {"meta": {"owner": "finance"}} if DBT_2 else {"owner": "finance"}
    tests = [
        declare("column_anomaly", name, owner, **TIME, columns=name) for name in ("price", "tax")
    ]
    tests[1]["tidegauge.column_anomaly"]["description"] = "Ask the tax office."
    project.test_sources(orders=tests)
    project.load(orders=prices((None, 5)))
    assert "Owned by finance." in told()[0]
    project.load(orders=prices((None, None)))
    [lines] = told()
    assert lines[1].startswith("New: raw.orders.tax: NULL in 50")
    project.load(orders=prices((20, None)))
    assert told() == []
    if not DBT_2:  # its manifest leaves a test's description out
        assert "     Ask the tax office." in project.tidegauge("check").stdout


def test_the_short_tables_of_a_source_are_one_incident(project, told):
    def load(*short):
        project.load(**{name: daily([100] * 20 + [0 if name in short else 100]) for name in "abc"})

    project.test_sources(
        **{name: [declare("volume", name, {"meta": {"owner": name * 3}}, **TIME)] for name in "abc"}
    )
    load("b", "c")
    [lines] = told()
    assert "Owned by bbb, ccc." in lines and "With it: 1 more result flagged, on raw.c." in lines
    [first] = incidents(project)
    assert first["node_id"] == "source.shop.raw.b"
    for short, causes in ("abc", ["raw.b"]), ("ac", []):
        load(*short)
        assert [lines[0][:5] for lines in told()] == causes
        assert [(one["id"], one["node_id"]) for one in incidents(project)] == [
            (first["id"], first["node_id"])
        ]
    project.tidegauge("ack", first["id"])
    load()
    assert [lines[0][:12] for lines in told()] == ["Ended: raw.b"]


@pytest.mark.only("postgres", reason="the others have no lock, or no second process")
def test_of_two_notifies_at_once_one_sends(project, hook):  # noqa: F811
    project.test_sources(orders=[declare("volume", baseline=100)])
    project.load(orders=daily([1]))
    project.dbt("test", at=CLOCK, code=1)
    both = [project.fork("tidegauge", "notify", "--to", hook.url("a"), at=CLOCK) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert len(hook.take()) == 1


@pytest.mark.core
def test_a_findings_query_selects_its_rows(project):
    odd, rows = "O'Brien \\ --", []
    for back in range(22):
        for hour in range(8, 20):
            at = dt.datetime.combine(YESTERDAY - DAY * back, dt.time(hour))
            rows += [(at, shop, None if not back and hour < 14 else 5) for shop in (odd, None)]
    times = [20 if at.date() == YESTERDAY and shop else 10 for at, shop, _ in rows]
    project.load(orders=Table("created_at timestamp, shop text, price double", rows, times))
    project.test_sources(
        orders=[
            declare("volume", "groups", {"where": "1 = 1"}, **TIME, group_by="shop"),
            declare("column_anomaly", "columns", **TIME, columns="price"),
            declare("volume", "whole", group_by="shop", baseline=2760, warn=0.01, fail=0.02),
        ]
    )
    project.dbt("test", at=CLOCK, code=1)
    results = json.loads(project.tidegauge("check", "--format", "json", code=1).stdout)["results"]
    assert {
        result["name"]: [
            (found["reason"], project.rows(f"select count(*) from ({found['query']}) found")[0][0])
            for found in result["findings"]
        ]
        for result in results
    } == {
        "groups": [("too_many", 240)],
        "columns": [("null_share", 180)],
        "whole": [("too_few", 2640)],
    }


@once
def test_a_green_build_is_brief_and_a_broken_test_is_its_own_incident(project):
    names = [f"m{i}" for i in range(6)]
    project.load(orders=daily([100] * 3))
    project.models(**dict.fromkeys(names, "select * from {{ source('raw', 'orders') }}"))
    project.test_sources(orders=[])
    project.test_models(**{name: [declare("volume", **TIME)] for name in names})
    board = {
        "name": "board",
        "type": "dashboard",
        "owner": {"name": "x"},
        "depends_on": ["ref('m0')"],
    }
    project.write("models/exposures.yml", {"exposures": [board]})
    assert project.dbt("build", at=CLOCK).said == [
        "NOTE 6 tests are still learning; `tidegauge check` says what each needs."
    ]
    checked = project.tidegauge("check").stdout
    assert checked.count(": still learning") == 6 and checked.endswith(" 0 skipped.\n")

    project.test_sources(orders=[declare("volume", "rows", baseline=1000)])
    project.test_models(
        m0=[declare("volume", "mistyped", timestamp_column="creatd_at")],
        m1=[declare("volume", "foreign", time_bucket={"period": "day"})],
    )
    run = project.dbt("test", at=CLOCK, code=1)
    assert "time_bucket is Elementary's; write `bucket: day`" in " ".join(
        run.results["foreign"]["message"].split()
    )
    found = incidents(project)
    assert [len(one["results"]) for one in found] == [1, 1, 1]
    assert found[1]["message"].startswith("tidegauge.volume on m0: timestamp_column must be")
    assert found[1]["message"].endswith('got "creatd_at".')
    project.dbt("build", at=CLOCK, code=1)
    assert incidents(project)[0]["stopped"] == names


@once
def test_tags_match_owners_and_levels(tmp_path):
    entries = ["Data Team=", "finance,fail=", "fail=", ""]
    file = tmp_path / "to.txt"
    file.write_text("".join(f"{tags}json://127.0.0.1/{at}\n" for at, tags in enumerate(entries)))
    places = destinations.load([], file, required=True)

    def takers(level, owner):
        keys = destinations.route(level, [owner], places)
        return [at for at, place in enumerate(places) if place.key in keys]

    assert [takers("warn", "Data Team"), takers("fail", "finance"), takers("warn", "finance")] == [
        [0],
        [1, 2],
        [3],
    ]
    assert destinations.unmatched(["Data Team", "Ana"], places) == ["Ana"]


def payloads(*letters):
    answer = mock.Mock(status_code=202, content=b"ok", text="ok", headers={})
    with mock.patch("requests.sessions.Session.request", return_value=answer) as request:
        assert delivery.send(letters) == {}
    return [json.loads(call.kwargs["data"]) for call in request.call_args_list]


@once
def test_pagerduty_is_resolved_and_teams_gets_paragraphs():
    opened, ended = (letter("pagerduty://abc123@def456", "orders: 0 rows.") for _ in range(2))
    ended.news.change = news.ENDED
    assert [(one["event_action"], one["dedup_key"]) for one in payloads(opened, ended)] == [
        ("trigger", "tidegauge-1a2b3c4d"),
        ("resolve", "tidegauge-1a2b3c4d"),
    ]
    [card] = payloads(letter("workflows://127.0.0.1:9/abc/def", "stg_orders: 0 rows."))
    text = card["attachments"][0]["content"]["body"][-1]["text"]
    assert text.startswith("stg_orders: 0 rows.\n\n") and "\\" not in text
