"""tidegauge ack: say that someone is on an incident."""

from argparse import Namespace

from tidegauge.artifacts.invocation import name_of
from tidegauge.artifacts.manifest import Manifest
from tidegauge.commands import decisions
from tidegauge.gate.ledger import Ledger
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, inert


def run(project: Project, args: Namespace) -> int:
    ledger = Ledger.read(project, Manifest(project.manifest()))
    wanted = args.id.strip().lstrip("#").lower()
    episode = next((episode for episode in ledger.open_episodes() if episode.id == wanted), None)
    if not episode:
        raise CannotRun(f"no open incident has the id {wanted}; `tidegauge check` lists them")
    by = decisions.who(args)
    body = {"id": wanted, "by": by, "reason": args.reason, "at": ledger.about["now"]}
    ledger.write(project, [("ack", wanted, body)])
    print(inert(f"{by} is on incident {wanted}, of {name_of(episode.opener.table)}."))
    print("Its verdicts stay. Reminders stop, unless it recurs.")
    return 0
