"""The stored history of `tidegauge.metrics`, as a DataFrame."""

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import TypedDict

import pandas as pd

from tidegauge.project import store
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun
from tidegauge.text.times import parse_time

__all__ = ["CannotRun", "load_history"]

COLUMNS = ["measured_at", "tags", "node_id", "metric", "entity", "instance", "value"]


class Row(TypedDict):
    """From the macro _metric_history. `tags` is JSON, and times are seconds since 1970."""

    measured_at: float
    recorded_at: float
    tags: str
    node_id: str
    metric: str
    entity: str
    instance: str
    value: float | None


def load_history(
    project_dir: str | Path | None = None,
    *,
    metric: str | Sequence[str] = (),
    tags: Mapping[str, object] | None = None,
    since: str | dt.date | None = None,
    until: str | dt.date | None = None,
    select: str | Sequence[str] = (),
    profiles_dir: str | Path | None = None,
    target: str | None = None,
    vars: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """The view tidegauge_metric_history, oldest first, with `tags` as dicts and times in UTC.

    A row is kept if it has every one of `tags` and was measured from `since` to `until`, both
    included; a date is its midnight. The last four options mean what dbt's do.
    Raises CannotRun if dbt cannot reach the store.
    """
    metrics = [name.strip().lower() for name in _listed(metric)]
    times = [None if at is None else parse_time(at).timestamp() for at in (since, until)]
    variables = json.dumps(vars, default=str) if vars else None
    with Project(project_dir, profiles_dir, target, variables, _listed(select)) as project:
        nodes = project.selected_ids()
        rows: list[Row] = store.operate(
            project,
            "read_metric_history",
            metric=metrics,
            node_id=nodes,
            since=times[0],
            until=times[1],
        )["rows"]

    wanted = {
        str(k): str(v).lower() if isinstance(v, bool) else str(v) for k, v in (tags or {}).items()
    }
    rows.sort(key=itemgetter("measured_at", "recorded_at", "metric", "instance"))
    kept = [
        {**row, "tags": own}
        for row in rows
        if wanted.items() <= (own := json.loads(row["tags"])).items()
    ]
    frame = pd.DataFrame(kept, columns=COLUMNS).astype({"measured_at": float, "value": float})
    frame["measured_at"] = pd.to_datetime(frame["measured_at"], unit="s", utc=True).dt.round("us")
    return frame


def _listed(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
