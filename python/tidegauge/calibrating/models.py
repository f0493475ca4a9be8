"""The tests for a model: that it agrees with the table it is made from, and what it adds."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence

from tidegauge.artifacts.nodes import Node
from tidegauge.calibrating import suggestions
from tidegauge.calibrating.profiles import Column, Profile
from tidegauge.calibrating.suggestions import Suggestion
from tidegauge.text.times import DAY

MOST_SUMS, MOST_LISTED = 5, 10
# A model with less than this share of its parent's rows does not keep them.
LEAST_KEPT = 0.02
# The warn limit of an incremental model, which keeps the odd row that its parent has since changed,
# and that of a model whose filter drops nothing yet.
INCREMENTAL_WARN, FILTERED_WARN = 0.01, 0.1
FILTERING = r"where|having|qualify|select\s+distinct|except|intersect"
GROUPING = r"group\s+by"
RESHAPING = rf"{FILTERING}|{GROUPING}|join|union|unnest|explode|flatten|pivot"


def only_passes_rows(node: Node) -> bool:
    keeps_rows = node.is_incremental or node.language == "python"
    has_one_parent = len(set(node.parents)) == 1
    is_plain = node.resource_type == "model" and not (keeps_rows or sql_has(node, RESHAPING))
    return has_one_parent and is_plain


def sql_has(node: Node, words: str) -> bool:
    """Whether a model's SQL has such words, outside its comments and its incremental filter."""
    unread = r"--[^\n]*|/\*.*?\*/|\{#.*?#\}|is_incremental\(\).*?endif"
    code = re.sub(unread, "", node.raw_code, flags=re.S)
    return bool(re.search(rf"\b({words})\b", code, re.I))


def against_parent(
    node: Node, profile: Profile, parents: Sequence[tuple[Node, Profile]], last: Suggestion | None
) -> Iterator[Suggestion]:
    """`parents` are the nearest tables above it. `last` is tried if it agrees with none."""
    parent, theirs = max(parents, key=lambda one: _likeness(profile, one[1]))
    tried = [*_comparisons(node, profile, theirs, parent), *filter(None, [last])]
    for one, following in itertools.pairwise(tried):
        one.otherwise = following
    yield from tried[:1]

    known = {c.name.lower() for c in theirs.columns} | {
        c.name.lower() for c, _ in _equal_sums(profile, theirs)
    }
    added = [c for c in profile.columns if c.name.lower() not in known and not c.hours and c.filled]
    if added and sql_has(node, "join") and profile.rows >= suggestions.FEWEST_ROWS:
        names = None if added[MOST_LISTED:] else [c.name for c in added]
        yield suggestions.columns(profile, names, "the columns that its joins add")


def _likeness(own: Profile, theirs: Profile) -> tuple[int, bool, float]:
    agreeing = (own.rows == theirs.rows) + len(_equal_sums(own, theirs))
    return agreeing, bool(_same_time(own, theirs)), -abs(math.log(own.rows / theirs.rows))


def _equal_sums(own: Profile, theirs: Profile) -> list[tuple[Column, Column]]:
    """Pairs of the model's and its parent's amounts whose sums are equal, whatever their names. An
    amount may also equal the parent's count of rows."""
    pairs, counted = [], [Column("count(*)", "integer", total=theirs.rows)]
    amounts = theirs.amounts + counted * (own.rows != theirs.rows)
    for column in own.amounts:
        equal = [c for c in amounts if math.isclose(c.total, column.total, rel_tol=1e-9)]
        pairs += [(column, max(equal, key=column.has_name_of))] if equal else []
    return pairs[:MOST_SUMS]


def _same_time(own: Profile, theirs: Profile) -> tuple[Column, Column] | None:
    """A time column of each table, with the same name or the same first and last day."""
    pairs = [
        (column, other)
        for column in own.bucket_times
        for other in theirs.times
        if column.has_name_of(other)
        or (column.low // DAY, column.high // DAY) == (other.low // DAY, other.high // DAY)
    ]
    return max(pairs, key=lambda pair: pair[0].has_name_of(pair[1]), default=None)


def _comparisons(node: Node, own: Profile, theirs: Profile, parent: Node) -> Iterator[Suggestion]:
    """What to try, the strictest first. An incremental model may agree on each finished day
    although its totals do not. A filter that drops nothing today may do so tomorrow."""
    time, sums = _same_time(own, theirs), _equal_sums(own, theirs)
    same_named = [(c, o) for c in own.amounts for o in theirs.amounts if c.has_name_of(o)]
    keys = {c.name.lower() for c in theirs.columns if c.is_key and theirs.seems_unique(c)}
    key = next(
        (c.name for c in own.columns if c.name.lower() in keys and own.seems_unique(c)), None
    )
    same_rows = own.rows == theirs.rows
    is_aggregate = sums and not same_rows
    keeps_rows = own.rows > LEAST_KEPT * theirs.rows and not is_aggregate

    def suggestion(
        rows: bool, summed: Sequence[tuple[Column, Column]], reason: str, **more: object
    ) -> Suggestion:
        pairs = [*([time] if time else []), *summed[:MOST_SUMS]]
        renamed = {c.name: other.name for c, other in pairs if not c.has_name_of(other)}
        arguments = {
            "timestamp_column": time and time[0].name,
            "day_ends": time and suggestions.timing(own, time[0]).get("day_ends"),
            "key": rows and "baseline" not in more and key,
            "sums": [c.name for c, _ in summed[:MOST_SUMS]],
            "to_columns": renamed,
        }
        given = {name: value for name, value in arguments.items() if value}
        return Suggestion(
            "reconcile", given | ({} if rows else {"rows": False}) | more, reason, to=parent
        )

    agree, filters = same_rows or sums, sql_has(node, FILTERING)
    hint = "state its filter in to_where to compare exactly"
    room = {"warn": INCREMENTAL_WARN} if node.is_incremental else {}
    if agree and not filters:
        yield suggestion(same_rows, sums, "they agree today", **room)
    elif time and (keeps_rows or same_named) and not filters:
        yield suggestion(keeps_rows, same_named, "they agree on each finished day", **room)
    if time and (keeps_rows or sums or same_named):
        summed = [] if keeps_rows else sums or same_named
        yield suggestion(keeps_rows, summed, f"it keeps a steady share; {hint}", baseline="auto")
    elif agree and filters:
        yield suggestion(same_rows, sums, f"they agree today; {hint}", warn=FILTERED_WARN)
