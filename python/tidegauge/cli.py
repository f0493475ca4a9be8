"""The tidegauge command. Exit codes: 0 fine, 1 a check failed, 2 could not run."""

import argparse
import datetime as dt
import importlib
import io
import math
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from tidegauge import __version__
from tidegauge.commands import diff
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, notify
from tidegauge.text.times import parse_time


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CannotRun(f"{message}; see `{self.prog} --help`")


def _day(text: str) -> dt.date:
    try:
        return parse_time(text).date()
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _positive(text: str, below: float = math.inf, example: str = "a positive number") -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not 0 < value < below:
        raise argparse.ArgumentTypeError(f'must be {example}; got "{text}"')
    return value


def _share(text: str) -> float:
    return _positive(text, 0.5, "a share between 0 and 0.5, such as 0.02 or 2%")


def _group(text: str) -> list[str]:
    column, sign, value = text.partition("=")
    if not (sign and column.strip()):
        raise argparse.ArgumentTypeError(f'must be COLUMN=VALUE, such as country=DE; got "{text}"')
    return [column.strip(), value]


def _without_urls(text: str, words: Sequence[str]) -> str:
    """A destination is a secret, also where it was typed in the wrong place."""
    return re.sub(r"[\w.+-]+:/\S+", "(a URL)", text) if "notify" in words[:1] else text


