"""tidegauge report: one self-contained HTML page."""

import shlex
from argparse import Namespace

from tidegauge import store
from tidegauge.display import plural
from tidegauge.errors import CannotRun
from tidegauge.project import Project
from tidegauge.report import cards, page
from tidegauge.series import declared

KINDS = (
    "volume",
    "freshness",
    "has_no_sequence_gaps",
    "has_no_time_gaps",
    "run_anomaly",
    "metrics",
)


def run(project: Project, args: Namespace) -> int:
    if not args.output.parent.is_dir():
        raise CannotRun(f"--output: the folder {args.output.parent} does not exist")
    buckets = dict.fromkeys(["auto", "fitted", "fixed"], cards.POINTS)
    tests = declared(
        project, KINDS, required=False, buckets=buckets, history=True, charts=True, most_groups=4
    )
    nodes = project.selected_ids(required=not tests)
    shown = {*(nodes or []), *(test.answer["node_id"] for test in tests)}
    runs = [
        run
        for run in store.read(project, "runs", newest=cards.POINTS, before=None)
        if nodes is None or run["pipeline_name"] in shown
    ]

    options = f" --target {shlex.quote(project.target)}" if project.target else ""
    found = [cards.for_test(test, options) for test in tests] + cards.for_models(runs, tests)
    args.output.write_text(page.render(project.settings.get("name", ""), found), encoding="utf-8")
    attention = sum(card.needs_attention for card in found)
    print(f"Wrote {args.output}: {plural(len(tests), 'test')}, {attention:,} needing attention.")
    return 0
