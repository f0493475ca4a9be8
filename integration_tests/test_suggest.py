import datetime as dt
import json
import random
import re
import time

import pytest
import yaml

from harness import CLOCK, ONCE, Table, declare
from tidegauge.project.properties import CannotAdd, with_tests

pytestmark = pytest.mark.stand_in
once = pytest.mark.only("duckdb", reason=ONCE)
WRITE = "suggest", "--write", "--select", "shop"
COLUMNS = "id bigint, shop text, amount double, sold_at timestamp, updated_at timestamp, loaded_at timestamp"


def orders(days=40):
    """Each day's rows are loaded at 02:00 the next night."""
    rows = []
    for back in range(days, 0, -1):
        day = CLOCK.replace(hour=0) - dt.timedelta(back)
        for hour in range(8, 20):
            times = day + dt.timedelta(hours=hour), CLOCK, day + dt.timedelta(hours=26)
            rows.append((len(rows) + 1, "ab"[hour % 2], hour * 1.5, *times))
    return Table(COLUMNS, rows)


def suggested(entry):
    return {
        name.removeprefix("tidegauge."): body.get("arguments")
        for test in entry["data_tests"]
        if isinstance(test, dict)
        for name, body in test.items()
    }


@pytest.mark.real_dbt
def test_a_project_is_adopted_in_one_command(project):
    project.load(
        orders=orders(),
        stale=Table("created_at date", [f"2020-01-{day:02}" for day in range(1, 30)]),
    )
    sources = f"sources:\r\n- name: raw  # ours\r\n  schema: {project.schema}\r\n  tables:\r\n  - name: orders\r\n\r\n  # old\r\n  - name: stale\r\n"
    file = project.write("models/sources.yml", "")
    file.write_bytes(sources.encode())
    project.models(
        stg="{{ config(materialized='view') }} select * from {{ source('raw', 'orders') }}",
        mart="select sold_at, count(*) as n, sum(amount) as revenue from {{ ref('stg') }} group by sold_at",
        empty=Table("i integer", []),
    )
    project.dbt("run")
    project.models(unbuilt="select 1 as i")

    done = project.tidegauge("suggest", "--write", at=CLOCK)
    assert done.stderr.splitlines()[-2:] == [
        "tidegauge: 4 tables got no test: empty or not built (2); only passes rows on (1); static (1).",
        "tidegauge: --format json names each of them, and says why.",
    ]
    assert "[1/" in done.stderr and done.stdout.startswith("Added 8 tests to 2 files.")
    text = file.read_bytes().decode()
    assert text.count("\n") == text.count("\r\n") and "\r\n\r\n  # old\r\n  - name: stale" in text
    assert suggested(yaml.safe_load(text)["sources"][0]["tables"][0]) == {
        "volume": {"timestamp_column": "sold_at", "segments": ["shop"]},
        "freshness": {"timestamp_column": "loaded_at"},
        "column_anomaly": {
            "timestamp_column": "loaded_at",
            "day_ends": "05:00",
            "segments": ["shop"],
        },
        "schema_changes": None,
        "has_no_sequence_gaps": {"column_name": "id"},
        "unique": {"column_name": "id"},
    }
    [mart] = yaml.safe_load((project.folder / "models/schema.yml").read_text())["models"]
    assert (mart["name"], set(suggested(mart))) == ("mart", {"reconcile", "metrics"})

    run = project.dbt("test", at=CLOCK)
    assert set(run.statuses.values()) == {"pass"}
    assert {"orders_volume", "orders_id_gaps", "mart_reconcile"} < set(run.statuses)
    again = project.tidegauge("suggest", "--write", at=CLOCK)
    assert "no test to add" in again.stderr and file.read_bytes().decode() == text


@pytest.mark.only("bigquery", reason="no other engine demands a filter")
def test_a_table_that_demands_a_filter_gets_one(project):
    config = "{{ config(partition_by={'field': 'sold_at', 'data_type': 'datetime'}, require_partition_filter=true) }}"
    project.models(made=config + project.engine.select(orders(20)))
    project.dbt("run")
    project.test_sources(made=[])
    found = json.loads(project.tidegauge("suggest", "--format", "json", at=CLOCK).stdout)
    assert {
        one["node_id"]
        for one in found["tests"]
        if one["arguments"].get("partition_filter_on") == "sold_at" and "volume" in one["test"]
    } == {"model.shop.made", "source.shop.raw.made"}


