"""Holiday calendars, in the form that the package reads and stores."""

import datetime as dt
import warnings

import holidays

from tidegauge.text import Json
from tidegauge.text.errors import CannotRun

EPOCH = dt.date(1970, 1, 1)
YEARS_AHEAD = 10


def calendar(code: str) -> Json:
    """The public holidays of a country or region (US, DE-BY), as days since 1970."""
    country, _, region = code.partition("-")
    last_year = dt.date.today().year + YEARS_AHEAD
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # some countries warn of years they only estimate
            dates = holidays.country_holidays(country, region or None, range(1970, last_year + 1))
    except NotImplementedError:
        regions = holidays.list_supported_countries().get(country)
        hint = (
            f"{country} has the regions {', '.join(regions) or '(none)'}"
            if regions is not None
            else ""
        )
        raise CannotRun(
            f'holidays: "{code}" is not a known country code;'
            f" {hint or 'try one such as US or DE-BY'}"
        ) from None
    return {
        "days": sorted((date - EPOCH).days for date in dates),
        "through": (dt.date(last_year, 12, 31) - EPOCH).days,
    }


def regions_with_more(code: str) -> list[str]:
    """The regions of a country that have a holiday this year which the whole country has not."""
    year = dt.date.today().year
    regions = holidays.list_supported_countries().get(code, [])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [
            f"{code}-{region}"
            for region in regions
            if holidays.country_holidays(code, region, year).keys()
            - holidays.country_holidays(code, None, year).keys()
        ]
