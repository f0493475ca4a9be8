"""The command's reads from the store, and its writes through the package's one writer."""

import json
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tidegauge.project import answers, process, scratch
from tidegauge.project.project import Project
from tidegauge.text import Json

MODEL = "dbt_packages/tidegauge/models/tidegauge_{}.sql"


def operate(project: Project, operation: str, **payload: Any) -> Json:
    """Run one of the package's operations (macros/entry/operations.sql) and give its answer."""
    folder = _scratch(project, payload, {"answer": f"tidegauge._{operation}"})
    _compile(project, folder)
    [answer] = answers.read(folder / "target")
    return answer


def operate_on_each(
    project: Project,
    operation: str,
    parts: Sequence[Json],
    on_error: Callable[[str, str], None] | None = None,
) -> list[Json | str]:
    """Its answer for each of the parts, which have names; or the error, for one that failed. Each
    failure costs a start of dbt, so `on_error` hears of its part and error first, and may raise."""
    found: dict[int, Json | str] = {}
    numbered = [{**part, "progress": f"{at}/{len(parts)}"} for at, part in enumerate(parts, 1)]
    while left := [at for at in range(len(parts)) if at not in found]:
        calls = {f"part_{at}": f"tidegauge._{operation}, {at}" for at in left}
        folder = _scratch(project, numbered, calls)
        try:
            _compile(project, folder)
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


def _scratch(project: Project, payload: object, calls: Mapping[str, str]) -> Path:
    unrendered = json.dumps(payload).replace("{", "«").replace("}", "»")
    head = "{{ config(materialized='view', tags=['asked']) }}"
    models = {
        MODEL.format(name): f"{head}{{{{ tidegauge._operate({call}) }}}}"
        for name, call in calls.items()
    }
    return scratch.create(project, {"tidegauge_payload": unrendered}, models)


def _compile(project: Project, folder: Path) -> None:
    process.run(["compile", *project.options(folder, folder / "target"), "--select", "tag:asked"])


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
