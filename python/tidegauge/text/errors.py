"""The command's errors and notices."""

import re
import sys


class CannotRun(Exception):
    """Something stopped the work. Its text is one line that names the cause."""


def inert(text: str) -> str:
    """Text with each character that a terminal would obey spelt out, as \\x1b."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def without_stack(error: str) -> str:
    """An error of dbt's, up to the macros that led to it."""
    return re.split(r"> (?:in|called by) macro|\n *\(in |\n +0: ", error)[0]


def notify(text: str) -> None:
    print(f"tidegauge: {inert(text).rstrip('.!')}.", file=sys.stderr)
