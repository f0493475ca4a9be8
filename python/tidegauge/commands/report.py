"""tidegauge report: one self-contained HTML page."""

import contextlib
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tidegauge.artifacts.files import NotOurs
from tidegauge.artifacts.invocation import Invocation
from tidegauge.artifacts.manifest import Manifest
from tidegauge.artifacts.secrets import values_of
from tidegauge.gate import checking
from tidegauge.project.project import Project
from tidegauge.report import charts, coverage, offers, page, replay
from tidegauge.report.cards import UNJUDGED
from tidegauge.report.results import Cards
from tidegauge.text.display import plural
from tidegauge.text.errors import CannotRun


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        default="tidegauge-report.html",
        metavar="FILE",
        help="default: %(default)s",
    )
    add(
        "--backtest",
        action="store_true",
        help="chart the past by replaying the tests, which reads their tables again",
    )


def run(project: Project, args: Namespace) -> int:
    if not args.output.parent.is_dir():
        raise CannotRun(f"--output: the folder {args.output.parent} does not exist")
    selected = checking.selected_ids(project)
    tracker, timing = checking.from_store(project, charts.POINTS)
    if args.backtest:
        tracker.records.points = replay.points(project, tracker.records.points)

    options = offers.options_of(project)
    cards = Cards(tracker, timing, options).all(selected)
    incidents = page.incidents_with_cards(tracker.open, cards)
    tables = None if selected is None else selected | {card.node_id for card in cards}
    covered = coverage.of(tracker, cards, tables, options)
    secrets = _values_of_vars(project, tracker.manifest)
    html = page.render(
        project.settings.get("name", ""), cards, incidents, covered, options, secrets
    )
    args.output.write_text(html, encoding="utf-8", errors="replace")

    own = [card for card in cards if card.is_test]
    attention = sum(card.needs_attention for card in cards)
    said = f"{plural(len(own), 'test')}, {attention:,} needing attention"
    said += f", in {plural(len(incidents), 'incident')}" if incidents else ""
    unjudged = sum(card.status in UNJUDGED for card in own)
    print(f"Wrote {args.output}: {said}{f'; {unjudged:,} not judged' if unjudged else ''}.")
    return 0


def _values_of_vars(project: Project, manifest: Manifest) -> set[str]:
    """Those of this command and of dbt's last invocation, but for the names of tables, which
    sentences and queries need."""
    given = values_of(project.given_vars)
    with contextlib.suppress(NotOurs, OSError):
        given |= values_of(Invocation.read(project.run_results).args.get("vars"))
    names = {
        name
        for node in manifest.nodes.values()
        for name in (node.database, node.schema, node.name, node.alias, node.identifier)
    }
    return given - names
