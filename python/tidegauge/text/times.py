"""Dates and times as people type them."""

import datetime as dt
import re

from dateutil import parser

UTC = dt.timezone.utc
HOUR = 3600
DAY = 24 * HOUR


def parse_time(value: str | dt.date) -> dt.datetime:
    """The moment that `value` names, in UTC unless it names a zone.

    Raises ValueError if it could mean two days, as 03/04/2024 does, or lacks a part.
    """
    # In GMT+0100 people mean an hour ahead, and dateutil would take it for an hour behind.
    text = re.sub(r"(?i)\s*(?:GMT|UTC) ?([-+][\d:]+)(?: \(.*\))?$", r" \1", str(value).strip())
    try:
        moment = (
            parser.isoparse(text) if re.match(r"\d{4}-\d\d-\d\d", text) else _parse_in_words(text)
        )
    except (ValueError, OverflowError):
        moment = _parse_in_words(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _parse_in_words(text: str) -> dt.datetime:
    """Read `text` two ways, with different defaults; they agree only if it is clear."""
    year_first = bool(re.match(r"\d{4}", text))
    try:
        one, other = (
            parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_known_zone)
            for default, dayfirst in (
                (dt.datetime(2000, 1, 1), False),
                (dt.datetime(2004, 3, 3), not year_first),
            )
        )
    except (ValueError, OverflowError):
        raise ValueError(f'"{text}" is not a date with a clear zone; write 2024-12-25') from None
    if one != other:
        raise ValueError(f'"{text}" could be more than one day; write it as 2024-12-25')
    return one


def _known_zone(name: str | None, offset: int | None) -> dt.tzinfo | None:
    if name and offset is None:
        raise ValueError(name)  # EST, IST and the like mean different things in different places
    return None if offset is None else dt.timezone(dt.timedelta(seconds=offset))


def from_seconds(seconds: float) -> dt.datetime:
    """Seconds since 1970 as a time without a zone."""
    return dt.datetime(1970, 1, 1) + dt.timedelta(seconds=seconds)
