"""An invocation, read from its run_results.json."""

import datetime as dt
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from tidegauge.artifacts import secrets
from tidegauge.artifacts.files import NotOurs, parse_json, read_text, schema_name
from tidegauge.artifacts.nodes import Node
from tidegauge.artifacts.run_files import LONGEST_RUN_SECONDS, RunRow
from tidegauge.text.times import UTC, parse_time

BUILT = ("model.", "seed.", "snapshot.")
FAILED = ("error", "fail", "runtime error", "partial success")
COMMANDS = ("build", "run", "seed", "snapshot", "test", "retry")
LONGEST_STORED_MESSAGE = 4000


class Result(TypedDict, total=False):
    """One node's entry in run_results.json, or in sources.json, which has the last three."""

    unique_id: str
    status: str
    message: str | None
    failures: int | None
    execution_time: float
    timing: list[dict[str, str]]
    adapter_response: dict[str, object]
    relation_name: str | None
    compiled_code: str | None
    max_loaded_at_time_ago_in_s: float
    snapshotted_at: str
    error: str


@dataclass(frozen=True)
class Invocation:
    """A run_results.json from a command that ran something. It `is_partial` under --empty or
    --sample, where durations say nothing about a real run."""

    id: str
    command: str
    finished: dt.datetime
    args: dict[str, object]
    results: list[Result]
    is_partial: bool
    full_refresh: bool

    @classmethod
    def read(cls, path: Path) -> "Invocation":
        return cls.parse(path, parse_json(path, read_text(path)))

    @classmethod
    def parse(cls, path: Path, values: list[Any]) -> "Invocation":
        kind = schema_name(values)
        if not kind or len(values) > 1:
            raise NotOurs(f"{path} is not one of dbt's run_results.json")
        if kind != "run-results":
            raise NotOurs(f"{path} is dbt's {kind} artifact, not its run_results.json")
        document = values[0]
        try:
            results, metadata = document["results"], document["metadata"]
            args = document.get("args") or {}
            which = args.get("which") or "run"
            finished = parse_time(metadata["generated_at"])
            is_whole = all(isinstance(r["unique_id"], str) and "status" in r for r in results)
        except (KeyError, TypeError, ValueError, AttributeError):
            is_whole = False
        if not is_whole:
            raise NotOurs(
                f"{path} is damaged: it lacks generated_at, or a result's unique_id or status"
            )
        if which not in COMMANDS:
            command = "docs generate" if which == "generate" else which
            raise NotOurs(f"{path} is from `dbt {command}`, which runs no model or test")
        masked = secrets.masker(secrets.values_of(args.get("vars")))
        for result in results:
            if result.get("message"):
                result["message"] = masked(str(result["message"]))
        id_ = metadata.get("invocation_id") or str(finished)
        is_partial = bool(args.get("empty") or args.get("sample"))
        return cls(id_, which, finished, args, results, is_partial, bool(args.get("full_refresh")))

    @property
    def described(self) -> str:
        ended = self.finished.astimezone(UTC)
        return f"the `dbt {self.command}` that ended {ended:%Y-%m-%d %H:%M:%S} UTC"

    def refreshes(self, node_id: str, node: Node | None) -> bool:
        """Whether it rebuilt an incremental model from nothing. An unknown model may be one."""
        if not node:
            return self.full_refresh and node_id.startswith("model.")
        configured = node.config.get("full_refresh")
        return node.is_incremental and bool(self.full_refresh if configured is None else configured)

    def succeeded(self) -> list[Result]:
        """The results of the models, seeds and snapshots that were built in full."""
        return [
            result
            for result in ([] if self.is_partial else self.results)
            if status_of(result) == "success" and result["unique_id"].startswith(BUILT)
        ]

    def durations(self) -> dict[str, float]:
        return {
            result["unique_id"]: seconds
            for result in self.succeeded()
            if (seconds := seconds_of(result)) is not None
        }

    def _started(self, result: Result) -> dt.datetime:
        starts = [
            step["started_at"] for step in result.get("timing") or [] if step.get("started_at")
        ]
        return min(map(parse_time, starts), default=self.finished)

    def runs(self, nodes: Mapping[str, Node]) -> Iterator[RunRow]:
        """What ran, as the hook would have recorded it. `nodes` are a manifest's."""
        for result in self.results:
            status, node = status_of(result), result["unique_id"]
            if node.startswith(BUILT) and status in ("success", *FAILED):
                affected = str((result.get("adapter_response") or {}).get("rows_affected"))
                database, schema = _place_of(result, nodes.get(node))
                yield {
                    "database": database,
                    "source_schema": schema,
                    "invocation_id": self.id,
                    "run_id": f"{self.id}:{node}",
                    "pipeline_name": node,
                    "start_time": self._started(result),
                    "duration_seconds": seconds_of(result),
                    "status": "success" if status == "success" else "failed",
                    "rows_affected": int(affected) if affected.isdecimal() else None,
                    "full_refresh": self.refreshes(node, nodes.get(node)),
                    "message": str(result["message"])[:LONGEST_STORED_MESSAGE]
                    if result.get("message")
                    else None,
                    "sql": self._sql_digests(result, nodes.get(node)),
                }

    def _sql_digests(self, result: Result, node: Node | None) -> str | None:
        """Of a model's SQL as written and as compiled, the way macros/host/results.sql makes them.
        A test keeps the two in step."""
        if not node or result["unique_id"].startswith("seed."):
            return None
        compiled = str(result.get("compiled_code") or "").replace(self.id, "")
        timeless = re.sub(r"\d{4}-\d\d-\d\d([ T][\d:.+]+)?", "", compiled)
        texts = [node.raw_code, *filter(None, [timeless])]
        plain = (" ".join(text.split()).encode(errors="replace") for text in texts)
        return " ".join(hashlib.md5(text).hexdigest()[:10] for text in plain)


def results_in(path: Path) -> list[Result]:
    """Those of a run_results.json from any of dbt's commands; none if there is no such file."""
    return parse_json(path, read_text(path))[0].get("results", []) if path.is_file() else []


def status_of(result: Result) -> str:
    """In lower case, since dbt 2 capitalises some statuses."""
    return str(result.get("status")).lower()


def seconds_of(result: Result) -> float | None:
    """A result's execution_time, or None where it holds no duration."""
    try:
        seconds = float(result["execution_time"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < LONGEST_RUN_SECONDS else None


def _place_of(result: Result, node: Node | None) -> tuple[str | None, str | None]:
    """The database and schema that a node was built in. A seed's result does not say."""
    if node and not result.get("relation_name"):
        return node.database, node.schema
    parts = re.findall(r'"([^"]*)"|`([^`]*)`|([^."`]+)', result.get("relation_name") or "")
    database, schema, _ = [None, None, None, *map("".join, parts)][-3:]
    return database, schema


def name_of(unique_id: str) -> str:
    """test.shop.name.1a2b is `name`; model.shop.orders.v2 is `orders.v2`."""
    kind, *rest = unique_id.split(".")
    return ".".join(rest[1:2] if kind == "test" else rest[1:]) or unique_id
