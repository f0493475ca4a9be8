"""A node of dbt's manifest, with the fields that we use."""

from dataclasses import dataclass, field
from typing import TypedDict

from tidegauge.text import Json


class Config(TypedDict, total=False):
    enabled: bool
    materialized: str
    full_refresh: bool | None
    group: str | None
    meta: Json
    where: str | None
    unique_key: str | list[str]
    event_time: str | None
    partition_by: Json | str | None
    require_partition_filter: bool
    snapshot_meta_column_names: dict[str, str | None] | None
    dbt_valid_to_current: str | None


class GenericTest(TypedDict, total=False):
    name: str
    namespace: str | None
    kwargs: Json


class Constraint(TypedDict):
    type: str
    columns: list[str]


class Column(TypedDict):
    constraints: list[Constraint]


class FreshnessLimit(TypedDict):
    count: int | None


@dataclass(slots=True)
class Node:
    """A table, a test or an exposure. `Node()` stands for one that the manifest lacks."""

    unique_id: str = ""
    name: str = ""
    resource_type: str = ""
    package_name: str = ""
    original_file_path: str = ""
    patch_path: str = ""
    database: str | None = None
    schema: str | None = None
    alias: str = ""
    identifier: str = ""
    relation_name: str = ""
    source_name: str = ""
    version: str | float | None = None
    language: str = ""
    raw_code: str = ""
    compiled_code: str = ""
    description: str = ""
    group: str | None = None
    attached_node: str = ""
    tags: list[str] = field(default_factory=list)
    meta: Json | None = None
    source_meta: Json | None = None
    unrendered_config: Json | None = None
    config: Config = field(default_factory=Config)
    test_metadata: GenericTest = field(default_factory=GenericTest)
    depends_on: dict[str, list[str]] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    constraints: list[Constraint] = field(default_factory=list)
    freshness: dict[str, FreshnessLimit | None] = field(default_factory=dict)

    @property
    def parents(self) -> list[str]:
        return self.depends_on.get("nodes") or []

    @property
    def materialized(self) -> str | None:
        return self.config.get("materialized")

    @property
    def is_incremental(self) -> bool:
        return self.materialized == "incremental"

    @property
    def is_enabled(self) -> bool:
        return self.config.get("enabled", True)

    @property
    def table_name(self) -> str:
        """Its name in the warehouse."""
        return self.alias or self.identifier

    @property
    def test_name(self) -> str:
        """Which generic test it is, such as `unique` or `volume`."""
        return self.test_metadata.get("name", "")

    @property
    def is_our_test(self) -> bool:
        return self.test_metadata.get("namespace") == "tidegauge"

    @property
    def arguments(self) -> Json:
        return self.test_metadata.get("kwargs") or {}
