"""The tidegauge command. Exit codes: 0 fine, 1 a check failed, 2 could not run."""

import argparse
import dataclasses
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from tidegauge import __version__
from tidegauge.commands import options
from tidegauge.project.project import Project
from tidegauge.text.errors import CannotRun, notify

COMMANDS = {
    "demo": "build a sample project on real flights and show what it finds",
    "doctor": "check that the tests and the store work on this warehouse",
    "suggest": "profile tables and propose a few tests that would have been quiet",
    "backtest": "show what each test would have said on past buckets",
    "refit": "fit baselines, calibrate bounds and store holiday calendars",
    "snooze": "neither judge nor learn from some days",
    "accept": "make a new level normal from here on",
    "check": "apply warn and fail limits to a dbt invocation's artifacts",
    "diff": "compare the models that a pull request built with production's",
    "notify": "send each incident once, when it opens, worsens and ends",
    "ack": "say that someone is on an incident",
    "ingest": "load earlier runs into the store",
    "report": "write one self-contained HTML page",
    "prune": "delete old history, but nothing that is in force",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CannotRun(f"{message}; see `{self.prog} --help`")


def _without_urls(text: str, words: Sequence[str]) -> str:
    """A destination is a secret, also where it was typed in the wrong place."""
    return re.sub(r"[\w.+-]+:/\S+", "(a URL)", text) if "notify" in words[:1] else text


def _parser(words: Sequence[str]) -> Parser:
    """Only the command that was typed is imported, so none waits for another's libraries."""
    parser = Parser(prog="tidegauge", description=__doc__)
    parser.add_argument("--version", action="version", version=f"tidegauge {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    typed = next((word for word in words if word in COMMANDS), None)
    for name, text in COMMANDS.items():
        command = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        if name != typed:
            continue
        module = importlib.import_module(f"tidegauge.commands.{name}")
        command.set_defaults(run=module.run)
        if name != "demo":  # which makes a project of its own
            options.add_project(command)
        module.add_options(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the locale
    words = sys.argv[1:] if argv is None else argv
    try:
        args, unknown = _parser(words).parse_known_args(words)
        if unknown:
            Parser(prog=f"tidegauge {args.command}").error(f"unknown option {unknown[0]}")
        given = vars(args)
        if given.get("first") and given.get("last") and args.first > args.last:
            raise CannotRun(f"--from {args.first} is after --to {args.last}")
        names = {field.name for field in dataclasses.fields(Project)} & given.keys()
        with Project(**{name: given[name] for name in names}) as project:
            return int(args.run(project, args))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except CannotRun as error:
        notify(_without_urls(str(error), words))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        notify(_without_urls(cause, words))
    except KeyboardInterrupt:
        notify("interrupted")
    return 2
