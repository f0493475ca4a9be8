import csv
import datetime as dt

import pytest

from harness import CLOCK, ONCE, Table, declare
from harness.diffing import UNIQUE, as_json, built, diff

pytestmark = pytest.mark.stand_in
COLUMNS = "id integer, region text, revenue double"
ROWS = [(i, ["canada", "chile"][i % 2], 10) for i in range(100)]
TIMED = "id integer, ts timestamp, n integer"
BY_TIME = {**UNIQUE, "config": {"event_time": "ts"}}
BY_REGION = {
    **UNIQUE,
    "data_tests": [declare("volume", timestamp_column="at", segments=["region"])],
}
DAYS = [(i, CLOCK - dt.timedelta(i, hours=1), 1) for i in range(100)]


def messages(found):
    return {name: model["message"].removeprefix(f"{name}: ") for name, model in found.items()}


@pytest.mark.core
def test_it_says_what_changed_in_each_model(project):
    full, cut = Table(COLUMNS, ROWS), [(i, at, 9.4 if at == "canada" else 10) for i, at, _ in ROWS]
    timed = [(i, CLOCK - dt.timedelta(hours=6 * i), 1) for i in range(40)]
    pairs = {
        "orders": (full, Table(COLUMNS, cut)),
        "shuffled": (full, Table("revenue double, region text, id integer", [(10 + 2e-15, at, i) for i, at, _ in ROWS])),
        "keyless": (full, Table(COLUMNS, [*ROWS[1:], ROWS[1], ROWS[1]])),
        "repeated": (full, Table(COLUMNS, [*ROWS, ROWS[0]])),
        "reshaped": (full, Table("id integer, revenue integer, note text", [(i, 10, "x") for i in range(100)])),
        "emptied": (full, Table(COLUMNS, [])),
        "unplaced": tuple(Table(COLUMNS, [(i, at if i % 2 else None, n) for i, at, n in rows]) for rows in (ROWS, cut)),
        "mixed": tuple(Table(COLUMNS, [(i, at if i % 4 else None, n) for i, at, n in rows]) for rows in (ROWS, cut)),
        "traded": (full, Table(COLUMNS, [(0, "chile", 10), (1, "canada", 10), *ROWS[2:]])),
        "rekeyed": (Table("id integer", [1, 2]), Table("id integer", [1, 3])),
        "behind": (Table("id integer, t timestamp, n integer", timed[5:]), Table("id integer, t timestamp, n integer", timed)),
    }  # fmt: skip
    keyed = {name: UNIQUE for name in pairs if name != "keyless"}
    keyed |= dict.fromkeys(["orders", "unplaced", "mixed"], BY_REGION)
    keyed["behind"] = {**UNIQUE, "config": {"event_time": "t"}}
    built(project, {"fresh": (None, full), **pairs}, keyed)
    board = {
        "name": "board",
        "type": "dashboard",
        "owner": {"name": "x"},
        "depends_on": ["ref('orders')"],
    }
    project.write("models/exposures.yml", {"exposures": [board]})
    found = as_json(project)
    reshaped = found.pop("reshaped")
    assert {(one["name"], one["change"]) for one in reshaped["columns"]} == {
        ("revenue", "retyped"), ("note", "added"), ("region", "dropped")
    }  # fmt: skip
    assert {name: model["message"] for name, model in found.items()} == {
        "orders": "orders: 100 rows, as before. revenue changed in 50 (50%), all with region = canada; its sum is 3.0% lower. It reaches board.",
        "shuffled": "shuffled: 100 rows, as before.",
        "keyless": "keyless: 101 rows, where there were 100; 2 added and 1 removed. "
        "The sum of revenue is 1.0% higher. Rows were compared whole, because it declares no key.",
        "repeated": "repeated: 101 rows, where there were 100; 1 added. The sum of revenue is 1.0% higher."
        " Rows were compared whole, because its key id repeats.",
        "emptied": "emptied: 0 rows, where there were 100; 100 removed.",
        "behind": "behind: 34 rows, as before. Left out as too new: 6 rows here and 1 in production, from its newest time, on 2024-03-12.",
        "fresh": "fresh: new, with 100 rows.",
        "unplaced": "unplaced: 100 rows, as before. revenue changed in 50 (50%), all with region = NULL; its sum is 3.0% lower.",
        "mixed": "mixed: 100 rows, as before. revenue changed in 50 (50%); its sum is 3.0% lower.",
        "traded": "traded: 100 rows, as before. region changed in 2 (2.0%).",
        "rekeyed": "rekeyed: 2 rows, as before; 1 added and 1 removed.",
    }  # fmt: skip
    assert found["orders"]["columns"] == [
        {"name": "revenue", "change": "values", "changed_rows": 50, "sum_before": 1000, "sum_after": pytest.approx(970)}
    ]  # fmt: skip
    said = diff(project, "-s", "orders", "shuffled", "--examples", "--fail-on-change", code=1)
    lines = said.stdout.splitlines()
    assert lines[1].startswith("  id = 0: revenue = 9.4") and lines[-1] == "Unchanged: shuffled."
    assert "[2/2]" in said.stderr
    left_out = diff(project, "-s", "orders", "--exclude-column", "Revenue", "--fail-on-change")
    assert left_out.stdout == "Unchanged: orders.\n"


