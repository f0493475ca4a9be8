"""What a manifest says of its nodes: their lineage, their owners and who reads them."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from graphlib import TopologicalSorter
from operator import or_
from typing import Any, TypedDict, cast

import yaml

from tidegauge.artifacts.files import from_json
from tidegauge.artifacts.metrics import DeclaredMetric, SemanticModel
from tidegauge.artifacts.nodes import Node
from tidegauge.text.times import parse_time

TESTS = ("test.", "unit_test.")
# The arguments of our tests that the command reads, and therefore has dbt render.
ARGUMENTS = (
    *("baseline", "bucket", "group_by", "segments", "timezone", "warn_after", "fail_after"),
    *("timestamp_column", "limits", "window"),
)
UNKNOWN = Node()


class Group(TypedDict, total=False):
    name: str | None
    owner: dict[str, object] | None


class Document(TypedDict, total=False):
    """manifest.json. Each of its nodes becomes a `Node`."""

    metadata: dict[str, str]
    nodes: dict[str, dict[str, object]]
    sources: dict[str, dict[str, object]]
    unit_tests: dict[str, dict[str, object]]
    exposures: dict[str, dict[str, object]]
    groups: dict[str, Group]
    child_map: dict[str, list[str]]
    selectors: dict[str, object]
    metrics: dict[str, DeclaredMetric]
    semantic_models: dict[str, SemanticModel]


@dataclass(frozen=True)
class Tables:
    """A set of tables, as a bit for each, because a large project has such a set for every table.
    It always contains `own`, even if the manifest lacks that table."""

    own: str
    bits: int
    positions: dict[str, int]

    def __contains__(self, table: object) -> bool:
        position = self.positions.get(str(table))
        return table == self.own or (position is not None and self.bits >> position & 1 == 1)


class Lineage:
    """What each table is built from, and how many steps lie above it."""

    def __init__(self, nodes: dict[str, Node]) -> None:
        parents = {id_: node.parents for id_, node in nodes.items() if not id_.startswith(TESTS)}
        order = TopologicalSorter(parents).static_order()
        self._positions = {table: position for position, table in enumerate(order)}
        self._bits: dict[str, int] = {}
        self.depths: dict[str, int] = {}
        for table, position in self._positions.items():
            self._bits[table], self.depths[table] = 1 << position, 0
            for parent in parents.get(table, []):
                self._bits[table] |= self._bits[parent]
                self.depths[table] = max(self.depths[table], self.depths[parent] + 1)

    def upstream(self, tables: Iterable[str], own: str = "") -> Tables:
        """These tables, and all that they are built from."""
        bits = reduce(or_, (self._bits.get(table, 0) for table in tables), 0)
        return Tables(own, bits, self._positions)


class Manifest:
    """Without a document it knows no node, and takes none for deleted."""

    def __init__(self, document: object) -> None:
        self.document = cast(Document, document or {})
        self.metadata = self.document.get("metadata") or {}
        self.rendered: dict[str, str] = {}

    @cached_property
    def nodes(self) -> dict[str, Node]:
        document = self.document
        parts = [document.get("nodes"), document.get("sources"), document.get("unit_tests")]
        return {id_: from_json(Node, node) for part in parts for id_, node in (part or {}).items()}

    def node(self, id_: str) -> Node:
        return self.nodes.get(id_, UNKNOWN)

    def is_from(self, invocation_id: str) -> bool:
        return self.metadata.get("invocation_id") == invocation_id

    def is_gone(self, id_: str, last_seen: float = -math.inf) -> bool:
        """Whether a node was deleted or disabled. One that was seen after the manifest was written
        may just be new."""
        is_dbt_node = id_.startswith((*TESTS, "model.", "seed.", "snapshot.", "source."))
        is_present = id_ in self.nodes and self.nodes[id_].is_enabled
        return bool(self.nodes) and is_dbt_node and not is_present and last_seen < self._written_at

    @cached_property
    def _written_at(self) -> float:
        try:
            return parse_time(self.metadata["generated_at"]).timestamp()
        except (KeyError, ValueError):
            return math.inf

    def may_be_incremental(self, id_: str) -> bool:
        return id_ not in self.nodes or self.nodes[id_].is_incremental

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.nodes)

    def depth(self, table: str) -> int:
        return self.lineage.depths.get(table, 0)

    def upstream_of(self, result: str, table: str) -> Container[str]:
        """A result's table, any other that it reads, and all that those are built from."""
        return self.lineage.upstream([table, *self.reads(result)], table)

    def reads(self, id_: str) -> list[str]:
        """The tables that a test reads."""
        return sorted(set(self.node(id_).parents)) if id_.startswith(TESTS) else []

    def table_of(self, id_: str) -> str:
        """The table that a result is about; failing that, its own id."""
        if not self.reads(id_):
            return id_
        test = self.nodes[id_]
        if test.attached_node:
            return test.attached_node
        # A source's test is attached to nothing, and its arguments may name other nodes too.
        for table in self.reads(id_):
            source = self.node(table)
            if f"'{source.source_name}', '{source.name}'" in str(test.arguments.get("model")):
                return table
        return test.parents[-1]

    def kind_of(self, id_: str) -> str:
        """Which of our tests it is, `other` for any other test, and empty for a table."""
        if self.is_ours(id_):
            return self.nodes[id_].test_name
        return "other" if id_.startswith(TESTS) else ""

    def is_ours(self, id_: str) -> bool:
        return self.node(id_).is_our_test

    @cached_property
    def our_tests(self) -> dict[str, Node]:
        return {id_: node for id_, node in self.nodes.items() if node.is_our_test}

    def tests_of_kind(self, kind: str) -> list[str]:
        tests = self.our_tests.items()
        return [id_ for id_, test in tests if test.test_name == kind and test.is_enabled]

    def argument(self, id_: str, name: str) -> Any:
        """One of a test's `ARGUMENTS`, with the `rendered` value in place of any Jinja."""

        def filled(value: object) -> object:
            if isinstance(value, dict):
                return {key: filled(one) for key, one in value.items()}
            if isinstance(value, list):
                return [filled(one) for one in value]
            text = self.rendered.get(_template(value) or "")
            return value if text is None else _native(text)

        return filled(self.node(id_).arguments.get(name))

    def templates(self) -> list[str]:
        """The Jinja in the `ARGUMENTS` of all our tests."""
        given = [test.arguments.get(name) for test in self.our_tests.values() for name in ARGUMENTS]
        return sorted({text for value in leaves(given) if (text := _template(value))})

    def _test_and_table(self, id_: str) -> tuple[Node, Node]:
        return self.node(id_), self.node(self.table_of(id_))

    def owners(self, id_: str) -> list[str]:
        """The `owner` in the meta or config of the test, else of its table, else of the group."""
        for node in self._test_and_table(id_):
            for meta in node.config.get("meta"), node.config, node.meta, node.source_meta:
                if found := _names({k.lower(): v for k, v in (meta or {}).items()}.get("owner")):
                    return found
        return _names(self._group(id_).get("owner"))

    def description(self, id_: str) -> str:
        """A test's own description, which may say what to do. A table's is not given."""
        return " ".join(self.nodes[id_].description.split()) if self.reads(id_) else ""

    def labels(self, id_: str, table: str) -> list[str]:
        """The names by which a result can be routed: its owners, its group and its tags. A test
        that the manifest lacks gets those of its `table`."""
        id_ = id_ if id_ in self.nodes else table
        group, owners = self._group(id_), self.owners(id_)
        tags = [tag for node in self._test_and_table(id_) for tag in _names(node.tags)]
        group_owner = group.get("owner") or {}
        addresses = _names(group_owner.get("email")) if owners == _names(group_owner) else []
        return [*owners, *addresses, *_names(group.get("name")), *tags]

    def exposures(self, table: str) -> list[str]:
        """The names of the exposures downstream of a table."""
        return sorted(name for name, upstream in self._exposures if table in upstream)

    @cached_property
    def _exposures(self) -> list[tuple[str, Tables]]:
        nodes = (from_json(Node, one) for one in (self.document.get("exposures") or {}).values())
        return [(node.name, self.lineage.upstream(node.parents)) for node in nodes]

    def _group(self, id_: str) -> Group:
        names = (node.config.get("group") or node.group for node in self._test_and_table(id_))
        name = next(filter(None, names), None)
        return self._groups.get(name, Group(name=name))

    @cached_property
    def _groups(self) -> dict[str | None, Group]:
        return {group["name"]: group for group in (self.document.get("groups") or {}).values()}


def leaves(value: object) -> Iterator[object]:
    """The plain values in nested lists and mappings."""
    if isinstance(value, dict | list):
        for one in value.values() if isinstance(value, dict) else value:
            yield from leaves(one)
    else:
        yield value


def _template(value: object) -> str | None:
    """dbt also takes a bare var() or env_var() for Jinja."""
    if not isinstance(value, str):
        return None
    if re.fullmatch(r"\s*(env_)?var\s*\(.+\)\s*", value):
        return f"{{{{ {value} }}}}"
    return value if re.search(r"{[{%]", value) else None


def _native(text: str) -> object:
    try:
        return None if text == "None" else yaml.safe_load(text)
    except yaml.YAMLError:
        return text


def _names(given: object) -> list[str]:
    """One name or a list of them, each as text or as dbt's mapping of a name and an email."""
    if isinstance(given, dict):
        return _names(given.get("name") or given.get("email"))
    if isinstance(given, list):
        return [name for one in given for name in _names(one)]
    return [] if given is None else [text for one in str(given).split(",") if (text := one.strip())]
