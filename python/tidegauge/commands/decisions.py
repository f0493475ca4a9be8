"""What snoozes and acceptances share: who made them, their groups, listing and undoing."""

import getpass
from argparse import Namespace
from collections.abc import Sequence

from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.project.tests import DECISION_KINDS, Declared, declared
from tidegauge.text.display import plural, print_table, some
from tidegauge.text.errors import CannotRun, inert, notify


def who(args: Namespace) -> str:
    try:
        return str(args.by or "").strip() or getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user with no name
        return "someone"


def for_group(
    tests: Sequence[Declared], given: Sequence[list[str]]
) -> dict[Declared, list[list[str]]]:
    """The tests that have the columns of --group, each with the group as that test spells it."""
    found = {}
    for test in tests:
        names = {name.lower(): name for name in test.group_columns}
        if all(column.lower() in names for column, _ in given):
            pairs = [[names[column.lower()], value] for column, value in given]
            pairs.sort(key=lambda pair: test.group_columns.index(pair[0]))
            found[test] = [[name, _spelt(test, name, value)] for name, value in pairs]
    if given and not found:
        known = sorted({name for test in tests for name in test.group_columns})
        wanted = " and ".join(column for column, _ in given)
        have = f"they have {some(known)}" if known else "none has any"
        raise CannotRun(f"--group: no selected test has groups or segments of {wanted}; {have}")
    return found


def _spelt(test: Declared, column: str, value: str) -> str:
    """A value as the last findings spell it, if only one does but for case and spaces."""
    findings = test.outcome["findings"] if test.outcome else []
    seen = {own for found in findings for name, own in test.group_of(found) if name == column}
    alike = [own for own in seen if own.strip().casefold() == value.strip().casefold()]
    if not alike:
        notify(
            f'{test.name} last flagged no {column} "{value}", so that must be its exact spelling'
        )
    return alike[0] if len(alike) == 1 else value


def group_label(group: Sequence[Sequence[str]]) -> str:
    return ", ".join(f"{column} = {value}" for column, value in group)


def show(project: Project, kind: str) -> int:
    rows = [
        [
            note["id"],
            test.table,
            test.kind,
            group_label(note.get("group") or []),
            note["from"],
            note.get("to", ""),
            note["reason"] or "",
            note.get("by", ""),
            test.answer["key"],
        ]
        for test in declared(project, DECISION_KINDS)
        for note in test.decisions(kind)
    ]
    if rows:
        print_table(
            ["id", "table", "test", "group", "from", "to", "reason", "by", "history key"], rows
        )
    else:
        print(f"No {'snooze' if kind == 'snooze' else 'acceptance'} is in force.")
    return 0


def undo(project: Project, kind: str, note_id: str) -> int:
    note_id = note_id.strip().lower()
    tests = [
        t
        for t in declared(project, DECISION_KINDS)
        if any(n["id"] == note_id for n in t.decisions(kind))
    ]
    if not tests:
        raise CannotRun(f"no selected test has the id {note_id}; see `tidegauge {kind} --list`")
    store.write_notes(project, [test.note(note_id, "undo") for test in tests])
    print(f"Undid {note_id} for {described(tests)}.")
    return 0


def described(tests: Sequence[Declared], group: Sequence[Sequence[str]] = ()) -> str:
    names = [f"{test.kind} on {test.table}" for test in tests]
    part = f"{inert(group_label(group))} in " if group else ""
    return f"{part}{plural(len(tests), 'test')}: {some(names)}"
