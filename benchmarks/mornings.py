"""Two pipelines adopted by `suggest --write` alone, through clean, edited and faulty mornings.

Usage: python -m benchmarks.mornings FOLDER [TABLE [CLEAN_MORNINGS]]

Each has a source of events, two dimensions, a price list, customers under a snapshot, a staging
view that leaves out deleted rows, an incremental fact, and marts of money and of ratios under an
exposure. The key, the load time, the other sources and a `channel` are derived; the flights'
distance stands for money.
"""

import re
import shutil
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd

from benchmarks import events
from benchmarks.measure import paired, ratio, scratch, shell, show
from harness.inboxes import webhook

HISTORY, MORNINGS = 200, 30
DAY = pd.Timedelta(days=1)
LAST = "select * from last_load"


class Shop(NamedTuple):
    table: str
    region: str
    price: str
    optional: str
    product: str


SHOPS = [
    Shop("uk_retail", "country", "unit_price", "customer", "stock_code"),
    Shop("nyc_flights", "carrier", "distance", "tailnum", "dest"),
]


def models(shop, kept="true", matched="true", copies=1, share=1, cost=0.6):
    """The arguments plant faults: rows that the join drops or cannot match, copies, lost money, a
    wrong margin."""
    return {
        "stg_events": "{{ config(materialized='view') }}"
        " select * from {{ source('raw', 'events') }} where not is_deleted",
        "fct_events": f"""{{{{ config(materialized='incremental') }}}}
        select event_id, happened_at, loaded_at, e.{shop.region},
            {shop.price} as amount, family, area
        from {{{{ ref('stg_events') }}}} e
        join {{{{ source('raw', 'regions') }}}} r
            on r.{shop.region} = e.{shop.region} and {kept}
        left join {{{{ source('raw', 'products') }}}} p
            on p.{shop.product} = e.{shop.product} and {matched}
        cross join range({copies})
        {{% if is_incremental() %}}
            where loaded_at > (select max(loaded_at) from {{{{ this }}}}) {{% endif %}}""",
        "daily_totals": "select cast(happened_at as date) as day, area,"
        f" {share} * sum(amount) as revenue"
        " from {{ ref('fct_events') }} group by all",
        "daily_ratios": "select cast(happened_at as date) as day, avg(amount) as avg_amount,"
        f" 1 - sum({cost} * abs(amount) + 0.01) / sum(abs(amount)) as margin,"
        " avg(cast(area = 'area 0' as integer)) as home_rate"
        " from {{ ref('fct_events') }} group by all",
    }


SNAPSHOT = """{% snapshot customer_history %}
{{ config(target_schema=target.schema, unique_key='customer_id',
    strategy='check', check_cols=['name']) }}
select * from {{ source('raw', 'customers') }}
{% endsnapshot %}"""


class Fault(NamedTuple):
    """The table to blame and what its sentence must say; then the last load's rows, what differs in
    the models, and SQL to run before the build."""

    blamed: str
    cause: str
    last_load: str = LAST
    planted: dict | None = None
    before: str = ""


def changed(column, value, where="true"):
    new = f"case when {where} then {value} else {column} end"
    return f"select * replace ({new} as {column}) from last_load"


def gross_faults(shop, largest):
    source, price = "raw.events", shop.price
    return {
        "no load": Fault(source, r"newest loaded_at .* overdue", f"{LAST} where false"),
        "a doubled load": Fault(
            source, r"rows on .* high|doubled load", f"{LAST} union all {LAST}"
        ),
        "an afternoon missing": Fault(
            source,
            r"(None|0 rows) (after|from) 1[12]:00",
            f"{LAST} where hour(happened_at) not between 12 and 17",
        ),
        "a large segment missing": Fault(
            source, f"{shop.region} = {largest}", f"{LAST} where {shop.region} <> '{largest}'"
        ),
        "a price in cents": Fault(
            f"{source}.{price}", "times as large", changed(price, f"100 * {price}")
        ),
        "a column NULL": Fault(
            f"{source}.{shop.optional}", r"NULL in .*\(100%\)", changed(shop.optional, "null")
        ),
        "a renamed column": Fault(
            source,
            f"{shop.optional} .* renamed to new_name",
            before=f"alter table events rename {shop.optional} to new_name",
        ),
        "a join that doubles a mart": Fault("fct_events", "100% more", planted={"copies": 2}),
    }


