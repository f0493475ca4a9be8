"""What a project's YAML declares about its tables."""

from collections import defaultdict

from tidegauge.artifacts.manifest import Manifest
from tidegauge.artifacts.nodes import Node


class Declarations:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self._tests: dict[str, list[Node]] = defaultdict(list)
        for id_, node in sorted(manifest.nodes.items(), key=lambda item: item[1].name):
            if node.test_metadata:
                self._tests[manifest.table_of(id_)].append(node)

    def _our_tests(self, node: Node) -> list[Node]:
        return [test for test in self._tests[node.unique_id] if test.is_our_test]

    def _tests_called(self, node: Node, *names: str) -> list[Node]:
        return [test for test in self._tests[node.unique_id] if test.test_name in names]

    def key_of(self, node: Node) -> list[str]:
        return self.tested_key_of(node) or _names(node.config.get("unique_key"))

    def tested_key_of(self, node: Node) -> list[str]:
        """Its primary key, else a unique constraint, else a uniqueness test of all its rows."""
        keys: list[object] = []
        for kind in "primary_key", "unique":
            keys += [one.get("columns") for one in node.constraints if one["type"] == kind]
            keys += [
                name
                for name, column in node.columns.items()
                if any(one["type"] == kind for one in column.get("constraints") or [])
            ]
        keys += [
            test.arguments.get("column_name") or test.arguments.get("combination_of_columns")
            for test in self._tests_called(node, "unique", "unique_combination_of_columns")
            if not test.config.get("where")
        ]
        return _names(next(filter(None, keys), None))

    def time_of(self, node: Node) -> str | None:
        times = [node.config.get("event_time")]
        times += [test.arguments.get("timestamp_column") for test in self._our_tests(node)]
        on_a_column = self._tests_called(node, "volume", "freshness", "has_no_time_gaps")
        times += [test.arguments.get("column_name") for test in on_a_column]
        return next(filter(None, times), None)

    def partition_of(self, node: Node) -> str | None:
        """The column on which BigQuery may want a filter. No other warehouse has one."""
        if self.manifest.metadata.get("adapter_type") != "bigquery":
            return None
        given = node.config.get("partition_by")
        if isinstance(given, dict) and node.config.get("require_partition_filter"):
            return "_PARTITIONTIME" if given.get("time_ingestion_partitioning") else given["field"]
        named = (test.arguments.get("partition_filter_on") for test in self._our_tests(node))
        return next(filter(None, named), None)

    def segments_of(self, node: Node) -> list[str]:
        tests = self._our_tests(node)
        return [name for test in tests for name in _names(test.arguments.get("segments"))]

    def kinds_on(self, node: Node) -> set[str]:
        """The kinds of our tests that it has."""
        tests = self._our_tests(node)
        return {test_kind(test.test_name, test.arguments.get("column_name")) for test in tests}

    def tables_above(self, node: Node) -> list[Node]:
        """Its parents. An ephemeral parent is replaced by its own parents."""
        above: dict[str, Node] = {}
        for parent in map(self.manifest.node, node.parents):
            tables = [parent] if parent.relation_name else self.tables_above(parent)
            above |= {table.unique_id: table for table in tables}
        return list(above.values())

    def is_exposed(self, node: Node) -> bool:
        """Whether an exposure reads it."""
        return any(id_ in self.manifest.document["exposures"] for id_ in self._children(node))

    def tables_below(self, node: Node) -> list[Node]:
        """The models and snapshots that read it."""
        children = map(self.manifest.node, self._children(node))
        return [child for child in children if child.resource_type in ("model", "snapshot")]

    def _children(self, node: Node) -> list[str]:
        return self.manifest.document["child_map"].get(node.unique_id, [])

    def described_files(self, resource_type: str) -> dict[str, list[str]]:
        """The names of the nodes that each of the project's own YAML files describes."""
        files = defaultdict(list)
        for node in self.manifest.nodes.values():
            is_own = node.package_name == self.manifest.metadata["project_name"]
            if is_own and node.resource_type == resource_type and node.patch_path:
                files[node.patch_path.rpartition("://")[2]].append(node.name)
        return files


def test_kind(test: str, column: str | None) -> str:
    """A table needs one test of each kind. Gap tests on different columns are different kinds."""
    return f"{test} {column}".lower() if "gaps" in test else test


def _names(value: object) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
