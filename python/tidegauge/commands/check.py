"""tidegauge check: give an invocation's artifacts an exit code."""

from argparse import Namespace

from tidegauge.gate import checking
from tidegauge.gate.formats import FORMATS, Outcome
from tidegauge.gate.ledger import Ledger
from tidegauge.judging import slow
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, notify


def run(project: Project, args: Namespace) -> int:
    flags = slow.Limits(args.warn_z, args.fail_z, args.warn_seconds, args.fail_seconds)
    found = checking.check(project, args.run_results, args.history, flags)
    ledger = Ledger(found.manifest, found.earlier, found.present)
    if args.history:
        ledger.about = {"folder": args.history}
    elif project.folder:
        # An incident's id is a convenience, and must not change the exit code.
        try:
            ledger = Ledger.read(project, found.manifest, found.present)
            if ledger.about["recording"]:
                ledger.write(project)
        except CannotRun as error:
            if found.incidents:
                notify(f"the ids of incidents may change: {error}")
    ledger.name(found.incidents)

    outcome = Outcome(
        found.invocation, found.checked, found.incidents, found.notices, args.warn_error
    )
    print(FORMATS[args.format](outcome))
    if found.crashed:
        raise CannotRun(f"{found.invocation.described} stopped on an error; see {project.log_file}")
    return int(outcome.failed)
