"""Hourly buckets on simulated series, against deviations by hour of week."""

import numpy as np
import pandas as pd

from benchmarks.detection import around, backtest, rates
from benchmarks.measure import show

WEEK = 168


def simulate(seed):
    """Twelve weeks with daily and weekly shapes, drift, good and bad days, and counting noise."""
    rng = np.random.default_rng(seed)
    hours = pd.date_range("2024-01-01", periods=12 * WEEK, freq="h")
    shape = (1.1 + np.sin((hours.hour - 8) / 24 * 2 * np.pi)) * np.where(
        hours.day_of_week > 4, rng.uniform(0.3, 1), 1
    )
    days = np.cumsum(rng.normal(0.002, 0.01, 84)) + rng.normal(0, 0.03, 84)
    noise = np.repeat(days, 24) + rng.standard_t(5, len(hours)) * [0.02, 0.05, 0.1][seed % 3]
    return pd.Series(rng.poisson([50, 5000][seed % 2] * shape * np.exp(noise)), hours)


def by_hour_of_week(counts, deviations):
    same = pd.concat([counts.shift(WEEK * weeks) for weeks in range(1, 9)], axis=1)
    return around(same.mean(axis=1), deviations * same.std(axis=1))


def main():
    series = {f"s{seed}": simulate(seed) for seed in range(6)}
    verdicts = backtest(series, {name: {"bucket": "hour"} for name in series}, "timestamp")
    rules = {
        "3 deviations of 8 same hours of the week": lambda name: by_hour_of_week(series[name], 3),
        "7 deviations of the same": lambda name: by_hour_of_week(series[name], 7),
        "tidegauge": lambda name: (verdicts[name].warn_low, verdicts[name].warn_high),
    }
    rows = []
    for label, rule in rules.items():
        alarms, *recalls = np.mean(
            [rates(counts, rule(name), 8 * WEEK) for name, counts in series.items()], axis=0
        )
        rows.append([label, f"{100 * alarms:.2f}", f"{100 * np.mean(recalls):.1f}"])
    show("6 simulated hourly series, with planted faults", rows, ["Rule", "Alarms %", "Recall %"])


if __name__ == "__main__":
    main()
