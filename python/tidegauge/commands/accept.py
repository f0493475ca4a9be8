"""tidegauge accept: make a new level normal from here on."""

from argparse import ArgumentParser

from tidegauge.commands import decisions, options

run = decisions.run


def add_options(parser: ArgumentParser) -> None:
    options.add_days(parser, "the first day of the new level (default: what is flagged now)")
    decisions.add_options(parser)
