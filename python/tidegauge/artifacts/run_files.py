"""Read the runs of pipelines outside dbt, from JSON or JSON Lines."""

import datetime as dt
import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

from tidegauge.artifacts.files import NotOurs
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun, notify
from tidegauge.text.times import UTC, parse_time

LONGEST_RUN_SECONDS = 1e9
MOST_ROWS = 9e18  # a bigint
NEEDED = ("run_id", "pipeline_name", "start_time", "status")
OPTIONAL = (
    "end_time",
    "duration_seconds",
    "rows_processed",
    "rows_rejected",
    "null_rate",
    "null_rate_max",
)
FIELDS = {name.replace("_", ""): name for name in NEEDED + OPTIONAL}
STATUSES = {
    **dict.fromkeys(["success", "succeeded", "successful", "ok"], "success"),
    **dict.fromkeys(["failed", "fail", "failure", "error"], "failed"),
    **dict.fromkeys(["skipped", "skip"], "skipped"),
}


class RunRow(TypedDict, total=False):
    """A run as the macro _store_runs takes it. Only a run of dbt's has the last seven."""

    run_id: str
    pipeline_name: str
    start_time: dt.datetime
    status: str
    duration_seconds: float | None
    rows_processed: int | None
    rows_rejected: int | None
    null_rate_max: float | None
    database: str | None
    source_schema: str | None
    invocation_id: str
    rows_affected: int | None
    full_refresh: bool
    message: str | None
    sql: str | None


def has_more_runs_than(text: str, count: int) -> bool:
    """Whether a file's text has more runs than this, found without parsing it."""
    keys = re.finditer(r'"run[ _-]?id"\s*:', text, re.IGNORECASE)
    return next(islice(keys, count, None), None) is not None


def runs_in(path: Path, values: list[Any]) -> Iterator[RunRow]:
    """The file holds runs one to a line, as a list, or as a list under "runs"."""
    if len(values) == 1 and isinstance(values[0], dict) and "runs" in values[0]:
        values = [values[0]["runs"]]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    keys = {key for item in items if isinstance(item, dict) for key in item}
    names = {key: FIELDS.get(re.sub(r"[\s_-]", "", key.lower())) for key in keys}
    if not {"run_id", "pipeline_name"} & set(names.values()):
        raise NotOurs(f"{path} holds neither dbt's run results nor runs with {', '.join(NEEDED)}")
    if unknown := sorted(key for key, name in names.items() if not name):
        notify(f"{path}: ignored the keys {', '.join(unknown[:10])}")

    for position, item in enumerate(items, 1):
        try:
            if not isinstance(item, dict):
                raise ValueError("it is not an object")
            given = (
                (names[key], v.strip() if isinstance(v, str) else v) for key, v in item.items()
            )
            yield _run({name: value for name, value in given if name and value not in (None, "")})
        except ValueError as error:
            raise CannotRun(f"{path}, run {position}: {error}") from None


def _run(given: Json) -> RunRow:
    if missing := [name for name in NEEDED if name not in given]:
        raise ValueError(f"it has no {' or '.join(missing)}")
    status = STATUSES.get(str(given["status"]).lower())
    if not status:
        raise ValueError(f'status must be success, failed or skipped; got "{given["status"]}"')

    start = _time("start_time", given["start_time"])
    if "duration_seconds" not in given and "end_time" in given:
        given["duration_seconds"] = (_time("end_time", given["end_time"]) - start).total_seconds()
    rates = given.get("null_rate_max", given.get("null_rate"))
    shares = [
        _number("null_rate", r, 1) for r in (rates.values() if isinstance(rates, dict) else [rates])
    ]
    return {
        "run_id": str(given["run_id"]),
        "pipeline_name": str(given["pipeline_name"]),
        "start_time": start,
        "status": status,
        "duration_seconds": _number(
            "duration_seconds", given.get("duration_seconds"), LONGEST_RUN_SECONDS
        ),
        "rows_processed": _count("rows_processed", given.get("rows_processed")),
        "rows_rejected": _count("rows_rejected", given.get("rows_rejected")),
        "null_rate_max": None if None in shares else max(filter(None, shares), default=0.0),
    }


def _time(name: str, value: object) -> dt.datetime:
    """A number is seconds since 1970, or milliseconds if it is too large for that, unless its
    digits spell a date and time."""
    try:
        if re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d([01]\d|2[0-3])(\d\d){0,2}", str(value)):
            if len(str(value)) == 10:
                raise ValueError(f'"{value}" could be seconds or a date; write 2024-12-25 10:00')
            return parse_time(str(value))
        if re.fullmatch(r"\d{9,13}(\.\d+)?", str(value)):
            number = float(str(value))
            return dt.datetime.fromtimestamp(number / (1000 if number > 1e11 else 1), UTC)
        return parse_time(str(value))
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None


def _number(name: str, value: object, most: float) -> float | None:
    try:
        number = math.nan if value is None else float(str(value))
    except ValueError:
        number = -1
    if number < 0 or number > most:
        raise ValueError(f'{name} must be a plain number from 0 to {most:,.0f}; got "{value}"')
    return None if math.isnan(number) else number


def _count(name: str, value: object) -> int | None:
    number = _number(name, value, MOST_ROWS)
    if number is not None and (not number.is_integer() or re.fullmatch(r"\d+\.\d{3}", str(value))):
        raise ValueError(f'{name} must be a whole number without separators; got "{value}"')
    return None if number is None else value if isinstance(value, int) else int(number)
