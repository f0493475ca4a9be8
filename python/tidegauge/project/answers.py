"""What the macros answer under `dbt compile` (macros/checks/answer.sql)."""

import hashlib
import json
import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from tidegauge.artifacts.files import from_json
from tidegauge.artifacts.invocation import name_of, results_in, status_of
from tidegauge.project import process
from tidegauge.project.declared import Declared
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.errors import CannotRun

MOST_BROKEN = 25
MARK = "-- tidegauge answer "


def read(target: Path) -> list[Json]:
    """The manifest has them all. When dbt stops early, the files that it compiled have some."""
    manifest = target / "manifest.json"
    nodes = json.loads(manifest.read_bytes())["nodes"].values() if manifest.is_file() else []
    texts = [node["compiled_code"] for node in nodes if node.get("compiled_code")]
    if not any(MARK in text for text in texts):
        texts = [file.read_text(encoding="utf-8") for file in (target / "compiled").rglob("*.sql")]
    # dbt puts an ephemeral model's SQL before it, on the same line.
    found = (re.search(rf"(?:^|\) *){MARK}(.*)", text, re.MULTILINE) for text in texts)
    return [json.loads(answer[1]) for answer in found if answer]


def ask(
    project: Project,
    kinds: list[str],
    task: dict[str, object],
    env: Mapping[str, str],
    done: Collection[str] = (),
) -> dict[str, Declared]:
    """Each selected test's answer to the task, by id, but for those `done`. dbt stops at a test
    that is broken, so that one answers with its error, and the rest are asked again."""
    selectors = [
        f"{selector}test_name:{kind}"
        for selector in [f"{word}," for word in project.selectors] or [""]
        for kind in kinds
    ]
    args = ["compile", *project.in_project(), "--indirect-selection", "eager", "--select"]
    target = project.private / "target"
    answers: dict[str, Declared] = {}
    for _ in range(MOST_BROKEN + 1):
        shutil.rmtree(target / "compiled", ignore_errors=True)
        for name in "manifest.json", "run_results.json":
            (target / name).unlink(missing_ok=True)
        skipped = [hashlib.md5(id_.encode()).hexdigest()[:10] for id_ in [*done, *answers]]
        asked = json.dumps(
            {**task, "kinds": kinds, "done": skipped}, default=str, separators=(",", ":")
        )
        try:
            project.run([*args, *selectors], {**env, "TIDEGAUGE_TASK": asked})
        except process.DbtFailed as failure:
            answers |= _of_tests(target)
            answers |= _broken(project, failure, [*done, *answers])
        else:
            return answers | _of_tests(target)
    last = list(answers.values())[-1]
    raise CannotRun(f"over {MOST_BROKEN} tests are broken; the last with {last.broken}")


def _of_tests(target: Path) -> dict[str, Declared]:
    return {one["id"]: from_json(Declared, one | {"name": one["test"]}) for one in read(target)}


def failed_nodes(target: Path, failure: process.DbtFailed) -> dict[str, process.DbtFailed]:
    """Why each node failed to compile, by its name. dbt 2 goes on past them and names each in its
    results; dbt-core names one, in its log."""
    failures = {
        name_of(result["unique_id"]): process.DbtFailed(result.get("message") or failure.error)
        for result in results_in(target / "run_results.json")
        if status_of(result) == "error"
    }
    named = re.findall(r"Error in (?:test|model) (.+?) \(", failure.error)
    return failures | dict.fromkeys(named, failure)


def _broken(
    project: Project, failure: process.DbtFailed, done: Collection[str]
) -> dict[str, Declared]:
    """The answers for the tests that failed to compile. Any other failure is raised again."""
    failures = failed_nodes(project.private / "target", failure)
    if not failures or re.search(r"(Compilation|Jinja) ?Error.*? tidegauge: ", failure.error):
        raise failure
    broken = {}
    for id_, node in project.manifest().our_tests.items():
        cause = failures.get(node.name) or failures.get(process.as_logged(node.name))
        if cause and id_ not in done:
            table = name_of(node.attached_node or node.parents[-1])
            broken[id_] = Declared(id_, node.name, node.test_name, table, broken=str(cause))
    if not broken:
        raise failure
    return broken
