"""A check's result as text, JSON, Markdown or JUnit."""

import datetime as dt
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from xml.etree import ElementTree

from tidegauge.artifacts.invocation import Invocation
from tidegauge.gate.incidents import Incident
from tidegauge.gate.verdicts import SEVERITY, Checked
from tidegauge.judging.verdicts import FLAGGED
from tidegauge.text.display import LONGEST_MESSAGE, markdown_text, plural, printable, shortened
from tidegauge.text.times import UTC

MOST_IN_A_COMMENT = 100
LONGEST_NAME = 80
LONGEST_JUNIT_MESSAGE = 500


@dataclass
class Outcome:
    """What `check` prints. With --open there is no `invocation`."""

    invocation: Invocation | None
    checked: Sequence[Checked]
    incidents: Sequence[Incident]
    notices: Sequence[str]
    warn_error: bool

    def fails(self, one: Checked) -> bool:
        return one.level == "fail" or (one.level == "warn" and self.warn_error)

    @property
    def failed(self) -> bool:
        return any(map(self.fails, self.checked))

    @property
    def flagged(self) -> list[Checked]:
        """By incident, each cause above its symptoms."""
        by_id = {one.unique_id: one for one in self.checked if one.level in FLAGGED}
        ids = [id_ for incident in self.incidents for id_ in incident.results]
        return [by_id[id_] for id_ in dict.fromkeys([*ids, *by_id]) if id_ in by_id]

    @property
    def notes(self) -> list[str]:
        """The tests' own, then the check's."""
        own = sorted({note for one in self.checked for note in one.notes})
        return [*own, *self.notices]

    @property
    def checked_what(self) -> str:
        if not self.invocation:
            return f"The store has {plural(len(self.incidents), 'open incident')}."
        return f"Checked {self.invocation.described}."

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(one.level for one in self.checked)
        return {level: counts[level] for level in SEVERITY}

    @property
    def summary(self) -> str:
        return "{fail:,} failed, {warn:,} warned, {pass:,} passed, {skipped:,} skipped.".format(
            **self.counts
        )


def as_text(outcome: Outcome) -> str:
    lines = []
    for incident in outcome.incidents:
        lines.append(f"INCIDENT {incident.id} ({incident.level}) {incident.message}")
        lines += [f"     {' '.join(fact.split())}" for fact in incident.facts]
    for one in outcome.flagged:
        lines.append(f"{one.level.upper()} {one.kind} {one.name}")
        lines += [
            f"     {line.strip()}"
            for message in one.messages
            for line in message[:LONGEST_MESSAGE].splitlines()
        ]
    lines += [f"NOTE {note}" for note in outcome.notes]
    return printable("\n".join([*lines, outcome.checked_what, outcome.summary]))


def as_json(outcome: Outcome) -> str:
    invocation = outcome.invocation
    return json.dumps(
        {
            "invocation_id": invocation and invocation.id,
            "command": invocation and invocation.command,
            "finished": invocation and invocation.finished.isoformat(),
            "failed": outcome.failed,
            "counts": outcome.counts,
            "notices": outcome.notices,
            "incidents": list(map(_incident_values, outcome.incidents)),
            "results": [
                {name: value for name, value in asdict(one).items() if name != "days"}
                for one in outcome.checked
            ],
        },
        indent=2,
    )


def _incident_values(incident: Incident) -> dict[str, object]:
    def iso(seconds: float | None) -> str | None:
        return None if seconds is None else dt.datetime.fromtimestamp(seconds, UTC).isoformat()

    ack = incident.ack
    names = ("id", "level", "node_id", "message", "results", "owners", "exposures", "description")
    return {
        **{name: getattr(incident, name) for name in names},
        "stopped": incident.stopped,
        "since": iso(incident.since),
        "ack": ack and {"by": ack.by, "reason": ack.reason, "at": iso(ack.at)},
        "changes": [
            {"node_id": one.node_id, "kind": one.kind, "at": iso(one.at)}
            for one in incident.changes
        ],
    }


def as_markdown(outcome: Outcome) -> str:
    lines = [f"### tidegauge: {outcome.summary}"]
    if outcome.incidents:
        lines += ["", "| Incident | Cause | About it |", "|---|---|---|"]
    for incident in outcome.incidents[:MOST_IN_A_COMMENT]:
        facts = "<br>".join(map(markdown_text, incident.facts))
        lines.append(
            f"| **{incident.level}** {incident.id} | {markdown_text(incident.message)} | {facts} |"
        )
    if flagged := outcome.flagged:
        lines += ["", "| Level | Node | What is wrong |", "|---|---|---|"]
        for one in flagged[:MOST_IN_A_COMMENT]:
            output = "<br>".join(map(markdown_text, one.messages))
            name = markdown_text(shortened(one.name, LONGEST_NAME))
            lines.append(f"| **{one.level}** | {markdown_text(one.kind)} {name} | {output} |")
        if len(flagged) > MOST_IN_A_COMMENT:
            lines += ["", f"And {len(flagged) - MOST_IN_A_COMMENT:,} more."]
    for note in outcome.notes[-MOST_IN_A_COMMENT:]:
        lines += ["", markdown_text(note)]
    return "\n".join([*lines, "", outcome.checked_what])


def as_junit(outcome: Outcome) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites,
        "testsuite",
        name="tidegauge",
        tests=str(len(outcome.checked)),
        failures=str(sum(map(outcome.fails, outcome.checked))),
        errors="0",
        skipped=str(outcome.counts["skipped"]),
    )
    incidents = [
        f"{one.id} ({one.level}) {' '.join([one.message, *one.facts])}" for one in outcome.incidents
    ]
    if incidents:
        properties = ElementTree.SubElement(suite, "properties")
        for text in incidents:
            ElementTree.SubElement(properties, "property", name="incident", value=printable(text))
    namesakes = Counter((one.kind, one.name) for one in outcome.checked)
    for one in outcome.checked:
        name = one.name if namesakes[one.kind, one.name] == 1 else one.unique_id
        names = {"classname": printable(one.kind), "name": printable(name)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{one.seconds or 0:.3f}")
        output = printable("\n".join(one.messages))
        if outcome.fails(one):
            ElementTree.SubElement(
                case, "failure", message=output.partition("\n")[0][:LONGEST_JUNIT_MESSAGE]
            ).text = output
        elif one.level == "skipped":
            ElementTree.SubElement(case, "skipped", message=one.status)
        elif output:
            ElementTree.SubElement(case, "system-out").text = f"WARN {output}"
    output = "\n".join(
        [*(f"INCIDENT {text}" for text in incidents), *outcome.notes, outcome.checked_what]
    )
    ElementTree.SubElement(suite, "system-out").text = printable(output)
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="us-ascii", xml_declaration=True)
    return document.decode()


FORMATS: dict[str, Callable[[Outcome], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "junit": as_junit,
}
