"""tidegauge check: give an invocation's artifacts an exit code."""

from argparse import Namespace
from pathlib import Path

from tidegauge.artifacts.files import NotOurs, read_beside
from tidegauge.artifacts.invocation import Invocation
from tidegauge.gate import history, latest, verdicts
from tidegauge.gate.formats import FORMATS, Outcome
from tidegauge.judging import slow
from tidegauge.project.project import Project
from tidegauge.text import Json
from tidegauge.text.display import plural
from tidegauge.text.errors import CannotRun, notify


def run(project: Project, args: Namespace) -> int:
    path, invocation, logged = latest.find(project, args.run_results)
    manifest = _beside(path, "manifest")
    checked = verdicts.from_results(invocation, manifest) + verdicts.from_sources(
        _beside(path, "sources") or {}
    )
    if project.select:
        nodes = project.nodes("model", "seed", "snapshot", "source", "test", "unit_test")
        selected = {node["unique_id"] for node in nodes}
        checked = [one for one in checked if one.unique_id in selected]

    missing, crashed = latest.count_missing(invocation, logged, manifest), logged and logged.crashed
    if missing or crashed:
        left = f"early, and left {plural(missing, 'selected node')} with no result"
        said = f"it stopped {left if missing else 'on an error that its results do not show'}."
        name = f"dbt {invocation.command}"
        checked.append(
            verdicts.Checked(invocation.id, name, "invocation", "stopped", "fail", None, [said])
        )

    notices = _judge_durations(project, args, manifest, invocation, checked)
    built = {result["unique_id"] for result in invocation.succeeded()}
    if untimed := sum(one.seconds is None and one.unique_id in built for one in checked):
        notices.append(f"No execution_time to judge for {plural(untimed, 'model')}.")
    if not checked:
        notices.append("The invocation ran nothing, so there was nothing to check.")
    outcome = Outcome(invocation, checked, notices, args.warn_error)
    print(FORMATS[args.format](outcome))
    if crashed:
        raise CannotRun(f"{invocation.described} stopped on an error; see {project.log_file}")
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
    manifest: Json | None,
    invocation: Invocation,
    checked: list[verdicts.Checked],
) -> list[str]:
    """Flag the slow runs among `checked`, and return notices of what could not be judged."""
    durations = invocation.durations()
    timed = [one for one in checked if one.unique_id in durations]
    if not timed and not args.history:
        return []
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
                durations[node],
                earlier.durations[node],
                earlier.limits.get(node, flags),
                earlier.accepted[node],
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
