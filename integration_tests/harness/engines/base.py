"""What all engines share, and which one is in use."""

import contextlib
import datetime as dt
import importlib
import math
import os
from importlib import metadata
from pathlib import Path

import jinja2
import yaml


def live_target():
    """The default target of the profile that `make test-live` names, if it is running."""
    name = os.environ.get("TIDEGAUGE_PROFILE")
    if not name:
        return None
    file = Path(os.environ.get("DBT_PROFILES_DIR", Path.home() / ".dbt")) / "profiles.yml"
    templates = jinja2.Environment()
    templates.filters |= dict.fromkeys(["as_number", "as_bool", "as_text"], str)

    def rendered(value):
        if not isinstance(value, str) or "{{" not in value:
            return value
        text = templates.from_string(value).render(env_var=os.environ.get)
        return yaml.safe_load(text) if "|" in value else text

    profile = yaml.safe_load(file.read_text())[name]
    target = profile["outputs"][rendered(profile.get("target", "default"))]
    return {k: rendered(v) for k, v in target.items() if k not in ("schema", "dataset", "threads")}


LIVE = live_target()
ENGINE = LIVE["type"] if LIVE else os.environ.get("TIDEGAUGE_ENGINE", "duckdb")
DBT_2 = not metadata.version("dbt-core").startswith("1.")


class Engine:
    """`dialect` is the adapter's name, which is sqlglot's too. `types` are its names for those
    that tests use."""

    dialect: str
    types = {}  # noqa: RUF012
    quote = '"'
    holds_nul = False

    def __init__(self, folder):
        self.folder = folder
        self.port = int(os.environ.get("TIDEGAUGE_PORT", 0))

    def profile(self):
        return LIVE or {"type": self.dialect, **self.loopback()}

    def connect(self):
        """As the adapter itself does, so that any profile that dbt takes will serve."""
        from dbt.adapters.contracts.connection import Connection

        plugin = importlib.import_module(f"dbt.adapters.{self.dialect}").Plugin
        given = {name: value for name, value in self.profile().items() if name != "type"}
        credentials = plugin.credentials.from_dict(
            plugin.credentials.translate_aliases(given | {"schema": "public"})
        )
        connection = Connection(self.dialect, "harness", credentials)
        return plugin.adapter.ConnectionManager.open(connection).handle

    def sql(self, *statements):
        """Run statements on a connection of their own; return the last one's rows as dicts."""
        with contextlib.closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            names = [self.written(column[0]) for column in cursor.description or []]
            rows = cursor.fetchall() if names else []
            return [dict(zip(names, row, strict=True)) for row in rows]

    def written(self, name):
        """A name of the engine's, as a test writes it."""
        return name

    def kept(self, text):
        """Text with names in it, as the engine keeps their case."""
        return text

    def literal(self, value):
        if value is None:
            return "null"
        if isinstance(value, float) and not math.isfinite(value):
            value = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[str(value)]
        if isinstance(value, dt.datetime):
            value = value.isoformat(" ")
        return "'" + self.escape(str(value)) + "'"

    def escape(self, text):
        return text.replace("'", "''")

    def name(self, column):
        return self.quote + column.replace(self.quote, self.quote * 2) + self.quote

    def integers(self, count):
        """A relation with the column i, from 1 to count."""
        return f"(select i from generate_series(1, {count}) g(i)) numbers"

    def cast(self, value, kind):
        return f"cast({value} as {self.types.get(kind, kind)})"

    def listed(self, rows, names):
        """A relation of rows of text, each of which ends in a whole number."""
        return f"(values {', '.join(rows)}) as v({', '.join(names)})"

    def repeated(self, most):
        """What repeats each row of a relation as often as its column `times` says."""
        return f"join {self.integers(most)} on i <= times"

    def select(self, table):
        """A query for a Table's rows, each repeated as often as it says."""
        casts = ", ".join(
            f"{self.cast(f'c{i}' if table.rows else 'null', kind)} as {self.name(name)}"
            for i, (name, kind) in enumerate(table.columns.items())
        )
        if not table.rows:
            return f"select {casts} from (select 1 as one) one where 1 = 0"
        times = table.times or [1] * len(table.rows)
        rows = [
            f"({', '.join(map(self.literal, row))}, {n})"
            for row, n in zip(table.rows, times, strict=True)
        ]
        source = self.listed(rows, [*(f"c{i}" for i in range(len(table.columns))), "times"])
        return (
            f"select {casts} from {source} {self.repeated(max(*times, 1)) if table.times else ''}"
        )

    def struct(self, **fields):
        """A struct's SQL, from each field's value and type."""
        return f"struct({', '.join(f'{value} as {name}' for name, (value, _) in fields.items())})"

    def field(self, column, name, kind):
        return f"{column}.{name}"

    def later(self, time, days):
        return f"{time} + interval '{days}' day"

    def replace(self, relation, query):
        return [f"drop table if exists {relation}", f"create table {relation} as {query}"]

    def delete(self, relation, condition):
        kept = f"select * from {relation} where not ({condition})"
        self.sql(*self.replace(f"{relation}_kept", kept))
        self.sql(*self.replace(relation, f"select * from {relation}_kept"))

    def tables(self, schema):
        rows = self.sql(
            "select lower(table_name) as name from information_schema.tables"
            f" where lower(table_schema) = '{schema}'"
        )
        return sorted(row["name"] for row in rows)

    def drop(self, schema):
        self.sql(f"drop schema if exists {schema} cascade")
