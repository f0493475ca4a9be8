"""Which results are one incident, who hears of each, and what changed before it."""

import datetime as dt
import json
import random
import re
from unittest.mock import ANY
from xml.etree import ElementTree

import pytest

from harness import CLOCK, ONCE, daily
from harness.job import Job
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.gathering import gather
from tidegauge.gate.streaks import Event, Streak
from tidegauge.project.project import Project

pytestmark = [
    pytest.mark.only("duckdb", reason=ONCE),
    pytest.mark.without("dbt2", reason="it runs no dbt"),
]
HOUR, DAY = dt.timedelta(hours=1), dt.timedelta(1)


@pytest.fixture
def job(tmp_path):
    """stg feeds a and b. Each has an owner and a test."""
    job = Job(tmp_path)
    job.table("stg", owner="ana")
    job.table("a", "stg", owner="bo")
    job.table("b", "stg", owner="cy")
    for table in "stg", "a", "b":
        job.test(f"{table}_test", table)
    job.route("ana", "bo", "cy")
    return job


def heard(job, **options):
    return [(one.to, one.lines[0]) for one in job.notify(**options)]


def names(incident):
    return [id_.split(".")[2] for id_ in incident["results"]]


def test_a_warning_hides_no_failure(job):
    job.build(CLOCK, stg_test="warn", a_test="pass", b_test="pass")
    assert heard(job) == [("ana", "stg: stg_test: stg_test said warn.")]
    job.build(CLOCK + HOUR, stg_test="warn", a_test="fail", b_test="pass")
    assert heard(job) == [("bo", "a: a_test: a_test said fail.")]
    job.build(CLOCK + 3 * DAY, stg_test="warn", a_test="fail", b_test="fail")
    assert heard(job) == [("cy", "b: b_test: b_test said fail.")]
    assert list(map(names, job.incidents())) == [["a_test"], ["b_test"], ["stg_test"]]


@pytest.mark.parametrize("level", ["warn", "fail"])
def test_what_begins_days_later_is_a_new_incident(job, level):
    job.test("second", "stg")
    job.build(CLOCK, stg_test=level)
    [first] = job.notify()
    job.build(CLOCK + 2 * DAY, stg_test=level, a_test=level)
    job.build(CLOCK + 4 * DAY, stg_test=level, a_test=level, second=level)
    assert [(one.to, one.id == first.id) for one in job.notify()] == [("ana", False), ("bo", False)]


def test_an_owner_hears_of_a_result_that_joins_later_and_a_failure_clears_the_ack(job):
    job.build(CLOCK, stg_test="fail")
    [first] = job.notify()
    job.command("ack", first.id, "--by", "Ana")
    job.build(CLOCK + HOUR, stg_test="fail", a_test="warn")
    [joined] = job.notify()
    assert (joined.to, joined.id, joined.lines[1]) == (
        "bo",
        first.id,
        "a: a_test: a_test said warn.",
    )
    assert job.incidents()[0]["ack"]["by"] == "Ana"
    job.build(CLOCK + 2 * HOUR, stg_test="fail", a_test="fail")
    [worse] = job.notify()
    assert (worse.to, worse.lines[1]) == ("bo", "Now fails: a: a_test: a_test said fail.")
    assert [(one["id"], one["ack"]) for one in job.incidents()] == [(first.id, None)]
    assert job.notify() == []


def test_a_result_that_begins_to_fail_leaves_the_incident_of_a_warning(job):
    job.build(CLOCK, stg_test="warn", a_test="warn")
    first, _ = job.notify()
    job.build(CLOCK + HOUR, stg_test="warn", a_test="fail")
    [worse] = job.notify()
    assert [(one["id"], names(one)) for one in job.incidents()] == [
        (worse.id, ["a_test"]),
        (first.id, ["stg_test"]),
    ]


def test_prune_removes_only_the_notes_on_incidents_that_were_replaced(job):
    for day, test in enumerate(["stg_test", "a_test", "b_test"]):
        job.build(CLOCK + day * HOUR, **{test: "fail"})
        job.notify()
    job.command("ack", job.incidents()[0]["id"], "--by", "Ana")
    before = job.incidents("--open")
    job.sql("update store.tidegauge_notes set recorded_at = recorded_at - interval 50 year")
    notes = "from store.tidegauge_notes group by all order by all"
    newest = job.sql(f"select kind, note_id, max(recorded_at), 1 {notes}")
    assert job.command("prune", "--keep", "10 years").endswith(": 8 from tidegauge_notes.\n")
    assert job.sql(f"select kind, note_id, max(recorded_at), count(*) {notes}") == newest
    assert [one["results"] for one in job.incidents("--open")] == [before[0]["results"]]
    assert job.notify() == []


