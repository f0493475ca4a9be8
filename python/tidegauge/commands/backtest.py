"""tidegauge backtest: what each test would have said."""

import csv
import datetime as dt
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from tidegauge.commands import options
from tidegauge.judging.verdicts import BOUNDS, Verdict, group_name
from tidegauge.project.declared import Declared
from tidegauge.project.project import Project
from tidegauge.project.tests import REPLAYED_KINDS, ask, of_each_rule
from tidegauge.text.display import csv_text, number, print_table, shortened
from tidegauge.text.errors import CannotRun, inert, notify

BUCKETS = 90
MOST_ALARMS = 30
LONGEST_NAME = 48
NOTHING = "no volume, column_anomaly, learnt freshness or bucketed metrics test is selected"


def add_options(parser: ArgumentParser) -> None:
    options.add_days(
        parser,
        f"the first day (default: {BUCKETS} buckets back)",
        "the last day (default: the newest)",
    )
    add = parser.add_argument
    add("--all", action="store_true", help="from the table's first row to its last")
    add("--csv", type=Path, metavar="FILE", help="write every bucket's verdict here")


def run(project: Project, args: Namespace) -> int:
    if args.csv and not args.csv.parent.is_dir():
        raise CannotRun(f"--csv: the folder {args.csv.parent} does not exist")
    task = {"first": args.first, "last": args.last, "all": args.all, "progress": True}
    answers = ask(project, REPLAYED_KINDS, buckets=of_each_rule(BUCKETS), **task)
    broken = [test for test in answers if test.broken]
    tests = [test for test in answers if test.key and (test.grid or test.kind == "volume")]
    if not tests:
        raise CannotRun(broken[0].broken if broken else NOTHING)
    for test in tests:
        if not test.grid:
            test.verdicts = _recorded_runs(test, args)
            notify(
                f"{test.table} is counted whole, so its recorded runs are shown as they were judged"
            )
    if args.csv:
        _write_csv(args.csv, tests)

    headers = ["table", "test", "judged", "warn", "fail", "alarm rate", "smallest drop caught"]
    unjudged = [[one.table, shortened(one.name, LONGEST_NAME), "broken", *"----"] for one in broken]
    print_table(headers, [*map(_summary, tests), *unjudged])
    for test in tests:
        _print_alarms(test)
    return 0


def _recorded_runs(test: Declared, args: Namespace) -> list[Verdict]:
    """A test that counts its table whole answers with all its runs, so they are narrowed here."""
    first, last = args.first or dt.date.min, args.last or dt.date.max
    runs = [verdict for verdict in test.verdicts if first <= verdict.start.date() <= last]
    return runs if args.all or args.first else runs[-BUCKETS * len(test.current) :]


def _summary(test: Declared) -> list[str]:
    judged = [v for v in test.verdicts if v.judged]
    warns, fails = (sum(v.worst == level for v in judged) for level in ("warn", "fail"))
    drops = [1 - v.warn_low / v.expected for v in judged if v.expected and v.warn_low is not None]
    return [
        test.table,
        shortened(test.name, LONGEST_NAME),
        f"{len(judged):,} of {len(test.verdicts):,}",
        f"{warns:,}",
        f"{fails:,}",
        f"{(warns + fails) / len(judged):.1%}" if judged else "-",
        f"{median(drops):.0%}" if drops and test.kind == "volume" else "-",
    ]


def _print_alarms(test: Declared) -> None:
    alarms = [v for v in test.verdicts if v.flagged]
    if test.kind == "freshness":  # each pause once, at its longest
        began = [round(test.instant(v) - v.observed) if v.is_known else 0 for v in alarms]
        alarms = list({(v.series, at): v for v, at in zip(alarms, began, strict=True)}.values())
    if not alarms:
        return
    some = f" (the newest {MOST_ALARMS} of {len(alarms):,}; --csv has all)"
    print(f"\nAlarms of {test.name}{some if len(alarms) > MOST_ALARMS else ''}")
    if test.kind != "volume":
        print(*(inert(verdict.message) for verdict in alarms[-MOST_ALARMS:]), sep="\n")
        return
    print_table(
        ["bucket", "group", "level", "observed", "expected", "warn low", "warn high"],
        [
            [
                f"{v.start:%a} {test.label(v)}",
                group_name(v.series),
                v.worst,
                *map(number, (v.observed, v.expected, v.warn_low, v.warn_high)),
            ]
            for v in alarms[-MOST_ALARMS:]
        ],
    )
    # The numbers above are the total's. Only the sentence says which hours or segment.
    for verdict in alarms[-MOST_ALARMS:]:
        if verdict.segments:
            print(inert(verdict.message))


def _write_csv(path: Path, tests: Sequence[Declared]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["test", "group", "bucket_start", "observed", "expected", *BOUNDS, "level", "message"]
        )
        for test in tests:
            for v in sorted(test.verdicts, key=lambda v: v.series):
                numbers = [
                    v.observed if v.is_known else None,
                    v.expected,
                    *(getattr(v, bound) for bound in BOUNDS),
                ]
                cells = ["" if n is None else int(n) if n.is_integer() else n for n in numbers]
                names = map(_as_text, (test.name, group_name(v.series)))
                writer.writerow([*names, test.label(v), *cells, v.worst, _as_text(v.message)])


def _as_text(cell: str) -> str:
    is_number = cell.removeprefix("-").replace(".", "", 1).isdecimal()
    return cell if is_number else csv_text(cell)
