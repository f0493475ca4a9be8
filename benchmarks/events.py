"""Real event tables with planted faults, and the product's backtest of them.

A folder holds SOURCES.tsv (name, country, segments, numbers, texts) and NAME.parquet for each
table, in order of `at`, its local time. `n` is how many rows a row stands for.
"""

from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd

from benchmarks.measure import scratch
from harness import declare

SKIPPED, FAULT_EVERY, FEWEST_ROWS = 56, 11, 50
IN_TIME, IN_A_SEGMENT = ["cut", "hole", "hours_twice"], ["gone", "halved", "twice"]
NEW_VALUES = ["new_value", "respelt"]
NAMED = [*NEW_VALUES, "value_grows"]


@dataclass
class Events:
    name: str
    country: str
    segments: list
    numbers: list
    texts: list
    rows: pd.DataFrame

    @property
    def days(self):
        dates = self.rows["at"].dt.normalize()
        return pd.date_range(dates.iloc[0], dates.iloc[-1])


def read(folder):
    tables = []
    for source in pd.read_csv(folder / "SOURCES.tsv", sep="\t", keep_default_na=False).itertuples():
        named = [
            list(filter(None, names.split(",")))
            for names in (source.segments, source.numbers, source.texts)
        ]
        rows = duckdb.read_parquet(str(folder / f"{source.name}.parquet")).df()
        tables.append(Events(source.name, source.country, *named, rows))
    return tables


def fault_days(table):
    """Every 11th day that has rows enough: its turn, the day and its rows."""
    on_day = dict(list(table.rows.groupby(table.rows["at"].dt.normalize())))
    for turn, day in enumerate(table.days[SKIPPED::FAULT_EVERY]):
        if day in on_day and on_day[day].n.sum() >= FEWEST_ROWS:
            yield turn, day, on_day[day]


def with_faults(table, fault):
    """The rows with a fault on every 11th day, and for each such day its segment's name."""
    if fault == "shifted":
        return with_shifts(table)
    if fault == "value_grows":
        return with_growing_values(table)
    if fault in NEW_VALUES:
        return with_new_values(table, fault)
    rows, planted = table.rows.copy(), {}
    for turn, day, own in fault_days(table):
        if fault in IN_TIME:
            hit, planted[day] = in_time(own, fault), None
        elif segment := chosen_segment(table, own, turn):
            hit, planted[day] = own[own[segment[0]] == segment[1]], "{} = {}".format(*segment)
        else:
            continue
        halves = np.diff(hit.n.cumsum() // 2, prepend=0)
        rows.loc[hit.index, "n"] = halves if fault == "halved" else hit.n * 2 * ("twice" in fault)
    return rows[rows.n > 0], planted


def in_time(day, fault):
    """The last fifth of a day's rows, or the two hours from its middle row."""
    so_far, hour = day.n.cumsum() / day.n.sum(), day["at"].dt.hour
    if fault == "cut":
        return day[so_far > 0.8]
    return day[(hour - hour[so_far >= 0.5].iloc[0]).isin([0, 1])]


def chosen_segment(table, day, turn, column=None):
    """Columns take turns, and so do their values of 10 rows that day and 1% to 60% of the table."""
    column = column or table.segments[turn % len(table.segments)]
    shares = table.rows.groupby(column).n.sum() / table.rows.n.sum()
    today = day.groupby(column).n.sum()
    values = sorted(set(today.index[today >= 10]) & set(shares.index[shares.between(0.01, 0.6)]))
    return (column, values[7 * turn % len(values)]) if values else None


def backtest(table, rows, kind="volume", **tests):
    """Each test's verdicts on these rows after the table's first 56 days, by its name."""
    with scratch() as project:
        duckdb.from_df(rows).write_parquet(str(project.folder / "rows.parquet"))
        project.load(events=f"select * from '{project.folder}/rows.parquet'")
        common = {"timestamp_column": "at", "holidays": table.country}
        common |= {"count_column": "n"} if kind == "volume" else {}
        project.test_sources(
            events=[declare(kind, name, **common, **more) for name, more in tests.items()]
        )
        first, last = table.days[SKIPPED], table.days[-1]
        project.backtest(
            "--from", first.date(), "--to", last.date(), at=last + pd.Timedelta(days=2)
        )
        verdicts = pd.read_csv(project.folder / "backtest.csv", keep_default_na=False, na_values="")
    verdicts["day"] = pd.to_datetime(verdicts.bucket_start.str[:10])
    verdicts["flagged"] = verdicts.level.isin(["warn", "fail"])
    return dict(list(verdicts.groupby("test")))


def with_shifts(table):
    """The rows with every 11th day's times 5 hours early, and those days."""
    rows, planted = table.rows.copy(), {}
    for _, day, own in fault_days(table):
        rows.loc[own.index, "at"] -= pd.Timedelta(hours=5)
        planted[day] = None
    return rows, planted


def with_new_values(table, fault):
    """The rows with a new value of a category column on every 11th day: in a tenth of them, or in
    all of one old value's. It also gives each such day's segment."""
    categories = [name for name in table.segments if table.rows[name].nunique() <= 200]
    rows, planted = table.rows.astype(dict.fromkeys(categories, object)), {}
    for turn, day, own in fault_days(table) if categories else []:
        column = categories[turn % len(categories)]
        if fault == "new_value":
            hit = own.index[::10]
        elif segment := chosen_segment(table, own, turn, column):
            hit = own.index[own[column] == segment[1]]
        else:
            continue
        rows.loc[hit, column], planted[day] = f"new {turn}", f"{column} = new {turn})"
    return rows, planted


def with_growing_values(table):
    """The rows with a value that holds 2% to 10% of every 11th day given four times as many, taken
    evenly from the others. It also gives each such day's segment."""
    rows, planted = table.rows.copy(), {}
    for turn, day, own in fault_days(table):
        column = table.segments[turn % len(table.segments)]
        shares = own.groupby(column).n.sum() / own.n.sum()
        if values := sorted(shares.index[shares.between(0.02, 0.1)]):
            value = values[7 * turn % len(values)]
            others, share = own[own[column] != value], shares[value]
            taken = np.diff(others.n.cumsum() * 3 * share // (1 - share), prepend=0).astype(int)
            rows.loc[others.index, "n"] = others.n - taken
            rows = pd.concat([rows, others.assign(n=taken, **{column: value})])
            rows.index = range(len(rows))
            planted[day] = f"{column} = {value}"
    return rows[rows.n > 0], planted
