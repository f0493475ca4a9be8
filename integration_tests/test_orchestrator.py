"""The layout of tasks in docs/production.md, run as it is written there."""

import datetime as dt
import re
import shlex
from string import Template

import pytest

from harness import CLOCK, ONCE, ROOT, daily, declare

pytestmark = pytest.mark.only("duckdb", reason=ONCE)

SECTION = (ROOT / "docs/production.md").read_text().split("## One model per invocation")[1]
SCRIPT, LAYOUT, SPLIT = re.findall(r"^```sh\n(.*?)^```", SECTION, re.M | re.S)[:3]
TOMORROW = CLOCK + dt.timedelta(1)


def commands(script):
    return [words for line in script.splitlines() if (words := shlex.split(line, comments=True))]


def run_tasks(project, monkeypatch, at, script=SCRIPT):
    """Each task's output, up to the first that fails, which is named too. As in a shell, a task's
    exit code is that of its last line."""
    said = {}
    for _, _, name, selector in commands(LAYOUT):
        filled = Template(script.replace("$1", "${name}").replace("$2", "${selector}"))
        for program, *args in commands(filled.substitute(name=name, selector=selector)):
            if program == "export":
                for setting in args:
                    monkeypatch.setenv(*setting.split("="))
                continue
            code = project.fork(program, *args, at=at).wait()
            said[name] = said.get(name, "") + (project.folder / "output.txt").read_text()
        if code:
            return said, name
    return said, None


def test_each_fault_stops_the_task_that_owns_it(project, monkeypatch):
    def load(counts, last):
        project.load(orders=daily(counts, last.date() - dt.timedelta(1)))

    given = {"timestamp_column": "created_at"}
    project.test_sources(orders=[declare("volume", "arrived", **given)])
    project.models(
        stg_orders="select * from {{ source('raw', 'orders') }}",
        orders="select * from {{ ref('stg_orders') }}",
    )
    project.test_models(
        stg_orders=[declare("reconcile", "staged", to="source('raw', 'orders')", **given)],
        orders=[declare("reconcile", "kept", to="ref('stg_orders')", **given)],
    )
    load([100] * 30, CLOCK)
    assert run_tasks(project, monkeypatch, CLOCK)[1] is None

    load([100] * 31, TOMORROW)
    project.models(orders="select * from {{ ref('stg_orders') }} where created_at < '2024-03-13'")
    split = re.sub(r"(?m)^dbt build.*\n", SPLIT, SCRIPT)
    said, failed = run_tasks(project, monkeypatch, TOMORROW, split)
    assert "orders: not compared with stg_orders" in said["stg_orders"]
    assert (
        failed == "orders" and "0 rows on Wed 2024-03-13, where stg_orders has 100" in said[failed]
    )

    load([100] * 31 + [10], later := TOMORROW + dt.timedelta(1))
    said, failed = run_tasks(project, monkeypatch, later)
    assert failed == "sources" and "raw.orders: 10 rows on Thu 2024-03-14" in said[failed]
