import datetime as dt
import random
import re

import pytest
import yaml

from harness import CLOCK, ONCE, Table
from tidegauge.project.properties import with_tests

once = pytest.mark.only("duckdb", reason=ONCE)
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
        mart="select sold_at, count(*) as n from {{ ref('stg') }} group by sold_at",
        empty=Table("i integer", []),
    )
    project.dbt("run")
    project.models(unbuilt="select 1 as i")

    done = project.tidegauge("suggest", "--write", at=CLOCK)
    for left_out in (
        "stg is left out: it only passes",
        "empty is left",
        "unbuilt is left",
        "freshness on raw.stale.created_at is left",
    ):
        assert left_out in done.stderr
    assert "[1/" in done.stderr and "Added 7 tests to 2 files." in done.stdout
    text = file.read_bytes().decode()
    assert text.count("\n") == text.count("\r\n") and "\r\n\r\n  # old\r\n  - name: stale" in text
    assert suggested(yaml.safe_load(text)["sources"][0]["tables"][0]) == {
        "volume": {"timestamp_column": "sold_at", "segments": ["shop"]},
        "freshness": {"timestamp_column": "loaded_at"},
        "column_anomaly": {"timestamp_column": "loaded_at", "day_ends": "05:00"},
        "schema_changes": None,
        "has_no_sequence_gaps": {"column_name": "id"},
    }
    [mart] = yaml.safe_load((project.folder / "models/schema.yml").read_text())["models"]
    assert (mart["name"], suggested(mart)) == ("mart", {"volume": {"timestamp_column": "sold_at"}})

    run = project.dbt("test", at=CLOCK)
    assert set(run.statuses.values()) == {"pass"}
    assert {"orders_volume", "orders_id_gaps", "mart_volume"} < set(run.statuses)
    again = project.tidegauge("suggest", "--write", at=CLOCK)
    assert "no test to add" in again.stderr and file.read_bytes().decode() == text


@once
def test_what_would_have_alarmed_is_widened(project):
    rng = random.Random(1)
    rows = [
        (CLOCK - dt.timedelta(back), shop, 100 if back % 9 == 4 else 1, rng.random() + 1)
        for back in range(1, 100)
        for shop in ("abcd" * 4).replace("abcd"[back // 10 % 4], "e", 3 * (back % 10 == 5))
    ]
    project.load(
        orders=Table("seen timestamp, shop text, wild double, calm double", rows, [60] * len(rows))
    )
    project.test_sources(orders=[])
    before = (project.folder / "models/sources.yml").read_text()
    [source] = yaml.safe_load(
        project.tidegauge("suggest", at=CLOCK - dt.timedelta(hours=1)).stdout
    )["sources"]
    found = suggested(source["tables"][0])
    assert "segments" not in found["volume"]
    assert "wild" in found["column_anomaly"]["exclude_columns"]
    assert "calm" not in found["column_anomaly"]["exclude_columns"]

    diff = project.tidegauge("suggest", "--dry-run", at=CLOCK).stdout
    assert diff.startswith("--- a/models/sources.yml\n") and re.search(
        r"\n\+ +- tidegauge.schema_changes:", diff
    )
    assert (project.folder / "models/sources.yml").read_text() == before


@once
def test_a_table_too_noisy_to_show_a_doubled_load_is_watched_for_repeated_rows(project):
    rng = random.Random(2)
    times = [
        CLOCK - dt.timedelta(back, rng.randrange(36000))
        for back in range(1, 60)
        for _ in range(int(25 * 4 ** rng.random()))
    ]
    rows = [(time, rng.random()) for time in times]
    project.load(orders=Table("sold_at timestamp, price double", rows))
    project.test_sources(orders=[])
    project.tidegauge("suggest", "--write", at=CLOCK)
    again = [row for row in rows if row[0].date() == CLOCK.date() - dt.timedelta(1)]
    project.load(orders=Table("sold_at timestamp, price double", rows + again))
    assert project.dbt("test", "--select", "test_name:metrics", at=CLOCK).said == [
        "WARN raw.orders: distinctness of rows (which a doubled load halves) is 0.5 on Tue 2024-03-12, under min (0.75)."
    ]


@once
@pytest.mark.without("dbt2", reason="the macro that breaks the parse here does not break its own")
def test_nothing_is_written_unless_the_project_still_parses(project):
    project.models(one="select 1 as i")
    project.write("models/more/two.sql", "select 2 as i")
    project.dbt("run")
    (project.folder / "models/more/schema.yml").mkdir()
    assert "schema.yml" in project.tidegauge("suggest", "--write", code=2).stderr
    (project.folder / "models/more/schema.yml").rmdir()

    own = project.write("models/more/schema.yml", "models:\n  - name: two\n")
    project.write(
        "macros/picky.sql",
        "{% macro generate_alias_name(custom, node) %}{{ exceptions.raise_compiler_error('picky')"
        " if node.name == 'two_volume' and var('tidegauge_record', true) else node.name }}{% endmacro %}",
    )
    assert "no file was changed" in project.tidegauge("suggest", "--write", code=2).stderr
    assert own.read_text() == "models:\n  - name: two\n"
    assert not (project.folder / "models/schema.yml").exists()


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
def test_a_version_keeps_its_models_tests():
    before = "models:\n  - name: orders\n    tests:\n      - old: {on: 'no'}\n    versions:\n      - v: 1\n      - v: 2\n"
    [model] = yaml.safe_load(with_tests(before, [([*ORDERS, "versions", ("v", 2)], NEW)]))["models"]
    assert model["versions"] == [{"v": 1}, {"v": 2, "data_tests": [*model["tests"], "new"]}]
