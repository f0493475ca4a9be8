"""The command's reads from the store, and its writes through the package's one writer."""

import json
import secrets
from collections.abc import Sequence
from typing import Any

from tidegauge.project import answers, process, scratch
from tidegauge.project.project import Project
from tidegauge.text import Json

MODEL = "dbt_packages/tidegauge/models/tidegauge_answer.sql"


def operate(project: Project, operation: str, **payload: Any) -> Json:
    """Run one of the package's operations (macros/entry/operations.sql) and give its answer."""
    unrendered = json.dumps(payload).replace("{", "«").replace("}", "»")
    model = "{{ config(materialized='view', tags=['asked']) }}"
    model += f"{{{{ tidegauge._operate(tidegauge._{operation}) }}}}"
    folder = scratch.create(project, {"tidegauge_payload": unrendered}, {MODEL: model})
    process.run(["compile", *project.options(folder, folder / "target"), "--select", "tag:asked"])
    [answer] = answers.read(folder / "target")
    return answer


def place(database: str | None, schema: str | None, store_database: str | None) -> str | None:
    """Where a node was built, as the macro _place spells it."""
    elsewhere = store_database and database and database.lower() != store_database.lower()
    return f"{database}.{schema}" if elsewhere else schema


def new_id() -> str:
    return secrets.token_hex(4)


def write_notes(project: Project, notes: Sequence[Json]) -> None:
    """Store all of the notes or none. Tests that share a key share a note that names no test."""
    unique = {
        (note["history_key"], note["source_schema"], note["kind"], note["body"].get("test")): note
        for note in notes
    }
    rows = [{**note, "body": json.dumps(note["body"])} for note in unique.values()]
    operate(project, "store_notes", notes=rows)
