"""tidegauge diff: what a pull request does to the data. The macros do the comparing."""

import json
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from tidegauge.artifacts.files import read_beside
from tidegauge.artifacts.invocation import name_of
from tidegauge.project import store
from tidegauge.project.declarations import Declarations
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.display import markdown_text
from tidegauge.text.errors import CannotRun, inert, notify

LONGEST_COMMENT = 60_000  # GitHub takes 65,536 characters


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--state", type=Path, required=True, metavar="DIR", help="holds production's manifest.json")
    add("--key", action="append", default=[], metavar="COLUMN", help="repeat it for several")
    add("--exclude-column", action="append", default=[], metavar="NAME", help="leave this one out")
    add(
        "--format",
        type=str.lower,
        choices=["text", "markdown", "json"],
        default="text",
        help="default: text",
    )
    add("--examples", action="store_true", help="show a few rows' keys and values")
    add("--fail-on-change", action="store_true", help="exit 1 unless every model is the same")


def run(project: Project, args: Namespace) -> int:
    state = args.state / "manifest.json" if args.state.is_dir() else args.state
    manifest = read_beside(state, "manifest")
    if not manifest:
        raise CannotRun(
            f"--state: {args.state} holds no manifest.json; give production's target folder"
        )
    production = manifest["nodes"]
    project.select = project.select or ["state:modified+"]
    nodes = project.nodes("model", required=False, state=state.parent.resolve())
    nodes = [
        n
        for n in nodes
        if n["config"]["materialized"] != "ephemeral" and n["package_name"] != "tidegauge"
    ]
    declared = Declarations(project.manifest())
    asked = [_described(node, production.get(node["unique_id"]), declared, args) for node in nodes]

    models, unbuilt = [], []
    for model, answer in zip(
        asked, store.operate_on_each(project, "diff_model", asked), strict=True
    ):
        found = _failed(model, answer) if isinstance(answer, str) else answer
        if not found["status"]:
            unbuilt.append(model["name"])
            continue
        if found["status"] == "changed" and (
            reached := declared.lineage.exposures(model["node_id"])
        ):
            found["message"] += f" It reaches {', '.join(reached[:5])}."
        models.append(found)
    if unbuilt:
        notify(f"left out, since this target has not built them: {', '.join(unbuilt)}")
    if unbuilt and not models:
        raise CannotRun("nothing was compared; run `dbt build` first")

    if args.format == "json":
        print(json.dumps({"models": models}, indent=2))
    else:
        print(
            _as_markdown(models)
            if args.format == "markdown"
            else "\n".join(map(inert, _lines(models)))
        )
    return int(args.fail_on_change and any(model["status"] != "same" for model in models))


def _described(node: Json, before: Json | None, declared: Declarations, args: Namespace) -> Json:
    """A model as macros/checks/diff.sql takes it."""

    def place(one: Json) -> Json:
        names = {
            "database": "database",
            "schema": "schema",
            "identifier": "alias",
            "relation": "relation_name",
        }
        return {ours: one.get(theirs) for ours, theirs in names.items()}

    return {
        "node_id": node["unique_id"],
        "name": name_of(node["unique_id"]),
        "before": place(before) if before and before.get("relation_name") else None,
        "after": place(node),
        "key": args.key or declared.key_of(node),
        "time": declared.time_of(node),
        "segments": declared.segments_of(node),
        "excluded": args.exclude_column,
        "examples": args.examples,
    }


def _failed(model: Json, error: str) -> Json:
    """A warehouse's error may quote a value, so the comment has only its kind."""
    notify(f"{model['name']}: {error}")
    kind = re.search(r"\w+ Error(?!.*\w+ Error)", error)
    return {
        "node_id": model["node_id"],
        "status": "not_compared",
        "message": f"{model['name']}: not compared, because the warehouse refused a query"
        + (f" ({kind[0]})." if kind else "."),
        "rows": dict.fromkeys(["before", "after", "added", "removed", "changed"]),
        "columns": [],
    }


def _lines(models: Sequence[Json]) -> list[str]:
    """What changed first, and the unchanged in one line. Examples are indented."""
    lines = []
    for status in "changed", "not_compared", "new":
        for model in (model for model in models if model["status"] == status):
            lines += [model["message"], *(f"  {row}" for row in model.get("examples", []))]
    same = [
        name_of(model["node_id"]) + (" ({} to {})".format(*model["days"]) if model["days"] else "")
        for model in models
        if model["status"] == "same"
    ]
    return (
        [*lines, f"Unchanged: {', '.join(same)}."] if same else lines or ["No model was modified."]
    )


def _as_markdown(models: Sequence[Json]) -> str:
    changed = sum(model["status"] in ("changed", "new") for model in models)
    text, lines = f"### tidegauge diff: {changed} of {len(models)} models changed\n", _lines(models)
    for shown, line in enumerate(lines):
        item = f"\n{'  ' * line.startswith('  ')}- {markdown_text(line)}"
        if len((text + item).encode()) > LONGEST_COMMENT:
            return f"{text}\n\nAnd {len(lines) - shown:,} more lines; `--format json` has them all."
        text += item
    return text
