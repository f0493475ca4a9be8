"""tidegauge ingest: load earlier runs into the store, all of them or none."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from tidegauge.artifacts import run_files
from tidegauge.artifacts.files import (
    NotOurs,
    files_in,
    parse_json,
    read_beside,
    read_text,
    schema_name,
)
from tidegauge.artifacts.invocation import Invocation
from tidegauge.artifacts.log import Logged, read_log
from tidegauge.artifacts.manifest import Manifest
from tidegauge.artifacts.nodes import Node
from tidegauge.artifacts.run_files import RunRow
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text.display import plural
from tidegauge.text.errors import CannotRun, notify
from tidegauge.text.times import UTC

MOST_RUNS = 1_000_000
FILES_PER_PROGRESS = 100
SLOW_TO_STORE = 1000
TOO_MANY = f"one ingest takes at most {MOST_RUNS:,} runs; give fewer at a time"
Nodes = Callable[[], dict[str, Node]]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="run_results.json files, JSON or JSON Lines runs, or folders of them",
    )


def run(project: Project, args: Namespace) -> int:
    project.require_package()
    runs: dict[tuple[str, str], RunRow] = {}
    files = 0
    # Each file is looked for among these, so keep only those that would change it.
    logged = [
        one
        for one in read_log(project.log_file)
        if one.is_partial or one.full_refresh or one.masked
    ]

    @cache
    def own_nodes() -> dict[str, Node]:
        built = project.nodes("model", "seed", "snapshot", required=False, selected=False)
        return {node.unique_id: node for node in built}

    for path, found in _files(args.paths, own_nodes, logged):
        files += 1
        if files % FILES_PER_PROGRESS == 0:
            notify(f"read {files:,} files, with {len(runs):,} runs so far")
        for one in found:
            # Two copies of a file may lie beside different manifests.
            known = runs.setdefault((one["pipeline_name"], one["run_id"]), one)
            if known is not one and {**known, "sql": None} != {**one, "sql": None}:
                raise CannotRun(
                    f"{path}: run {one['run_id']} of {one['pipeline_name']} is given twice,"
                    " with different values"
                )
        if len(runs) > MOST_RUNS:
            raise CannotRun(TOO_MANY)
    if not files:
        raise CannotRun(
            f"no run_results.json or file of runs was found in {', '.join(map(str, args.paths))}"
        )

    nodes = set(project.selected_ids() or [])
    rows = [
        {**one, "start_time": str(one["start_time"].astimezone(UTC).replace(tzinfo=None))}
        for one in runs.values()
        if not nodes or one["pipeline_name"] in nodes
    ]
    if len(rows) >= SLOW_TO_STORE:
        notify(f"storing {len(rows):,} runs")
    new: int = store.operate(project, "store_runs", runs=rows)["new_runs"] if rows else 0
    print(
        f"Stored {plural(new, 'new run')} from {plural(files, 'file')};"
        f" {len(rows) - new:,} already there."
    )
    return 0


def _files(
    paths: list[Path], own_nodes: Nodes, logged: list[Logged]
) -> Iterator[tuple[Path, list[RunRow]]]:
    """A file that is named must be readable. In a folder, what is not ours is skipped."""
    for given in paths:
        for path in files_in(given) if given.is_dir() else [given]:
            try:
                yield path, _runs(path, own_nodes, logged)
            except NotOurs as error:
                if path == given:
                    raise
                notify(f"skipped: {error}")


def _runs(path: Path, own_nodes: Nodes, logged: list[Logged]) -> list[RunRow]:
    """The manifest beside the file says which models are incremental; else the project does."""
    text = read_text(path)
    if run_files.has_more_runs_than(text, MOST_RUNS):
        raise CannotRun(TOO_MANY)
    values = parse_json(path, text)
    if not schema_name(values):
        return list(run_files.runs_in(path, values))
    invocation = Invocation.parse(path, values)
    if own := next((one for one in logged if one.has_id(invocation.id)), None):
        invocation = own.complete(invocation)
    if invocation.is_partial:
        notify(f"{path} is from a run with --empty or --sample, which is not history")
        return []
    try:
        manifest = Manifest(read_beside(path, "manifest"))
    except NotOurs:
        manifest = Manifest(None)
    try:
        return list(invocation.runs(manifest.nodes or own_nodes()))
    except (ValueError, TypeError, AttributeError) as error:
        raise NotOurs(f"{path} is damaged: {error}") from None
