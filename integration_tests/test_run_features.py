import copy
import datetime as dt
import math
import random

import pandas as pd
import pytest

from harness import Table
from tidegauge.features import FEATURE_REGISTRY, FeatureExtractor, PipelineRun

START = dt.datetime(2024, 3, 9, 23, tzinfo=dt.timezone.utc)  # a Saturday


def run(i, seconds=1.0, rows=100, **more):
    given = {"pipeline_name": "p", "start_time": START + dt.timedelta(hours=i), **more}
    return PipelineRun(f"r{i}", duration_seconds=seconds, rows_processed=rows, **given)


def test_the_features_are_as_defined():
    runs = [
        run(0, 10, 100, null_rate={}),
        run(1, 20, 0, rows_rejected=0, null_rate={"a": 0.1}),
        run(2, 45, 50, null_rate={"a": 0.1}),
        run(3, 60, 75, rows_rejected=15, null_rate={"a": 0.2, "b": 0.35}, status="FAILED"),
    ]
    features = FeatureExtractor(window=2).fit_transform(runs)
    assert features.loc["r3"].to_dict() == pytest.approx(
        {
            "duration_seconds": 60,
            "duration_z": (60 - 32.5) / math.sqrt(312.5),
            "rows_processed_log1p": math.log(76),
            "row_count_delta_pct": 50,
            "null_rate_max": 0.35,
            "null_rate_delta": 0.25,
            "hour_of_day": 2,
            "day_of_week": 6,
            "is_weekend": 1,
            "status_is_success": 0,
            "rejection_rate": 0.2,
        }
    )
    assert list(features["duration_z"][:2]) == [0, 0]
    assert list(features["row_count_delta_pct"][:3]) == [0, -100, 0]
    assert list(features["rejection_rate"].isna()) == [True, False, True, False]
    registry = FEATURE_REGISTRY.as_dataframe()
    assert (
        dict(zip(registry["name"], registry["dtype"], strict=True))
        == features.dtypes.astype(str).to_dict()
    )
    historic = [name for name in features if FEATURE_REGISTRY.get(name).requires_history]
    assert historic == ["duration_z", "row_count_delta_pct", "null_rate_delta"]


def test_transform_uses_the_fitted_history_once_and_changes_nothing():
    runs = [run(i, i * i, 100 + i) for i in range(10)]
    whole = FeatureExtractor().fit_transform(runs)
    extractor = FeatureExtractor().fit(runs[:6])
    before = copy.deepcopy(vars(extractor))
    pd.testing.assert_frame_equal(extractor.transform(reversed(runs[4:])), whole.iloc[:3:-1])
    assert vars(extractor) == before
    assert extractor.transform([]).dtypes.equals(whole.dtypes)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: run(0, status="done"), "status must be success, failed or skipped"),
        (lambda: run(0, rows=-1), "rows_processed cannot be negative"),
        (lambda: run(0, null_rate={"a": 20}), "each null_rate must be from 0 to 1"),
        (lambda: run(0, start_time="03/04/2024"), "could be more than one day"),
        (lambda: FeatureExtractor(window=0), "window must be a whole number"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def random_runs(seed):
    rng = random.Random(seed)

    def maybe(value):
        return None if rng.random() < 0.15 else value

    for i in range(150):
        pipeline = rng.choice(["steady", "noisy", "huge"])
        zone = dt.timezone(dt.timedelta(minutes=rng.choice([0, -480, 345])))
        seconds = {"steady": 0.1, "noisy": rng.lognormvariate(1, 1), "huge": 1e5 + rng.random()}
        yield PipelineRun(
            f"{rng.choice('aBcD_')}{seed}-{i}",
            f"{pipeline} {seed}",
            (START + dt.timedelta(hours=5 * rng.randrange(40))).astimezone(zone),
            maybe(seconds[pipeline]),
            rng.choice(["success", "success", "failed", "skipped"]),
            maybe(rng.choice([0, rng.randrange(10**10)])),
            maybe(rng.randrange(50)),
            maybe(rng.choice([{}, {"a": rng.random(), "b": rng.random()}])),
        )


@pytest.mark.core
def test_sql_and_python_agree(project):
    runs = [one for seed in range(4) for one in random_runs(seed)]
    columns = (
        "run_id text, pipeline_name text, start_time timestamptz, duration_seconds double,"
        " status text, rows_processed bigint, rows_rejected bigint, null_rate_max double"
    )
    names = list(Table(columns, []).columns)
    rows = [
        tuple(None if pd.isna(getattr(one, name)) else getattr(one, name) for name in names)
        for one in runs
    ]
    project.load(runs=Table(columns, rows))
    windows = {"short": 3, "long": 30}
    project.models(
        **{
            name: f"{{{{ tidegauge.run_features('{project.schema}.runs', window={n}) }}}}"
            for name, n in windows.items()
        }
    )
    project.dbt("run", tidegauge_record=False)

    for name, window in windows.items():
        python = FeatureExtractor(window).fit_transform(runs).sort_index()
        sql = pd.DataFrame(project.engine.sql(f"select * from {project.schema}.{name}")).set_index(
            "run_id"
        )
        assert list(sql) == ["pipeline_name", *python]
        sql = sql[list(python)].astype(python.dtypes.to_dict()).sort_index()
        pd.testing.assert_frame_equal(sql, python, rtol=1e-9, atol=1e-9)
