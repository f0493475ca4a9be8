"""News in words, within a service's size, and with nothing in it that a service would obey."""

import re
import shlex
from dataclasses import dataclass

from tidegauge.alerts.news import ENDED, OPENED, STILL_OPEN, News
from tidegauge.artifacts.invocation import name_of
from tidegauge.gate.endings import KINDS, REPAIRED
from tidegauge.gate.streaks import Streak
from tidegauge.text.display import distinct, minute, plural, printable, shortened

MOST_NAMED, MOST_GAINED = 10, 3
SHORTEST_LINE, LONGEST_LINE = 80, 300
LONGEST_TITLE = 150
GAP = "\N{ZERO WIDTH SPACE}"
# What a service would turn into a mention or a link, and what is written in its place.
ESCAPES = {
    r"<(?=[^\s\d=>])": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
    r"@(?=\S)": f"@{GAP}",
    r"(?<=\w):(?=//)|(?<=mailto):": f":{GAP}",
    r"\](?=[(\[:])": f"]{GAP}",
}
# A chat service may take any name with a dot for a site, and any after # for a channel.
CHAT_ESCAPES = {r"(?<=\w)\.(?=[^\W\d_]{2})": f"{GAP}.", r"#(?=\w)": f"#{GAP}"}
# Programs and mail filters match names such as raw.orders, so there only the likely sites go.
DOMAINS = "com|net|org|app|dev|info|biz|xyz|top|shop|store|site|online|link|example|[a-z]{2}"
OTHER_ESCAPES = {rf"(?<=\bwww)\.|(?<=\w)\.(?=[a-z]{{2,}}/|(?:{DOMAINS})\b)": f"{GAP}."}
ADDRESS = r"([\w.+-]{1,64}@(?!everyone|here)[\w-]{1,63}(?:\.[\w-]{1,63})+(?![\w/:]))"


@dataclass
class Message:
    news: News
    title: str
    body: str
    is_sent: bool = False

    @property
    def notify_type(self) -> str:
        """As Apprise names them."""
        return {"ended": "success", "warn": "warning", "fail": "failure"}[self.news.state]


def write(news: News, report_url: str | None, target: str | None) -> Message:
    """A message always has the cause, the count of results that it leaves out, and how to act. Then
    it takes what fits: first the new results, then the incident's facts, then its other results."""
    incident, destination = news.incident, news.destination
    gap, room = "\n\n" if destination.is_teams else "\n", destination.room
    actions = [] if news.change == ENDED else _actions(news, report_url, target)
    while sum(map(len, actions)) > room // 2:
        actions.pop(0)

    cause, status, facts = _ended(news) if news.change == ENDED else _open(news)
    lead = incident.lead if incident.members else None
    new = [one for one in news.new if one is not lead]
    known = [] if news.change == ENDED else [one for one in incident.flagged[1:] if one not in new]
    others = [*new, *known]
    named = [_named(news, one) for one in others[: MOST_NAMED - 1]]
    reserved = [*actions, _unnamed(len(others))] if others else actions
    room -= sum(len(text + gap) for text in reserved)

    def line(text: str, longest: int = LONGEST_LINE) -> str:
        return shortened(as_text(text, destination.is_chat), longest)

    status, facts = ([line(text) for text in part] for part in (status, facts))
    spare = room - sum(len(text + gap) for text in status + facts)
    share = min(max(spare // (len(named) + 1) - len(gap), SHORTEST_LINE), LONGEST_LINE)
    named = [line(text, share) for text in named]
    spare -= sum(len(text + gap) for text in named)
    cause = line(cause, max(spare, min(room, share)))
    room -= len(cause)
    kept: dict[str, list[str]] = {"status": [], "named": [], "facts": []}
    parts = (
        ("status", status),
        ("named", named[: len(new)]),
        ("facts", facts),
        ("named", named[len(new) :]),
    )
    for part, texts in parts:
        for text in texts:
            if len(gap + text) <= room:
                kept[part].append(text)
                room -= len(gap + text)
    if unnamed := len(others) - len(kept["named"]):
        kept["named"].append(_unnamed(unnamed))

    title = line(
        f"{name_of(incident.node_id)}: {news.state} (tidegauge {incident.id})", LONGEST_TITLE
    )
    body = [cause, *kept["status"], *kept["named"], *kept["facts"], *actions]
    return Message(news, title, gap.join(body))


def _actions(news: News, report_url: str | None, target: str | None) -> list[str]:
    id_, options = news.incident.id, ["--target", target] if target else []
    link = [f"{report_url.partition('#')[0]}#{id_}"] if report_url else []
    command = f"To take it: {shlex.join(['tidegauge', 'ack', id_, *options])}"
    return link if news.incident.ack else [*link, command]


def _open(news: News) -> tuple[str, list[str], list[str]]:
    """Its first sentence, what has changed for that one, and the facts."""
    incident, status = news.incident, []
    if news.change == STILL_OPEN:
        status = ["It is still open."]
    elif news.notified.has(incident.lead) and (gained := news.gained(incident.lead)):
        status = [
            "This is new in it." if one == incident.lead.last.message else f"New: {one}"
            for one in gained[:MOST_GAINED]
        ]
        if unnamed := gained[MOST_GAINED:]:
            status.append(f"And {plural(len(unnamed), 'more new finding')}.")
    elif incident.lead in news.new and news.notified.has(incident.lead):
        status = ["It was accepted, and is flagged again."]
    elif news.change != OPENED and incident.lead in news.new:
        status = [
            "It now fails." if incident.lead.key in news.notified.levels else "This is new in it."
        ]
    return incident.message, status, incident.facts


def _ended(news: News) -> tuple[str, list[str], list[str]]:
    incident = news.incident
    if not incident.members:
        return f"Ended: {news.notified.message}", ["Its runs are no longer in the store."], []
    endings = sorted(news.endings, key=lambda ending: KINDS.index(ending.kind))
    unrepaired = [ending for ending in endings if ending.kind != REPAIRED]
    status = distinct(ending.sentence for ending in unrepaired or endings)[:MOST_NAMED]
    facts = [] if incident.since is None else [f"It was open since {minute(incident.since)}."]
    return f"Ended: {incident.message}", status, facts


def _named(news: News, member: Streak) -> str:
    if not member.is_open:
        return f"No longer flagged: {member.last.sentence}"
    if news.change == OPENED or member not in news.new:
        return member.last.sentence
    if news.notified.has(member):
        gained = news.gained(member)
        more = f", with {len(gained) - 1} more" if gained[1:] else ""
        return f"New{more}: {gained[0]}" if gained else f"Flagged again: {member.last.sentence}"
    return f"{'Now fails' if member.key in news.notified.levels else 'New'}: {member.last.sentence}"


def _unnamed(count: int) -> str:
    return f"And {plural(count, 'more result')}."


def as_text(text: str, is_chat: bool = True) -> str:
    """On one line, and unable to mention anyone or to be a link. Outside chat, an email address is
    left whole."""
    text = " ".join(printable(text).split())
    parts = [text] if is_chat else re.split(ADDRESS, text)
    for pattern, escaped in (ESCAPES | (CHAT_ESCAPES if is_chat else OTHER_ESCAPES)).items():
        parts[::2] = [re.sub(pattern, escaped, part, flags=re.IGNORECASE) for part in parts[::2]]
    return "".join(parts)
