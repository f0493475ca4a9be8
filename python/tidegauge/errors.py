"""How the command tells users that something is amiss."""

import sys


class CannotRun(Exception):
    """Something stopped the work. Its text is one line that names the cause."""


def notify(text: str) -> None:
    print(f"tidegauge: {text.rstrip('.')}.", file=sys.stderr)
