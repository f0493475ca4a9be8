"""A dbt project in a folder of its own, with the package installed."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness import programs
from harness.engines import DBT_2, LIVE, engine_in

ROOT = Path(__file__).resolve().parents[2]
# dbt-duckdb sends the last once an invocation, under whichever node comes first.
ADAPTERS_OWN = (
    "BEGIN",
    "COMMIT",
    "ROLLBACK",
    "Close",
    "select database_name, type from duckdb_databases()",
)


def declare(test, name=None, config=None, /, **arguments):
    """One of our tests, as schema.yml declares it."""
    body = {"name": name, "arguments": arguments, "config": config}
    return {f"tidegauge.{test}": {key: value for key, value in body.items() if value}}


@dataclass
class Run:
    code: int
    output: str
    results: dict

    @property
    def statuses(self):
        return {name: result["status"] for name, result in self.results.items()}

    @property
    def said(self):
        """The lines that the hook printed."""
        return re.findall(r"^(?:[\d:]+  )?tidegauge:? +(.*)$", self.output, re.MULTILINE)

    def about(self, table):
        return [line for line in self.said if re.match(rf"\w+ (raw\.)?{table}\b", line)]


class Project:
    made = []  # noqa: RUF012
    stand_in = None  # conftest.py sets it to harness.standin for the tests that have it

    def __init__(self, folder, package=True):
        self.made.extend([self] if LIVE else [])
        self.folder = Path(folder)
        self.stand_in = self.stand_in  # for all its life
        self.engine = (self.stand_in.InMemory if self.stand_in else engine_in)(self.folder)
        self.schema = f"t_{uuid.uuid4().hex[:10]}"
        self.settings = {
            "name": "shop",
            "profile": "shop",
            "models": {"shop": {"+materialized": "table"}},
            # From the environment, because a changed var makes dbt parse everything again.
            "vars": {"tidegauge_as_of": "{{ env_var('AS_OF', '') }}"},
        }
        self.configure()
        self.targets(dev={})
        if package:
            self.write("packages.yml", {"packages": [{"local": str(ROOT)}]})
            (self.folder / "dbt_packages").mkdir()
            (self.folder / "dbt_packages/tidegauge").symlink_to(ROOT)

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        file.write_text(text)
        return file

    def configure(self, **settings):
        self.settings.update(settings)
        self.write("dbt_project.yml", self.settings)

    def targets(self, **targets):
        base = {**self.engine.profile(), "schema": self.schema, "threads": 4}
        outputs = {name: {**base, **changes} for name, changes in targets.items()}
        self.write("profiles.yml", {"shop": {"target": next(iter(targets)), "outputs": outputs}})

    def models(self, **models):
        """Write models, each given as SQL or as a Table."""
        for name, model in models.items():
            sql = model if isinstance(model, str) else self.engine.select(model)
            self.write(f"models/{name}.sql", sql)

    def test_models(self, **tests):
        models = [{"name": name, "data_tests": listed} for name, listed in tests.items()]
        self.write("models/schema.yml", {"models": models})

    def load(self, **tables):
        """Create or replace tables outside dbt, each given as SQL or as a Table."""
        statements = [f"create schema if not exists {self.schema}"]
        for name, table in tables.items():
            query = table if isinstance(table, str) else self.engine.select(table)
            statements += self.engine.replace(f"{self.schema}.{name}", query)
        self.engine.sql(*statements)

    def test_sources(self, **tests):
        tables = [{"name": name, "data_tests": listed} for name, listed in tests.items()]
        source = {"name": "raw", "schema": self.schema, "tables": tables}
        self.write("models/sources.yml", {"sources": [source]})

    def rows(self, query):
        """Rows as tuples. {schema} stands for the project's schema."""
        found = self.engine.sql(query.replace("{schema}", self.schema))
        return [tuple(row.values()) for row in found]

    def environment(self, at=None):
        return {
            "AS_OF": str(at or ""),
            "DO_NOT_TRACK": "1",
            "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
            "DBT_USE_COLORS": "false",
            "DBT_PROFILES_DIR": str(self.folder),
        }

    def dbt(self, *args, at=None, code=0, **variables):
        """Run dbt with the clock `at`, and assert its exit code unless `code` is None."""
        args = [*args, "--vars", json.dumps(variables)] if variables else list(args)
        output, results = self.folder / "output.txt", self.folder / "target/run_results.json"
        before = results.stat().st_mtime_ns if results.exists() else None
        exit_code = self.fork("dbt", *args, at=at).wait()
        run = Run(exit_code, output.read_text(), {})
        if results.exists() and results.stat().st_mtime_ns != before:
            nodes = (
                json.loads(results.with_name("manifest.json").read_text())["nodes"] if DBT_2 else {}
            )
            for given in json.loads(results.read_text())["results"]:
                # dbt 2 leaves out what is empty, and keeps compiled SQL in the manifest.
                compiled = nodes.get(given["unique_id"], {}).get("compiled_code")
                result = {"compiled_code": compiled, "message": None, "failures": 0, **given}
                # It also lists ephemeral models, and gives an operation no id.
                config = nodes.get(given["unique_id"], {}).get("config", {})
                is_node = given["unique_id"].count(".") > 1
                is_node = is_node and config.get("materialized") != "ephemeral"
                is_ours = given["unique_id"].startswith("model.tidegauge.") and DBT_2
                if is_node and not (is_ours or given["unique_id"].startswith("operation.")):
                    run.results[result["unique_id"].split(".")[2]] = result
        # dbt 2 exits 1 where dbt-core exits 2.
        assert (code and 1 if DBT_2 else code) in (None, run.code), run.output
        return run

    def fork(self, program, *args, at=None, out="output.txt", err=None, **options):
        """Start `dbt` or `tidegauge` from a warm process, with its output in files."""
        files = self.folder / out, self.folder / (err or out)
        words = list(map(str, args))
        if self.stand_in:
            return self.stand_in.run(program, words, self.engine, self.environment(at), *files)
        return programs.start(program, words, self.folder, self.environment(at), *files, **options)

    def start(self, program, *args, at=None, **options):
        """Start `dbt` or `tidegauge` as a user's shell would."""
        assert not self.stand_in, "mark the test `real_dbt`"
        return subprocess.Popen(
            [Path(sys.executable).with_name(program), *map(str, args)],
            cwd=self.folder,
            env={**os.environ, **self.environment(at)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A shell hands its background jobs an interrupt that is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )

    def tidegauge(self, *args, at=None, code=0, cold=False):
        """Run the command and assert its exit code. `cold` starts it as a user's shell would."""
        if cold:
            process = self.start("tidegauge", *args, at=at)
            out, err = process.communicate()
            exit_code = process.returncode
        else:
            files = self.folder / "output.txt", self.folder / "errors.txt"
            exit_code = self.fork("tidegauge", *args, at=at, err=files[1].name).wait()
            out, err = (file.read_text() for file in files)
        assert exit_code == code and "Traceback" not in err, out + err
        return subprocess.CompletedProcess(args, exit_code, out, err)

    def backtest(self, *args, at=None):
        self.tidegauge("backtest", *args, "--csv", "backtest.csv", at=at)
        with open(self.folder / "backtest.csv", newline="") as file:
            return list(csv.DictReader(file))

    def copy_last_run(self, table, values, where="true"):
        """Stand in for many dbt runs: repeat the stored rows days later, with new values."""
        relation = f"{self.schema}.tidegauge_{table}"
        columns = list(self.engine.sql(f"select * from {relation} limit 1")[0])
        copies = []
        for days, value in values.items():
            changed = {
                "measured_at": self.engine.later("measured_at", days),
                "value": self.engine.cast(value, "double"),
                "level": "'pass'",
            }
            selected = ", ".join(changed.get(name, name) for name in columns)
            copies.append(f"select {selected} from {relation} where {where}")
        # Unsorted, a DuckDB with one thread would copy the rows that it has just inserted.
        self.engine.sql(f"insert into {relation} {' union all '.join(copies)} order by 1")

    def statements(self, node):
        """The SQL that dbt's log shows for a node, or for `master`, less the adapter's own."""
        if self.stand_in:
            return self.engine.sent[node]
        log = (self.folder / "logs/dbt.log").read_text().rsplit("=" * 30 + " ", 1)[-1]
        found = re.findall(rf"On \S*\b{node}\b\S*: (.*?)(?=\n\S*\d\d:\d\d:\d\d\.\d+ \[)", log, re.S)
        if DBT_2:
            log = (self.folder / "logs/query_log.sql").read_text()
            own = r"operation\S*" if node == "master" else rf"\S*\b{node}\b\S*"
            own = r"[^\n]*" if node.startswith("macro_") else own
            heading = rf"-- node_id: {own}\n-- query_id[^\n]*\n-- desc: execute[^\n]*\n"
            found = re.findall(rf"{heading}(.*?);\n(?=-- created_at|\Z)", log, re.S)
            # On PostgreSQL it logs one by one the settings and the lock that go with a statement.
            preamble = r"\s*(/\*.*?\*/)?\s*((re)?set |do |select set_config|begin isolation)"
            found = [sql for sql in found if not re.match(preamble, sql, re.S)]
        bare = [re.sub(r"/\*.*?\*/", "", sql, flags=re.S).strip() for sql in found]
        once = re.compile(r"^cache miss|as unreadable_store_table")  # once an invocation
        return [sql for sql in bare if sql not in ADAPTERS_OWN and not once.search(sql)]