@once
def test_what_would_have_alarmed_is_widened_and_a_noisy_count_gets_a_check_for_repeats(project):
    rng = random.Random(1)
    rows = [
        (CLOCK - dt.timedelta(back), shop, 100 if back % 9 == 4 else 1, rng.random() + 1)
        for back in range(1, 100)
        for shop in ("abcd" * 4).replace("abcd"[back // 10 % 4], "e", 3 * (back % 10 == 5))
    ]
    rng = random.Random(2)
    noisy = [
        (CLOCK - dt.timedelta(back, rng.randrange(36000)), rng.random())
        for back in range(1, 60)
        for _ in range(int(25 * 4 ** rng.random()))
    ]
    project.load(
        orders=Table("seen timestamp, shop text, wild double, calm double", rows, [60] * len(rows)),
        noisy=Table("sold_at timestamp, price double", noisy),
    )
    project.test_sources(orders=[], noisy=[])
    project.models(mart="select seen, wild, calm from {{ source('raw', 'orders') }}")
    project.dbt("run")
    before = (project.folder / "models/sources.yml").read_text()
    done = project.tidegauge(
        "suggest", "--dry-run", "--format", "json", at=CLOCK - dt.timedelta(hours=1)
    )
    answer = json.loads(done.stdout)
    found = {one["name"]: one["arguments"] for one in answer["tests"]}
    assert "segments" not in found["orders_volume"]
    assert found["orders_columns"]["exclude_columns"] == ["wild"]
    rules = {check["column"]: check["anomaly"] for check in found["mart_metrics"]["checks"]}
    assert rules["calm"] == "auto" != rules.get("wild")
    assert found["noisy_metrics"]["checks"][0]["columns"] == ["sold_at", "price"]

    assert "--- a/models/sources.yml\n" in answer["diff"]
    assert re.search(r"\n\+ +- tidegauge.schema_changes:", answer["diff"])
    assert (project.folder / "models/sources.yml").read_text() == before


@once
def test_orders_that_come_all_day_and_are_loaded_at_night(project):
    midnight = CLOCK.replace(hour=0)
    times = [midnight - dt.timedelta(minutes=10 * back) for back in range(1, 144 * 60)]
    rows = []
    for n, at in enumerate(times):
        shipped = at + dt.timedelta(hours=20)
        progress = ("shipped", shipped) if shipped < midnight else ("open", None)
        rows.append((at, 5.0, "ab"[n % 2], *progress))
    names = "sold_at timestamp, price double, shop text, status text, shipped_at timestamp"
    project.load(orders=Table(names, rows))
    project.test_sources(orders=[])
    answer = json.loads(project.tidegauge("suggest", "--format", "json", at=CLOCK).stdout)
    found = {one["name"]: one["arguments"] for one in answer["tests"]}
    assert found["orders_freshness"] == {"timestamp_column": "sold_at", "warn_after": "2 days"}
    daily = {"timestamp_column": "sold_at", "segments": ["shop"]}
    assert found["orders_volume"] == daily
    assert found["orders_columns"] == daily | {"exclude_columns": ["status", "shipped_at"]}

    # That limit lets one missed night through, which `volume` catches.
    kinds = "freshness", "volume"
    project.test_sources(orders=[declare(kind, kind, **found[f"orders_{kind}"]) for kind in kinds])
    for nights, status in (1, "pass"), (2, "warn"):
        run = project.dbt("test", at=CLOCK + dt.timedelta(nights), code=1)
        assert run.statuses == {"freshness": status, "volume": "fail"}


@once
def test_holidays_are_set_only_where_a_calendar_explains_the_empty_days(project):
    now = dt.datetime(2024, 6, 5, 12)
    french = [(4, 1), (5, 1), (5, 8), (5, 9), (5, 20)]
    ordinary = [(4, 3), (4, 16), (5, 2), (5, 14), (5, 22)]
    times = [now - dt.timedelta(back, hours=hour) for back in range(120) for hour in (1, 9)]
    tables = {
        name: [at for at in times if (at.month, at.day) not in empty]
        for name, empty in [("closed", french), ("flaky", ordinary)]
    }
    project.load(**{name: Table("seen timestamp", own, [50] * 230) for name, own in tables.items()})
    project.test_sources(closed=[], flaky=[])
    [source] = yaml.safe_load(project.tidegauge("suggest", at=now).stdout)["sources"]
    closed, flaky = map(suggested, source["tables"])
    assert closed["volume"] == closed["freshness"] == {"timestamp_column": "seen", "holidays": "FR"}
    assert flaky["volume"] == {"timestamp_column": "seen", "bucket": "week"}


@pytest.mark.real_dbt
@once
@pytest.mark.without("dbt2", reason="the macro that breaks the parse here does not break its own")
def test_nothing_is_written_unless_the_project_still_parses(project):
    project.models(one="select 1 as i")
    project.write("models/more/two.sql", "select 2 as i")
    project.dbt("run")
    (project.folder / "models/more/schema.yml").mkdir()
    assert "schema.yml" in project.tidegauge(*WRITE, code=2).stderr
    (project.folder / "models/more/schema.yml").rmdir()

    own = project.write("models/more/schema.yml", "models:\n  - name: two\n")
    project.write(
        "macros/picky.sql",
        "{% macro generate_alias_name(custom, node) %}{{ exceptions.raise_compiler_error('picky')"
        " if node.name == 'two_volume' and var('tidegauge_record', true) else node.name }}{% endmacro %}",
    )
    assert "no file was changed" in project.tidegauge(*WRITE, code=2).stderr
    assert own.read_text() == "models:\n  - name: two\n"
    assert not (project.folder / "models/schema.yml").exists()


@once
def test_tests_go_where_they_earn_their_place(project):
    days = [CLOCK.date() - dt.timedelta(back) for back in range(1, 120)]
    people = [
        (f"{chr(97 + i % 26)}{chr(97 + i // 26)}n{412 + i}", dt.date(1960 + i % 40, 1, 1 + i % 28))
        for i in range(150)
    ]
    sales = [
        (i, day, "abcd"[i % 4], 10 + i % 3)
        for i, day in enumerate(d for d in days for _ in range(20))
    ]
    project.load(
        people=Table("user_name text, birthdate date", people),
        shops=Table(
            "shop text, region text, opened_at date",
            [(s, s * 2, days[i]) for i, s in enumerate("abcd")],
        ),
        sales=Table("sale_id integer, sold_on date, shop text, price double", sales),
        gappy=Table(
            "created_at date",
            [day for day in days if day.toordinal() % 11],
            [30] * sum(bool(day.toordinal() % 11) for day in days),
        ),
    )
    project.test_sources(people=[], shops=[], sales=[], gappy=[], missing=[])
    project.models(
        calendar="select date '2023-01-01' + cast(range as integer) as day from range(436)",
        fact="select sale_id, sold_on, region, price as amount from {{ source('raw', 'sales') }} left join {{ source('raw', 'shops') }} using (shop)",
        some="select * from {{ ref('fact') }} where sale_id % 20 > 0",
        daily="select sold_on as day, region, sum(amount) as revenue from {{ ref('fact') }} group by all",
        taxed="select day, revenue * 1.2 as gross_revenue from {{ ref('daily') }}",
    )
    board = {
        "name": "board",
        "type": "dashboard",
        "owner": {"name": "x"},
        "depends_on": ["ref('daily')", "ref('taxed')"],
    }
    project.write("models/exposures.yml", {"exposures": [board]})
    project.write("models/fact.yml", {"models": [{"name": "fact"}]})
    project.dbt("run")
    done = project.tidegauge("suggest", "--write", at=CLOCK)
    assert "raw.missing has no new test: it could not be read" in done.stderr

    def entry(name):
        return suggested(
            yaml.safe_load((project.folder / f"models/{name}.yml").read_text())["models"][0]
        )

    [source] = yaml.safe_load((project.folder / "models/sources.yml").read_text())["sources"]
    tables = {table["name"]: suggested(table) for table in source["tables"] if table["data_tests"]}
    assert tables["people"] == dict.fromkeys(["volume", "column_anomaly", "schema_changes"])
    assert tables["shops"] == {"volume": None}
    assert not (project.folder / "models/calendar.yml").exists()
    assert tables["gappy"]["volume"] == {"timestamp_column": "created_at", "bucket": "week"}
    assert entry("fact") == {
        "reconcile": {
            "to": "source('raw', 'sales')",
            "timestamp_column": "sold_on",
            "key": "sale_id",
            "sums": ["amount"],
            "to_columns": {"amount": "price"},
        },
        "column_anomaly": {
            "timestamp_column": "sold_on",
            "columns": ["region"],
            "segments": ["region"],
        },
    }
    assert entry("some")["reconcile"] == {
        "to": "ref('fact')",
        "timestamp_column": "sold_on",
        "baseline": "auto",
    }
    assert entry("daily")["reconcile"] == {
        "to": "ref('fact')",
        "timestamp_column": "day",
        "sums": ["revenue"],
        "to_columns": {"day": "sold_on", "revenue": "amount"},
        "rows": False,
    }
    assert entry("taxed") == {
        "reconcile": {"to": "ref('daily')", "timestamp_column": "day"},
        "metrics": {
            "timestamp_column": "day",
            "checks": [
                {"metric": "mean", "column": "gross_revenue", "anomaly": "auto", "level": "warn"}
            ],
        },
    }
    run = project.dbt("build", at=CLOCK)
    assert set(run.statuses.values()) <= {"pass", "success", "no-op"} and "sparse" not in run.output


@once
def test_a_mart_with_one_row_a_day_is_watched_for_a_missing_day(project):
    def mart(where):
        return f"select cast(sold_at as date) as day, max(amount) as top from {{{{ source('raw', 'orders') }}}} where {where} group by 1"

    project.load(
        orders=f"select sold_at, amount from ({project.engine.select(orders(120))}), range(10)"
    )
    project.test_sources(orders=[])
    project.models(daily=mart("true"), mondays=mart("dayofweek(sold_at) = 1"))
    project.dbt("run")
    project.tidegauge("suggest", "--write", "--select", "daily", "mondays", at=CLOCK)
    entries = yaml.safe_load((project.folder / "models/schema.yml").read_text())["models"]
    daily, mondays = map(suggested, entries)
    assert daily["has_no_time_gaps"] == {"column_name": "day", "trailing": True}
    assert (set(daily) - set(mondays), set(mondays) - set(daily)) == (
        {"has_no_time_gaps"},
        {"volume"},
    )

    project.models(daily=mart("sold_at < '2024-03-12'"))
    run = project.dbt("build", "--select", "daily", at=CLOCK)
    assert "WARN daily.day: no rows on Tue 2024-03-12." in run.said


@pytest.mark.real_dbt
@once
@pytest.mark.without("dbt2", reason="its parse is over before a signal can be sent")
def test_files_are_put_back_when_the_command_is_ended(project):
    project.models(one="select 1 as i")
    project.dbt("run")
    own = project.write("models/schema.yml", "models:\n  - name: one\n")
    process = project.start("tidegauge", *WRITE)
    while process.poll() is None and own.read_text() == "models:\n  - name: one\n":
        time.sleep(0.02)
    time.sleep(0.1)
    process.terminate()
    assert "interrupted" in process.communicate()[1]
    assert own.read_text() == "models:\n  - name: one\n"


ORDERS, NEW = ["models", ("name", "orders")], "- new"


@once
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "models:\n  - name: orders\n    data_tests:\n      - new\n"),
        ("# none yet", "# none yet\nmodels:\n  - name: orders\n    data_tests:\n      - new\n"),
        (
            "models:\n    -   name: orders\n        tests:\n        - old # kept\n\n        # columns\n        columns: []\n",
            "models:\n    -   name: orders\n        tests:\n        - old # kept\n        - new\n\n        # columns\n        columns: []\n",
        ),
        (
            "models:\n- name: orders\n  description: |\n    one\n\n    # two\n# next\n- name: b\nseeds: []\n",
            "models:\n- name: orders\n  description: |\n    one\n\n    # two\n  data_tests:\n    - new\n# next\n- name: b\nseeds: []\n",
        ),
        (
            "models:\n- name: orders\n  data_tests: []  # none yet\n  # below\n",
            "models:\n- name: orders\n  data_tests:  # none yet\n    - new\n  # below\n",
        ),
        (
            "models:\n  - name: orders\n    description: 'a\n  b'\n",
            "models:\n  - name: orders\n    description: 'a\n  b'\n    data_tests:\n      - new\n",
        ),
        (
            "models:\n- name: b\nseeds: []\n",
            "models:\n- name: b\n- name: orders\n  data_tests:\n    - new\nseeds: []\n",
        ),
    ],
)
def test_only_lines_are_added(before, after):
    assert with_tests(before, [(ORDERS, NEW)]) == after
    before, after = (re.sub("\r?\n", "\r", text) for text in (before, after))
    assert "\r" not in before or with_tests(before, [(ORDERS, NEW)]) == after


