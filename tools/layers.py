"""Fail on a call against the order of the layers, on dbt's internals outside macros/host, and on
what dbt 2 lacks or gets wrong.

Usage: python -m tools.layers [ROOT]
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import jinja2
from jinja2 import nodes

MACRO_LAYERS = (
    *("command", "generic", "models", "entry", "decisions", "checks", "explain", "judge"),
    *("measure", "store", "arguments", "time", "sql", "engines", "host", "records", "numbers"),
)
PYTHON_LAYERS = (
    *("__main__", "cli", "features", "metrics", "commands", "report", "alerts", "gate"),
    *("comparing", "calibrating", "project", "artifacts", "judging", "text"),
)
# A judge knows no table, test or store, although those lie below it.
STRANGERS = {"judge": ("measure", "store", "arguments", "sql", "host")}
PLAIN = {
    "tidegauge",
    "return",
    "execute",
    "log",
    "modules",
    "zip",
    "tojson",
    "fromjson",
    "local_md5",
}
PLAIN |= {"dict", "range", "namespace", "loop", "kwargs"}
ALSO = {"engines": {"adapter", "dbt"}, "models": {"config"}}
# The adapter's methods that give a macro the same on dbt 2, as read in its crates/dbt-adapter.
# Check there before adding one: `add_query`, for one, exists and returns no cursor.
ON_BOTH_DBTS = {
    *("check_schema_exists", "commit", "dispatch", "execute", "get_column_schema_from_query"),
    *("get_columns_in_relation", "get_relation", "type"),
}


def macro_faults(root: Path) -> Iterator[str]:
    environment = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    trees = {}
    for folder in "macros", "tests/generic", "models":
        for file in sorted((root / folder).rglob("*.sql")):
            text = re.sub(r"{% (end)?test\b", r"{% \1macro", file.read_text(encoding="utf-8"))
            path = file.relative_to(root)
            trees[path, path.parts[0 if folder == "models" else 1]] = environment.parse(text)
    homes = {
        macro.name: layer
        for (_, layer), tree in trees.items()
        for macro in tree.find_all(nodes.Macro)
        if layer != "generic"
    }

    for (path, layer), tree in trees.items():
        if layer not in MACRO_LAYERS:
            yield f"{path}: {layer} is not a layer"
            continue
        allowed = set(MACRO_LAYERS[MACRO_LAYERS.index(layer) :]) - set(STRANGERS.get(layer, ()))
        for found in tree.find_all(nodes.Getattr):
            owner = found.node.name if isinstance(found.node, nodes.Name) else None
            if owner == "tidegauge" and homes.get(found.attr) not in allowed:
                home = homes.get(found.attr, "no layer")
                yield f"{path}:{found.lineno}: {layer} calls {found.attr}, which is in {home}"
            elif owner == "adapter" and layer != (
                "engines" if found.attr == "dispatch" else "host"
            ):
                yield f"{path}:{found.lineno}: {layer} uses adapter.{found.attr}"
        yield from (f"{path}:{node.lineno}: dbt 2 gets {what} wrong" for node, what in _traps(tree))
        for found in _adapter_uses(tree):
            if found.attr not in ON_BOTH_DBTS:
                yield f"{path}:{found.lineno}: dbt 2 lacks adapter.{found.attr}"
        foreign = (
            {name for part in tree.body for name in _unbound(part)} - PLAIN - ALSO.get(layer, set())
        )
        for name in sorted(foreign) if layer != "host" else []:
            yield f"{path}: {layer} uses dbt's {name}, which is for host alone"


def _traps(tree: nodes.Node) -> Iterator[tuple[nodes.Node, str]]:
    for found in tree.find_all((nodes.Compare, nodes.Slice, nodes.Test)):
        match found:
            case nodes.Test(
                name="none", node=nodes.Call(node=nodes.Getattr(attr="get"), args=[_, _])
            ):
                yield found, "a none from `get` with a default"
        if isinstance(found, nodes.Compare) and found.ops[1:]:
            yield found, "a chain of comparisons"
        start = found.start if isinstance(found, nodes.Slice) else None
        # [-1:] can pass the start of nothing but an empty list.
        if isinstance(start, nodes.Neg) and getattr(start.node, "value", None) != 1:
            yield found, "a slice from a negative start"


def _adapter_uses(node: nodes.Node) -> Iterator[nodes.Getattr]:
    """Those that dbt 2 can reach, which is all but under `if not tidegauge._is_dbt_2()`."""
    children = node.iter_child_nodes()
    match node:
        case nodes.Getattr(node=nodes.Name(name="adapter")):
            yield node
        case nodes.If(test=nodes.Not(node=nodes.Call(node=nodes.Getattr(attr="_is_dbt_2")))):
            children = node.iter_child_nodes(exclude=["body"])
    for child in children:
        yield from _adapter_uses(child)


def _unbound(part: nodes.Node) -> set[str]:
    """The names that a macro reads and never sets, which can only be dbt's."""
    names = list(part.find_all(nodes.Name))
    return {one.name for one in names} - {one.name for one in names if one.ctx != "load"}


def python_faults(root: Path) -> Iterator[str]:
    package = root / "python/tidegauge"
    for file in sorted(set(package.rglob("*.py")) - {package / "__init__.py"}):
        path, layer = file.relative_to(root), file.relative_to(package).parts[0].removesuffix(".py")
        if layer not in PYTHON_LAYERS:
            yield f"{path}: {layer} is not a layer"
            continue
        for found in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(found, ast.ImportFrom) and str(found.module).startswith("tidegauge."):
                other = str(found.module).split(".")[1]
                if other not in PYTHON_LAYERS[PYTHON_LAYERS.index(layer) :]:
                    yield f"{path}:{found.lineno}: {layer} imports {other}"


def main(root: str = ".") -> int:
    faults = [*macro_faults(Path(root)), *python_faults(Path(root))]
    print("\n".join(faults) or "Every call goes down the layers.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
