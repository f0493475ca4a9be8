"""Try suggested tests for real, in a scratch project that reads the same tables."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tidegauge.artifacts.invocation import Invocation, name_of, status_of
from tidegauge.calibrating.suggestions import Suggestion
from tidegauge.calibrating.widening import MOST_ALARMS, alarm_share, misses_doubling, widened
from tidegauge.project import process, scratch
from tidegauge.project.project import Project
from tidegauge.project.tests import declared, of_each_rule
from tidegauge.text import Json
from tidegauge.text.errors import notify

BUCKETS, ROUNDS = 90, 4
REPLAYED = ("volume", "column_anomaly", "freshness", "metrics")


@dataclass
class Trial:
    """A suggestion for a node, under the name that it is to have."""

    node: Json
    suggestion: Suggestion
    name: str

    def leave_out(self, reason: str) -> None:
        column = self.suggestion.column or self.suggestion.arguments.get("timestamp_column")
        subject = name_of(self.node["unique_id"]) + (f".{column}" if column else "")
        notify(f"{self.suggestion.test} on {subject} is left out: {reason}")


def quiet_ones(project: Project, trials: list[Trial]) -> list[Trial]:
    """Those that would seldom have alarmed, once widened, and that pass today."""
    spare = {t.node["unique_id"]: t for t in trials if t.suggestion.stands_in_for_volume}
    kept = {t.name: t for t in trials if not t.suggestion.stands_in_for_volume}
    waiting = [t for t in kept.values() if "timestamp_column" in t.suggestion.arguments]
    for rounds_left in reversed(range(ROUNDS)):
        if not waiting:
            break
        notify(f"backtesting {len(waiting):,} of the suggestions")
        with _tried(project, waiting) as own:
            tests = declared(
                own, REPLAYED, required=False, buckets=of_each_rule(BUCKETS), progress=True
            )
        for name in {trial.name for trial in waiting} - {test.name for test in tests}:
            kept.pop(name).leave_out("it could not be backtested")
        waiting = []
        for test in tests:
            trial, share = kept[test.name], alarm_share(test)
            is_blind = test.kind == "volume" and (share > MOST_ALARMS or misses_doubling(test))
            if is_blind and rounds_left and (other := spare.pop(trial.node["unique_id"], None)):
                kept[other.name] = other
                waiting.append(other)
            if share <= MOST_ALARMS:
                continue
            if rounds_left and (wider := widened(test, trial.suggestion.arguments)):
                trial.suggestion.arguments = wider
                trial.suggestion.reason = (
                    "it had no rows on these days; name your country's holidays in their place"
                    if "holidays" in wider
                    else f"widened, since it would have alarmed on {share:.0%} of days"
                )
                waiting.append(trial)
            else:
                kept.pop(test.name).leave_out(f"it would have alarmed on {share:.0%} of days")
    return list(_passing(project, [t for t in trials if t.name in kept])) if kept else []


def _passing(project: Project, trials: list[Trial]) -> Iterator[Trial]:
    notify(f"running {len(trials):,} of the suggestions")
    with _tried(project, trials) as own:
        process.run(
            ["test", *own.in_project()],
            {"DBT_FAIL_FAST": "false", "DBT_STORE_FAILURES": "false"},
            (0, 1),
        )
        results = Invocation.read(own.private / "target/run_results.json").results
    statuses = {name_of(result["unique_id"]): status_of(result) for result in results}
    for trial in trials:
        if statuses.get(trial.name) == "pass":
            yield trial
        else:
            trial.leave_out("it would not pass today")


@contextmanager
def _tried(project: Project, trials: list[Trial]) -> Iterator[Project]:
    models: dict[str, Json] = {}
    files = {}
    for trial in trials:
        name = re.sub(r"\W", "_", trial.node["unique_id"])
        model = models.setdefault(trial.node["unique_id"], {"name": name, "data_tests": []})
        body = {"name": trial.name, "arguments": trial.suggestion.arguments}
        model["data_tests"].append({f"tidegauge.{trial.suggestion.test}": body})
        query = f"select * from {{% raw %}}{trial.node['relation_name']}{{% endraw %}}"
        files[f"models/{model['name']}.sql"] = "{{ config(materialized='ephemeral') }}" + query
    files["models/schema.yml"] = json.dumps({"models": list(models.values())}, ensure_ascii=False)
    variables = scratch.with_vars(project, {"record": False, "read_schema": None})
    folder = scratch.create(project, {}, files)
    with Project(
        folder, project.profiles_dir, project.target, variables, profile=project.profile
    ) as own:
        yield own
