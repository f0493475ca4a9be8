"""The command's reads from the store, and its writes through the package's one writer."""

import json
import re
import secrets
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tidegauge.project import answers, process, scratch
from tidegauge.project.project import Project
from tidegauge.text import Json

# `check`, `notify` and `report` run several of these, so they share one parsed project.
ON_INCIDENTS = ("read_records", "read_verdicts", "claim_news", "store_incidents")


def operate(project: Project, operation: str, **payload: Any) -> Any:
    """Run one of the package's operations (macros/command) and give its answer, whose type the
    caller declares."""
    together = ON_INCIDENTS if operation in ON_INCIDENTS else (operation,)
    if together not in project.scratches:
        models = {name: _model(name) for name in together}
        project.scratches[together] = _scratch(project, together, models)
    folder = project.scratches[together]
    _compile(project, folder, payload, operation, "--no-write-json")
    [answer] = answers.read(folder / "target")
    return answer


def operate_on_each(
    project: Project,
    operation: str,
    parts: Sequence[Mapping[str, Any]],
    on_error: Callable[[str, str], None] | None = None,
) -> list[Json | str]:
    """Its answer for each of the parts, which have names; or the error, for one that failed. Each
    failure costs a run of dbt, so `on_error` hears of its part and error first, and may raise."""
    found: dict[int, Json | str] = {}
    numbered = [{**part, "progress": f"{at}/{len(parts)}"} for at, part in enumerate(parts, 1)]
    while left := [at for at in range(len(parts)) if at not in found]:
        models = {f"part_{at}": _model(operation, at) for at in left}
        folder = _scratch(project, [operation], models)
        try:
            _compile(project, folder, numbered, operation)
        except process.DbtFailed as failure:
            broken = {
                int(part[1]): re.sub(r":? in model tidegauge_part_\d+ \(.*?\)", ":", str(cause))
                for name, cause in answers.failed_nodes(folder / "target", failure).items()
                if (part := re.fullmatch(r"tidegauge_part_(\d+)", name))
            }
            if broken.keys() <= found.keys():
                raise
            for at, error in broken.items():
                if on_error:
                    on_error(parts[at]["name"], error)
            found |= broken
        found |= {answer.pop("part"): answer for answer in answers.read(folder / "target")}
    return [found[at] for at in range(len(parts))]


def _model(operation: str, part: int | None = None) -> str:
    """A model that runs an operation, or one `part` of it, and has its name for a tag."""
    config = f"config(materialized='view', tags=['{operation}'])"
    return f"{{{{ {config} }}}}{{{{ tidegauge._operate(tidegauge._{operation}, {part}) }}}}"


def _scratch(project: Project, operations: Sequence[str], models: Mapping[str, str]) -> Path:
    files = {f"dbt_packages/tidegauge/models/tidegauge_{name}.sql": models[name] for name in models}
    return scratch.create(project, files, [f"_{name}" for name in ("operate", *operations)])


def _compile(project: Project, folder: Path, payload: object, operation: str, *flags: str) -> None:
    unrendered = json.dumps(payload).replace("{", "«").replace("}", "»")
    scratch.set_vars(project, folder, {"tidegauge_payload": unrendered})
    shutil.rmtree(folder / "target", ignore_errors=True)
    options = project.options(folder, folder / "target")
    process.run(
        ["compile", *options, *flags, f"--select=tag:{operation}"],
        parse=["parse", *options, "--no-write-json"] if operation in ON_INCIDENTS else [],
        doing="working in the warehouse",
    )


def place(database: str | None, schema: str | None, store_database: str | None) -> str | None:
    """Where a node was built, as the macro _place spells it."""
    elsewhere = store_database and database and database.lower() != store_database.lower()
    return f"{database}.{schema}" if elsewhere else schema


def new_id() -> str:
    return secrets.token_hex(4)


def write_notes(project: Project, notes: Sequence[Json]) -> None:
    """Store all of the notes or none. Tests that share a key share a note."""
    unique = {(note["history_key"], note["source_schema"], note["kind"]): note for note in notes}
    rows = [{**note, "body": json.dumps(note["body"])} for note in unique.values()]
    operate(project, "store_notes", notes=rows)
