"""Any value in dbt's --vars may be a password, and a warehouse's error may quote it.

The hook masks the same values in the errors that it stores (macros/host/results.sql), even inside a
longer word.
"""

import re
from collections.abc import Callable, Collection

from tidegauge.artifacts.manifest import leaves

SHORTEST = 6


def values_of(variables: object) -> set[str]:
    """The texts in some --vars, but for our own vars, short values and dates."""
    given = variables if isinstance(variables, dict) else {}
    theirs = [value for name, value in given.items() if not name.startswith("tidegauge_")]
    texts = {" ".join(str(one).split()) for one in leaves(theirs) if isinstance(one, str | int)}
    long = {text for text in texts if len(text) >= SHORTEST}
    return {text for text in long if not re.fullmatch(r"\d{4}-\d\d-\d\d[\d :T]*", text)}


def masker(secrets: Collection[str]) -> Callable[[str], str]:
    words = "|".join(map(re.escape, sorted(secrets, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<!\w)(?:{words})(?!\w)")
    return lambda text: pattern.sub("*****", text)
