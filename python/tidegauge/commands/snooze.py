"""tidegauge snooze: neither judge nor learn from some days."""

from argparse import ArgumentParser

from tidegauge.commands import decisions, options

run = decisions.run


def add_options(parser: ArgumentParser) -> None:
    options.add_days(parser, "the first day", "the last day, included")
    decisions.add_options(parser)
