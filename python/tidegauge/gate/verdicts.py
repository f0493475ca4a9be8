"""What an invocation's own results say."""

import json
import re
from dataclasses import dataclass, field
from typing import TypedDict, cast

from tidegauge.artifacts.invocation import (
    FAILED,
    Invocation,
    Result,
    name_of,
    seconds_of,
    status_of,
)
from tidegauge.artifacts.manifest import Manifest
from tidegauge.judging.verdicts import FLAGGED
from tidegauge.text.errors import without_stack
from tidegauge.text.times import HOUR

SEVERITY = (*FLAGGED, "pass", "skipped")
# How many findings a test lists in its compiled SQL: usually, and at the most.
USUALLY_PRINTED, MOST_PRINTED = 5, 20
LEVELS = {
    **dict.fromkeys(FAILED, "fail"),
    **dict.fromkeys(["success", "pass"], "pass"),
    **dict.fromkeys(["skipped", "no-op", "reused"], "skipped"),
    "warn": "warn",
}


class Values(TypedDict, total=False):
    """The line `-- tidegauge values:` of a test's compiled SQL."""

    findings: list[dict[str, object]]
    days: list[list[int]]
    printed: int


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
    findings: list[dict[str, object]] = field(default_factory=list)
    days: list[list[int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.node_id = self.node_id or self.unique_id

    def flag(self, level: str, message: str) -> None:
        self.level = min(self.level, level, key=SEVERITY.index)
        self.messages.append(message)


def from_results(invocation: Invocation, manifest: Manifest) -> list[Checked]:
    """A hook is listed only if it went wrong, and so is an ephemeral model. dbt 2 has results for
    those, and keeps compiled SQL in the manifest alone."""
    manifest = manifest if manifest.is_from(invocation.id) else Manifest(None)
    checked = []
    for result in invocation.results:
        node, status = result["unique_id"], str(result["status"])
        level = LEVELS.get(status.lower())
        one = Checked(node, name_of(node), node.split(".")[0], status, level or "pass")
        heading = _heading(result, manifest.node(node).compiled_code)
        one.notes = [text for kind, text in heading if kind == "note"]
        is_ephemeral = manifest.node(node).materialized == "ephemeral"
        is_ours = node.startswith("model.tidegauge.") and level == "skipped"
        is_incidental = (
            one.kind in ("operation", "exposure", "saved_query") or is_ephemeral or is_ours
        )
        if is_incidental and level in ("pass", "skipped"):
            continue
        if not level:
            one.flag("warn", f'dbt gave the status "{status}", which tidegauge does not know.')
        elif level in FLAGGED:
            values = next((_values(text) for kind, text in heading if kind == "values"), Values())
            one.findings, one.days = values.get("findings", []), values.get("days", [])
            one.messages = _sentences(result, heading, values.get("printed", USUALLY_PRINTED)) or [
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


def _values(text: str) -> Values:
    """dbt blanks secrets out of its artifacts, which can leave a number unreadable."""
    try:
        return cast(Values, json.loads(text))
    except ValueError:
        return {}


def _sentences(result: Result, heading: list[tuple[str, str]], printed: int) -> list[str]:
    found = [text for kind, text in heading if kind in FLAGGED]
    failures = result.get("failures")
    more = failures - printed if isinstance(failures, int) else 0
    is_cut_short = len(found) == USUALLY_PRINTED or printed == MOST_PRINTED
    return [*found, f"And {more:,} more."] if more > 0 and is_cut_short else found


def plain_error(message: str) -> str:
    """Without dbt's stack of macros; and if it holds a sentence of ours, that alone."""
    error = without_stack(message).strip()
    ours = re.search(r"\btidegauge(?:\.\w+ on |: ).*", error, re.DOTALL)
    return " ".join(ours[0].split()) if ours else error


def from_sources(results: list[Result]) -> list[Checked]:
    """The results of `dbt source freshness`."""
    checked = []
    for result in results:
        node, status = str(result.get("unique_id")), str(result.get("status"))
        one = Checked(node, name_of(node), "source", status, "pass")
        if status_of(result) != "pass":
            age = result.get("max_loaded_at_time_ago_in_s")
            cause = (
                f"its newest row was {age / HOUR:,.1f} hours old at"
                f" {str(result.get('snapshotted_at'))[:16]}"
                if isinstance(age, int | float)
                else f"its freshness could not be checked ({result.get('error') or status})"
            )
            one.flag(LEVELS.get(status_of(result), "warn"), f"{one.name}: {cause}.")
        checked.append(one)
    return checked
