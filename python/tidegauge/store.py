"""The command's reads from the store, and its writes through the package's one writer."""

import secrets
from collections.abc import Sequence
from typing import Any

from tidegauge.dbt import Json
from tidegauge.project import Project


def new_id() -> str:
    return secrets.token_hex(4)


def write_notes(project: Project, notes: Sequence[Json]) -> None:
    """Store all of the notes or none. Tests that share a key share a note."""
    unique = {(note["history_key"], note["source_schema"], note["kind"]): note for note in notes}
    project.operate("store_records", records={"notes": list(unique.values())})


def read(project: Project, what: str, **filters: Any) -> list[Json]:
    """Rows, as text, from the operation read_`what`."""
    [answer] = project.operate(f"read_{what}", **filters)
    return [dict(zip(answer["columns"], row, strict=True)) for row in answer["rows"]]