def test_id_owner_and_ack_last_until_all_has_passed_or_gone(job):
    job.build(CLOCK, stg_test="fail", a_test="fail", b_test="fail")
    id_ = job.notify()[0].id
    job.command("ack", id_, "--by", "Ana")

    def standing():
        assert job.notify() == []
        [one] = job.incidents("--open")
        return one["id"], one["owners"], one["ack"]["by"], names(one)

    job.build(CLOCK + HOUR, stg_test="pass")
    assert standing() == (id_, ["ana"], "Ana", ["a_test", "b_test"])
    del job.nodes["stg"], job.nodes["stg_test"]
    job.table("a", owner="bo")
    job.table("b", owner="cy")
    job.build(CLOCK + 40 * DAY, a_test="fail")
    assert standing() == (id_, ["ana"], "Ana", ["a_test", "b_test"])
    job.sql("delete from store.tidegauge_results where measured_at < '2024-04-01'")  # as prune does
    assert standing() == (id_, ["ana"], "Ana", ["a_test"])
    job.nodes["a_test"]["config"]["enabled"] = False
    job.build(CLOCK + 41 * DAY, b_test="pass")
    assert {(one.to, one.lines[1]) for one in job.notify()} == {
        (owner, "a_test was deleted or disabled.") for owner in ("ana", "bo", "cy")
    }


def test_a_message_names_ten_results_and_counts_the_rest(job):
    for n in range(12):
        job.test(f"t{n:02}", "a", owner="cy" if n == 11 else None)
    job.build(CLOCK, stg_test="fail", **{f"t{n:02}": "fail" for n in range(12)})
    to_ana, _, to_cy = job.notify()
    assert to_ana.lines[1:11] == [
        *(f"a: t{n:02}: t{n:02} said fail." for n in range(9)),
        "And 3 more results.",
    ]
    assert to_cy.lines[1] == "a: t11: t11 said fail."


def test_what_came_and_went_between_two_notifies_is_told(job):
    job.build(CLOCK, stg_test="fail")
    job.build(CLOCK + HOUR, stg_test="pass")
    assert job.notify() == []  # before anyone listened
    job.build(CLOCK + 2 * HOUR, a_test="fail")
    job.build(CLOCK + 3 * HOUR, a_test="pass")
    assert heard(job) == [("bo", "Ended: a: a_test: a_test said fail.")]
    assert job.notify() == []


def test_a_failure_that_no_destination_takes_is_an_error(job):
    job.route("ana,fail")
    job.build(CLOCK, stg_test="warn")
    assert job.notify() == []
    job.build(CLOCK, a_test="fail")
    assert job.notify(code=2) == []
    assert f"no destination takes incident {job.incidents()[0]['id']}" in job.printed


def test_open_incidents_are_listed_in_any_format_without_results(job):
    job.build(CLOCK, stg_test="fail", a="skipped")
    job.build(CLOCK + 2 * DAY, b_test="warn")
    (job.folder / "target/run_results.json").unlink()
    failing, warning = job.incidents("--open")
    assert (names(failing), failing["stopped"], names(warning)) == (["stg_test", "a"], ["a"], ["b_test"])  # fmt: skip
    for form in "text", "markdown", "junit":
        said = job.command("check", "--open", "--format", form, code=1)
        assert failing["id"] in said and "The store has 2 open incidents." in said
    assert ElementTree.fromstring(said)[0].get("failures") == "1"
    assert "takes neither" in job.command("check", "--open", "--history", ".", code=2)


def test_a_saved_query_is_not_skipped(job):
    job.table("weekly", "a", kind="saved_query")
    job.build(CLOCK, a="success", weekly="no-op")
    assert job.command("check").endswith("0 failed, 0 warned, 1 passed, 0 skipped.\n")


def test_a_slow_model_is_one_incident_from_its_first_slow_run_with_or_without_check(job):
    for day in range(8):
        job.build(CLOCK + day * DAY, seconds=1 if day < 6 else 60, stg="success")
    page = job.report().read_text()
    [incident] = job.incidents()
    assert incident["since"] == "2024-03-19T12:00:00+00:00" and f'id="{incident["id"]}"' in page
    assert 'aria-label="Tue 2024-03-19, Wed 2024-03-20"' in page
    job.notify()
    job.build(CLOCK + 8 * DAY, seconds=1, stg="success")
    assert [(one.id, one.lines[1]) for one in job.notify()] == [
        (incident["id"], "It was repaired.")
    ]


