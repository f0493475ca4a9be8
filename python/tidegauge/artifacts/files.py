"""JSON files, and which of dbt's artifacts each is."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from tidegauge.text.errors import CannotRun

Record = TypeVar("Record")


class NotOurs(CannotRun):
    """A file that is not whole JSON of the kind asked for. In a folder, it is skipped."""


def from_json(cls: type[Record], given: Mapping[str, object]) -> Record:
    """Build a dataclass from the keys that it has fields for. A null leaves a field's default."""
    names = cls.__annotations__
    return cls(**{name: given[name] for name in names if given.get(name) is not None})


def read_text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data)).strip()
    except UnicodeDecodeError:
        raise NotOurs(f"{path} is not JSON: it is not UTF-8 text") from None


def parse_json(path: Path, text: str) -> list[Any]:
    """The JSON values in a file's text: one, or for JSON Lines one to a line."""
    if not text:
        raise NotOurs(f"{path} is empty")
    values, at, decoder, visible = [], 0, json.JSONDecoder(), re.compile(r"\S")
    try:
        while start := visible.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        rest = text[error.pos :]
        cut_short = re.fullmatch(r"[^]}]{0,5}", rest) or error.msg.startswith("Unterminated")
        cause = "is cut short" if cut_short and text[0] in "{[" else "is not JSON"
        raise NotOurs(
            f"{path} {cause}: {error.msg.removesuffix(' at')} at line {error.lineno}"
        ) from None
    except RecursionError:
        raise NotOurs(f"{path} is nested too deeply to be read") from None
    return values


def files_in(folder: Path) -> list[Path]:
    suffixes = (".json", ".jsonl", ".ndjson")
    return sorted(p for p in folder.rglob("*") if p.suffix.lower() in suffixes and p.is_file())


def schema_name(values: list[Any]) -> str | None:
    """Which of dbt's artifacts this is (run-results, manifest, ...), if it is one."""
    metadata = values[0].get("metadata") if isinstance(values[0], dict) else None
    url = metadata.get("dbt_schema_version") if isinstance(metadata, dict) else None
    found = re.search(r"/([\w-]+)/v\d+", str(url))
    return found[1] if found else None


def read_beside(run_results: Path, name: str) -> object:
    """The manifest or sources artifact in the same folder, if it is there."""
    path = run_results.with_name(f"{name}.json")
    if not path.is_file():
        return None
    values = parse_json(path, read_text(path))
    if schema_name(values) != name:
        raise NotOurs(f"{path} is not dbt's {name}.json")
    return values[0]
