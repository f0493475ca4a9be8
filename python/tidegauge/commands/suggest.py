"""tidegauge suggest: a few quiet tests for a project, printed or written into its YAML."""

import difflib
import itertools
import json
import os
import re
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from pathlib import Path

from tidegauge.artifacts.invocation import name_of
from tidegauge.artifacts.nodes import Node
from tidegauge.calibrating.choosing import Chooser
from tidegauge.calibrating.profiles import profiles_of
from tidegauge.calibrating.suggestions import Suggestion
from tidegauge.calibrating.trials import Trial, quiet_ones
from tidegauge.commands import options
from tidegauge.project import editing, properties
from tidegauge.project.declarations import Declarations, test_kind
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.display import plural, some
from tidegauge.text.errors import CannotRun, notify

Tests = dict[str, dict[str, Trial]]
LONGEST_NAME = 55
# Longer arguments are written one to a line.
LONGEST_INLINE = 70
SHORT = {
    "column_anomaly": "columns",
    "schema_changes": "schema",
    "has_no_sequence_gaps": "gaps",
    "has_no_time_gaps": "gaps",
}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="add them to the project's own YAML")
    parser.add_argument("--dry-run", action="store_true", help="print what --write would change")
    options.add_format(
        parser, ["text", "json"], "json also says why each table or test was left out"
    )


def run(project: Project, args: Namespace) -> int:
    edits = args.write or args.dry_run
    nodes = _tables(project)
    chooser = Chooser(project.manifest(), is_selected=bool(project.select))
    declared = chooser.declared
    left_out = {
        node.unique_id: "in an installed package"
        if edits and not editing.file_of(project, node, declared)
        else chooser.why_needless(node)
        for node in nodes
    }
    wanted = [node for node in nodes if not left_out[node.unique_id]]
    needed = {n.unique_id: n for node in wanted for n in [node, *declared.tables_above(node)]}
    partitions = {id_: declared.partition_of(node) for id_, node in needed.items()}
    profiles, errors = profiles_of(project, list(needed.values()), partitions)
    if wanted and not profiles:
        cause = next(iter(errors.values()), "they are empty or have not been built")
        raise CannotRun(f"there is no table with rows to profile; run `dbt build` first ({cause})")
    problems = {id_: f"it could not be read: {error}" for id_, error in errors.items()}

    trials, why_none = chooser.choose(wanted, profiles)
    trials = [t for t in trials if not _is_present(t, declared)]
    quiet = [t for t in quiet_ones(project, trials) if not _is_present(t, declared)]
    tests = _named(project, quiet)
    old, new = _edited(project, declared, tests, problems) if edits else ({}, {})
    if new and not args.dry_run:
        editing.replace_all(project, {file: text.encode() for file, text in new.items()})

    tests = {id_: own for id_, own in tests.items() if id_ not in problems}
    unwatched = {
        id_: problems.get(id_) or left_out[id_] or why_none.get(id_) or "had no quiet test"
        for node in nodes
        if (id_ := node.unique_id) in problems or not (id_ in tests or declared.kinds_on(node))
    }
    diff = _diff(project, old, new)
    if args.format == "json":
        print(json.dumps(_as_json(project, tests, trials, unwatched) | {"diff": diff}, indent=2))
        return 0
    count = plural(sum(map(len, tests.values())), "test")
    if args.dry_run:
        print(diff, end="", flush=True)
    elif new:
        print(f"Added {count} to {plural(len(new), 'file')}. Next, run `dbt test`.", flush=True)
    elif not edits:
        additions = [_addition(project, own) for own in tests.values()]
        print(properties.with_tests("", additions), end="", flush=True)
    if not tests:
        notify("there is no test to add")
    _explain_omissions(unwatched, problems, sum(bool(trial.why_dropped) for trial in trials))
    return 0


def _explain_omissions(unwatched: dict[str, str], problems: dict[str, str], dropped: int) -> None:
    """A few lines, however large the project."""
    failed = [id_ for id_ in unwatched if id_ in problems]
    reasons = Counter(why for id_, why in unwatched.items() if id_ not in problems)
    if reasons:
        counts = "; ".join(f"{why} ({count:,})" for why, count in reasons.most_common())
        notify(f"{plural(reasons.total(), 'table')} got no test: {counts}")
    if failed:
        others = f" (nor has {some(list(map(name_of, failed[1:])), 3)})" if failed[1:] else ""
        notify(f"{name_of(failed[0])} has no new test{others}: {problems[failed[0]]}")
    if dropped:
        notify(f"{plural(dropped, 'test')} would not have been quiet, and went unsuggested")
    if unwatched or dropped:
        notify("--format json names each of them, and says why")