# Each build has its model's SQL as written and as compiled. The last one is flagged.
@pytest.mark.parametrize(
    ("builds", "config", "is_named"),
    [
        ([("a", "a"), ("b", "b")], {}, True),
        ([("a", "a"), ("a", "macro")], {}, True),
        ([("a", "a"), ("a", "a"), ("a", "macro"), ("a", "again")], {}, True),
        ([("a", "a"), ("b", "b"), ("b", "b")], {}, False),
        ([("a", "a b"), ("a", "a\n  b")], {}, False),
        ([("a", "'2024-03-01 06:00:01.5+00:00'"), ("a", "'2024-03-02 06:00:09.1+00:00'")], {}, False),
        ([("a", "1"), ("a", "2"), ("a", "3")], {}, False),
        ([("a", "1"), ("a", "2"), ("b", "3")], {}, True),
        ([("a", "whole"), ("a", "newest")], {"materialized": "incremental"}, False),
        ([("a", "whole"), ("a", "newest"), ("a", "macro")], {"materialized": "incremental"}, True),
    ],
)  # fmt: skip
def test_a_change_of_sql_just_before_is_named(job, builds, config, is_named):
    for day, (written, compiled) in enumerate(builds):
        job.table("stg", sql=written, **config)
        job.nodes["stg"]["compiled_code"] = compiled
        job.table("b", "stg", sql=f"not upstream {day}")
        is_last = day == len(builds) - 1
        at = CLOCK + day * DAY
        job.build(at, stg="success", a="success", b="success", a_test="fail" if is_last else "pass")
    [incident] = job.incidents()
    change = {"node_id": "model.shop.stg", "kind": "sql", "at": f"{at.isoformat()}+00:00"}
    assert incident["changes"] == [change] * is_named


def test_a_full_refresh_is_named_and_a_later_change_is_not(job):
    job.table("stg", materialized="incremental")
    job.build(CLOCK, stg="success", a="success")
    job.build(CLOCK + DAY, full_refresh=True, stg="success", a="error")
    job.table("a", "stg", owner="bo", sql="an attempt to mend it")
    job.build(CLOCK + 2 * DAY, stg="success", a="error")
    said = "stg was fully refreshed just before, on Thu 2024-03-14 12:00 UTC."
    assert job.command("check").splitlines()[1:3] == [f"     {said}", "     Open since Thu 2024-03-14 12:00 UTC."]  # fmt: skip
    assert job.notify()[0].lines[1] == said


def random_project(job, rng):
    """Each test's owner, and the tables upstream of each table."""
    above, owners = {}, {}
    for n in range(rng.randint(2, 7)):
        parents = rng.sample(sorted(above), min(n, rng.randint(0, 2)))
        job.table(f"m{n}", *parents, owner=rng.choice(["ana", "bo", None]))
        above[f"m{n}"] = {f"m{n}"}.union(*(above[parent] for parent in parents))
    for n in range(rng.randint(3, 9)):
        table, owner = rng.choice(sorted(above)), rng.choice(["bo", "cy", None, None])
        job.test(f"t{n}", table, owner=owner)
        owners[f"t{n}"] = owner or job.nodes[table]["config"]["meta"]["owner"]
    return owners, above


