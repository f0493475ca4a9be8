"""One card for each test and each model: its status, its findings and its charts."""

import datetime as dt
import math
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.history import declared_limits
from tidegauge.judging import slow
from tidegauge.judging.verdicts import Verdict, by_series, group_name
from tidegauge.project.tests import Declared
from tidegauge.text import Json

POINTS = 90
GAP = ("level", "message", "gap_start", "gap_end", "missing")
STATUSES = ("fail", "error", "warn", "not run", "pass")
MARKS = {"fail": "f", "warn": "w", "excluded": "s", "learning": "l"}


@dataclass
class Finding:
    level: str
    message: str
    command: str | None = None


@dataclass
class Card:
    title: str
    kind: str
    name: str
    status: str
    when: float | None = None
    severity: float = 0
    findings: list[Finding] = field(default_factory=list)
    more: int = 0
    notes: list[str] = field(default_factory=list)
    accept: str | None = None
    ranges: list[list[str]] = field(default_factory=list)
    charts: list[Json] = field(default_factory=list)

    @property
    def needs_attention(self) -> bool:
        return self.status in STATUSES[:3]


def chart(
    title: str,
    times: Sequence[float],
    columns: Sequence[Sequence[float | None]],
    marks: str,
    days: bool = False,
) -> Json:
    """`columns` are the values, then optionally expected, low and high. `marks` has a letter for
    each point: fail, warn, snoozed, learning, holiday, or a space; a capital adds a holiday."""
    rounded = [
        [
            None if n is None or math.isnan(n) else int(n) if n == int(n) else float(f"{n:.6g}")
            for n in column
        ]
        for column in columns
    ]
    return {
        "title": title,
        "times": [round(t) for t in times],
        "columns": rounded,
        "marks": marks,
        "days": days,
    }


def for_test(test: Declared, options: str) -> Card:
    card = Card(test.table, test.kind, test.name, "not run")
    select = f"--select {shlex.quote(test.name)}{options}"
    if outcome := test.outcome:
        card.status, card.when, card.notes = (
            outcome["status"],
            outcome["measured"],
            outcome["notices"],
        )
        card.more = max(outcome["failures"] - len(outcome["findings"]), 0)
        card.severity = max((float(f.get("score") or 0.5) for f in outcome["findings"]), default=0)
        tested = dt.datetime.fromtimestamp(outcome["measured"], ZoneInfo(test.answer["zone"]))
        for finding in outcome["findings"]:
            first, last = _days_of(test, finding.get("bucket_start") or str(tested))
            snooze = f"tidegauge snooze {select} --from {first} --to {last}"
            card.findings.append(
                Finding(
                    finding["level"],
                    finding["message"],
                    snooze if test.has_history else None,
                )
            )
            if finding.get("gap_start"):
                group = ", ".join(str(value) for name, value in finding.items() if name not in GAP)
                card.ranges.append(
                    [group, finding["gap_start"], finding["gap_end"], finding["missing"]]
                )
    if card.findings and _can_accept(test):
        card.accept = f"tidegauge accept {select}"
    for note in test.notes["snooze"]:
        card.notes.append(
            f"Snoozed {note['from']} to {note['to']}"
            + (f": {note['reason']}" if note["reason"] else ".")
        )
    card.notes += [f"Accepted from {note['from']}." for note in test.notes["accept"]]

    if test.kind == "volume":
        series = sorted(
            by_series(test.verdicts).items(), key=lambda item: (not item[1][-1].flagged, item[0])
        )
        card.charts = [
            _volume_chart(test, name, verdicts[-POINTS:]) for name, verdicts in series[:8]
        ]
    elif test.kind == "metrics":
        card.charts = _metric_charts(test)
    return card


def for_broken(answer: Json) -> Card:
    note = f"This test is broken: {answer['broken']}"
    return Card(answer["table"], answer["kind"], answer["test"], "error", notes=[note])


def _can_accept(test: Declared) -> bool:
    """Whether history stands behind a finding: accepting does not move a limit set in YAML."""
    if test.kind == "metrics" and test.outcome:
        flagged = {(found["metric"], found["instance"]) for found in test.outcome["findings"]}
        return any(
            check["anomaly"] and (check["metric"], check["instance"]) in flagged
            for check in test.answer["checks"]
        )
    return test.has_history or test.has_vanished_groups