@once
@pytest.mark.parametrize(
    "before",
    [
        "models: [{name: orders, data_tests: [old]}, {name: b, data_tests: [old]}]",
        "models:\n  - name: orders\n    data_tests: &t\n      - old\n  - name: b\n    data_tests: *t\n",
        "models:\n  - name: b\n    data_tests: &t\n      - old\n  - name: orders\n    data_tests: *t\n",
        "models:\n  - &m\n    name: orders\n    data_tests:\n      - old\n  - <<: *m\n    name: b\n",
        "models:\n  - &m\n    name: b\n    data_tests:\n      - old\n  - <<: *m\n    name: orders\n",
    ],
)
def test_what_shares_an_anchor_gains_nothing(before):
    after = with_tests(f"# kept\n{before}", [(ORDERS, NEW)])
    tests = {model["name"]: model["data_tests"] for model in yaml.safe_load(after)["models"]}
    assert tests == {"orders": ["old", "new"], "b": ["old"]} and after.startswith("# kept\n")


@once
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "models:\n-   name: b\n    tests: &t [old]  # both\n-   name: orders\n    tests: *t\n",
            "models:\n-   name: b\n    tests: &t [old]  # both\n-   name: orders\n    tests:\n      - old\n      - new\n",
        ),
        (
            "models:\n- name: orders\n  tests: &t\n  - old\n- name: b\n  tests: *t\n- name: c\n  tests: *t\n",
            "models:\n- name: orders\n  tests:\n  - old\n  - new\n- name: b\n  tests: &t\n    - old\n- name: c\n  tests: *t\n",
        ),
        (
            "models:\n- name: orders\r\n  tests:\n  - old\n",
            "models:\n- name: orders\r\n  tests:\n  - old\n  - new\n",
        ),
    ],
)
def test_an_anchor_or_one_odd_line_ending_changes_no_other_line(before, after):
    assert with_tests(before, [(ORDERS, NEW)]) == after