@pytest.mark.parametrize("seed", range(8))
def test_every_result_reaches_its_destinations_once_for_each_level(tmp_path, seed):
    """The oracle knows nothing of incidents but what it is told: it only follows each test."""
    rng, job = random.Random(seed), Job(tmp_path)
    owners, above = random_project(job, rng)
    tables = {test: job.nodes[test]["attached_node"].split(".")[2] for test in owners}
    job.route("ana", "bo", "fail", "")
    job.build(CLOCK)
    job.notify()
    worst, owed, ids, rises, at = {}, set(), {}, [], CLOCK
    for step in range(14):
        at += rng.choice([HOUR, 5 * HOUR, 2 * DAY])
        statuses = {t: rng.choice(["pass", "warn", "fail"]) if rng.random() < 0.35 else worst.get(t, "pass") for t in owners if rng.random() < 0.8}  # fmt: skip
        job.build(at, **statuses)
        for test, status in statuses.items():
            if status == "pass":
                worst.pop(test, None), ids.pop(test, None)
            elif test not in worst or (worst[test], status) == ("warn", "fail"):
                worst[test] = status
                rises.append((test, status, at))
                ids.pop(test, None)
                own = owners[test] if owners[test] in ("ana", "bo") else ""
                owed.update((to, test) for to in [own, *["fail"] * (status == "fail")])
        if step < 13 and rng.random() < 0.25:
            continue

        job.refusing = {rng.choice(["ana", "fail"])} if step < 13 and rng.random() < 0.2 else set()
        job.command("notify", "--config", job.folder / "to.txt", code=ANY)
        sent, incidents = job.sent, job.incidents("--open")
        named = {(one.to, t) for one in sent for t in re.findall(r"(t\d) said", " ".join(one.lines))}  # fmt: skip
        assert {pair for pair in owed if pair[0] not in job.refusing} <= named
        for one in sent:
            own = {(one.to, test) for test in re.findall(r"(t\d) said", " ".join(one.lines))}
            if one.lines[0].startswith("Ended"):
                assert one.id not in {incident["id"] for incident in incidents}
            else:
                assert own & owed, "it told nothing new"
        owed = {pair for pair in owed if pair[0] in job.refusing}

        homes = {name: one for one in incidents for name in names(one)}
        assert sorted(name for one in incidents for name in names(one)) == sorted(worst)
        for test, incident in homes.items():
            assert ids.setdefault(test, incident["id"]) == incident["id"]
            cause, since = incident["node_id"].split(".")[2], incident["since"][:19]
            own = [(level, time) for one, level, time in rises if one == test]
            opened_it = cause == tables[test] and since in [time.isoformat() for _, time in own]
            assert cause in above[tables[test]]
            assert opened_it or any(
                tables[other] == cause
                and other_level in ("fail", level)
                and abs(time - other_time) <= DAY
                for level, time in own[-2:]
                for other, other_level, other_time in rises
                if other != test or other_time < time
            )
    assert not owed and job.notify() == []


def test_findings_that_differ_only_in_their_day_share_a_line(tmp_path):
    job = Job(tmp_path)
    job.load(orders=daily([100, 1, 2, 3, 4, 5, 6, 85]))
    job.declare("rows", "volume", timestamp_column="created_at", baseline=100, judge_last=7)
    assert len(job.run(CLOCK)["rows"].findings) == 7
    assert job.said == [
        "tidegauge FAIL raw.orders: 1 row on Wed 2024-03-06, expected 100 (normal: 91 to 109); 99% low."
        " Also: 2 rows on Thu 2024-03-07; 3 rows on Fri 2024-03-08; 4 rows on Sat 2024-03-09; and 2 more.",
        "tidegauge WARN raw.orders: 85 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 15% low.",
    ]


def test_a_line_that_two_tests_share_is_printed_once(tmp_path):
    job = Job(tmp_path)
    job.load(orders=daily([100] * 30))
    for name, direction in ("few", "drop"), ("many", "spike"):
        job.declare(
            name,
            "volume",
            timestamp_column="created_at",
            direction=direction,
            exclude=["2024-03-12"],
        )
    assert set(job.run(CLOCK)) == {"few", "many"}
    assert job.said == ["tidegauge NOTE raw.orders: excluded or snoozed, so not judged."]


def test_a_selection_is_reminded_only_of_its_own_incidents(job, monkeypatch):
    job.build(CLOCK, a_test="fail", b_test="fail")
    job.notify()
    job.build(CLOCK + 2 * DAY, a_test="fail")
    monkeypatch.setattr(Project, "selected_ids", lambda *_: [job.nodes["a_test"]["unique_id"]])
    assert [one.to for one in job.notify("--remind", "1 day", "--select", "a")] == ["bo"]
    monkeypatch.undo()
    assert [one.to for one in job.notify("--remind", "1 day")] == ["cy"]


def test_a_url_that_is_listed_twice_matches_both_owners(job):
    (job.folder / "to.txt").write_text("bo=json://127.0.0.1:9/both\ncy=json://127.0.0.1:9/both")
    job.build(CLOCK, a_test="fail", b_test="fail")
    assert [one.to for one in job.notify()] == ["both", "both"]
    assert "matches the owner" not in job.printed


@pytest.mark.parametrize("is_listed", [False, True])
def test_an_ingested_pipelines_failure_and_its_end_are_sent(job, is_listed):
    def ingest(day, status):
        run = {"run_id": day, "pipeline_name": "etl", "status": status, "duration_seconds": 60}
        (job.folder / "run.json").write_text(json.dumps([run | {"start_time": f"{day} 01:00"}]))
        job.command("ingest", job.folder / "run.json")
        if is_listed:
            job.incidents("--open")
        job.build(dt.datetime.fromisoformat(f"{day} 06:00"), a_test="pass")
        assert job.incidents() == []
        return [one.lines[0] for one in job.notify()]

    job.route()
    job.build(CLOCK, a_test="pass")
    assert ingest("2024-03-14", "success") == []
    assert ingest("2024-03-15", "failed") == ["etl: its status is fail."]
    assert ingest("2024-03-16", "failed") == []
    assert ingest("2024-03-17", "success") == ["Ended: etl: its status is fail."]
    assert ingest("2024-03-18", "success") == []


