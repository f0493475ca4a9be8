"""tidegauge report: one self-contained HTML page."""

import shlex
from argparse import Namespace

from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.project.tests import DECISION_KINDS, VOLUME_RULES, declared_and_broken
from tidegauge.report import cards, page
from tidegauge.text.display import plural
from tidegauge.text.errors import CannotRun

KINDS = (*DECISION_KINDS, "has_no_sequence_gaps", "has_no_time_gaps")


def run(project: Project, args: Namespace) -> int:
    if not args.output.parent.is_dir():
        raise CannotRun(f"--output: the folder {args.output.parent} does not exist")
    buckets = dict.fromkeys(VOLUME_RULES, cards.POINTS)
    drawn = {"points": cards.POINTS, "most_groups": 4}
    tests, broken = declared_and_broken(
        project, KINDS, required=False, buckets=buckets, history=True, progress=True, **drawn
    )
    nodes = project.selected_ids(required=not (tests or broken))
    shown = {*(nodes or []), *(test.answer["node_id"] for test in tests)}
    runs = [
        run
        for run in store.operate(project, "read_runs", newest=cards.POINTS, before=None)["rows"]
        if nodes is None or run["pipeline_name"] in shown
    ]

    options = f" --target {shlex.quote(project.target)}" if project.target else ""
    found = [cards.for_test(test, options) for test in tests] + cards.for_models(runs, tests)
    found += map(cards.for_broken, broken)
    args.output.write_text(page.render(project.settings.get("name", ""), found), encoding="utf-8")
    attention = sum(card.needs_attention for card in found)
    count = plural(len(tests) + len(broken), "test")
    print(f"Wrote {args.output}: {count}, {attention:,} needing attention.")
    return 0
