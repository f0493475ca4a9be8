"""tidegauge accept: what a test last flagged is normal from here on."""

import datetime as dt
import time
from argparse import Namespace
from statistics import median
from zoneinfo import ZoneInfo

from tidegauge.commands import decisions
from tidegauge.judging.verdicts import by_series
from tidegauge.project import store
from tidegauge.project.findings import is_empty, is_lasting
from tidegauge.project.project import Project
from tidegauge.project.tests import DECISION_KINDS, Declared, declared
from tidegauge.text import Json
from tidegauge.text.errors import notify
from tidegauge.text.times import from_seconds

AFTER_EVERYTHING = 1e11


def run(project: Project, args: Namespace) -> int:
    if args.list:
        return decisions.show(project, "accept")
    if args.undo:
        return decisions.undo(project, "accept", args.undo)

    first = args.first and str(args.first)
    tests = declared(project, DECISION_KINDS, buckets={"fitted": 1}, first=first, history=True)
    groups = decisions.for_group(
        [t for t in tests if t.has_history or t.answer["groups"]], args.group
    )
    flagged = {test: _findings(test, group) for test, group in groups.items()}
    tests = [test for test in groups if flagged[test] or project.select or args.first]
    if not tests:
        print("Nothing to accept: no test last warned or failed. --select accepts one anyway.")
        return 0

    note_id, notes = store.new_id(), []
    for test in tests:
        body = {
            **_beginning(test, flagged[test], args.first, bool(groups[test])),
            **_as_they_are(test, flagged[test]),
            "made": time.time(),
            "clock": test.answer["now"],
            "reason": args.reason,
            "by": decisions.who(args),
            "group": groups[test],
        }
        notes.append(test.decision(note_id, "accept", **body))
        if test.rule.get("kind") == "fitted":
            medians = _new_medians(test, groups[test], args.first)
            notes += [test.note(note_id, "baseline", medians=medians)] if medians else []
        if test.rule.get("kind") == "fixed" and not all(map(is_lasting, flagged[test])):
            notify(f"{test.table} has its baseline in YAML, which always wins; change it there")
        if any(map(is_empty, flagged[test])):
            notify(f"{test.table} is empty, and fails until it has rows or `min_rows: 0`")
    store.write_notes(project, notes)
    print(f"Accepted the new level for {decisions.described(tests, groups[tests[0]])}.")
    print(f"Limits set in YAML still apply. To undo it: tidegauge accept --undo {note_id}")
    return 0


def _findings(test: Declared, group: list[list[str]]) -> list[Json]:
    """Those of its last run, of that group alone."""
    findings = test.outcome["findings"] if test.outcome else []
    return [one for one in findings if all(pair in test.group_of(one) for pair in group)]


def _beginning(
    test: Declared, findings: list[Json], first: dt.date | None, has_group: bool
) -> Json:
    """`since` when the new level holds, and when the acceptance falls `due`. That is the earliest
    bucket or row that a finding names, or else the flagged run. A changed past moves no level, and
    one stale group does not move the others'."""
    zone = ZoneInfo(test.answer["zone"])
    if first:
        since = dt.datetime.combine(first, dt.time(), zone).timestamp()
        return {"from": str(first), "since": since, "due": since}
    if not (test.outcome and findings):
        return {"from": "the next run", "since": None if test.grid else AFTER_EVERYTHING, "due": 0}

    named, starts = [test.outcome["new_level"]], []
    for one in findings:
        is_stale_group = one.get("newest") and one["tidegauge_series"] and not has_group
        if is_lasting(one) or is_stale_group:
            continue
        if test.grid or one.get("newest"):
            named.append(one.get("bucket_start") or one.get("newest"))
        else:
            measured = test.outcome["measured"]
            starts.append((measured, from_seconds(measured).isoformat(" ", "minutes")))
    for text in filter(None, named):
        starts.append((dt.datetime.fromisoformat(text).replace(tzinfo=zone).timestamp(), text[:16]))
    since_, label = min(starts, default=(None, "as it is"))
    return {"from": label, "since": since_, "due": 0}


def _as_they_are(test: Declared, findings: list[Json]) -> Json:
    """What is allowed to stay: the present columns, the differences between two tables, and each
    stale group with the time of its newest row."""
    outcome = test.outcome or {}
    closed = [
        [one["tidegauge_series"], outcome["measured"] - int(one["age_seconds"])]
        for one in findings
        if one.get("newest") and one["tidegauge_series"]
    ]
    return {
        "columns": test.answer.get("columns"),
        "differences": outcome.get("differences", []),
        "closed": closed,
    }


def _new_medians(test: Declared, group: list[list[str]], first: dt.date | None) -> dict[str, float]:
    """A fitted test's baselines, with those that are flagged moved to the new level."""
    medians = dict(test.notes.get("baseline", {}).get("medians", {}))
    own = [pair for pair in group if pair[0] in test.answer["groups"]]
    for series, verdicts in by_series(
        verdict
        for verdict in (test.verdicts if first and test.grid else test.current)
        if verdict.level != "excluded" and verdict.is_known
    ).items():
        counts = [v.observed for v in verdicts if first or v.level in ("warn", "fail")]
        if counts and all(pair in test.pairs_of(series) for pair in own):
            medians[series] = median(counts)
            if series and not any(counts):
                del medians[series]
    return medians
