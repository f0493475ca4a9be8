"""The semantic layer's entries in dbt's manifest, with the fields that we use."""

from typing import TypedDict


class Filter(TypedDict):
    where_filters: list[dict[str, str]]


class Input(TypedDict, total=False):
    """How one metric names another, or a measure."""

    name: str
    alias: str | None
    filter: Filter | None
    offset_window: object
    offset_to_grain: object


class Measure(TypedDict, total=False):
    name: str
    agg: str
    expr: str | None
    semantic_model: str
    non_additive_dimension: object


class Parameters(TypedDict):
    measure: Input | None
    metric_aggregation_params: Measure | None
    numerator: Input
    denominator: Input
    metrics: list[Input]
    expr: str | None


class DeclaredMetric(Input):
    type: str
    type_params: Parameters


class SemanticModel(TypedDict):
    name: str
    depends_on: dict[str, list[str]]
    measures: list[Measure]
    dimensions: list[dict[str, str]]
