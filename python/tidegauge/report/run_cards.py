"""The card of each model or pipeline, from its recorded runs."""

from collections import defaultdict
from collections.abc import Sequence

from tidegauge.artifacts.invocation import name_of
from tidegauge.gate import history
from tidegauge.gate.ledger import Ledger
from tidegauge.judging import slow
from tidegauge.project.tests import Declared
from tidegauge.report.cards import Card
from tidegauge.report.charts import MARKS, POINTS, chart, number
from tidegauge.text import Json


def for_models(runs: Sequence[Json], tests: Sequence[Declared], ledger: Ledger) -> list[Card]:
    """A model that has been deleted, or that another target built, is left out."""
    pipelines = defaultdict(list)
    for run in sorted(runs, key=lambda run: float(run["start_time"])):
        node = run["pipeline_name"]
        if not ledger.manifest.is_gone(node) and ledger.is_here(node, run["place"]):
            pipelines[node].append(run)
    judges = {test.answer["node_id"]: test for test in tests if test.kind == "run_anomaly"}
    return [_for_model(node, own[-POINTS:], judges.get(node)) for node, own in pipelines.items()]


def _for_model(node: str, runs: Sequence[Json], test: Declared | None) -> Card:
    schema = runs[-1]["place"]
    title = name_of(node) if schema else node
    times = [float(run["start_time"]) for run in runs]
    card = Card(node, node, title, "runs", f"in {schema}" if schema else "", "pass", times[-1])
    verdicts = _verdicts(runs, test)
    if (last := verdicts[-1]) and last[0] != "excluded":
        card.flag(last[0], f"{title}: {last[1]}")
        card.severity = 1
    marks = "".join(MARKS[verdict[0]] if verdict else " " for verdict in verdicts)
    for label, name, shown in (
        ("seconds per run", "duration_seconds", marks),
        ("rows after each run", "rows_processed", marks.replace("w", " ")),
    ):
        values = [number(run, name) for run in runs]
        if any(value is not None for value in values):
            card.charts.append(chart(label, times, [values], shown))
    return card


def _verdicts(runs: Sequence[Json], test: Declared | None) -> list[tuple[str, str] | None]:
    """As `check` judges each, under the snoozes and acceptances of the model's run_anomaly."""
    limits = history.declared_limits(test.rule) if test else slow.Limits()
    earlier: dict[bool, list[float]] = {True: [], False: []}
    accepted = {True: 0, False: 0}
    verdicts: list[tuple[str, str] | None] = []
    for run in runs:
        took, kind = number(run, "duration_seconds"), run["is_full_refresh"] == "true"
        is_kept, is_accepted = history.standing(test, run) if test else (True, False)
        if run["status"] != "success":
            verdicts.append(("fail", f"its latest run failed. {run['message'] or ''}"))
        elif test and history.is_snoozed(test, float(run["measured_at"])):
            verdicts.append(("excluded", ""))
        elif took is None or not is_kept:
            verdicts.append(None)
        else:
            verdict = slow.judge(took, earlier[kind], limits, accepted[kind])
            verdicts.append(None if is_accepted else verdict)
            earlier[kind].append(took)
            accepted[kind] += is_accepted
    return verdicts
