"""A column's type has one name, however it is looked up; and types that need care on one engine."""

import json

import pytest

from harness import CLOCK, ONCE, daily, declare
from harness.inprocess import Warehouse, macros
from tidegauge.project.package import install

COLUMNS = {
    "postgres": {
        "varchar(5)": "varchar(5)", "numeric(10,2)": "numeric(10,2)", "timestamptz": "timestamptz",
        "timestamp(3)": "timestamp", "uuid": "uuid", "integer[]": "integer[]", "inet": "type 869",
        "information_schema.cardinal_number": "integer",
    },
    "redshift": {
        "varchar(5)": "varchar", "numeric(10,2)": "numeric", "timestamptz": "timestamptz",
        "timestamp": "timestamp", "time": "time", "bigint": "bigint", "float8": "double precision",
    },
    "snowflake": {
        "varchar": "varchar(16777216)", "number(10,2)": "number(10,2)", "number(38,0)": "number(38,0)",
        "timestamp_tz": "timestamp_tz", "timestamp_ntz": "timestamp_ntz", "double": "double",
        "boolean": "boolean", "date": "date",
    },
}  # fmt: skip
# dbt 2 gives no cursor. It cannot reach the stand-ins, so dbt-core takes its path here.
PROBE = """{% macro probe(source) %}
{% do log("tidegauge " ~ tojson(tidegauge._inspect(source, none)), true) %}{% endmacro %}"""


def typed(project):
    kinds = COLUMNS[project.engine.dialect]
    listed = ", ".join(f"c{i} {kind}" for i, kind in enumerate(kinds))
    project.engine.sql(f"create schema {project.schema}", f"create table {project.schema}.typed ({listed})")  # fmt: skip
    return list(kinds.values())


@pytest.mark.core
@pytest.mark.only("postgres", reason="it reads PostgreSQL's catalog")
def test_a_table_and_a_query_have_the_same_types_but_for_their_sizes(project):
    names = typed(project)
    project.test_sources(typed=[declare("schema_changes", "a_table", {"where": "c0 = ' where '"})])
    project.models(query="{{ config(materialized='ephemeral') }} select * from {{ source('raw', 'typed') }}")  # fmt: skip
    project.test_models(query=[declare("schema_changes", "b_query")])
    project.dbt("test", at=CLOCK)
    memos = project.rows("select memo from {schema}.tidegauge_outcomes order by test_name")
    table, query = ([kind for _, kind in json.loads(memo)["columns"]] for (memo,) in memos)
    assert (table, query) == (names, [name.partition("(")[0] for name in names])


@pytest.mark.core
@pytest.mark.only("snowflake", "redshift", reason="only they have two ways to learn types")
def test_without_a_cursor_the_types_are_the_same(project):
    names = typed(project)
    project.write("macros/probe.sql", PROBE)
    source = f"{project.engine.profile().get('database') or project.engine.profile()['dbname']}.{project.schema}.typed"  # fmt: skip

    def probed():
        [said] = project.dbt(
            "run-operation", "probe", "--args", json.dumps({"source": source})
        ).said
        return json.loads(said)

    by_cursor = probed()
    assert [kind for _, kind in by_cursor["declared"]] == names
    package = project.folder / "dbt_packages/tidegauge"
    package.unlink()
    install(project.folder)
    host = package / "macros/host/warehouse.sql"
    host.write_text(host.read_text().replace("not tidegauge._is_dbt_2()", "false"))
    assert probed() == by_cursor
    assert not [sql for sql in project.statements("macro_probe") if "tidegauge_kind" in sql]


@pytest.mark.only("duckdb", reason=ONCE)
@pytest.mark.without("dbt2", reason=ONCE)
def test_what_redshift_cannot_cast_is_not_taken_for_text(monkeypatch):
    """The stand-in has none of these types, so their ids are given here as the driver has them."""
    ours, ids = macros(), [3000, 3001, 6551, 4000, 1083]
    Warehouse().run(CLOCK)
    described = {"description": [("c", id_, None, None, None, None) for id_ in ids], "rows": []}
    monkeypatch.setattr(ours, "_inspect_by_cursor", lambda *_: described)
    types = [kind for _, kind in ours.redshift__inspect("t", None)["columns"]]
    columns = [{"type": kind, "family": ours._type_family(kind)} for kind in types]
    assert [column["family"] for column in columns] == ["other"] * 4 + ["text"]
    assert [ours._as_text(ours.redshift__dialect(), "c", column) for column in columns] == [
        *("st_asewkt(c)", "st_asewkt(c)", "to_hex(c)", "json_serialize(c)"),
        "cast(c as varchar(65535))",
    ]


@pytest.mark.core
@pytest.mark.only("trino", reason="only its binary type has no cast to text")
def test_binary_groups_and_keys(project):
    rows = "select to_utf8(cast(i as varchar)) as id, to_utf8('a') as shop from {}"
    project.load(**{name: rows.format(project.engine.integers(n)) for name, n in [("a", 3), ("b", 4)]})  # fmt: skip
    compared = declare("reconcile", "keys", to="source('raw', 'b')", key="id", group_by="shop", segments="id")  # fmt: skip
    project.test_sources(a=[declare("volume", "groups", group_by="shop", baseline=30), compared], b=[])  # fmt: skip
    run = project.dbt("test", at=CLOCK, code=1)
    assert run.statuses == {"groups": "fail", "keys": "fail"}, run.output
    assert all("(shop = 61)" in line for line in run.about("a"))


@pytest.mark.core
@pytest.mark.only("bigquery", reason="only BigQuery partitions by the time of ingestion")
def test_a_table_that_is_partitioned_by_ingestion(project):
    days = project.engine.select(daily([100] * 20 + [50]))
    hidden = "timestamp(created_at) as _PARTITIONTIME, date(created_at) as _PARTITIONDATE"
    project.load(events=f"select *, {hidden} from ({days})")
    stamp = {"timestamp_column": "created_at"}
    project.test_sources(
        events=[
            declare("volume", "by_time", **stamp, partition_filter_on="_PARTITIONTIME"),
            declare("volume", "whole", baseline=2050, partition_filter_on="_partitiondate"),
            declare("volume", "hidden", {"where": "true"}, **stamp, partition_filter_on="_PARTITIONTIME"),
        ]
    )  # fmt: skip
    run = project.dbt("test", at=CLOCK, code=1)
    assert run.statuses == {"by_time": "fail", "whole": "pass", "hidden": "error"}, run.output
    assert "_PARTITIONTIME >= timestamp '2023-12-" in run.results["by_time"]["compiled_code"]
    assert "cannot reach _PARTITIONTIME through a `where`" in run.results["hidden"]["message"]
