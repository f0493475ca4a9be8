"""Give the project's tests a task, and tell the user of those that could not answer."""

import json
from collections.abc import Iterable

from tidegauge.judging.calendars import calendar
from tidegauge.project import answers
from tidegauge.project.declared import Declared
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, notify

REPLAYED_KINDS = ("volume", "column_anomaly", "freshness", "metrics", "reconcile")
DECISION_KINDS = (*REPLAYED_KINDS, "run_anomaly", "schema_changes")
VOLUME_RULES = ("auto", "fitted", "fixed")


def of_each_rule(count: int) -> dict[str, int]:
    """A task's `buckets` for every test that can be replayed. Freshness counts days of hours."""
    return {
        **dict.fromkeys([*VOLUME_RULES, "columns", "checks", "tables"], count),
        "pauses": 24 * count,
    }


def declared(
    project: Project, kinds: Iterable[str], *, required: bool = True, **task: object
) -> list[Declared]:
    """The selected tests of these kinds that could answer."""
    return [test for test in ask(project, kinds, required=required, **task) if test.key]


def ask(
    project: Project, kinds: Iterable[str], *, required: bool = True, **task: object
) -> list[Declared]:
    """The selected tests of these kinds, even if broken. The task's `buckets` says how many
    verdicts to bring for each kind of baseline. A test that needs a holiday calendar is asked
    again with it."""
    kinds, task = list(kinds), {"buckets": {}, **task}
    found = answers.ask(project, kinds, task, {})
    if waiting := {id_: test for id_, test in found.items() if test.needs_calendar}:
        env = {
            f"TIDEGAUGE_CALENDAR_{code.replace('-', '_')}": json.dumps(calendar(code))
            for code in {test.country for test in waiting.values()}
        }
        found |= answers.ask(project, kinds, task, env, found.keys() - waiting.keys())

    tests = sorted(found.values(), key=lambda test: (test.table, test.name))
    working = [test for test in tests if test.key]
    broken = [test for test in tests if test.broken]
    if required and broken and not working:
        raise CannotRun(broken[0].broken)
    for test in tests:
        if test.unbuilt:
            notify(f"{test.table} is left out: it has not been built in this target")
        elif test.broken:
            notify(f"{test.name} is broken, and left out: {test.broken}")
    for problem in {test.store_problem for test in working if test.store_problem}:
        notify(f"nothing stored was read: {problem}")
    if required and not working:
        which = "selected" if project.select else "declared"
        nor = f", nor any {' or '.join(kinds[1:])}" if kinds[1:] else ""
        raise CannotRun(f"no {kinds[0]} test is {which} on a table that exists{nor}")
    return tests
