"""Which models a pull request touches, and what dbt's artifacts say of each."""

import re
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from tidegauge.artifacts.invocation import name_of, results_in, status_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.artifacts.nodes import Node
from tidegauge.comparing.records import Model, Place
from tidegauge.comparing.rows import EXAMPLES, MOST_ROWS
from tidegauge.comparing.where import condition
from tidegauge.project.declarations import Declarations
from tidegauge.project.project import Project

WHY_UNBUILT = {
    "error": "it failed to build",
    "partial success": "some of its batches failed to build",
    "skipped": "dbt skipped it",
}


def touched(project: Project, production: Manifest, state: Path, args: Namespace) -> list[Model]:
    """The selected models, and then those that only production has. dbt cannot select one of
    those, so they count wherever the selection is by state, or names them."""
    adapter = production.metadata.get("adapter_type") or ""
    where = None if args.where is None else condition(args.where, adapter)
    project.select = project.select or ["state:modified+"]
    selected = _tables(project.nodes("model", required=False, state=state))
    manifest = project.manifest()
    before, kept = _tables(production.nodes.values()), _tables(manifest.nodes.values())
    is_by_state = any("state:" in selector for selector in project.selectors)
    named = {selector.strip("+") for selector in project.selectors}
    removed = [
        id_ for id_ in sorted(before.keys() - kept.keys()) if is_by_state or name_of(id_) in named
    ]
    declared = Declarations(manifest)

    def place(node: Node | None) -> Place | None:
        if not node:
            return None
        return Place(
            database=node.database,
            schema=node.schema,
            identifier=node.alias,
            relation=node.relation_name,
            partition=declared.partition_of(node),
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


def _tables(nodes: Iterable[Node]) -> dict[str, Node]:
    return {
        node.unique_id: node
        for node in nodes
        if node.resource_type == "model"
        and node.materialized != "ephemeral"
        and node.package_name != "tidegauge"
    }


def failed_builds(project: Project) -> dict[str, str]:
    """Why dbt's last invocation did not build each such node. An older table may still be there."""
    statuses = {one["unique_id"]: status_of(one) for one in results_in(project.run_results)}
    return {id_: WHY_UNBUILT[status] for id_, status in statuses.items() if status in WHY_UNBUILT}


def read_a_source(manifest: Manifest, ids: Iterable[str]) -> bool:
    """Whether a source is upstream of any of these nodes."""
    upstream = manifest.lineage.upstream(ids)
    return any(id_ in upstream for id_ in manifest.nodes if id_.startswith("source."))


def are_mentioned(manifest: Manifest, names: Iterable[str]) -> bool:
    """Whether each name is a word in the SQL or the YAML of some node."""
    text = " ".join(
        f"{node.raw_code} {node.columns} {node.test_metadata} {node.unrendered_config}"
        for node in manifest.nodes.values()
    ).lower()
    return all(re.search(rf"\b{re.escape(name)}\b", text) for name in names)
