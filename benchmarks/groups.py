"""How `baseline: auto` grows with the number of groups, and of a segment column's values."""

from benchmarks.measure import query_times, ratio, scratch, show
from harness import CLOCK, declare

SIZES = (1, 100, 1000, 10000)
TABLE = """select date '2024-03-13' - cast(back as integer) as day, shop,
1000 + hash(back, shop) % 50 as n from range(1, 121) days(back), range({}) shops(shop)"""
EVENTS = """select timestamp '2024-03-13' - i * interval 400 milliseconds as created_at,
'customer ' || hash(i) % 1000000 as customer from range(20000000) numbers(i)"""
BY_HAND = (
    "select cast(created_at as date) as day, customer, count(*) as n from {}.events group by all"
)


def many_values():
    with scratch() as project:
        project.load(events=EVENTS)
        arguments = {"timestamp_column": "created_at", "segments": "customer"}
        zones = {"utc": "UTC", "zoned": "Europe/Berlin"}
        project.test_sources(
            events=[declare("volume", name, **arguments, timezone=zones[name]) for name in zones]
        )
        project.dbt("test", "--threads", "1", at=CLOCK)
        statements = {name: project.statements(name) for name in zones}
        statements["scan"] = [f"select max(n) from ({BY_HAND.format(project.schema)})"]
        seconds = query_times(project, statements, 3)
    return [
        ratio(
            "A segment of a million values, against its group by",
            seconds,
            "utc",
            "scan",
            "at most 2",
        ),
        ratio("The same in a time zone", seconds, "zoned", "scan", "at most 2"),
    ]


def main():
    with scratch() as project:
        project.load(**{f"g{size}": TABLE.format(size) for size in SIZES})
        arguments = {"timestamp_column": "day", "count_column": "n", "group_by": "shop"}
        project.test_sources(
            **{f"g{size}": [declare("volume", f"g{size}", **arguments)] for size in SIZES}
        )
        project.dbt("test", "--threads", "1", at=CLOCK)
        seconds = query_times(project, {size: project.statements(f"g{size}") for size in SIZES}, 3)
    show(
        "volume by group and by segment; query time",
        [
            ratio("1,000 groups against 1", seconds, 1000, 1, "under 50"),
            ratio("1,000 against 100", seconds, 1000, 100, "at most 12"),
            ratio("10,000 against 1,000", seconds, 10000, 1000, "at most 12"),
            *many_values(),
        ],
    )


if __name__ == "__main__":
    main()
