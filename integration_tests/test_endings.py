"""An end says whether the fault was repaired, is past, or is now taken for normal."""

import datetime as dt
import random

import pytest

from harness import CLOCK, ONCE, YESTERDAY, Table, daily
from harness.job import Job

pytestmark = [
    pytest.mark.only("duckdb", reason=ONCE),
    pytest.mark.without("dbt2", reason="it runs no dbt"),
]
DAY = dt.timedelta(1)
HEALTHY = [500, 510, 490, 505, 495, 515, 485] * 8
REPAIRED = "It was repaired."
LEARNT = "raw.orders: the values did not go back; this is now taken for normal."


@pytest.fixture
def job(tmp_path):
    job = Job(tmp_path)
    job.declare("rows", "volume", timestamp_column="created_at")
    return job


def morning(job, *counts, hours=0):
    """Test a table with those counts after its healthy weeks, and give how incidents ended."""
    job.load(orders=daily([*HEALTHY, *counts], YESTERDAY + DAY * len(counts)))
    job.status = job.run(CLOCK + DAY * len(counts) + dt.timedelta(hours=hours))["rows"].status
    return [one.lines[1] for one in job.notify() if one.lines[0].startswith("Ended")]


@pytest.mark.parametrize(
    ("later", "said"),
    [
        ([500], REPAIRED),
        ([500, 500], REPAIRED),
        ([0, 500], "raw.orders: Wed 2024-03-13 is still empty; newer days pass."),
    ],
)
def test_an_empty_day_is_repaired_only_if_it_is_reloaded(job, later, said):
    assert morning(job) == morning(job, 0) == []
    assert morning(job, *later, hours=1) == [said]


def test_a_rewritten_past_that_is_put_back_is_repaired(job):
    morning(job)
    job.load(orders=daily([count * 2 for count in HEALTHY[:-7]] + HEALTHY[-7:]))
    assert job.run(CLOCK + DAY / 24)["rows"].reasons == ["rewritten"]
    job.notify()
    assert morning(job, 500) == [REPAIRED]


def test_a_fault_that_becomes_the_level_is_taken_for_normal(job):
    morning(job)
    ends = (morning(job, *[250] * days) for days in range(1, 30))
    assert next(filter(None, ends)) == [LEARNT]


def test_so_is_one_that_is_accepted(job):
    morning(job, 250)
    job.decide("rows", "accept", job.at, since=(job.at - 1.5 * DAY).timestamp(), **{"from": ""})
    assert morning(job, 250, 250) == ["raw.orders: this was accepted, and is now taken for normal."]


@pytest.mark.parametrize(
    ("check", "sums"),
    [
        ({"anomaly": {"relative": 0.1}}, [100, 50, 100]),
        ({"anomaly": {"relative": 0.1}}, [100, 88, 92]),
        ({"min": 90}, [100, 89, 90]),
    ],
)
def test_a_whole_table_that_is_back_within_its_bounds_was_repaired(job, check, sums):
    job.declare("rows", "metrics", checks=[{"metric": "sum", "column": "i", **check}])
    for day, amount in enumerate(sums):
        job.load(orders=Table("i integer", [amount]))
        job.run(CLOCK + day * DAY)
        sent = job.notify()
    assert [one.lines[1] for one in sent if one.lines[0].startswith("Ended")] == [REPAIRED]


NEWER_LOADS = "raw.orders: newer loads pass, but the load that was flagged was not seen to change."


def load_whole(job, days, **rows):
    for name, count in rows.items():
        job.declare(name, "volume", name)
        job.load(**{name: f"from range({100_000 + count})"})
    job.run(CLOCK + days * DAY, *rows)


@pytest.mark.parametrize(("days", "rows", "said"), [(5.1, 5000, REPAIRED), (6, 5400, NEWER_LOADS)])
def test_a_short_load_of_a_whole_table_is_repaired_only_if_its_rows_come(job, days, rows, said):
    for day, count in enumerate([0, 1000, 2000, 3000, 4000, 4400]):
        load_whole(job, day, orders=count)
    assert "400 added" in job.notify()[0].lines[0]
    load_whole(job, days, orders=rows)
    assert [one.lines[1] for one in job.notify()] == [said]


@pytest.mark.parametrize(("added", "incidents"), [(400, 1), (2000, 2)])
def test_short_loads_of_one_source_are_one_incident(job, added, incidents):
    for day, count in enumerate([0, 1000, 2000, 3000, 4000, 4000 + added]):
        load_whole(job, day, orders=count, items=count)
    assert len(job.incidents()) == incidents


def test_rows_that_are_learnt_to_come_late_were_not_repaired(job):
    job.declare("rows", "freshness", timestamp_column="created_at")
    ends = []
    for day in range(4):
        job.load(orders=daily([*HEALTHY, *[500] * day], YESTERDAY + (day - 3) * DAY))
        job.run(CLOCK + day * DAY)
        ends += [one.lines[1] for one in job.notify() if one.lines[0].startswith("Ended")]
    assert ends == [LEARNT]


@pytest.mark.parametrize("seed", range(4))
def test_no_incident_ends_as_repaired_unless_it_was(job, seed):
    """Days go bad at random, and some are reloaded. The oracle knows which are bad now."""
    rng, counts, flagged, ends = random.Random(seed), [], set(), 0
    morning(job)
    for day in range(14):
        for earlier in flagged:
            counts[earlier] = 500 if rng.random() < 0.5 else counts[earlier]
        counts.append(rng.choice([0, 200, 1500]) if rng.random() < 0.35 else 500)
        said = morning(job, *counts)
        if said:
            assert (said == [REPAIRED]) == all(counts[one] == 500 for one in flagged), (
                counts,
                said,
            )
            flagged, ends = set(), ends + 1
        flagged |= {day} if job.status != "pass" and counts[day] != 500 else set()
    assert ends


def test_a_fault_right_after_an_acceptance_is_sent_once(job):
    def sent(*counts):
        job.load(orders=daily([*HEALTHY, *counts], YESTERDAY + DAY * len(counts)))
        job.run(CLOCK + DAY * len(counts))
        return [one.lines[:2] for one in job.notify()]

    assert [len(sent(250)), len(sent(250, 250))] == [1, 0]
    job.decide("rows", "accept", job.at, since=(job.at - 2.5 * DAY).timestamp(), **{"from": ""})
    assert job.notify() == []
    [[cause, status]] = sent(250, 250, 20)
    assert ": 20 rows on Fri 2024-03-15" in cause
    assert status == "It was accepted, and is flagged again."
    assert sent(250, 250, 20, 20) == []


def test_an_ack_does_not_cover_what_is_flagged_after_an_acceptance(job):
    morning(job, 250)
    [incident] = job.incidents()
    job.command("ack", incident["id"])
    morning(job, 250, 250)
    assert "is on it" in job.command("check", "--open")
    job.decide("rows", "accept", job.at, since=(job.at - 2.5 * DAY).timestamp(), **{"from": ""})
    assert "is on it" in job.command("check", "--open")
    morning(job, 250, 250, 20)
    printed = job.command("check", "--open")
    assert "20 rows" in printed and "is on it" not in printed
