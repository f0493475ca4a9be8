"""tidegauge ack: say that someone is on an incident."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from tidegauge.artifacts.invocation import name_of
from tidegauge.commands import options
from tidegauge.gate import checking
from tidegauge.gate.incidents import Ack
from tidegauge.gate.notes import ACK
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, inert


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="as check, notify and the report show it")
    options.add_reason_and_author(parser)


def run(project: Project, args: Namespace) -> int:
    tracker, _ = checking.from_store(project)
    wanted = args.id.strip().lstrip("#").lower()
    incident = next((incident for incident in tracker.open if incident.id == wanted), None)
    if not (incident and tracker.records.target):
        raise CannotRun(
            f"no open incident has the id {wanted}; `tidegauge check --open` lists them"
        )
    by = options.author(args)
    ack = Ack(by, args.reason, tracker.records.target.now)
    body = {"id": wanted, **asdict(ack), "subjects": sorted(tracker.failing_subjects(incident))}
    tracker.save(project, [(ACK, wanted, body)])
    print(inert(f"{by} is on incident {wanted}, of {name_of(incident.node_id)}."))
    print("Its verdicts stay. Reminders stop, unless a new failure joins it.")
    return 0
