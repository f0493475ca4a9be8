"""tidegauge ingest: load earlier runs into the store, all of them or none."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from tidegauge import artifacts, run_files
from tidegauge.dbt import Json
from tidegauge.display import plural
from tidegauge.errors import CannotRun, notify
from tidegauge.project import Project
from tidegauge.times import stored

MOST_RUNS = 1_000_000


def run(project: Project, args: Namespace) -> int:
    project.require_package()
    runs: dict[tuple[str, str], Json] = {}
    files = 0
    for path, found in _files(args.paths):
        files += 1
        for one in found:
            if runs.setdefault((one["pipeline_name"], one["run_id"]), one) != one:
                raise CannotRun(
                    f"{path}: run {one['run_id']} of {one['pipeline_name']} is given twice,"
                    " with different values"
                )
        if len(runs) > MOST_RUNS:
            raise CannotRun(
                f"one ingest takes at most {MOST_RUNS:,} runs; give fewer files at a time"
            )
    if not files:
        raise CannotRun(
            f"no run_results.json or file of runs was found in {', '.join(map(str, args.paths))}"
        )

    nodes = set(project.selected_ids() or [])
    rows = [
        {**one, "start_time": stored(one["start_time"])}
        for one in runs.values()
        if not nodes or one["pipeline_name"] in nodes
    ]
    new = project.operate("store_records", records={"runs": rows})[0]["new_runs"] if rows else 0
    print(
        f"Stored {plural(new, 'new run')} from {plural(files, 'file')};"
        f" {len(rows) - new:,} already there."
    )
    return 0


def _files(paths: list[Path]) -> Iterator[tuple[Path, list[Json]]]:
    """A file that is named must be readable. In a folder, what is not ours is skipped."""
    for given in paths:
        for path in artifacts.files_in(given) if given.is_dir() else [given]:
            try:
                yield path, _runs(path)
            except artifacts.NotOurs as error:
                if path == given:
                    raise
                notify(f"skipped: {error}")


def _runs(path: Path) -> list[Json]:
    values = artifacts.read_json(path)
    if not artifacts.schema_name(values):
        return list(run_files.runs_in(path, values))
    invocation = artifacts.Invocation.parse(path, values)
    if invocation.is_partial:
        notify(f"{path} is from a run with --empty or --sample, which is not history")
    try:
        return list(invocation.runs())
    except (ValueError, TypeError, AttributeError) as error:
        raise artifacts.NotOurs(f"{path} is damaged: {error}") from None
