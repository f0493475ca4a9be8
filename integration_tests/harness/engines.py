"""The three engines: how dbt reaches each, and how a test does."""

import contextlib
import datetime as dt
import math
import os

ENGINE = os.environ.get("TIDEGAUGE_ENGINE", "duckdb")


class Engine:
    types: dict
    dialect: str  # sqlglot's name for it
    quote = '"'
    holds_nul = False

    def __init__(self, folder):
        self.folder = folder

    def sql(self, *statements):
        """Run statements on a connection of their own; return the last one's rows as dicts."""
        with contextlib.closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            names = [column[0] for column in cursor.description or []]
            return (
                [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []
            )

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

    def select(self, table):
        """A query for a Table's rows, each repeated as often as it says."""
        casts = ", ".join(
            f"cast({f'c{i}' if table.rows else 'null'} as {self.types.get(kind, kind)})"
            f" as {self.name(name)}"
            for i, (name, kind) in enumerate(table.columns.items())
        )
        if not table.rows:
            return f"select {casts} where 1 = 0"
        times = table.times or [1] * len(table.rows)
        values = ", ".join(
            f"({', '.join(map(self.literal, row))}, {n})"
            for row, n in zip(table.rows, times, strict=True)
        )
        names = ", ".join(f"c{i}" for i in range(len(table.columns)))
        repeat = f"join {self.integers(max(*times, 1))} on i <= times" if table.times else ""
        return f"select {casts} from (values {values}) as v({names}, times) {repeat}"

    def struct(self, **fields):
        """A struct's SQL, from each field's value and type."""
        return f"struct({', '.join(f'{value} as {name}' for name, (value, _) in fields.items())})"

    def field(self, column, name, kind):
        return f"{column}.{name}"

    def replace(self, relation, query):
        return [f"drop table if exists {relation} cascade", f"create table {relation} as {query}"]

    def tables(self, schema):
        rows = self.sql(
            f"select table_name from information_schema.tables where table_schema = '{schema}'"
        )
        return sorted(row["table_name"] for row in rows)


class DuckDB(Engine):
    types = {}  # noqa: RUF012
    dialect, holds_nul = "duckdb", True

    def escape(self, text):
        return super().escape(text).replace("\0", "' || chr(0) || '")

    def struct(self, **fields):
        return f"struct_pack({', '.join(f'{n} := {value}' for n, (value, _) in fields.items())})"

    def profile(self):
        # A zone far from UTC shows any result that leans on the connection's.
        return {
            "type": "duckdb",
            "path": str(self.folder / "warehouse.duckdb"),
            "settings": {"TimeZone": "Pacific/Auckland"},
        }

    def connect(self):
        import duckdb

        return duckdb.connect(str(self.folder / "warehouse.duckdb"))


class Postgres(Engine):
    types = {"double": "double precision", "float": "real"}  # noqa: RUF012
    dialect = "postgres"

    def profile(self):
        return {
            "type": "postgres",
            "host": "127.0.0.1",
            "port": int(os.environ["TIDEGAUGE_PORT"]),
            "user": "postgres",
            "password": "",
            "dbname": "postgres",
        }

    def connect(self):
        import psycopg2

        connection = psycopg2.connect(**{k: v for k, v in self.profile().items() if k != "type"})
        connection.autocommit = True
        return connection


class Spark(Engine):
    types = {"text": "string", "timestamp": "timestamp_ntz", "timestamptz": "timestamp"}  # noqa: RUF012
    dialect, quote, holds_nul = "spark", "`", True

    def profile(self):
        port = int(os.environ["TIDEGAUGE_PORT"])
        return {"type": "spark", "method": "thrift", "host": "127.0.0.1", "port": port}

    def connect(self):
        from pyhive import hive

        return hive.connect("127.0.0.1", self.profile()["port"])

    def escape(self, text):
        return text.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024")

    def integers(self, count):
        return f"(select id as i from range(1, {count} + 1)) numbers"

    def replace(self, relation, query):
        return [
            f"drop table if exists {relation}",
            f"create table {relation} using parquet as {query}",
        ]

    def tables(self, schema):
        if not self.sql(f"show schemas like '{schema}'"):
            return []
        return sorted(row["tableName"] for row in self.sql(f"show tables in {schema}"))


def engine_in(folder):
    return {"duckdb": DuckDB, "postgres": Postgres, "spark": Spark}[ENGINE](folder)
