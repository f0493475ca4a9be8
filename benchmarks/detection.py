"""Alarms and recall of `baseline: auto` on real daily counts, beside other tools' rules.

Usage: python -m benchmarks.detection FOLDER, which holds SOURCES.tsv (name, country) and a
NAME.csv (day, count) for each series. docs/detection.md defines the scores.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import scratch, show
from harness import Table, declare

FAULTS = (0, 0.5, 0.75, 1.5, 2)
SKIPPED = 56


def around(centre, reach):
    """A rule with no spread flags only a difference, not the centre itself."""
    return centre - reach - 1e-9, centre + reach + 1e-9


def fixed_limits(counts):
    mean = counts.rolling(30).mean().shift()
    mean = mean.where((np.arange(len(counts)) - 30) % 90 == 0).ffill()
    return around(mean, 0.25 * mean)


def all_earlier(counts):
    """Days that it flags are not learnt from, once the first tenth of the series is past."""
    kept, bounds = [counts.iloc[0]], [(np.nan, np.nan)]
    for count in counts.iloc[1:]:
        low, high = around(np.mean(kept), 3 * np.std(kept))
        bounds.append((low, high))
        if low < count < high or len(bounds) <= len(counts) / 10:
            kept.append(count)
    return [pd.Series(side, counts.index) for side in zip(*bounds, strict=True)]


def weekday_median(counts, deviations=4):
    """The deviation is that of its last 28 errors; 8 values alone give three times the alarms."""
    centre = pd.concat([counts.shift(7 * weeks) for weeks in range(1, 9)], axis=1).median(axis=1)
    error = (counts - centre).abs().rolling(28, min_periods=7).median().shift()
    return around(centre, deviations * 1.4826 * error)


def with_the_judged_day(step, deviations=3):
    """Sample deviations of 13 earlier days and the judged one, solved for that day's count."""

    def rule(counts):
        earlier = pd.concat([counts.shift(step * k) for k in range(1, 14)], axis=1)
        n = earlier.count(axis=1) + 1
        squares = earlier.var(axis=1) * (n - 2)
        room = ((n - 1) / n) ** 2 - deviations**2 / n
        reach = deviations * np.sqrt(squares / (n - 1) / room.where(room > 0))
        return around(earlier.mean(axis=1), reach)

    return rule


PEERS = {
    "Fixed 25% from a 30-day mean, refitted every 90 days": fixed_limits,
    "3 deviations of all earlier days (Deequ OnlineNormal)": all_earlier,
    "Median of 8 same weekdays, 4 robust deviations": weekday_median,
    "The same at 7 deviations": lambda counts: weekday_median(counts, 7),
    "3 deviations of 14 days, the judged one included (Elementary)": with_the_judged_day(1),
    "The same at 2.5 deviations": with_the_judged_day(1, 2.5),
    "3 deviations by weekday (Elementary, day_of_week)": with_the_judged_day(7),
}


def outages(counts):
    return range(70, len(counts) - 3, 45)


def with_outages(counts):
    halved = counts.copy()
    for first in outages(counts):
        halved.iloc[first : first + 3] = (counts.iloc[first : first + 3] / 2).round()
    return halved


def flagged(counts, bounds):
    low, high = (bound.reindex(counts.index) for bound in bounds)
    return (counts <= low) | (counts >= high)


def rates(counts, bounds, skipped=SKIPPED):
    """The share of true counts flagged, then that of each planted fault."""
    judged = counts.iloc[skipped:]
    busy = judged[judged >= 10]
    return [
        flagged(judged, bounds).mean(),
        *(flagged((busy * k).round(), bounds).mean() for k in FAULTS),
    ]


def score(label, series, rule):
    """`rule` gives the bounds of a series by its name and its counts."""
    alarms, *recalls = np.mean(
        [rates(counts, rule(name, counts)) for name, counts in series.items()], axis=0
    )
    followed = []
    for name, counts in series.items():
        halved = with_outages(counts)
        flags = flagged(halved, rule(f"{name}_halved", halved)).to_numpy()
        followed += [flags[[first + 2, first + 3]] for first in outages(counts) if flags[first]]
    third, recovery = np.mean(followed, axis=0)
    shares = (f"{100 * share:.1f}" for share in (alarms, np.mean(recalls), third, recovery))
    return [label, *shares, " / ".join(f"{100 * share:.0f}" for share in recalls)]


def backtest(series, arguments):
    """Each series' verdicts, from one call of the command."""
    with scratch() as project:
        project.load(
            **{
                name: Table("t date, n bigint", list(zip(counts.index, counts, strict=True)))
                for name, counts in series.items()
            }
        )
        common = {"timestamp_column": "t", "count_column": "n"}
        project.test_sources(
            **{name: [declare("volume", name, **common, **arguments[name])] for name in series}
        )
        project.backtest(
            "--all", at=max(counts.index[-1] for counts in series.values()) + pd.Timedelta(days=2)
        )
        rows = pd.read_csv(project.folder / "backtest.csv")
    rows.index = pd.to_datetime(rows.bucket_start, utc=True).dt.tz_localize(None)
    return dict(list(rows.groupby("test")))


def main(folder):
    sources = pd.read_csv(folder / "SOURCES.tsv", sep="\t", keep_default_na=False)
    series = {
        name: pd.read_csv(folder / f"{name}.csv", index_col=0, parse_dates=True)["count"]
        for name in sources["name"]
    }
    tables, arguments = {}, {}
    for name, country in zip(sources["name"], sources["country"], strict=True):
        for suffix, counts in ("", series[name]), ("_halved", with_outages(series[name])):
            tables[name + suffix] = tables[f"plain_{name}{suffix}"] = counts
            arguments[name + suffix], arguments[f"plain_{name}{suffix}"] = (
                {"holidays": country or None},
                {},
            )
    verdicts = backtest(tables, arguments)

    def ours(prefix, level):
        return lambda name, _: [
            verdicts[prefix + name][f"{level}_{side}"] for side in ("low", "high")
        ]

    rows = [
        score(label, series, lambda _, counts, rule=rule: rule(counts))
        for label, rule in PEERS.items()
    ]
    rows += [
        score("tidegauge without holidays", series, ours("plain_", "warn")),
        score("tidegauge", series, ours("", "warn")),
        score("tidegauge at its fail level", series, ours("", "fail")),
    ]
    headers = [
        "Rule",
        "Alarms %",
        "Recall %",
        "Day 3 %",
        "Recovery %",
        "Recall at x0 / 0.5 / 0.75 / 1.5 / 2",
    ]
    show(f"{len(series)} real daily series, with planted faults", rows, headers)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
