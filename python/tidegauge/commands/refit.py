"""tidegauge refit: fit baselines, calibrate bounds and store holiday calendars."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace

from tidegauge.calibrating import fitting
from tidegauge.calibrating.calibration import calibrate
from tidegauge.commands import options
from tidegauge.judging.calendars import calendar, regions_with_more
from tidegauge.judging.verdicts import Verdict, group_name
from tidegauge.project import store
from tidegauge.project.declared import Baseline, Calibration, Declared
from tidegauge.project.project import Project
from tidegauge.project.tests import REPLAYED_KINDS, declared
from tidegauge.text.display import number, plural, print_table
from tidegauge.text.errors import notify

CALIBRATION_WINDOW = 365
MOST_SHOWN = 200
MOST_REGIONS = 10


def add_options(parser: ArgumentParser) -> None:
    first_help = f"the first day to learn from (default: {fitting.WINDOW} buckets back)"
    options.add_days(parser, first_help, "the last such day")
    parser.add_argument(
        "--false-alarms",
        type=_share,
        metavar="P",
        help="set bounds so that this share of past buckets is flagged, such as 0.02",
    )
    parser.add_argument("--dry-run", action="store_true", help="print, but store nothing")


def _share(text: str) -> float:
    return options.positive(text, 0.5, "a share between 0 and 0.5, such as 0.02 or 2%")


def run(project: Project, args: Namespace) -> int:
    buckets = {"fitted": fitting.WINDOW, "auto": CALIBRATION_WINDOW if args.false_alarms else 0}
    tests = declared(
        project,
        REPLAYED_KINDS,
        buckets=buckets,
        first=args.first,
        last=args.last,
        refit=True,
        progress=True,
    )
    note_id = store.new_id()
    notes: list[dict[str, object]] = []

    def add_note(kind: str, body: object, key: str | None, test: Declared | None = None) -> None:
        place = {"source_schema": test and test.schema, "node_id": test and test.node_id}
        notes.append({"history_key": key, "note_id": note_id, "kind": kind, "body": body, **place})

    rows: list[list[str]] = []
    remarks: list[str] = []
    refused = False
    for test in (test for test in tests if test.kind == "volume"):
        window = fitting.reference_window(test, args.first, args.last)
        if test.rule["kind"] == "fitted":
            fit = fitting.fit(test, window)
            rows += _baseline_rows(test, fit)
            remarks += fit.remarks
            refused |= not fit.medians
            if fit.medians:
                add_note("baseline", Baseline(medians=fit.medians), test.key, test)
            window = [
                _against(test, verdict, fit.medians[verdict.series]) for verdict in fit.window
            ]
        if args.false_alarms and test.rule["kind"] != "fixed":
            outcome = _calibrated(test, window, args)
            if isinstance(outcome, str):
                remarks.append(f"{test.table} is not calibrated: {outcome}")
            else:
                add_note("calibration", outcome[0], test.key, test)
                rows.append(outcome[1])

    for code in sorted({test.country for test in tests if test.country}):
        days = calendar(code)
        if regions := regions_with_more(code):
            more = f" and {len(regions) - MOST_REGIONS} others" if regions[MOST_REGIONS:] else ""
            remarks.append(
                f"holidays: {code} has only those of the whole country, and its regions have more:"
                f" {', '.join(regions[:MOST_REGIONS])}{more}."
                " If the rows come from one of them, name that."
            )
        add_note("calendar", days, code)
        rows.append(
            [f"holidays of {code}", "", "calendar", "-", plural(len(days["days"]), "day"), ""]
        )

    if notes and not args.dry_run:
        store.write_notes(project, notes)
    if rows:
        print_table(["table", "group", "what", "old", "new", "from"], rows[:MOST_SHOWN])
        if rows[MOST_SHOWN:]:
            print(f"... and {len(rows) - MOST_SHOWN:,} more")
        print("\nNothing was stored (--dry-run)." if args.dry_run else "\nStored.")
    elif not remarks:
        print("Nothing to fit: no selected test has `baseline: fitted` or a country's holidays.")
    for remark in remarks[:MOST_SHOWN]:
        notify(remark)
    return 2 if refused else 0


def _baseline_rows(test: Declared, fit: fitting.Fit) -> list[list[str]]:
    old = test.stored_medians
    return [
        [
            test.table,
            group_name(series),
            "baseline",
            number(old.get(series)),
            number(fit.medians.get(series)),
            fit.basis.get(series, "dropped"),
        ]
        for series in sorted({*old, *fit.medians} if fit.medians else [])
    ]


def _against(test: Declared, verdict: Verdict, baseline: float) -> Verdict:
    """A verdict as it would be against a new baseline, with the default warn limit."""
    direction = test.rule["direction"]
    low = None if direction == "spike" else (1 - fitting.DEFAULT_WARN) * baseline
    high = None if direction == "drop" else (1 + fitting.DEFAULT_WARN) * baseline
    level = "fail" if low and verdict.observed <= 0 else "pass"
    return replace(verdict, expected=baseline, warn_low=low, warn_high=high, level=level)


def _calibrated(
    test: Declared, window: Sequence[Verdict], args: Namespace
) -> tuple[Calibration, list[str]] | str:
    """The note's body and the row to print; or why there are none."""
    if test.rule["warn"]:
        return "its warn limit is set in YAML, which always wins"
    # A calibration applies only after its window, so stop short of what is judged today.
    end = test.first - 1 if test.grid else float("inf")
    judged = [v for v in window if v.judged and v.bucket <= end]
    if len(judged) < fitting.FEWEST - 1:
        return f"it has {len(judged)} judged buckets or runs in the window, which is too few"
    result = calibrate(judged, args.false_alarms)
    old = test.notes["calibration"]["scale"] if "calibration" in test.notes else 1
    through = max(v.bucket for v in judged)
    body = Calibration(kind=test.rule["kind"], scale=result.scale, through=through)
    basis = (
        f"alarms on {len(judged):,} buckets: {result.before:.1%} by default, now {result.after:.1%}"
    )
    return body, [test.table, "", "width of bounds", f"x{old:.2f}", f"x{result.scale:.2f}", basis]
