"""What `suggest` first tries for each kind of table, and what those tests then say."""

import datetime as dt
import re

import pytest

from harness import ONCE
from harness.inprocess import Warehouse, macros
from tidegauge.artifacts.manifest import Manifest
from tidegauge.calibrating.choosing import Chooser
from tidegauge.calibrating.profiles import Profile, demanded_filter, request
from tidegauge.project.semantics import metrics_by_table

pytestmark = pytest.mark.only("duckdb", reason=ONCE)
TODAY = dt.datetime(2024, 3, 13, 0, 30)
TOMORROW = TODAY + dt.timedelta(1)


def sales(more="", until="2024-03-13", a_day=60):
    """Five weeks of rows, up to the day before `until`."""
    return f"""select *{more and ", "}{more} from (
        select i as sale_id, cast(1000 + hash(i) % 500 as integer) as cents,
            timestamp '2024-02-07' + to_seconds(i * 86400 // {a_day}) as sold_at
        from range({40 * a_day}) numbers(i)) where sold_at < '{until}'"""


class Shop(Warehouse):
    """A project of tables in `raw`. One is a model if its SQL reads another."""

    def __init__(self, **tables):
        super().__init__()
        self.load(**tables)
        nodes = {}
        for name, sql in tables.items():
            above = [f"model.shop.{one}" for one in re.findall(r"raw\.(\w+)", sql)]
            nodes[f"model.shop.{name}"] = {
                "unique_id": f"model.shop.{name}",
                "resource_type": "model" if above else "source",
                **dict.fromkeys(["name", "alias", "original_file_path"], name),
                "relation_name": f"raw.{name}",
                "schema": "raw",
                "raw_code": sql,
                "depends_on": {"nodes": above},
                "config": {},
            }
        below = {id_: [c for c in nodes if id_ in nodes[c]["depends_on"]["nodes"]] for id_ in nodes}
        self.manifest = Manifest({"nodes": nodes, "child_map": below, "exposures": {}})

    def node(self, name):
        return self.manifest.nodes[f"model.shop.{name}"]

    def profile(self, name, **changes):
        self.run(TODAY)
        asked = request(self.node(name), None) | {"is_source": True} | changes
        return Profile.parse(macros()._profile(macros()._dialect(), asked))

    def suggest(self):
        """It declares our tests, runs them, and gives each suggestion as TABLE_KIND."""
        chooser, nodes = Chooser(self.manifest), self.manifest.nodes
        wanted = [node for node in nodes.values() if not chooser.why_needless(node)]
        profiles = {id_: self.profile(node.name) for id_, node in nodes.items()}
        found = {}
        for trial in chooser.choose(wanted, profiles)[0]:
            one, table = trial.suggestion, trial.node.name
            found[f"{table}_{one.test}"] = one
            if one.test in ("volume", "column_anomaly", "metrics", "reconcile", "freshness"):
                to = {"to": one.to.name} if one.to else {}
                self.declare(f"{table}_{one.test}", one.test, table, **one.arguments, **to)
        assert not self.said_on(TODAY)
        return found

    def said_on(self, at=TOMORROW, **changed):
        """Load tables, rebuild the other models, and give what each flagged test says."""
        for node in self.manifest.nodes.values():
            if node.name in changed or node.parents:
                self.load(**{node.name: changed.get(node.name, node.raw_code)})
        return {name: " ".join(o.messages) for name, o in self.run(at).items() if o.findings}


def test_a_snapshot_may_change_but_not_all_at_once_nor_repeat_a_key():
    rows = (
        "select i as customer_id, cast({} as timestamp) as dbt_valid_to from range({}) r(i)".format
    )
    now, closed = rows("null", 200), "'2024-03-13'"
    shop = Shop(
        customers="select i as customer_id from range(200) r(i)",
        history=f"{now} where exists (from raw.customers)",
        live="select * from raw.history where dbt_valid_to is null",
    )
    shop.node("history").resource_type = "snapshot"
    shop.node("history").config = {"unique_key": "customer_id"}
    found = [name for name in shop.suggest() if not name.startswith("customers")]
    assert found == ["history_metrics", "live_volume"]
    assert not shop.said_on(history=f"{now} union all {rows(closed, 1)}")
    for extra, said, level in [
        (rows(closed, 150), "versions per key", "warn"),
        (rows("null", 1), "current rows", "fail"),
    ]:
        shop.load(history=f"{now} union all {extra}")
        outcome = shop.run(TOMORROW, "history_metrics")["history_metrics"]
        assert outcome.status == level and said in outcome.messages[0]


