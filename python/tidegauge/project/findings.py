"""What a stored finding's reason says of it."""

from tidegauge.text import Json


def completed(finding: Json) -> Json:
    """A finding with its `tidegauge_reason` and `tidegauge_series`. A group column called `reason`
    keeps that name."""
    return {"tidegauge_reason": finding.get("reason"), "tidegauge_series": "", **finding}


def public(finding: Json) -> Json:
    """A stored finding with the names that `check` gives."""
    shown = {name: value for name, value in finding.items() if not name.startswith("tidegauge_")}
    for name in "reason", "query":
        if (value := finding.get(f"tidegauge_{name}")) and shown.setdefault(name, value) != value:
            shown[f"tidegauge_{name}"] = value
    return shown


def is_empty(finding: Json) -> bool:
    """Whether it says that its table has no rows at all."""
    return bool(finding["tidegauge_reason"] == "empty_table")


def is_short(finding: Json) -> bool:
    """Whether its table is stale, or has too few rows."""
    return finding["tidegauge_reason"] in (
        *("too_few", "empty_table", "min_rows", "no_load", "too_old", "overdue", "no_timestamp"),
    )


def is_lasting(finding: Json) -> bool:
    """Rewritten history, a lost group or a changed column stays until it is accepted."""
    lasting = ("rewritten", "changed", "lost", "dropped", "retyped", "added")
    return finding["tidegauge_reason"] in lasting


def is_on_history(finding: Json) -> bool:
    """False if it breaks a limit that was set in YAML, or nothing could be measured."""
    return finding["tidegauge_reason"] not in (
        *("min", "max", "min_rows", "max_rows", "unfitted", "unknown", "broken"),
        *("no_timestamp", "empty_table", "no_history"),
    )
