import datetime as dt
import json
import random

import pytest

from harness import CLOCK, daily, declare
from tidegauge.judging import slow

pytestmark = pytest.mark.stand_in
DAY = dt.timedelta(1)


def model(project, rows=1000, nulls=0, bad=0):
    return (
        f"select i, case when i > {nulls} then 'x' end as name, i <= {bad} as bad"
        f" from {project.engine.integers(rows)}"
    )


def ingest(project, histories):
    """Give models earlier runs, a day apart, each as (seconds, rows)."""
    runs = [
        {
            "run_id": f"{name}-{i}",
            "pipeline_name": f"model.shop.{name}",
            "start_time": str(CLOCK - DAY * (len(history) - i)),
            "status": "success",
            "duration_seconds": seconds,
            "rows_processed": rows,
        }
        for name, history in histories.items()
        for i, (seconds, rows) in enumerate(history)
    ]
    project.tidegauge("ingest", project.write("runs.json", json.dumps(runs)))


@pytest.mark.real_dbt
def test_data_faults_fail_until_repaired(project):
    faults = {
        "halved": {"rows": 500},
        "doubled": {"rows": 2000},
        "nulls": {"nulls": 200},
        "rejects": {"bad": 100},
        "tuned": {"rows": 900},
        "untracked": {"nulls": 500},
    }
    more = {
        "tuned": {"limits": {"row_count_delta_pct": {"fail": 5}}},
        "untracked": {"null_columns": ["i"]},
    }
    project.test_models(
        **{
            name: [declare("run_anomaly", f"{name}_runs", rejected="bad", **more.get(name, {}))]
            for name in [*faults, "growing"]
        }
    )
    builds = iter(range(1, 9))

    def build(changes, *args, code=0):
        models = {name: model(project, **changes.get(name, {})) for name in faults}
        project.models(**models, growing=model(project, 100 * next(builds)))
        return project.dbt("build", *args, code=code)

    for _ in range(2):
        assert "warn" not in build({}).statuses.values()
    expected = [
        "FAIL doubled: 2,000 rows after this run, against 1,000 in the last good run; 100% more.",
        "FAIL halved: 500 rows after this run, against 1,000 in the last good run; 50% fewer.",
        "FAIL nulls: name is NULL in 20% of rows, against 0% in the last good run.",
        "FAIL rejects: 100 of 1,000 rows are rejected (10%), against 0% in the last good run.",
        "FAIL tuned: 900 rows after this run, against 1,000 in the last good run; 10% fewer.",
    ]

    def failures(run):
        return [line for line in run.said if line.startswith("FAIL")]

    assert failures(build(faults, "--store-failures", code=1)) == expected
    [(run_id, feature, value)] = project.rows(
        "select run_id, feature, value from {schema}_dbt_test__audit.halved_runs"
    )
    assert (feature, value) == ("row_count_delta_pct", -50)
    assert project.rows(
        f"select row_count_delta_pct from {{schema}}.tidegauge_run_features"
        f" where run_id = '{run_id}'"
    ) == [(-50,)]

    assert failures(project.dbt("retry", code=1)) == expected
    assert project.rows("select run_id from {schema}_dbt_test__audit.halved_runs") == [(run_id,)]
    assert failures(build(faults, code=1)) == expected
    assert failures(build({})) == []


@pytest.mark.core
def test_an_optional_column_hides_no_other_and_an_undone_acceptance_holds_no_more(project):
    def build(nulls, code, noisy=500, more=""):
        project.models(
            m=f"select case when i > 900 then 1 end as optional, case when i > {nulls} then 1 end as price,"
            f" case when i > {noisy} then 1 end as noisy{more} from {project.engine.integers(1000)}"
        )
        return [line for line in project.dbt("build", code=code).said if "learning" not in line]

    project.test_models(m=[declare("run_anomaly", "runs")])
    assert build(0, 0) == []
    assert build(0, 0, noisy=560) == []  # 6 points, which chance gives on so few rows
    failure = ["FAIL m: price is NULL in 80% of rows, against 0% in the last good run."]
    assert build(800, 1) == build(800, 1) == failure
    note = project.tidegauge("accept").stdout.split()[-1]
    assert build(800, 0) == []
    project.tidegauge("accept", "--undo", note)
    assert build(800, 1) == failure
    assert build(0, 0) == []

    added = ", case when i > {} then 1 end as added".format
    assert (
        build(0, 0, more=added(1000)) == []
    )  # all NULL: a planted fault that a new column lets through
    assert build(0, 0, more=added(0)) == []
    assert build(0, 1, more=added(800)) == [failure[0].replace("price", "added")]


