"""One of our tests as the manifest declares it, with the snoozes and acceptances that it reads."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo, available_timezones

from tidegauge.artifacts.invocation import name_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.records import Records
from tidegauge.gate.rows import Decision, Note, Run
from tidegauge.gate.streaks import Event, digest
from tidegauge.judging.verdicts import values_of
from tidegauge.project.findings import Finding, is_judged_by_history, is_lasting, outlasts_snooze

SERIES_KINDS = ("volume", "column_anomaly", "metrics", "reconcile")
# The columns that tell a test's findings apart, besides their group and day.
SUBJECTS = ("column_name", "instance", "feature", "gap_start")


@dataclass
class Test:
    """It `is_learnt` if its baseline comes from history, and `can_snooze` if it keeps a history at
    all. It has no `bucket` if it judges a whole table. The first of its `tables` is its own."""

    name: str
    tables: list[str]
    baseline: str
    kind: str
    zone: ZoneInfo
    now: float
    bucket: str
    groups: list[str]
    segments: list[str]
    can_snooze: bool
    is_learnt: bool
    snoozes: list[Decision]
    acceptances: list[Decision]

    @classmethod
    def of(cls, id_: str, manifest: Manifest, records: Records) -> "Test":
        def is_meant(note: Note) -> bool:
            """Editing a test changes its id, so a note whose test is gone goes by its key."""
            test = note.values.get("test")
            has_same_key = note.history_key == records.history_keys.get(id_)
            return test == id_ or (has_same_key and test not in manifest.nodes)

        given = partial(manifest.argument, id_)
        kind, target = manifest.kind_of(id_), records.target
        is_fixed_age = kind == "freshness" and bool(given("warn_after") or given("fail_after"))
        can_snooze = kind in (*SERIES_KINDS, "freshness", "run_anomaly", "schema_changes")
        is_fixed_count = kind == "volume" and re.match(r"[\d.]", str(given("baseline")))
        is_by_bucket = kind in SERIES_KINDS and given("timestamp_column")
        notes = [note for note in records.decisions if is_meant(note)]
        return cls(
            name=name_of(id_),
            tables=sorted(manifest.reads(id_), key=lambda table: table != manifest.table_of(id_)),
            baseline=str(given("baseline")).strip().lower(),
            kind=kind,
            zone=_zone(str(given("timezone") or (target.zone if target else "UTC"))),
            now=target.now if target else 0,
            bucket=str(given("bucket") or "day").strip().lower() if is_by_bucket else "",
            groups=_column_names(given("group_by")),
            segments=_column_names(given("segments")),
            can_snooze=can_snooze and not is_fixed_age,
            is_learnt=can_snooze and not (is_fixed_age or is_fixed_count),
            snoozes=[note.values for note in notes if note.kind.endswith("snooze")],
            acceptances=[note.values for note in notes if note.kind.endswith("accept")],
        )

    def day_at(self, instant: float) -> dt.date:
        return dt.datetime.fromtimestamp(instant, self.zone).date()

    def day_of(self, finding: Finding, event: Event) -> dt.date:
        """The first day of a finding's bucket; without a bucket, the day of its run."""
        start = finding.get("bucket_start")
        return dt.date.fromisoformat(start[:10]) if start else self.day_at(event.clock)

    def group_of(self, finding: Finding) -> list[list[str]]:
        """A finding's own group, segment or column, as [column, value]s."""
        values = values_of(finding["tidegauge_series"])
        pairs = [list(pair) for pair in zip(self.groups, values, strict=False)]
        if self.kind == "column_anomaly" and finding.get("column_name"):
            pairs = [["column_name", finding["column_name"]]]
        column = finding.get("tidegauge_slice_column", finding.get("slice_column"))
        value = finding.get("tidegauge_slice_value", finding.get("slice_value"))
        if str(column).lower() in map(str.lower, self.segments):
            pairs.append([str(column), "NULL" if value is None else value])
        return pairs

    def subject_of(self, finding: Finding) -> str:
        """A digest of what a finding is about, which stays the same from one day to the next."""
        named = [str(finding.get(name)) for name in SUBJECTS]
        return digest(str([self.group_of(finding), named, is_lasting(finding)]))

    def is_snoozed_on(self, day: dt.date, group: list[list[str]]) -> bool:
        own = (note for note in self.snoozes if _covers(note, group))
        return any(note["from"] <= str(day) <= note["to"] for note in own)

    def is_snoozed_at(self, instant: float) -> bool:
        """Whether the whole test is snoozed, and not just a group."""
        return self.is_snoozed_on(self.day_at(instant), [])

    def can_accept(self, finding: Finding) -> bool:
        """Accepting moves no limit that was set in YAML."""
        return is_lasting(finding) or (self.is_learnt and is_judged_by_history(finding))

    def cleared_by(self, finding: Finding, event: Event) -> str | None:
        """`snoozed` or `accepted`, if that has been done to a finding since that run."""
        group, day = self.group_of(finding), self.day_of(finding, event)
        if not outlasts_snooze(finding) and self.is_snoozed_on(day, group):
            return "snoozed"
        is_accepted = any(
            _covers(note, group) and note["made"] > event.at and note["due"] <= event.clock
            for note in self.acceptances
        )
        return "accepted" if is_accepted and self.can_accept(finding) else None

    def kept_and_accepted(self, run: Run) -> tuple[bool, bool]:
        """Whether a run is kept as history, and whether it was accepted, as
        macros/store/history.sql has it."""
        is_kept = not self.is_snoozed_at(run.measured_at)
        due = [note for note in self.acceptances if note["due"] <= self.now]
        if not due:
            return is_kept, False
        last = max(due, key=lambda note: note["made"])
        is_since = run.measured_at >= (last["since"] or 0) - 0.001  # stored times are rounded
        is_later = run.recorded_at > last["made"]
        is_reopened = is_later and not last["due"]
        return is_kept and (is_since or is_reopened), is_since and not is_later


def _covers(note: Decision, group: list[list[str]]) -> bool:
    own = [(column.lower(), value) for column, value in group]
    return all((column.lower(), value) in own for column, value in note.get("group") or [])


def _column_names(given: object) -> list[str]:
    """As macros/arguments/columns.sql names them: a field by its last part, other SQL by its
    words."""
    names = []
    for item in given if isinstance(given, list) else [given] if given else []:
        text = str(item.get("name") if isinstance(item, dict) else item).strip()
        if field := re.fullmatch(r"""[\w"`.:]*?[\w"`][.:]["`]?(\w+)["`]?(?:::[\w(), ]+)?""", text):
            text = field[1]
        names.append(re.sub(r"\W+", "_", text).strip("_") if "(" in text else text.strip('"`'))
    return names


def _zone(name: str) -> ZoneInfo:
    """An unknown zone is taken for UTC here. The test itself fails on it, and says why."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        wanted = name.strip().lower().replace(" ", "_")
        return ZoneInfo(next((z for z in available_timezones() if z.lower() == wanted), "UTC"))
