"""What is too long to store costs no more than itself, and is never lost in silence."""

from unittest import mock

import pytest

from harness import ONCE
from harness.inprocess import macros
from harness.lives import TIME, Life, at

pytestmark = [pytest.mark.only("duckdb", reason=ONCE), pytest.mark.without("dbt2", reason=ONCE)]
FRESH = ("freshness", {**TIME, "group_by": "shop", "warn_after": "2 days"})


def shops(count):
    return f"select timestamp '{at(0, 5)}' as t, 'shop ' || (1000 + i) as shop from range({count}) r(i)"


def holding(longest):
    """Plant Redshift's kind of limit in DuckDB's dialect."""
    own = macros().duckdb__dialect
    return mock.patch.object(
        macros(), "duckdb__dialect", lambda: {**own(), "longest_text": longest}
    )


def test_the_last_of_thousands_of_groups_is_missed():
    life = Life(fresh=FRESH)
    assert life.on(0, shops(3000))["fresh"].notes == []
    assert life.on(1, shops(2999))["fresh"].reasons == ["lost"]


def test_groups_that_cannot_be_remembered_are_counted():
    with holding(1000):
        assert Life(fresh=FRESH).on(0, shops(30))["fresh"].notes == [
            "raw.orders: it has more groups than it can remember, so it would not notice if all rows of one of the last 7 were deleted."
        ]


def test_a_value_that_is_too_long_loses_only_its_own_row():
    life = Life(shape=("schema_changes", {}), fresh=FRESH)
    with holding(1000):
        life.on(0, f"select *, 1 as {'x' * 1000} from ({shops(1)})")
    assert life.said[-1] == (
        "tidegauge: a row was not recorded: a value for tidegauge_outcomes is longer than the 1,000 bytes that this engine can hold."
    )
    assert life.sql("select test_name from store.tidegauge_outcomes") == [("fresh",)]
