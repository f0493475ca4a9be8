"""Where messages go. A URL is a secret, so a destination is known by its number and a digest."""

import hashlib
import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tidegauge.artifacts.manifest import Manifest
from tidegauge.gate.incidents import Incident
from tidegauge.gate.streaks import Streak
from tidegauge.text.errors import CannotRun

# Within one block of Slack's, and for a dry run that names no service.
PLAIN_LIMIT = 2900
LEVELS = frozenset(["fail", "warn"])


@dataclass(frozen=True)
class Destination:
    """`tags` is None for one that takes every incident. `service` is Apprise's."""

    name: str
    key: str
    tags: frozenset[str] | None
    service: Any = None

    @property
    def room(self) -> int:
        """How long a message may be. Escaping for Markdown or HTML takes the rest."""
        limit: int = self.service.body_maxlen if self.service else PLAIN_LIMIT
        is_marked_up = self.service and self.service.notify_format != "text"
        return min(limit * 4 // 5 if is_marked_up else limit, PLAIN_LIMIT)

    @property
    def is_teams(self) -> bool:
        return type(self.service).__name__ == "NotifyWorkflows"

    @property
    def is_pagerduty(self) -> bool:
        return type(self.service).__name__ == "NotifyPagerDuty"

    @property
    def is_chat(self) -> bool:
        """Any service but a webhook or mail."""
        plain = ("NoneType", "NotifyJSON", "NotifyXML", "NotifyForm", "NotifyEmail")
        return type(self.service).__name__ not in plain

    def takes_level(self, level: str) -> bool:
        return not self.tags or level in (self.tags & LEVELS or LEVELS)

    @property
    def takes_any_owner(self) -> bool:
        """One of --to does, and so does an entry whose only tags are levels."""
        return self.tags is None or bool(self.tags and self.tags <= LEVELS)

    def is_for(self, label: str) -> bool:
        """Apprise reads `Data Team=URL` as two tags."""
        names, words = (self.tags or frozenset()) - LEVELS, re.findall(r"[^\W_]+", label.casefold())
        return _plain(label) in names or (bool(words) and names.issuperset(words))

    @property
    def has_title(self) -> bool:
        return not self.service or self.service.title_maxlen > 0


class _WarningCounter(logging.Handler):
    """Apprise's warnings quote the URL that it cannot read, so they are counted and never shown."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


def load(urls: Sequence[str], config: Path | None, required: bool) -> list[Destination]:
    """Those of --to and --config, or with neither those of the environment."""
    given = urls if urls or config else [os.environ.get("TIDEGAUGE_NOTIFY", "")]
    each = [
        url for text in given for url in re.split(r"[\s,;]+(?=[\w.+-]+://)", text.strip()) if url
    ]
    if not (each or config):
        if required:
            raise CannotRun("name a destination with --to, --config or TIDEGAUGE_NOTIFY")
        return [Destination("any destination", "", None)]
    try:
        import apprise
    except ImportError:
        raise CannotRun(
            "notify needs Apprise; install dbt-tidegauge with its [notify] extra"
        ) from None

    warnings, logger = _WarningCounter(logging.WARNING), logging.getLogger("apprise")
    logger.handlers, logger.propagate = [warnings], False
    services: list[tuple[Any, frozenset[str] | None]] = []
    for number, url in enumerate(each, 1):
        if not (service := apprise.Apprise.instantiate(url)):
            raise CannotRun(f"destination {number} is not a URL that Apprise can use")
        services.append((service, None))
    if config:
        if not config.is_file():
            raise CannotRun(f"--config: {config} is not a file")
        warnings.count, listed = 0, apprise.AppriseConfig()
        is_read = listed.add_config(config.read_text(encoding="utf-8-sig", errors="replace"))
        entries = list(apprise.Apprise(listed)) if is_read else []
        if warnings.count or not entries:
            cause = (
                "an entry that Apprise cannot use" if entries else "no entry that Apprise can use"
            )
            raise CannotRun(f"{config} has {cause}; `apprise --dry-run --config` says why")
        services += [(one, frozenset(_plain(str(tag)) for tag in one.tags)) for one in entries]

    return [
        Destination(
            f"destination {number} ({service.service_name})",
            hashlib.sha256(service.url(privacy=False).encode()).hexdigest()[:16],
            tags,
            service,
        )
        for number, (service, tags) in enumerate(services, 1)
    ]


def route_members(
    incidents: Iterable[Incident], manifest: Manifest, destinations: Sequence[Destination]
) -> dict[Streak, set[str]]:
    """Each result goes by its own owners, group and tags."""
    return {
        member: route(
            member.worst, manifest.labels(member.first.result, member.first.table), destinations
        )
        for incident in incidents
        for member in incident.members
    }


def route(level: str, labels: Sequence[str], destinations: Sequence[Destination]) -> set[str]:
    """The keys of the destinations that take a result. The tags `fail` and `warn` narrow an entry
    to that level. An entry with no tag takes what no tagged entry takes."""
    fitting = [one for one in destinations if one.takes_level(level)]
    every = {one.key for one in fitting if one.takes_any_owner}
    tagged = {one.key for one in fitting if any(map(one.is_for, labels))}
    return every | (tagged or {one.key for one in destinations if one.tags == frozenset()})


def unmatched(owners: Iterable[str], destinations: Sequence[Destination]) -> list[str]:
    """The owners that no tag matches, if any entry has such tags."""
    tagged = [one for one in destinations if one.tags and one.tags - LEVELS]
    return sorted({name for name in owners if tagged and not any(d.is_for(name) for d in tagged)})


def _plain(name: str) -> str:
    """A tag can hold few signs, so `Data Team`, `@data-team` and `data_team` are one name."""
    return re.sub(r"[\W_]", "", name.casefold())
