"""A scheduled job in this process: dbt's results are made up, and the hook, the store and the
command are real. Messages are kept, not sent."""

import contextlib
import datetime as dt
import io
import json
from dataclasses import dataclass
from unittest import mock

from harness.inprocess import NAMES, Warehouse, macros
from harness.project import ROOT
from tidegauge import cli
from tidegauge.alerts import delivery
from tidegauge.project import store


@dataclass
class Message:
    to: str
    title: str
    lines: list

    @property
    def id(self):
        return self.title[-9:-1]


class Job(Warehouse):
    """`nodes` are by name. A destination in `refusing` takes nothing."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.nodes, self.refusing = folder, {}, set()
        (folder / "target").mkdir()
        (folder / "dbt_project.yml").write_text("name: shop")
        (folder / "dbt_packages").mkdir()
        (folder / "dbt_packages/tidegauge").symlink_to(ROOT)
        self.route()

    def route(self, *tags):
        """A destination for each of the tags, named after them; or one for everything."""
        entries = [f"{one}=" * bool(one) + f"json://127.0.0.1:9/{one}" for one in tags or [""]]
        (self.folder / "to.txt").write_text("\n".join(entries))

    def table(self, name, *parents, owner=None, kind="model", sql="select 1", **config):
        self.nodes[name] = {
            "unique_id": f"{kind}.shop.{'raw.' * (kind == 'source')}{name}",
            "name": name,
            "resource_type": kind,
            "package_name": "shop",
            "database": "memory",
            "schema": "prod",
            "raw_code": sql,
            "compiled_code": sql,
            "config": {"materialized": "table", "meta": {"owner": owner}, **config},
            "depends_on": {"nodes": [self.nodes[one]["unique_id"] for one in parents]},
        }

    def test(self, name, *tables, owner=None, generic="not_null"):
        """One of dbt's own."""
        self.table(name, *tables, owner=owner, kind="test")
        attached = {"attached_node": self.nodes[tables[0]]["unique_id"]}
        self.nodes[name] |= {**attached, "test_metadata": {"name": generic}} if generic else {}

    def build(self, at, seconds=0.1, full_refresh=False, **statuses):
        """An invocation in which those nodes had those statuses."""
        self._start(at)
        NAMES["flags"] |= {"WHICH": "build", "FULL_REFRESH": full_refresh}
        started = dt.datetime.now(dt.timezone.utc).isoformat()
        results = [
            {
                "node": self.nodes[name],
                "status": status,
                "message": f"{name} said {status}",
                "execution_time": seconds,
                "timing": [{"started_at": started}],
            }
            for name, status in statuses.items()
        ]
        macros()._on_run_end(results)
        self._write_artifacts({r["node"]["unique_id"]: r for r in results})

    def run(self, at, *names, **options):
        self.at, outcomes = at, super().run(at, *names, **options)
        statuses = {f"test.shop.{name}": {"status": one.status} for name, one in outcomes.items()}
        self._write_artifacts(statuses)
        return outcomes

    def command(self, *words, code=None):
        """What it printed, on both streams."""
        printed, self.sent = io.StringIO(), []
        with (
            mock.patch.object(store, "operate", self._operate),
            mock.patch.object(delivery, "send", self._send),
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
        ):
            self.code = cli.main([*map(str, words), "--project-dir", str(self.folder)])
        assert self.code == code or (code is None and self.code != 2), printed.getvalue()
        return printed.getvalue()

    def notify(self, *options, code=0):
        self.printed = self.command(
            "notify", "--config", self.folder / "to.txt", *options, code=code
        )
        return self.sent

    def incidents(self, *options):
        return json.loads(self.command("check", "--format", "json", *options))["incidents"]

    def report(self):
        self.command("report", "--output", self.folder / "report.html")
        return self.folder / "report.html"

    def _start(self, at):
        """A new invocation, as yet of nothing."""
        with mock.patch.object(self, "tests", {}):
            super().run(at)
        self.at = at
        NAMES["graph"]["nodes"] |= {one["unique_id"]: one for one in self.nodes.values()}

    def _write_artifacts(self, results):
        def write(name, schema, **parts):
            about = {
                "dbt_schema_version": f"dbt/{schema}/v6.json",
                "invocation_id": NAMES["invocation_id"],
                "generated_at": dt.datetime.now(dt.timezone.utc).isoformat(),
            }
            document = {"metadata": about, **parts}
            (self.folder / f"target/{name}.json").write_text(json.dumps(document))

        for table in {table for _, table, _ in self.tests.values()} - self.nodes.keys():
            self.table(table, kind="source")
            self.nodes[table]["schema"] = "raw"
        nodes = [*self.nodes.values(), *map(self._node, self.tests)]
        write("manifest", "manifest", nodes={node["unique_id"]: node for node in nodes})
        listed = [{**one, "unique_id": id_, "node": None} for id_, one in results.items()]
        write("run_results", "run-results", results=listed, args={"which": "build"})

    def _operate(self, _, operation, **given):
        self._start(self.at)
        answer = getattr(macros(), f"_{operation}")(
            macros()._dialect(), json.loads(json.dumps(given))
        )
        return json.loads(json.dumps(answer))

    def _send(self, letters):
        failures = {}
        for letter in letters:
            to = (letter.news.destination.service.fullpath or "").strip("/").replace("%2C", ",")
            letter.is_sent = to not in self.refusing
            if letter.is_sent:
                self.sent.append(Message(to, letter.title, letter.body.splitlines()))
            else:
                failures[letter.news.destination.name] = "refused a message"
        return failures
