"""A project and a store that each released commit made, on this code and then on that again."""

import datetime as dt
import io
import subprocess
import tarfile

import pytest

from harness import CLOCK, ROOT, Table, daily, declare

pytestmark = [
    pytest.mark.only(
        "duckdb", "postgres", reason="the first release ran on no other that is quick"
    ),
    pytest.mark.without("dbt2", reason="the first release did not run on it"),
]
RELEASES = ["6e505ba"]
STAMP = {"timestamp_column": "created_at"}
DAY = dt.timedelta(1)


def install(project, package):
    link = project.folder / "dbt_packages/tidegauge"
    link.unlink()
    link.symlink_to(package)


def parts(old, new):
    return Table("day integer, shop text", [(1, "é"), (2, "é")], [old, new])


@pytest.mark.parametrize("commit", RELEASES)
def test_all_that_a_release_stored_still_holds(project, commit, tmp_path_factory, monkeypatch):
    release = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(release, filter="data")

    def old_command(*args):
        with monkeypatch.context() as patch:
            patch.setenv("PYTHONPATH", str(release / "python"))
            return project.tidegauge(*args, at=CLOCK, cold=True).stdout

    size = [{"metric": "size", "where": "shop = 'é'", "anomaly": {"relative": 0.1}}]
    project.load(
        fitted=daily([100] * 20),
        snoozed=daily([100] * 20 + [5]),
        accepted=daily([100] * 40 + [500]),
        parts=parts(60, 40),
    )
    project.test_sources(
        fitted=[declare("volume", "fitted", **STAMP, baseline="fitted", holidays="US")],
        snoozed=[declare("volume", "snoozed", **STAMP)],
        accepted=[declare("volume", "accepted", **STAMP)],
        parts=[
            declare("metrics", "sizes", checks=size, partition_by="day"),
            declare("volume", "whole", {"where": "shop <> '€'"}, group_by="shop"),
        ],
    )
    project.models(orders=daily([1000]))
    project.test_models(orders=[declare("run_anomaly", "runs", null_columns=["created_at"])])
    install(project, release)
    project.dbt("build", at=CLOCK, code=1)
    old_command("refit")
    old_command("snooze", "-s", "snoozed", "--from", "2024-03-12", "--to", "2024-03-12")
    old_command("accept", "-s", "accepted")

    # Only the stored state of partition 1 still knows its 60 rows.
    project.load(fitted=daily([100] * 19 + [50]), parts=parts(10, 10))
    project.models(orders=daily([400]))
    expected = [
        "FAIL raw.fitted: 50 rows on Tue 2024-03-12, expected 100 (normal: 91 to 109); 50% low.",
        "FAIL orders: 400 rows after this run, against 1,000 in the last good run; 60% fewer.",
        "FAIL raw.parts: size where shop = 'é' is 70, expected 100 (normal: 90 to 110).",
        "FAIL raw.parts (shop = é): 20 rows, expected 100 (normal: 91 to 109); 80% low.",
    ]
    for builds, package in enumerate([ROOT, release, ROOT], 2):
        install(project, package)
        run = project.dbt("build", at=CLOCK, code=1)
        assert [line for line in run.said if not line.startswith("NOTE")] == expected
        assert run.about("snoozed") == ["NOTE raw.snoozed: excluded or snoozed, so not judged."]
        assert project.rows("select count(*) from {schema}.tidegauge_run_features") == [(builds,)]
        assert "tidegauge_clocks" in project.engine.tables(project.schema)
    assert project.rows("select * from {schema}.tidegauge_format") == [(1,)]

    project.tidegauge("snooze", "-s", "sizes", "--from", "2024-03-13", "--to", "2024-03-13")
    install(project, release)
    assert old_command("snooze", "--list").count("2024-03-1") == 4
    assert project.dbt("test", "-s", "sizes", at=CLOCK).statuses == {"sizes": "pass"}
