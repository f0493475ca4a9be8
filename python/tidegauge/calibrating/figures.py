"""The `metrics` tests for the numbers that people read, and for a snapshot's versions."""

from collections.abc import Iterator, Sequence

from tidegauge.artifacts.nodes import Node
from tidegauge.calibrating import suggestions
from tidegauge.calibrating.profiles import Profile
from tidegauge.calibrating.suggestions import Suggestion
from tidegauge.project.semantics import Metric
from tidegauge.text import Json

MOST_DECLARED, MOST_OF_A_KIND = 10, 4
# How far a number may move between two runs, and a snapshot's versions per key.
MOST_CHANGE, MOST_NEW_VERSIONS = 0.25, 0.5


def for_readers(
    profile: Profile, metrics: Sequence[Metric], is_grouped: bool, reason: str
) -> Iterator[Suggestion]:
    """A table's declared metrics, money and ratios. Where a row is one sale its mean is watched,
    which is steadier than a sum, and leaves missing rows to the tests that count them."""
    declared = [
        {"metric": "expression", "name": one.name, "sql": one.sql}
        for one in metrics[:MOST_DECLARED]
    ]
    amounts = profile.money if profile.money or profile.ratios or metrics else profile.amounts
    own = [
        {"metric": "sum" if is_grouped else "mean", "column": c.name}
        for c in amounts[:MOST_OF_A_KIND]
    ] + [{"metric": "mean", "column": c.name} for c in profile.ratios[:MOST_OF_A_KIND]]
    summed = {one.sql for one in metrics[:MOST_DECLARED]}
    unnamed = [check for check in own if f"{check['metric']}({check['column']})" not in summed]

    # From run to run, `auto` would need a week to learn.
    rules: list[tuple[Json, object]] = [({}, {"relative": MOST_CHANGE})]
    if profile.bucket_times:
        rules.insert(0, (suggestions.timing(profile, profile.bucket_times[0]), "auto"))
    # A metric's SQL may be for another engine, so the last try is without any.
    best = None
    for checks in filter(None, [own, declared + unnamed] if declared else [own]):
        for timing, rule in reversed(rules):
            judged = [check | {"anomaly": rule, "level": "warn"} for check in checks]
            best = Suggestion("metrics", timing | {"checks": judged}, reason, otherwise=best)
    if best:
        yield best


def for_snapshot(node: Node) -> Suggestion:
    """Its key is declared and not inferred, so two current rows for one fail."""
    config = node.config
    names = config.get("snapshot_meta_column_names") or {}
    end, never = names.get("dbt_valid_to") or "dbt_valid_to", config.get("dbt_valid_to_current")
    current = f"{end} is null" + (f" or {end} = {never}" if never else "")
    key = config["unique_key"]
    one_current = {
        "metric": "uniqueness",
        "name": "current rows",
        "columns": key if isinstance(key, list) else [key],
        "where": current,
        "min": 1,
    }
    versions = {
        "metric": "expression",
        "name": "versions per key",
        "sql": f"1.0 * count(*) / count(case when {current} then 1 end)",
        "anomaly": {"absolute": MOST_NEW_VERSIONS},
        "level": "warn",
    }
    reason = "one current row for each key, and no new version of most rows at once"
    return Suggestion("metrics", {"checks": [one_current, versions]}, reason)
