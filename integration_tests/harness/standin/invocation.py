"""One command line of dbt's, on one thread."""

import argparse
import datetime as dt
import json
import re
import textwrap
import time
import uuid
from graphlib import TopologicalSorter
from pathlib import Path
from types import SimpleNamespace

import duckdb
import yaml

from harness.inprocess import NAMES, Macros, Refused, macros
from harness.standin.adapter import Adapter, Relation
from harness.standin.nodes import Nodes, read, render, rendered, require

RUNS = {"run": "model", "test": "test", "build": "model test", "compile": "model test"}
DBTS_TESTS = {
    "not_null": "select * from {model} where {column_name} is null",
    "unique": "select {column_name} as unique_field, count(*) as n_records from {model}"
    " where {column_name} is not null group by 1 having count(*) > 1",
}
OPTIONS = argparse.ArgumentParser(allow_abbrev=False)
OPTIONS.add_argument("which")
OPTIONS.add_argument("--target", "-t")
OPTIONS.add_argument("--select", "-s", nargs="+", action="extend", default=[])
OPTIONS.add_argument("--project-dir", type=Path, default=Path())
OPTIONS.add_argument("--state", type=Path)
for name in "exclude", "resource-type":
    OPTIONS.add_argument(f"--{name}", nargs="+", action="extend", default=[])
for name in "store-failures", "full-refresh", "no-write-json":
    OPTIONS.add_argument(f"--{name}", action="store_true")
for name in "vars", "target-path", "output", "output-keys", "indirect-selection":
    OPTIONS.add_argument(f"--{name}")
IGNORED = r"--(log-.*|write-json|no-(quiet|debug|use-colors|partial-parse))"


def _now():
    return dt.datetime.now(dt.timezone.utc)


