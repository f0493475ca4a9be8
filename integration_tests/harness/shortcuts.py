"""Work that dbt-core repeats in every invocation, done once or not at all. None of it changes a
node, a statement or a result. Benchmarks, and whatever starts from cold, go without."""

import copy
import functools
import os
import pickle
import sys
import time
from logging.handlers import RotatingFileHandler
from unittest import mock

from dbt.clients.jinja import MacroGenerator
from dbt.context import macros as context
from dbt.contracts.graph.manifest import Manifest
from dbt.flags import get_flags
from dbt.parser import base, manifest
from dbt.parser.macros import MacroParser
from dbt_common.events import functions as events

from harness import templates


def replaces(owner, name):
    """Put a function in the place of dbt's own, which it is given as its first argument."""

    def install(function):
        usual = getattr(owner, name)
        setattr(owner, name, lambda *args, **options: function(usual, *args, **options))

    return install


templates.keep_compiled()
templates.shorten_lookups(MacroGenerator)
RotatingFileHandler.shouldRollover = lambda self, record: False  # asked at each line of the log
parsed_files, calls, secrets = {}, {}, {}


@replaces(Manifest, "write")
def _(write, self, path):
    """Only `state:modified` reads the macros, so only `dbt run` and `dbt parse` write them."""
    with mock.patch.object(
        self, "macros", self.macros if {"run", "parse"} & {*sys.argv[:2]} else {}
    ):
        write(self, path)


@replaces(MacroParser, "parse_unparsed_macros")
def _(parse, self, file):
    """A file of macros is parsed once, and each project gets copies."""
    key = (
        file.package_name,
        file.path,
        file.raw_code,
        getattr(get_flags(), "validate_macro_args", 0),
    )
    if key not in parsed_files:
        parsed_files[key] = templates.kept(key, lambda: list(parse(self, file)), pickle)
    for macro in parsed_files[key]:
        own = object.__new__(type(macro))
        vars(own).update(vars(macro), created_at=time.time(), depends_on=type(macro.depends_on)())
        own.arguments = [*map(copy.copy, macro.arguments)]
        yield own


@replaces(manifest, "statically_extract_macro_calls")
def _(extract, text, *args):
    """What a macro calls follows from its text, unless it dispatches."""
    if "adapter.dispatch" in text:
        return extract(text, *args)
    if text not in calls:
        calls[text] = templates.kept(("calls", text), lambda: extract(text, *args))
    return calls[text]


@replaces(manifest, "generate_runtime_docs_context")
def _(generate, config, node, *args):
    """A macro without a description has nothing to render."""
    is_bare = node.resource_type == "macro" and not (node.description or node.patch_path)
    return {} if is_bare else generate(config, node, *args)


@replaces(base, "RelationUpdate")
def _(build, **given):
    """Each of dbt's parsers builds three contexts to name its nodes, and most have no nodes."""
    built = functools.cache(lambda: build(**given))
    return lambda *args: built()(*args)


@replaces(MacroGenerator, "get_macro")
def _(get, self):
    """dbt would run a macro's definition anew at each call."""
    if "defined" not in vars(self):
        self.defined = get(self)
    return self.defined


@replaces(events, "env_secrets")
def _(find):
    """dbt would search the environment again for each line of its log."""
    if os.getpid() not in secrets:
        secrets[os.getpid()] = find()
    return secrets[os.getpid()]


if hasattr(context.MacroNamespaceBuilder, "add_macros"):  # dbt 1.12 offers them lazily by itself

    @replaces(context.MacroNamespaceBuilder, "add_macros")
    def _(add, self, macros, names):
        """Each node is offered each macro of a package. Do that for ours in one pass."""
        macros, offered = list(macros), {}
        if not macros or macros[0].package_name != "tidegauge":
            add(self, macros, names)
            return
        for macro in macros:
            one = offered[macro.name] = object.__new__(MacroGenerator)
            one.context, one.macro, one.node, one.stack = names, macro, self.node, self.thread_ctx
        self.packages["tidegauge"] = offered
        self.locals.update(offered if self.search_package == "tidegauge" else {})
