"""Holiday calendars, in the form that the package reads and stores."""

import datetime as dt
import warnings
from collections.abc import Iterable, Set
from typing import TypedDict

import holidays

from tidegauge.text.errors import CannotRun

EPOCH = dt.date(1970, 1, 1)
YEARS_AHEAD = 10
# A calendar explains a table's empty days if this many, and this share of them, are its holidays,
# and they outnumber its holidays that had rows by this factor.
FEWEST_EMPTY_HOLIDAYS = 4
LEAST_HOLIDAY_SHARE = 0.75
EMPTY_PER_BUSY_HOLIDAY = 4
# A country with regions is likelier than a small territory that fits one day better.
REGIONS_BONUS = 1.5


class Calendar(TypedDict):
    """Holidays as days since 1970, and the last day that it covers."""

    days: list[int]
    through: int


def _holidays(country: str, region: str | None, years: Iterable[int]) -> set[dt.date]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some countries warn of years they only estimate
        return set(holidays.country_holidays(country, region, years))


def calendar(code: str) -> Calendar:
    """The public holidays of a country or region (US, DE-BY)."""
    country, _, region = code.partition("-")
    last_year = dt.date.today().year + YEARS_AHEAD
    try:
        dates = _holidays(country, region or None, range(EPOCH.year, last_year + 1))
    except NotImplementedError:
        hint = "try one such as US or DE-BY"
        if (regions := holidays.list_supported_countries().get(country)) is not None:
            hint = f"{country} has the regions {', '.join(regions) or '(none)'}"
        raise CannotRun(f'holidays: "{code}" is not a known country code; {hint}') from None
    return Calendar(
        days=sorted((date - EPOCH).days for date in dates),
        through=(dt.date(last_year, 12, 31) - EPOCH).days,
    )


def regions_with_more(code: str) -> list[str]:
    """The regions of a country that have a holiday this year which the whole country has not."""
    years = [dt.date.today().year]
    return [
        f"{code}-{region}"
        for region in holidays.list_supported_countries().get(code, [])
        if _holidays(code, region, years) - _holidays(code, None, years)
    ]


def explaining(empty: Set[dt.date], busy: Set[dt.date]) -> str | None:
    """The country or region whose holidays best match the days on which a table was `empty`."""
    if len(empty) < FEWEST_EMPTY_HOLIDAYS:
        return None
    years, scores = {day.year for day in empty}, {}
    fewest = max(FEWEST_EMPTY_HOLIDAYS, LEAST_HOLIDAY_SHARE * len(empty))
    for country, regions in holidays.list_supported_countries(include_aliases=False).items():
        if len(_holidays(country, None, years) & empty) < len(empty) / 2:
            continue
        for region in None, *regions:
            days = _holidays(country, region, years)
            hits, misses = len(days & empty), len(days & busy)
            if hits >= max(fewest, EMPTY_PER_BUSY_HOLIDAY * misses):
                code = f"{country}-{region}" if region else country
                scores[code] = hits - misses + REGIONS_BONUS * bool(regions)
    return max(scores, key=scores.__getitem__, default=None)