def _days_of(test: Declared, start: str) -> tuple[dt.date, dt.date]:
    first = dt.date.fromisoformat(start[:10])
    bucket = test.grid["name"] if test.grid else "day"
    if bucket == "month":
        return first, (first + dt.timedelta(31)).replace(day=1) - dt.timedelta(1)
    return first, first + dt.timedelta(6 if bucket == "week" else 0)


def _volume_chart(test: Declared, series: str, verdicts: Sequence[Verdict]) -> Json:
    marks = ""
    for verdict in verdicts:
        mark = MARKS.get(verdict.worst, " ")
        marks += mark.replace(" ", "h").upper() if verdict.holiday else mark
    per = f"{test.rule['noun']} per {test.grid['name'] if test.grid else 'run'}"
    columns = list(zip(*(_point(v, test.rule["type"] == "bigint") for v in verdicts), strict=True))
    title = f"{group_name(series)}: {per}" if series else per
    return chart(
        title,
        [v.wall for v in verdicts],
        columns,
        marks,
        bool(test.grid and test.grid["whole_days"]),
    )


def _point(verdict: Verdict, whole: bool) -> tuple[float | None, ...]:
    """The count, what was expected and the normal range, as the test's sentence gives them."""
    expected, low, high = verdict.expected, verdict.warn_low, verdict.warn_high
    if verdict.level == "learning":
        return verdict.observed, None, None, None
    if whole:
        expected = expected and math.floor(expected + 0.5)
        low, high = None if low is None else math.floor(low) + 1, high and math.ceil(high) - 1
    return verdict.observed, expected, low, high


def _metric_charts(test: Declared) -> list[Json]:
    points = defaultdict(list)
    for point in test.answer["history"]:
        points[point["series"]].append(point)

    charts = []
    for series, label in {
        check["series"]: check["label"] for check in test.answer["checks"]
    }.items():
        if ordered := sorted(points[series], key=lambda point: -int(point["age"])):
            names = [["value"], ["expected"], ["warn_low", "fail_low"], ["warn_high", "fail_high"]]
            columns = [[_number(point, *either) for point in ordered] for either in names]
            marks = "".join(MARKS.get(point["level"], " ") for point in ordered)
            charts.append(
                chart(label, [float(point["measured_at"]) for point in ordered], columns, marks)
            )
    return sorted(charts, key=lambda one: one["marks"][-1] not in "fw")


def for_models(runs: Sequence[Json], tests: Sequence[Declared]) -> list[Card]:
    pipelines = defaultdict(list)
    for run in sorted(runs, key=lambda run: float(run["start_time"])):
        pipelines[run["pipeline_name"], run["place"]].append(run)
    limits = {
        t.answer["node_id"]: declared_limits(t.rule) for t in tests if t.kind == "run_anomaly"
    }
    return [
        _for_model(node, schema, listed[-POINTS:], limits.get(node, slow.Limits()))
        for (node, schema), listed in pipelines.items()
    ]


def _for_model(node: str, schema: str | None, runs: Sequence[Json], limits: slow.Limits) -> Card:
    title = name_of(node) if schema else node
    earlier: dict[bool, list[float]] = {True: [], False: []}
    verdicts: list[tuple[str, str] | None] = []
    seconds = [_number(run, "duration_seconds") for run in runs]
    for run, took in zip(runs, seconds, strict=True):
        alike = earlier[run["is_full_refresh"] == "true"]
        if run["status"] != "success":
            verdicts.append(("fail", f"its latest run failed. {run['message'] or ''}"))
        else:
            verdicts.append(None if took is None else slow.judge(took, alike, limits))
            alike += [] if took is None else [took]

    times = [float(run["start_time"]) for run in runs]
    card = Card(title, "runs", f"in {schema}" if schema else "", "pass", times[-1])
    if last := verdicts[-1]:
        card.status, card.severity = last[0], 1
        card.findings = [Finding(last[0], f"{title}: {last[1]}")]
    marks = "".join(MARKS[verdict[0]] if verdict else " " for verdict in verdicts)
    rows = [_number(run, "rows_processed") for run in runs]
    for label, values, shown in (
        ("seconds per run", seconds, marks),
        ("rows after each run", rows, marks.replace("w", " ")),
    ):
        if any(value is not None for value in values):
            card.charts.append(chart(label, times, [values], shown))
    return card


def _number(row: Json, *names: str) -> float | None:
    return next((float(row[name]) for name in names if row[name] is not None), None)
