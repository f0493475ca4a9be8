"""Write cards as one page, with its styles, scripts and data inside it."""

import re
import shlex
import time
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from tidegauge import __version__
from tidegauge.artifacts.secrets import masker
from tidegauge.gate.incidents import Incident
from tidegauge.report.cards import STATUSES, UNJUDGED, Card
from tidegauge.report.coverage import Coverage
from tidegauge.text.display import minute, plural

HERE = Path(__file__).parent
LARGEST = 9_500_000
# How many findings and charts a card shows, in turn until the page is small enough.
ALLOWANCES = (20, 10, 5, 3, 2, 1)


def incidents_with_cards(
    incidents: Sequence[Incident], cards: Sequence[Card]
) -> list[tuple[Incident, list[Card]]]:
    """Those that need attention, the worst first."""
    by_id, listed = {card.id: card for card in cards if card.needs_attention}, []
    for incident in incidents:
        if own := [by_id[m.first.result] for m in incident.flagged if m.first.result in by_id]:
            if len({card.node_id for card in own if card.node_id.startswith("source.")}) > 1:
                # The tables of one source are peers, so the worst leads.
                own.sort(key=lambda card: -card.severity * card.node_id.startswith("source."))
            listed.append((incident, own))
    return sorted(listed, key=lambda one: (one[0].level, -max(card.severity for card in one[1])))


def render(
    project: str,
    cards: Sequence[Card],
    incidents: Sequence[tuple[Incident, Sequence[Card]]],
    coverage: Coverage,
    options: Sequence[str],
    secrets: Collection[str],
) -> str:
    """None of the `secrets` is in it, even where an error or a query quotes one."""
    masked = masker(secrets)

    def prose(text: str) -> Markup:
        """Text whose backticks mark code."""
        return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(masked(text)))))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(minute=minute, plural=plural, prose=prose, masked=masked)
    rest = [card for card in cards if not card.needs_attention]
    judged = sorted((card for card in rest if card.status not in UNJUDGED), key=lambda c: c.title)
    counts = {
        "test": Counter(card.status for card in cards if card.is_test),
        "model": Counter(card.status for card in cards if card.kind == "runs"),
    }
    template = environment.get_template("page.html")
    for allowance in ALLOWANCES:
        page = template.render(
            project=project,
            version=__version__,
            written=time.time(),
            counts={
                noun: {status: own[status] for status in STATUSES if own[status]}
                for noun, own in counts.items()
                if own
            },
            incidents=incidents,
            coverage=coverage,
            statuses=STATUSES,
            allowance=allowance,
            stopped=[card for card in cards if card.has_stopped],
            snoozed=[card for card in cards if card.status == "snoozed"],
            is_recorded=any(card.when for card in cards),
            sections={
                "Not judged": [card for card in rest if card.status in UNJUDGED],
                "Tests": [card for card in judged if card.is_test],
                "Models": [card for card in judged if not card.is_test],
            },
            ack=lambda id_: shlex.join(["tidegauge", "ack", id_, *options]),
            asset=lambda name: (HERE / name).read_text(encoding="utf-8"),
        )
        if len(page.encode(errors="replace")) <= LARGEST:
            break
    return page
