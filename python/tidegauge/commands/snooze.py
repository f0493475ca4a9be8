"""tidegauge snooze: exclude days without a change to the code."""

from argparse import Namespace

from tidegauge import decisions, store
from tidegauge.errors import CannotRun
from tidegauge.project import Project
from tidegauge.series import declared


def run(project: Project, args: Namespace) -> int:
    if args.list:
        return decisions.show(project, "snooze")
    if args.undo:
        return decisions.undo(project, "snooze", args.undo)
    if not args.first or not args.last:
        raise CannotRun("snooze needs --from and --to; both days are included")

    tests, note_id = declared(project, decisions.KINDS), store.new_id()
    body = {"from": str(args.first), "to": str(args.last), "reason": args.reason}
    store.write_notes(project, [test.note(note_id, "snooze", **body) for test in tests])
    print(f"Snoozed {args.first} to {args.last} for {decisions.described(tests)}.")
    print(f"To undo it: tidegauge snooze --undo {note_id}")
    return 0