def _parser() -> Parser:
    parser = Parser(prog="tidegauge", description=__doc__)
    parser.add_argument("--version", action="version", version=f"tidegauge {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, text: str, in_project: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        if in_project:
            add = sub.add_argument_group("options that mean what dbt's do").add_argument
            add("--project-dir", metavar="DIR", help="where dbt_project.yml is")
            add("--profiles-dir", metavar="DIR", help="where profiles.yml is")
            add("--profile", help="in place of the project's own")
            add("-t", "--target", help="the profile's target")
            add("--target-path", metavar="DIR", help="where dbt wrote its artifacts")
            add("--vars", metavar="YAML", help="such as '{tidegauge_as_of: 2024-12-25}'")
            add(
                "-s",
                "--select",
                nargs="+",
                action="extend",
                default=[],
                metavar="NODE",
                help="tables or tests (default: all)",
            )
        return sub

    def days(sub: argparse.ArgumentParser, first: str, last: str | None = None) -> None:
        sub.add_argument("--from", dest="first", type=_day, metavar="DATE", help=first)
        if last:
            sub.add_argument("--to", dest="last", type=_day, metavar="DATE", help=last)

    def signed(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("--reason", metavar="TEXT", help="why, for whoever reads it later")
        sub.add_argument("--by", metavar="NAME", help="who decided (default: the login name)")

    def results(sub: argparse.ArgumentParser) -> None:
        sub.add_argument(
            "run_results",
            nargs="?",
            type=Path,
            metavar="RUN_RESULTS",
            help="default: the run_results.json that dbt wrote last",
        )

    def decision(sub: argparse.ArgumentParser) -> None:
        signed(sub)
        sub.add_argument(
            "--group",
            type=_group,
            action="append",
            default=[],
            metavar="COLUMN=VALUE",
            help="only this group or segment; repeat it for a group of several columns",
        )
        either = sub.add_mutually_exclusive_group()
        either.add_argument("--list", action="store_true", help="show those in force")
        either.add_argument(
            "--undo", metavar="ID", help="take one back, by the id that --list shows"
        )

    sub = command("demo", "build a sample project on real flights and show what it finds", False)
    sub.add_argument(
        "dir",
        nargs="?",
        type=Path,
        default="tidegauge-demo",
        metavar="DIR",
        help="where to build it (default: %(default)s)",
    )

    sub = command("doctor", "check that the tests and the store work on this warehouse")

    sub = command("suggest", "profile tables and propose a few tests that would have been quiet")
    sub.add_argument("--write", action="store_true", help="add them to the project's own YAML")
    sub.add_argument("--dry-run", action="store_true", help="print what --write would change")
    sub.add_argument(
        "--format",
        type=str.lower,
        choices=["text", "json"],
        default="text",
        help="json also says why each table or test was left out",
    )

    sub = command("backtest", "show what each test would have said on past buckets")
    days(sub, "the first day (default: 90 buckets back)", "the last day (default: the newest)")
    sub.add_argument("--all", action="store_true", help="from the table's first row to its last")
    sub.add_argument("--csv", type=Path, metavar="FILE", help="write every bucket's verdict here")

    sub = command("refit", "fit baselines, calibrate bounds and store holiday calendars")
    days(sub, "the first day to learn from (default: 30 buckets back)", "the last such day")
    sub.add_argument(
        "--false-alarms",
        type=_share,
        metavar="P",
        help="set bounds so that this share of past buckets is flagged, such as 0.02",
    )
    sub.add_argument("--dry-run", action="store_true", help="print, but store nothing")

    sub = command("snooze", "neither judge nor learn from some days")
    days(sub, "the first day", "the last day, included")
    decision(sub)

    sub = command("accept", "make a new level normal from here on")
    days(sub, "the first day of the new level (default: what is flagged now)")
    decision(sub)

    sub = command("check", "apply warn and fail limits to a dbt invocation's artifacts")
    results(sub)
    add = sub.add_argument
    add(
        "--history",
        type=Path,
        metavar="DIR",
        help="earlier run_results.json files, to use in place of the store",
    )
    add(
        "--format",
        type=str.lower,
        choices=["text", "json", "markdown", "junit"],
        default="text",
        help="default: text",
    )
    add("--open", action="store_true", help="list the store's open incidents, of any invocation")
    add("--warn-error", action="store_true", help="exit 1 on a warning too")
    add = sub.add_argument_group("limits for models that have no run_anomaly test").add_argument
    add(
        "--warn-z",
        type=_positive,
        metavar="Z",
        help="warn from this duration_z (default: 3, with floors)",
    )
    add("--fail-z", type=_positive, metavar="Z", help="fail from this duration_z (default: never)")
    add("--warn-seconds", type=_positive, metavar="S", help="warn from this duration")
    add("--fail-seconds", type=_positive, metavar="S", help="fail from this duration")

    diff.add_options(
        command("diff", "compare the models that a pull request built with production's")
    )

    sub = command("notify", "send each incident once, when it opens, worsens and ends")
    results(sub)
    add = sub.add_argument
    add(
        "--to",
        action="append",
        default=[],
        metavar="URL",
        help="an Apprise URL that gets every incident (default: those in TIDEGAUGE_NOTIFY)",
    )
    add("--config", type=Path, metavar="FILE", help="an Apprise file, whose tags route incidents")
    add("--remind", metavar="DURATION", help='say again what is open this long, such as "1 day"')
    add("--report-url", metavar="URL", help="where the report is published, to link to")
    add("--dry-run", action="store_true", help="print, but neither send nor store")

    sub = command("ack", "say that someone is on an incident")
    sub.add_argument("id", metavar="ID", help="as check, notify and the report show it")
    signed(sub)

    sub = command("ingest", "load earlier runs into the store")
    sub.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="run_results.json files, JSON or JSON Lines runs, or folders of them",
    )

    sub = command("report", "write one self-contained HTML page")
    sub.add_argument(
        "-o",
        "--output",
        type=Path,
        default="tidegauge-report.html",
        metavar="FILE",
        help="default: %(default)s",
    )

    sub.add_argument(
        "--backtest", action="store_true", help="replay the tests that pass too, however many"
    )

    sub = command("prune", "delete old history, but nothing that is in force")
    sub.add_argument("--keep", required=True, metavar="DURATION", help='such as "90 days"')
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the locale
    words = sys.argv[1:] if argv is None else argv
    try:
        args = _parser().parse_args(words)
        given = vars(args)
        if given.get("first") and given.get("last") and args.first > args.last:
            raise CannotRun(f"--from {args.first} is after --to {args.last}")
        options = (
            "project_dir",
            "profiles_dir",
            "profile",
            "target",
            "target_path",
            "vars",
            "select",
        )
        # Imported late, so that `check` does not wait for libraries that it never uses.
        module = "decisions" if args.command in ("snooze", "accept") else args.command
        command = importlib.import_module(f"tidegauge.commands.{module}")
        with Project(**{name: given[name] for name in options if name in given}) as project:
            return int(command.run(project, args))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except CannotRun as error:
        notify(_without_urls(str(error), words))
    except OSError as error:
        said = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        notify(_without_urls(said, words))
    except KeyboardInterrupt:
        notify("interrupted")
    return 2
