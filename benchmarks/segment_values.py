"""A year's backtest with a long-tailed segment column: python -m benchmarks.segment_values."""

from benchmarks.measure import paired, ratio, scratch, shell, show
from benchmarks.overhead import rows
from harness import CLOCK, declare

VALUES, DAYS = 450, 480


def orders(project):
    """5,000 rows a day. The nth commonest `shop` has about 1/n as many as the first."""
    shop = f"cast(pow({VALUES + 1}, hash(created_at, 'shop') % 100000 / 100000) - 0.5 as integer)"
    return f"select *, {shop} as shop from ({rows(project, 5000 * DAYS, days=DAYS)})"


def main():
    with scratch() as project:
        project.load(orders=orders(project))
        tests = {"plain": {}, "segments": {"segments": ["shop"]}}
        project.test_sources(
            orders=[
                declare("volume", name, timestamp_column="created_at", **more)
                for name, more in tests.items()
            ]
        )
        year = ["backtest", "--from", f"{CLOCK.replace(year=CLOCK.year - 1):%F}", "--select"]
        jobs = {name: shell(project, "tidegauge", *year, name, at=CLOCK) for name in tests}
        seconds = paired(jobs, 3)
    what = f"A year's backtest with {VALUES} segment values, against none"
    show("Segments", [ratio(what, seconds, "segments", "plain", "at most 3; aim 1.5")])


if __name__ == "__main__":
    main()
