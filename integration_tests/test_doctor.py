import shutil

import pytest

from harness import ROOT
from harness.engines import ENGINE

pytestmark = pytest.mark.stand_in


@pytest.mark.core
def test_each_test_gives_its_known_verdict_and_nothing_is_created(project):
    project.configure(vars={"tidegauge_timezone": "Pacific/Kiritimati"})
    said = project.tidegauge("doctor").stdout
    assert said.count(" right\n") == 21 - (ENGINE == "redshift") and "WRONG" not in said
    assert f"There is no store in schema {project.schema} yet." in said
    assert said.startswith("tidegauge 0.") and ", dbt" in said.partition("\n")[0]
    assert project.engine.tables(project.schema) == []


def test_the_store_is_read_and_tried(project):
    project.models(m="select 1 as i")
    project.dbt("run")
    said = project.tidegauge("doctor").stdout
    assert "can be read, and has 0 test outcomes.\nIt can be written, in schema" in said
    assert project.rows("select count(*) as n from {schema}.tidegauge_outcomes") == [(0,)]


@pytest.mark.real_dbt
@pytest.mark.only("duckdb", reason="the fault is planted in DuckDB's dialect")
def test_a_wrong_verdict_exits_1_with_a_report(project):
    project.configure(
        dispatch=[{"macro_namespace": "tidegauge", "search_order": ["shop", "tidegauge"]}]
    )
    shutil.copy(ROOT / "macros/engines/duckdb.sql", project.write("macros/planted.sql", ""))
    planted = project.folder / "macros/planted.sql"
    planted.write_text(planted.read_text().replace("%Y-%m-%d", "%Y-%d-%m"))
    said = project.tidegauge("doctor", code=1).stdout
    assert said.count("WRONG") == 1 and "Please report this as a bug" in said
    assert "  got: trial.seen: no rows on Wed 2024-28-02." in said
