"""The 11 run features in Python. The macro tidegauge.run_features gives the same values."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from tidegauge.judging.slow import WINDOW, mean_and_deviation
from tidegauge.text.times import UTC, parse_time

__all__ = ["FEATURE_REGISTRY", "Feature", "FeatureExtractor", "FeatureRegistry", "PipelineRun"]

STATUSES = ("success", "failed", "skipped")


@dataclass(frozen=True)
class PipelineRun:
    """One run. None means unknown, and a time without a zone is UTC.

    `null_rate` maps each tracked column to its share of NULLs. Without `duration_seconds`,
    the duration is taken from `end_time` if there is one.
    """

    run_id: str
    pipeline_name: str
    start_time: dt.datetime
    duration_seconds: float | None = None
    status: str = "success"
    rows_processed: int | None = None
    rows_rejected: int | None = None
    null_rate: Mapping[str, float] | None = None
    end_time: dt.datetime | None = None

    def __post_init__(self) -> None:
        def put(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        put("status", str(self.status).strip().lower())
        if self.status not in STATUSES:
            raise ValueError(
                f'run {self.run_id}: status must be success, failed or skipped; got "{self.status}"'
            )
        if pd.isna(self.start_time):
            raise ValueError(f"run {self.run_id}: start_time is missing")
        for name in "start_time", "end_time":
            moment = getattr(self, name)
            if not pd.isna(moment) and not isinstance(moment, dt.datetime):
                put(name, parse_time(moment))
        if pd.isna(self.duration_seconds) and not pd.isna(self.end_time):
            put("duration_seconds", (_utc(self.end_time) - _utc(self.start_time)).total_seconds())
        for name in "duration_seconds", "rows_processed", "rows_rejected":
            if _known(getattr(self, name)) < 0:
                raise ValueError(f"run {self.run_id}: {name} cannot be negative")
        if any(_known(share) < 0 or _known(share) > 1 for share in (self.null_rate or {}).values()):
            raise ValueError(f"run {self.run_id}: each null_rate must be from 0 to 1")

    @property
    def null_rate_max(self) -> float:
        shares = (
            [math.nan] if self.null_rate is None else list(map(_known, self.null_rate.values()))
        )
        return math.nan if any(map(math.isnan, shares)) else max(shares, default=0.0)


@dataclass(frozen=True)
class Feature:
    name: str
    description: str
    dtype: str = "float64"
    requires_history: bool = False


class FeatureRegistry:
    """The features, in the order of the extractor's columns."""

    def __init__(self, *features: Feature) -> None:
        self._features = {feature.name: feature for feature in features}

    def __iter__(self) -> Iterator[Feature]:
        return iter(self._features.values())

    def __len__(self) -> int:
        return len(self._features)

    def __contains__(self, name: object) -> bool:
        return name in self._features

    def get(self, name: str) -> Feature:
        if name not in self._features:
            raise KeyError(f"no feature is called {name}; there are {', '.join(self._features)}")
        return self._features[name]

    def as_dataframe(self) -> pd.DataFrame:
        return pd.DataFrame([asdict(feature) for feature in self])


FEATURE_REGISTRY = FeatureRegistry(
    Feature("duration_seconds", "How long the run took."),
    Feature(
        "duration_z", "Deviations from the mean duration of earlier runs.", requires_history=True
    ),
    Feature("rows_processed_log1p", "ln(1 + rows)."),
    Feature(
        "row_count_delta_pct",
        "Change in rows from the previous run, in percent.",
        requires_history=True,
    ),
    Feature("null_rate_max", "The highest share of NULLs in a tracked column."),
    Feature(
        "null_rate_delta", "Change in null_rate_max from the previous run.", requires_history=True
    ),
    Feature("hour_of_day", "Of the start, 0 to 23, UTC.", "int8"),
    Feature("day_of_week", "Of the start, Monday 0 to Sunday 6, UTC.", "int8"),
    Feature("is_weekend", "1 on Saturday and Sunday.", "int8"),
    Feature("status_is_success", "1 if the run succeeded.", "int8"),
    Feature("rejection_rate", "Rejected rows as a share of all."),
)

Key = tuple[str, str]


class FeatureExtractor:
    """Turns runs into features. A run's history is its own pipeline's strictly earlier runs."""

    def __init__(self, window: int = WINDOW) -> None:
        if not isinstance(window, int) or isinstance(window, bool) or window < 1:
            raise ValueError(f"window must be a whole number, 1 or more; got {window!r}")
        self.window = window
        self._history: dict[Key, PipelineRun] = {}

    def fit(self, runs: Iterable[PipelineRun]) -> "FeatureExtractor":
        """Take these runs as the history, in place of any fitted before."""
        self._history = _by_key(runs)
        return self

    def transform(self, runs: Iterable[PipelineRun]) -> pd.DataFrame:
        """A row for each run, in the order given and indexed by run_id.

        History is the fitted runs and the earlier ones among `runs`. A run that is in both
        counts once, as given here. The extractor does not change.
        """
        wanted = _by_key(runs)
        pipelines = defaultdict(list)
        for run in (self._history | wanted).values():
            pipelines[run.pipeline_name].append(run)

        rows = {}
        for name in {name for name, _ in wanted}:
            ordered = sorted(pipelines[name], key=lambda run: (_utc(run.start_time), run.run_id))
            durations = [_known(run.duration_seconds) for run in ordered]
            for i, run in enumerate(ordered):
                if (name, run.run_id) in wanted:
                    earlier = durations[max(i - self.window, 0) : i]
                    rows[name, run.run_id] = _features(run, ordered[i - 1] if i else None, earlier)

        types = {feature.name: feature.dtype for feature in FEATURE_REGISTRY}
        index = pd.Index([run_id for _, run_id in wanted], name="run_id")
        return pd.DataFrame([rows[key] for key in wanted], index, list(types)).astype(types)

    def fit_transform(self, runs: Iterable[PipelineRun]) -> pd.DataFrame:
        runs = list(runs)
        return self.fit(runs).transform(runs)


def _features(
    run: PipelineRun, previous: PipelineRun | None, durations: Sequence[float]
) -> tuple[float, ...]:
    """NaN is unknown, and spreads through the arithmetic; `0 * x` is "0, if x is known"."""
    duration, rows, nulls = (
        _known(run.duration_seconds),
        _known(run.rows_processed),
        run.null_rate_max,
    )
    rejected, start = _known(run.rows_rejected), _utc(run.start_time)
    mean, deviation = mean_and_deviation([d for d in durations if not math.isnan(d)])
    rows_before = _known(previous.rows_processed) if previous else 0.0
    return (
        duration,
        (duration - mean) / deviation if deviation else 0 * duration,
        math.log1p(rows),
        100 * (rows - rows_before) / rows_before if rows_before else 0 * rows,
        nulls,
        nulls - (previous.null_rate_max if previous else nulls),
        start.hour,
        start.weekday(),
        start.weekday() >= 5,
        run.status == "success",
        rejected / rows if rows else 0 * rejected,
    )


def _by_key(runs: Iterable[PipelineRun]) -> dict[Key, PipelineRun]:
    return {(run.pipeline_name, run.run_id): run for run in runs}


def _known(value: float | None) -> float:
    return math.nan if value is None or pd.isna(value) else float(value)


def _utc(moment: dt.datetime) -> dt.datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
