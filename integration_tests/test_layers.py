"""The lint on the layers finds what it is for."""

import pytest

from harness import ONCE
from tools import layers

pytestmark = pytest.mark.only("duckdb", reason=ONCE)


def test_calls_against_the_order_and_dbts_internals_are_named(tmp_path):
    files = {
        "macros/host/a.sql": "{% macro _low() %}{{ graph.nodes }}{{ tidegauge._high() }}{% endmacro %}",
        "macros/store/b.sql": "{% macro _kept() %}{{ flags.WHICH }}{{ tidegauge._low() }}{% endmacro %}",
        "macros/judge/c.sql": "{% macro _high() %}{{ tidegauge._kept() }}{% endmacro %}",
        "macros/engines/d.sql": "{% macro _d() %}{{ adapter.dispatch }}{{ adapter.config }}{% endmacro %}",
        "macros/time/g.sql": "{% macro _g(a) %}{{ a[-7:] }}{{ 1 < a < 3 }}{{ a.get(1, 0) is none }}{% endmacro %}",
        "macros/host/h.sql": "{% if not tidegauge._is_dbt_2() %}{{ adapter.add_query }}{% else %}{{ adapter.connections }}{% endif %}"
            "{% macro _is_dbt_2() %}{{ adapter.execute }}{{ adapter.add_query }}{% endmacro %}",
        "macros/utils/e.sql": "",
        "python/tidegauge/text/f.py": "from tidegauge.gate import history",
    }  # fmt: skip
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [*layers.macro_faults(tmp_path), *layers.python_faults(tmp_path)] == [
        "macros/engines/d.sql:1: engines uses adapter.config",
        "macros/engines/d.sql:1: dbt 2 lacks adapter.config",
        "macros/host/a.sql:1: host calls _high, which is in judge",
        "macros/host/h.sql:1: dbt 2 lacks adapter.connections",
        "macros/host/h.sql:1: dbt 2 lacks adapter.add_query",
        "macros/judge/c.sql:1: judge calls _kept, which is in store",
        "macros/store/b.sql: store uses dbt's flags, which is for host alone",
        "macros/time/g.sql:1: dbt 2 gets a slice from a negative start wrong",
        "macros/time/g.sql:1: dbt 2 gets a chain of comparisons wrong",
        "macros/time/g.sql:1: dbt 2 gets a none from `get` with a default wrong",
        "macros/utils/e.sql: utils is not a layer",
        "python/tidegauge/text/f.py:1: text imports gate",
    ]
    assert layers.main(tmp_path) == 1
