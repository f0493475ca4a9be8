"""Lead dbt-databricks to the Spark server that stands in for Databricks, by putting PyHive in the
place of its connector. This proves the adapter's macros and the SQL; not Delta or Unity Catalog."""

import os
import re

from pyhive import hive


class Cursor(hive.Cursor):
    """Spark has no catalog of that name, no `create or replace table`, and without Delta no
    `delete`. A SQL warehouse refuses a `set` that it does not know, and so does this."""

    query_id = None

    def execute(self, sql, parameters=None):
        bare = re.sub(r"^\s*/\*.*?\*/\s*", "", sql, flags=re.S)
        if re.match(r"set\s+spark\.", bare):
            raise hive.OperationalError("a SQL warehouse does not take this setting")
        sql = bare.replace("`hive_metastore`", "spark_catalog").replace("using delta", "")
        statements = [sql]
        if found := re.match(r"(?is)\s*create or replace table (\S+)(.*)", sql):
            statements = [f"drop table if exists {found[1]}", f"create table {found[1]}{found[2]}"]
        elif found := re.match(r"(?s)delete from (\S+)` where (.*)", sql):
            table, kept = f"{found[1]}`", f"{found[1]}_kept`"
            statements = [
                f"create table {kept} as select * from {table} where ({found[2]}) is not true",
                f"insert overwrite {table} select * from {kept}",
                f"drop table {kept}",
            ]
        plain = [p if isinstance(p, int | float | None) else str(p) for p in parameters or []]
        for statement in statements:
            super().execute(statement, plain or None)
        return self

    def schemas(self, catalog_name=None, schema_name=None):
        request = hive.ttypes.TGetSchemasReq(self._connection.sessionHandle, None, schema_name)
        return self._listed(self._connection.client.GetSchemas(request))

    def tables(self, catalog_name=None, schema_name=None):
        request = hive.ttypes.TGetTablesReq(self._connection.sessionHandle, None, schema_name)
        return self._listed(self._connection.client.GetTables(request))

    def _listed(self, response):
        self._reset_state()
        self._state, self._operationHandle = self._STATE_RUNNING, response.operationHandle
        return self

    @property
    def connection(self):
        return self._connection


class Connection(hive.Connection):
    def cursor(self):
        return Cursor(self)

    def get_session_id_hex(self):
        return "stand-in"


def install():
    import databricks.sql
    from dbt.adapters.databricks import connections

    port = int(os.environ["TIDEGAUGE_PORT"])
    databricks.sql.connect = lambda **_: Connection("127.0.0.1", port, username="dummy")
    connections.check_spog_preconditions = lambda **_: None  # it would probe the host by HTTPS
