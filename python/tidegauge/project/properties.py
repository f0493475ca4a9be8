"""Adding tests to a YAML file of properties, and leaving the rest of it as it is."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from tidegauge.text import Json

# A step is a mapping's key, or the (key, value) by which an item of a list is known.
Step = str | tuple[str, Any]
# What to add below a node: more steps, or the text of tests.
Wanted = dict[Step, Any]
TESTS = "data_tests"


def steps_to(node: Json) -> list[Step]:
    """The way to a node's entry in its file."""
    section = f"{node['resource_type']}s"
    if node.get("source_name"):
        return [section, ("name", node["source_name"]), "tables", ("name", node["name"])]
    versioned: list[Step] = (
        ["versions", ("v", node["version"])] if node.get("version") is not None else []
    )
    return [section, ("name", node["name"]), *versioned]


def flow(value: object) -> str:
    """A value on one line, as dbt's own reader takes it."""
    options: Json = {
        "default_flow_style": True,
        "sort_keys": False,
        "allow_unicode": True,
        "width": 1e9,
    }
    return str(yaml.safe_dump([value], **options)).strip()[1:-1]


def with_tests(text: str, additions: Sequence[tuple[list[Step], str]]) -> str:
    """`text` with the text of each test after those of its entry, which is made if need be. Lines
    are only added, unless an entry is written inline or shared through an anchor."""
    ending = next((one for one in ("\r\n", "\n", "\r") if one in text), "\n")
    text = io.StringIO(text, newline=None).read()
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    editor.explicit_start = text.startswith("---")
    offset = 2 if "\n  - " in text else 0
    editor.indent(mapping=2, sequence=offset + 2, offset=offset)

    root = editor.load(text)
    wanted = _wanted(root, additions)
    if root and _loosen(root, wanted, text):
        editor.dump(root, stream := io.StringIO())
        text = stream.getvalue()
        root = editor.load(text)
    lines = text.removesuffix("\n").split("\n") if text else []
    added = defaultdict(list)
    for number, block in (
        _insertions(root, wanted, lines) if root else [(len(lines), _written(wanted))]
    ):
        added[number].append(block)
    merged = [
        part
        for number in range(len(lines) + 1)
        for part in [*added[number], *lines[number : number + 1]]
    ]
    return "".join(f"{line}\n" for line in merged).replace("\n", ending)


def _child(node: Any, step: Step) -> Any:
    if isinstance(step, str):
        return node.get(step) if isinstance(node, dict) else None
    return next((item for item in node or [] if str(item.get(step[0])) == str(step[1])), None)


def _wanted(root: Any, additions: Sequence[tuple[list[Step], str]]) -> Wanted:
    """An entry keeps its own word for tests. A version's replace its model's, so it gets both."""
    wanted: Wanted = {}
    for steps, test in additions:
        below, nodes = wanted, [root]
        for step in steps:
            below = below.setdefault(step, {})
            nodes.append(_child(nodes[-1], step))
        key = "tests" if "tests" in (nodes[-1] or {}) else TESTS
        if key not in below:
            is_bare_version = "versions" in steps and _child(nodes[-1], key) is None
            inherited = (
                (_child(nodes[2], TESTS) or _child(nodes[2], "tests")) if is_bare_version else None
            )
            below[key] = [f"- {flow(_plain(one))}" for one in inherited or []]
        below[key].append(test)
    return wanted


def _plain(value: Any) -> Any:
    """A value as dbt's reader would give it."""
    YAML().dump([_unshared(value)], stream := io.StringIO())
    return yaml.safe_load(stream.getvalue())[0]


def _unshared(value: Any) -> Any:
    if isinstance(value, dict):
        return CommentedMap((key, _unshared(own)) for key, own in value.items())
    return CommentedSeq(map(_unshared, value)) if isinstance(value, list) else value


def _loosen(node: Any, wanted: Wanted | list[str], text: str) -> bool:
    """Make each node on the way a block that nothing else shares; whether any was not."""
    changed = bool(node.fa.flow_style())
    node.fa.set_block_style()
    for step, below in wanted.items() if isinstance(wanted, dict) else []:
        child = _child(node, step)
        if not child:
            if isinstance(step, str) and step in node:
                del node[step]
                changed = True
            continue
        is_merged = isinstance(step, str) and step not in dict(node.non_merged_items())
        if is_merged or f"*{child.anchor.value}" in text:
            place = step if isinstance(step, str) else [item is child for item in node].index(True)
            node[place] = child = _unshared(child)
            changed = True
        changed |= _loosen(child, below, text)
    return changed


def _insertions(
    node: Any, wanted: Wanted | list[str], lines: list[str]
) -> Iterator[tuple[int, str]]:
    """Each block of text to add, with the line before which it goes."""
    missing = wanted
    if isinstance(wanted, dict):
        missing = {step: below for step, below in wanted.items() if not _child(node, step)}
        for step in (step for step in wanted if step not in missing):
            yield from _insertions(_child(node, step), wanted[step], lines)
    if missing:
        end, column = _extent(node, lines)
        yield end, indent(_written(missing), " " * column)


def _extent(node: Any, lines: list[str]) -> tuple[int, int]:
    """The line after a block, less the comments that lead what follows; and the block's column."""
    is_list = isinstance(node, list)
    if is_list:
        first = next(n for n in range(node.lc.line, -1, -1) if lines[n].lstrip().startswith("-"))
        column = lines[first].index("-")
    else:
        first, column = node.lc.key(next(node.non_merged_items())[0])
    end = first + 1
    for number, line in enumerate(lines[end:], end):
        words, depth = line.strip(), len(line) - len(line.lstrip())
        if words and (
            depth > column
            or (
                depth == column
                and words[0] != "#"
                and words != "..."
                and (words[0] == "-" or not is_list)
            )
        ):
            end = number + 1
        elif words and words[0] != "#":
            break
    return end, column


def _written(wanted: Wanted | list[str]) -> str:
    if isinstance(wanted, list):
        return "\n".join(wanted)
    return "\n".join(
        (f"{step}:" if isinstance(step, str) else f"- {step[0]}: {flow(step[1])}")
        + "\n"
        + indent(_written(below), "  ")
        for step, below in wanted.items()
    )
