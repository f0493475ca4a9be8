"""Try suggested tests for real, in a scratch project that reads the same tables."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tidegauge.artifacts.invocation import Invocation, name_of, status_of
from tidegauge.artifacts.nodes import Node
from tidegauge.calibrating.suggestions import Suggestion
from tidegauge.calibrating.widening import (
    MOST_ALARMS,
    alarm_share,
    holidays_of,
    misses_doubling,
    most_alarms,
    widened,
)
from tidegauge.project import process, scratch
from tidegauge.project.project import Project
from tidegauge.project.tests import REPLAYED_KINDS, declared, of_each_rule
from tidegauge.text import Json
from tidegauge.text.errors import notify

# A suggestion is backtested over this many buckets, and at most this many times as it is widened.
BUCKETS, ROUNDS = 90, 5
WIDENED = "; widened, since "
WITH_HOLIDAYS = "volume", "freshness", "column_anomaly"


@dataclass(eq=False)
class Trial:
    node: Node
    suggestion: Suggestion
    partition: str | None = None
    why_dropped: str | None = None

    @property
    def arguments(self) -> Json:
        one = self.suggestion
        takes_filter = self.partition and one.test not in ("unique", "schema_changes")
        return one.arguments | ({"partition_filter_on": self.partition} if takes_filter else {})

    def instead(self, reason: str) -> list["Trial"]:
        """What to try now that this suggestion has failed."""
        if not (other := self.suggestion.otherwise):
            self.why_dropped = reason
            return []
        self.suggestion = other
        return [self]


def quiet_ones(project: Project, trials: list[Trial]) -> list[Trial]:
    """Those that would seldom have alarmed, once widened, and that pass today."""
    stand_ins = {t.node.unique_id: t for t in trials if t.suggestion.stands_in_for_volume}
    waiting, kept = [t for t in trials if not t.suggestion.stands_in_for_volume], []
    while waiting:
        quiet, waiting = _backtested(project, waiting, stand_ins)
        kept += _passing(project, quiet)
        for trial in quiet:
            if trial not in kept:
                waiting += trial.instead("it would not pass today")
    return sorted(kept, key=lambda trial: trial.node.unique_id)


def _backtested(
    project: Project, trials: list[Trial], stand_ins: dict[str, Trial]
) -> tuple[list[Trial], list[Trial]]:
    """Those that are quiet, and what to try in place of the others."""
    kept, others = list(trials), []
    countries: dict[str, str] = {}
    waiting = [
        trial
        for trial in trials
        if "timestamp_column" in trial.suggestion.arguments
        and (not trial.suggestion.to or "baseline" in trial.suggestion.arguments)
    ]
    for rounds_left in reversed(range(ROUNDS)):
        if not waiting:
            break
        notify(f"backtesting {len(waiting):,} of the suggestions")
        with _tried(project, waiting) as (own, named):
            found = declared(
                own, REPLAYED_KINDS, required=False, buckets=of_each_rule(BUCKETS), progress=True
            )
        tests, waiting = {test.name: test for test in found}, []
        for name, trial in named.items():
            if name in tests and (code := holidays_of(tests[name])):
                countries.setdefault(trial.node.unique_id, code)
        for name, trial in named.items():
            one, code = trial.suggestion, countries.get(trial.node.unique_id)
            lacks_holidays = one.test in WITH_HOLIDAYS and "holidays" not in one.arguments
            if code and lacks_holidays and rounds_left:
                one.arguments = one.arguments | {"holidays": code}
                one.reason = "it has no rows on these holidays; check the country, and run refit"
                waiting.append(trial)
                continue
            if not (test := tests.get(name)):
                kept.remove(trial)
                others += trial.instead("it could not be backtested")
                continue
            share = alarm_share(test)
            is_blind = share > MOST_ALARMS or "bucket" in one.arguments or misses_doubling(test)
            needs_stand_in = test.kind == "volume" and is_blind
            if needs_stand_in and (other := stand_ins.pop(trial.node.unique_id, None)):
                others.append(other)
            if test.is_sparse:
                why = "its buckets are often empty or small"
            elif share > most_alarms(one.arguments):
                why = f"it would have alarmed on {share:.0%} of days"
            else:
                continue
            if rounds_left and (wider := widened(test, one.arguments)):
                before, after = one.arguments.get("segments", []), wider.get("segments", [])
                why += f" with the segments {', '.join(before)}" if before != after else ""
                one.arguments = wider
                one.reason = f"{one.reason.partition(WIDENED)[0]}{WIDENED}{why}"
                waiting.append(trial)
            else:
                kept.remove(trial)
                others += trial.instead(why)
    return kept, others


def _passing(project: Project, trials: list[Trial]) -> list[Trial]:
    if not trials:
        return []
    notify(f"running {len(trials):,} of the suggestions")
    with _tried(project, trials) as (own, named):
        env = {"DBT_FAIL_FAST": "false", "DBT_STORE_FAILURES": "false"}
        process.run(["test", *own.in_project()], env, (0, 1))
        results = Invocation.read(own.private / "target/run_results.json").results
    statuses = {name_of(result["unique_id"]): status_of(result) for result in results}
    return [trial for name, trial in named.items() if statuses.get(name) == "pass"]


@contextmanager
def _tried(project: Project, trials: list[Trial]) -> Iterator[tuple[Project, dict[str, Trial]]]:
    """A project with those tests, and each trial by its name there. Each table is an ephemeral
    model, which can read any relation; or a source, where a partition filter must reach it."""
    nodes = {node.unique_id: node for t in trials for node in (t.node, t.suggestion.to) if node}
    files: dict[str, str] = {}
    declared_as: Json = {"models": [], "sources": []}
    entries: dict[str, Json] = {}
    references = {}
    for id_, node in nodes.items():
        name = re.sub(r"\W", "_", name_of(id_))[-40:] + f"_{len(entries)}"
        entry: Json = {"name": name, "data_tests": []}
        if any(t.partition and node in (t.node, t.suggestion.to) for t in trials):
            entry["identifier"] = node.table_name
            place = {"database": node.database, "schema": node.schema}
            declared_as["sources"].append({"name": name, **place, "tables": [entry]})
            references[id_] = f"source('{name}', '{name}')"
        else:
            query = f"select * from {{% raw %}}{node.relation_name}{{% endraw %}}"
            files[f"models/{name}.sql"] = "{{ config(materialized='ephemeral') }}" + query
            declared_as["models"].append(entry)
            references[id_] = f"ref('{name}')"
        entries[id_] = entry

    named = {f"{trial.suggestion.test}_{at}": trial for at, trial in enumerate(trials)}
    for name, trial in named.items():
        one = trial.suggestion
        to = {"to": references[one.to.unique_id]} if one.to else {}
        entries[trial.node.unique_id]["data_tests"].append(
            {one.full_name: {"name": name, "arguments": trial.arguments | to}}
        )
    files["models/schema.yml"] = json.dumps(declared_as, ensure_ascii=False)
    variables = scratch.with_vars(project, {"record": False, "read_schema": None})
    folder = scratch.create(project, files)
    with Project(
        folder, project.profiles_dir, project.target, variables, profile=project.profile
    ) as own:
        yield own, named