def subtle_faults(shop, largest, day):
    source, price, region = "raw.events", shop.price, f"{shop.region} = '{largest}'"
    every, in_region = "hash(event_id) % {} = 0".format, rf"\({shop.region} = {largest}\)"
    old = f"loaded_at = timestamp '{day - 7 * DAY + DAY / 12}'"
    again = (
        f"select * replace (timestamp '{day + DAY / 12}' as loaded_at) from all_rows where {old}"
    )
    week = f"happened_at between '{day - 21 * DAY}' and '{day - 14 * DAY}'"
    return {
        "an old batch loaded again": Fault(
            source, f"{day - 8 * DAY:%F} had", f"{LAST} union all {again}"
        ),
        "the join drops a twelfth": Fault(
            "fct_events", "fewer", planted={"kept": f"not {every(12)}"}
        ),
        "a tenth find no match": Fault(
            "fct_events.family", "NULL in", planted={"matched": f"not {every(10)}"}
        ),
        "a new value": Fault(source, "channel = wallet", changed("channel", "'wallet'", every(10))),
        "a value respelt": Fault(
            source, "channel = WEB", changed("channel", "'WEB'", "channel = 'web'")
        ),
        "a region in cents": Fault(
            f"{source}.{price}", in_region, changed(price, f"100 * {price}", region)
        ),
        "a region a third dearer": Fault(
            f"{source}.{price}", in_region, changed(price, f"1.35 * {price}", region)
        ),
        "a fifth negated": Fault(
            f"{source}.{price}", "negative", changed(price, f"-{price}", every(5))
        ),
        "a third blank": Fault(
            f"{source}.{shop.product}", "blank", changed(shop.product, "''", every(3))
        ),
        "times 5 hours early": Fault(
            source, "hours earlier", changed("happened_at", "happened_at - interval 5 hours")
        ),
        "half a past week lost": Fault(
            "fct_events",
            f"{day - 15 * DAY:%F}|{day - 16 * DAY:%F}",
            before=f"delete from fct_events where {week} and {every(2)}",
        ),
        "the mart loses 3%": Fault(
            "daily_totals", "sum of revenue.* 3.0% lower", planted={"share": 0.97}
        ),
        "every customer gets a new version": Fault(
            "customer_history", "versions per key", before="update customers set name = upper(name)"
        ),
        "a price list in cents": Fault(
            "raw.prices.price", "times as large", before="update prices set price = 100 * price"
        ),
        "a margin a quarter lower": Fault("daily_ratios", "margin", planted={"cost": 0.7}),
    }


def ordinary_edits():
    """What a team does to a healthy pipeline. Each stays for the mornings after it. One is SQL to
    run before the build, or what differs in the models."""
    oldest = "(select min(event_id) from events where happened_at > '{day}'::date - 9)"
    return {
        "a new row in a lookup table": "insert into regions values ('new', 'area 1')",
        "a renamed customer": "update customers set name = 'Ann Lee' where customer_id = 7",
        "a first soft delete": f"insert into deleted {oldest}",
        "a new price": "insert into prices values (61, 12.5)",
        "a deploy that changes no value": {"kept": "1 = 1", "share": "1.0"},
        "a new column": "alter table customers add column nickname text",
    }


def load(project, day, last_load, before=""):
    """Load what came by 02:00."""
    loaded = f"timestamp '{day + DAY / 12}'"
    project.load(
        events=f"with all_rows as (select * from '{project.folder}/rows.parquet'),"
        f" last_load as (select * from all_rows where loaded_at = {loaded})"
        f" select * from all_rows where loaded_at < {loaded} union all {last_load}"
    )
    deletes = "update events set is_deleted = true where event_id in (from deleted)"
    project.engine.sql(f"use {project.schema}", *filter(None, [before]), deletes)


def morning(project, day, last_load=LAST, before=""):
    """Load, build at 06:00, and give the lines that warn or fail."""
    load(project, day, last_load, before)
    run = project.dbt("build", at=day + DAY / 4, code=None)
    others = [
        f"FAIL {name}" for name, status in run.statuses.items() if status in ("fail", "error")
    ]
    return [line for line in run.said if line.startswith(("WARN", "FAIL"))] or others


def adopt(project, shop, table, first):
    rows = duckdb.from_df(
        table.rows.drop(columns="n").rename(columns={"at": "happened_at"}).reset_index()
    )
    rows.select(
        """md5(cast(index as text)) as event_id, * exclude (index), false as is_deleted,
        ['web', 'web', 'app', 'phone'][cast(hash(index) % 4 as integer) + 1] as channel,
        date_trunc('day', happened_at) + interval 26 hours as loaded_at"""
    ).write_parquet(str(project.folder / "rows.parquet"))
    derived = "select distinct {0}, '{1} ' || hash({0}) % 4 as {1} from '{2}/rows.parquet'".format
    project.load(
        regions=derived(shop.region, "area", project.folder),
        products=derived(shop.product, "family", project.folder),
        prices="select i as plan_id, 4.5 + i as price from range(1, 61) numbers(i)",
        customers="select i as customer_id, 'Name ' || i as name from range(500) numbers(i)",
        deleted="select '' as event_id",
    )
    project.test_sources(events=[], regions=[], products=[], prices=[], customers=[])
    project.write("snapshots/customer_history.sql", SNAPSHOT)
    project.models(**models(shop))
    board = {
        "name": "board",
        "type": "dashboard",
        "owner": {"name": "x"},
        "depends_on": ["ref('daily_totals')", "ref('daily_ratios')"],
    }
    project.write("models/exposures.yml", {"exposures": [board]})
    morning(project, first)
    adopted = project.tidegauge("suggest", "--write", at=first + DAY / 4)
    written = "".join(file.read_text() for file in sorted(project.folder.glob("[ms]*/s*.yml")))
    print(*adopted.stderr.splitlines()[-3:], written, sep="\n", flush=True)
    builds = {"with": (), "without": ("--exclude-resource-type", "test")}
    seconds = paired(
        {
            name: lambda more=more: project.dbt("build", *more, at=first + DAY / 4)
            for name, more in builds.items()
        },
        2,
    )
    return [
        ["our tests a table", f"{written.count('- tidegauge.') / 10:.1f}", ""],
        [
            "dbt build, against one without tests",
            f"{seconds['with'] / seconds['without']:.1f} times",
            "",
        ],
    ]


