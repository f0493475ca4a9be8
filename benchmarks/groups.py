"""How `baseline: auto` grows with the number of groups."""

from benchmarks.measure import query_times, ratio, scratch, show
from harness import CLOCK, declare

SIZES = (1, 100, 1000, 10000)
TABLE = """select date '2024-03-13' - cast(back as integer) as day, shop,
1000 + hash(back, shop) % 50 as n from range(1, 121) days(back), range({}) shops(shop)"""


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
        "volume by group; query time",
        [
            ratio("1,000 groups against 1", seconds, 1000, 1, "under 50"),
            ratio("1,000 against 100", seconds, 1000, 100, "at most 12"),
            ratio("10,000 against 1,000", seconds, 10000, 1000, "at most 12"),
        ],
    )


if __name__ == "__main__":
    main()
