"""A table's life over many runs, in-process. Days are numbered from 0, a Monday, on which the
table is first tested with ten weeks behind it."""

import datetime as dt
import random

from harness.inprocess import Warehouse

FIRST = dt.datetime(2024, 3, 4)
TIME = {"timestamp_column": "t"}
COUNTED = {**TIME, "count_column": "n"}


def at(day, hour=6):
    return FIRST + dt.timedelta(days=day, hours=hour)


def date(day):
    return str(at(day).date())


def usual(day):
    """About 500 rows."""
    return 485 + random.Random(day).randrange(31)


def days_before(today):
    return range(-70, today)


def counts(rows, today):
    """SQL for a table of each day before today, `t`, and the `rows` of that day, `n`."""
    listed = [f"(date '{date(day)}', {round(rows(day))})" for day in days_before(today)]
    return f"select * from (values {', '.join(listed)}) v(t, n) where n > 0"


def orders(rows, today, **columns):
    """The same with a row for each, `i` from 0, and more columns as SQL, which may use its `age`
    in days."""
    more = "".join(f", {sql} as {name}" for name, sql in columns.items())
    age = f"date '{date(today - 1)}' - t as age"
    each = f"select t, {age}, unnest(range(n)) as i from ({counts(rows, today)})"
    return f"select t{more} from ({each})"


def arriving(share, today):
    """The rows of each day, of which `share(its age)` has come."""
    return lambda day: usual(day) * share(today - 1 - day)


class Life(Warehouse):
    def __init__(self, **tests):
        """Each test is its kind and its arguments."""
        super().__init__()
        for name, (kind, arguments) in tests.items():
            self.declare(name, kind, **arguments)

    def on(self, day, table=None, hour=6, **options):
        """Load the table, if one is given, and run every test."""
        self.load(**{"orders": table} if table else {})
        return self.run(at(day, hour), **options)

    def flagged(self, days, table):
        """By test, those of the days on which it warns or fails. `table(today)` is the table."""
        found = {name: [] for name in self.tests}
        for day in days:
            for name, outcome in self.on(day, table(day)).items():
                found[name] += [day] * (outcome.status != "pass")
        return found
