"""Numbers and tables for the terminal."""

import math
from collections.abc import Iterable, Sequence

from tabulate import tabulate

from tidegauge.text.errors import inert


def number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.4g}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 3] + "..."


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that are empty in every row are left out."""
    rows = list(rows)
    shown = [i for i in range(len(headers)) if any(row[i] != "" for row in rows)]
    cells = [[inert(str(row[i])) for i in shown] for row in rows]
    print(tabulate(cells, [headers[i] for i in shown], disable_numparse=True))
