"""One of our tests as the manifest declares it, with the snoozes and acceptances that it reads."""

import datetime as dt
import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo, available_timezones

from tidegauge.artifacts.invocation import name_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.records import Note, Records, Run
from tidegauge.gate.streaks import Event
from tidegauge.judging.verdicts import values_of
from tidegauge.project.findings import is_lasting, is_on_history
from tidegauge.text import Json

SERIES_KINDS = ("volume", "column_anomaly", "metrics", "reconcile")


@dataclass
class Test:
    """It `is_learnt` if history gives its baseline, and `can_snooze` if it has a history at all.
    It has no `bucket` if it judges a whole table. Its own is the first of the `tables` it reads."""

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
    snoozes: list[Json]
    acceptances: list[Json]

    @classmethod
    def of(cls, id_: str, manifest: Manifest, records: Records, key: str | None = None) -> "Test":
        def given(name: str) -> object:
            return manifest.argument(id_, name)

        def is_meant(note: Note) -> bool:
            """Editing a test changes its id, so a note whose test is gone passes to its key."""
            test = note.body.get("test")
            return test == id_ or (note.history_key == key and test not in manifest.nodes)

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
            snoozes=[note.body for note in notes if note.kind.endswith("snooze")],
            acceptances=[note.body for note in notes if note.kind.endswith("accept")],
        )

    def day_at(self, instant: float) -> dt.date:
        return dt.datetime.fromtimestamp(instant, self.zone).date()

    def day_of(self, finding: Json, event: Event) -> dt.date:
        """The first of its bucket, or with none that of its run."""
        start = finding.get("bucket_start")
        return dt.date.fromisoformat(start[:10]) if start else self.day_at(event.clock)

    def group_of(self, finding: Json) -> list[list[str]]:
        """A finding's own group, segment or column, as [column, value]s."""
        values = values_of(finding["tidegauge_series"])
        pairs = [list(pair) for pair in zip(self.groups, values, strict=False)]
        if self.kind == "column_anomaly" and finding.get("column_name"):
            pairs = [["column_name", finding["column_name"]]]
        column, value = (
            finding.get(f"tidegauge_{name}", finding.get(name))
            for name in ("slice_column", "slice_value")
        )
        if str(column).lower() in map(str.lower, self.segments):
            pairs.append([str(column), "NULL" if value is None else value])
        return pairs

    def is_snoozed_on(self, day: dt.date, group: list[list[str]]) -> bool:
        own = (note for note in self.snoozes if _covers(note, group))
        return any(note["from"] <= str(day) <= note["to"] for note in own)

    def can_accept(self, finding: Json) -> bool:
        """Accepting moves no limit that was set in YAML."""
        return is_lasting(finding) or (self.is_learnt and is_on_history(finding))

    def cleared_by(self, finding: Json, event: Event) -> str | None:
        """`snoozed` or `accepted`, if that has been done to a finding since that run."""
        group, day = self.group_of(finding), self.day_of(finding, event)
        if not outlasts_snooze(finding) and self.is_snoozed_on(day, group):
            return "snoozed"
        is_accepted = any(
            _covers(note, group) and note["made"] > event.at and note["due"] <= event.clock
            for note in self.acceptances
        )
        return "accepted" if is_accepted and self.can_accept(finding) else None

    def standing(self, run: Run) -> tuple[bool, bool]:
        """Whether a run is kept as history, and whether it was accepted, as
        macros/store/history.sql has it."""
        is_kept = not self.is_snoozed_on(self.day_at(run.clock), [])
        due = [note for note in self.acceptances if note["due"] <= self.now]
        if not due:
            return is_kept, False
        last = max(due, key=lambda note: float(note["made"]))
        is_since, is_later = run.clock >= last["since"] - 0.001, run.recorded > last["made"]
        is_reopened = is_later and not last["due"]
        return is_kept and (is_since or is_reopened), is_since and not is_later


def outlasts_snooze(finding: Json) -> bool:
    return is_lasting(finding) and finding["tidegauge_reason"] != "changed"


def _covers(note: Json, group: list[list[str]]) -> bool:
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
    """One that is mistyped breaks its test, which then says so."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        wanted = name.strip().lower().replace(" ", "_")
        return ZoneInfo(next((z for z in available_timezones() if z.lower() == wanted), "UTC"))
