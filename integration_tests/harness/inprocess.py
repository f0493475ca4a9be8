"""A stand-in for dbt, which runs our tests and our hook in this process, on a DuckDB in memory.

The macros and their SQL are the real ones. Only what they ask of dbt is played here, so a run takes
some hundredths of a second, and a table can live for months in one test.
"""

import datetime as dt
import functools
import hashlib
import json
import re
import time
import uuid
from dataclasses import dataclass
from types import SimpleNamespace

import duckdb
import jinja2
import pytz

from harness import direct
from harness.engines.local import DuckDB
from harness.project import ROOT


class Refused(Exception):
    """What dbt reports as a compilation error."""


def _refuse(message):
    raise Refused(message)


def _try(message, call, *args):
    try:
        return call(*args)
    except Exception as error:
        raise Refused(message) from error


def _from_json(text):
    try:
        return json.loads(text)
    except ValueError:
        return None


JINJA = direct.Environment()
# All that a macro can name. Each invocation adds its own, such as `graph`, and each node `model`.
NAMES = JINJA.globals | {
    "execute": True,
    "try_or_compiler_error": _try,
    "zip": zip,
    "tojson": json.dumps,
    "fromjson": _from_json,
    "local_md5": lambda text: hashlib.md5(text.encode()).hexdigest(),
    "modules": SimpleNamespace(re=re, datetime=dt, pytz=pytz),
    "exceptions": SimpleNamespace(raise_compiler_error=_refuse),
    "dbt_version": "1.11.0",
}


@functools.cache
def macros():
    """Every macro of the package by its name, and each test as test_NAME."""
    NAMES["tidegauge"] = Macros(*ROOT.glob("macros/**/*.sql"), *ROOT.glob("tests/generic/*.sql"))
    return NAMES["tidegauge"]


class Macros:
    """Those in some files. It compiles one when it is first asked for."""

    def __init__(self, *files):
        self.texts = {}
        for file in files:
            text = file.read_text().replace("{% test ", "{% macro test_")
            found = re.findall(r"{% macro (\w+)(.*?){% end(?:macro|test) %}", text, re.S)
            self.texts |= dict(found)

    def __getattr__(self, name):
        if name not in self.texts:
            raise AttributeError(name)
        code = JINJA.compile("{% macro own" + self.texts[name] + "{% endmacro %}", filename=name)
        module = jinja2.Template.from_code(JINJA, code, {}).make_module(NAMES, shared=True)
        setattr(self, name, direct.plain_function(module.own))
        return getattr(self, name)


@dataclass
class _Relation:
    schema: str
    identifier: str = ""

    @classmethod
    def create(cls, schema, identifier, **_):
        return cls(schema, identifier)

    def without_identifier(self):
        return _Relation(self.schema)

    def __str__(self):
        return ".".join(filter(None, [self.schema, self.identifier]))


class Adapter:
    def __init__(self, connection):
        self.connection, self.sent, self.tables = connection, [], set()

    def type(self):
        return "duckdb"

    def commit(self):
        pass

    def dispatch(self, name, _):
        return getattr(macros(), f"duckdb__{name}", None) or getattr(macros(), f"default__{name}")

    def execute(self, sql, **_):
        self.sent.append(sql)
        if made := re.match(r"create (?:table if not exists|or replace view) (\S+)", sql):
            self.tables.add(made[1])
        cursor = self.connection.execute(sql)
        names = [column[0] for column in cursor.description or []]
        return None, SimpleNamespace(column_names=names, rows=cursor.fetchall())

    def get_relation(self, _, schema, name):
        return f"{schema}.{name}" in self.tables


@dataclass
class Outcome:
    findings: list
    notes: list
    scans: list

    @property
    def status(self):
        return min((one["level"] for one in self.findings), default="pass")

    @property
    def reasons(self):
        return [one["reason"] for one in self.findings]

    @property
    def messages(self):
        return [one["message"] for one in self.findings]


