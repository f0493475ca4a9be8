import datetime as dt

import yaml

from harness import CLOCK, Table


def test_what_is_suggested_passes(project):
    rows = [
        (
            i,
            f"INV-{i:05}",
            i + (i > 50),
            None if i % 10 == 0 else "x",
            i % 9 - 2.5,
            CLOCK - dt.timedelta(hours=3 * i),
            "1990-01-01",
        )
        for i in range(1, 200)
    ]
    columns = {
        "id": "bigint",
        "Invoice: no": "text",
        "holed_id": "integer",
        "note": "text",
        "amount": "double",
        "loaded_at": "timestamp",
        "born": "date",
    }
    project.load(stale=Table("created_at date", [f"2020-01-{day:02}" for day in range(1, 30)]))
    project.test_sources(stale=[])
    project.models(orders=Table(columns, rows), empty=Table("i integer", []))
    project.dbt("run")
    project.models(unbuilt="select 1 as i")

    done = project.tidegauge("suggest", at=CLOCK)
    suggested = yaml.safe_load(done.stdout)
    [orders] = suggested["models"]
    tests = {
        name: body["arguments"] for test in orders["data_tests"] for name, body in test.items()
    }
    assert tests["tidegauge.volume"] == {"timestamp_column": "loaded_at"}
    assert tests["tidegauge.freshness"]["warn_after"] == "2 days"
    checks = tests["tidegauge.metrics"]["checks"]
    assert {"metric": "uniqueness", "column": "id", "min": 1} in checks
    assert {"metric": "completeness", "column": "note", "min": 0.82} in checks
    assert {"metric": "maximum", "column": "amount", "max": 20} in checks
    assert [column["name"] for column in orders["columns"]] == ["id", "Invoice: no", "loaded_at"]
    assert "# it counts up from 1 to 199" in done.stdout
    for left_out in (
        "sequence_gaps on orders.holed_id",
        "freshness on raw.stale.created_at",
        "empty",
        "unbuilt",
    ):
        assert f"{left_out} is left out" in done.stderr

    project.write(
        "models/sources.yml",
        done.stdout.replace("- name: raw\n", f"- name: raw\n    schema: {project.schema}\n"),
    )
    assert list(project.dbt("test", at=CLOCK).statuses.values()) == ["pass"] * 8
