"""A project's files as a manifest, and dbt's selectors on it."""

import hashlib
import json
import re
from functools import cache

import yaml

from harness.inprocess import JINJA, NAMES, macros
from harness.standin.adapter import Relation

CONFIGS = """materialized tags meta alias unique_key full_refresh event_time severity where limit
warn_if error_if fail_calc store_failures owner group"""
template = cache(JINJA.from_string)


def require(known, given, what):
    if unknown := set(given) - set(known.split()):
        raise NotImplementedError(f"mark the test `real_dbt`: no stand-in for {what} {unknown}")


def read(file):
    return yaml.load(file.read_text(), yaml.CSafeLoader) or {}


def render(text, **names):
    return template(text).render(NAMES | names) if re.search("{[{%#]", text) else text


def rendered(value, **names):
    """A test's arguments, in which a lone expression keeps its type."""
    if isinstance(value, dict):
        return {key: rendered(one, **names) for key, one in value.items()}
    if isinstance(value, list):
        return [rendered(one, **names) for one in value]
    if not isinstance(value, str):
        return value
    if lone := re.fullmatch(r"{{([^{}]*)}}|\s*((?:env_var|ref|var|source)\s*\(.+\))\s*", value):
        return JINJA.compile_expression(lone[1] or lone[2])(NAMES | names)
    return render(value, **names)


def _listed(value):
    return [value] if isinstance(value, str) else list(value or [])


class _Nothing:
    """The package's macros while a model is parsed."""

    def __getattr__(self, name):
        if name == "_view_model":
            raise NotImplementedError("the stand-in for dbt has none of the package's views")
        return lambda *_: ""


