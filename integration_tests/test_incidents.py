"""One cause is one incident, with one id for as long as it is open."""

import datetime as dt
import json
from xml.etree import ElementTree

import pytest

from harness import CLOCK, ONCE, Table, daily, declare
from harness.engines import DBT_2

pytestmark = pytest.mark.stand_in
once = pytest.mark.only("duckdb", reason=ONCE)
VOLUME = {"timestamp_column": "created_at", "baseline": 100}
NOT_NULL = {"not_null": {"name": "filled", "arguments": {"column_name": "i"}}}


def checked(project, *args, code=1):
    return json.loads(project.tidegauge("check", "--format", "json", *args, code=code).stdout)


def names(ids):
    return [id_.split(".")[2] for id_ in ids]


@pytest.mark.parametrize(
    "beside",
    [
        pytest.param([declare("schema_changes")], id="beside ours"),
        pytest.param([], marks=pytest.mark.only("duckdb", "postgres", "redshift", reason="elsewhere the hook cannot ask for its rights, and leaves this to check"), id="alone"),
    ],
)  # fmt: skip
def test_an_id_lasts_while_its_incident_is_open(project, beside):
    """dbt's own test, of which only tidegauge_results knows."""
    project.test_sources(items=[NOT_NULL, *beside])

    def run(value):
        project.load(items=Table("i integer", [value]))
        project.dbt("test", at=CLOCK, code=int(value is None))

    run(None)
    [first] = checked(project)["incidents"]
    assert (first["node_id"], first["since"]) == ("source.shop.raw.items", "2024-03-13T12:00:00+00:00")  # fmt: skip
    project.tidegauge("ack", first["id"].upper(), "--by", "Ana", "--reason", "it's the feed")
    run(None)
    [second] = checked(project)["incidents"]
    assert (second["id"], second["ack"]["by"], second["ack"]["reason"]) == (first["id"], "Ana", "it's the feed")  # fmt: skip
    run(1)  # and no check sees it pass
    run(None)
    [third] = checked(project)["incidents"]
    assert (third["id"] != first["id"], third["ack"]) == (True, None)


def test_a_late_load_is_one_incident(project):
    project.load(orders=daily([100, 100, 100, 0]), shops=Table("i integer", [None]))
    project.test_sources(
        orders=[
            declare("volume", "z_volume", {"meta": {"owner": "Ana"}}, **VOLUME),
            declare("freshness", "z_fresh", timestamp_column="created_at", fail_after="1 day"),
        ],
        shops=[NOT_NULL],
    )
    project.models(
        stg="select * from {{ source('raw', 'orders') }}",
        hidden="{{ config(materialized='ephemeral') }} select * from {{ ref('stg') }}",
        a_mart="select * from {{ ref('hidden') }}",
        late="{{ config(group='money') }} select * from {{ ref('stg') }}",
    )
    earlier = {**VOLUME, "baseline": 200, "delay": "2 days"}
    project.test_models(
        stg=[declare("volume", "m_volume", **VOLUME)],
        a_mart=[declare("volume", "a_volume", **VOLUME)],
        late=[declare("volume", "late_volume", **earlier)],
    )
    board = {"name": "board", "type": "dashboard", "owner": {"name": "Bo"}, "depends_on": ["ref('a_mart')"]}  # fmt: skip
    project.write("models/more.yml", {"exposures": [board], "groups": [{"name": "money", "owner": {"name": "Cy"}}]})  # fmt: skip
    project.dbt("run", at=CLOCK)
    run = project.dbt("test", at=CLOCK, code=1)
    stale = "raw.orders: the newest created_at is Mon 2024-03-11 12:00, 2 days ago; fail_after is 24 hours."
    with_it = "With it: 3 more results flagged, on raw.orders, stg, a_mart."
    assert [line.split()[1] for line in run.said] == ["raw.orders:", "raw.orders:", "stg:", "late:", "a_mart:"]  # fmt: skip

    found = checked(project)
    assert [(i["level"], names(i["results"]), i["owners"], i["exposures"]) for i in found["incidents"]] == [
        ("fail", ["z_fresh", "z_volume", "m_volume", "a_volume"], ["Ana"], ["board"]),
        ("fail", ["filled"], [], []),
        ("fail", ["late_volume"], ["Cy"], []),
    ]  # fmt: skip
    [result] = [one for one in found["results"] if one["name"] == "late_volume"]
    values = {name: result["findings"][0][name] for name in ("bucket_start", "observed", "expected", "level")}  # fmt: skip
    assert (result["node_id"], values) == ("model.shop.late", {"bucket_start": "2024-03-10", "observed": 100, "expected": 200, "level": "fail"})  # fmt: skip

    id_ = found["incidents"][0]["id"]
    assert project.tidegauge("check", code=1).stdout.splitlines()[:5] == [
        f"INCIDENT {id_} (fail) {stale}",
        "     Open since Wed 2024-03-13 12:00 UTC.",
        "     Owned by Ana.",
        f"     {with_it}",
        "     It reaches board.",
    ]
    assert f"| **fail** {id_} | {stale} |" in project.tidegauge("check", "--format", "markdown", code=1).stdout  # fmt: skip
    suite = ElementTree.fromstring(project.tidegauge("check", "--format", "junit", code=1).stdout)
    assert next(suite.iter("property")).get("value").startswith(f"{id_} (fail) {stale} Open since")

    project.dbt("build", at=CLOCK + dt.timedelta(hours=1), code=1)
    [again, _] = checked(project)["incidents"]
    assert (again["id"], len(again["results"])) == (id_, 8)
    assert (
        "no open incident has the id 0123abcd"
        in project.tidegauge("ack", "0123abcd", code=2).stderr
    )


