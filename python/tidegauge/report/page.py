"""Write cards as one page, with its styles, scripts and data inside it."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2

from tidegauge import __version__
from tidegauge.report.cards import STATUSES, Card
from tidegauge.text.times import UTC, from_seconds

HERE = Path(__file__).parent


def render(project: str, cards: Sequence[Card]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["minute"] = lambda seconds: f"{from_seconds(seconds):%a %Y-%m-%d %H:%M} UTC"
    ordered = sorted(
        cards, key=lambda card: (STATUSES.index(card.status), -card.severity, card.title, card.name)
    )
    counts = Counter(card.status for card in cards)
    return environment.get_template("page.html").render(
        project=project,
        version=__version__,
        written=dt.datetime.now(UTC).timestamp(),
        counts={status: counts[status] for status in STATUSES if counts[status]},
        sections={
            "Needs attention": [card for card in ordered if card.needs_attention],
            "Tests": [card for card in ordered if not card.needs_attention and card.kind != "runs"],
            "Models": [
                card for card in ordered if not card.needs_attention and card.kind == "runs"
            ],
        },
        asset=lambda name: (HERE / name).read_text(encoding="utf-8"),
    )