def test_money_is_watched_on_a_mart_that_reconciles():
    stg = "select sold_at, cents / {} as amount from raw.sales".format
    shop = Shop(
        sales=sales(),
        stg=stg(100),
        daily="select cast(sold_at as date) as day, sum(amount) as revenue, count(*) as sold"
        " from raw.stg group by 1",
    )
    found = shop.suggest()
    assert found["daily_reconcile"].arguments["to_columns"] == {
        "day": "sold_at",
        "revenue": "amount",
        "sold": "count(*)",
    }
    said = shop.said_on(sales=sales(until="2024-03-14"), stg=stg(10))
    assert list(said) == ["daily_metrics"] and "revenue" in said["daily_metrics"]


SEMANTICS = {
    "semantic_models": {
        "s": {
            "name": "s",
            "depends_on": {"nodes": ["model.shop.mart"]},
            "dimensions": [{"name": "big", "expr": "margin > 0"}],
            "measures": [{"name": "n", "agg": "sum", "expr": "1"}, {"name": "x", "agg": "median"}],
        }
    },
    "metrics": {
        name: {"name": name, "type": kind, "type_params": params}
        | {"filter": condition and {"where_filters": [{"where_sql_template": condition}]}}
        for name, kind, params, condition in [
            ("all", "simple", {"measure": {"name": "n"}}, None),
            ("big", "simple", {"measure": {"name": "n"}}, "{{ Dimension('s__big') }}"),
            ("share", "ratio", {"numerator": {"name": "big"}, "denominator": {"name": "all"}}, None),
            ("rest", "derived", {"expr": "1 - s", "metrics": [{"name": "share", "alias": "s"}]}, None),
            ("own", "simple", {"expr": "margin", "metric_aggregation_params": {"semantic_model": "s", "agg": "max"}}, None),
            ("middle", "simple", {"measure": {"name": "x"}}, None),
            ("joined", "simple", {"measure": {"name": "n"}}, "{{ Dimension('shop__city') }} = 'a'"),
            ("lagged", "derived", {"expr": "all", "metrics": [{"name": "all", "offset_window": 1}]}, None),
            ("so_far", "cumulative", {"measure": {"name": "n"}}, None),
        ]
    },
}  # fmt: skip


def test_declared_metrics_become_sql_where_one_table_gives_them():
    shop = Shop(mart="select i - 2 as margin from range(4) r(i)")
    [metrics] = metrics_by_table(Manifest(SEMANTICS)).values()
    values = {one.name: shop.sql(f"select {one.sql} from raw.mart")[0][0] for one in metrics}
    assert values == {"rest": 0.75, "share": 0.25, "all": 4, "big": 1, "own": 1}


def test_the_ratios_under_an_exposure_and_declared_metrics_are_watched():
    mart = (
        "select cast(sold_at as date) as day, avg(cents) as avg_order, {} as margin,"
        " 0.06 as decline_rate from raw.sales group by 1"
    ).format
    shop = Shop(sales=sales(), mart=mart(0.4), later="select day from raw.mart")
    assert "mart_metrics" not in shop.suggest()
    shop.manifest.document["exposures"] = {"board": {}}
    shop.manifest.document["child_map"]["model.shop.mart"].append("board")
    checks = shop.suggest()["mart_metrics"].arguments["checks"]
    assert [check["column"] for check in checks] == ["avg_order", "margin", "decline_rate"]
    shop.manifest.document |= SEMANTICS
    assert "share" in [c.get("name") for c in shop.suggest()["mart_metrics"].arguments["checks"]]
    said = shop.said_on(sales=sales(until="2024-03-14"), mart=mart(0.3))
    assert "margin" in said["mart_metrics"]


