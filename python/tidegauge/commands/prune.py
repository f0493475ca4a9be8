"""tidegauge prune: delete old history."""

from argparse import Namespace

from tidegauge.project import store
from tidegauge.project.project import Project


def run(project: Project, args: Namespace) -> int:
    print(store.operate(project, "prune", keep=args.keep, nodes=project.selected_ids())["said"])
    return 0