@once
def test_a_version_keeps_its_models_tests():
    before = "models:\n  - name: orders\n    tests:\n      - old: {on: 'no'}\n    versions:\n      - v: 1\n      - v: 2\n"
    [model] = yaml.safe_load(with_tests(before, [([*ORDERS, "versions", ("v", 2)], NEW)]))["models"]
    assert model["versions"] == [{"v": 1}, {"v": 2, "data_tests": [*model["tests"], "new"]}]


@once
def test_a_source_is_found_by_its_table():
    def added(text, table):
        steps = ["sources", ("name", "r"), "tables", ("name", table)]
        sources = yaml.safe_load(with_tests(text, [(steps, NEW)], strict=True))["sources"]
        return [[table.get("data_tests") for table in source["tables"]] for source in sources]

    block = "- name: {}\n  schema: a\n  schema: b\n  tables:\n  - name: {}\n".format
    assert added("sources:\n" + block("r", "t") + block("r", "t2"), "t2") == [[None], [["new"]]]
    rendered = "\"{{ env_var('SRC', 'r') }}\""
    assert added("sources:\n" + block(rendered, "t") + block("s", "t"), "t") == [[["new"]], [None]]
    with pytest.raises(CannotAdd, match="cannot be told from the others"):
        added("sources:\n" + block(rendered, "t") * 2, "t")