def test_only_what_production_could_not_have_had_is_left_out(project):
    future = [(200 + i, CLOCK + dt.timedelta(1 + i), 1) for i in range(5)]
    close = [(i, CLOCK - dt.timedelta(hours=1, microseconds=1000 * (i + 1)), 1) for i in range(3)]
    pairs = {
        "recent": (DAYS, DAYS[:4]),
        "stalled": (DAYS, DAYS[67:]),
        "planned": (DAYS + future, DAYS + [(i, at, 2) for i, at, _ in future]),
        "timeless": ([*DAYS, (900, None, 1)], DAYS),
        "close": (close, [close[0], (*close[1][:2], 2), close[2]]),
        "one_day": (DAYS[:1], [(*DAYS[0][:2], 2)]),
        "ahead": (DAYS[2:], DAYS),
        "short": (DAYS, DAYS[1:]),
    }
    tables = {name: tuple(Table(TIMED, rows) for rows in pair) for name, pair in pairs.items()}
    built(project, tables, dict.fromkeys(pairs, BY_TIME))
    found = as_json(project)
    assert {
        name: (model["status"], model["rows"]["removed"], model["rows"]["changed"])
        for name, model in found.items()
    } == {
        "recent": ("changed", 96, 0),
        "stalled": ("changed", 66, 0),
        "planned": ("changed", 0, 5),
        "timeless": ("changed", 1, 0),
        "close": ("changed", 0, 1),
        "one_day": ("not_compared", None, None),
        "ahead": ("same", 0, 0),
        "short": ("changed", 0, 0),
    }
    assert found["stalled"]["left_out"] == {"before": 1, "after": 0, "since": "2024-03-13"}
    diff(project, "-s", "recent", "--fail-on-change", code=1)
    headline, unchanged = diff(project, "-s", "ahead", "--fail-on-change").stdout.splitlines()
    assert headline.startswith("Production was built on ") and "may have moved since" in headline
    assert unchanged == "Unchanged: ahead (left out as too new: 3 rows here and 1 in production)."


