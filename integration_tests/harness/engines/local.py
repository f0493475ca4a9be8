"""The engines that the suite runs on themselves."""

from harness.engines.base import DBT_2, Engine


class DuckDB(Engine):
    dialect, holds_nul = "duckdb", True

    def loopback(self):
        # A zone far from UTC shows any result that leans on the connection's.
        path = str(self.folder / "warehouse.duckdb")
        return {"path": path, "settings": {"TimeZone": "Pacific/Auckland"}}

    def connect(self):
        import duckdb

        return duckdb.connect(self.profile()["path"])

    def escape(self, text):
        return super().escape(text).replace("\0", "' || chr(0) || '")

    def struct(self, **fields):
        return f"struct_pack({', '.join(f'{n} := {value}' for n, (value, _) in fields.items())})"


class Postgres(Engine):
    dialect = "postgres"
    types = {"double": "double precision", "float": "real"}  # noqa: RUF012

    def loopback(self):
        account = {"user": "postgres", "password": "", "dbname": "postgres"}
        return {"host": "127.0.0.1", "port": self.port, **account}

    def connect(self):
        if DBT_2:  # which has no adapter in Python
            import psycopg2

            names = "host", "port", "user", "password", "dbname"
            connection = psycopg2.connect(**{name: self.profile()[name] for name in names})
        else:
            connection = super().connect()
        connection.autocommit = True
        return connection

    def delete(self, relation, condition):
        self.sql(f"delete from {relation} where {condition}")

    def replace(self, relation, query):
        return [f"drop table if exists {relation} cascade", f"create table {relation} as {query}"]


class Trino(Engine):
    dialect, holds_nul = "trino", True
    types = {  # noqa: RUF012
        "text": "varchar",
        "float": "real",
        "smallint": "integer",
        "timestamp": "timestamp(6)",
        "timestamptz": "timestamp(6) with time zone",
    }

    def loopback(self):
        account = {"method": "none", "user": "test", "database": "lake"}
        return {"host": "127.0.0.1", "port": self.port, "timezone": "Pacific/Auckland", **account}

    def kept(self, text):
        return text.lower()

    def profile(self):
        # Without `cert` the adapter asks for a flag that only a running dbt has.
        return {"cert": True, **super().profile()}

    def integers(self, count):
        digits = f"unnest(sequence(0, ({count}) / 1000)) a(high), unnest(sequence(0, 999)) b(low)"
        numbered = f"(select high * 1000 + low as i from {digits})"
        return f"(select * from {numbered} where i between 1 and {count}) numbers"

    def struct(self, **fields):
        kinds = ", ".join(f"{name} {self.types[kind]}" for name, (_, kind) in fields.items())
        return f"cast(row({', '.join(value for value, _ in fields.values())}) as row({kinds}))"


class Spark(Engine):
    dialect, quote, holds_nul = "spark", "`", True
    types = {"text": "string", "timestamp": "timestamp_ntz", "timestamptz": "timestamp"}  # noqa: RUF012

    def loopback(self):
        return {"method": "thrift", "host": "127.0.0.1", "port": self.port}

    def connect(self):
        from pyhive import hive

        return hive.connect(self.profile()["host"], self.profile()["port"])

    def escape(self, text):
        return text.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024")

    def integers(self, count):
        return f"(select id as i from range(1, {count} + 1)) numbers"

    def tables(self, schema):
        if not self.sql(f"show schemas like '{schema}'"):
            return []
        return sorted(row["tableName"] for row in self.sql(f"show tables in {schema}"))
