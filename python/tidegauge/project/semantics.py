"""The metrics that a project declares for dbt's semantic layer, as SQL on one table."""

import re
from collections import defaultdict
from dataclasses import dataclass

from tidegauge.artifacts.manifest import Manifest
from tidegauge.artifacts.metrics import Input, Measure, Parameters, SemanticModel

AGGREGATES = {
    "sum": "sum({})",
    "average": "avg(1.0 * ({}))",
    "min": "min({})",
    "max": "max({})",
    "count": "count({})",
    "count_distinct": "count(distinct {})",
    "sum_boolean": "count(case when {} then 1 end)",
}


@dataclass(frozen=True)
class Metric:
    name: str
    node_id: str
    sql: str


class Unwritable(Exception):
    """A metric needs a join, a window, or an aggregate that engines spell differently."""


def metrics_by_table(manifest: Manifest) -> dict[str, list[Metric]]:
    """The metrics that aggregates over one table can give, ratios first."""
    layer, found = _Layer(manifest), defaultdict(list)
    for declared in sorted(
        layer.metrics.values(), key=lambda m: (m["type"] == "simple", m["name"])
    ):
        try:
            metric = layer.resolve({"name": declared["name"]}, [])
        except Unwritable:
            continue
        found[metric.node_id].append(metric)
    return found


class _Layer:
    def __init__(self, manifest: Manifest) -> None:
        self.metrics = {
            one["name"]: one for one in (manifest.document.get("metrics") or {}).values()
        }
        self.models = list((manifest.document.get("semantic_models") or {}).values())

    def resolve(self, given: Input, filters: list[str]) -> Metric:
        """`given` names a metric, as another metric's input does."""
        metric = self.metrics.get(given["name"])
        if not metric or given.get("offset_window") or given.get("offset_to_grain"):
            raise Unwritable
        params, filters = metric["type_params"], filters + _filters(given) + _filters(metric)
        if metric["type"] == "simple":
            return self._simple(metric["name"], params, filters)
        if metric["type"] == "ratio":
            inputs = {"top": params["numerator"], "bottom": params["denominator"]}
            sql, each = "(1.0 * top / bottom)", "{}"
        elif metric["type"] == "derived":
            inputs = {one.get("alias") or one["name"]: one for one in params["metrics"]}
            sql, each = f"({params['expr']})", "(1.0 * {})"
        else:
            raise Unwritable
        parts = {alias: self.resolve(one, filters) for alias, one in inputs.items()}
        node_id, *others = {part.node_id for part in parts.values()}
        if others:
            raise Unwritable
        # Some engines divide whole numbers into a whole number.
        written = {alias: each.format(part.sql) for alias, part in parts.items()}
        sql = re.sub(r"\w+", lambda word: written.get(word[0], word[0]), sql)
        return Metric(metric["name"], node_id, sql)

    def _simple(self, name: str, params: Parameters, filters: list[str]) -> Metric:
        """From dbt 1.12 a metric may hold its own aggregate, in place of a measure's name."""
        given = params.get("measure") or Input()
        own = params.get("metric_aggregation_params") or Measure()
        for model in self.models:
            measures = [m for m in model.get("measures") or [] if m["name"] == given.get("name")]
            if model["name"] == own.get("semantic_model"):
                measures = [{"name": name, **own, "expr": own.get("expr") or params.get("expr")}]
            for measure in measures:
                if measure["agg"] not in AGGREGATES or measure.get("non_additive_dimension"):
                    raise Unwritable
                value = measure.get("expr") or measure["name"]
                for condition in filters + _filters(given):
                    none = " else 0" if measure["agg"] == "sum" else ""
                    value = f"case when {_condition(model, condition)} then {value}{none} end"
                sql = AGGREGATES[measure["agg"]].format(value)
                return Metric(name, model["depends_on"]["nodes"][0], sql)
        raise Unwritable


def _filters(given: Input) -> list[str]:
    declared = given.get("filter")
    return [one["where_sql_template"] for one in declared["where_filters"]] if declared else []


def _condition(model: SemanticModel, template: str) -> str:
    """A filter as SQL, if it names only the model's own dimensions."""
    for dimension in model.get("dimensions") or []:
        call = rf"\{{\{{\s*Dimension\(\s*['\"]\w+__{dimension['name']}['\"]\s*\)\s*\}}\}}"
        sql = f"({dimension['expr']})" if dimension.get("expr") else dimension["name"]
        template = sql.join(re.split(call, template))
    if "{{" in template:
        raise Unwritable
    return template.strip()
