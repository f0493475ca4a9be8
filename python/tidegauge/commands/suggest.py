"""tidegauge suggest: print YAML for tests that pass today."""

import json
import math
import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator
from textwrap import indent

import yaml

from tidegauge.artifacts.invocation import Invocation, name_of, status_of
from tidegauge.calibrating.suggestions import Suggestion, suggest
from tidegauge.project import process, scratch, store
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun, notify


def run(project: Project, args: Namespace) -> int:
    nodes = {
        node["unique_id"]: node
        for node in project.nodes("model", "seed", "snapshot", "source")
        if node.get("relation_name")
        and (project.select or node["package_name"] == project.settings["name"])
    }
    tables = [
        {
            "id": id_,
            "relation": node["relation_name"],
            "is_source": node["resource_type"] == "source",
            "database": node.get("database"),
            "schema": node["schema"],
            "identifier": node.get("alias") or node["identifier"],
        }
        for id_, node in sorted(nodes.items())
    ]
    found = {}
    for profile in store.operate(project, "profile", tables=tables)["profiles"]:
        if suggestions := suggest(profile) if profile["values"] else []:
            found[profile["id"]] = suggestions
        else:
            notify(f"{name_of(profile['id'])} is left out: it is empty or has not been built")
    if not found:
        raise CannotRun("there is no table with rows to profile; run `dbt build` first")

    _drop_what_fails(project, nodes, found)
    print("\n".join(_document(nodes, found)))
    return 0


def _drop_what_fails(
    project: Project, nodes: dict[str, Json], found: dict[str, list[Suggestion]]
) -> None:
    """Run the suggestions for real, in a scratch project that reads the same tables."""
    trials: dict[str, tuple[str, Suggestion]] = {}
    models, listed = {}, []
    for index, (id_, suggestions) in enumerate(found.items()):
        tests = []
        for one in (
            one for one in suggestions if one.test != "metrics"
        ):  # checks hold by construction
            name = f"trial_{len(trials)}"
            trials[name] = id_, one
            arguments = one.arguments | ({"column_name": one.column} if one.column else {})
            tests.append({f"tidegauge.{one.test}": {"name": name, "arguments": arguments}})
        query = f"select * from {{% raw %}}{nodes[id_]['relation_name']}{{% endraw %}}"
        models[f"models/table_{index}.sql"] = "{{ config(materialized='ephemeral') }}" + query
        listed.append({"name": f"table_{index}", "data_tests": tests})
    models["models/schema.yml"] = json.dumps({"models": listed})
    folder = scratch.create(project, {"tidegauge_record": False}, models)
    process.run(
        ["test", *project.options(folder, folder / "target")], {"DBT_FAIL_FAST": "false"}, (0, 1)
    )
    results = Invocation.read(folder / "target/run_results.json").results
    statuses = {name_of(result["unique_id"]): status_of(result) for result in results}
    for name, (id_, one) in trials.items():
        if statuses.get(name) != "pass":
            found[id_].remove(one)
            column = one.column or one.arguments.get("timestamp_column")
            notify(
                f"{one.test} on {name_of(id_)}{f'.{column}' if column else ''} is left out:"
                " it would not pass today"
            )


def _document(nodes: dict[str, Json], found: dict[str, list[Suggestion]]) -> Iterator[str]:
    """Written line by line, because a YAML library would drop the reasons."""
    sections: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for id_, suggestions in found.items():
        node, body = nodes[id_], "\n".join(_table(suggestions))
        lines = sections[f"{node['resource_type']}s"][node.get("source_name") or node["name"]]
        if node.get("source_name"):
            lines += ["tables:"] * (not lines) + [
                f"  - name: {_flow(node['name'])}",
                indent(body, "    "),
            ]
        elif node.get("version") is not None:
            lines += ["versions:"] * (not lines) + [
                f"  - v: {_flow(node['version'])}",
                indent(body, "    "),
            ]
        else:
            lines.append(body)
    for section, entries in sections.items():
        yield f"{section}:"
        for name, lines in entries.items():
            yield f"  - name: {_flow(name)}"
            yield indent("\n".join(lines), "    ")


def _table(suggestions: list[Suggestion]) -> Iterator[str]:
    yield "data_tests:"
    yield from _tests(one for one in suggestions if not one.column and one.test != "metrics")
    yield "  - tidegauge.metrics:\n      arguments:\n        checks:"
    for one in suggestions:
        if one.test == "metrics":
            yield f"          - {_flow(one.arguments)}  {_comment(one)}"
    columns = dict.fromkeys(one.column for one in suggestions if one.column)
    if columns:
        yield "columns:"
    for column in columns:
        yield f"  - name: {_flow(column)}\n    data_tests:"
        yield indent("\n".join(_tests(one for one in suggestions if one.column == column)), "    ")


def _tests(suggestions: Iterable[Suggestion]) -> Iterator[str]:
    for one in suggestions:
        yield f"  - tidegauge.{one.test}{':' if one.arguments else ''}  {_comment(one)}"
        if one.arguments:
            yield f"      arguments: {_flow(one.arguments)}"


def _comment(suggestion: Suggestion) -> str:
    return "# " + re.sub(r"\s", " ", suggestion.reason)


def _flow(value: object) -> str:
    options: Json = {
        "default_flow_style": True,
        "sort_keys": False,
        "allow_unicode": True,
        "width": math.inf,
    }
    return str(yaml.safe_dump([value], **options)).strip()[1:-1]