def test_small_tables_get_one_whole_table_check_which_sees_a_price_list_in_cents():
    prices = "select i as product_id, {} * (1.5 + i) as price from range({}) r(i)".format
    shop = Shop(
        prices=prices(1, 60),
        refunds="select i as customer_id, i as refund_id from range(30) r(i)",
        colours="select i as colour_id from range(3) r(i)",
        sizes="select distinct colour_id as size_id from raw.colours join raw.prices on true",
    )
    found = shop.suggest()
    assert {name: one.arguments for name, one in found.items()} == {
        "prices_column_anomaly": {},
        "refunds_volume": {},
        "colours_volume": {},
    }
    assert found["colours_volume"].config == {"severity": "warn"}
    assert not shop.said_on(
        prices=prices(1, 61), colours="select i as colour_id from range(4) r(i)"
    )
    assert list(shop.said_on(prices=prices(100, 61))) == ["prices_column_anomaly"]


def test_a_key_is_the_tables_own_and_only_warns():
    rows = "select i as customer_id, i as refund_id from range(300) r(i)"
    found = Shop(refunds=rows, others=rows).suggest()
    unique = found["refunds_unique"]
    assert (unique.column, unique.config) == ("refund_id", {"severity": "warn"})
    assert "others_unique" not in found


def test_a_currency_that_never_varied_is_watched():
    shop = Shop(sales=sales("'gbp' as currency"))
    shop.suggest()
    euros = sales("if(sold_at < '2024-03-13', 'gbp', 'eur') as currency", "2024-03-14")
    assert "currency = eur" in shop.said_on(sales=euros)["sales_volume"]


def test_a_filter_that_drops_nothing_yet_is_not_taken_for_exact():
    shop = Shop(
        sales=sales("false as is_deleted"),
        people="select i as id, false as is_deleted from range(200) r(i)",
        stg_sales="select * from raw.sales where not is_deleted",
        stg_people="select * from raw.people where not is_deleted",
    )
    found = shop.suggest()
    for name in "stg_sales_reconcile", "stg_people_reconcile":
        assert found[name].config == {"severity": "warn"}
    assert not shop.said_on(
        sales=sales("sale_id = 2000 as is_deleted", "2024-03-14"),
        people="select i as id, i = 7 as is_deleted from range(200) r(i)",
    )
    halved = shop.said_on(stg_people="select * from raw.people where id % 2 = 0")
    assert "stg_people_reconcile" in halved


@pytest.mark.parametrize(
    "new_id", ["sale_id as id", "md5(cast(sale_id as text)) as id", "7 * sale_id as refund_id"]
)
def test_rows_that_are_loaded_twice_with_new_ids(new_id):
    rows = "select {}, cents, sold_at from ({})".format
    shop = Shop(refunds=rows(new_id, sales(a_day=8)))
    shop.suggest()
    once = sales(until="2024-03-14", a_day=8)
    again = f"select * replace (sale_id + 9000 as sale_id) from ({once}) where sale_id >= 280"
    said = shop.said_on(refunds=rows(new_id, f"{once} union all {again}"))
    assert "doubled load" in said["refunds_metrics"]


def test_calendars_and_static_tables_get_nothing_and_a_wide_table_one_line():
    days = "select date '2023-01-01' + cast(i as integer) as day, i as n from range(436) r(i)"
    wide = ", ".join(f"i % {n} as c{n}" for n in range(2, 40))
    shop = Shop(
        periods=days,
        codes="select * from range(200)",
        closed="select timestamp '2020-01-01' + to_days(i) as created_at from range(200) r(i)",
        wide=f"select {wide} from range(200) r(i)",
        account_date_spine="select * from raw.periods cross join raw.codes",
    )
    for name in "periods", "codes":
        shop.node(name).resource_type = "model"
    assert {name: one.arguments for name, one in shop.suggest().items()} == {
        "wide_volume": {},
        "wide_column_anomaly": {},
        "wide_schema_changes": {},
    }


