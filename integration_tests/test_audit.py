"""The audit refuses what the stand-ins would let through."""

import pytest

from harness import audit

pytestmark = pytest.mark.only("duckdb", reason="it needs no engine")


@pytest.mark.parametrize(
    ("dialect", "sql", "fault"),
    [
        ("snowflake", "select strftime(t, 'x') from s.t", "the function strftime"),
        ("snowflake", "select cast(1 as hugeint)", "the type INT128"),
        ("snowflake", "select 1 as increment", "the reserved word increment"),
        ("snowflake", "select sum(a) over (order by b rows between 1344 preceding and current row) from t", "a frame of over 1,000 rows"),
        ("redshift", "select * from (values (1)) as listed (a)", "the construct Values"),
        ("redshift", "select generate_series(1, 2)", "the function generate_series"),
        ("redshift", "select cast(a as text) from t", "the type TEXT"),
        ("redshift", "select sum(a) over (order by b) from t", "an ordered window without a frame"),
        ("redshift", "select sum(a) over w from t window w as (partition by b)", "a named window"),
        ("snowflake", "select to_char(a, '9.99EEEE') from t", "a format of nines"),
        ("snowflake", "select regexp_substr(a, 'x') from t", "a regular expression on text that may be collated"),
        ("redshift", "with a as (select cast('' as varchar) as s, n from t) select max(n) over (partition by s) from (select * from a) b", "a constant in a window"),
        ("redshift", "with a as (select '' as s) select * from a", "a text without a type"),
        ("redshift", "with a as materialized (select 1) select * from a", "a materialized step"),
    ],
)  # fmt: skip
def test_a_fault_is_named(dialect, sql, fault):
    assert fault in audit.faults(sql, dialect)
    assert audit.faults("select count(*) over (partition by a) as n from t", dialect) == []
