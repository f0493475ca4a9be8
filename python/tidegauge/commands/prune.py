"""tidegauge prune: delete old history."""

from argparse import Namespace

from tidegauge.display import plural
from tidegauge.project import Project


def run(project: Project, args: Namespace) -> int:
    [answer] = project.operate("prune", keep=args.keep, nodes=project.selected_ids())
    removed = {table: count for table, count in answer["removed"].items() if count}
    parts = ", ".join(f"{count:,} from tidegauge_{table}" for table, count in removed.items())
    print(
        f"Removed {plural(sum(removed.values()), 'row')} older than {answer['before']} UTC"
        + (f": {parts}." if parts else ".")
    )
    return 0