@pytest.mark.core
def test_keys_renames_and_sums(project):
    def edited(rows, count, value):
        return [(*row[:-1], value) if at < count else row for at, row in enumerate(rows)]

    keyless = [*ROWS[:97], *[(None, "peru", n) for n in (1, 2, 2)]]
    mart = [(dt.date(2024, 1, 1 + i // 4), i % 4, 7, 1.5) for i in range(40)]
    by_day = "day date, shop integer, orders integer, revenue double"
    noisy = [("a", 0.1 + 0.2), ("a", 0.1 + 0.2), ("a", 7.5)]
    sparse = [(i, "a", None if i > 4 else 10) for i in range(30)]
    full, renamed = Table(COLUMNS, ROWS), COLUMNS.replace("revenue", "amount")
    pairs = {
        "null_keys": (Table(COLUMNS, keyless), Table(COLUMNS, edited(keyless, 5, 20))),
        "renamed": (full, Table(renamed, edited(ROWS, 10, 0))),
        "replaced": (Table(COLUMNS, sparse), Table(renamed, edited(sparse, 5, 1))),
        "new_key": (Table(COLUMNS.replace("id", "nr"), ROWS), full),
        "mart": (Table(by_day, mart), Table(by_day, edited(mart, 40, 3))),
        "guessed": (full, Table(COLUMNS, edited(ROWS, 1, 20))),
        "pruned": (full, Table(COLUMNS, edited(ROWS[:40], 4, 20))),
        "big": tuple(Table("id integer, n double", [(1, n), (2, n * 1000)]) for n in (123456789012.0, 123456789013.0)),
        "tiny": tuple(Table("id integer, n double", [(1, n)]) for n in (1e-15, 2e-15)),
        "noisy": tuple(Table("kind text, n double", rows) for rows in (noisy, edited(noisy, 1, 0.3))),
    }  # fmt: skip
    built(
        project, pairs, {name: UNIQUE for name in pairs if name not in ("mart", "guessed", "noisy")}
    )
    found = as_json(project)
    assert messages(found) == {
        "null_keys": "100 rows, as before. revenue changed in 5 (5.0%); its sum is 5.2% higher in the rows that both have."
        " 3 rows have no key, and were compared whole.",
        "renamed": "100 rows, as before. amount was renamed from revenue, and changed in 10 (10%); its sum is 10% lower.",
        "replaced": "30 rows, as before. amount is new. revenue is gone.",
        "new_key": "100 rows, as before. id was renamed from nr.",
        "mart": "40 rows, as before. revenue changed in 40 (100%); its sum is 100% higher."
        " Rows were matched by day and shop, because it declares no key.",
        "guessed": "100 rows, as before. revenue changed in 1 (1.0%); its sum is 1.0% higher."
        " Rows were matched by id, because it declares no key.",
        "pruned": "40 rows, where there were 100; 60 removed. revenue changed in 4 (10%); its sum is 10% higher in the rows that both have.",
        "big": "2 rows, as before. n changed in 2 (100%); its sum is under 0.1% higher.",
        "tiny": "1 row, as before. n changed in 1 (100%); its sum is 100% higher.",
        "noisy": "3 rows, as before.",
    }  # fmt: skip
    assert found["renamed"]["columns"] == [
        {"name": "amount", "old_name": "revenue", "change": "renamed", "changed_rows": 10, "sum_before": 1000, "sum_after": 900}
    ]  # fmt: skip


@pytest.mark.core
def test_where_tolerance_and_rows(project):
    kinds = "id integer, ts timestamp, price decimal(9,3), rate double, n bigint, note text"
    old = [(i, at, 1, 1000, 2**60, "plain") for i, at, _ in DAYS[:20]]
    new = [(i, at, 1.001, 1000.001, 2**60, "plain") for i, at, _ in DAYS[:5]]
    new[1:3] = [
        (1, DAYS[1][1], -1, 1000, 2**60 + 1, "=1+1"),
        (99, DAYS[2][1], 1, 1000, 0, 'a,"b"\nc'),
    ]
    twins = "kind text, n double"
    pairs = {
        "orders": (Table(kinds, old), Table(kinds, new)),
        "twins": (Table(twins, [("a", 1), ("a", 500)]), Table(twins, [("a", 500.4), ("a", 1.0005)])),
    }  # fmt: skip
    built(project, pairs, {"orders": UNIQUE})
    where = "--where", "extract(day from ts) >= 9 and extract(month from ts) = 3 -- a comment"
    stale = project.write("out/twins.csv", "an earlier run's")

    found = as_json(project, *where, "--tolerance", "0.001", "--rows", "out")
    assert found["orders"]["rows"] == {"before": 5, "after": 5, "added": 1, "removed": 1, "changed": 1}  # fmt: skip
    assert [column["name"] for column in found["orders"]["columns"]] == ["price", "n", "note"]
    assert "It lacks a column of --where" in found["twins"]["message"]
    assert found["twins"]["rows"]["changed"] == 1 and "500.4" in stale.read_text()
    with open(project.folder / "out/orders.csv", newline="") as file:
        changed, removed, added = csv.DictReader(file)
    assert list(changed)[:5] == ["change", "changed_columns", "id", "ts_before", "ts_after"]
    assert [changed[name] for name in ("change", "changed_columns", "id", "note_before", "note_after")] == [
        "changed", "price, n, note", "1", "plain", "'=1+1"
    ]  # fmt: skip
    assert float(changed["price_after"]) == -1
    assert (removed["change"], removed["id"], removed["note_after"]) == ("removed", "2", "")
    assert (added["change"], added["id"], added["note_after"]) == ("added", "99", 'a,"b"\nc')

    said = diff(project, "-s", "twins", "--tolerance", "0.1%", "--rows", "out", "--fail-on-change")
    assert (
        said.stdout == "Numbers that differ by up to 0.1% count as the same.\nUnchanged: twins.\n"
    )
    assert not stale.exists()


def test_a_wrong_option_is_named(project):
    days = Table(TIMED, DAYS)
    built(project, {"days": (days, Table(TIMED, DAYS[1:])), "other": (days, Table("id integer", [1]))}, {})  # fmt: skip

    def refusal(*args):
        return diff(project, *args, code=2).stderr.splitlines()[-1]

    for text in "-1", "much", "nan", "100%":
        assert "--tolerance: must be an amount such as 0.001" in refusal(f"--tolerance={text}")
    for text in "n >", "n > 1; select 1", "n > 1) or (true", "":
        assert "--where must be one SQL condition" in refusal("--where", text)
    assert "--where names no column" in refusal("--where", "1 = 1")
    assert "no compared model has all of its columns (n, tz)" in refusal("--where", "n > tz")
    assert "days could not be compared under --where: " in refusal("--where", "nothing_like(n)")
    assert "--select dayz matches no model" in refusal("-s", "dayz")
    assert "filtered nothing" in diff(project, "-s", "other", "--where", "n > 1").stderr
    empty = diff(project, "-s", "days", "--where", "n > 1", "--fail-on-change", code=1).stdout
    assert "days: not compared, because none of its rows meets --where." in empty


def test_a_missing_state_is_not_taken_for_the_folder_above_it(project):
    built(project, {"orders": ("select 1 as id", "select 2 as id")}, {})
    refusal = project.tidegauge("diff", "--state", "target/prod", code=2).stderr
    assert "target/prod holds no manifest.json" in refusal


def test_no_value_is_shown_unless_it_is_asked_for(project):
    people = "id integer, email text, spent double"
    rows = [(i, f"p{i % 30}@example.com", 10) for i in range(600)]
    raised = [(i, email, 11 if i % 30 == 7 else spent) for i, email, spent in rows]
    pairs = {
        "people": (Table(people, rows), Table(people, raised)),
        "boss": tuple(Table(people, [(1, "boss@example.com", pay)]) for pay in (81234, 95678)),
    }
    built(project, pairs, dict.fromkeys(pairs, UNIQUE))
    plain = diff(project, "--format", "json", "--rows", "out")
    assert [word for word in ("example.com", "81234", "95678") if word in plain.stdout + plain.stderr] == []  # fmt: skip
    boss = as_json(project, "--examples")["boss"]
    assert boss["columns"][0]["sum_after"] == 95678 and "(was 81234" in boss["examples"][0]


def test_what_was_not_built_is_listed(project):
    project.load(raw_orders=Table(COLUMNS, ROWS))
    project.test_sources(raw_orders=[])
    one = "select * from {{ source('raw', 'raw_orders') }}"
    child = "select * from {{ ref('broken') }}"
    built(project, {"broken": (one, one), "child": (child, child), "gone": (one, one), "unbuilt": (one, one)}, {})  # fmt: skip
    (project.folder / "models/gone.sql").unlink()
    project.models(
        broken=f"{one} where no_such_column", unbuilt="{{ config(alias='other') }}" + one
    )
    project.dbt("build", "--exclude", "unbuilt", code=1)
    heading, _, caveat, _, *lines = diff(project, "--format", "markdown", "--fail-on-change", code=1).stdout.splitlines()  # fmt: skip
    assert heading == "### tidegauge diff: 1 of 4 models changed, and 3 could not be compared"
    assert caveat.startswith("Production was built on ")
    assert sorted(lines) == [
        "- broken: not compared, because it failed to build.",
        "- child: not compared, because dbt skipped it.",
        "- gone: removed; production has 100 rows.",
        "- unbuilt: not compared, because this target has not built it.",
    ]
    assert "run `dbt build` first" in diff(project, "-s", "unbuilt", code=2).stderr


@pytest.mark.real_dbt
@pytest.mark.only("duckdb", reason=ONCE)
def test_a_fault_of_the_project_stops_it_at_once(project, monkeypatch):
    monkeypatch.setenv("ZONE", "UTC")
    project.configure(vars={"tidegauge_timezone": "{{ env_var('ZONE') }}"})
    built(project, {f"m{n}": ("select 1 as id", "select 2 as id") for n in range(11)}, {})
    monkeypatch.delenv("ZONE")
    said = diff(project, code=2)
    assert said.stdout == "" and "ZONE" in said.stderr and said.stderr.count("\n") == 1


@pytest.mark.real_dbt
@pytest.mark.only("postgres", reason="it needs two columns whose names differ only in case")
def test_columns_that_differ_only_in_case_are_both_compared(project):
    twins = 'select 1 as id, {} as "N", 5 as n'
    built(project, {"twins": (twins.format(1), twins.format(2))}, {"twins": UNIQUE})
    assert [column["name"] for column in as_json(project)["twins"]["columns"]] == ["N"]


@pytest.mark.core
@pytest.mark.only("bigquery", reason="only BigQuery can require a filter")
def test_a_required_partition_filter_is_sent(project):
    config = "{{ config(partition_by={'field': 'ts', 'data_type': 'datetime'}, require_partition_filter=true) }}"  # fmt: skip
    before, after = (config + project.engine.select(Table(TIMED, rows)) for rows in ([*DAYS, (900, None, 1)], DAYS[:90]))  # fmt: skip
    built(project, {"events": (before, after), "fresh": (None, after)}, {"events": BY_TIME})
    found = as_json(project)
    assert (found["events"]["rows"]["removed"], found["fresh"]["rows"]["added"]) == (11, 90)


@pytest.mark.only("duckdb", reason="its tables are written in DuckDB's own SQL")
def test_nested_types_a_broken_model_and_a_comment(project):
    nested = (
        "select range as id, {{'a': [range, {}]}} as s, '@x|<b>' || range % 2 as tag from range(50)"
    )
    view = "{{{{ config(materialized='view') }}}} select cast(v as integer) as id from (select '{}' as v from range(3))"
    pairs = {
        "nested": (nested.format(1), nested.format("1 + range % 2")),
        "lumped": tuple(
            f"select range % 2 as id, {n} as n from range(200000)" for n in ("range", "range + 1")
        ),
        "broken": (view.format(1), view.format("secret")),
    }
    by_tag = [declare("volume", timestamp_column="at", segments=["tag"])]
    built(project, pairs, {"nested": {**UNIQUE, "data_tests": by_tag}, "lumped": UNIQUE})
    assert "because its key id repeats" in diff(project, "-s", "lumped").stdout  # and is not joined
    said = diff(project, "-s", "nested", "broken", "--format", "markdown")
    assert said.stdout.splitlines() == [
        "### tidegauge diff: 1 of 2 models changed, and 1 could not be compared",
        "",
        r"- nested: 50 rows, as before. s changed in 25 (50%), all with tag = @&#8203;x\|&lt;b>1.",
        "- broken: not compared, because the warehouse refused a query (Conversion Error).",
    ]
    assert "secret" in said.stderr
    assert "nothing could be compared; broken: " in diff(project, "-s", "broken", code=2).stderr
    missing = project.tidegauge("diff", "--state", "models", code=2).stderr
    assert "models holds no manifest.json" in missing


@pytest.mark.real_dbt
def test_an_error_that_comes_while_rows_are_read_stops_only_its_model():
    from tidegauge.commands.diff import PROJECTS_FAULT

    assert not PROJECTS_FAULT.search("dbt: Compilation Error: Conversion Error: Could not convert")
    assert PROJECTS_FAULT.search("dbt: Compilation Error: 'cents' is undefined")


def test_a_comment_has_a_limit():
    from tidegauge.commands.diff import _as_markdown

    text = _as_markdown([{"status": "changed", "message": "é" * 500}] * 900)
    assert len(text.encode()) < 65536 and text.endswith("more lines; `--format json` has them all.")


def test_a_spreadsheet_runs_no_cell_and_a_cut_file_says_so(tmp_path, monkeypatch, capsys):
    from tidegauge.comparing import rows

    texts = ["=A1", "+1", "-1", "@x", "\t=A1", " =A1", "\r=A1"]
    column = {"name": "=name", "is_key": False, "is_number": False, "has_changed": True}
    listed = [["changed", f"\x1f=a\x1f={text}"] for text in texts]
    counts = {"added": 0, "removed": 0, "changed": 9}
    answer = {"node_id": "model.shop.m", "rows": counts, "listing": {"columns": [column], "rows": listed}}  # fmt: skip
    monkeypatch.setattr(rows, "MOST_ROWS", len(texts))
    rows.write_csv(answer, tmp_path)
    with open(tmp_path / "m.csv", newline="") as file:
        assert list(csv.reader(file)) == [
            ["change", "changed_columns", "'=name_before", "'=name_after"],
            *(["changed", "'=name", "a", f"'{text}"] for text in texts),
        ]
    assert "has the first 7 of the 9 rows that differ" in capsys.readouterr().err
