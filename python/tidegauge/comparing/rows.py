"""The rows that differ, as examples and as CSV."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tidegauge.artifacts.invocation import name_of
from tidegauge.comparing.records import Answer, ListedColumn, Listing
from tidegauge.text.display import csv_text, shortened
from tidegauge.text.errors import notify

EXAMPLES = 3
MOST_ROWS = 100_000
MOST_EXAMPLE_COLUMNS = 8
LONGEST_EXAMPLE_VALUE = 80


@dataclass
class Cell:
    column: ListedColumn
    before: str | None
    after: str | None

    @property
    def has_changed(self) -> bool:
        return self.column["has_changed"] and self.before != self.after


def _unpacked(listing: Listing, most: int) -> Iterator[tuple[str, list[Cell]]]:
    """Each row's change and its cells, the key's first."""
    for change, *packed in listing["rows"][:most]:
        values = [part[1:] if part else None for part in "".join(packed).split("\x1f")[1:]]
        cells = map(Cell, listing["columns"], values[::2], values[1::2])
        yield change, sorted(cells, key=lambda cell: not cell.column["is_key"])


def examples(answer: Answer) -> list[str]:
    listing = answer["listing"]
    return [_example(*row) for row in _unpacked(listing, EXAMPLES)] if listing else []


def _example(change: str, cells: list[Cell]) -> str:
    def shown(value: str | None) -> str:
        return "NULL" if value is None else shortened(value, LONGEST_EXAMPLE_VALUE)

    def named(cell: Cell) -> str:
        return (
            f"{cell.column['name']} = {shown(cell.before if change == 'removed' else cell.after)}"
        )

    keys = [cell for cell in cells if cell.column["is_key"]] or cells[:MOST_EXAMPLE_COLUMNS]
    changes = [f"{named(cell)} (was {shown(cell.before)})" for cell in cells if cell.has_changed]
    details = ", ".join(changes[:MOST_EXAMPLE_COLUMNS]) if change == "changed" else change
    return f"{', '.join(map(named, keys))}: {details}"


def write_csv(answer: Answer, folder: Path) -> None:
    """A model whose rows do not differ gets no file, and loses that of an earlier run."""
    name = name_of(answer["node_id"])
    file = folder / (re.sub(r"[^\w. -]", "_", name) + ".csv")
    file.unlink(missing_ok=True)
    listing = answer["listing"]
    if not (listing and listing["rows"]):
        return
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        for at, (change, cells) in enumerate(_unpacked(listing, MOST_ROWS)):
            if not at:
                writer.writerow(_headings(cells))
            writer.writerow(_csv_row(change, cells))
    total = sum(answer["rows"][kind] or 0 for kind in ("added", "removed", "changed"))
    if total > MOST_ROWS:
        notify(f"{file} has the first {MOST_ROWS:,} of the {total:,} rows that differ")


def _headings(cells: list[Cell]) -> list[str]:
    headings = ["change", "changed_columns"]
    for cell in cells:
        name = csv_text(cell.column["name"])
        headings += [name] if cell.column["is_key"] else [f"{name}_before", f"{name}_after"]
    return headings


def _csv_row(change: str, cells: list[Cell]) -> list[str]:
    changed = [cell.column["name"] for cell in cells if cell.has_changed and change == "changed"]
    row = [change, csv_text(", ".join(changed))]
    for cell in cells:
        values = [cell.before, cell.after]
        if cell.column["is_key"]:
            values = [cell.before if change == "removed" else cell.after]
        row += [
            value or "" if cell.column["is_number"] else csv_text(value or "") for value in values
        ]
    return row
