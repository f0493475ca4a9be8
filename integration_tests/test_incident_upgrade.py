"""Incidents that an earlier release opened keep their ids and acks, and are not sent again."""

import datetime as dt
import json

import pytest
from test_notify import hook  # noqa: F401
from test_upgrade import install, unpacked

from harness import CLOCK, ROOT, Table, daily, declare

pytestmark = [
    pytest.mark.only("duckdb", reason="the notes are the same on every engine"),
    pytest.mark.without("dbt2", reason="the releases' commands are forked from dbt-core"),
]
TIME = {"timestamp_column": "created_at"}


@pytest.mark.parametrize("commit", ["bfb1e89", "337b1e4"])
def test_open_incidents_outlast_an_upgrade(project, hook, commit, tmp_path_factory, monkeypatch):  # noqa: F811
    """On `items` a failure came days after a warning, which today would be two incidents."""
    release, old_command = unpacked(commit, project, tmp_path_factory.mktemp("old"), monkeypatch)
    filled = {"name": "filled", "arguments": {"column_name": "i"}, "config": {"severity": "warn"}}
    single = {"name": "single", "arguments": {"column_name": "i"}}
    short = daily([100] * 20 + [0])
    project.load(a=short, b=short, items=Table("i integer", [None, 1]))
    project.test_sources(
        **{name: [declare("volume", name, **TIME)] for name in "ab"},
        items=[{"not_null": filled}, {"unique": single}],
    )

    def summary(said):
        found = json.loads(said)["incidents"]
        return {
            one["id"]: (sorted(one["results"]), one["ack"] and one["ack"]["by"]) for one in found
        }

    install(project, release)
    project.dbt("test", at=CLOCK - dt.timedelta(3))
    project.load(items=Table("i integer", [None, 1, 1]))
    project.dbt("test", at=CLOCK, code=1)
    old = summary(old_command("check", "--format", "json", code=1))
    [acked] = [id_ for id_, (results, _) in old.items() if "single" in str(results)]
    old_command("ack", acked, "--by", "Ana")
    install(project, ROOT)
    read_only = "--vars", "{tidegauge_record: false}"
    unsent = project.tidegauge("check", "--format", "json", *read_only, code=1).stdout
    assert summary(unsent)[acked] == (old[acked][0], "Ana")
    install(project, release)
    old_command("notify", "--to", hook.url("a"))
    assert len(hook.take()) == len(old)

    install(project, ROOT)
    project.dbt("test", at=CLOCK, code=1)
    project.tidegauge("notify", "--to", hook.url("a"), at=CLOCK)
    assert hook.take() == []
    new = summary(project.tidegauge("check", "--format", "json", at=CLOCK, code=1).stdout)
    assert new == {**old, acked: (old[acked][0], "Ana")}
