"""A check's result as text, JSON, Markdown or JUnit."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from xml.etree import ElementTree

from tidegauge.artifacts.invocation import Invocation
from tidegauge.gate.verdicts import SEVERITY, Checked
from tidegauge.text.display import shortened

MOST_IN_A_COMMENT = 100
LONGEST_NAME = 80


@dataclass
class Outcome:
    invocation: Invocation
    checked: Sequence[Checked]
    notices: Sequence[str]
    warn_error: bool

    def fails(self, one: Checked) -> bool:
        return one.level == "fail" or (one.level == "warn" and self.warn_error)

    @property
    def failed(self) -> bool:
        return any(map(self.fails, self.checked))

    @property
    def flagged(self) -> list[Checked]:
        flagged = (one for one in self.checked if one.level in ("fail", "warn"))
        return sorted(flagged, key=lambda one: (one.level, one.name))

    @property
    def notes(self) -> list[str]:
        """The tests' own, then the check's."""
        own = sorted({note for one in self.checked for note in one.notes})
        return [*own, *self.notices]

    @property
    def checked_what(self) -> str:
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


def _printable(text: str) -> str:
    """Without terminal colours, or characters that XML forbids."""
    return re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "", text)


def as_text(outcome: Outcome) -> str:
    lines = []
    for one in outcome.flagged:
        lines.append(f"{one.level.upper()} {one.kind} {one.name}")
        lines += [
            f"     {line.strip()}"
            for message in one.messages
            for line in message[:2000].splitlines()
        ]
    lines += [f"NOTE {note}" for note in outcome.notes]
    return _printable("\n".join([*lines, outcome.checked_what, outcome.summary]))


def as_json(outcome: Outcome) -> str:
    return json.dumps(
        {
            "invocation_id": outcome.invocation.id,
            "command": outcome.invocation.command,
            "finished": outcome.invocation.finished.isoformat(),
            "failed": outcome.failed,
            "counts": outcome.counts,
            "notices": outcome.notices,
            "results": [asdict(one) for one in outcome.checked],
        },
        indent=2,
    )


def as_markdown(outcome: Outcome) -> str:
    def cell(text: str) -> str:
        plain = " ".join(_printable(text).split())[:2000]
        plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace("@", "@&#8203;")
        return re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain)

    lines = [f"### tidegauge: {outcome.summary}"]
    if flagged := outcome.flagged:
        lines += ["", "| Level | Node | What is wrong |", "|---|---|---|"]
        for one in flagged[:MOST_IN_A_COMMENT]:
            said = "<br>".join(map(cell, one.messages))
            name = cell(shortened(one.name, LONGEST_NAME))
            lines.append(f"| **{one.level}** | {cell(one.kind)} {name} | {said} |")
        if len(flagged) > MOST_IN_A_COMMENT:
            lines += ["", f"And {len(flagged) - MOST_IN_A_COMMENT:,} more."]
    for note in outcome.notes[-MOST_IN_A_COMMENT:]:
        lines += ["", cell(note)]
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
    namesakes = Counter((one.kind, one.name) for one in outcome.checked)
    for one in outcome.checked:
        name = one.name if namesakes[one.kind, one.name] == 1 else one.unique_id
        names = {"classname": _printable(one.kind), "name": _printable(name)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{one.seconds or 0:.3f}")
        said = _printable("\n".join(one.messages))
        if outcome.fails(one):
            ElementTree.SubElement(
                case, "failure", message=said.partition("\n")[0][:500]
            ).text = said
        elif one.level == "skipped":
            ElementTree.SubElement(case, "skipped", message=one.status)
        elif said:
            ElementTree.SubElement(case, "system-out").text = f"WARN {said}"
    said = "\n".join([*outcome.notes, outcome.checked_what])
    ElementTree.SubElement(suite, "system-out").text = _printable(said)
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="us-ascii", xml_declaration=True)
    return document.decode()


FORMATS: dict[str, Callable[[Outcome], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "junit": as_junit,
}
