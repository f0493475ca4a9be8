"""What an invocation's own results say."""

import re
from dataclasses import dataclass, field

from tidegauge.artifacts import FAILED, Invocation, seconds_of
from tidegauge.dbt import Json

SEVERITY = ("fail", "warn", "pass", "skipped")
LEVELS = {
    **dict.fromkeys(FAILED, "fail"),
    **dict.fromkeys(["success", "pass"], "pass"),
    **dict.fromkeys(["skipped", "no-op", "reused"], "skipped"),
    "warn": "warn",
}


@dataclass
class Checked:
    """One node. `status` is dbt's word, as given; `level` is ours."""

    unique_id: str
    name: str
    kind: str
    status: str
    level: str
    seconds: float | None = None
    messages: list[str] = field(default_factory=list)

    def flag(self, level: str, message: str) -> None:
        self.level = min(self.level, level, key=SEVERITY.index)
        self.messages.append(message)


def name_of(unique_id: str) -> str:
    """test.shop.name.1a2b is `name`; model.shop.orders.v2 is `orders.v2`."""
    kind, *rest = unique_id.split(".")
    return ".".join(rest[1:2] if kind == "test" else rest[1:]) or unique_id


def from_results(invocation: Invocation) -> list[Checked]:
    checked = []
    for result in invocation.results:
        node, status = result["unique_id"], str(result["status"])
        level = LEVELS.get(status.lower())
        one = Checked(node, name_of(node), node.split(".")[0], status, level or "pass")
        if not level:
            one.flag("warn", f'dbt gave the status "{status}", which tidegauge does not know.')
        elif level in ("warn", "fail"):
            one.messages = _sentences(result) or [str(result.get("message") or status).strip()]
        if level != "skipped":
            one.seconds = seconds_of(result)
        checked.append(one)
    return checked


def _sentences(result: Json) -> list[str]:
    """Our tests leave their first findings as comments at the top of their compiled SQL."""
    code = result.get("compiled_code") if result["status"] != "error" else None
    found = re.findall(r"-- tidegauge (?:warn|fail): (.*)", str(code or ""))
    failures = result.get("failures")
    more = failures - len(found) if found and isinstance(failures, int) else 0
    return found + [f"And {more:,} more."] * (more > 0 and len(found) == 5)


def from_sources(sources: Json) -> list[Checked]:
    """The results of `dbt source freshness`."""
    checked = []
    for result in sources.get("results") or []:
        node, status = str(result.get("unique_id")), str(result.get("status"))
        one = Checked(node, name_of(node), "source", status, "pass")
        if status != "pass":
            age = result.get("max_loaded_at_time_ago_in_s")
            cause = (
                f"its newest row was {age / 3600:,.1f} hours old at"
                f" {str(result.get('snapshotted_at'))[:16]}"
                if isinstance(age, int | float)
                else f"its freshness could not be checked ({result.get('error') or status})"
            )
            one.flag(LEVELS.get(status, "warn"), f"{one.name}: {cause}.")
        checked.append(one)
    return checked
