"""Read what dbt writes: run_results.json, and the manifest.json and sources.json beside it."""

import datetime as dt
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tidegauge.dbt import Json
from tidegauge.errors import CannotRun
from tidegauge.times import parse_time

BUILT = ("model.", "seed.", "snapshot.")
FAILED = ("error", "fail", "runtime error", "partial success")
COMMANDS = ("build", "run", "seed", "snapshot", "test", "retry")


class NotOurs(CannotRun):
    """A file that is not whole JSON of the kind asked for. In a folder, it is skipped."""


def read_json(path: Path) -> list[Any]:
    """The JSON values in a file: one, or for JSON Lines one to a line."""
    data = path.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data)).strip()
    except UnicodeDecodeError:
        raise NotOurs(f"{path} is not JSON: it is not UTF-8 text") from None
    if not text:
        raise NotOurs(f"{path} is empty")
    values, at, decoder, space = [], 0, json.JSONDecoder(), re.compile(r"\s*")
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = space.match(text, at).end()  # type: ignore[union-attr]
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


@dataclass(frozen=True)
class Invocation:
    """A run_results.json from a command that ran something."""

    id: str
    finished: dt.datetime
    args: Json
    results: list[Json]

    @classmethod
    def read(cls, path: Path) -> "Invocation":
        return cls.parse(path, read_json(path))

    @classmethod
    def parse(cls, path: Path, values: list[Any]) -> "Invocation":
        kind = schema_name(values)
        if kind != "run-results" or len(values) > 1:
            what = (
                f"dbt's {kind} artifact, not its"
                if kind and len(values) == 1
                else "not one of dbt's"
            )
            raise NotOurs(f"{path} is {what} run_results.json")
        document = values[0]
        try:
            args, results, metadata = (
                document.get("args") or {},
                document["results"],
                document["metadata"],
            )
            which = args.get("which") or args.get("rpc_method") or "run"
            finished = parse_time(metadata["generated_at"])
            whole = all(isinstance(r["unique_id"], str) and "status" in r for r in results)
        except (KeyError, TypeError, ValueError, AttributeError):
            whole = False
        if not whole:
            raise NotOurs(
                f"{path} is damaged: it lacks generated_at, or a result's unique_id or status"
            )
        if which not in COMMANDS:
            command = "docs generate" if which == "generate" else which
            raise NotOurs(f"{path} is from `dbt {command}`, which runs no model or test")
        return cls(metadata.get("invocation_id") or str(finished), finished, args, results)

    @property
    def is_partial(self) -> bool:
        """Under --empty or --sample, durations say nothing about a real run."""
        return bool(self.args.get("empty") or self.args.get("sample"))

    @property
    def full_refresh(self) -> bool:
        return bool(self.args.get("full_refresh"))

    def succeeded(self) -> list[Json]:
        """The results of the models, seeds and snapshots that were built in full."""
        return [
            result
            for result in ([] if self.is_partial else self.results)
            if result["status"] == "success" and result["unique_id"].startswith(BUILT)
        ]

    def durations(self) -> dict[str, float]:
        return {
            result["unique_id"]: seconds
            for result in self.succeeded()
            if (seconds := seconds_of(result)) is not None
        }

    def started(self, result: Json) -> dt.datetime:
        starts = [
            step["started_at"] for step in result.get("timing") or [] if step.get("started_at")
        ]
        return min(map(parse_time, starts), default=self.finished)

    def runs(self) -> Iterator[Json]:
        """What ran, as the hook would have recorded it."""
        for result in [] if self.is_partial else self.results:
            status, node = result["status"], result["unique_id"]
            if node.startswith(BUILT) and status in ("success", *FAILED):
                affected = str((result.get("adapter_response") or {}).get("rows_affected"))
                yield {
                    "source_schema": schema_of(result),
                    "invocation_id": self.id,
                    "run_id": f"{self.id}:{node}",
                    "pipeline_name": node,
                    "start_time": self.started(result),
                    "duration_seconds": seconds_of(result),
                    "status": "success" if status == "success" else "failed",
                    "rows_affected": int(affected) if affected.isdecimal() else None,
                    "full_refresh": self.full_refresh,
                    "message": str(result["message"])[:4000] if result.get("message") else None,
                }


def seconds_of(result: Json) -> float | None:
    """A result's execution_time, or None where it holds no duration."""
    try:
        seconds = float(result["execution_time"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < 1e9 else None


def schema_of(result: Json) -> str | None:
    parts = re.findall(r'"([^"]*)"|`([^`]*)`|([^."`]+)', result.get("relation_name") or "")
    return "".join(parts[-2]) if len(parts) > 1 else None


def read_beside(run_results: Path, name: str) -> Json | None:
    """The manifest or sources artifact in the same folder, if it is there."""
    path = run_results.with_name(f"{name}.json")
    if not path.is_file():
        return None
    values = read_json(path)
    if schema_name(values) != name:
        raise NotOurs(f"{path} is not dbt's {name}.json")
    return dict(values[0])
