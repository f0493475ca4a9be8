"""tidegauge check: give an invocation's artifacts an exit code."""

from argparse import Namespace
from pathlib import Path

from tidegauge import slow
from tidegauge.artifacts import Invocation, NotOurs, read_beside
from tidegauge.dbt import Json
from tidegauge.display import plural
from tidegauge.errors import CannotRun, notify
from tidegauge.gate import history, verdicts
from tidegauge.gate.formats import FORMATS, Outcome
from tidegauge.project import Project


def run(project: Project, args: Namespace) -> int:
    target = Path("target") if args.run_results or not project.folder else project.target_path
    path = args.run_results or target
    path = path / "run_results.json" if path.is_dir() or not args.run_results else path
    if not path.exists():
        raise CannotRun(f"{path} does not exist; run `dbt build` first, or name a run_results.json")
    invocation = Invocation.read(path)
    checked = verdicts.from_results(invocation) + verdicts.from_sources(
        _beside(path, "sources") or {}
    )
    if project.select:
        nodes = project.nodes("model", "seed", "snapshot", "source", "test", "unit_test")
        selected = {node["unique_id"] for node in nodes}
        checked = [one for one in checked if one.unique_id in selected]

    notices = _judge_durations(project, args, path, invocation, checked)
    built = {result["unique_id"] for result in invocation.succeeded()}
    if untimed := sum(one.seconds is None and one.unique_id in built for one in checked):
        notices.append(f"No execution_time to judge for {plural(untimed, 'model')}.")
    if not checked:
        notices.append("The invocation ran nothing, so there was nothing to check.")
    outcome = Outcome(invocation.id, checked, notices, args.warn_error)
    print(FORMATS[args.format](outcome))
    return int(outcome.failed)


def _beside(path: Path, name: str) -> Json | None:
    try:
        return read_beside(path, name)
    except NotOurs as error:
        notify(f"skipped: {error}")
        return None


def _judge_durations(
    project: Project,
    args: Namespace,
    path: Path,
    invocation: Invocation,
    checked: list[verdicts.Checked],
) -> list[str]:
    """Flag the slow runs among `checked`, and return notices of what could not be judged."""
    durations = invocation.durations()
    timed = [one for one in checked if one.unique_id in durations]
    if not timed and not args.history:
        return []
    manifest = _beside(path, "manifest")
    if args.history:
        earlier = history.from_folder(args.history, invocation, manifest)
    elif project.folder or args.project_dir:
        earlier = history.from_store(project, invocation, manifest)
    else:
        earlier = history.History()

    flags = slow.Limits(args.warn_z, args.fail_z, args.warn_seconds, args.fail_seconds)
    learning = 0
    for one in timed:
        node = one.unique_id
        if node not in earlier.snoozed:
            learning += len(earlier.durations[node]) < slow.FEWEST_RUNS
            verdict = slow.judge(
                durations[node], earlier.durations[node], earlier.limits.get(node, flags)
            )
            if verdict:
                one.flag(verdict[0], f"{one.name}: {verdict[1]}")

    notices = [f"Snoozed, so not timed: {plural(len(earlier.snoozed), 'model')}."] * bool(
        earlier.snoozed
    )
    if learning and (args.history or project.folder):
        notices.append(
            f"Still learning the duration of {plural(learning, 'model')}:"
            f" each needs {slow.FEWEST_RUNS} earlier runs."
        )
    elif learning:
        notices.append(
            "Durations were not judged against history: give --history,"
            " or run this in a dbt project."
        )
    return notices
