"""A finding as a test stores it, and what its reason means."""

from collections.abc import Mapping
from typing import TypedDict, cast


class Finding(TypedDict, total=False):
    """A row of a test's result, as text. Each kind of test has some of these columns, and one more
    for each of its groups. Ours gets the prefix `tidegauge_` where a group has taken its name."""

    level: str
    message: str
    tidegauge_reason: str
    tidegauge_series: str
    tidegauge_query: str
    bucket_start: str
    observed: str | float | None
    expected: str | float | None
    value: str | None
    score: str | None
    metric: str
    column_name: str
    slice_column: str | None
    slice_value: str | None
    tidegauge_slice_column: str | None
    tidegauge_slice_value: str | None
    gap_start: str
    gap_end: str
    missing: str
    tidegauge_ends: list[str]
    change: str
    old_type: str | None
    new_type: str | None


def parse(stored: Mapping[str, object]) -> Finding:
    """It always has a `tidegauge_reason` and a `tidegauge_series`."""
    defaults = {"tidegauge_reason": stored.get("reason"), "tidegauge_series": ""}
    return cast(Finding, {**defaults, **stored})


def public(finding: Finding) -> dict[str, object]:
    """A stored finding with the names that `check` gives."""
    shown = {name: value for name, value in finding.items() if not name.startswith("tidegauge_")}
    for name in "reason", "query":
        if (value := finding.get(f"tidegauge_{name}")) and shown.setdefault(name, value) != value:
            shown[f"tidegauge_{name}"] = value
    return shown


def is_short(finding: Finding) -> bool:
    """Whether its table is stale, or has too few rows."""
    short = ("too_few", "empty_table", "min_rows", "no_load", "too_old", "overdue", "no_timestamp")
    if finding["tidegauge_reason"] == "odd_load":
        return float(finding.get("observed") or 0) < float(finding.get("expected") or 0)
    return finding["tidegauge_reason"] in short


def is_lasting(finding: Finding) -> bool:
    """Rewritten history, a lost group or a changed column stays until it is accepted."""
    lasting = ("rewritten", "changed", "lost", "dropped", "retyped", "added")
    return finding["tidegauge_reason"] in lasting


def outlasts_snooze(finding: Finding) -> bool:
    return is_lasting(finding) and finding["tidegauge_reason"] != "changed"


def is_judged_by_history(finding: Finding) -> bool:
    """False if it breaks a limit that was set in YAML, or nothing could be measured."""
    return finding["tidegauge_reason"] not in (
        *("min", "max", "min_rows", "max_rows", "unfitted", "unknown", "broken"),
        *("no_timestamp", "empty_table", "no_history"),
    )
