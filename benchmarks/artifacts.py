"""The Python side at scale: FeatureExtractor, `check --history` and the report's page."""

import copy
import datetime as dt
import json
import os
import random
import shutil
import time

from benchmarks.measure import paired, ratio, scratch, shell, show
from harness import CLOCK, declare
from tidegauge.artifacts.manifest import Manifest
from tidegauge.features import FeatureExtractor, PipelineRun
from tidegauge.gate.records import Records
from tidegauge.gate.streaks import Event
from tidegauge.gate.tracker import Tracker


def features():
    rng = random.Random(0)
    runs = [
        PipelineRun(
            str(i),
            f"p{i % 10}",
            CLOCK + dt.timedelta(minutes=i),
            rng.random(),
            "success",
            i,
            0,
            {"a": 0.1},
        )
        for i in range(100_000)
    ]
    seconds = paired(
        {n: lambda n=n: FeatureExtractor().fit_transform(runs[:n]) for n in (100_000, 10_000)}
    )
    return [
        ratio(
            "FeatureExtractor, 100,000 runs against 10,000", seconds, 100_000, 10_000, "at most 12"
        )
    ]


def check():
    """100 copies of a real run_results.json, each grown to 2,000 nodes."""
    rng = random.Random(0)
    with scratch() as project:
        project.models(m="select 1 as i")
        project.dbt("run")
        document = json.loads((project.folder / "target/run_results.json").read_text())
        files = []
        for i in range(101):
            one = copy.deepcopy(document)
            one["metadata"] |= {
                "invocation_id": str(i),
                "generated_at": str(CLOCK + dt.timedelta(i)),
            }
            one["results"] = [
                document["results"][0]
                | {"unique_id": f"model.shop.m{n}", "execution_time": 5 + rng.random()}
                for n in range(2000)
            ]
            files.append(
                project.write("now.json" if i == 100 else f"old/{i}.json", json.dumps(one))
            )

        def load():
            for file in files[:100]:
                with open(file) as opened:
                    json.load(opened)

        command = ("tidegauge", "check", "now.json", "--history", "old")
        seconds = paired({"check": shell(project, *command), "load": load}, 3)
        peak = os.wait4(project.start(*command).pid, 0)[2].ru_maxrss / 1024
    return [
        ratio("check --history against json.load", seconds, "check", "load", "at most 3"),
        ["its peak memory", f"{peak:.0f} MB", "", "under 500 MB"],
    ]


def report():
    from playwright.sync_api import sync_playwright

    with scratch() as project, sync_playwright() as playwright:
        days = """select date '2024-03-13' - cast(range as integer) as day,
        1000 + hash(range) % 300 as n from range(1, 200)"""
        dropped = f"select * from ({days}) where day < date '2024-03-12'"
        project.models(**{f"m{i}": dropped if i < 10 else days for i in range(500)})
        volume = [declare("volume", timestamp_column="day", count_column="n")]
        project.test_models(**dict.fromkeys((f"m{i}" for i in range(500)), volume))
        project.dbt("run", at=CLOCK)
        jobs = {
            "test": shell(project, "dbt", "test", at=CLOCK, code=1),
            "report": shell(project, "tidegauge", "report", at=CLOCK),
        }
        seconds = paired(jobs, 1)
        file = project.folder / "tidegauge-report.html"

        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page()
        start = time.perf_counter()
        page.goto(file.as_uri())
        page.wait_for_selector("canvas")
        page.fill("#search", "m499")
        page.wait_for_selector("article:not([hidden]) canvas")
        return [
            [
                "the report of 500 volume tests and 500 models",
                f"{file.stat().st_size / 1e6:.1f} MB",
                "",
                "under 10 MB",
            ],
            [
                "opening it, searching, and drawing the match",
                f"{time.perf_counter() - start:.1f} s",
                "",
                "within 3 s",
            ],
            ratio("writing it, against their dbt test", seconds, "report", "test", "at most 0.4"),
        ]


def incidents():
    """A seeded project of 2,500 models in a deep graph, each with a flagged test."""
    rng, nodes, events = random.Random(0), {}, []
    for n in range(2500):
        model, test = f"model.shop.m{n}", f"test.shop.t{n}"
        parents = [f"model.shop.m{rng.randrange(max(n - 50, 0), n)}" for _ in range(3) if n % 10]
        nodes[model] = {"depends_on": {"nodes": parents}}
        nodes[test] = {"depends_on": {"nodes": [model]}, "attached_node": model}
        days = [[day := rng.randrange(90), day]]
        events.append(Event(test, model, "build", "fail", 0, 0, days=days))
    exposures = {
        n: {"name": f"e{n}", "depends_on": {"nodes": [f"model.shop.m{n}"]}}
        for n in range(0, 2500, 25)
    }
    document = {"nodes": nodes, "exposures": exposures}
    seconds = paired({"find": lambda: Tracker(Manifest(document), Records(), events)})["find"]
    return [["gathering 5,000 nodes into incidents", f"{seconds:.2f} s", "", "under 1 s"]]


if __name__ == "__main__":
    show("The Python side", features() + check() + incidents() + report())