@once
@pytest.mark.parametrize("seed", range(4))
def test_any_file_loads_as_before_with_the_new_test(seed):
    rng = random.Random(seed)
    for _ in range(100):
        models = [{"name": name} for name in rng.sample(["a", "orders", "b"], rng.randrange(1, 4))]
        shared = ["old", {"other": {"values": ["é", "- x", None]}}]
        for model in models:
            options = {
                rng.choice(["tests", "data_tests"]): rng.choice([None, [], ["old"], shared]),
                "description": rng.choice(["", "a: b", "one\n\n# two\n", "long " * 40, "x\n\n\n"]),
                "columns": [{"name": "id", "data_tests": rng.choice([shared, ["unique"]])}],
            }
            model |= dict(rng.sample(list(options.items()), rng.randrange(4)))
        text = yaml.safe_dump(
            {"version": 2, "models": models, "seeds": []}
            if rng.random() < 0.5
            else {"models": models},
            sort_keys=rng.random() < 0.5,
            default_flow_style=rng.choice([False, False, None, True]),
            default_style=rng.choice([None, None, '"', "|"]),
            indent=rng.choice([2, 4]),
            explicit_start=rng.random() < 0.2,
            allow_unicode=True,
        )
        text = f"# first\n{text}# last\n".replace("\n", rng.choice(["\n", "\r\n"]))
        expected = json.loads(json.dumps(yaml.safe_load(text)))
        if not (own := [model for model in expected["models"] if model["name"] == "orders"]):
            expected["models"] += (own := [{"name": "orders"}])
        key = "tests" if "tests" in own[0] else "data_tests"
        own[0][key] = [*(own[0].get(key) or []), "new"]
        after = with_tests(text, [(ORDERS, NEW)])
        assert yaml.safe_load(after) == expected, text
        assert "# first" in after
