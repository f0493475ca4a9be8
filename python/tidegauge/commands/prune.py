"""tidegauge prune: delete old history."""

from argparse import Namespace

from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text.display import plural


def run(project: Project, args: Namespace) -> int:
    answer = store.operate(project, "prune", keep=args.keep, nodes=project.selected_ids())
    removed = {table: count for table, count in answer["removed"].items() if count}
    parts = ", ".join(f"{count:,} from tidegauge_{table}" for table, count in removed.items())
    print(
        f"Removed {plural(sum(removed.values()), 'row')} older than {answer['before']} UTC"
        + (f": {parts}." if parts else ".")
    )
    return 0