def test_a_slow_run_warns_and_the_command_agrees(project):
    rng = random.Random(5)
    durations = {
        "slow": [10, 11, 9, 10, 10, 50],
        "limited": [10, 11, 9, 10, 10, 50],
        "constant": [10, 10, 10, 10, 10, 50],
        "quick": [0.2, 0.21, 0.19, 0.2, 0.2, 0.5],
        "new": [1, 1, 50],
        **{
            f"random{i}": [rng.lognormvariate(2, 0.3) for _ in range(rng.randrange(3, 40))]
            + [rng.uniform(8, 30)]
            for i in range(16)
        },
        **{
            f"jumpy{i}": [
                rng.lognormvariate(2, 0.1) * (rng.choice([3, 9]) if jumps else 1)
                for jumps in rng.choices([True, False], [1, 2], k=12)
                for _ in range(rng.randrange(1, 6))
            ]
            for i in range(8)
        },
    }
    limits = {"limited": {"duration_z": {"warn": 3, "fail": 6}}}
    project.models(**dict.fromkeys(durations, model(project)))
    project.test_models(
        **{
            name: [declare("run_anomaly", name + "_runs", limits=limits.get(name))]
            for name in durations
        }
    )
    project.dbt("run", tidegauge_record=False)
    ingest(project, {name: [(s, 1000) for s in listed] for name, listed in durations.items()})

    run = project.dbt("test", code=1)
    assert [run.statuses[f"{name}_runs"] for name in list(durations)[:5]] == [
        "warn",
        "fail",
        "warn",
        "pass",
        "pass",
    ]
    assert run.about("slow") == [
        "WARN slow: the run took 50.0 s, against a usual 10.0 s (duration_z 56.6)."
    ]
    python = {
        name: slow.judge(s[-1], s[:-1], slow.Limits())
        for name, s in durations.items()
        if name != "limited"
    }
    assert {
        name: run.about(name)[0] for name in python if run.statuses[f"{name}_runs"] == "warn"
    } == {name: f"WARN {name}: {verdict[1]}" for name, verdict in python.items() if verdict}
    assert 3 < sum(map(bool, python.values())) < 25


@pytest.mark.without("dbt2", reason="the model is slowed by Jinja, which dbt 2 does not time")
def test_under_build_the_hook_and_check_judge_the_duration(project):
    spin = "{% for i in range(600) if execute %}{% for j in range(99999) %}{% endfor %}{% endfor %}"
    project.models(slow=spin + model(project), was_slow=model(project))
    limits = {"duration_z": {"fail": "{{ var('z', 6) }}"}}
    project.test_models(
        **{
            name: [declare("run_anomaly", f"{name}_runs", limits=limits)]
            for name in ("slow", "was_slow")
        }
    )
    quick = [(0.01 * n, 1000) for n in (1, 2, 1, 2, 1)]
    leisurely = [(seconds, 1000) for seconds in (100, 110, 100, 110, 100, 5000)]
    ingest(project, {"slow": quick, "was_slow": leisurely})

    run = project.dbt("build")
    assert run.about("was_slow") == []
    [line] = run.about("slow")
    assert line.startswith("FAIL slow: the run took ") and "against a usual 0.0 s" in line
    assert "FAIL model slow\n     slow: the run took" in project.tidegauge("check", code=1).stdout
    assert "\nWARN model slow\n" in project.tidegauge("check", "--vars", "{z: 100000}").stdout


@pytest.mark.real_dbt
def test_a_failed_run_fails_and_a_skipped_one_is_no_history(project):
    project.models(parent=model(project), child="select * from {{ ref('parent') }}")
    project.test_models(
        **{name: [declare("run_anomaly", f"{name}_runs")] for name in ("parent", "child")}
    )
    project.dbt("run")
    # In a hook, since Spark drops the old table before it tries the model's own SQL.
    project.models(parent="{{ config(pre_hook='select no_such_column') }}" + model(project))
    project.dbt("run", code=1)
    run = project.dbt("test", code=1)
    assert run.statuses == {"parent_runs": "fail", "child_runs": "pass"}
    assert run.about("parent")[0] == "FAIL parent: its latest run failed."
    assert project.rows(
        "select pipeline_name, status from {schema}.tidegauge_runs order by 1, 2"
    ) == [
        ("model.shop.child", "success"),
        ("model.shop.parent", "failed"),
        ("model.shop.parent", "success"),
    ]


def test_a_weekly_pattern_and_a_full_refresh_are_no_faults(project):
    wednesdays = [
        (99, 300 if (CLOCK - DAY * back).weekday() == 2 else 1000) for back in range(27, 0, -1)
    ]
    ingest(project, {"weekly": wednesdays, "missing": wednesdays, "rebuilt": [(99, 9000)] * 5})
    incremental = "{{ config(materialized='incremental') }}"
    project.models(
        weekly=model(project, 300),
        missing=model(project, 150),
        rebuilt=incremental + model(project),
    )
    project.test_models(
        **{
            name: [declare("run_anomaly", f"{name}_runs")]
            for name in ("weekly", "missing", "rebuilt")
        }
    )
    run = project.dbt("build", "--full-refresh", at=CLOCK, code=1)
    assert [run.statuses[f"{name}_runs"] for name in ("weekly", "missing", "rebuilt")] == [
        "pass",
        "fail",
        "pass",
    ]
    assert run.about("rebuilt") == [
        "NOTE rebuilt: a full refresh, so not judged against its ordinary runs."
    ]


