"""Adding tests to a YAML file of properties, and leaving the rest of it as it is."""

import difflib
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import indent
from typing import Any

import yaml

from tidegauge.artifacts.nodes import Node

# A step is a mapping's key, or the (key, value) by which an item of a list is known.
Step = str | tuple[str, object]
Path = list[str | int]
TESTS = "data_tests"
LEAVES = (
    *(yaml.ScalarToken, yaml.AliasToken, yaml.ValueToken, yaml.BlockEntryToken),
    *(yaml.FlowSequenceEndToken, yaml.FlowMappingEndToken),
)


class CannotAdd(Exception):
    pass


def steps_to(node: Node) -> list[Step]:
    """The path to a node's entry in its file."""
    section = f"{node.resource_type}s"
    if node.source_name:
        return [section, ("name", node.source_name), "tables", ("name", node.name)]
    versioned: list[Step] = ["versions", ("v", node.version)] if node.version is not None else []
    return [section, ("name", node.name), *versioned]


def flow(value: object) -> str:
    """A value on one line, as dbt's own reader takes it."""
    return _dump([value], is_flow=True)[1:-1]


def with_tests(text: str, additions: Sequence[tuple[list[Step], str]], strict: bool = False) -> str:
    """`text` with the text of each test after those of its entry, which is made if need be. When
    `strict`, a source's entry must be there. What was written is read back, and must be the old
    content and the new tests, or CannotAdd is raised."""
    old = io.StringIO(text, newline="").readlines()
    bare = [line.rstrip("\r\n") for line in old]
    text = "".join(f"{line}\n" for line in bare)
    for steps, test in additions:
        text = _with_test(text, steps, test, strict)

    # Each old line keeps its ending, and new ones get the commonest.
    endings = [line.removeprefix(same) for line, same in zip(old, bare, strict=True)]
    usual = max(["\n", "\r\n", "\r"], key=endings.count)
    new = text.split("\n")[:-1]
    blocks = difflib.SequenceMatcher(None, bare, new, autojunk=False).get_matching_blocks()
    kept = {to + step: endings[at + step] for at, to, size in blocks for step in range(size)}
    whole = "".join(line + (kept.get(at) or usual) for at, line in enumerate(new))
    return whole.removesuffix(usual) if kept.get(len(new) - 1) == "" else whole


def _load(text: str) -> Any:
    return yaml.load(text, yaml.CSafeLoader)


def _tokens(text: str, *kinds: type) -> list[Any]:
    return [token for token in yaml.scan(text, yaml.CSafeLoader) if isinstance(token, kinds)]


def _with_test(text: str, steps: list[Step], test: str, strict: bool) -> str:
    try:
        expected = _unshared(_load(text) or {})
    except yaml.YAMLError as error:
        raise CannotAdd(f"it cannot be read: {' '.join(str(error).split())}") from None
    path = _locate(expected, steps)
    if strict and steps[0] == "sources" and len(path) < len(steps):
        raise CannotAdd("its entry cannot be told from the others there")
    node, rest = _at(expected, path), steps[len(path) :]
    key = "tests" if not rest and "tests" in node else TESTS
    if not rest and key in node:
        path = [*path, key]
    else:
        # A version's tests replace its model's, so it gets both.
        model = _at(expected, path[:2]) if "versions" in steps and path[1:] else {}
        inherited = model.get(TESTS) or model.get("tests") or []
        test = _written([*rest, key], "\n".join([*(f"- {flow(one)}" for one in inherited), test]))

    _extend(expected, path, _load(test))
    for same in _spellings(text):
        with suppress(yaml.YAMLError):
            if _load(new := _inserted(same, path, test)) == expected:
                return new
    raise CannotAdd("the test could not be added without changing something else")


def _extend(whole: Any, path: Path, added: Any) -> None:
    if (node := _at(whole, path)) is None:
        _at(whole, path[:-1])[path[-1]] = added
    else:
        node.extend(added) if isinstance(node, list) else node.update(added)


def _locate(node: Any, steps: Sequence[Step]) -> Path:
    """As much of the path as is there. A source may be declared in several blocks, or be named by
    Jinja: the one that has the table is meant."""
    if not steps:
        return []
    if isinstance(step := steps[0], str):
        return [step, *_locate(node[step], steps[1:])] if step in node else []
    names = [str(item.get(step[0])) for item in node or []]
    ways = [
        [at, *_locate(node[at], steps[1:])]
        for at, name in enumerate(names)
        if name == str(step[1]) or ("{{" in name and steps[1:2] == ["tables"])
    ]
    named = [way for way in ways if names[int(way[0])] == str(step[1])]
    whole = [way for way in ways if len(way) == len(steps)]
    if any(way in named for way in whole) or len(whole) != 1:
        return max(named, key=len, default=[])
    return whole[0]


