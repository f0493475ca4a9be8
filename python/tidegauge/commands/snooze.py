"""tidegauge snooze: exclude days without a change to the code."""

from argparse import Namespace

from tidegauge.commands import decisions
from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.project.tests import DECISION_KINDS, declared
from tidegauge.text.errors import CannotRun


def run(project: Project, args: Namespace) -> int:
    if args.list:
        return decisions.show(project, "snooze")
    if args.undo:
        return decisions.undo(project, "snooze", args.undo)
    if not args.first or not args.last:
        raise CannotRun("snooze needs --from and --to; both days are included")

    tests = declared(project, DECISION_KINDS, history=bool(args.group))
    tests = [test for test in tests if test.has_history]
    if not tests:
        raise CannotRun("a fixed limit on freshness cannot be snoozed; give it `holidays`")
    note_id = store.new_id()
    body = {"from": str(args.first), "to": str(args.last), "reason": args.reason}
    body["by"], groups = decisions.who(args), decisions.for_group(tests, args.group)
    store.write_notes(
        project,
        [test.decision(note_id, "snooze", **body, group=group) for test, group in groups.items()],
    )
    what = decisions.described(list(groups), next(iter(groups.values())))
    print(f"Snoozed {args.first} to {args.last} for {what}.")
    print(f"To undo it: tidegauge snooze --undo {note_id}")
    return 0
