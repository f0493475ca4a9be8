"""Numbers and tables for the terminal."""

import math
import re
from collections.abc import Iterable, Sequence

from tabulate import tabulate

from tidegauge.text.errors import inert
from tidegauge.text.times import from_seconds

LONGEST_MESSAGE = 2000


def number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.4g}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def minute(seconds: float) -> str:
    return f"{from_seconds(seconds):%a %Y-%m-%d %H:%M} UTC"


def some(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def printable(text: str) -> str:
    """Without terminal colours, or characters that XML forbids."""
    return re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "", text)


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 3] + "..."


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that are empty in every row are left out."""
    rows = list(rows)
    shown = [i for i in range(len(headers)) if any(row[i] != "" for row in rows)]
    cells = [[inert(str(row[i])) for i in shown] for row in rows]
    print(tabulate(cells, [headers[i] for i in shown], disable_numparse=True))


def markdown_text(text: str) -> str:
    """Text that stays text in a comment: it mentions nobody, and is no link, issue or emoji."""
    plain = (
        " ".join(printable(text).split())[:LONGEST_MESSAGE]
        .replace("&", "&amp;")
        .replace("<", "&lt;")
    )
    live = r"@|#(?=\w)|!(?=\d)|:(?=//|[a-z_+-][\w+-]*:)|\bwww(?=\.)|\bGH-(?=\d)"
    plain = re.sub(live, r"\g<0>&#8203;", plain, flags=re.IGNORECASE)
    return re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain)


def csv_text(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, and may skip spaces to find it."""
    return f"'{text}" if re.match(r"[\t\r\n]|\s*[-=+@]", text) else text


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