class Invocation:
    def __init__(self, engine, args, env):
        self.options, unknown = OPTIONS.parse_known_args(args)
        require("", [word for word in unknown if not re.fullmatch(IGNORED, word)], "option")
        require("run test build compile ls parse", [self.options.which], "command")
        self.folder, self.engine, self.said = self.options.project_dir, engine, []
        self.target = self.folder / (self.options.target_path or "target")
        self.settings = read(self.folder / "dbt_project.yml")
        require("name profile models vars flags", self.settings, "setting")
        require("", self.settings.get("flags", {}), "flag")
        profile = read(engine.folder / "profiles.yml")[self.settings["profile"]]
        target = self.options.target or profile["target"]
        output = profile["outputs"][target]
        require("type path settings schema threads", output, "profile's")
        self.adapter = Adapter(engine.connect())
        self.adapter.execute(f"set TimeZone = '{output['settings']['TimeZone']}'")
        given = yaml.safe_load(self.options.vars or "{}")
        variables = self.settings.get("vars", {}) | given

        def var(name, default=None):
            value = variables.get(name, default)
            return render(value) if isinstance(value, str) else value

        macros()
        own = Macros(*self.folder.glob("macros/**/*.sql"))
        require("", [name for name in own.texts if "__" in name or "generate" in name], "override")
        self.own = {name: getattr(own, name) for name in own.texts}
        NAMES.update(
            adapter=self.adapter,
            api=SimpleNamespace(Relation=Relation),
            builtins={"ref": lambda _, name, v: self._ref(name)},
            ref=self._ref,
            source=self._source,
            dbt_macro__ref=self._ref,
            dbt_macro__source=self._source,
            render=lambda text: render(text, config=lambda **_: "", **self.own),
            config={},
            var=var,
            env_var=env.get,
            log=lambda text, info=False: self.said.extend([text] * info) or "",
            target=output | {"name": target, "database": "warehouse"},
            flags={"WHICH": self.options.which, "FULL_REFRESH": self.options.full_refresh},
            project_name=self.settings["name"],
            invocation_args_dict={"select": self.options.select, "vars": given},
            invocation_id=str(uuid.uuid4()),
            run_started_at=_now(),
        )
        self.nodes = Nodes(self.folder, self.settings, output["schema"], self.own)

    def run(self):
        """The exit code and the messages."""
        options, nodes = self.options, self.nodes
        chosen = nodes.selected(options.select, options.state) if options.select else set(nodes)
        chosen -= nodes.selected(options.exclude, options.state)
        kinds = RUNS.get(options.which, "").split() or options.resource_type
        chosen = {id_ for id_ in chosen if nodes[id_]["resource_type"] in kinds}
        manifest = nodes.manifest()
        NAMES.update(graph=dict(manifest), selected_resources=sorted(chosen))
        self.engine.sent, code = {}, 0
        if options.which == "ls":
            self.said += [json.dumps({"unique_id": id_}) for id_ in sorted(chosen)]
        elif options.which == "compile":
            code = self._compile_all(sorted(chosen))
        elif options.which != "parse":
            code = self._run_all(chosen)
        self._write("manifest", manifest)
        return code, self.said

    def _compile_all(self, ids):
        for id_ in ids:
            try:
                code = self._compile(self.nodes[id_])
            except (Refused, duckdb.Error) as error:
                self.said.append(f"Encountered an error:\n{_worded(error, self.nodes[id_])}")
                return 2
            (self.target / "compiled").mkdir(parents=True, exist_ok=True)
            (self.target / f"compiled/{id_[-200:]}.sql").write_text(code)
        return 0

    def _run_all(self, chosen):
        nodes, results, stopped = self.nodes, [], set()
        before = {id_: set(nodes.parents(id_)) for id_ in sorted(nodes)}
        for id_ in before if self.options.which == "build" else []:
            if id_.startswith("model."):  # waits for the tests of all that it is built from
                above = nodes.selected([f"+{nodes[id_]['name']}"], None) - {id_}
                before[id_] |= {t for t in above & chosen if {*nodes.parents(t)} <= above}
        for id_ in TopologicalSorter({k: sorted(v) for k, v in before.items()}).static_order():
            node, started, timer = nodes[id_], _now().isoformat(), time.perf_counter()
            stopped |= {id_} if before[id_] & stopped else set()
            if id_ not in chosen or node["config"].get("materialized") == "ephemeral":
                continue
            result = {"unique_id": id_, "status": "skipped", "message": None, "failures": None}
            try:
                if id_ not in stopped:
                    run = self._test if id_.startswith("test.") else self._build
                    result |= run(node, self._compile(node))
            except (Refused, duckdb.Error) as error:
                result |= {"status": "error", "message": _worded(error, node)}
            stopped |= {id_} if result["status"] in ("error", "fail") else set()
            result |= {part: node.get(part) for part in ("compiled_code", "relation_name")}
            result |= {"execution_time": time.perf_counter() - timer}
            results.append(result | {"timing": [{"started_at": started}]})
        self.adapter.sent = self.engine.sent["master"] = []
        if results:
            macros()._on_run_end([one | {"node": nodes[one["unique_id"]]} for one in results])
        args = {"which": self.options.which, "full_refresh": self.options.full_refresh}
        self._write("run-results", {"results": results, "args": args})
        return int(bool(stopped))

    def _compile(self, node):
        self.adapter.sent = self.engine.sent[node["name"]] = []
        NAMES.update(model=node)
        if node["resource_type"] == "model":
            code = self._model_sql(node)
        else:
            where, test = node["config"].get("where"), node["test_metadata"]
            narrowed = f"(select * from {{}} where {where}) dbt_subquery"
            given = rendered(
                test["kwargs"],
                get_where_subquery=lambda one: (
                    narrowed.replace("{}", str(one), 1) if where else one
                ),
                **self.own,
            )
            name = f"test_{test['name']}"
            if macro := getattr(macros(), name) if test["namespace"] else self.own.get(name):
                code = macro(**given)
            else:
                require(" ".join(DBTS_TESTS), [test["name"]], "test")
                code = DBTS_TESTS[test["name"]].format(**given)
        if steps := ", ".join(self._ephemeral_steps(node).values()):
            code, merged = re.subn(r"^\s*with\b", lambda _: f"with {steps}, ", code)
            code = code if merged else f"with {steps} {code}"
        node["compiled_code"] = code
        return code

    def _model_sql(self, node):
        names = {"this": Relation.of(node), "is_incremental": lambda: self._adds_rows(node)}
        return render(node["raw_code"], config=lambda **_: "", **names, **self.own)

    def _ephemeral_steps(self, node):
        steps = {}
        for parent in map(self.nodes.get, node["depends_on"]["nodes"]):
            if parent["config"].get("materialized") == "ephemeral":
                steps |= self._ephemeral_steps(parent)
                steps[parent["name"]] = f"{Relation.of(parent)} as (\n{self._model_sql(parent)}\n)"
        return steps

    def _adds_rows(self, node):
        config = node["config"]
        is_kept = not config.get("full_refresh", self.options.full_refresh)
        exists = self.adapter.get_relation(None, node["schema"], node["alias"])
        return bool(config["materialized"] == "incremental" and is_kept and exists)

    def _build(self, node, code):
        if self._adds_rows(node):
            require("", {"unique_key"} & {*node["config"]}, "config")
            self.adapter.execute(f"insert into {Relation.of(node)} by name ({code}\n)")
        else:
            require("view table incremental", [kind := node["config"]["materialized"]], "kind")
            self.adapter.replace(kind.replace("incremental", "table"), Relation.of(node), code)
        return {"status": "success", "message": "OK"}

    def _test(self, node, code):
        config = {"fail_calc": "count(*)", "warn_if": "!= 0", "error_if": "!= 0"} | node["config"]
        code += f"\nlimit {config['limit']}" if "limit" in config else ""
        if config.get("store_failures", self.options.store_failures):
            kept = Relation("warehouse", f"{node['schema']}_dbt_test__audit", node["alias"])
            self.adapter.replace("table", kept, code)
            code = f"select * from {kept}"
        counts = "{fail_calc}, {fail_calc} {warn_if}, {fail_calc} {error_if}".format(**config)
        table = self.adapter.execute(f"select {counts} from (\n{code}\n) dbt_internal_test")[1]
        [(failures, warns, fails)] = table.rows
        fails = fails and config.get("severity", "error").lower() == "error"
        if not (warns or fails):
            return {"status": "pass", "failures": 0}
        status, limit = ("fail", config["error_if"]) if fails else ("warn", config["warn_if"])
        message = f"Got {failures} result{'s' * (failures != 1)}, configured to {status} if {limit}"
        return {"status": status, "failures": int(failures), "message": message}

    def _ref(self, name):
        return Relation.of(self.nodes[f"model.{self.nodes.package}.{name}"])

    def _source(self, source, name):
        return Relation.of(self.nodes[f"source.{self.nodes.package}.{source}.{name}"])

    def _write(self, name, parts):
        about = {
            "dbt_schema_version": f"dbt/{name}/v6.json",
            "generated_at": _now().isoformat(),
            "invocation_id": NAMES["invocation_id"],
            "project_name": self.nodes.package,
            "adapter_type": "duckdb",
        }
        self.target.mkdir(parents=True, exist_ok=True)
        if not self.options.no_write_json:
            text = json.dumps({"metadata": about, **parts}, default=str)
            (self.target / f"{name.replace('-', '_')}.json").write_text(text)


def _worded(error, node):
    kind = "Compilation" if isinstance(error, Refused) else "Runtime"
    place = f"{node['resource_type']} {node['name']} ({node['original_file_path']})"
    return f"{kind} Error in {place}\n{textwrap.indent(str(error), '  ')}"
