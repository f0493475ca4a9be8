"""Which models a pull request touches, and what dbt's artifacts say of each."""

import re
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from tidegauge.artifacts.files import parse_json, read_text
from tidegauge.artifacts.invocation import name_of
from tidegauge.comparing.records import Model, Place
from tidegauge.comparing.rows import EXAMPLES, MOST_ROWS
from tidegauge.comparing.where import condition
from tidegauge.project.declarations import Declarations
from tidegauge.project.project import Project
from tidegauge.text import Json

WHY_UNBUILT = {
    "error": "it failed to build",
    "partial success": "some of its batches failed to build",
    "skipped": "dbt skipped it",
}


def touched(project: Project, production: Json, state: Path, args: Namespace) -> list[Model]:
    """The selected models, and then those that only production has. dbt cannot select one of
    those, so they count wherever the selection is by state, or names them."""
    adapter = production["metadata"].get("adapter_type") or ""
    where = None if args.where is None else condition(args.where, adapter)
    project.select = project.select or ["state:modified+"]
    selected = _tables(project.nodes("model", required=False, state=state))
    manifest = project.manifest()
    before, kept = _tables(production["nodes"].values()), _tables(manifest["nodes"].values())
    is_by_state = any("state:" in selector for selector in project.selectors)
    named = {selector.strip("+") for selector in project.selectors}
    removed = [
        id_ for id_ in sorted(before.keys() - kept.keys()) if is_by_state or name_of(id_) in named
    ]
    declared = Declarations(manifest)

    def place(node: Json | None) -> Place | None:
        if not node:
            return None
        return Place(
            database=node.get("database"),
            schema=node["schema"],
            identifier=node["alias"],
            relation=node["relation_name"],
            partition=declared.partition_of(node) if adapter == "bigquery" else None,
        )

    def described(id_: str) -> Model:
        node = selected.get(id_) or before[id_]
        return Model(
            node_id=id_,
            name=name_of(id_),
            before=place(before.get(id_)),
            after=place(selected.get(id_)),
            key=args.key or declared.key_of(node),
            time=declared.time_of(node),
            segments=declared.segments_of(node),
            excluded=args.exclude_column,
            where=where,
            tolerance=args.tolerance,
            shows_values=args.examples,
            most_rows=MOST_ROWS if args.rows else EXAMPLES * args.examples,
        )

    return [described(id_) for id_ in [*selected, *removed]]


def _tables(nodes: Iterable[Json]) -> dict[str, Json]:
    return {
        node["unique_id"]: node
        for node in nodes
        if node["resource_type"] == "model"
        and node["config"]["materialized"] != "ephemeral"
        and node["package_name"] != "tidegauge"
    }


def failed_builds(project: Project) -> dict[str, str]:
    """Why dbt's last invocation did not build each such node. An older table may still be there."""
    file = project.artifacts_in(project.given_target_path) / "run_results.json"
    results = parse_json(file, read_text(file))[0].get("results", []) if file.is_file() else []
    statuses = {result["unique_id"]: str(result["status"]).lower() for result in results}
    return {id_: WHY_UNBUILT[status] for id_, status in statuses.items() if status in WHY_UNBUILT}


def read_a_source(manifest: Json, ids: Iterable[str]) -> bool:
    """Whether a source is upstream of any of these nodes."""
    seen, waiting = set(), list(ids)
    while waiting:
        if (id_ := waiting.pop()) not in seen:
            seen.add(id_)
            waiting += manifest["nodes"].get(id_, {}).get("depends_on", {}).get("nodes", [])
    return not seen.isdisjoint(manifest["sources"])


def are_mentioned(manifest: Json, names: Iterable[str]) -> bool:
    """Whether each name is a word in the SQL or the YAML of some node."""
    nodes = [*manifest["nodes"].values(), *manifest["sources"].values()]
    parts = ("raw_code", "columns", "test_metadata", "unrendered_config")
    text = " ".join(str(node.get(part)) for node in nodes for part in parts).lower()
    return all(re.search(rf"\b{re.escape(name)}\b", text) for name in names)
