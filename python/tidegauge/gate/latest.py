"""Which results to check, and whether they are the whole of the latest invocation."""

from pathlib import Path

from tidegauge.artifacts.invocation import Invocation
from tidegauge.artifacts.log import Logged, read_log
from tidegauge.artifacts.manifest import Manifest
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun

RUNS = {
    "build": ("model", "seed", "snapshot", "test", "unit_test"),
    "run": ("model",),
    "seed": ("seed",),
    "snapshot": ("snapshot",),
    "test": ("test", "unit_test"),
}
NARROWING = ("select", "exclude", "selector", "resource_types", "exclude_resource_types")


def find(project: Project, named: Path | None) -> tuple[Path, Invocation, Logged | None]:
    """The results' file, its invocation, and what the log says of that."""
    logged = read_log(project.log_file)
    latest = logged[-1] if logged else None
    last_written = project.artifacts_in(latest.target_path if latest else None) / "run_results.json"
    if named:
        path = named / "run_results.json" if named.is_dir() else named
    else:
        path = project.run_results if project.given_target_path else last_written
    if not path.exists():
        raise CannotRun(f"{path} does not exist; run `dbt build` first, or name a run_results.json")

    invocation = Invocation.read(path)
    own = next((one for one in logged if one.has_id(invocation.id)), None)
    if latest and own is not latest and path.resolve() == last_written.resolve():
        is_later = own or project.log_file.stat().st_mtime > path.stat().st_mtime
        if is_later:
            raise CannotRun(
                f"{path} is from {invocation.described}, and a later `dbt {latest.command}`"
                f" left no results; see {project.log_file}"
            )
    return path, own.complete(invocation) if own else invocation, own


def count_missing(invocation: Invocation, logged: Logged | None, manifest: Manifest) -> int:
    """How many selected nodes have no result, as after an interrupt. Without the log's count,
    the manifest can tell for an invocation that selected everything."""
    ran = {one["unique_id"] for one in invocation.results}
    if logged and logged.selected is not None:
        return max(logged.selected - sum(not id_.startswith("operation.") for id_ in ran), 0)
    is_narrowed = manifest.document.get("selectors") or any(map(invocation.args.get, NARROWING))
    selected_everything = "select" in invocation.args and not is_narrowed
    if not (selected_everything and manifest.is_from(invocation.id)):
        return 0
    kinds = RUNS.get(invocation.command, ())
    return sum(
        id_.split(".")[0] in kinds and node.is_enabled and node.materialized != "ephemeral"
        for id_, node in manifest.nodes.items()
        if id_ not in ran
    )
