"""tidegauge doctor: whether tidegauge works on this warehouse. It creates nothing there."""

import json
import platform
import re
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TypedDict

from tidegauge import __version__
from tidegauge.artifacts.files import read_beside
from tidegauge.artifacts.invocation import Invocation
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate import verdicts
from tidegauge.judging.known import CLOCK, TRIALS
from tidegauge.project import process, scratch, store
from tidegauge.project.project import Project
from tidegauge.text.display import print_table
from tidegauge.text.errors import inert


class StoreHealth(TypedDict):
    """From the macro _examine_store. `outcomes` counts them, and is None if there is no store."""

    read_schema: str
    read_problem: str | None
    outcomes: int | None
    schema: str
    recording: bool
    write_problem: str | None
    exists: bool


def add_options(parser: ArgumentParser) -> None:
    """It has only those that mean what dbt's do."""


def run(project: Project, args: Namespace) -> int:
    about = _examine_store(project)
    results, versions = _run_trials(project)
    print(versions)
    for line in about:
        print(inert(line))

    table, report = [], []
    for trial, sentences in zip(TRIALS, results, strict=True):
        if f", {trial.needs_a_table_on} " in versions:
            table.append([trial.test, trial.tries, "not tried: it needs a table here"])
            continue
        is_right = sorted(sentences) == sorted(trial.sentences)
        table.append([trial.test, trial.tries, "right" if is_right else "WRONG"])
        if not is_right:
            report.append(f"{trial.test}, {trial.tries}")
            report += [f"  expected: {one}" for one in trial.sentences if one not in sentences]
            unwanted = [one for one in sentences if one not in trial.sentences] or [
                "no such finding"
            ]
            report += [f"  got: {inert(' '.join(one.split())[:1000])}" for one in unwanted]
    print()
    print_table(["test", "tried on", "verdict"], table)
    if not report:
        print("\nEach test gives its known verdict on this warehouse.")
        return 0
    print("\nPlease report this as a bug, with these lines:\n", versions, *report, sep="\n")
    return 1


def _examine_store(project: Project) -> list[str]:
    try:
        found: StoreHealth = store.operate(project, "examine_store")
    except process.DbtFailed as failure:
        if "tidegauge_answer" not in failure.error or "no dialect" in failure.error:
            raise
        return [f"The store cannot be used: {failure}"]

    if found["read_problem"]:
        read = f"The store cannot be read: {found['read_problem']}."
    elif found["outcomes"] is None:
        read = f"There is no store in schema {found['read_schema']} yet."
    else:
        count = f"has {found['outcomes']:,} test outcomes"
        read = f"The store in schema {found['read_schema']} can be read, and {count}."
    if not found["recording"]:
        written = "Nothing is written, since the var tidegauge_record is false."
    elif found["write_problem"]:
        written = f"It cannot be written: {found['write_problem']}."
    elif found["exists"]:
        written = f"It can be written, in schema {found['schema']}."
    else:
        written = f"The first build will create it in schema {found['schema']}; that was not tried."
    return [read, written]


def _run_trials(project: Project) -> tuple[list[list[str]], str]:
    """Each trial's sentences, and the versions that ran them. The model is never built: each
    trial's own test gives ours the literal rows in its place."""
    files = {"models/trial.sql": "select 1 as unused"}
    for i, trial in enumerate(TRIALS):
        given = ", ".join(f"{name}={value!r}" for name, value in trial.arguments.items())
        rows = f"tidegauge._trial_rows({', '.join(map(repr, trial.table))})"
        given += f", to={rows}" * (trial.test == "reconcile")
        macro = "_trial_schema" if trial.test == "schema_changes" else f"test_{trial.test}"
        call = f"tidegauge.{macro}({rows}, {given})"
        files[f"macros/trial_{i}.sql"] = (
            f"{{% test trial_{i}(model) %}}{{{{ {call} }}}}{{% endtest %}}"
        )
    tests = [{f"trial_{i}": {"name": f"trial_{i}"}} for i in range(len(TRIALS))]
    files["models/trial.yml"] = json.dumps({"models": [{"name": "trial", "data_tests": tests}]})
    own = {"as_of": str(CLOCK), "record": False, "stored_timezone": "UTC", "read_schema": None}
    overridden = replace(project, vars=scratch.with_vars(project, own))
    folder = scratch.create(project, files)
    env = {"DBT_STORE_FAILURES": "false", "DBT_FAIL_FAST": "false"}
    log = process.run(["test", *overridden.options(folder, folder / "target")], env, (0, 1))

    results = folder / "target/run_results.json"
    manifest = Manifest(read_beside(results, "manifest"))
    checked = verdicts.from_results(Invocation.read(results), manifest)
    sentences = {one.name: one.messages for one in checked}
    named = r"(?:^|Running with |adapter: )([\w-]+)[= ](\d+\.\d+\S*)"
    programs = re.findall(named, "\n".join(log))
    versions = [("tidegauge", __version__), *programs, ("Python", platform.python_version())]
    return (
        [sentences.get(f"trial_{i}", []) for i in range(len(TRIALS))],
        ", ".join(" ".join(pair) for pair in versions),
    )
