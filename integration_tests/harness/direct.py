"""Jinja for the stand-ins, compiled to plainer Python than Jinja's own compiler writes.

It skips the lookups and wrappers that our macros never need. Real dbt does not use it.
test_direct.py holds it to Jinja's own results.
"""

import keyword
import operator

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator

from harness.templates import DICT_NAMES

METHODS = {"append", "extend", "update", "get", "setdefault", "items", "values", "format"}
TESTS = {
    None: operator.truth,
    "none": lambda value: value is None,
    "in": lambda value, among: value in among,
    **{name: getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")},
}


class Generator(CodeGenerator):
    def visit_ExprStmt(self, node, frame):
        """dbt's `return` raises. Within a macro, Python's own does the same."""
        call = node.node
        if isinstance(call, nodes.Call) and getattr(call.node, "name", "") == "return":
            self.writeline("return ", node)
            self.visit(call.args[0], frame)
        else:
            super().visit_ExprStmt(node, frame)

    def visit_Call(self, node, frame, forward_caller=False):
        names = [one.key for one in node.kwargs]
        if forward_caller or node.dyn_args or node.dyn_kwargs or any(map(keyword.iskeyword, names)):
            super().visit_Call(node, frame, forward_caller=forward_caller)
            return
        is_method = isinstance(node.node, nodes.Getattr) and node.node.attr in METHODS
        self.visit(node.node.node if is_method else node.node, frame)
        self.write(f".{node.node.attr}(" if is_method else "(")
        for argument in [*node.args, *node.kwargs]:
            self.visit(argument, frame)
            self.write(", ")
        self.write(")")

    def visit_Getattr(self, node, frame):
        if isinstance(node.node, nodes.Name) and node.node.name in ("tidegauge", "loop"):
            self.visit(node.node, frame)
            self.write(f".{node.attr}")
        elif node.attr in DICT_NAMES:
            super().visit_Getattr(node, frame)
        else:
            self._entry_or("getattr", node.node, node.attr, frame)

    def visit_Getitem(self, node, frame):
        if isinstance(node.arg, nodes.Const) and isinstance(node.arg.value, str):
            self._entry_or("getitem", node.node, node.arg.value, frame)
        else:
            super().visit_Getitem(node, frame)

    def _entry_or(self, lookup, owner, key, frame):
        self.write(f"(owner[{key!r}] if type(owner := ")
        self.visit(owner, frame)
        self.write(f") is dict and {key!r} in owner else environment.{lookup}(owner, {key!r}))")


def _on_numbers(plain, usual):
    """Jinja makes a key that folds case, which numbers do not need."""

    @jinja2.pass_environment
    def apply(environment, values, *args, **options):
        values = list(values)
        is_plain = values and not (args or options) and type(values[0]) in (int, float)
        return plain(values) if is_plain else usual(environment, values, *args, **options)

    return apply


def _selecting(wanted, usual):
    """Jinja looks a test up again for each value."""

    @jinja2.pass_context
    def apply(context, values, name=None, *args):
        if name not in TESTS:
            return usual(context, values, name, *args)
        test = TESTS[name]
        return (value for value in values or () if test(value, *args) is wanted)

    return apply


class Environment(jinja2.Environment):
    code_generator_class = Generator

    def __init__(self):
        super().__init__(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
        usual = self.filters
        self.filters = usual | {
            "list": list,
            "min": _on_numbers(min, usual["min"]),
            "max": _on_numbers(max, usual["max"]),
            "sort": _on_numbers(sorted, usual["sort"]),
            "select": _selecting(True, usual["select"]),
            "reject": _selecting(False, usual["reject"]),
        }


def plain_function(macro):
    """A macro that takes its arguments by position without Jinja's matching of them."""
    function, absent = macro._func, (jinja2.runtime.missing,) * len(macro.arguments)
    if macro.catch_kwargs or macro.catch_varargs:
        return macro

    def call(*args, **options):
        return macro(*args, **options) if options else function(*args, *absent[len(args) :])

    return call