@pytest.mark.parametrize(
    ("column", "values", "is_segment"),
    [
        ("sent_to", ["a@x.io", "b@x.io"], False),
        ("source", ["a@x.io", "web"], False),
        ("handler", ["Ann Lee", "Bo"], False),
        ("sales_rep", ["ann", "bo"], False),
        ("first_name", ["ANN", "BO"], False),
        ("user_id", [1, 2], False),
        ("country", ["United Kingdom", "France"], True),
        ("carrier", ["AA", "B6"], True),
    ],
)
def test_people_are_never_segments(column, values, is_segment):
    shop = Shop(sales=sales(f"{values}[sale_id % 2 + 1] as {column}"))
    trials = Chooser(shop.manifest).choose(
        [shop.node("sales")], {"model.shop.sales": shop.profile("sales")}
    )[0]
    assert any(column in trial.arguments.get("segments", []) for trial in trials) == is_segment


def test_rows_that_are_three_days_old_get_a_delay():
    shop = Shop(sales=sales(until="2024-03-11"))
    found = shop.suggest()
    for kind in "volume", "column_anomaly":
        assert found[f"sales_{kind}"].arguments["delay"] == "3 days"
    assert not shop.said_on(sales=sales(until="2024-03-12"))
    assert {"sales_volume", "sales_freshness"} <= set(shop.said_on(TODAY + dt.timedelta(4)))


def test_a_large_table_is_profiled_in_part():
    shop = Shop(sales=sales(), dead="select date '2020-01-01' as day from range(900)")
    assert (shop.profile("sales").rows, shop.profile("sales").is_whole) == (35 * 60, True)
    for name, rows in ("sales", 28 * 60), ("dead", 500):
        part = shop.profile(name, most_rows=500)
        assert (part.rows, part.is_whole, part.has_stopped) == (rows, False, False)


@pytest.mark.parametrize(
    ("named", "column"),
    [("'day'", "day"), ("'_PARTITION_LOAD_TIME', '_PARTITIONDATE'", "_PARTITIONTIME")],
)
def test_bigquery_says_which_filter_it_wants(named, column):
    error = f"Cannot query over table 'p.d.t' without a filter over column(s) {named} that can be"
    assert (demanded_filter(error), demanded_filter("no such table")) == (column, None)


def test_an_id_that_points_to_another_table_gets_no_gap_test():
    found = Shop(sales=sales("sale_id + 7 as visit_id")).suggest()
    assert found["sales_has_no_sequence_gaps"].column == "sale_id"


def test_a_batch_is_reconciled_before_its_calendar_day_ends():
    def batches(until):
        loaded_at = "date_trunc('day', sold_at) + interval 20 hour"
        return f"select sale_id, {loaded_at} as loaded_at from ({sales(until=until)})"

    copy = "select sale_id, loaded_at from raw.sales join (select 1) on true"
    shop = Shop(sales=batches("2024-03-13"), copied=copy)
    assert shop.suggest()["copied_reconcile"].arguments["day_ends"] == "23:00"
    stuck = f"{copy} where loaded_at < '2024-03-13'"
    said = shop.said_on(TODAY + dt.timedelta(hours=23), sales=batches("2024-03-14"), copied=stuck)
    assert list(said) == ["copied_reconcile"]


def test_a_mart_that_only_passes_rows_on_is_kept_from_dropping_them():
    shop = Shop(sales=sales(), mart="select * from raw.sales")
    shop.suggest()
    filtered = "select * from raw.sales where sold_at < '2024-03-13 06:00'"
    assert list(shop.said_on(sales=sales(until="2024-03-14"), mart=filtered)) == ["mart_reconcile"]


def test_a_column_that_is_left_out_as_unsettled_is_not_watched():
    def loaded(note, cents="cents", until="2024-03-14"):
        own = f"case when sale_id % 50 > 0 and {note} then 'x' end as note"
        return f"select sold_at, {cents} as cents, {own} from ({sales(until=until)})"

    shop = Shop(sales=loaded("true", until="2024-03-13"))
    fallback = shop.suggest()["sales_column_anomaly"].otherwise.arguments
    assert fallback["exclude_columns"] == ["note"]
    shop.declare("fallback", "column_anomaly", "sales", **fallback)
    is_old = "sold_at < '2024-03-13'"
    # A planted fault that leaving it out lets through.
    assert list(shop.said_on(sales=loaded(is_old))) == ["sales_column_anomaly"]
    dearer = loaded("true", f"cents * case when {is_old} then 1 else 100 end")
    assert "fallback" in shop.said_on(sales=dearer)
