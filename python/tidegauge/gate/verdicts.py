"""What an invocation's own results say."""

import json
import re
from dataclasses import dataclass, field

from tidegauge.artifacts.invocation import (
    FAILED,
    Invocation,
    Result,
    name_of,
    seconds_of,
    status_of,
)
from tidegauge.artifacts.manifest import Manifest
from tidegauge.text import Json
from tidegauge.text.errors import without_stack

SEVERITY = ("fail", "warn", "pass", "skipped")
LEVELS = {
    **dict.fromkeys(FAILED, "fail"),
    **dict.fromkeys(["success", "pass"], "pass"),
    **dict.fromkeys(["skipped", "no-op", "reused"], "skipped"),
    "warn": "warn",
}


@dataclass
class Checked:
    """One node. `status` is dbt's word, as given; `level` is ours. `node_id` is its table's, and
    `days` are the ranges of days that its `findings` are about."""

    unique_id: str
    name: str
    kind: str
    status: str
    level: str
    seconds: float | None = None
    messages: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    node_id: str = ""
    findings: list[Json] = field(default_factory=list)
    days: list[list[int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.node_id = self.node_id or self.unique_id

    def flag(self, level: str, message: str) -> None:
        self.level = min(self.level, level, key=SEVERITY.index)
        self.messages.append(message)


def from_results(invocation: Invocation, manifest: Manifest) -> list[Checked]:
    """A hook counts only if it went wrong, and so do ephemeral models, which dbt 2 lists. It
    keeps compiled SQL in the manifest alone."""
    manifest = manifest if manifest.is_from(invocation.id) else Manifest(None)
    checked = []
    for result in invocation.results:
        node, status = result["unique_id"], str(result["status"])
        level = LEVELS.get(status.lower())
        one = Checked(node, name_of(node), node.split(".")[0], status, level or "pass")
        said = _heading(result, manifest.node(node).compiled_code)
        one.notes = [text for kind, text in said if kind == "note"]
        is_ephemeral = manifest.node(node).materialized == "ephemeral"
        is_ours = node.startswith("model.tidegauge.") and level == "skipped"
        is_aside = one.kind in ("operation", "exposure", "saved_query") or is_ephemeral or is_ours
        if is_aside and level in ("pass", "skipped"):
            continue
        if not level:
            one.flag("warn", f'dbt gave the status "{status}", which tidegauge does not know.')
        elif level in ("warn", "fail"):
            values = next((_values(text) for kind, text in said if kind == "values"), {})
            one.findings, one.days = values.get("findings", []), values.get("days", [])
            one.messages = _sentences(result, said, values.get("printed", 5)) or [
                plain_error(str(result.get("message") or status))
            ]
        if level != "skipped":
            one.seconds = seconds_of(result)
        checked.append(one)
    return checked


def _heading(result: Result, compiled_code: str) -> list[tuple[str, str]]:
    """Our tests begin their compiled SQL with their first findings and their notes, as comments.
    What follows holds the user's data, and is not read."""
    is_judged = result["unique_id"].startswith("test.") and status_of(result) != "error"
    code = str(result.get("compiled_code", compiled_code)) if is_judged else ""
    block = re.search(r"(?:-- tidegauge (?:(?:warn|fail|note|values): .*|end)\n)+", code)
    return re.findall(r"(?m)^-- tidegauge (\w+): (.*)", block[0]) if block else []


def _values(text: str) -> Json:
    """dbt blanks secrets out of its artifacts, which can leave a number unreadable."""
    try:
        return dict(json.loads(text))
    except ValueError:
        return {}


def _sentences(result: Result, said: list[tuple[str, str]], printed: int) -> list[str]:
    found = [text for kind, text in said if kind in ("warn", "fail")]
    failures = result.get("failures")
    more = failures - printed if isinstance(failures, int) else 0
    return found + [f"And {more:,} more."] * (more > 0 and (len(found) == 5 or printed == 20))


def plain_error(message: str) -> str:
    """Without dbt's stack of macros; and if it holds a sentence of ours, that alone."""
    said = without_stack(message).strip()
    ours = re.search(r"\btidegauge(?:\.\w+ on |: ).*", said, re.DOTALL)
    return " ".join(ours[0].split()) if ours else said


def from_sources(sources: Json) -> list[Checked]:
    """The results of `dbt source freshness`."""
    checked = []
    for result in sources.get("results") or []:
        node, status = str(result.get("unique_id")), str(result.get("status"))
        one = Checked(node, name_of(node), "source", status, "pass")
        if status_of(result) != "pass":
            age = result.get("max_loaded_at_time_ago_in_s")
            cause = (
                f"its newest row was {age / 3600:,.1f} hours old at"
                f" {str(result.get('snapshotted_at'))[:16]}"
                if isinstance(age, int | float)
                else f"its freshness could not be checked ({result.get('error') or status})"
            )
            one.flag(LEVELS.get(status_of(result), "warn"), f"{one.name}: {cause}.")
        checked.append(one)
    return checked
