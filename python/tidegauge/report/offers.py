"""Since when a finding has stood, and the commands that clear it."""

import datetime as dt
import json
import math
import shlex
from collections.abc import Sequence

from tidegauge.gate.decisions import Test
from tidegauge.gate.rows import Point
from tidegauge.gate.streaks import Event, Streak
from tidegauge.project.findings import Finding, outlasts_snooze
from tidegauge.project.project import Project
from tidegauge.report.charts import is_of_group

SUBJECT = (
    *("tidegauge_series", "gap_start", "slice_value", "metric", "measure", "instance"),
    *("feature", "column_name"),
)


def options_of(project: Project) -> list[str]:
    """The options that take a command to the same project and target. The page may be published,
    so of the vars only ours are shown."""
    given = project.given_vars
    shown = {name: value for name, value in given.items() if str(name).startswith("tidegauge_")}
    options = {
        "--project-dir": project.project_dir,
        "--profiles-dir": project.profiles_dir,
        "--profile": project.profile,
        "--target": project.target,
        "--vars": shown and json.dumps(shown, default=str),
    }
    return [word for name, value in options.items() if value for word in (name, str(value))]


def subject_of(finding: Finding) -> list[object]:
    """What a finding is about, apart from its day."""
    return [finding.get(name) for name in SUBJECT]


def since(test: Test, finding: Finding, streak: Streak, points: Sequence[Point]) -> dt.date:
    """The first day of the flagged runs, or of the buckets out of bounds, that lead up to it."""
    days = [test.day_of(finding, streak.last)]
    for event in reversed(streak.events[:-1]):
        same = [one for one in event.findings if subject_of(one) == subject_of(finding)]
        if not same:
            break
        days += [test.day_of(one, event) for one in same]
    own = next((point for point in points if _is_quoted(test, finding, point)), None)
    for point in reversed(points if own else []):
        if own and point.series == own.series and point.bucket < own.bucket:
            if not _is_out(point):
                break
            days.append(point.day)
    return min(days)


def _is_quoted(test: Test, finding: Finding, point: Point) -> bool:
    value = finding.get("observed", finding.get("value"))
    return (
        point.is_flagged
        and point.starts_at(finding.get("bucket_start"))
        and value is not None
        and math.isclose(float(value), point.observed or 0, rel_tol=1e-6)
        and is_of_group(point, test.group_of(finding))
    )


def _is_out(point: Point) -> bool:
    if point.reason == "look_back":
        return not point.allows(point.observed)
    return point.is_flagged and point.reason != "rewritten"


def for_finding(
    test: Test, finding: Finding, event: Event, first: dt.date, options: Sequence[str]
) -> list[tuple[str, str]]:
    """A snooze runs from the `first` day to the end of its bucket, or with none to today."""

    def command(name: str, *more: str) -> str:
        groups = [word for pair in test.group_of(finding) for word in ("--group", "=".join(pair))]
        return shlex.join(["tidegauge", name, "--select", test.name, *groups, *more, *options])

    last = test.day_of(finding, event)
    if not finding.get("bucket_start"):
        last = max(last, test.day_at(test.now))
    elif test.bucket == "month":
        last = (last + dt.timedelta(31)).replace(day=1) - dt.timedelta(1)
    elif test.bucket == "week":
        last += dt.timedelta(6)
    offers = []
    if test.can_snooze and not outlasts_snooze(finding):
        offers.append(
            ("If it is known", command("snooze", "--from", str(first), "--to", str(last)))
        )
    if test.can_accept(finding):
        offers.append(("If it is here to stay", command("accept")))
    return offers
