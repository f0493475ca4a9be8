"""tidegauge suggest: a few quiet tests for a project, printed or written into its YAML."""

import difflib
import os
import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml.error import YAMLError

from tidegauge.artifacts.invocation import name_of
from tidegauge.calibrating.profiles import Profile
from tidegauge.calibrating.suggestions import role_of, suggest
from tidegauge.calibrating.trials import Trial, quiet_ones
from tidegauge.project import editing, properties, store
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.display import plural
from tidegauge.text.errors import CannotRun, notify

SHORT = {"column_anomaly": "columns", "schema_changes": "schema", "has_no_sequence_gaps": "gaps"}


def run(project: Project, args: Namespace) -> int:
    edits = args.write or args.dry_run
    trials = quiet_ones(project, list(_named(project, list(_tables(project, edits)))))
    if not trials:
        notify("there is no test to add")
    elif edits:
        _edit(project, trials, args.dry_run)
    else:
        print(properties.with_tests("", list(map(_addition, trials))), end="")
    return 0


def _tables(project: Project, edits: bool) -> Iterator[Json]:
    """A seed changes only with the project's code, so it must be asked for."""
    for node in sorted(
        project.nodes("model", "seed", "snapshot", "source"), key=lambda node: node["unique_id"]
    ):
        is_usual = (
            node["package_name"] == project.settings["name"] and node["resource_type"] != "seed"
        )
        if not node.get("relation_name") or not (project.select or is_usual):
            continue
        if role_of(node) == "passes":
            notify(f"{name_of(node['unique_id'])} is left out: it only passes rows on")
        elif edits and not editing.file_of(project, node):
            notify(f"{name_of(node['unique_id'])} is left out: it belongs to an installed package")
        else:
            yield node


def _named(project: Project, nodes: list[Json]) -> Iterator[Trial]:
    """The suggestions of a kind that a table does not have yet, each with a name that is free."""
    tests = [node for node in project.manifest_nodes().values() if node["resource_type"] == "test"]
    taken = {test["name"] for test in tests}
    present = {
        (
            id_,
            given["name"],
            (test.get("column_name") or given["kwargs"].get("column_name") or "").lower()
            if "gaps" in given["name"]
            else "",
        )
        for test in tests
        if (given := test.get("test_metadata") or {}).get("namespace") == "tidegauge"
        for id_ in test["depends_on"]["nodes"]
    }
    for node, profile in _profiles(project, nodes):
        for one in suggest(profile, role_of(node) == "enters"):
            if (node["unique_id"], one.test, (one.column or "").lower()) not in present:
                version = f"v{node['version']}" if node.get("version") is not None else None
                words = filter(
                    None, [node["name"], version, one.column, SHORT.get(one.test, one.test)]
                )
                short = re.sub(r"\W+", "_", "_".join(words)).lower()[-50:]
                names = (f"{short}_{n}" if n > 1 else short for n in range(1, len(taken) + 2))
                taken.add(name := next(name for name in names if name not in taken))
                yield Trial(node, one, name)


def _profiles(project: Project, nodes: list[Json]) -> list[tuple[Json, Profile]]:
    tables = [
        {
            "name": name_of(node["unique_id"]),
            "relation": node["relation_name"],
            "is_source": node["resource_type"] == "source",
            "database": node.get("database"),
            "schema": node["schema"],
            "identifier": node.get("alias") or node["identifier"],
        }
        for node in nodes
    ]
    found = []
    for node, answer in zip(
        nodes, store.operate(project, "profile", tables=tables)["profiles"], strict=True
    ):
        if answer["values"] and (profile := Profile.parse(answer)).rows:
            found.append((node, profile))
        else:
            notify(f"{name_of(node['unique_id'])} is left out: it is empty or has not been built")
    if not found:
        raise CannotRun("there is no table with rows to profile; run `dbt build` first")
    return found


def _addition(trial: Trial) -> tuple[list[properties.Step], str]:
    one = trial.suggestion
    lines = [
        f"- tidegauge.{one.test}:  # {' '.join(one.reason.split())}",
        f"    name: {trial.name}",
    ]
    if checks := one.arguments.get("checks"):
        lines += [
            "    arguments:",
            *(
                f"      {properties.flow({name: value})[1:-1]}"
                for name, value in one.arguments.items()
                if name != "checks"
            ),
            "      checks:",
            *(f"        - {properties.flow(check)}" for check in checks),
        ]
    elif one.arguments:
        lines.append(f"    arguments: {properties.flow(one.arguments)}")
    return properties.steps_to(trial.node), "\n".join(lines)


def _edit(project: Project, trials: list[Trial], dry_run: bool) -> None:
    by_file: dict[Path, list[Trial]] = defaultdict(list)
    for trial in trials:
        if file := editing.file_of(project, trial.node):
            by_file[file].append(trial)
    contents = {}
    said: list[str] = []
    for file, own in sorted(by_file.items()):
        name = os.path.relpath(file, project.root)
        try:
            old = file.read_bytes().decode() if file.exists() else ""
            mark = "\ufeff" * old.startswith("\ufeff")
            new = mark + properties.with_tests(old.removeprefix(mark), list(map(_addition, own)))
        except (YAMLError, UnicodeError) as error:
            cause = " ".join(str(error).split())
            raise CannotRun(
                f"no file was changed, because {name} cannot be read: {cause}"
            ) from None
        contents[file] = new.encode()
        diff = difflib.unified_diff(
            old.splitlines(), new.splitlines(), f"a/{name}", f"b/{name}", lineterm=""
        )
        said += diff if dry_run else [f"{name}: {', '.join(trial.name for trial in own)}"]
    if not dry_run:
        editing.replace_all(project, contents)
        added = f"{plural(len(trials), 'test')} to {plural(len(contents), 'file')}"
        said.append(f"Added {added}. Next, run `dbt test`.")
    print(*said, sep="\n")