@pytest.mark.real_dbt
@once
@pytest.mark.without("dbt2", reason="the preview has no `dbt source freshness`")
def test_a_failed_model_and_a_stale_source(project):
    project.load(orders=daily([1]))
    fresh = {"loaded_at_field": "created_at", "freshness": {"error_after": {"count": 1, "period": "day"}}}  # fmt: skip
    source = {
        "name": "raw",
        "schema": project.schema,
        "tables": [{"name": "orders", "config": fresh}],
    }
    project.write("models/sources.yml", {"sources": [source]})
    project.models(
        fed="select no_such_column from {{ source('raw', 'orders') }}",
        broken="select no_such_column",
        below="select * from {{ ref('broken') }}",
    )
    ids = []
    for _ in range(2):
        project.dbt("source", "freshness", code=1)
        project.dbt("run", code=1)
        found = checked(project)["incidents"]
        assert [i["results"] for i in found] == [
            ["model.shop.broken", "model.shop.below"],
            ["source.shop.raw.orders", "model.shop.fed"],
        ]
        ids.append([incident["id"] for incident in found])
    assert ids[0] == ids[1]


@pytest.mark.core
def test_a_change_in_a_macro_is_named_and_the_project_is_not_parsed(project):
    """The time and the id that `stamped` compiles differ on every run."""
    project.models(
        stg="select {{ amount() }} as i",
        stamped="select i from {{ ref('stg') }} -- {{ run_started_at }} {{ invocation_id }}\n",
    )
    project.test_models(
        stamped=[declare("metrics", "sums", checks=[{"metric": "sum", "column": "i", "max": 5}])]
    )
    for day, amount in enumerate([1, 100]):
        project.write("macros/m.sql", f"{{% macro amount() %}}{amount}{{% endmacro %}}")
        if DBT_2:  # it shows a hook no compiled SQL
            project.models(stg=f"select {amount} as i")
        project.dbt("build", at=CLOCK + dt.timedelta(day), code=day)
    project.models(unparsable="{{ ref('absent') }}")
    [incident] = checked(project, "--open")["incidents"]
    assert incident["changes"] == [{"node_id": "model.shop.stg", "kind": "sql", "at": "2024-03-14T12:00:00+00:00"}]  # fmt: skip
    said = "The SQL of stg changed just before, on Thu 2024-03-14 12:00 UTC."
    assert f"    {said}\n" in project.tidegauge("notify", "--dry-run").stdout
    project.tidegauge("report")
    page = (project.folder / "tidegauge-report.html").read_text()
    assert said in page and '"columns":[[1,100],' in page


@once
def test_a_folder_of_results_gives_ids_too(project):
    """The first success is on no rows, so it ends nothing."""
    ids = []
    for number, status in enumerate(["error", "success", "error", "success", "error"]):
        about = {"dbt_schema_version": "x/run-results/v6.json", "invocation_id": str(number)}
        about["generated_at"] = str(CLOCK + dt.timedelta(number))
        results = [{"unique_id": "model.shop.m", "status": status}]
        document = {"metadata": about, "results": results, "args": {"empty": number == 1}}
        file = project.write(f"old/{number}.json", json.dumps(document))
        found = checked(project, file, "--history", "old", code=int(status == "error"))
        ids += [incident["id"] for incident in found["incidents"]]
    assert ids[0] == ids[1] != ids[2]