@pytest.mark.parametrize("is_deployed", [False, True])
def test_an_older_incident_does_not_take_the_blame_for_new_sql(job, is_deployed):
    job.build(CLOCK - DAY, stg="success", a="success", stg_test="pass", a_test="pass")
    job.build(CLOCK, stg="success", a="success", stg_test="warn", a_test="pass")
    job.command("ack", job.notify()[0].id, "--by", "Ana")
    if is_deployed:
        job.table("a", "stg", owner="bo", sql="with tax")
    job.build(CLOCK + DAY, stg="success", a="success", stg_test="warn", a_test="warn")
    [message] = job.notify()
    text = " ".join(message.lines)
    assert message.title.startswith("a: warn" if is_deployed else "stg: warn")
    assert ("The SQL of a changed" in text, "Ana is on it" in text) == (
        is_deployed,
        not is_deployed,
    )


def test_a_flagged_test_hides_no_finding_on_something_else(tmp_path):
    job = Job(tmp_path)
    checks = [{"metric": "minimum", "column": name, "min": 1} for name in ("a", "b")]
    job.declare("least", "metrics", checks=checks)
    hours = iter(range(9))

    def sent(a, b):
        job.load(orders=f"select {a} as a, {b} as b")
        job.run(CLOCK + next(hours) * HOUR)
        return [one.lines[:2] for one in job.notify()]

    of_b = [
        "raw.orders: minimum of a is 0, under min (1).",
        "New: raw.orders: minimum of b is 0, under min (1).",
    ]
    assert sent(0, 1)[0][0] == "raw.orders: minimum of a is 0, under min (1)."
    job.command("ack", job.incidents()[0]["id"], "--by", "Ana")
    assert sent(-1, 1) == [] and job.incidents()[0]["ack"]
    assert sent(0, 0) == [of_b] and not job.incidents()[0]["ack"]
    assert sent(0, 0) == sent(0, 1) == []
    assert sent(0, 0) == [of_b]
    assert sent(1, 0) == []
    assert sent(0, 0) == [[of_b[0], "This is new in it."]]


def test_of_two_causes_the_one_about_the_same_days_is_taken(tmp_path):
    job = Job(tmp_path)
    job.table("ids", kind="source")
    job.table("orders", kind="source")
    job.table("mart", "ids", "orders")
    job.test("gap", "ids")
    job.test("rows", "orders")
    job.test("total", "mart")
    manifest, monday = (
        Manifest({"nodes": {n["unique_id"]: n for n in job.nodes.values()}}),
        [[9, 9]],
    )
    streaks = [
        Streak([Event(id_, manifest.table_of(id_), "run", "warn", 1, 1, days=days)])
        for name, days in {"gap": [], "rows": monday, "total": monday}.items()
        for id_ in [job.nodes[name]["unique_id"]]
    ]
    found = gather(streaks, manifest, {}, lambda _: [])
    assert [one.members for one in found] == [streaks[:1], streaks[1:]]


def test_an_old_gap_hides_no_new_one(tmp_path):
    job = Job(tmp_path)
    job.declare("gaps", "has_no_sequence_gaps", column_name="i")
    for hour, (ids, named) in enumerate([("1, 3", "2"), ("1, 3, 4", ""), ("1, 3, 4, 6", "25")]):
        job.load(orders=f"select unnest([{ids}]) as i")
        job.run(CLOCK + hour * HOUR)
        text = " ".join(line for one in job.notify() for line in one.lines)
        assert re.findall(r"(\d) is missing", text) == list(named)


def test_new_findings_that_are_not_named_are_counted(tmp_path):
    job = Job(tmp_path)
    for name in "first", "second":
        job.declare(name, "has_no_sequence_gaps", column_name=name)
    for hour, last in enumerate([3, 13]):
        job.load(orders=f"select i as first, i as second from range(1, {last + 1}, 2) r(i)")
        job.run(CLOCK + hour * HOUR)
        [message] = job.notify()
    assert [line.partition(":")[0] for line in message.lines[1:6]] == [
        *["New"] * 3,
        "And 2 more new findings.",
        "New, with 4 more",
    ]
