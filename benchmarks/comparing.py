"""`reconcile` and `diff` against hand-written SQL: python -m benchmarks.comparing.

With the folder of event tables, it scores `reconcile`'s learnt ratio instead.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks import events
from benchmarks.measure import query_times, ratio, scratch, show
from benchmarks.wide import ROWS, TIME
from harness import CLOCK, ROOT, declare

COLUMNS = [f"c{n}" for n in range(29)]
KINDS = [
    "cast(hash(i, {0}) % 1000 as double) / 10",
    "cast(hash(i, {0}) % 50 as integer)",
    "'v' || hash(i, {0}) % 30",
]
CHANGES = {"8% lost": -0.08, "3% doubled": 0.03}


def reconcile():
    rows = f"select i as id, {TIME} as created_at, i % 1000 as amount from range({ROWS}) numbers(i)"
    given = {"to": "source('raw', 'b')", "timestamp_column": "created_at", "sums": "amount"}
    with scratch() as project:
        project.load(a=rows, b=rows)
        tests = [
            declare("reconcile", "plain", **given),
            declare("reconcile", "keyed", key="id", **given),
        ]
        project.test_sources(a=tests, b=[])
        project.dbt("test", at=CLOCK)
        queries = {name: project.statements(name) for name in ("plain", "keyed")}
        for name, keys in ("hand", ""), ("hand_keyed", ", count(distinct id)"):
            queries[name] = [
                f"select cast(created_at as date), count(*), sum(amount){keys}"
                f" from {project.schema}.{table} group by 1"
                for table in "ab"
            ]
        seconds = query_times(project, queries)
    return [
        ratio("reconcile against two group bys", seconds, "plain", "hand", "at most 1.3"),
        ratio("the same with a key", seconds, "keyed", "hand_keyed", "at most 1.3"),
        ratio("the same, where the group bys leave the key out", seconds, "keyed", "hand", ""),
    ]


def diff():
    """The statements that the command's macro sends, since a start of dbt would drown them."""
    made = ", ".join(f"{KINDS[n % 3].format(n)} as {name}" for n, name in enumerate(COLUMNS))
    edited = "select * replace (c0 + (id % 5 = 0)::integer as c0) from prod.big"
    versions = {
        "same": "select * from prod.big",
        "changed": edited,
        "moved": f"select * replace (if(id % 99 = 1, -id, id) as id) from ({edited}) where id % 50",
    }
    seconds = {}
    with scratch() as project:
        # A user's dbt does not load macros/command, so this package is told to.
        (project.folder / "dbt_packages/tidegauge").unlink()
        project.write("dbt_packages/tidegauge/dbt_project.yml", {"name": "tidegauge"})
        (project.folder / "dbt_packages/tidegauge/macros").symlink_to(ROOT / "macros")
        project.engine.sql(
            "create schema prod",
            f"create table prod.big as select i as id, {made} from range({ROWS}) numbers(i)",
        )
        model = {"node_id": "big", "name": "big", "key": ["id"], "segments": [], "excluded": []}
        model |= dict.fromkeys(["time", "where", "tolerance", "shows_values", "most_rows"])
        for side, schema in ("before", "prod"), ("after", project.schema):
            place = {"database": "warehouse", "schema": schema, "identifier": "big"}
            model[side] = place | {"relation": f"{schema}.big", "partition": None}
        call = f"tidegauge._diff_model(tidegauge._dialect(), fromjson({json.dumps(model)!r}))"
        project.write(
            "macros/diffed.sql", f"{{% macro diffed() %}}{{{{ {call} }}}}{{% endmacro %}}"
        )
        counts = ", ".join(f"count_if(a.{name} is distinct from b.{name})" for name in COLUMNS)
        join = f"select {counts} from prod.big a full join {project.schema}.big b using (id)"
        for name, query in versions.items():
            project.load(big=query)
            project.dbt("run-operation", "diffed")
            ours = project.statements("macro_diffed")
            seconds |= query_times(project, {name: ours, f"{name} by hand": [join]}, 1)
    return [
        ratio(what, seconds, name, f"{name} by hand", target)
        for what, name, target in [
            ("diff by key on 30 columns against a full join", "changed", "at most 1.5"),
            ("the same where rows were added and removed too", "moved", "at most 1.5"),
            ("the same where nothing changed", "same", "at most 1"),
        ]
    ]


def learnt_ratios(folder):
    """The model filters out the lowest 3% of the first number, and rows whose first text is
    NULL."""
    scores = defaultdict(list)
    for table in (table for table in events.read(folder) if table.numbers):
        rows, number = table.rows, table.rows[table.numbers[0]]
        kept = rows[(number >= number.quantile(0.03)) & rows[table.texts[0]].notna()]
        counts = pd.DataFrame(
            {
                name: own.groupby(own["at"].dt.normalize()).size()
                for name, own in [("parent", rows), ("none", kept)]
            }
        )
        planted = [day for _, day, _ in events.fault_days(table)]
        for name, change in CHANGES.items():
            counts[name] = (counts["none"] * (1 + change * counts.index.isin(planted))).round()
        with scratch() as project:
            file = project.folder / "counts.parquet"
            duckdb.from_df(counts.fillna(0).astype(int).reset_index()).write_parquet(str(file))
            names = {f"t{at}": name for at, name in enumerate(counts)}
            project.load(
                **{
                    t: f'select "at", unnest(range("{name}")) as i from \'{file}\''
                    for t, name in names.items()
                }
            )
            given = {
                "to": "source('raw', 't0')",
                "timestamp_column": "at",
                "baseline": "auto",
                "holidays": table.country,
            }
            project.test_sources(
                t0=[], **{t: [declare("reconcile", t, **given)] for t in list(names)[1:]}
            )
            days = table.days[events.SKIPPED :]
            found = project.backtest(
                "--from",
                days[0].date(),
                "--to",
                days[-1].date(),
                at=days[-1] + pd.Timedelta(days=2),
            )
        for test, name in list(names.items())[1:]:
            flagged = {
                pd.Timestamp(r["bucket_start"])
                for r in found
                if r["test"] == test and r["level"] in ("warn", "fail")
            }
            scores[name].append(
                np.mean([day in flagged for day in (days if name == "none" else planted)])
            )
    shares = [f"{100 * np.mean(own):.1f}" for own in scores.values()]
    show(
        "A model that filters a few rows out, by its learnt ratio", [shares], ["Alarms %", *CHANGES]
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        learnt_ratios(Path(sys.argv[1]))
    else:
        show("Two tables of 20 million rows", reconcile() + diff())
