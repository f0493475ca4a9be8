"""tidegauge check: give an invocation's artifacts an exit code, or list the open incidents."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from tidegauge.artifacts.invocation import name_of
from tidegauge.commands import options
from tidegauge.gate import checking, records
from tidegauge.gate.formats import FORMATS, Outcome
from tidegauge.gate.streaks import Event
from tidegauge.gate.tracker import Tracker
from tidegauge.gate.verdicts import USUALLY_PRINTED, Checked
from tidegauge.judging import slow
from tidegauge.project import findings
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, notify


def add_options(parser: ArgumentParser) -> None:
    options.add_run_results(parser)
    add = parser.add_argument
    add(
        "--history",
        type=Path,
        metavar="DIR",
        help="earlier run_results.json files, to use in place of the store",
    )
    options.add_format(parser, FORMATS)
    add("--open", action="store_true", help="list the store's open incidents, of any invocation")
    add("--warn-error", action="store_true", help="exit 1 on a warning too")
    limits = parser.add_argument_group("limits for models that have no run_anomaly test")
    add_limit = partial(limits.add_argument, type=options.positive)
    add_limit(
        "--warn-z",
        metavar="Z",
        help=f"warn from this duration_z (default: {slow.WARN_Z}, with floors)",
    )
    add_limit("--fail-z", metavar="Z", help="fail from this duration_z (default: never)")
    add_limit("--warn-seconds", metavar="S", help="warn from this duration")
    add_limit("--fail-seconds", metavar="S", help="fail from this duration")


def run(project: Project, args: Namespace) -> int:
    if args.open:
        return _list_open(project, args)
    found, stored = checking.load(project, args.run_results), records.Records()
    if not args.history and (project.folder or project.project_dir):
        try:
            stored = records.read(project, found.manifest)
        except CannotRun as error:
            # Durations decide the exit code. An incident's id is a convenience.
            if found.invocation.durations().keys() & {one.unique_id for one in found.ran}:
                raise
            if any(event.is_flagged for event in found.events):
                notify(f"the ids of incidents may change: {error}")
    flags = slow.Limits(args.warn_z, args.fail_z, args.warn_seconds, args.fail_seconds)
    tracker = checking.track(found, stored, flags, args.history)
    _save(project, tracker)
    incidents = tracker.touched_by(found.events)

    outcome = Outcome(found.invocation, found.checked, incidents, found.notices, args.warn_error)
    print(FORMATS[args.format](outcome))
    if found.crashed:
        raise CannotRun(f"{found.invocation.described} stopped on an error; see {project.log_file}")
    return int(outcome.failed)


def _list_open(project: Project, args: Namespace) -> int:
    if args.run_results or args.history:
        raise CannotRun("--open reads the store, so it takes neither RUN_RESULTS nor --history")
    selected, (tracker, _) = checking.selected_ids(project), checking.from_store(project)
    _save(project, tracker)
    incidents = [one for one in tracker.open if selected is None or selected & set(one.results)]
    checked = [_checked(member.last) for incident in incidents for member in incident.flagged]
    outcome = Outcome(None, checked, incidents, [], args.warn_error)
    print(FORMATS[args.format](outcome))
    return int(outcome.failed)


def _checked(event: Event) -> Checked:
    id_, status = event.result, event.status
    messages = [finding["message"] for finding in event.findings[:USUALLY_PRINTED]] or [
        event.message
    ]
    checked = Checked(id_, name_of(id_), id_.split(".")[0], status, event.level, None, messages)
    checked.node_id = event.table
    checked.findings = [findings.public(finding) for finding in event.findings]
    return checked


def _save(project: Project, tracker: Tracker) -> None:
    if tracker.records.target and tracker.records.target.is_recording:
        try:
            tracker.save(project)
        except CannotRun as error:
            if tracker.open:
                notify(f"the ids of incidents may change: {error}")
