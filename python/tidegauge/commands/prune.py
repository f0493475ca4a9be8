"""tidegauge prune: delete old history."""

from argparse import ArgumentParser, Namespace

from tidegauge.project import store
from tidegauge.project.project import Project


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--keep", required=True, metavar="DURATION", help='such as "90 days"')


def run(project: Project, args: Namespace) -> int:
    print(store.operate(project, "prune", keep=args.keep, nodes=project.selected_ids())["said"])
    return 0
