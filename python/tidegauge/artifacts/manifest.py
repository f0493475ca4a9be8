"""What a manifest says of its nodes: their lineage, their owners and who reads them."""

import math
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from graphlib import TopologicalSorter
from operator import or_
from typing import Any

import yaml

from tidegauge.text import Json
from tidegauge.text.times import parse_time

TESTS = ("test.", "unit_test.")
# Those of our tests' arguments that the command reads.
ARGUMENTS = (
    *("baseline", "bucket", "group_by", "segments", "timezone", "warn_after", "fail_after"),
    *("timestamp_column", "limits", "window"),
)


@dataclass(frozen=True)
class Tables:
    """A set of tables, as a bit for each: a large project has a set for every table."""

    own: str
    bits: int
    positions: dict[str, int]

    def __contains__(self, table: object) -> bool:
        position = self.positions.get(str(table))
        return table == self.own or (position is not None and self.bits >> position & 1 == 1)


class Manifest:
    """An empty one knows no node, and takes none for deleted."""

    def __init__(self, document: Json | None) -> None:
        self.document = document or {}
        parts = (self.document.get(part) or {} for part in ("nodes", "sources", "unit_tests"))
        self.nodes: dict[str, Json] = {id_: node for part in parts for id_, node in part.items()}
        self.rendered: dict[str, str] = {}

    def is_gone(self, id_: str, seen: float = -math.inf) -> bool:
        """Whether a node was deleted or disabled. One that was `seen` later may just be new."""
        is_dbts = id_.startswith((*TESTS, "model.", "seed.", "snapshot.", "source."))
        enabled = id_ in self.nodes and self._config(id_).get("enabled", True)
        return bool(self.nodes) and is_dbts and not enabled and seen < self._written

    @cached_property
    def _written(self) -> float:
        try:
            return parse_time(self.document["metadata"]["generated_at"]).timestamp()
        except (KeyError, ValueError):
            return math.inf

    def may_be_incremental(self, id_: str) -> bool:
        return id_ not in self.nodes or self._config(id_).get("materialized") == "incremental"

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """Of each table."""
        return {id_: _needs(node) for id_, node in self.nodes.items() if not id_.startswith(TESTS)}

    @cached_property
    def _lineage(self) -> tuple[dict[str, int], dict[str, int], dict[str, int]]:
        """Each table's position, upstream first; the bits of itself and all above it; its depth."""
        order = TopologicalSorter(self.parents).static_order()
        positions = {table: position for position, table in enumerate(order)}
        bits: dict[str, int] = {}
        depths: dict[str, int] = {}
        for table, position in positions.items():
            bits[table], depths[table] = 1 << position, 0
            for parent in self.parents.get(table, []):
                bits[table] |= bits[parent]
                depths[table] = max(depths[table], depths[parent] + 1)
        return positions, bits, depths

    def depth(self, table: str) -> int:
        return self._lineage[2].get(table, 0)

    def upstream_of(self, result: str, table: str) -> Container[str]:
        """A result's table, any other that it reads, and all that those are built from."""
        positions, bits, _ = self._lineage
        own = reduce(or_, (bits.get(one, 0) for one in (table, *self.reads(result))))
        return Tables(table, own, positions)

    def reads(self, id_: str) -> list[str]:
        """The tables that a test reads."""
        return _needs(self.nodes.get(id_, {})) if id_.startswith(TESTS) else []

    def table_of(self, id_: str) -> str:
        """The table that a result is about; failing that, its own id."""
        if not self.reads(id_):
            return id_
        test = self.nodes[id_]
        if attached := test.get("attached_node"):
            return str(attached)
        # A source's test is attached to nothing, and its arguments may name other nodes too.
        tested = str((test.get("test_metadata") or {}).get("kwargs", {}).get("model"))
        for table in self.reads(id_):
            source = self.nodes.get(table, {})
            if f"'{source.get('source_name')}', '{source.get('name')}'" in tested:
                return table
        return str(test["depends_on"]["nodes"][-1])

    def kind_of(self, id_: str) -> str:
        """Which of our tests it is, `other` for any other test, and empty for a table."""
        test = self.nodes.get(id_, {}).get("test_metadata") or {}
        if test.get("namespace") == "tidegauge":
            return str(test["name"])
        return "other" if id_.startswith(TESTS) else ""

    def is_ours(self, id_: str) -> bool:
        return self.kind_of(id_) not in ("", "other")

    def tests_of_kind(self, kind: str) -> list[str]:
        return [id_ for id_ in self.nodes if self.kind_of(id_) == kind and not self.is_gone(id_)]

    def argument(self, id_: str, name: str) -> Any:
        """One of a test's `ARGUMENTS`, with whatever of its Jinja has been `rendered`."""

        def filled(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: filled(one) for key, one in value.items()}
            if isinstance(value, list):
                return [filled(one) for one in value]
            text = self.rendered.get(_template(value) or "")
            return value if text is None else _native(text)

        return filled(self._arguments(id_).get(name))

    def templates(self) -> list[str]:
        """The Jinja in those arguments of all our tests."""
        ours = [id_ for id_ in self.nodes if self.is_ours(id_)]
        given = [[self._arguments(id_).get(name) for name in ARGUMENTS] for id_ in ours]
        return sorted({text for value in leaves(given) if (text := _template(value))})

    def _arguments(self, id_: str) -> Json:
        return (self.nodes.get(id_, {}).get("test_metadata") or {}).get("kwargs") or {}

    def owners(self, id_: str) -> list[str]:
        """The `owner` in the meta or config of the test, else of its table, else of the group."""
        for one in id_, self.table_of(id_):
            node = self.nodes.get(one, {})
            config = self._config(one)
            for meta in config.get("meta"), config, node.get("meta"), node.get("source_meta"):
                if found := _names({k.lower(): v for k, v in (meta or {}).items()}.get("owner")):
                    return found
        return _names(self._group(id_).get("owner"))

    def description(self, id_: str) -> str:
        """A test's own, which may say what to do."""
        written = self.nodes[id_].get("description") if self.reads(id_) else None
        return " ".join(str(written or "").split())

    def labels(self, id_: str, table: str) -> list[str]:
        """All by which a result can be routed: its owners, its group and its tags. For a test that
        is not here, those of its `table`."""
        id_ = id_ if id_ in self.nodes else table
        group, ids = self._group(id_), (id_, self.table_of(id_))
        tags = [tag for one in ids for tag in _names(self.nodes.get(one, {}).get("tags"))]
        owners, of_group = self.owners(id_), group.get("owner") or {}
        addresses = _names(of_group.get("email")) if owners == _names(of_group) else []
        return [*owners, *addresses, *_names(group.get("name")), *tags]

    def exposures(self, table: str) -> list[str]:
        """The names of those downstream of a table."""
        return [name for name, upstream in self._exposed if table in upstream]

    @cached_property
    def _exposed(self) -> list[tuple[str, Tables]]:
        positions, bits, _ = self._lineage
        found = []
        for exposure in (self.document.get("exposures") or {}).values():
            own = reduce(or_, (bits.get(table, 0) for table in _needs(exposure)), 0)
            found.append((exposure["name"], Tables("", own, positions)))
        return sorted(found, key=lambda one: one[0])

    def _config(self, id_: str) -> Json:
        return self.nodes.get(id_, {}).get("config") or {}

    def _group(self, id_: str) -> Json:
        ids = id_, self.table_of(id_)
        names = (
            self._config(one).get("group") or self.nodes.get(one, {}).get("group") for one in ids
        )
        name = next(filter(None, names), None)
        return self._groups.get(name, {"name": name})

    @cached_property
    def _groups(self) -> dict[str | None, Json]:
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


def _needs(node: Json) -> list[str]:
    return sorted(set((node.get("depends_on") or {}).get("nodes") or []))


def _names(given: object) -> list[str]:
    """One name or a list of them, each as text or as dbt's mapping of a name and an email."""
    if isinstance(given, dict):
        return _names(given.get("name") or given.get("email"))
    if isinstance(given, list):
        return [name for one in given for name in _names(one)]
    return [] if given is None else [text for one in str(given).split(",") if (text := one.strip())]
