"""`metrics` on 10 million rows in DuckDB."""

from benchmarks.measure import paired, query_times, ratio, scratch, shell, show
from harness import declare

TABLE = """select range as id, date '2024-01-01' + cast(range // 99010 as integer) as day,
cast(hash(range) % 10000 as integer) as a, (hash(range + 1) % 99999) / 7.0 as b,
case when range % 20 > 0 then 'name' || hash(range) % 5000 end as name from range(10000000)"""

FUNCTIONS = {
    "minimum": "min",
    "maximum": "max",
    "sum": "sum",
    "mean": "avg",
    "standard_deviation": "stddev_pop",
}
CHECKS = [
    ({"metric": "size"}, "count(*)"),
    *(
        ({"metric": "completeness", "column": c}, f"count({c}) / count(*)")
        for c in ("a", "b", "name")
    ),
    *(({"metric": m, "column": c}, f"{f}({c})") for m, f in FUNCTIONS.items() for c in "ab"),
    ({"metric": "min_length", "column": "name"}, "min(length(name))"),
    ({"metric": "max_length", "column": "name"}, "max(length(name))"),
    (
        {"metric": "compliance", "condition": "a > 10"},
        "count(case when a > 10 then 1 end) / count(*)",
    ),
    (
        {"metric": "pattern_match", "column": "name", "pattern": "e[0-9]+5$"},
        "count(case when regexp_matches(name, 'e[0-9]+5$') then 1 end) / count(*)",
    ),
    ({"metric": "correlation", "columns": ["a", "b"]}, "corr(a, b)"),
    ({"metric": "mean", "column": "a", "where": "b > 100"}, "avg(case when b > 100 then a end)"),
]


def main():
    checks = [check for check, _ in CHECKS]
    assert len(checks) == 20
    with scratch() as project:
        table = f"{project.schema}.big"
        project.load(big=f"select * from ({TABLE}) where day < date '2024-04-10'")
        project.test_sources(
            big=[
                declare("metrics", "together", checks=checks),
                declare("metrics", "by_day", checks=checks, partition_by="day"),
                declare("metrics", "rescan", checks=checks, partition_by="day", rescan_last=1000),
                *(
                    declare("metrics", f"alone_{i}", {"tags": ["alone"]}, checks=[check])
                    for i, check in enumerate(checks)
                ),
            ]
        )
        for i, (_, aggregate) in enumerate(CHECKS):
            project.write(
                f"tests/plain_{i}.sql",
                f"{{{{ config(tags=['plain']) }}}} select 1 as x"
                f" from {table} having {aggregate} < -1",
            )
        project.dbt("test", "-s", "by_day")
        project.load(big=TABLE)
        timed = ("together", "by_day", "rescan")
        project.dbt("test", "-s", *timed, "--threads", "1", tidegauge_record=False)
        by_hand = f"select {', '.join(aggregate for _, aggregate in CHECKS)} from {table}"
        seconds = query_times(
            project,
            {name: project.statements(name) for name in timed} | {"hand": [by_hand]},
            11,
        )
        jobs = {"one": "together", "alone": "tag:alone", "plain": "tag:plain"}
        project.dbt("parse")
        seconds |= paired(
            {
                name: shell(project, "dbt", "test", "-s", selector)
                for name, selector in jobs.items()
            },
            3,
        )
    show(
        "20 checks on 10 million rows",
        [
            ratio(
                "against one hand-written select, query time",
                seconds,
                "together",
                "hand",
                "at most 1.2",
            ),
            ratio(
                "scanning all 101 partitions against 100 stored and 1 new",
                seconds,
                "rescan",
                "by_day",
                "at least 10",
            ),
            ratio("no partition_by against the same", seconds, "together", "by_day", "at least 10"),
            ratio("20 metrics tests against 1, whole dbt test", seconds, "alone", "one", "aim 3"),
            ratio("20 plain SQL tests against 1, whole dbt test", seconds, "plain", "one", "aim 3"),
        ],
    )


if __name__ == "__main__":
    main()