def edited_mornings(project, shop, first):
    """One edit a morning. The notice of the new column is no alarm."""
    project.models(**models(shop))
    for n, (name, edit) in enumerate(ordinary_edits().items()):
        day, is_deploy = first + n * DAY, isinstance(edit, dict)
        if is_deploy:
            project.models(**models(shop, **edit))
        lines = morning(project, day, before="" if is_deploy else edit.format(day=f"{day:%F}"))
        said = sorted(line for line in lines if not re.search(r"column nickname .* is new", line))
        print(name, *said, file=sys.stderr, flush=True)
        yield [name, said[0].split()[0].lower() if said else "quiet", "".join(said[:1])[:150]]


def commands(project, day, rounds=3):
    """Each is started as a user would, after a build whose last load has NULL channels. So `check`
    and `notify` both find a new incident to store, and `notify` sends it."""
    warehouse, built = project.folder / "warehouse.duckdb", project.folder / "built.duckdb"
    load(project, day, "select * replace (null as channel) from last_load")
    shutil.copy(warehouse, loaded := project.folder / "loaded.duckdb")
    with webhook() as server:
        words = {"check": [], "notify": ["--to", server.url("all")], "report": []}
        seconds = {name: [] for name in ["build", *words]}
        for _ in range(rounds):
            shutil.copy(loaded, warehouse)
            job = shell(project, "dbt", "build", at=day + DAY / 4)
            seconds["build"].append(paired({"": job}, 1)[""])
            shutil.copy(warehouse, built)
            for name, more in words.items():
                shutil.copy(built, warehouse)
                job = shell(project, "tidegauge", name, *more, at=day + DAY / 4)
                seconds[name].append(paired({"": job}, 1)[""])
            assert server.take()
    medians = {name: statistics.median(own) for name, own in seconds.items()}
    limits = {"check": 0.45, "notify": 0.45, "report": 0.55}
    return [ratio(name, medians, name, "build", f"at most {limits[name]}") for name in words]


def play(shop, table, mornings):
    first, largest = table.days[HISTORY], table.rows[shop.region].mode()[0]
    with scratch() as project:
        found = adopt(project, shop, table, first)
        days = [first + n * DAY for n in range(1, mornings + 1)]
        clean = [morning(project, day) for day in days]
        print(*(line for said in clean for line in said), sep="\n")
        failed = sum(any("FAIL" in line for line in said) for said in clean)
        found += [
            ["clean mornings flagged", sum(map(bool, clean)), ""],
            ["clean mornings failed", failed, ""],
        ]

        # Each fault meets the same warehouse, on the next morning that follows a workday.
        while (days[-1] + DAY).weekday() in (6, 0):
            days.append(days[-1] + DAY)
            morning(project, days[-1])
        warehouse, saved = project.folder / "warehouse.duckdb", project.folder / "saved.duckdb"
        shutil.copy(warehouse, saved)
        day = days[-1] + DAY
        timed = commands(project, day)
        shutil.copy(saved, warehouse)
        found += edited_mornings(project, shop, day)
        for name, fault in (
            gross_faults(shop, largest) | subtle_faults(shop, largest, day)
        ).items():
            shutil.copy(saved, warehouse)
            project.models(**models(shop, **fault.planted or {}))
            said = morning(project, day, fault.last_load, fault.before)
            named = [
                line
                for line in said
                if re.match(rf"\w+ {fault.blamed}\b", line) and re.search(fault.cause, line)
            ]
            found.append(
                [
                    name,
                    "named" if named else "flagged" if said else "missed",
                    (named or said or [""])[0][:150],
                ]
            )
            print(*found[-1], file=sys.stderr, flush=True)
    show(shop.table, found, ["Morning", "Result", "Sentence"])
    show("The commands that follow a build that warns, against that build", timed)


def main(folder, only=None, mornings=MORNINGS):
    tables = {table.name: table for table in events.read(Path(folder))}
    for shop in SHOPS:
        if only in (None, shop.table):
            play(shop, tables[shop.table], int(mornings))


if __name__ == "__main__":
    main(*sys.argv[1:])
