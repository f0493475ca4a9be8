"""The commands that clear one finding, and whether one already has."""

import datetime as dt
import json
import shlex
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from tidegauge.judging.verdicts import Verdict
from tidegauge.project import scratch
from tidegauge.project.findings import is_lasting, is_on_history
from tidegauge.project.project import Project
from tidegauge.project.tests import Declared
from tidegauge.text import Json


def options_of(project: Project) -> list[str]:
    """What takes a command to the same project and target, from where this one was run. The page
    may be published, so of the vars only ours are shown."""
    given: Json = json.loads(scratch.with_vars(project, {}))
    shown = {name: value for name, value in given.items() if name.startswith("tidegauge_")}
    options = {
        "--project-dir": project.project_dir,
        "--profiles-dir": project.profiles_dir,
        "--profile": project.profile,
        "--target": project.target,
        "--vars": shown and json.dumps(shown),
    }
    return [word for name, value in options.items() if value for word in (name, str(value))]


def streak(test: Declared, finding: Json) -> list[Verdict]:
    """The flagged verdicts in a row that end with a finding's own."""
    group, start = test.group_of(finding), (finding.get("bucket_start") or "9")[:19]
    value = [pair for pair in group if pair[0] in test.answer.get("segments", [])]
    own = [v for v in test.verdicts if test.pairs_of(v.series) == group[: len(group) - len(value)]]
    found: list[Verdict] = []
    for verdict in reversed(own if test.kind not in ("metrics", "reconcile") else []):
        if str(verdict.start)[: len(start)] <= start.replace("T", " "):
            if not (verdict.flagged and all(pair in verdict.named for pair in value)):
                break
            found.insert(0, verdict)
    return found


def days_of(test: Declared, finding: Json) -> tuple[dt.date, dt.date]:
    """Those of its bucket; with none, from when it was found to today."""
    assert test.outcome
    if not (test.grid and finding.get("bucket_start")):
        zone, times = ZoneInfo(test.answer["zone"]), (test.outcome["measured"], test.answer["now"])
        found, today = (dt.datetime.fromtimestamp(time, zone).date() for time in times)
        return found, max(found, today)
    first = dt.date.fromisoformat(finding["bucket_start"][:10])
    if test.grid["name"] == "month":
        return first, (first + dt.timedelta(31)).replace(day=1) - dt.timedelta(1)
    return first, first + dt.timedelta(6 if test.grid["name"] == "week" else 0)


def for_finding(test: Declared, finding: Json, options: Sequence[str]) -> list[tuple[str, str]]:
    def command(name: str, *more: str) -> str:
        groups = [word for pair in test.group_of(finding) for word in ("--group", "=".join(pair))]
        return shlex.join(["tidegauge", name, "--select", test.name, *groups, *more, *options])

    offers = []
    if test.has_history and not _outlasts_snooze(finding):
        first, last = days_of(test, finding)
        first = min(
            [
                first,
                *(v.start.date() for v in streak(test, finding)[:1] if test.kind != "freshness"),
            ]
        )
        offers.append(
            ("If it is known", command("snooze", "--from", str(first), "--to", str(last)))
        )
    if _can_accept(test, finding):
        offers.append(("If it is here to stay", command("accept")))
    return offers


def cleared_by(test: Declared, finding: Json) -> str | None:
    """`snoozed` or `accepted`, if that has been done to it since its test last ran."""
    assert test.outcome
    group = test.group_of(finding)
    snoozes, acceptances = (
        [note for note in test.decisions(kind) if all(p in group for p in note.get("group") or [])]
        for kind in ("snooze", "accept")
    )
    day = str(days_of(test, finding)[0])
    if not _outlasts_snooze(finding) and any(n["from"] <= day <= n["to"] for n in snoozes):
        return "snoozed"
    is_accepted = any(
        note["made"] > test.outcome["recorded"] and note["due"] <= test.outcome["measured"]
        for note in acceptances
    )
    return "accepted" if is_accepted and _can_accept(test, finding) else None


def _can_accept(test: Declared, finding: Json) -> bool:
    """Whether history stands behind it: accepting moves no limit that was set in YAML."""
    is_learnt = test.has_history and test.rule.get("kind") != "fixed"
    return is_lasting(finding) or (is_learnt and is_on_history(finding))


def _outlasts_snooze(finding: Json) -> bool:
    return is_lasting(finding) and finding["tidegauge_reason"] != "changed"
