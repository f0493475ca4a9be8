"""An adapter that tidegauge does not know: `pond`, a child of DuckDB's."""

import re
import shutil

import pytest

from harness import CLOCK, ONCE, ROOT, Table, daily, declare
from harness.variants import ORDERS, VARIANTS

pytestmark = [
    pytest.mark.only("duckdb", reason=ONCE),
    pytest.mark.without("dbt2", reason="it takes no adapters but its own"),
]

PLUGIN = """
from dataclasses import dataclass
from pathlib import Path
from dbt.adapters import duckdb
from dbt.adapters.base import AdapterPlugin

@dataclass
class Credentials(duckdb.DuckDBCredentials):
    type = property(lambda self: "pond")

class Connections(duckdb.DuckDBConnectionManager):
    TYPE = "pond"

class PondAdapter(duckdb.DuckDBAdapter):
    ConnectionManager = Connections

Plugin = AdapterPlugin(PondAdapter, Credentials, str(Path(__file__).parent), ["duckdb"])
"""
# All five macros, as docs/adapters.md of the first release had a user write them.
OWN_MACROS = """
{% macro pond__dialect() %}{% do return(dict(
    tidegauge.default__dialect(),
    epoch="epoch({0})", timestamp_at="make_timestamp(cast({0} as bigint) * 1000000)",
    to_local="epoch(timezone({1}, to_timestamp({0})))",
    to_utc="epoch(timezone({1}, make_timestamp(cast({0} as bigint) * 1000000)))",
    timestamp_text="strftime({0}, '%Y-%m-%d %H:%M:%S')", quotient="({0} // {1})",
    thousands="printf('%,.0f', cast({0} as double))", matches="regexp_matches({0}, {1})",
    first_match="nullif(regexp_extract({0}, {1}), '')",
    series="unnest(generate_series({0}, {1}))",
)) %}{% endmacro %}
{% macro pond__inspect(source, rows_sql) %}
{% do return(tidegauge.default__inspect(source, rows_sql)) %}{% endmacro %}
{% macro pond__lock_store(schema) %}
{% do return(tidegauge.default__lock_store(schema)) %}{% endmacro %}
{% macro pond__next_values(source, keys, value, carried) %}
{{ tidegauge.default__next_values(source, keys, value, carried) }}{% endmacro %}
{% macro pond__delete(relation, condition) %}
{% do adapter.execute("delete from " ~ relation ~ " old where " ~ condition) %}{% endmacro %}
"""


@pytest.fixture
def pond(project, monkeypatch):
    project.write("plugin/pond/__init__.py", PLUGIN)
    project.write("plugin/pond/__version__.py", "version = '1.11.0'")
    project.write("plugin/pond/dbt_project.yml", {"name": "dbt_pond"})
    install = (
        f"import dbt.adapters; dbt.adapters.__path__.append({str(project.folder / 'plugin')!r})"
    )
    monkeypatch.setenv("RUN_FIRST", install)
    project.targets(dev={"type": "pond"})
    return project


def test_a_parents_dialect_is_not_inherited(pond):
    pond.models(orders=daily([5]), other="select 1 as i")
    pond.test_models(orders=[declare("volume", "whole")])
    problem = "there is no dialect for the pond adapter; docs/adapters.md lists the engines"
    [said] = pond.dbt("run").said
    assert said.startswith(f"nothing was recorded: {problem}")
    assert not [sql for sql in pond.statements("master") if "tidegauge" in sql]
    assert pond.engine.tables(pond.schema) == ["orders", "other"]
    message = pond.dbt("test", code=1).results["whole"]["message"]
    assert f"tidegauge.volume on orders: {problem}" in message
    pond.dbt("docs", "generate", "--exclude", "whole")


def test_a_users_own_macros_serve_every_test_and_the_store(pond):
    pond.write("macros/pond.sql", OWN_MACROS)
    pond.configure(
        dispatch=[{"macro_namespace": "tidegauge", "search_order": ["shop", "tidegauge"]}]
    )
    pond.models(orders=ORDERS, ids=Table("id integer", [1, 2, 6]), daily=daily([100] * 20 + [50]))
    pond.test_models(
        orders=[declare(test, name, **arguments) for name, (test, arguments) in VARIANTS.items()],
        ids=[declare("has_no_sequence_gaps", "gap", column_name="id")],
        daily=[declare("volume", "drop", timestamp_column="created_at")],
    )
    run = pond.dbt("build", at=CLOCK, code=1)
    assert "error" not in run.statuses.values()
    assert [line for line in run.said if line.startswith("FAIL")] == [
        "FAIL daily: 50 rows on Tue 2024-03-12, expected 100 (normal: 90 to 109); 50% low.",
        "FAIL ids.id: 3 to 5 are missing (3 values), between 2 and 6.",
    ]
    assert pond.rows("select count(*) from {schema}.tidegauge_outcomes") == [(len(VARIANTS) + 2,)]
    pond.tidegauge("prune", "--keep", "1 day")
    assert pond.rows("select count(*) from {schema}.tidegauge_outcomes") == [(0,)]


def test_a_misspelt_entry_is_refused(pond):
    pond.write("macros/pond.sql", OWN_MACROS.replace("quotient=", "qoutient="))
    pond.configure(
        dispatch=[{"macro_namespace": "tidegauge", "search_order": ["shop", "tidegauge"]}]
    )
    pond.models(orders=daily([5]))
    pond.test_models(orders=[declare("volume", "whole")])
    run = pond.dbt("build", code=1)
    problem = "yours has qoutient, which docs/new-adapter.md does not list"
    assert run.statuses == {"orders": "success", "whole": "error"}
    assert problem in run.results["whole"]["message"] and problem in run.said[0]


def test_a_measure_a_test_and_an_engine_are_added_as_the_docs_show(pond):
    page = (ROOT / "docs/architecture.md").read_text()
    measure, test, check, dialect = re.findall(r"```jinja\n(.*?)```", page, re.S)
    package = pond.folder / "dbt_packages/tidegauge"
    package.unlink()
    for part in "macros", "tests":
        shutil.copytree(ROOT / part, package / part)
    shutil.copy(ROOT / "dbt_project.yml", package)
    measures = package / "macros/measure/columns.sql"
    measures.write_text(measures.read_text().replace('"zero_share": ', measure + '"zero_share": '))
    (package / "tests/generic/has_rows.sql").write_text(test)
    (package / "macros/checks/has_rows.sql").write_text(check)
    (package / "macros/engines/pond.sql").write_text(dialect)

    note = "repeat('x', case when created_at >= date '2024-03-12' then 300 else 3 end) as note"
    pond.models(notes=f"select *, {note} from ({pond.engine.select(daily([100] * 20))})")
    pond.models(empty="select 1 as i where false")
    pond.test_models(
        notes=[declare("column_anomaly", timestamp_column="created_at"), declare("has_rows")],
        empty=[declare("has_rows")],
    )
    assert sorted(pond.dbt("build", at=CLOCK, code=1).said) == [
        "FAIL empty: has no rows.",
        "WARN notes.note: over 200 characters in 100 of 100 rows (100%) on Tue 2024-03-12, expected 0%.",
    ]
    assert pond.rows("select count(*) from {schema}.tidegauge_outcomes") == [(3,)]
