"""Input that once took all the memory. The benchmarks time these; here they must only work."""

import datetime as dt

import pytest

from harness import CLOCK, ONCE, ROOT, Case, Table, case, declare
from harness.engines import DBT_2

pytestmark = pytest.mark.stand_in
SHOPS = range(1000)


@case(
    Case(
        "has_no_time_gaps",
        Table(
            "d date, shop integer", [(d, s) for s in SHOPS for d in ("0001-01-03", "2024-01-03")]
        ),
        column_name="d",
        group_by="shop",
        weekdays=["mon", "tue", "wed", "thu", "fri"],
    )
)
def test_missing_weekdays_are_counted_and_never_listed(result):
    weeks = (dt.date(2024, 1, 3) - dt.date(1, 1, 3)).days // 7
    assert result.findings("shop", "missing") == [(shop, 5 * weeks - 1) for shop in SHOPS]


@case(
    Case(
        "volume",
        Table("t timestamp, shop integer", [(CLOCK.replace(hour=1), s) for s in range(1001)]),
        timestamp_column="t",
        bucket="hour",
        group_by="shop",
    )
)
def test_hours_take_fewer_groups(result):
    assert "at most 1,000 groups (the var tidegauge_max_groups); got 1001" in result.error


@pytest.mark.only("duckdb", reason=ONCE)
def test_too_many_runs_are_refused_before_they_are_parsed(project):
    project.write("runs.jsonl", '{"run_id": 1}\n' * 1_000_001 + "not JSON")
    assert "at most 1,000,000 runs" in project.tidegauge("ingest", "runs.jsonl", code=2).stderr


@pytest.mark.real_dbt
@pytest.mark.only("duckdb", reason="the limit is planted in DuckDB's dialect")
def test_many_findings_are_all_kept_and_past_a_statement_the_mildest_are_bare(project):
    def kept():
        run = project.dbt("test", "--store-failures", at=CLOCK, code=1)
        assert run.results["v"]["failures"] == 3000
        return project.rows(
            "select level, count(*), count(shop) from {schema}_dbt_test__audit.v group by 1 order by 1"
        )

    project.load(orders=Table("shop integer", range(3000), [1] * 500 + [8] * 2500))
    project.test_sources(orders=[declare("volume", "v", group_by="shop", baseline=10)])
    assert kept() == [("fail", 500, 500), ("warn", 2500, 2500)]
    if not DBT_2:  # it takes no dialect of the user's
        project.configure(
            dispatch=[{"macro_namespace": "tidegauge", "search_order": ["shop", "tidegauge"]}]
        )
        dialect = (ROOT / "macros/engines/duckdb.sql").read_text()
        project.write("macros/planted.sql", dialect.replace("query=50000000", "query=200000"))
        fails, (_, warns, whole) = kept()
        assert (fails, warns) == (("fail", 500, 500), 2500) and 0 < whole < 2500
