"""`diff` says "same" exactly where plain Python finds no difference."""

import datetime as dt
import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import pytest

from harness import CLOCK
from harness.diffing import UNIQUE, as_json, built
from harness.engines.values import of_each_type

pytestmark = pytest.mark.stand_in
HOUR = dt.timedelta(hours=1)
TIMES = [None, *(CLOCK + HOUR * hours for hours in (-900, -50, -49, -2, 0, 1, 30))]


def select(names, rows):
    return "\nunion all\n".join(
        "select " + ", ".join(f"{value} as {name}" for name, value in zip(names, row, strict=True))
        for row in rows
    )


@pytest.mark.core
def test_one_edit_is_found_in_a_column_of_any_type(project):
    """Each column has one edit, from a value to the next, so that no other can give it away."""
    edits = [pair for values in of_each_type(project.engine).values() for pair in pairwise(values)]
    names = ["id", *(f"c{n}" for n in range(len(edits)))]
    old, new = zip(*edits, strict=True)
    before = select(names, [(1, *old), (2, *new)])
    twins = select(names, [(1, *old), (1, *new)])
    pairs = {
        "edited": (before, select(names, [(1, *new), (2, *new)])),
        "reordered": (twins, select(names, [(1, *new), (1, *old)])),
    }
    built(project, pairs, dict.fromkeys(pairs, UNIQUE))
    found = as_json(project, "--rows", "out")
    counts = {column["name"]: column["changed_rows"] for column in found["edited"]["columns"]}
    assert [
        edit for name, edit in zip(names[1:], edits, strict=True) if counts.get(name) != 1
    ] == []
    assert found["reordered"]["status"] == "same"
    assert (project.folder / "out/edited.csv").read_text().count("\nchanged,") == 1


@dataclass(frozen=True)
class Row:
    id: int | None
    at: dt.datetime | None
    values: tuple[str, ...]


def version(rng, rows, choices):
    """The rows in another order, after up to two edits."""
    rows = list(rows)
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        place, column = rng.randrange(len(rows)), rng.randrange(len(choices))
        row, values = rows[place], list(rows[place].values)
        values[column] = rng.choice(choices[column])
        rows[place : place + 1] = rng.choice(
            [
                [],
                [row, row],
                [replace(row, values=tuple(values))],
                [replace(row, values=tuple(values))],
                [replace(row, id=rng.choice([None, 1, 77]))],
                [replace(row, at=rng.choice(TIMES))],
            ]
        )
    return rng.sample(rows, len(rows))


def compared(before, after, has_time):
    """Each side less its rows from production's newest time up to the clock."""
    past = [row.at for row in before if has_time and row.at and row.at <= CLOCK]
    return [
        [row for row in rows if not (past and row.at and max(past) <= row.at <= CLOCK)]
        for rows in (before, after)
    ]


def test_random_pull_requests(project):
    engine, types = project.engine, list(of_each_type(project.engine).values())
    pairs, properties, expected = {}, {}, {}
    for seed in range(36):
        rng, name = random.Random(seed), f"m{seed}"
        choices = [types[seed % len(types)], rng.choice(types)]
        ids = [[*range(8)], [None, *range(7)], [None, None, *range(6)], [1, *range(7)]][seed % 4]
        before = [Row(i, rng.choice(TIMES), tuple(map(rng.choice, choices))) for i in ids]
        after = version(rng, before, choices)
        has_key, has_time, is_renamed = (rng.random() < share for share in (0.6, 0.5, 0.15))
        pairs[name] = [
            select(
                ["id", "ts", "one", last],
                [
                    (engine.cast(engine.literal(row.id), "integer"), engine.cast(engine.literal(row.at), "timestamp"), *row.values)
                    for row in rows
                ],
            )
            for rows, last in [(before, "two"), (after, "other" if is_renamed else "two")]
        ]  # fmt: skip
        properties[name] = (UNIQUE if has_key else {}) | {
            "config": {"event_time": "ts"} if has_time else {}
        }
        kept = compared(before, after, has_time)
        lost_newest = len(after) - len(kept[1]) < len(before) - len(kept[0])
        expected[name] = *kept, has_key, is_renamed, lost_newest

    built(project, pairs, properties)
    found = as_json(project, "--select", "shop")
    assert found.keys() == expected.keys()
    for name, (before, after, has_key, is_renamed, lost_newest) in expected.items():
        model, old, new = found[name], Counter(before), Counter(after)
        rows = model["rows"]
        is_changed = is_renamed or lost_newest or old != new
        assert model["status"] == ("changed" if is_changed else "same"), model
        assert (rows["before"], rows["after"]) == (len(before), len(after)), model
        if is_renamed and "renamed" not in [column["change"] for column in model["columns"]]:
            assert {"added", "dropped"} <= {column["change"] for column in model["columns"]}
            continue
        # However rows were paired, a changed one is one that went and one that came.
        assert rows["removed"] + rows["changed"] == (old - new).total(), model
        assert rows["added"] + rows["changed"] == (new - old).total(), model
        was, now = ({row.id: row for row in side} for side in (before, after))
        if has_key and (len(was), len(now)) == (len(before), len(after)):
            assert rows["changed"] == sum(was[key] != now[key] for key in was.keys() & now.keys())
    assert min(Counter(model["status"] for model in found.values()).values()) >= 8
