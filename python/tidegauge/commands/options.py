"""The options that several commands share."""

import datetime as dt
import getpass
import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path

from tidegauge.text.times import parse_time


def add_project(parser: ArgumentParser) -> None:
    """Each is named after a field of `Project`."""
    add = parser.add_argument_group("options that mean what dbt's do").add_argument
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


def add_days(parser: ArgumentParser, first_help: str, last_help: str | None = None) -> None:
    parser.add_argument("--from", dest="first", type=_day, metavar="DATE", help=first_help)
    if last_help:
        parser.add_argument("--to", dest="last", type=_day, metavar="DATE", help=last_help)


def add_reason_and_author(parser: ArgumentParser) -> None:
    parser.add_argument("--reason", metavar="TEXT", help="why, for whoever reads it later")
    parser.add_argument("--by", metavar="NAME", help="who decided (default: the login name)")


def author(args: Namespace) -> str:
    try:
        return str(args.by or "").strip() or getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user with no name
        return "someone"


def add_run_results(parser: ArgumentParser) -> None:
    parser.add_argument(
        "run_results",
        nargs="?",
        type=Path,
        metavar="RUN_RESULTS",
        help="default: the run_results.json that dbt wrote last",
    )


def add_format(parser: ArgumentParser, formats: Iterable[str], help: str = "default: text") -> None:
    parser.add_argument("--format", type=str.lower, choices=formats, default="text", help=help)


def number(text: str) -> float:
    """2% is 0.02. Text that is no number is NaN, which lies in no range."""
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan


def positive(text: str, below: float = math.inf, expected: str = "a positive number") -> float:
    if not 0 < number(text) < below:
        raise ArgumentTypeError(f'must be {expected}; got "{text}"')
    return number(text)


def _day(text: str) -> dt.date:
    try:
        return parse_time(text).date()
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