def _as_json(
    project: Project, tests: Tests, trials: list[Trial], unwatched: dict[str, str]
) -> dict[str, object]:
    def described(trial: Trial) -> dict[str, object]:
        return {
            "node_id": trial.node.unique_id,
            "test": trial.suggestion.full_name,
            "arguments": _arguments(project, trial),
            "config": trial.suggestion.config,
            "reason": trial.why_dropped or trial.suggestion.reason,
        }

    return {
        "tests": [{"name": n, **described(t)} for own in tests.values() for n, t in own.items()],
        "dropped": [described(trial) for trial in trials if trial.why_dropped],
        "left_out": [{"node_id": id_, "reason": why} for id_, why in unwatched.items()],
    }


def _tables(project: Project) -> list[Node]:
    """The selected tables. Without --select, the project's own but for its seeds, which change only
    with its code."""
    nodes = project.nodes("model", "seed", "snapshot", "source")
    nodes = [node for node in nodes if node.relation_name and node.package_name != "tidegauge"]
    if not project.select:
        name = project.settings["name"]
        nodes = [n for n in nodes if n.package_name == name and n.resource_type != "seed"]
    return sorted(nodes, key=lambda node: node.unique_id)


def _is_present(trial: Trial, declared: Declarations) -> bool:
    """A table gets no test of a kind that it already has."""
    return test_kind(trial.suggestion.test, trial.suggestion.column) in declared.kinds_on(
        trial.node
    )


def _named(project: Project, trials: list[Trial]) -> Tests:
    """For each node its tests, each by a name that is free."""
    taken = {node.name for node in project.manifest().nodes.values()}
    tests: Tests = defaultdict(dict)
    for trial in trials:
        node, one = trial.node, trial.suggestion
        version = f"v{node.version}" if node.version is not None else None
        words = filter(None, [node.name, version, one.column, SHORT.get(one.test, one.test)])
        short = re.sub(r"\W+", "_", "_".join(words)).lower()
        short = (
            short[-LONGEST_NAME:].partition("_")[2].lstrip("_") if short[LONGEST_NAME:] else short
        )
        names = (f"{short}_{n}" if n > 1 else short for n in itertools.count(1))
        taken.add(name := next(name for name in names if name not in taken))
        tests[node.unique_id][name] = trial
    return tests


def _addition(project: Project, own: dict[str, Trial]) -> tuple[list[properties.Step], str]:
    """One node's tests as YAML, and the path to its entry."""
    texts = (_test_text(name, t.suggestion, _arguments(project, t)) for name, t in own.items())
    return properties.steps_to(next(iter(own.values())).node), "\n".join(texts)


def _arguments(project: Project, trial: Trial) -> Json:
    to = trial.suggestion.to
    return ({"to": _reference(project, to)} if to else {}) | trial.arguments


def _test_text(name: str, one: Suggestion, arguments: Json) -> str:
    lines = [f"- {one.full_name}:  # {' '.join(one.reason.split())}", f"    name: {name}"]
    if len(properties.flow(arguments)) > LONGEST_INLINE:
        checks = arguments.pop("checks", [])
        lines += [
            "    arguments:",
            *(
                f"      {key}: {value if key == 'to' else properties.flow(value)}"
                for key, value in arguments.items()
            ),
        ]
        lines += ["      checks:"] * bool(checks) + [
            f"        - {properties.flow(c)}" for c in checks
        ]
    elif arguments:
        lines.append(f"    arguments: {properties.flow(arguments)}")
    return "\n".join(lines + [f"    config: {properties.flow(one.config)}"] * bool(one.config))


def _reference(project: Project, node: Node) -> str:
    if node.resource_type == "source":
        return f"source({node.source_name!r}, {node.name!r})"
    package = f"{node.package_name!r}, " * (node.package_name != project.settings["name"])
    version = f", v={node.version!r}" if node.version is not None else ""
    return f"ref({package}{node.name!r}{version})"


def _edited(
    project: Project, declared: Declarations, tests: Tests, problems: dict[str, str]
) -> tuple[dict[Path, str], dict[Path, str]]:
    """Each file's old and new text. A table that cannot be given its tests joins `problems`."""
    old: dict[Path, str] = {}
    new: dict[Path, str] = {}
    for id_, own in tests.items():
        file = editing.file_of(project, declared.manifest.nodes[id_], declared)
        assert file
        try:
            text = new.get(file) or old.setdefault(
                file, file.read_bytes().decode() if file.is_file() else ""
            )
            mark = "\ufeff" * text.startswith("\ufeff")
            new[file] = mark + properties.with_tests(
                text.removeprefix(mark), [_addition(project, own)], strict=True
            )
        except (properties.CannotAdd, UnicodeError) as error:
            problems[id_] = f"in {os.path.relpath(file, project.root)}, {error}"
    return old, new


def _diff(project: Project, old: dict[Path, str], new: dict[Path, str]) -> str:
    patch: list[str] = []
    for file in sorted(new):
        name = os.path.relpath(file, project.root)
        lines = old[file].splitlines(), new[file].splitlines()
        patch += difflib.unified_diff(*lines, f"a/{name}", f"b/{name}", lineterm="")
    return "".join(f"{line}\n" for line in patch)