def _at(node: Any, path: Path) -> Any:
    for step in path:
        node = node[step]
    return node


def _unshared(value: Any) -> Any:
    """A copy in which no two entries share a list or a mapping, as YAML aliases do."""
    if isinstance(value, dict):
        return {key: _unshared(own) for key, own in value.items()}
    return [_unshared(own) for own in value] if isinstance(value, list) else value


def _written(steps: Sequence[Step], tests: str) -> str:
    for step in reversed(steps):
        head = f"{step}:" if isinstance(step, str) else f"- {step[0]}: {flow(step[1])}"
        tests = f"{head}\n{indent(tests, '  ')}"
    return tests


def _inserted(text: str, path: Path, block: str) -> str:
    """`text` with a block of items or keys at the end of the node at `path`."""
    node: Any = yaml.compose(text, yaml.CSafeLoader)
    key: Any = None
    parent: Any = None
    for depth, step in enumerate(path):
        pairs = enumerate(node.value) if isinstance(step, int) else node.value
        own = [pair for pair in pairs if getattr(pair[0], "value", pair[0]) == step]
        if not own:  # It comes through `<<`, so the mapping gets a copy of its own.
            whole = _unshared(_load(text))
            _extend(whole, path, _load(block))
            copy = {step: _at(whole, path[: depth + 1])}
            return _inserted(text, path[:depth], _dump(copy))
        parent, (key, node) = node, own[-1]
    if node is None or not (path or node.value):
        return f"{text}{block}\n"
    start, stop = node.start_mark.index, node.end_mark.index
    leaves = _tokens(text, *LEAVES)
    end = max(leaf.end_mark.index for leaf in leaves if leaf.start_mark.index < stop)
    is_empty = isinstance(node, yaml.ScalarNode) or not node.value
    if is_empty and parent and parent.flow_style:
        return f"{text[:start]} {flow(_load(block))}{text[stop:]}"
    if is_empty and key:
        stop = start + len(text[start:stop].rstrip())
        text, column = text[:start].rstrip(" ") + text[stop:], key.start_mark.column + 2
        end = len(text[: min(start, end)].rstrip(" \n"))
    elif node.flow_style:
        last = len(text[: stop - 1].rstrip().removesuffix(","))
        return f"{text[:last]}, {flow(_load(block))[1:-1]}{text[last:]}"
    elif isinstance(node, yaml.MappingNode):
        column = node.value[0][0].start_mark.column
    else:
        dashes = _tokens(text, yaml.BlockEntryToken)
        column = next(dash.start_mark.column for dash in dashes if dash.start_mark.index >= start)
    line_end = text.index("\n", end - 1) + 1
    return f"{text[:line_end]}{indent(block, ' ' * column)}\n{text[line_end:]}"


def _dump(value: object, is_flow: bool = False) -> str:
    return yaml.safe_dump(
        value, default_flow_style=is_flow, sort_keys=False, allow_unicode=True, width=1e9
    ).rstrip("\n")


def _spellings(text: str) -> Iterator[str]:
    """`text`; then with one alias written out, which may take over the anchor; then with all of
    them. So an entry can stop sharing its tests, and the other entries go on sharing theirs."""
    yield text
    aliases = _tokens(text, yaml.AliasToken)
    anchors = {token.value: token for token in _tokens(text, yaml.AnchorToken)}
    nodes = list(_nodes(yaml.compose(text, yaml.CSafeLoader)))

    def value_of(alias: Any) -> Any:
        node = next(n for n in nodes if n.start_mark.index == anchors[alias.value].start_mark.index)
        return _unshared(_load(yaml.serialize(node)))

    def replaced(whole: str, token: Any, new: str) -> str:
        before = whole[: token.start_mark.index]
        return (
            (before if new[:1].strip() else before.rstrip(" "))
            + new
            + whole[token.end_mark.index :]
        )

    for alias in aliases:
        value, anchor = value_of(alias), anchors[alias.value]
        line = text[alias.start_mark.index - alias.start_mark.column :]
        depth = len(line) - len(line.lstrip(" -")) + 2
        for written in "\n" + indent(_dump(value), " " * depth), flow(value):
            yield replaced(text, alias, written)
            moved = f"&{alias.value} {written}".replace(" \n", "\n", 1)
            yield replaced(replaced(text, alias, moved), anchor, "")
    for alias in reversed(aliases):
        text = replaced(text, alias, flow(value_of(alias)))
    yield text


def _nodes(node: Any) -> Iterator[Any]:
    """Those under a node, and then itself."""
    for own in node.value if isinstance(node, yaml.CollectionNode) else []:
        for one in own if isinstance(own, tuple) else [own]:
            yield from _nodes(one)
    yield node
