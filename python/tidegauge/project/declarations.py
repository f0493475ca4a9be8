"""What a project's YAML declares about its tables."""

from collections import defaultdict

from tidegauge.artifacts.manifest import Manifest
from tidegauge.text import Json


class Declarations:
    def __init__(self, manifest: Json) -> None:
        self._manifest = manifest
        self._tests: dict[str, list[Json]] = defaultdict(list)
        self.lineage = Manifest(manifest)
        self._nodes = self.lineage.nodes
        for id_, node in self._nodes.items():
            if node.get("test_metadata"):
                self._tests[self.lineage.table_of(id_)].append(node)

    def _arguments(self, node: Json, *names: str, whole: bool = False) -> list[Json]:
        """Those of its tests with such a name, or else of ours; if `whole`, only without a
        `where`."""
        return [
            test["test_metadata"]["kwargs"]
            for test in sorted(self._tests[node["unique_id"]], key=lambda test: test["name"])
            if (
                test["test_metadata"]["name"] in names
                if names
                else test["test_metadata"].get("namespace") == "tidegauge"
            )
            and not (whole and test["config"].get("where"))
        ]

    def key_of(self, node: Json, tested: bool = False) -> list[str]:
        """Its primary key, else a unique constraint or test, else unless `tested` its
        unique_key."""
        keys = []
        for kind in "primary_key", "unique":
            keys += [
                one.get("columns") for one in node.get("constraints") or [] if one["type"] == kind
            ]
            keys += [
                name
                for name, column in (node.get("columns") or {}).items()
                if any(one["type"] == kind for one in column.get("constraints") or [])
            ]
        keys += [
            given.get("column_name") or given.get("combination_of_columns")
            for given in self._arguments(
                node, "unique", "unique_combination_of_columns", whole=True
            )
        ]
        return _names(
            next(filter(None, [*keys, not tested and node["config"].get("unique_key")]), [])
        )

    def time_of(self, node: Json) -> str | None:
        times = [given.get("timestamp_column") for given in self._arguments(node)]
        times += [
            given.get("column_name")
            for given in self._arguments(node, "volume", "freshness", "has_no_time_gaps")
        ]
        return next(filter(None, [node["config"].get("event_time"), *times]), None)

    def partition_of(self, node: Json) -> str | None:
        """The column on which BigQuery may want a filter."""
        given = node["config"].get("partition_by")
        if isinstance(given, dict) and node["config"].get("require_partition_filter"):
            return "_PARTITIONTIME" if given.get("time_ingestion_partitioning") else given["field"]
        named = (test.get("partition_filter_on") for test in self._arguments(node))
        return next(filter(None, named), None)

    def segments_of(self, node: Json) -> list[str]:
        return [name for given in self._arguments(node) for name in _names(given.get("segments"))]

    def kinds_on(self, node: Json) -> set[str]:
        """The kinds of our tests that it has. A gap test's is followed by its column."""
        given = [test["test_metadata"] for test in self._tests[node["unique_id"]]]
        return {
            one["name"] + f" {one['kwargs'].get('column_name')}".lower() * ("gaps" in one["name"])
            for one in given
            if one.get("namespace") == "tidegauge"
        }

    def tables_above(self, node: Json) -> list[Json]:
        """Its parents, and in place of an ephemeral one that one's."""
        above: dict[str, Json] = {}
        for id_ in node.get("depends_on", {}).get("nodes", []):
            parent = self._nodes.get(id_, {})
            own = [parent] if parent.get("relation_name") else self.tables_above(parent)
            above |= {one["unique_id"]: one for one in own}
        return list(above.values())

    def is_exposed(self, node: Json) -> bool:
        """Whether an exposure reads it."""
        return any(id_ in self._manifest["exposures"] for id_ in self._children(node))

    def tables_below(self, node: Json) -> list[Json]:
        """The models and snapshots that read it."""
        below = (id_ for id_ in self._children(node) if id_.startswith(("model.", "snapshot.")))
        return [self._nodes[id_] for id_ in below if id_ in self._nodes]

    def _children(self, node: Json) -> list[str]:
        return list(self._manifest["child_map"].get(node["unique_id"], []))

    def described_files(self, resource_type: str) -> dict[str, list[str]]:
        """The names of the nodes that each YAML file describes."""
        files = defaultdict(list)
        for node in self._nodes.values():
            if (
                node["resource_type"] == resource_type
                and node.get("patch_path")
                and node["package_name"] == self._manifest["metadata"]["project_name"]
            ):
                files[node["patch_path"].rpartition("://")[2]].append(node["name"])
        return files


def _names(value: object) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