class Warehouse:
    """Tables in the schema `raw`, tests on them, and a store."""

    def __init__(self):
        self.adapter, self.tests = Adapter(duckdb.connect(config={"threads": 1})), {}
        self.sql("create schema raw")

    def sql(self, query):
        return self.adapter.connection.execute(query).fetchall()

    def load(self, **tables):
        """Create or replace tables, each given as SQL or as a Table."""
        for name, table in tables.items():
            query = table if isinstance(table, str) else DuckDB(None).select(table)
            self.sql(f"create or replace table raw.{name} as {query}")

    def declare(self, name, kind, table="orders", **arguments):
        self.tests[name] = kind, table, arguments

    def run(self, at, *names, target="prod", reported=None, **variables):
        """Run the named tests, or all, and the hook. It gives each one's Outcome. `reported` are
        the statuses that dbt gives some tests instead, whether it has run them or not."""
        nodes, outcomes, results = self._begin("test", at, target, variables), {}, {}
        for name in names or self.tests:
            outcomes[name] = found = self._test(name, nodes[name])
            results[name] = {"status": found.status, "failures": len(found.findings)}
        results |= {name: {"status": status} for name, status in (reported or {}).items()}
        macros()._on_run_end([{"node": nodes[n], "message": None, **r} for n, r in results.items()])
        assert not [line for line in self.said if "nothing was recorded" in line], self.said
        return outcomes

    def operate(self, macro, at, arguments, target="prod", **variables):
        """What `dbt run-operation` of one of our macros prints."""
        self._begin("run-operation", at, target, variables)
        getattr(macros(), macro)(**arguments)
        return [line.removeprefix("tidegauge: ") for line in self.said]

    def _begin(self, command, at, target, variables):
        """Begin an invocation, and give each test's node."""
        variables = {"tidegauge_as_of": str(at), "tidegauge_schema": "store", **variables}
        nodes = {name: self._node(name) for name in self.tests}
        sources = {
            id_: {"resource_type": "source", "source_name": "raw", "name": id_.split(".")[-1]}
            | {"database": "memory", "schema": "raw"}
            for node in nodes.values()
            for id_ in node["depends_on"]["nodes"]
        }
        NAMES.update(
            {
                "api": SimpleNamespace(Relation=_Relation),
                "builtins": {},
                "env_var": lambda name, default: default,
                "project_name": "shop",
                "invocation_args_dict": {},
                "selected_resources": [],
                "adapter": self.adapter,
                "graph": {"nodes": {n["unique_id"]: n for n in nodes.values()}, "sources": sources},
                "target": {"type": "duckdb", "schema": target, "database": "memory"},
                "flags": {"WHICH": command},
                "var": variables.get,
                "log": lambda text, info: self.said.append(text),
                "run_started_at": dt.datetime.now(dt.timezone.utc),
                "invocation_id": uuid.uuid4().hex,
            }
        )
        self.said = []
        return nodes

    def decide(self, name, kind, at, **body):
        """Store a snooze or an acceptance for a test that has run, as the command would."""
        note = {"since": None, "due": 0, "made": time.time(), "test": f"test.shop.{name}", **body}
        note["clock"] = at.replace(tzinfo=dt.timezone.utc).timestamp()
        self.adapter.connection.execute(
            "insert into store.tidegauge_notes select now(), history_key, source_schema, node_id,"
            " ?, ?, ? from store.tidegauge_outcomes where test_name = ? limit 1",
            [uuid.uuid4().hex, kind, json.dumps(note), name],
        )

    def _node(self, name):
        kind, table, arguments = self.tests[name]
        reads = [f"source.shop.raw.{one}" for one in (arguments.get("to"), table) if one]
        return {
            "unique_id": f"test.shop.{name}",
            "name": name,
            "resource_type": "test",
            "config": {},
            "attached_node": reads[-1],
            "depends_on": {"nodes": reads},
            "test_metadata": {"namespace": "tidegauge", "name": kind, "kwargs": arguments},
        }

    def _test(self, name, node):
        kind, table, arguments = self.tests[name]
        if "to" in arguments:
            arguments = {**arguments, "to": _Relation("raw", arguments["to"])}
        NAMES["model"] = node
        self.adapter.sent.clear()
        getattr(macros(), f"test_{kind}")(_Relation("raw", table), **arguments)
        left = macros()._memory()["outcomes"][node["unique_id"]]
        return Outcome(left["findings"], left["notices"], self.adapter.sent[1:])
