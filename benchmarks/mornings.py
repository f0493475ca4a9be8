"""Two projects adopted by `suggest --write` alone, through clean mornings and planted ones.

Usage: python -m benchmarks.mornings FOLDER
"""

import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd

from benchmarks import events
from benchmarks.measure import scratch, show

HISTORY, MORNINGS = 200, 30
DAY = pd.Timedelta(days=1)


class Shop(NamedTuple):
    table: str
    segment: str
    price: str
    optional: str


SHOPS = [
    Shop("uk_retail", "country", "unit_price", "customer"),
    Shop("nyc_flights", "carrier", "distance", "tailnum"),
]


def models(shop, copies=1):
    """A staging view, a mart of rows and a mart of days. More `copies` make the join multiply."""
    return {
        "stg_events": "{{ config(materialized='view') }}"
        " select * from {{ source('raw', 'events') }}",
        "fct_events": f"select happened_at, {shop.segment}, {shop.price} * rate as amount"
        f" from {{{{ ref('stg_events') }}}} join (select 1 as rate from range({copies})) on true",
        "daily_totals": f"select cast(happened_at as date) as day, {shop.segment},"
        " sum(amount) as amount from {{ ref('fct_events') }} group by all",
    }


def faults(shop, largest):
    """For each: the table to blame, what its sentence must say, and the last load's rows."""
    last = "select * from last_load"
    return {
        "no load": ("raw.events", r"newest loaded_at .* overdue", f"{last} where false"),
        "a doubled load": (
            "raw.events",
            r"rows on .* high|doubled load",
            f"{last} union all {last}",
        ),
        "an afternoon missing": (
            "raw.events",
            r"(None|0 rows) (after|from) 1[12]:00",
            f"{last} where hour(happened_at) not between 12 and 17",
        ),
        "a large segment missing": (
            "raw.events",
            rf"{shop.segment} = {largest}",
            f"{last} where {shop.segment} <> '{largest}'",
        ),
        "a price in cents": (
            f"raw.events.{shop.price}",
            r"times as large",
            f"select * replace (100 * {shop.price} as {shop.price}) from last_load",
        ),
        "a column NULL": (
            f"raw.events.{shop.optional}",
            r"NULL in .*\(100%\)",
            f"select * replace (null as {shop.optional}) from last_load",
        ),
        "a renamed column": ("raw.events", rf"{shop.optional} .* renamed to new_name", last),
        "a join that doubles a mart": ("fct_events", r"history was rewritten.* 100% more", last),
    }


def morning(project, day, last_load="select * from last_load", renamed=None):
    """Load what came by 02:00, build at 06:00, and give the lines that warn or fail."""
    rows, loaded = f"'{project.folder}/rows.parquet'", f"timestamp '{day + 2 * DAY / 24}'"
    project.load(
        events=f"with last_load as (select * from {rows} where loaded_at = {loaded})"
        f" select * from {rows} where loaded_at < {loaded} union all {last_load}"
    )
    if renamed:
        project.engine.sql(f"alter table {project.schema}.events rename {renamed} to new_name")
    run = project.dbt("build", at=day + DAY / 4, code=None)
    assert "error" not in run.statuses.values(), run.output
    return [line for line in run.said if line.startswith(("WARN", "FAIL"))]


def play(shop, table):
    rows = table.rows.drop(columns="n").rename(columns={"at": "happened_at"})
    rows["loaded_at"] = rows.happened_at.dt.normalize() + 26 * DAY / 24
    first = table.days[HISTORY]
    with scratch() as project:
        duckdb.from_df(rows).write_parquet(str(project.folder / "rows.parquet"))
        project.test_sources(events=[])
        project.models(**models(shop))
        morning(project, first)
        adopted = project.tidegauge("suggest", "--write", at=first + DAY / 4)
        left_out = re.findall(r".* is left out: .*\n", adopted.stderr)
        print(
            *left_out,
            adopted.stdout,
            (project.folder / "models/sources.yml").read_text(),
            sep="",
            flush=True,
        )

        days = [first + n * DAY for n in range(1, MORNINGS + 1)]
        clean = [morning(project, day) for day in days]
        print(*(line for said in clean for line in said), sep="\n")
        found = [
            ["clean mornings flagged", sum(map(bool, clean)), ""],
            [
                "clean mornings failed",
                sum(any("FAIL" in line for line in said) for said in clean),
                "",
            ],
        ]

        # Each fault meets the same warehouse, on the next morning that follows a workday.
        while (days[-1] + DAY).weekday() in (6, 0):
            days.append(days[-1] + DAY)
            morning(project, days[-1])
        warehouse, saved = project.folder / "warehouse.duckdb", project.folder / "saved.duckdb"
        shutil.copy(warehouse, saved)
        for name, (blamed, cause, last_load) in faults(shop, rows[shop.segment].mode()[0]).items():
            shutil.copy(saved, warehouse)
            project.models(**models(shop, 2 if "join" in name else 1))
            said = morning(project, days[-1] + DAY, last_load, "renamed" in name and shop.optional)
            named = [
                line
                for line in said
                if re.match(rf"\w+ {blamed}\b", line) and re.search(cause, line)
            ]
            found.append(
                [
                    name,
                    "named" if named else "flagged" if said else "missed",
                    (named or said or [""])[0],
                ]
            )
    show(shop.table, found, ["Morning", "Result", "Sentence"])


def main(folder):
    tables = {table.name: table for table in events.read(folder)}
    for shop in SHOPS:
        play(shop, tables[shop.table])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
