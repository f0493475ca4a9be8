"""Listing and undoing snoozes and acceptances."""

from collections.abc import Sequence

from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.project.tests import DECISION_KINDS, Declared, declared
from tidegauge.text.display import plural, print_table
from tidegauge.text.errors import CannotRun


def show(project: Project, kind: str) -> int:
    rows = [
        [
            note["id"],
            test.table,
            test.kind,
            note["from"],
            note.get("to", ""),
            note["reason"] or "",
            test.answer["key"],
        ]
        for test in declared(project, DECISION_KINDS)
        for note in test.notes[kind]
    ]
    if rows:
        print_table(["id", "table", "test", "from", "to", "reason", "history key"], rows)
    else:
        print(f"No {'snooze' if kind == 'snooze' else 'acceptance'} is in force.")
    return 0


def undo(project: Project, kind: str, note_id: str) -> int:
    note_id = note_id.strip().lower()
    tests = [
        t
        for t in declared(project, DECISION_KINDS)
        if any(n["id"] == note_id for n in t.notes[kind])
    ]
    if not tests:
        raise CannotRun(f"no selected test has the id {note_id}; see `tidegauge {kind} --list`")
    store.write_notes(project, [test.note(note_id, "undo") for test in tests])
    print(f"Undid {note_id} for {described(tests)}.")
    return 0


def described(tests: Sequence[Declared]) -> str:
    names = [f"{test.kind} on {test.table}" for test in tests]
    return f"{plural(len(tests), 'test')}: {', '.join(names[:10])}{', ...' if names[10:] else ''}"
