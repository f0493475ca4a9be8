"""An invocation, as its run_results.json tells it."""

import datetime as dt
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tidegauge.artifacts.files import NotOurs, parse_json, read_text, schema_name
from tidegauge.text import Json
from tidegauge.text.times import UTC, parse_time

BUILT = ("model.", "seed.", "snapshot.")
FAILED = ("error", "fail", "runtime error", "partial success")
COMMANDS = ("build", "run", "seed", "snapshot", "test", "retry")


@dataclass(frozen=True)
class Invocation:
    """A run_results.json from a command that ran something."""

    id: str
    command: str
    finished: dt.datetime
    args: Json
    results: list[Json]

    @classmethod
    def read(cls, path: Path) -> "Invocation":
        return cls.parse(path, parse_json(path, read_text(path)))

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
        return cls(metadata.get("invocation_id") or str(finished), which, finished, args, results)

    @property
    def described(self) -> str:
        ended = self.finished.astimezone(UTC)
        return f"the `dbt {self.command}` that ended {ended:%Y-%m-%d %H:%M:%S} UTC"

    @property
    def is_partial(self) -> bool:
        """Under --empty or --sample, durations say nothing about a real run."""
        return bool(self.args.get("empty") or self.args.get("sample"))

    @property
    def full_refresh(self) -> bool:
        return bool(self.args.get("full_refresh"))

    def refreshes(self, node_id: str, node: Json | None) -> bool:
        """Whether it rebuilt an incremental model from nothing. An unknown model may be one."""
        if not node:
            return self.full_refresh and node_id.startswith("model.")
        config = node.get("config", {})
        wanted = self.full_refresh if config.get("full_refresh") is None else config["full_refresh"]
        return config.get("materialized") == "incremental" and bool(wanted)

    def succeeded(self) -> list[Json]:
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

    def started(self, result: Json) -> dt.datetime:
        starts = [
            step["started_at"] for step in result.get("timing") or [] if step.get("started_at")
        ]
        return min(map(parse_time, starts), default=self.finished)

    def runs(self, nodes: Mapping[str, Json]) -> Iterator[Json]:
        """What ran, as the hook would have recorded it. `nodes` are a manifest's."""
        for result in [] if self.is_partial else self.results:
            status, node = status_of(result), result["unique_id"]
            if node.startswith(BUILT) and status in ("success", *FAILED):
                affected = str((result.get("adapter_response") or {}).get("rows_affected"))
                database, schema = place_of(result, nodes.get(node))
                yield {
                    "database": database,
                    "source_schema": schema,
                    "invocation_id": self.id,
                    "run_id": f"{self.id}:{node}",
                    "pipeline_name": node,
                    "start_time": self.started(result),
                    "duration_seconds": seconds_of(result),
                    "status": "success" if status == "success" else "failed",
                    "rows_affected": int(affected) if affected.isdecimal() else None,
                    "full_refresh": self.refreshes(node, nodes.get(node)),
                    "message": str(result["message"])[:4000] if result.get("message") else None,
                    "sql": self._sql_digests(result, nodes.get(node)),
                }

    def _sql_digests(self, result: Json, node: Json | None) -> str | None:
        """As macros/host/results.sql makes them. A test keeps the two in step."""
        if not node or result["unique_id"].startswith("seed."):
            return None
        compiled = str(result.get("compiled_code") or "").replace(self.id, "")
        timeless = re.sub(r"\d{4}-\d\d-\d\d([ T][\d:.+]+)?", "", compiled)
        texts = [node.get("raw_code") or "", *filter(None, [timeless])]
        plain = (" ".join(text.split()).encode(errors="replace") for text in texts)
        return " ".join(hashlib.md5(text).hexdigest()[:10] for text in plain)


def status_of(result: Json) -> str:
    """dbt 2 capitalises some."""
    return str(result.get("status")).lower()


def seconds_of(result: Json) -> float | None:
    """A result's execution_time, or None where it holds no duration."""
    try:
        seconds = float(result["execution_time"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < 1e9 else None


def place_of(result: Json, node: Json | None) -> tuple[str | None, str | None]:
    """The database and schema that a node was built in. A seed's result does not say."""
    if node and not result.get("relation_name"):
        return node.get("database"), node.get("schema")
    parts = re.findall(r'"([^"]*)"|`([^`]*)`|([^."`]+)', result.get("relation_name") or "")
    database, schema, _ = [None, None, None, *map("".join, parts)][-3:]
    return database, schema


def name_of(unique_id: str) -> str:
    """test.shop.name.1a2b is `name`; model.shop.orders.v2 is `orders.v2`."""
    kind, *rest = unique_id.split(".")
    return ".".join(rest[1:2] if kind == "test" else rest[1:]) or unique_id