def test_one_odd_run_does_not_make_the_ordinary_ones_after_it_fail(project):
    backs = range(41, 0, -1)
    histories = {
        # Wednesdays are quiet. Today's is less so, which warns.
        "weekly": [(99, 300 if back % 7 == 0 else 1000) for back in backs],
        # Two halved Tuesdays are no pattern, and do not excuse a doubled Wednesday.
        "flat": [(99, 500 if back in (8, 15) else 1000) for back in backs],
    }
    ingest(project, histories)
    project.test_models(**{name: [declare("run_anomaly", f"{name}_runs")] for name in histories})
    project.models(weekly=model(project, 500), flat=model(project, 2000))
    assert project.dbt("build", at=CLOCK, code=1).said == [
        "FAIL flat: 2,000 rows after this run, against 1,000 in the last good run; 100% more.",
        "WARN weekly: 500 rows after this run, against 1,000 in the last good run; 50% fewer,"
        " where this weekday usually has about 300.",
    ]
    project.models(weekly=model(project), flat=model(project))
    assert project.dbt("build", at=CLOCK + DAY).said == []


def test_a_wrong_limit_is_named(project):
    project.models(m="select 1 as i")
    project.test_models(
        m=[
            declare("run_anomaly", "feature", limits={"duration": {"warn": 3}}),
            declare("run_anomaly", "level", limits={"duration_z": {"error": 3}}),
        ]
    )
    results = project.dbt("build", code=1).results
    assert (
        "each key of limits must be duration_seconds, duration_z," in results["feature"]["message"]
    )
    assert (
        'each key of limits.duration_z must be warn or fail; got "error"'
        in results["level"]["message"]
    )


def test_a_slowdown_stays_flagged_until_it_is_accepted(project):
    usual = [(0.6 + i % 3 / 100, 1000) for i in range(30)]
    slower = [(20, 1000), (39, 1000), (51, 1000)]
    histories = {f"m{i}": usual + slower[:i] for i in (1, 2, 3)}
    project.models(**dict.fromkeys(histories, model(project)))
    project.test_models(**{name: [declare("run_anomaly", f"{name}_runs")] for name in histories})
    project.dbt("run", tidegauge_record=False)
    ingest(project, histories)
    said = project.dbt("test", at=CLOCK).said
    assert [line.partition(" (")[0] for line in said] == [
        f"WARN m{i}: the run took {seconds}.0 s, against a usual 0.6 s"
        for i, (seconds, _) in enumerate(slower, 1)
    ]
    project.tidegauge("accept", "-s", "m3", at=CLOCK)
    statuses = project.dbt("test", at=CLOCK).statuses
    assert statuses == {"m1_runs": "warn", "m2_runs": "warn", "m3_runs": "pass"}


def test_limits_in_percent_and_a_model_that_is_always_empty(project):
    tests = {
        "points": {"limits": {"null_rate_delta": {"warn": 5}}},
        "percent": {"limits": {"row_count_delta_pct": {"fail": "25%"}}},
        "empty": {},
    }
    project.test_models(**{n: [declare("run_anomaly", f"{n}_runs", **a)] for n, a in tests.items()})
    ingest(project, {"percent": [(99, 1000)] * 5, "empty": [(99, 0)] * 5})
    project.models(
        points=model(project), percent=model(project, 990), empty=model(project) + " where 1 = 0"
    )
    run = project.dbt("build", at=CLOCK, code=1)
    assert run.statuses["percent_runs"] == "pass"
    assert run.said == ["NOTE empty: it is empty, so its rows and NULLs were not judged."]
    assert "warn must be a share of at most 1" in run.results["points_runs"]["message"]


@pytest.mark.real_dbt
@pytest.mark.only("duckdb", reason="each adapter builds batches in its own way")
def test_a_microbatch_models_count_is_stored_on_its_own_run(project):
    config = (
        "{{ config(materialized='incremental', incremental_strategy='microbatch',"
        " event_time='created_at', begin='2024-03-12', batch_size='day') }}"
    )
    project.test_models(orders=[declare("run_anomaly", "runs")])
    days = ("--event-time-start", "2024-03-12", "--event-time-end", "2024-03-13")
    for rows in 400, 400, 400, 80, 400:
        project.models(orders=config + project.engine.select(daily([rows])))
        project.dbt("build", *days, code=int(rows == 80))
    assert project.rows(
        "select m.rows_processed, level from {schema}.tidegauge_runs r"
        " join {schema}.tidegauge_run_measures m using (run_id) order by start_time"
    ) == [(400, "pass")] * 3 + [(80, "fail"), (400, "pass")]
