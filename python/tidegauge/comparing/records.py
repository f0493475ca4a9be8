"""What passes between the command and macros/command/diff/model.sql."""

from typing import Literal, TypedDict

Status = Literal["same", "changed", "new", "removed", "not_compared"]


class Place(TypedDict):
    """Where a model was built. BigQuery may want a filter on its `partition`."""

    database: str | None
    schema: str | None
    identifier: str
    relation: str
    partition: str | None


class Condition(TypedDict):
    sql: str
    columns: list[str]


class Tolerance(TypedDict):
    amount: float
    is_relative: bool


class Model(TypedDict):
    """A new model has no `before`, and a removed one no `after`."""

    node_id: str
    name: str
    before: Place | None
    after: Place | None
    key: list[str]
    time: str | None
    segments: list[str]
    excluded: list[str]
    where: Condition | None
    tolerance: Tolerance | None
    shows_values: bool
    most_rows: int


class LeftOut(TypedDict):
    """Each side's rows from production's newest time, which is on the day `since`, up to now."""

    before: int
    after: int
    since: str


class ListedColumn(TypedDict):
    name: str
    is_key: bool
    is_number: bool
    has_changed: bool


class Listing(TypedDict):
    """A row is what happened to it, and then texts that hold each column before and after."""

    columns: list[ListedColumn]
    rows: list[list[str]]


class Answer(TypedDict):
    """`is_filtered` is None where there was no --where, or no rows to apply it to. The command
    prints the `columns` unread, and adds the `examples`."""

    node_id: str
    status: Status
    message: str
    rows: dict[str, int | None]
    columns: list[object]
    left_out: LeftOut | None
    is_built: bool
    is_filtered: bool | None
    listing: Listing | None
    examples: list[str]


def not_compared(model: Model, reason: str) -> Answer:
    return Answer(
        node_id=model["node_id"],
        status="not_compared",
        message=f"{model['name']}: not compared, because {reason}.",
        rows=dict.fromkeys(["before", "after", "added", "removed", "changed"]),
        columns=[],
        left_out=None,
        is_built=True,
        is_filtered=None,
        listing=None,
        examples=[],
    )