class Nodes(dict):
    """The models, sources and tests, by id."""

    def __init__(self, folder, settings, schema, own_macros):
        self.package, self.schema, self.own = settings["name"], schema, own_macros
        self.parts = {"exposures": {}, "groups": {}}
        defaults = settings.get("models", {}).get(self.package, {})
        defaults = {"materialized": "view"} | {k.lstrip("+"): v for k, v in defaults.items()}
        files = sorted(one.relative_to(folder) for one in folder.glob("models/**/*.*"))
        require(".sql .yml", {file.suffix for file in files}, "files of")
        require(
            "",
            [one for one in ("seeds", "snapshots", "tests") if (folder / one).exists()],
            "folder",
        )
        # The command puts its own models in its copy of the package.
        added = folder.glob("dbt_packages/tidegauge/models/*.sql")
        added = [one for one in added if "_view_model" not in one.read_text()]
        properties = {str(file): read(folder / file) for file in files if file.suffix == ".yml"}
        described = {
            one["name"]: (path, one)
            for path in properties
            for one in properties[path].get("models", [])
        }
        for file in [*(one for one in files if one.suffix == ".sql"), *added]:
            path, entry = described.get(file.stem, (None, {}))
            code, package = (
                (folder / file).read_text().strip(),
                "tidegauge" if file in added else None,
            )
            self._model(file, code, package, defaults | entry.get("config", {}), path, entry)
        for path, document in properties.items():
            require("version models sources exposures groups", document, "properties")
            for source in document.get("sources", []):
                for table in source["tables"]:
                    self._source(path, source, table)
            for one in document.get("exposures", []):
                needs = self._needs(rendered, one["depends_on"])
                self.parts["exposures"][f"exposure.{self.package}.{one['name']}"] = one | needs
            for one in document.get("groups", []):
                self.parts["groups"][f"group.{self.package}.{one['name']}"] = one

    def _add(self, kind, id_, name, path, config, package=None, **more):
        require(CONFIGS, config, "config")
        package, tags = package or self.package, _listed(config.get("tags"))
        node = self[f"{kind}.{package}.{id_}"] = {
            "unique_id": f"{kind}.{package}.{id_}",
            "resource_type": kind,
            "package_name": package,
            "name": name,
            "alias": config.get("alias", name),
            "fqn": [package, *path.split("/")[1:-1], name],
            "original_file_path": path,
            "database": "warehouse",
            "schema": self.schema,
            "config": config | {"tags": tags},
            "tags": tags,
            "meta": config.get("meta", {}),
            **more,
        }
        is_built = kind != "test" and config.get("materialized") != "ephemeral"
        node["relation_name"] = str(Relation.of(node)) if is_built else None
        return node

    def _needs(self, render, given, **names):
        ids = []
        names["ref"] = lambda name: ids.append(f"model.{self.package}.{name}")
        names["source"] = lambda *own: ids.append(".".join(["source", self.package, *own]))
        render(given, **names, **self.own)
        return {"depends_on": {"nodes": list(dict.fromkeys(ids))}}

    def _model(self, file, code, package, config, path, entry):
        require("name config columns data_tests description", entry, "model's")
        parsing = {"execute": False, "tidegauge": _Nothing(), "is_incremental": bool}
        more = self._needs(render, code, config=config.update, **parsing)
        more |= {"raw_code": code, "language": "sql", "version": None}
        more |= {"patch_path": path and f"{self.package}://{path}"}
        node = self._add("model", file.stem, file.stem, str(file), config, package, **more)
        self._tests(node, path, entry, f"ref('{file.stem}')", "", file.stem)

    def _source(self, path, source, table):
        require("name schema database tables", source, "source's")
        require("name identifier columns data_tests", table, "table's")
        own, name = source["name"], table["name"]
        more = {"source_name": own, "identifier": table.get("identifier", name)}
        more |= {"schema": render(source.get("schema", own))}
        node = self._add("source", f"{own}.{name}", name, path, {}, **more)
        self._tests(node, path, table, f"source('{own}', '{name}')", "source_", f"{own}_{name}")

    def _tests(self, table, path, entry, reference, prefix, label):
        table["columns"] = {one["name"]: one for one in entry.get("columns", [])}
        for column, holder in [*table["columns"].items(), (None, entry)]:
            for test in holder.get("data_tests", []):
                [(full_name, body)] = test.items() if isinstance(test, dict) else [(test, None)]
                body, (space, _, kind) = body or {}, full_name.rpartition(".")
                require("name arguments config description", body, "test's")
                given = body.get("arguments", {}) | ({"column_name": column} if column else {})
                words = [
                    re.sub("[^0-9a-zA-Z_]+", "_", str(part))
                    for _, one in sorted(given.items())
                    for part in (one.values() if isinstance(one, dict) else _as_list(one))
                ]
                made_up = f"{space and space + '_'}{prefix}{kind}_{label}_{'__'.join(words)}"
                name = body.get("name", made_up)
                kwargs = given | {"model": f"{{{{ get_where_subquery({reference}) }}}}"}
                digest = hashlib.md5(f"{name}{kwargs}".encode()).hexdigest()[-10:]
                limits = macros()._level_limits() if space else {}
                self._add(
                    *("test", f"{name}.{digest}", name, path, limits | body.get("config", {})),
                    test_metadata={"name": kind, "namespace": space or None, "kwargs": kwargs},
                    attached_node=None if prefix else table["unique_id"],
                    description=body.get("description", ""),
                    column_name=column,
                    **self._needs(rendered, kwargs, get_where_subquery=str),
                )

    def parents(self, id_):
        return self[id_].get("depends_on", {}).get("nodes", [])

    def children(self, id_):
        return [one for one in self if id_ in self.parents(one)]

    def manifest(self):
        sources = {id_: node for id_, node in self.items() if id_.startswith("source.")}
        child_map = {id_: [] for id_ in self}
        for id_, node in (self | self.parts["exposures"]).items():
            for parent in node.get("depends_on", {}).get("nodes", []):
                child_map[parent].append(id_)
        nodes = {id_: node for id_, node in self.items() if id_ not in sources}
        return {"nodes": nodes, "sources": sources, "child_map": child_map, **self.parts}

    def selected(self, selectors, state):
        """Spaces join and commas narrow. A table brings its tests."""
        found = set()
        for selector in " ".join(selectors).split():
            found |= set.intersection(*(self._chosen(one, state) for one in selector.split(",")))
        return found

    def _chosen(self, selector, state):
        method, _, value = selector.strip("+").rpartition(":")
        require("fqn tag source test_name state", [method or "fqn"], "selector")
        if not re.fullmatch(r"[\w.]+", value) or (method == "state" and value != "modified"):
            raise NotImplementedError(f"the stand-in for dbt has no selector {selector}")
        before = json.loads((state / "manifest.json").read_text())["nodes"] if state else {}

        def matches(id_, node):
            if method == "source":
                return value in (node.get("source_name"), id_.split(".", 2)[2]) and id_[0] == "s"
            if method == "tag":
                above = self.parents(id_) if id_.startswith("test.") else []
                return any(value in self[one]["tags"] for one in [id_, *above])
            if method == "test_name":
                return value == node.get("test_metadata", {}).get("name")
            if method == "state":
                parts = "raw_code", "config"
                is_same = id_ in before and all(node.get(p) == before[id_].get(p) for p in parts)
                return id_[0] != "s" and not is_same
            return id_[0] != "s" and value in node["fqn"]

        own = [id_ for id_, node in self.items() if matches(id_, node)]
        found = set(own)
        for sign, step in (selector[0], self.parents), (selector[-1], self.children):
            reached = own.copy() if sign == "+" else []
            for id_ in reached:
                reached += [one for one in step(id_) if one not in reached]
            found |= set(reached)
        return found | {id_ for id_ in self if id_[0] == "t" and found & {*self.parents(id_)}}


def _as_list(value):
    return value if isinstance(value, list) else [value]
