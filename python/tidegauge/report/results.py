"""A card for each of our tests and each model, and for any other result while it is flagged or
skipped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.decisions import Test
from tidegauge.gate.history import Timing
from tidegauge.gate.rows import Decision
from tidegauge.gate.streaks import Event, Streak
from tidegauge.gate.tracker import Tracker
from tidegauge.judging.verdicts import group_name
from tidegauge.project.findings import Finding
from tidegauge.report import charts, offers
from tidegauge.report.cards import STATUSES, Card, ShownFinding, anchor
from tidegauge.text.display import minute
from tidegauge.text.times import DAY

# A test is stale after this many days without a run.
STALE_DAYS = 8
# Its job has stopped once it has missed this many of its usual intervals, and at least these days.
STOPPED_INTERVALS, STOPPED_DAYS = 2.5, 3
# Runs that are closer together, in days, were made by hand and not by a job.
SHORTEST_INTERVAL = 0.001
KINDS = {
    "test": "dbt test",
    "unit_test": "unit test",
    "source": "source freshness",
    "invocation": "invocation",
    "operation": "operation",
}


@dataclass
class Cards:
    """`options` are added to each command that a card offers."""

    tracker: Tracker
    timing: Timing
    options: Sequence[str]

    def all(self, selected: set[str] | None) -> list[Card]:
        """The worst first."""
        tracker, manifest = self.tracker, self.tracker.manifest
        latest = {e.result: e for e in sorted(tracker.records.events, key=lambda e: e.at)}
        tables = {id_: manifest.table_of(id_) for id_ in manifest.our_tests}
        tables |= {id_: event.table for id_, event in latest.items() if event.history_key}
        tables |= {id_: id_ for id_ in tracker.records.runs}
        tables |= {id_: event.table for id_, event in tracker.skips.items()}
        tables |= {one.first.result: one.first.table for i in tracker.open for one in i.flagged}
        cards = [
            self._card(id_, table)
            for id_, table in tables.items()
            if not manifest.is_gone(id_, latest[id_].at if id_ in latest else 0)
            and not id_.startswith(("exposure.", "saved_query."))
            and (selected is None or selected & {id_, table})
        ]
        return sorted(cards, key=lambda c: (STATUSES.index(c.status), -c.severity, c.title, c.name))

    def _card(self, id_: str, table: str) -> Card:
        tracker, manifest = self.tracker, self.tracker.manifest
        kind = (
            manifest.kind_of(id_) if manifest.is_ours(id_) else KINDS.get(id_.split(".")[0], "runs")
        )
        name = name_of(id_) if id_ != table else ""
        card = Card(id_, table, name_of(table), kind, name, "not run")
        last = tracker.last_runs.get(id_)
        if last:
            card.status, card.when, card.notes = "pass", last.clock, list(last.notices)
        streak = next((one for one in tracker.streaks.get(id_, []) if one.is_open), None)
        if streak:
            self._flag(card, streak)
        if kind in ("runs", "run_anomaly") and table in tracker.records.runs:
            self._add_runs(card)
        if manifest.is_ours(id_):
            test = tracker.test(id_)
            card.zone = str(test.zone) if test.bucket else ""
            card.notes += map(_decision, [*test.snoozes, *test.acceptances])
            points = tracker.records.points.get(id_, [])
            card.charts += charts.for_test(test, points, tracker.changes_upstream(id_, table))

        if card.needs_attention and (description := manifest.description(id_)):
            card.notes.insert(0, description)
        if skip := tracker.skips.get(id_):
            card.notes.insert(0, f"It was skipped on {minute(skip.clock)}, and has not run since.")
            card.status = card.status if card.needs_attention else "skipped"
        elif card.status == "not run":
            card.notes.insert(0, "No run of it has been recorded.")
        elif last and card.is_test and tracker.records.target:
            _note_silence(card, last, tracker.records.target.now)
        return card

    def _flag(self, card: Card, streak: Streak) -> None:
        last, test = streak.last, self.tracker.test(card.id)
        if cleared := self.tracker.cleared_by(streak):
            card.status = cleared
            card.notes.insert(0, f"It was {cleared} after it said: {last.sentence}")
            return
        card.status = "error" if last.is_broken else last.level
        if not last.findings:
            card.findings = [ShownFinding(card.status, last.sentence, f"{card.anchor}-1")]
            card.severity = 1 if card.kind == "runs" else 0.5
            return
        uncleared = [finding for finding in last.findings if not test.cleared_by(finding, last)]
        uncleared.sort(key=lambda f: (f["level"], f.get("observed") not in ("0", "0.0")))
        card.findings = [self._finding(card, test, finding, streak) for finding in uncleared]
        card.status, card.more = card.findings[0].level, max(last.failures - len(last.findings), 0)
        card.severity, card.table = max(map(_severity, uncleared)), _table(uncleared)
        taken: Counter[str] = Counter()
        for one in card.findings:
            taken[one.anchor] += 1
            one.anchor += f"-{taken[one.anchor]}" * (taken[one.anchor] > 1)
        for one, following in pairwise(card.findings):
            one.offers = [offer for offer in one.offers if offer not in following.offers]

    def _finding(self, card: Card, test: Test, finding: Finding, streak: Streak) -> ShownFinding:
        last, points = streak.last, self.tracker.records.points.get(card.id, [])
        first = offers.since(test, finding, streak, points)
        own = anchor(
            offers.subject_of(finding), finding.get("bucket_start"), finding["tidegauge_reason"]
        )
        return ShownFinding(
            "warn" if last.level == "warn" else finding["level"],
            finding["message"],
            f"{card.anchor}-{own}",
            f"Flagged since {first:%a %Y-%m-%d}." if first < test.day_of(finding, last) else "",
            offers.for_finding(test, finding, last, first, self.options),
            finding.get("tidegauge_query", ""),
        )

    def _add_runs(self, card: Card) -> None:
        runs = self.tracker.records.runs[card.node_id][-charts.POINTS :]
        events = self.timing.events(card.node_id, charts.POINTS)[: len(runs)][::-1]
        card.charts = charts.for_runs(runs, events, self.tracker.changes.get(card.node_id, []))
        if card.kind != "runs":
            card.charts.reverse()
        elif runs[-1].place:
            card.name = f"in {runs[-1].place}"
        else:  # another pipeline's
            card.title = card.id
        if card.status == "not run" and card.kind == "runs":
            card.status, card.when = "pass", runs[-1].start_time


def _note_silence(card: Card, last: Event, now: float) -> None:
    days, every = (now - last.clock) / DAY, (last.interval or 0) / DAY
    is_scheduled = every > SHORTEST_INTERVAL
    card.has_stopped = is_scheduled and days > max(STOPPED_INTERVALS * every, STOPPED_DAYS)
    if card.has_stopped:
        often = f"every {every:.0f} days" if every > 1 else "several times a day"
        subject = f"Its job, which ran {'daily' if 0.8 < every < 1.5 else often}, has stopped: it"
    elif days > STALE_DAYS:
        subject = "It"
    else:
        return
    card.notes.insert(0, f"{subject} last ran {days:,.0f} days ago.")
    card.status = "stale" if card.status == "pass" else card.status


def _severity(finding: Finding) -> float:
    """A table with no rows is worse than any surplus, and then comes a bucket with none."""
    if finding["tidegauge_reason"] == "empty_table":
        return 4
    is_of_a_part = any(map(finding.get, ("tidegauge_series", "slice_column", "metric")))
    if not is_of_a_part and finding.get("observed") in ("0", 0):
        return 2 if finding.get("slice_value") else 3
    return min(float(finding.get("score") or 0.5), 1.5)


def _decision(note: Decision) -> str:
    group = "".join(f" {column} = {value}" for column, value in note.get("group") or [])
    days = f"{note['from']} to {note['to']}" if "to" in note else f"from {note['from']}"
    if "to" not in note and note["since"] is None:
        days = note["from"].replace("lost days", "its past as it is now")
    by = f" by {note['by']}" if note.get("by") else ""
    reason = f": {note['reason']}" if note["reason"] else "."
    return f"{'Snoozed' if 'to' in note else 'Accepted'}{group} {days}{by}{reason}"


def _table(findings: Sequence[Finding]) -> list[list[str]]:
    """A gap test's ranges or a schema's changes, without the columns that are empty."""
    rows = [["Group", "From", "To", "Missing", "Column", "Change", "Was", "Is"]]
    for finding in findings:
        if finding.get("gap_start"):
            ends = finding.get("tidegauge_ends") or [finding["gap_start"], finding["gap_end"]]
            rows.append(
                [group_name(finding["tidegauge_series"]), *ends, finding["missing"], *[""] * 4]
            )
        elif finding.get("change"):
            types = finding["old_type"] or "", finding["new_type"] or ""
            rows.append([*[""] * 4, finding["column_name"], finding["change"], *types])
    shown = [at for at in range(len(rows[0])) if any(row[at] for row in rows[1:])]
    return [[row[at] for at in shown] for row in rows] if shown else []
